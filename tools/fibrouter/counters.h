/* SPDX-License-Identifier: MIT */
/* What became of the packets. Each worker counts for itself, and any thread may read. */
#ifndef FORWARD_COUNTERS_H
#define FORWARD_COUNTERS_H

#include <stdatomic.h>
#include <stdint.h>

enum counter {
	/* Fates: each packet that is taken from a ring ends in exactly one. */
	FORWARDED,
	FOR_HOST,
	MALFORMED,
	BAD_OFFLOAD,
	MARTIAN,
	REVERSE_PATH,
	NO_ROUTE,
	REJECTED,
	UNSUPPORTED,
	NO_PORT,
	TTL_EXPIRED,
	BEYOND_SCOPE,
	TOO_BIG,
	NO_NEIGHBOUR,
	SEND_FAILED,
	/* Events. */
	RECEIVED,
	OVERFLOWED,
	FRAGMENTED,
	ICMP_SENT,
	ICMP_LIMITED,
	COUNTERS,
};

struct counters {
	_Atomic uint64_t value[COUNTERS];
};

static inline uint64_t counter_read(const struct counters *counters, enum counter which)
{
	return atomic_load_explicit(&counters->value[which], memory_order_relaxed);
}

/* There is one writer, so the addition itself need not be atomic. */
static inline void count(struct counters *counters, enum counter which, uint64_t n)
{
	atomic_store_explicit(&counters->value[which], counter_read(counters, which) + n,
			      memory_order_relaxed);
}

#endif
