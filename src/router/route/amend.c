/* SPDX-License-Identifier: MIT */
/*
 * Attributes and inline paths change in place here, for all their routes at once. They keep the
 * hash of what they were, so later routes may not share them, which costs only memory.
 */
#include "router/route/amend.h"

#include "router/nexthop/nexthop.h"
#include "router/route/attrs.h"
#include "router/route/describe.h"

void fib__routes_forget_source(struct fib_router *router, const struct fib_prefix *source,
			       uint32_t domain, uint32_t ifindex)
{
	for (struct route_attrs *attrs;
	     (attrs = fib__attrs_with_source(router, source, domain, ifindex));) {
		const struct route_attrs old = *attrs;
		const struct shown_paths paths = fib__paths_before(router, attrs->nexthop);
		fib__attrs_forget_source(router, attrs);
		fib__routes_notify(router, attrs, &old, &paths);
	}
}

/* @paths is what @nexthop had. */
static void notify_users(const struct fib_router *router, const struct nexthop *nexthop,
			 const struct shown_paths *paths)
{
	const struct route_attrs *attrs;
	if (router->opts.route_changed)
		cds_list_for_each_entry (attrs, &nexthop->users, in_users)
			fib__routes_notify(router, attrs, attrs, paths);
}

struct mtu_change {
	uint32_t from, to;
};

/* One that was as large as the link allowed grows with it. */
static bool is_rewritten(uint32_t mtu, struct mtu_change change)
{
	return mtu != change.to && (mtu > change.to || mtu == change.from);
}

static void rewrite_users(const struct fib_router *router, const struct nexthop *nexthop,
			  struct mtu_change change)
{
	struct route_attrs *attrs;
	if (!nexthop->ipv6_users)
		return;
	cds_list_for_each_entry (attrs, &nexthop->users, in_users) {
		if (attrs->family != AF_INET6 || !attrs->mtu_is_unlocked ||
		    !is_rewritten(attrs->mtu, change))
			continue;
		const struct route_attrs old = *attrs;
		const struct shown_paths paths = fib__paths_before(router, nexthop);
		PUBLISH(attrs->mtu, change.to);
		fib__routes_notify(router, attrs, &old, &paths);
	}
}

static void rewrite_path(const struct fib_router *router, struct adjacency *adjacency,
			 struct mtu_change change)
{
	struct fib_path *spec = &adjacency->spec;
	if (adjacency->owner->id || adjacency->owner->family != AF_INET6 ||
	    !(spec->flags & FIB_PATH_MTU_UNLOCKED) || !is_rewritten(spec->mtu, change))
		return;
	const struct shown_paths paths = fib__paths_before(router, adjacency->owner);
	spec->mtu = change.to;
	fib__adjacency_follow_link(adjacency, adjacency->state & PATH_DOWN);
	notify_users(router, adjacency->owner, &paths);
}

void fib__routes_follow_mtu(struct fib_router *router, const struct link *link, uint32_t old_mtu6)
{
	const struct mtu_change change = {old_mtu6, link->mtu};
	struct adjacency *adjacency;
	const struct nexthop_path *path;
	cds_list_for_each_entry (adjacency, &link->adjacencies[ADJACENCIES_PLAIN], on_link) {
		rewrite_path(router, adjacency, change);
		cds_list_for_each_entry (path, &adjacency->paths, in_adjacency)
			rewrite_users(router, path->nexthop, change);
	}
}

void fib__routes_drop_paths_on(struct fib_router *router, struct link *link)
{
	struct adjacency *adjacency, *next;
	cds_list_for_each_entry_safe (adjacency, next, &link->adjacencies[ADJACENCIES_PLAIN],
				      on_link) {
		struct nexthop *owner = adjacency->owner;
		const struct shown_paths paths = fib__paths_before(router, owner);
		fib__nexthop_unshare(router, owner);
		fib__path_attach(
			CONTAINER_OF(adjacency->paths.next, struct nexthop_path, in_adjacency),
			NULL);
		fib__nexthop_balance(router, owner);
		notify_users(router, owner, &paths);
		fib__adjacency_retire(router, adjacency);
	}
}
