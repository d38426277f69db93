/* SPDX-License-Identifier: MIT */
/* Next-hop objects as callers see them, in listings and in the callback for changes. */
#ifndef FIB_ROUTER_NEXTHOP_DESCRIBE_H
#define FIB_ROUTER_NEXTHOP_DESCRIBE_H

#include "router/lookup/types.h"

/* Return: -ENOMEM, or what @visit returned. */
int fib__object_visit(struct fib_router *router, const struct nexthop *object,
		      fib_nexthop_fn *visit, void *ctx);

/* An object that is about to change, for the next fib__object_notify(). */
struct fib_nexthop fib__object_before(const struct fib_router *router,
				      const struct nexthop *object);

/* Call the callback, if there is one. Either object may be NULL. */
void fib__object_notify(const struct fib_router *router, const struct fib_nexthop *old,
			const struct nexthop *now);

#endif
