/* SPDX-License-Identifier: MIT */
/* The buckets of resilient groups, and the members that own them. */
#ifndef FIB_ROUTER_NEXTHOP_BUCKETS_H
#define FIB_ROUTER_NEXTHOP_BUCKETS_H

#include "router/lookup/types.h"

/*
 * Fill the buckets of the new @paths of a group as @spec says. The others stay with their owners in
 * @old, which may be NULL, as far as they can. Return: 0, or -EINVAL for an id that is no member's.
 */
int fib__buckets_fill(const struct fib_router *router, struct path_set *paths,
		      const struct fib_nexthop *spec, const struct path_set *old);

/* Hand on the buckets of the members that have been taken out. No other moves. */
void fib__buckets_adopt(struct path_set *paths);

/* As fib_router_set_buckets(). Return: how many buckets moved, or -EINVAL. */
int fib__buckets_set(const struct fib_router *router, struct path_set *paths, uint32_t first,
		     const uint32_t *members, size_t n);

/* The id of the member that owns @bucket. */
uint32_t fib__bucket_owner(const struct path_set *paths, size_t bucket);

#endif
