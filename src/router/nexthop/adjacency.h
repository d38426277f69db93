/* SPDX-License-Identifier: MIT */
/* One gateway on one link, with the state that it takes from the link. */
#ifndef FIB_ROUTER_NEXTHOP_ADJACENCY_H
#define FIB_ROUTER_NEXTHOP_ADJACENCY_H

#include "router/lookup/types.h"

static inline bool adjacency_is_live(const struct adjacency *adjacency)
{
	return adjacency && !(adjacency->state & FIB_PATH_DEAD);
}

/* Check the form of a path for @family, and clear what it does not use. Return: 0 or -EINVAL. */
int fib__path_normalise(struct fib_path *path, uint8_t family);

/* An adjacency of @owner, as yet without a path or a state. NULL if there is no memory. */
struct adjacency *fib__adjacency_new(struct fib_router *router, struct nexthop *owner,
				     const struct fib_path *spec);

/* Retire an adjacency that no path uses any more. */
void fib__adjacency_retire(struct fib_router *router, struct adjacency *adjacency);

/* Take the link's carrier and MTU. The next hops that use it then need balancing. */
void fib__adjacency_follow_link(struct adjacency *adjacency, bool is_down);

/* The same for that of an object, which is down only under FIB_ROUTER_KEEP_NEXTHOPS. */
void fib__adjacency_follow_as_object(const struct fib_router *router, struct adjacency *adjacency);

/* Whether loss of carrier makes it dead. */
bool fib__adjacency_needs_carrier(const struct adjacency *adjacency);

#endif
