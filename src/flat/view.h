/* SPDX-License-Identifier: MIT */
/*
 * The flat index as readers see it: a multibit trie with leaf pushing, in one allocation. Every
 * slot holds a child, or the code of the longest prefix that covers the whole slot.
 *
 *   10.0.0.0/8  -> A     root    | 10.0: A | 10.1: * | 10.2: A |      wide: 32-bit entries
 *   10.1.2.0/24 -> B                               v
 *                        child           | .1: A | .2: B | .3: A |    narrow: 8, 16 or 32-bit codes
 *
 * Nodes of the last level are narrow, and all others wide. An entry is a shift and a bias, and the
 * next slot is (key >> shift) + bias, modulo 2^26: the bias is the child's offset less the key bits
 * above the child, so a step needs no mask of its own and no count of bits used.
 *
 * A leaf is an entry too. It points to a cell at the front of each area: the wide cell holds the
 * leaf again, and the narrow one its code. So a lookup takes the same number of steps whatever it
 * meets, and has no branch to mispredict.
 *
 * Two codes are special. CODE_DEFAULT keeps the default route out of the nodes. CODE_ESCAPE marks a
 * slot whose prefixes are too long and too few to pay for nodes; the route store, which is
 * path-compressed, answers for it.
 */
#ifndef FIB_FLAT_VIEW_H
#define FIB_FLAT_VIEW_H

#include "base/compiler.h"
#include "base/finder.h"

enum {
	ENTRY_SHIFT_BITS = 6,
	ENTRY_SHIFT_MASK = (1 << ENTRY_SHIFT_BITS) - 1,
	AREA_SLOTS = 1 << (32 - ENTRY_SHIFT_BITS),
	/* No child has this shift. It leaves one bit of an IPv6 key, so a cell has two slots. */
	LEAF_SHIFT = 63,
	CELL_SLOTS = 2,
	MAX_LEVELS = 8,
};

enum { CODE_ESCAPE, CODE_DEFAULT, CODE_FIRST };

struct view {
	struct finder finder;
	uint32_t *root;
	void *narrow;
	uint32_t *wide;
	uint32_t default_epoch; /* advances before each change of the default route */
	uint8_t root_shift;
	uint8_t levels;
	uint8_t width;	/* bytes in a narrow slot */
	bool is_direct; /* every next hop is its code less CODE_FIRST */
	const struct finder *store;
	uint32_t nexthops[]; /* by code */
};

ALWAYS_INLINE uint32_t leaf_entry(uint32_t code)
{
	return code * CELL_SLOTS << ENTRY_SHIFT_BITS | LEAF_SHIFT;
}

ALWAYS_INLINE bool is_leaf(uint32_t entry)
{
	return (entry & ENTRY_SHIFT_MASK) == LEAF_SHIFT;
}

ALWAYS_INLINE uint32_t leaf_code(uint32_t entry)
{
	return (entry >> ENTRY_SHIFT_BITS) / CELL_SLOTS;
}

/* @key is an IPv4 address, or the first half of an IPv6 one. */
ALWAYS_INLINE uint32_t next_slot(uint32_t entry, uint64_t key)
{
	return ((uint32_t)(key >> (entry & ENTRY_SHIFT_MASK)) + (entry >> ENTRY_SHIFT_BITS)) %
	       AREA_SLOTS;
}

#if defined(__x86_64__) && !defined(HAS_THREAD_SANITIZER)
/* Every load acquires here, and gcc gives an atomic one an instruction more: a sixth of a step. */
#define READ_SLOT(slot) (slot)
#else
#define READ_SLOT(slot) FOLLOW(slot)
#endif

ALWAYS_INLINE uint32_t load_slot(const void *area, size_t slot, unsigned int width)
{
	uint32_t value;

	if (width == 1)
		value = READ_SLOT(((const uint8_t *)area)[slot]);
	else if (width == 2)
		value = READ_SLOT(((const uint16_t *)area)[slot]);
	else
		value = READ_SLOT(((const uint32_t *)area)[slot]);
	/* The compiler may neither repeat the load nor move it past a later one. */
	__atomic_signal_fence(__ATOMIC_ACQUIRE);
	return value;
}

/* Each points @view's finder at the lookups for @family, built with that instruction set. */
typedef void bind_fn(struct view *view, int family);
bind_fn fib__flat_bind_portable, fib__flat_bind_avx2, fib__flat_bind_avx512;

#endif
