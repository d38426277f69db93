/* SPDX-License-Identifier: MIT */
/* Noting the lifetimes of IPv6 routes, and comparing such routes with the router's. */
#include "netlink/kernel/lifetimes.h"

#include <linux/rtnetlink.h>

/* Within a tick of its end, Linux shows a lifetime as 0, which also means that there is none. */
#define EXPIRY_MARGIN_MS 30
/* Two readings of one lifetime differ by how long each waited in a socket. */
#define RENEWAL_MS 1000

void fib__lifetimes_watch(struct lifetimes *lifetimes, uint8_t protocol, int64_t lifetime_ms)
{
	const int64_t end = fib__now_ms() + MAX(lifetime_ms, 0) + EXPIRY_MARGIN_MS;
	lifetimes->watched_until[protocol] = MAX(lifetimes->watched_until[protocol], end);
	if (lifetime_ms > 0)
		lifetimes->next_expiry = MIN(lifetimes->next_expiry, end);
}

unsigned int fib__lifetimes_next_protocol(const struct lifetimes *lifetimes, unsigned int protocol)
{
	while (protocol < PROTOCOLS && !lifetimes->watched_until[protocol])
		protocol++;
	return protocol;
}

static void note(struct lifetimes *lifetimes, const struct fib_rt *route, int64_t lifetime_ms)
{
	/* An advertisement may give a lifetime to a route that had none. */
	if (!lifetime_ms && (route->protocol != RTPROT_RA || route->dst.family != AF_INET6))
		return;
	fib__lifetimes_watch(lifetimes, route->protocol, lifetime_ms);
	prefix_set_put(&lifetimes->expiring, route, true);
}

struct comparison {
	const struct fib_rt *dumped;
	struct fib_rt found; /* without what it points to */
	size_t peers;	     /* the router's routes that have its metric */
	bool is_found;	     /* one of them has its way out, */
	bool is_equal;	     /* and decides as it does, */
	bool is_renewed;     /* but has another end */
};

static bool have_same_way(const struct fib_rt *a, const struct fib_rt *b)
{
	if (a->nexthop_id || b->nexthop_id)
		return a->nexthop_id == b->nexthop_id;
	return !a->path_count || !b->path_count ||
	       (a->paths[0].ifindex == b->paths[0].ifindex &&
		address_equal(&a->paths[0].gateway, &b->paths[0].gateway));
}

static int compare_with(void *ctx, const struct fib_rt *route)
{
	struct comparison *comparison = ctx;
	const struct fib_rt *dumped = comparison->dumped;
	if (route->metric != dumped->metric)
		return 0;
	comparison->peers++;
	if (comparison->is_equal || !have_same_way(route, dumped))
		return 0;
	comparison->is_found = true;
	comparison->found = *route;
	comparison->is_equal = route->mtu == dumped->mtu && route->preference == dumped->preference;
	comparison->is_renewed = MAX(route->expires, dumped->expires) >
				 MIN(route->expires, dumped->expires) + RENEWAL_MS;
	return 0;
}

static struct comparison compare(const struct follower *follower, const struct fib_rt *route)
{
	struct comparison comparison = {.dumped = route};
	fib_router_each_route_of(follower->target->router, route, compare_with, &comparison);
	return comparison;
}

void fib__lifetimes_hear(struct follower *follower, const struct fib_rt *route, enum fib_verb verb)
{
	struct lifetimes *lifetimes = &follower->lifetimes;
	prefix_set_put(&lifetimes->differing, route, false);
	if (verb == FIB_VERB_DELETE)
		return;
	/* A route that is announced as expired is applied, and dropped by the recheck. */
	const int64_t lifetime_ms = follower->target->item.lifetime_ms;
	note(lifetimes, route, lifetime_ms < 0 ? 1 : lifetime_ms);
	if (verb != FIB_VERB_REPLACE && route->path_count > 1 &&
	    prefix_set_has(&lifetimes->expiring, route) && compare(follower, route).peers)
		prefix_set_put(&lifetimes->joined, route, true);
}

bool fib__lifetimes_drop_if_expired(struct follower *follower, const struct fib_rt *route)
{
	struct target *target = follower->target;
	note(&follower->lifetimes, route, target->item.lifetime_ms);
	/* Linux shows the first lifetime of a set, yet uses every path until the last ends. */
	if (target->item.lifetime_ms >= 0 ||
	    (route->path_count > 1 && prefix_set_has(&follower->lifetimes.joined, route)))
		return false;
	const struct comparison comparison = compare(follower, route);
	/* These may have changed since the router took the route. */
	struct fib_rt key = *route;
	key.mtu = comparison.found.mtu;
	key.preference = comparison.found.preference;
	key.flags = (comparison.found.flags & FIB_RT_MTU_UNLOCKED) | FIB_RT_SCOPED | FIB_RT_EXACT;
	if (comparison.is_found && fib_router_route(target->router, FIB_VERB_DELETE, &key) == 0)
		target->stats.corrections++;
	return true;
}

void fib__lifetimes_start(struct lifetimes *lifetimes)
{
	lifetimes->next_expiry = NEVER;
}

void fib__lifetimes_compare(struct follower *follower, const struct fib_rt *route)
{
	struct target *target = follower->target;
	if (fib__lifetimes_drop_if_expired(follower, route) ||
	    !prefix_set_has(&follower->lifetimes.expiring, route))
		return;
	const struct comparison comparison = compare(follower, route);
	if (comparison.is_equal && !comparison.is_renewed)
		return;
	/* It may be in the very tick of its end. */
	if (comparison.is_renewed && !route->expires)
		fib__lifetimes_watch(&follower->lifetimes, route->protocol, 1);
	/* Among peers, a replacement would take the first. A new end alone is not worth a dump. */
	if (comparison.is_found && comparison.peers == 1 &&
	    fib_router_route(target->router, FIB_VERB_REPLACE, route) == 0)
		target->stats.corrections++;
	else if (!comparison.is_equal)
		prefix_set_put(&follower->lifetimes.differing, route, true);
}

void fib__lifetimes_end(struct follower *follower, int64_t started, bool saw_every_route)
{
	struct lifetimes *lifetimes = &follower->lifetimes;
	follower->wants_dump |= lifetimes->differing.count != 0;
	follower->target->stats.corrections += lifetimes->differing.count;
	prefix_set_clear(&lifetimes->differing);
	if (!saw_every_route)
		return;
	for (size_t protocol = 0; protocol < PROTOCOLS; protocol++)
		if (lifetimes->watched_until[protocol] < started)
			lifetimes->watched_until[protocol] = 0;
	if (fib__lifetimes_next_protocol(lifetimes, 0) < PROTOCOLS)
		return;
	prefix_set_clear(&lifetimes->expiring);
	prefix_set_clear(&lifetimes->joined);
}
