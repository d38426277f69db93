/* SPDX-License-Identifier: MIT */
/* The routes that an address brings: local, connected, broadcast and anycast. */
#ifndef FIB_ROUTER_LINK_CONNECTED_H
#define FIB_ROUTER_LINK_CONNECTED_H

#include "router/registry/addresses.h"

/* Add the routes of a new address that is not yet on @link: all of them, or none. */
int fib__connected_add(struct fib_router *router, struct link *link, struct link_address *address);

/* Take that back, if a later step fails. */
void fib__connected_undo(struct fib_router *router, struct link *link,
			 struct link_address *address);

/* Remove the routes of an address, but for those that another address of @link brings too. */
void fib__connected_remove(struct fib_router *router, struct link *link,
			   struct link_address *address);

/* Forget which routes an address brings, and leave them where they are. */
void fib__connected_free(struct fib_router *router, struct link *link,
			 struct link_address *address);

/* Add the routes that the addresses of @link bring once it has @flags: all of them, or none. */
int fib__connected_prepare(struct fib_router *router, struct link *link, uint32_t flags);

/* Remove the routes that they brought while it had @old_flags, and bring no more. */
void fib__connected_settle(struct fib_router *router, struct link *link, uint32_t old_flags);

#endif
