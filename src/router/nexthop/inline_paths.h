/* SPDX-License-Identifier: MIT */
/* The next hops of routes that list their own paths. Routes with equal paths share one. */
#ifndef FIB_ROUTER_NEXTHOP_INLINE_PATHS_H
#define FIB_ROUTER_NEXTHOP_INLINE_PATHS_H

#include "router/nexthop/nexthop.h"

struct inline_paths {
	const struct fib_path *paths; /* normalised */
	size_t count;
	uint8_t family;
	bool to_host;
	bool is_report; /* a feed gave them, with the state that they are in */
};

/* Find or make the next hop of @given, and take a reference. Return: 0 or -ENOMEM. */
int fib__inline_paths_get(struct fib_router *router, const struct inline_paths *given,
			  struct nexthop **out);

/*
 * Take the state that a feed reports for the paths of @nexthop. Other routes share it, so this
 * waits until the change cannot fail.
 */
void fib__apply_reported_state(struct fib_router *router, struct nexthop *nexthop,
			       const struct inline_paths *given);

#endif
