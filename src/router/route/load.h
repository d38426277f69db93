/* SPDX-License-Identifier: MIT */
/* Routes that are held back, to enter their store in one bulk add. */
#ifndef FIB_ROUTER_ROUTE_LOAD_H
#define FIB_ROUTER_ROUTE_LOAD_H

#include "router/route/prefix_bag.h"

/* As fib__route_add() for a feed, but a route that is the first of its prefix may be held back. */
int fib__load_add(struct fib_router *router, enum fib_verb verb, const struct prefix_ref *prefix,
		  struct route_attrs *model);

/* Store all that are held, as any other change must first. */
void fib__load_commit(struct fib_router *router);
void fib__load_free(struct fib_router *router);

#endif
