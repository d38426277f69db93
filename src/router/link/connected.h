/* SPDX-License-Identifier: MIT */
/* The routes that an address brings: local, connected, broadcast and anycast. */
#ifndef FIB_ROUTER_LINK_CONNECTED_H
#define FIB_ROUTER_LINK_CONNECTED_H

#include "router/registry/addresses.h"

/* What those routes take from their link. */
struct link_state {
	uint32_t flags;
	const struct link *vrf;
};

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

/* Give an address the settings of @info, and its routes with it: all of them, or none. */
int fib__connected_change(struct fib_router *router, struct link *link,
			  struct link_address *address, const struct fib_ifaddr *info);

/* Have the next address of its subnet take over the secondaries of @primary: all, or none. */
int fib__connected_promote(struct fib_router *router, struct link *link,
			   const struct link_address *primary);

/* Add the routes that the addresses of @link bring once it is in @state: all of them, or none. */
int fib__connected_prepare(struct fib_router *router, const struct link *link,
			   struct link_state state);

/* Take that back, if a later step fails. */
void fib__connected_cancel(struct fib_router *router, const struct link *link,
			   struct link_state state);

/* Remove the routes that they brought while it had @old_flags, and bring no more. */
void fib__connected_settle(struct fib_router *router, const struct link *link, uint32_t old_flags);

#endif
