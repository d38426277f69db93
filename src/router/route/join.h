/* SPDX-License-Identifier: MIT */
/* IPv6 multipath routes, which gain and lose paths one at a time. */
#ifndef FIB_ROUTER_ROUTE_JOIN_H
#define FIB_ROUTER_ROUTE_JOIN_H

#include "router/route/list.h"

/* Give @route the paths of @model that it lacks. Return: as fib_router_route(). */
int fib__route_join(struct fib_router *router, struct route_list *list, struct ranked_route route,
		    const struct route_attrs *model, bool is_report);

/* A bit for each path of a next hop. */
struct path_choice {
	size_t count;
	uint64_t bits[FIB_MAX_PATHS / 64];
};

/* Choose one path for each that @wanted names, as far as there are any. None is chosen twice. */
void fib__paths_choose(const struct nexthop *nexthop, const struct fib_rt *wanted,
		       struct path_choice *choice);

/* Take the chosen paths, which are not all, out of @route. Return: as fib_router_route(). */
int fib__route_trim(struct fib_router *router, struct route_list *list, struct ranked_route route,
		    const struct path_choice *choice, bool is_report);

#endif
