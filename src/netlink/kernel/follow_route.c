/* SPDX-License-Identifier: MIT */
/*
 * Following the kernel's routes. Several may share an identity, and their order matters, so each
 * message becomes the verb that caused it.
 */
#include "netlink/kernel/follow_route.h"

#include <linux/rtnetlink.h>

#include "base/hash.h"
#include "base/prefix.h"

static uint32_t bit_of(const struct fib_rt *route)
{
	const uint64_t seed = (uint64_t)route->table << 8 | route->dst.len;
	const struct fib_prefix address = address_of(&route->dst);
	return hash_finish(hash_bytes(seed, &address.addr, sizeof(address.addr))) % PREFIX_BITS;
}

static void set_add(struct prefix_set *set, const struct fib_rt *route)
{
	const uint32_t bit = bit_of(route);
	set->bits[bit / 8] |= (uint8_t)(1U << bit % 8);
}

static bool set_has(const struct prefix_set *set, const struct fib_rt *route)
{
	const uint32_t bit = bit_of(route);
	return set->bits[bit / 8] & 1U << bit % 8;
}

/* Such a set comes and goes path by path, yet one path's encapsulation makes it all unsupported. */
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
		set_add(&follower->ambiguous, route);
	follower->has_sources |= route->source.family && route->protocol != RTPROT_KERNEL;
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
		follower->wants_dump |= set_has(&follower->with_peers, route);
	else if (verb != FIB_VERB_DELETE && verb != FIB_VERB_REPLACE && route->path_count <= 1)
		set_add(&follower->with_peers, route);
}

void fib__follow_route(struct follower *follower, uint16_t flags, bool may_be_echo)
{
	struct fib_rt *route = route_at_hand(follower);
	const bool is_removal = follower->target->item.is_removal;
	if (set_has(&follower->ambiguous, route)) {
		follower->wants_dump = true;
		if (is_removal)
			return;
	}
	if (is_removal)
		route->flags |= FIB_RT_EXACT;
	const enum fib_verb verb = is_removal ? FIB_VERB_DELETE : verb_of(route, flags);
	if (route->dst.family == AF_INET6 && !may_be_echo)
		watch_ipv6_peers(follower, route, verb, flags);
	const int error = fib_router_route(follower->target->router, verb, route);
	if (error == -EEXIST && !may_be_echo) {
		set_add(&follower->ambiguous, route);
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
			set_add(&follower->ambiguous, &change->route);
		else if (change->result)
			fib__refusal_add(&follower->refusal, follower->target, change->result,
					 &change->route);
		failed -= change->result != 0;
	}
	batch->count = batch->path_count = 0;
}

void fib__follow_dumped_route(struct follower *follower)
{
	struct dumped_routes *batch = &follower->batch;
	const struct fib_rt *route = route_at_hand(follower);
	if (batch->count == BATCH_ROUTES || batch->path_count + route->path_count > BATCH_PATHS)
		apply_batch(follower);
	struct fib_rt_change *change = &batch->changes[batch->count++];
	struct fib_path *paths = &batch->paths[batch->path_count];
	change->verb = are_peers(route, &batch->previous) ? FIB_VERB_APPEND : FIB_VERB_REPLACE;
	if (change->verb == FIB_VERB_APPEND && route->dst.family == AF_INET6)
		set_add(&follower->with_peers, route);
	change->route = batch->previous = *route;
	change->route.paths = paths;
	for (size_t i = 0; i < route->path_count; i++)
		paths[i] = route->paths[i];
	batch->path_count += route->path_count;
}

void fib__follower_flush(struct follower *follower)
{
	apply_batch(follower);
	const int error = follower->is_loading ? fib_router_end_load(follower->target->router) : 0;
	if (error)
		fib__refusal_add(&follower->refusal, follower->target, error,
				 &follower->batch.previous);
}
