/* SPDX-License-Identifier: MIT */
/* What a change to a link or an address does to IPv6 routes that stay. None needs memory. */
#ifndef FIB_ROUTER_ROUTE_AMEND_H
#define FIB_ROUTER_ROUTE_AMEND_H

#include "router/lookup/types.h"

/* Have the routes that fib__attrs_with_source() finds prefer no source any more. */
void fib__routes_forget_source(struct fib_router *router, const struct fib_prefix *source,
			       uint32_t domain, uint32_t ifindex);

/* Rewrite the unlocked MTUs of the routes through a link whose MTU has changed. */
void fib__routes_follow_mtu(struct fib_router *router, const struct link *link, uint32_t old_mtu6);

/* Take the paths through a link that is going out of the routes that have others. */
void fib__routes_drop_paths_on(struct fib_router *router, struct link *link);

#endif
