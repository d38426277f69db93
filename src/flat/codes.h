/* SPDX-License-Identifier: MIT */
/*
 * The index stores next hops as codes, so that its slots are as narrow as the number of next hops
 * allows, whatever their size. Small, dense next hops are their own codes; any others go through
 * a dictionary. Every prefix in the index has a code, even one that longer prefixes hide. Codes are
 * never reused, and are dealt afresh when they run out.
 */
#ifndef FIB_FLAT_CODES_H
#define FIB_FLAT_CODES_H

#include "base/heap.h"
#include "flat/item.h"

#define NO_CODE UINT32_MAX

struct codes {
	struct code_pair *dictionary; /* open-addressed; NULL if next hops are their own codes */
	uint32_t dictionary_bits;
	uint32_t next, capacity;
};

/*
 * Deal codes, at least @min_capacity, for the next hops in @items, and put each in its item.
 * Return: 0 or -ENOMEM.
 */
int fib__codes_deal(struct codes *codes, struct heap *heap, struct item *items, size_t n,
		    uint32_t min_capacity);
void fib__codes_free(struct codes *codes, struct heap *heap);

/* Fill in a view's table of next hops. */
void fib__codes_export(const struct codes *codes, uint32_t *nexthops);

/* The code of @nexthop, or NO_CODE. */
uint32_t fib__codes_find(const struct codes *codes, uint32_t nexthop);

/* The same, but a new next hop takes a spare code if there is one, and is entered in @nexthops. */
uint32_t fib__codes_admit(struct codes *codes, struct heap *heap, uint32_t nexthop,
			  uint32_t *nexthops);

/* Bytes in a slot that holds any of the codes. */
unsigned int fib__codes_width(const struct codes *codes);

#endif
