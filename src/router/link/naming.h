/* SPDX-License-Identifier: MIT */
/* The names that a link bears: its own, and alternative ones. */
#ifndef FIB_ROUTER_LINK_NAMING_H
#define FIB_ROUTER_LINK_NAMING_H

#include "router/lookup/types.h"

/* Make @name the link's own. It takes over the caller's reference. */
void fib__link_take_name(struct fib_router *router, struct link *link, struct link_name *name);

/* Whether a link's alternative names are @texts already. */
bool fib__link_has_altnames(const struct link *link, const char *const *texts, size_t n);

/* Return: as fib_router_set_altnames(). */
int fib__link_set_altnames(struct fib_router *router, struct link *link, const char *const *texts,
			   size_t n);

/* For a link that is going. */
void fib__link_drop_names(struct fib_router *router, struct link *link);

#endif
