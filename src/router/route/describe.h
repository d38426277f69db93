/* SPDX-License-Identifier: MIT */
/* Routes as callers see them, in listings and in the callback for changes. */
#ifndef FIB_ROUTER_ROUTE_DESCRIBE_H
#define FIB_ROUTER_ROUTE_DESCRIBE_H

#include "router/route/prefix_bag.h"

/* The paths of a next hop as they were at one moment, and what follows for its routes. */
struct shown_paths {
	const struct fib_path *paths;
	size_t count;
	uint32_t route_mtu; /* that the first path holds for its route */
	bool mtu_is_unlocked;
	bool is_unsupported; /* one has an encapsulation that the caller has not asked for */
};

/* Visit an entry of a store, as a route of @table. Return: -ENOMEM, or what @visit returned. */
int fib__route_visit(struct fib_router *router, const struct fib_route *entry, uint32_t table,
		     fib_rt_fn *visit, void *ctx);

/* Call the callback for one route. Either attributes may be NULL. */
void fib__route_notify_change(const struct fib_router *router, const struct prefix_ref *prefix,
			      const struct route_attrs *old, const struct route_attrs *now);

static inline void route_notify(const struct fib_router *router, const struct prefix_ref *prefix,
				const struct route_attrs *old, const struct route_attrs *now)
{
	if (unlikely(router->opts.route_changed))
		fib__route_notify_change(router, prefix, old, now);
}

/* The paths of @nexthop, which may be NULL, before it or its attributes change in place. */
struct shown_paths fib__paths_before(const struct fib_router *router,
				     const struct nexthop *nexthop);

/* Call the callback, if there is one, for each route of @attrs. They were as @old, with @paths. */
void fib__routes_notify(const struct fib_router *router, const struct route_attrs *attrs,
			const struct route_attrs *old, const struct shown_paths *paths);

#endif
