/* SPDX-License-Identifier: MIT */
/* Adding and removing addresses, and the routes that cannot outlive them. */
#ifndef FIB_ROUTER_LINK_ADDRESS_H
#define FIB_ROUTER_LINK_ADDRESS_H

#include "router/lookup/types.h"

/* Check the form of @info, and clear what it does not use. Return: 0 or -EINVAL. */
int fib__address_normalise(struct fib_ifaddr *info);

/* Add an address and its routes. Return: as fib_router_add_address(). */
int fib__address_add(struct fib_router *router, struct link *link, struct fib_ifaddr info);

/* Return: as fib_router_replace_address(). */
int fib__address_replace(struct fib_router *router, struct link *link, struct fib_ifaddr info);

/* Add or update one that a feed reports. It brings no routes, and goes only when the feed says. */
int fib__address_report(struct fib_router *router, struct link *link, struct fib_ifaddr info);

/* Return: as fib_router_remove_address(). */
int fib__address_remove(struct fib_router *router, struct link *link, struct fib_ifaddr info);

enum address_sweep {
	SWEEP_ALL,
	SWEEP_STALE,
	SWEEP_STALE_AFTER_ROUTES, /* reported ones take no route along, since the routes are newer
				   */
};

/* Return: how many were removed. */
size_t fib__addresses_sweep(struct fib_router *router, struct link *link, enum address_sweep which);

/* Remove those that go when a link with @flags goes down, unless they were reported. */
void fib__addresses_follow_down(struct fib_router *router, struct link *link, uint32_t flags);

/* Free them all, for a router that is being destroyed. */
void fib__addresses_destroy(struct fib_router *router, struct link *link);

#endif
