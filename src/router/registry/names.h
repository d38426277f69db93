/* SPDX-License-Identifier: MIT */
/* Interface names. Rules hold names, which outlast the links that bear them. */
#ifndef FIB_ROUTER_REGISTRY_NAMES_H
#define FIB_ROUTER_REGISTRY_NAMES_H

#include "router/state.h"

struct link_name {
	struct set_node node;
	uint32_t id; /* not 0 */
	uint32_t refs;
	struct link *link;
	char text[FIB_NAME_SIZE];
};

/* @text is padded with NULs. */
struct link_name *fib__name_find(const struct fib_router *router, const char text[FIB_NAME_SIZE]);

/* Find or make a name, and take a reference. Return: 0 or -ENOMEM. */
int fib__name_get(struct fib_router *router, const char text[FIB_NAME_SIZE],
		  struct link_name **out);
void fib__name_put(struct fib_router *router, struct link_name *name);

#endif
