/* SPDX-License-Identifier: MIT */
/*
 * Choosing ranks. They are spread out, so that a new route nearly always finds a gap: its change is
 * then one call to the store, which lookups see whole.
 */
#ifndef FIB_ROUTER_ROUTE_RANK_H
#define FIB_ROUTER_ROUTE_RANK_H

#include "router/route/list.h"

/* That of the first route of a prefix. */
#define RANK_MIDDLE ((uint32_t)1 << 31)

/*
 * Find a free rank for a route like @model, first or last among those that it ties with as @end is
 * RANK_FIRST or RANK_LAST. Others may get new ranks, in the same order; @kept is kept up to date.
 * Return: 0, or as fib_add().
 */
int fib__rank_choose(struct fib_router *router, struct route_list *list,
		     const struct route_attrs *model, uint32_t end, struct ranked_route *kept,
		     uint32_t *rank);

#endif
