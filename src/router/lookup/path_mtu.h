/* SPDX-License-Identifier: MIT */
/* What changes to a router do to its path MTU exceptions. */
#ifndef FIB_ROUTER_LOOKUP_PATH_MTU_H
#define FIB_ROUTER_LOOKUP_PATH_MTU_H

#include "router/lookup/types.h"

#define MIN_MTU6 1280

/* Drop the exceptions inside @dst on the adjacencies of @nexthop. */
void fib__exceptions_drop_route(struct fib_router *router, const struct nexthop *nexthop,
				const struct fib_prefix *dst);

/* Drop those that the MTU of @link has overtaken. */
void fib__exceptions_clamp(struct fib_router *router, const struct link *link);
size_t fib__exceptions_count(const struct fib_router *router);
void fib__exceptions_destroy(struct fib_router *router);

#endif
