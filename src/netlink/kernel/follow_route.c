/* SPDX-License-Identifier: MIT */
/*
 * Following the kernel's routes. Several may share an identity, and their order matters, so each
 * message becomes the verb that caused it.
 */
#include "netlink/kernel/follow_route.h"

#include <linux/rtnetlink.h>

#include "base/prefix.h"
#include "netlink/kernel/lifetimes.h"

/* Such a set comes and goes path by path, yet it is unsupported as a whole. */
static bool is_unsupported_set(const struct fib_rt *route)
{
	return route->dst.family == AF_INET6 && route->type == FIB_TYPE_UNSUPPORTED &&
	       route->path_count > 1;
}

struct nexthop_summary {
	enum fib_nexthop_kind kind;
	uint32_t first_member;
};

static int probe_nexthop(void *ctx, const struct fib_nexthop *nexthop)
{
	*(struct nexthop_summary *)ctx = (struct nexthop_summary){
		nexthop->kind, nexthop->member_count ? nexthop->members[0].id : 0};
	return 0;
}

static bool is_blackhole(const struct fib_router *router, uint32_t id)
{
	struct nexthop_summary probe = {0};
	fib_router_each_nexthop(router, id, probe_nexthop, &probe);
	return probe.first_member ? is_blackhole(router, probe.first_member)
				  : probe.kind == FIB_NEXTHOP_BLACKHOLE;
}

/* Linux shows a route as a blackhole while its object is one, and the object may change. */
static struct fib_rt *route_at_hand(struct follower *follower)
{
	struct fib_rt *route = &follower->target->item.route;
	if (route->type == FIB_TYPE_BLACKHOLE && route->nexthop_id &&
	    is_blackhole(follower->target->router, route->nexthop_id))
		route->type = FIB_TYPE_UNICAST;
	if (is_unsupported_set(route))
		prefix_set_put(&follower->ambiguous, route, true);
	follower->has_sources |= route->source.family && route->protocol != RTPROT_KERNEL;
	if (follower->target->item.lifetime_ms)
		route->expires =
			(uint64_t)MAX(fib__now_ms() + follower->target->item.lifetime_ms, 1);
	follower->has_ipv6_mtus |= route->mtu && route->dst.family == AF_INET6;
	return route;
}

/* NLM_F_EXCL means that it had no peer; replacing makes that so if a dump has run ahead. */
static enum fib_verb verb_of(const struct fib_rt *route, uint16_t flags)
{
	if ((flags & (NLM_F_REPLACE | NLM_F_EXCL)) || is_unsupported_set(route))
		return FIB_VERB_REPLACE;
	return flags & NLM_F_APPEND ? FIB_VERB_APPEND : FIB_VERB_PREPEND;
}

/* An added route that lists several paths has joined a set, or is one. */
static void watch_ipv6_peers(struct follower *follower, const struct fib_rt *route,
			     enum fib_verb verb, uint16_t flags)
{
	const bool leaves_set = verb == FIB_VERB_DELETE && route->path_count &&
				route->paths[0].gateway.family && route->protocol != RTPROT_RA;
	if (leaves_set || (flags & NLM_F_REPLACE))
		follower->wants_dump |= prefix_set_has(&follower->with_peers, route);
	else if (verb != FIB_VERB_DELETE && verb != FIB_VERB_REPLACE && route->path_count <= 1)
		prefix_set_put(&follower->with_peers, route, true);
}

/*
 * If the router already has a route that Linux has just made for a link, then IPv6 was disabled
 * there and enabled again, and other routes may have gone without a message.
 */
static int apply_route(struct follower *follower, enum fib_verb verb, const struct fib_rt *route,
		       uint16_t flags)
{
	struct fib_router *router = follower->target->router;
	if (route->dst.family != AF_INET6 || route->protocol != RTPROT_KERNEL ||
	    verb != FIB_VERB_REPLACE || (flags & NLM_F_REPLACE))
		return fib_router_route(router, verb, route);
	const int error = fib_router_route(router, FIB_VERB_ADD, route);
	follower->wants_dump |= error == -EEXIST;
	return error == -EEXIST ? fib_router_route(router, verb, route) : error;
}

void fib__follow_route(struct follower *follower, uint16_t flags, bool may_be_echo)
{
	struct fib_rt *route = route_at_hand(follower);
	const bool is_removal = follower->target->item.is_removal;
	if (prefix_set_has(&follower->ambiguous, route)) {
		follower->wants_dump = true;
		if (is_removal)
			return;
	}
	if (is_removal)
		route->flags |= FIB_RT_EXACT;
	const enum fib_verb verb = is_removal ? FIB_VERB_DELETE : verb_of(route, flags);
	if (route->dst.family == AF_INET6 && !may_be_echo)
		watch_ipv6_peers(follower, route, verb, flags);
	if (route->dst.family == AF_INET6)
		fib__lifetimes_hear(follower, route, verb);
	const int error = apply_route(follower, verb, route, flags);
	if (error == -EEXIST && !may_be_echo) {
		prefix_set_put(&follower->ambiguous, route, true);
		follower->wants_dump |= verb != FIB_VERB_APPEND;
	} else if (error && error != -EEXIST && error != -ESRCH) {
		fib__refusal_add(&follower->refusal, follower->target, error, route);
	}
}

static bool are_peers(const struct fib_rt *a, const struct fib_rt *b)
{
	return a->dst.len == b->dst.len && address_equal(&a->dst, &b->dst) &&
	       prefix_equal(&a->src, &b->src) && a->table == b->table && a->tos == b->tos &&
	       a->metric == b->metric;
}

static void apply_batch(struct follower *follower)
{
	struct dumped_routes *batch = &follower->batch;
	struct fib_router *router = follower->target->router;
	ssize_t failed = follower->is_loading
				 ? fib_router_load(router, batch->changes, batch->count)
				 : fib_router_apply(router, batch->changes, batch->count);
	for (const struct fib_rt_change *change = batch->changes; failed > 0; change++) {
		if (change->result == -EEXIST)
			prefix_set_put(&follower->ambiguous, &change->route, true);
		else if (change->result)
			fib__refusal_add(&follower->refusal, follower->target, change->result,
					 &change->route);
		failed -= change->result != 0;
	}
	batch->count = batch->path_count = batch->byte_count = 0;
}

static size_t carried_bytes(const struct netlink_item *item)
{
	size_t size = item->route.metrics_size;
	for (size_t i = 0; item->has_encap && i < item->route.path_count; i++)
		size += item->paths[i].encap.size;
	return size;
}

/* The message that has @bytes is gone before the batch is applied. */
static const void *keep(struct dumped_routes *batch, const void *bytes, size_t size)
{
	if (!size)
		return NULL;
	batch->byte_count += size;
	return memcpy(batch->bytes + batch->byte_count - size, bytes, size);
}

void fib__follow_dumped_route(struct follower *follower)
{
	struct dumped_routes *batch = &follower->batch;
	const struct fib_rt *route = route_at_hand(follower);
	if (fib__lifetimes_drop_if_expired(follower, route))
		return;
	const size_t bytes = carried_bytes(&follower->target->item);
	/* It would take one encapsulation for many paths, which Linux never sends. */
	if (bytes > BATCH_BYTES) {
		fib__refusal_add(&follower->refusal, follower->target, -E2BIG, route);
		return;
	}
	if (batch->count == BATCH_ROUTES || batch->path_count + route->path_count > BATCH_PATHS ||
	    batch->byte_count + bytes > BATCH_BYTES)
		apply_batch(follower);
	struct fib_rt_change *change = &batch->changes[batch->count++];
	struct fib_path *paths = &batch->paths[batch->path_count];
	change->verb = are_peers(route, &batch->previous) ? FIB_VERB_APPEND : FIB_VERB_REPLACE;
	if (change->verb == FIB_VERB_APPEND && route->dst.family == AF_INET6)
		prefix_set_put(&follower->with_peers, route, true);
	change->route = batch->previous = *route;
	change->route.paths = paths;
	change->route.metrics = keep(batch, route->metrics, route->metrics_size);
	for (size_t i = 0; i < route->path_count; i++) {
		paths[i] = route->paths[i];
		paths[i].encap.data = keep(batch, paths[i].encap.data, paths[i].encap.size);
	}
	batch->path_count += route->path_count;
}

void fib__recheck_route(struct follower *follower)
{
	fib__lifetimes_compare(follower, route_at_hand(follower));
}

void fib__flush_routes(struct follower *follower)
{
	apply_batch(follower);
	const int error = follower->is_loading ? fib_router_end_load(follower->target->router) : 0;
	if (error)
		fib__refusal_add(&follower->refusal, follower->target, error,
				 &follower->batch.previous);
}
