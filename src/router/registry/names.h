/* SPDX-License-Identifier: MIT */
/* The set of interface names. */
#ifndef FIB_ROUTER_REGISTRY_NAMES_H
#define FIB_ROUTER_REGISTRY_NAMES_H

#include "router/lookup/types.h"

static inline bool name_fits(const char *text)
{
	return strnlen(text, FIB_NAME_SIZE) < FIB_NAME_SIZE;
}

/* In these calls, @text fits. */
struct link_name *fib__name_find(const struct fib_router *router, const char *text);

/* Find or make a name, and take a reference. Return: 0 or -ENOMEM. */
int fib__name_get(struct fib_router *router, const char *text, struct link_name **out);
void fib__name_put(struct fib_router *router, struct link_name *name);

/* Whether another link than @link bears @name. That of a stale link is free to move. */
static inline bool name_is_taken(const struct link_name *name, const struct link *link)
{
	return name->link && name->link != link && !name->link->stale;
}

#endif
