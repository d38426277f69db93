/* SPDX-License-Identifier: MIT */
/* Codes for next hops; codes.h says why. */
#include "flat/codes.h"

#include <errno.h>
#include <string.h>

#include "flat/view.h"

enum {
	BYTE_CODES = 1 << 8,
	SHORT_CODES = 1 << 16,
	/* Running out of codes rebuilds the index, so a larger table keeps more in hand. */
	ROUTES_PER_SPARE_CODE = 64,
};

struct code_pair {
	uint32_t nexthop, code; /* a code of 0 marks an empty place */
};

static size_t dictionary_size(uint32_t bits)
{
	return sizeof(struct code_pair) << bits;
}

/* The place that holds @nexthop, or the empty one where it belongs. */
static struct code_pair *place_of(const struct codes *codes, uint32_t nexthop)
{
	const uint32_t mask = (UINT32_C(1) << codes->dictionary_bits) - 1;
	uint32_t at =
		(uint32_t)(nexthop * UINT64_C(0x9e3779b97f4a7c15) >> (64 - codes->dictionary_bits));

	for (uint32_t step = 1;
	     codes->dictionary[at].code && codes->dictionary[at].nexthop != nexthop; step++)
		at = (at + step) & mask;
	return &codes->dictionary[at];
}

static bool grow_dictionary(struct codes *codes, struct heap *heap)
{
	struct codes grown = *codes;

	grown.dictionary_bits = MAX(codes->dictionary_bits + 1, 4U);
	grown.dictionary = fib__alloc(heap, HEAP_INDEX, dictionary_size(grown.dictionary_bits));
	if (!grown.dictionary)
		return false;
	memset(grown.dictionary, 0, dictionary_size(grown.dictionary_bits));
	for (size_t i = 0; codes->dictionary && i < (size_t)1 << codes->dictionary_bits; i++)
		if (codes->dictionary[i].code)
			*place_of(&grown, codes->dictionary[i].nexthop) = codes->dictionary[i];
	fib__codes_free(codes, heap);
	*codes = grown;
	return true;
}

/* The code of @nexthop in the dictionary, which gets it if it is new. NO_CODE if no memory. */
static uint32_t enter(struct codes *codes, struct heap *heap, uint32_t nexthop)
{
	struct code_pair *place = place_of(codes, nexthop);
	if (place->code)
		return place->code;

	if (codes->next > UINT32_C(1) << (codes->dictionary_bits - 1)) {
		if (!grow_dictionary(codes, heap))
			return NO_CODE;
		place = place_of(codes, nexthop);
	}
	*place = (struct code_pair){nexthop, codes->next++};
	return place->code;
}

/* Spare codes never widen the slots. */
static uint32_t capacity_for(uint32_t needed, size_t routes)
{
	const size_t wanted = MAX(needed + needed / 2 + 8, routes / ROUTES_PER_SPARE_CODE);

	if (needed <= BYTE_CODES)
		return (uint32_t)MIN(wanted, (size_t)BYTE_CODES);
	return (uint32_t)MIN(wanted, needed <= SHORT_CODES ? SHORT_CODES : MAX(needed, 1U << 24));
}

int fib__codes_deal(struct codes *codes, struct heap *heap, struct item *items, size_t n,
		    uint32_t min_capacity)
{
	const uint32_t always_direct = BYTE_CODES - CODE_FIRST;
	uint32_t largest = 0;

	*codes = (struct codes){.next = CODE_FIRST};
	for (size_t i = 0; i < n; i++)
		largest = MAX(largest, items[i].value);
	if (largest >= always_direct && !grow_dictionary(codes, heap))
		return -ENOMEM;

	/* Once half of the numbers up to the largest are seen to be in use, codes can be direct. */
	for (size_t i = 0; codes->dictionary && i < n; i++) {
		if (enter(codes, heap, items[i].value) == NO_CODE) {
			fib__codes_free(codes, heap);
			return -ENOMEM;
		}
		if (largest < MIN(always_direct + 2 * codes->next, 1U << 24))
			fib__codes_free(codes, heap);
	}

	const uint32_t needed = codes->dictionary ? codes->next : CODE_FIRST + largest + 1;
	codes->capacity = capacity_for(MAX(needed, min_capacity), n);
	for (size_t i = 0; i < n; i++)
		items[i].value = fib__codes_find(codes, items[i].value);
	return 0;
}

void fib__codes_free(struct codes *codes, struct heap *heap)
{
	fib__free(heap, HEAP_INDEX, codes->dictionary, dictionary_size(codes->dictionary_bits));
	codes->dictionary = NULL;
}

void fib__codes_export(const struct codes *codes, uint32_t *nexthops)
{
	nexthops[CODE_ESCAPE] = nexthops[CODE_DEFAULT] = FIB_MISS;
	if (!codes->dictionary) {
		for (uint32_t code = CODE_FIRST; code < codes->capacity; code++)
			nexthops[code] = code - CODE_FIRST;
		return;
	}
	for (size_t i = 0; i < (size_t)1 << codes->dictionary_bits; i++)
		if (codes->dictionary[i].code)
			nexthops[codes->dictionary[i].code] = codes->dictionary[i].nexthop;
}

uint32_t fib__codes_find(const struct codes *codes, uint32_t nexthop)
{
	if (!codes->dictionary)
		return nexthop < codes->capacity - CODE_FIRST ? nexthop + CODE_FIRST : NO_CODE;

	const uint32_t code = place_of(codes, nexthop)->code;
	return code ? code : NO_CODE;
}

uint32_t fib__codes_admit(struct codes *codes, struct heap *heap, uint32_t nexthop,
			  uint32_t *nexthops)
{
	uint32_t code = fib__codes_find(codes, nexthop);

	if (code != NO_CODE || !codes->dictionary || codes->next == codes->capacity)
		return code;
	code = enter(codes, heap, nexthop);
	if (code != NO_CODE)
		PUBLISH(nexthops[code], nexthop);
	return code;
}

unsigned int fib__codes_width(const struct codes *codes)
{
	if (codes->capacity <= BYTE_CODES)
		return 1;
	return codes->capacity <= SHORT_CODES ? 2 : 4;
}
