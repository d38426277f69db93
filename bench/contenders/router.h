/* SPDX-License-Identifier: MIT */
/* Routers and local-address tables as contenders. They serve one reader at a time. */
#ifndef BENCH_ROUTER_H
#define BENCH_ROUTER_H

#include "contenders/contender.h"

#include <libfib/router.h>

/*
 * Each next hop is an object with a gateway of its own. A lookup's time includes writing the
 * destination into a flow, and reading the decision.
 */
extern const struct contender_ops router_ops;
extern const struct contender_ops router_without_shortcut_ops;

/* A route's next hop stands for an interface, and its prefix for an address. */
extern const struct contender_ops locals_ops;
extern const struct contender_ops fixed_buckets_ops; /* Linux's design: 256 chains */

#define ROUTER_LINK 2

struct fib_router *router_of(const struct contender *self);

/* The flows of a batch, whose other fields stay as they are when a destination is written. */
struct fib_flow *router_flows(const struct contender *self);

/* The object for @nexthop. Its gateway differs for an odd and an even @variant. */
struct fib_nexthop router_nexthop(int family, uint32_t nexthop, uint32_t variant);

static inline uint32_t router_object_of(uint32_t nexthop)
{
	return nexthop + 1;
}

/* Add @routes to @table, each by the object that @object_of gives. Return: 0 or a negative errno.
 */
int router_add_routes(struct fib_router *router, uint32_t table, const struct fib_route *routes,
		      size_t count, uint32_t (*object_of)(uint32_t nexthop));

#endif
