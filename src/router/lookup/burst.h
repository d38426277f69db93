/* SPDX-License-Identifier: MIT */
/*
 * Route selection for many packets at once, table by table, so that their misses overlap. It gives
 * the answers of resolve.h to the usual packets, and names the others for the caller to resolve.
 */
#ifndef FIB_ROUTER_LOOKUP_BURST_H
#define FIB_ROUTER_LOOKUP_BURST_H

#include "router/lookup/types.h"

/* Sets of packets are bits of a word. */
#define CHUNK 64

/* From 1 to CHUNK packets of one family, with no output link. */
struct burst {
	const struct fib_router *router;
	size_t count;
	const void *dst;
	/* These may be NULL. Without @iifs, all came in by @iif. */
	const void *src;
	const uint32_t *marks, *iifs, *hashes;
	uint32_t iif;
	/* For a hash that is not in @hashes, or a rule's test. The flow may be put in @room. */
	const struct fib_flow *(*flow_of)(const struct burst *burst, size_t i,
					  struct fib_flow *room);

	/* Out: as fib_router_forward4() gives them. */
	uint32_t *results;
	uint64_t unresolved;	/* these have RESULT_UNRESOLVED */
	uint64_t with_mtu;	/* the route of these may have an MTU */
	uint32_t values[CHUNK]; /* the route of each that has an adjacency */
};

/* Inside a read section. */
void fib__burst_select4(struct burst *burst);
void fib__burst_select6(struct burst *burst);

ALWAYS_INLINE void burst_select(struct burst *burst, bool v6)
{
	(v6 ? fib__burst_select6 : fib__burst_select4)(burst);
}

ALWAYS_INLINE uint32_t burst_iif(const struct burst *burst, size_t i)
{
	const uint32_t iif = burst->iifs ? burst->iifs[i] : burst->iif;
	return iif ? iif : FIB_LOOPBACK;
}

ALWAYS_INLINE size_t address_bytes(bool v6)
{
	return address_size(v6 ? AF_INET6 : AF_INET);
}

ALWAYS_INLINE const uint8_t *nth_address(const void *addresses, size_t i, bool v6)
{
	return (const uint8_t *)addresses + i * address_bytes(v6);
}

#endif
