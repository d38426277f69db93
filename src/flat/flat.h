/* SPDX-License-Identifier: MIT */
/* The flat index's state, which is alike for both families. The table's writer lock covers it. */
#ifndef FIB_FLAT_FLAT_H
#define FIB_FLAT_FLAT_H

#include "base/heap.h"
#include "flat/lookup/view.h"

/* A view has an area for each kind of node. Each area begins with a slot for every code. */
enum area { AREA_KEYED, AREA_NARROW, AREA_WIDE, AREAS };

struct extent {
	size_t slots[AREAS];
	size_t keyed_codes;
	size_t hosts; /* lone keyed nodes of full length */
};

/* In the order of their codes; codes.h describes them. */
enum code_range { CODES_DIRECT, CODES_LISTED, CODES_SOURCED, CODES_KEYED, CODE_RANGES };

struct codes {
	uint32_t first[CODE_RANGES + 1];
	uint32_t dealt[CODE_RANGES];
	uint32_t dead; /* of those in the dictionary, the ones that no prefix has any longer */
	uint8_t width; /* bytes in a slot that holds any of them */
	uint8_t dictionary_bits;
	struct code_entry *dictionary; /* or NULL */
	uint64_t seed;
};

/* What a plan takes a prefix in a keyed node to cost, in bytes. */
struct keyed_cost {
	float bytes;
	/* Added above @common_len, where other addresses than its own must compare keys too. */
	float penalty;
	uint8_t common_len;
};

struct flat {
	struct heap *heap;
	const struct feed *feed;
	const struct fib_table *store;
	const struct view *absent;     /* leaves every lookup to the store */
	const struct view **published; /* the view, or without one @absent */
	enum fib_simd simd;

	struct view *view;
	void *block; /* the allocation that holds it, with all its areas */
	size_t block_size;
	void *slots[AREAS];
	/* A bit for each slot: whether a prefix that ends in the slot's own node covers it. */
	uint64_t *owned[AREAS];
	struct extent live, used,
		capacity; /* @used counts replaced nodes and the codes' slots too */
	size_t changes;	  /* since the view was made */
	struct codes codes;
	struct keyed_cost keyed_cost;
	bool is_over_budget;	 /* its plan was, so a new one would not help */
	bool wants_plan;	 /* but is too large to get one within a change */
	struct renewal *renewal; /* the one under way, or NULL */
	struct extent reserved;	 /* a view has room for so many nodes, even if fewer are live */
};

#endif
