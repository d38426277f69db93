/* SPDX-License-Identifier: MIT */
/* Which route a delete means, and which one an add would repeat. */
#ifndef FIB_ROUTER_ROUTE_MATCH_H
#define FIB_ROUTER_ROUTE_MATCH_H

#include "router/route/list.h"

/* Whether @path has the link and gateway that @wanted names; @exactly, its encapsulation too. */
bool fib__path_agrees(const struct fib_path *path, const struct fib_path *wanted, bool exactly);
bool fib__nexthop_has_path(const struct nexthop *nexthop, const struct fib_path *wanted,
			   bool exactly);

/* The route that a delete of @route means. */
struct ranked_route fib__route_select(const struct route_list *list, const struct fib_rt *route);

/*
 * The fresh peer that a route like @model duplicates. An IPv6 route does so with any one path. A
 * feed reports the whole set each time it grows, so with @is_report all its paths must be known.
 */
struct ranked_route fib__route_find_duplicate(const struct fib_router *router,
					      const struct route_list *list,
					      const struct route_attrs *model, bool is_report);

#endif
