/* SPDX-License-Identifier: MIT */
/*
 * The work list of a bulk load, one word for each route. Until the route is staged, its step is
 * odd, and holds bits of its destination above its number. After that it is the record's address.
 */
#ifndef FIB_TABLE_FAMILY_STEPS_H
#define FIB_TABLE_FAMILY_STEPS_H

#include "table/family/store.h"

enum { STEP_NUMBER_BITS = 25, STEP_PREFETCH = 16 };

_Static_assert(FIB_MAX_ROUTES <= 1 << STEP_NUMBER_BITS, "a step holds a route's number");

struct steps {
	const struct fib_route *routes;
	size_t count;
	uint64_t *at;
};

ALWAYS_INLINE bool step_is_staged(uint64_t step)
{
	return step % 2 == 0;
}

ALWAYS_INLINE uint64_t staged_step(const struct record *record)
{
	return (uintptr_t)record;
}

ALWAYS_INLINE struct record *step_record(uint64_t step)
{
	return (struct record *)(uintptr_t)step;
}

ALWAYS_INLINE size_t step_number(uint64_t step)
{
	return step / 2 % (1 << STEP_NUMBER_BITS);
}

/* The route of step @i, which is not staged, for a loop over the steps. */
ALWAYS_INLINE const struct fib_route *steps_fetch(const struct steps *steps, size_t i)
{
	const uint64_t ahead = steps->at[MIN(i + STEP_PREFETCH, steps->count - 1)];

	if (!step_is_staged(ahead)) {
		__builtin_prefetch(&steps->routes[step_number(ahead)]);
		__builtin_prefetch(&steps->routes[step_number(ahead)].nexthop);
	}
	return &steps->routes[step_number(steps->at[i])];
}

/* Takes the first two fields as set. Sorts by destination address, if asked. Return: 0 or -ENOMEM.
 */
#define steps_open FAMILY(steps_open)
int steps_open(struct steps *steps, struct heap *heap, bool sorts);

#define steps_close FAMILY(steps_close)
void steps_close(struct steps *steps, struct heap *heap);

/*
 * Stage sorted steps by building the LPC-trie anew around them. It leaves those with a source, with
 * an address that the trie has already, or for a long run. Return: 0, or -EEXIST or -ENOMEM with
 * none staged.
 */
#define steps_graft FAMILY(steps_graft)
int steps_graft(struct fib_table *t, const struct steps *steps);

#endif
