/* SPDX-License-Identifier: MIT */
/* Keeping the filter of table local, which lookup/local_filter.h describes. */
#ifndef FIB_ROUTER_REGISTRY_LOCAL_FILTER_H
#define FIB_ROUTER_REGISTRY_LOCAL_FILTER_H

#include "router/lookup/types.h"

/*
 * Make the filter again if it is missing or full, from the routes that the table's store has.
 * Return: 0 or -ENOMEM.
 */
int fib__filter_tend(struct fib_router *router, bool v6);

/* Note a route that is about to enter the table. Nothing takes it out but a new filter. */
void fib__filter_add(struct fib_router *router, const struct fib_prefix *dst);

void fib__filter_destroy(struct fib_router *router, bool v6);

#endif
