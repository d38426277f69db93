/* SPDX-License-Identifier: MIT */
/*
 * Choosing strides: the dynamic programme of controlled prefix expansion (Srinivasan and Varghese),
 * which finds the least memory within a number of levels. Here a prefix may also be left to the
 * route store, at a price in bytes.
 */
#ifndef FIB_FLAT_PLAN_H
#define FIB_FLAT_PLAN_H

#include "base/heap.h"
#include "flat/item.h"
#include "flat/view.h"

enum { WIDE_HEADER_SLOTS = 2 };

struct prices {
	float escape; /* what it is worth to keep one prefix out of the store */
	/*
	 * The longest prefixes that are common. An escape above that length costs double, as it
	 * takes along the traffic of the covering route.
	 */
	uint8_t common_len;
	uint8_t width;
};

/* A figure for each number of levels left, from none up. */
struct costs {
	float with[MAX_LEVELS];
};

/* Made for sorted @items that share their first @depth bits and are all longer than that. */
struct plan {
	const struct item *items;
	size_t count;
	unsigned int depth;
	struct prices prices;
	void *scratch;
	size_t scratch_size;
	struct costs *sums;
	struct choice *choices;
	uint32_t *first_choice;
};

/* Takes the first three fields as set. Return: 0 or -ENOMEM. */
int fib__plan_open(struct plan *plan, struct heap *heap);
void fib__plan_close(struct plan *plan, struct heap *heap);

/* Solve at these prices. It may be solved again at others. */
void fib__plan_solve(struct plan *plan, struct prices prices);

/* The stride for the subtree at @depth with @count items from @first; 0 means an escape. */
unsigned int fib__plan_bits(const struct plan *plan, size_t first, size_t count, unsigned int depth,
			    unsigned int levels);

/* For a plan at depth 0: the best stride of a wide root, and the whole index's @cost with it. */
unsigned int fib__plan_root_bits(const struct plan *plan, unsigned int levels, float *cost);

/* The bytes that it takes to resolve @bits bits of one prefix within @levels. */
float fib__plan_chain_cost(unsigned int bits, unsigned int levels);

#endif
