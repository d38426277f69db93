/* SPDX-License-Identifier: MIT */
/* Choosing among the paths of a next hop. */
#ifndef FIB_ROUTER_LOOKUP_MULTIPATH_H
#define FIB_ROUTER_LOOKUP_MULTIPATH_H

#include <libfib/reader.h>

#include "router/lookup/types.h"

/* The first adjacency that is on @ifindex, unless that is 0, and has no flag of @unwanted. */
const struct adjacency *fib__first_adjacency(const struct path_set *paths, uint32_t ifindex,
					     uint32_t unwanted);

/* The flow's own hash, or else the router's. */
uint32_t fib__flow_hash(const struct fib_router *router, const struct fib_flow *flow);

/* The live adjacency that owns @hash, or NULL. */
const struct adjacency *fib__pick_by_hash(const struct path_set *paths, uint32_t hash);

/* Which of @count equal ranges @hash is in. */
ALWAYS_INLINE size_t choice_for(uint32_t hash, uint32_t count)
{
	return (size_t)((uint64_t)(hash >> 1) * count >> 31);
}

/* Those of a table's @value, which may be FIB_MISS. */
ALWAYS_INLINE const struct choices *choices_at(const struct number_slots *slots, uint32_t value)
{
	return FOLLOW(*FIB_INDEX_READ(number_slot(slots, value)->choices));
}

ALWAYS_INLINE const uint32_t *choices_results(const struct choices *choices)
{
	return (const uint32_t *)(choices + 1);
}

/* It may say no where a later path has the link. */
ALWAYS_INLINE bool choices_have_link(const struct choices *choices, uint32_t ifindex)
{
	fib_index_row found = ~(fib_index_row){0};
	uint64_t halves[2];
	fib_index_match_row(&found, choices->links, ifindex);
	memcpy(halves, &found, sizeof(halves));
	return (halves[0] | halves[1]) && ifindex != NO_LINK;
}

/* The live adjacency that @flow takes, or NULL. */
const struct adjacency *fib__pick_adjacency(const struct fib_router *router,
					    const struct nexthop *nexthop,
					    const struct fib_flow *flow);

#endif
