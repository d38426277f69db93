/* SPDX-License-Identifier: MIT */
/* Next-hop objects and groups: the next hops that routes name by id. */
#ifndef FIB_ROUTER_NEXTHOP_OBJECT_H
#define FIB_ROUTER_NEXTHOP_OBJECT_H

#include "router/nexthop/nexthop.h"

/* That of an object that is no group. */
static inline struct adjacency *object_adjacency(const struct nexthop *single)
{
	return single->paths->at[0].adjacency;
}

/* Check the form of @spec and that its members exist. Return: 0, -EINVAL or -ENOSPC. */
int fib__object_normalise(const struct fib_router *router, struct fib_nexthop *spec);

enum object_put_flags {
	OBJECT_MAY_REPLACE = 1,
	OBJECT_UNSUITED = 2, /* the routes of the one that has the id cannot use the new one */
};

/* Return: as fib_router_add_nexthop(). */
int fib__object_put(struct fib_router *router, const struct fib_nexthop *spec, unsigned int flags);

/* Return: as fib_router_set_buckets(). */
int fib__object_set_buckets(struct fib_router *router, uint32_t id, uint32_t first,
			    const uint32_t *members, size_t n);

/* Take an object out of its groups, and orphan its routes. */
void fib__object_remove(struct fib_router *router, struct nexthop *object);

/* Remove the stale objects, or all. Return: their number. */
size_t fib__objects_sweep(struct fib_router *router, bool all);

#endif
