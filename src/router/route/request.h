/* SPDX-License-Identifier: MIT */
/* From the caller's struct fib_rt to a prefix, attributes and a next hop. */
#ifndef FIB_ROUTER_ROUTE_REQUEST_H
#define FIB_ROUTER_ROUTE_REQUEST_H

#include "router/nexthop/inline_paths.h"
#include "router/route/prefix_bag.h"

#define STACK_PATHS 4

/* A route to be added. It is opened, checked, bound, used and closed, and never copied. */
struct route_request {
	const struct fib_rt *given;
	struct prefix_ref prefix;
	struct route_attrs attrs;
	struct route_extras extras;
	struct fib_path *paths;		  /* normalised copies, if the route needs inline paths */
	struct inline_paths inline_paths; /* the same paths, and how they are used */
	struct fib_path few[STACK_PATHS];
};

static inline uint32_t table_id_of(const struct fib_rt *route)
{
	return route->table ? route->table : FIB_RT_MAIN;
}

/* Have the paths of an IPv6 route hold the MTU of @attrs, if there is one, in its place. */
void fib__paths_take_mtu(struct fib_path *paths, size_t count, const struct route_attrs *attrs);

/* Check what every verb reads. @prefix gets no table. Return: 0, -EINVAL or -ENOSPC. */
int fib__route_read_prefix(const struct fib_rt *route, struct prefix_ref *prefix);

/* Check the form of @route. After an error, too, @request is to be closed. */
int fib__request_open(struct fib_router *router, const struct fib_rt *route,
		      struct route_request *request);

/* Find or make its next hop and its table. An object that it names must exist. */
int fib__request_bind(struct fib_router *router, struct route_request *request);

/* Return: @result, which is that of the change. */
int fib__request_close(struct fib_router *router, struct route_request *request, int result);

#endif
