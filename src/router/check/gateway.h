/* SPDX-License-Identifier: MIT */
/* Linux's checks of a new path: its link is up, and its gateway is a neighbour on it. */
#ifndef FIB_ROUTER_CHECK_GATEWAY_H
#define FIB_ROUTER_CHECK_GATEWAY_H

#include "router/lookup/types.h"

/* What a path is checked for. */
struct path_use {
	uint8_t family, scope;
	uint32_t table; /* for an object, that of its link's VRF, or 0 */
	bool to_host;
};

/* Check a normalised @path, and find its link. Return: as fib_router_route(). */
int fib__check_path(const struct fib_router *router, const struct path_use *use,
		    struct fib_path *path);

/* Whether a route of @table may prefer @source. */
bool fib__is_own_address(const struct fib_router *router, const struct fib_prefix *source,
			 uint32_t table, uint32_t ifindex);

#endif
