/* SPDX-License-Identifier: MIT */
/*
 * Which destinations table local may have a route to, so that the others skip its lookup. A host
 * route sets a flag, by a hash of its address. A shorter one flags the first bytes that it covers.
 */
#ifndef FIB_ROUTER_LOOKUP_LOCAL_FILTER_H
#define FIB_ROUTER_LOOKUP_LOCAL_FILTER_H

#include <libfib/reader.h>

#include "router/lookup/types.h"

struct local_filter {
	uint64_t seed; /* random and odd */
	uint32_t shift;
	uint32_t room;		  /* the routes that it takes before it is made again */
	uint8_t first_bytes[256]; /* shared */
	uint8_t hashes[];	  /* shared */
};

/* Such IPv6 addresses may belong to one link, and need full resolution. The filter passes them. */
ALWAYS_INLINE bool is_special_first_byte(uint8_t byte)
{
	return byte >= 0xfe || byte == 0;
}

ALWAYS_INLINE size_t filter_hash(uint64_t seed, unsigned int shift, bool v6, const void *address)
{
	uint64_t halves[2];
	uint32_t word;
	if (v6)
		memcpy(halves, address, sizeof(halves));
	else
		memcpy(&word, address, sizeof(word));
	return (size_t)((v6 ? halves[0] * seed ^ halves[1] : word) * seed >> shift);
}

/* The filter as a loop has it: in a copy that its results cannot alias. */
struct screen {
	const struct local_filter *filter;
	uint64_t seed;
	unsigned int shift;
};

ALWAYS_INLINE struct screen screen_of(const struct fib_router *router, bool v6)
{
	const struct local_filter *filter = FOLLOW(router->families[v6].local_filter);
	return (struct screen){filter, filter->seed, filter->shift};
}

/* Return: 1 or 0. */
ALWAYS_INLINE uint32_t may_be_local(struct screen screen, bool v6, const uint8_t *dst)
{
	const size_t hash = filter_hash(screen.seed, screen.shift, v6, dst);
	return (uint32_t)(FIB_INDEX_READ(screen.filter->hashes[hash]) |
			  FIB_INDEX_READ(screen.filter->first_bytes[*dst]));
}

#endif
