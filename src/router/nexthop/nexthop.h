/* SPDX-License-Identifier: MIT */
/* What all next hops have: paths, references, and routes that go with them. */
#ifndef FIB_ROUTER_NEXTHOP_NEXTHOP_H
#define FIB_ROUTER_NEXTHOP_NEXTHOP_H

#include "router/nexthop/adjacency.h"

/* A copy of @model with one reference, and its paths and buckets unset; NULL without memory. */
struct nexthop *fib__nexthop_new(struct fib_router *router, const struct nexthop *model,
				 size_t count, uint32_t bucket_count);
void fib__nexthop_put(struct fib_router *router, struct nexthop *nexthop);

/* Keep new routes from sharing these inline paths. */
void fib__nexthop_unshare(struct fib_router *router, struct nexthop *nexthop);

/* Have its routes removed at the end of the change. */
void fib__nexthop_orphan(struct fib_router *router, struct nexthop *nexthop);

/* Share the hashes among the live paths again. */
void fib__nexthop_balance(struct fib_router *router, struct nexthop *nexthop);

/* The number of paths that have not been taken out, and the first of them or NULL. */
size_t fib__nexthop_width(const struct nexthop *nexthop);
const struct fib_path *fib__nexthop_first(const struct nexthop *nexthop);

/* A path that has not been taken out, with its weight and those of @flags that it has. */
struct fib_path fib__path_read(const struct nexthop_path *path, uint32_t flags);

/* The same as callers see it, with the word that was attached to it. */
struct fib_path fib__path_show(const struct nexthop_path *path, uint32_t flags);

/* Point @path at @adjacency, or at nothing. Its next hop then needs balancing. */
void fib__path_attach(struct nexthop_path *path, struct adjacency *adjacency);

/* Give an empty @path an adjacency of its own. Returns as fib__adjacency_new(). */
int fib__path_fill(struct fib_router *router, struct nexthop_path *path,
		   const struct fib_path *spec);

void fib__paths_retire(struct fib_router *router, struct path_set *paths);

#endif
