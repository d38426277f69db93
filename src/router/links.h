/* SPDX-License-Identifier: MIT */
/* Links, their names and their addresses, for the writer. */
#ifndef FIB_ROUTER_LINKS_H
#define FIB_ROUTER_LINKS_H

#include "router/state.h"

/* link.c. A name's @text is padded with NULs. */

struct name *fib__name_find(const struct fib_router *router, const char text[FIB_NAME_SIZE]);

/* Find or make a name, and take a reference. Return: 0 or -ENOMEM. */
int fib__name_get(struct fib_router *router, const char text[FIB_NAME_SIZE], struct name **out);
void fib__name_put(struct fib_router *router, struct name *name);

int fib__link_set(struct fib_router *router, const struct fib_link *spec);
void fib__link_remove(struct fib_router *router, struct link *link);

/* connected.c */

bool fib__in_same_subnet(const struct fib_ifaddr *a, const struct fib_ifaddr *b);

/* Add the routes of a new address. If this or a later step fails, fib__ifaddr_undo() follows. */
int fib__ifaddr_bring(struct fib_router *router, const struct link *link, struct ifaddr *address);
void fib__ifaddr_undo(struct fib_router *router, const struct link *link, struct ifaddr *address);

/* Remove the routes of an address that has left @link, unless another brings them too. */
void fib__ifaddr_withdraw(struct fib_router *router, const struct link *link,
			  const struct fib_ifaddr *info);

/* Add the routes that the addresses of @link bring once it has @flags: all of them, or none. */
int fib__ifaddrs_prepare(struct fib_router *router, struct link *link, uint32_t flags);

/* Remove the routes that they brought while it had @old_flags, and bring no more. */
void fib__ifaddrs_settle(struct fib_router *router, struct link *link, uint32_t old_flags);

/* ifaddr.c */

/* Remove the addresses of @family, or all for 0; if @only_stale, those alone. Return: how many. */
size_t fib__ifaddrs_remove(struct fib_router *router, struct link *link, int family,
			   bool only_stale);

#endif
