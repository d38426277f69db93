/* SPDX-License-Identifier: MIT */
/* Choosing among the paths of a next hop. */
#ifndef FIB_ROUTER_LOOKUP_MULTIPATH_H
#define FIB_ROUTER_LOOKUP_MULTIPATH_H

#include "router/lookup/types.h"

/* The first adjacency that is on @ifindex, unless that is 0, and has no flag of @unwanted. */
const struct adjacency *fib__first_adjacency(const struct path_set *paths, uint32_t ifindex,
					     uint32_t unwanted);

/* The live adjacency that @flow takes, or NULL. */
const struct adjacency *fib__pick_adjacency(const struct fib_router *router,
					    const struct nexthop *nexthop,
					    const struct fib_flow *flow);

#endif
