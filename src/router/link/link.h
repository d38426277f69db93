/* SPDX-License-Identifier: MIT */
/* Links, and what follows when one changes state or goes away. */
#ifndef FIB_ROUTER_LINK_LINK_H
#define FIB_ROUTER_LINK_LINK_H

#include "router/lookup/types.h"

bool fib__link_is_valid(const struct fib_link *spec);

/* Return: as fib_router_set_link(). */
int fib__link_set(struct fib_router *router, const struct fib_link *spec);
void fib__link_remove(struct fib_router *router, struct link *link);

/* The next link from *@position, which starts at 0; NULL at the end. */
struct link *fib__link_next(const struct fib_router *router, size_t *position);

#endif
