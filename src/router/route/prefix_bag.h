/* SPDX-License-Identifier: MIT */
/*
 * The prefixes of the routes that share some attributes, so that those routes can be found without
 * a walk of their table. A prefix may be in the bag more than once.
 */
#ifndef FIB_ROUTER_ROUTE_PREFIX_BAG_H
#define FIB_ROUTER_ROUTE_PREFIX_BAG_H

#include "router/lookup/types.h"

/* A prefix of a table. */
struct prefix_ref {
	struct router_table *table;
	struct fib_prefix dst, src; /* without host bits; @src is all zero for none */
};

/* Count @prefix, which is yet to be inserted. Return: 0 or -ENOMEM. */
int fib__bag_reserve(struct fib_router *router, struct route_attrs *attrs,
		     const struct prefix_ref *prefix);
void fib__bag_insert(const struct fib_router *router, struct route_attrs *attrs,
		     const struct prefix_ref *prefix);

/* Start fetching the memory that an insertion will need. */
void fib__bag_prefetch(const struct fib_router *router, const struct route_attrs *attrs,
		       const struct prefix_ref *prefix);

/* It needs no memory, and does nothing to an empty bag. */
void fib__bag_remove(struct fib_router *router, struct route_attrs *attrs,
		     const struct prefix_ref *prefix);

/* Find the next prefix from *@position, which starts at 0. Its table is left NULL. */
bool fib__bag_next(const struct route_attrs *attrs, size_t *position, struct prefix_ref *prefix);

/* Empty the bag, and then visit each prefix that it had, with @table for its table. */
typedef void prefix_visit_fn(struct fib_router *router, const struct route_attrs *attrs,
			     const struct prefix_ref *prefix);
void fib__bag_drain(struct fib_router *router, struct route_attrs *attrs,
		    struct router_table *table, prefix_visit_fn *visit);

void fib__bag_free(struct fib_router *router, struct route_attrs *attrs);

#endif
