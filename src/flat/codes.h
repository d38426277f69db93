/* SPDX-License-Identifier: MIT */
/*
 * The index stores values as codes, so that its slots are as narrow as the number of next hops
 * allows, whatever their size. The codes of a view form four ranges, each with some to spare:
 *
 *   direct    no route, and then small, dense next hops, each plus one
 *   listed    other next hops, through a dictionary
 *   sourced   VALUE_UNKNOWN, and then values with VALUE_SOURCED, through the same dictionary
 *   keyed     the keyed nodes under wide and narrow slots
 *
 * Every prefix in the index has a code, even one that longer prefixes hide. A code keeps its
 * meaning for as long as its view lasts. When a range runs out, the index moves to a new view,
 * which deals the codes that are in use again.
 */
#ifndef FIB_FLAT_CODES_H
#define FIB_FLAT_CODES_H

#include "flat/feed.h"
#include "flat/flat.h"

/*
 * Deal codes for the @count @items and for @cover, into an empty @codes, which the caller frees
 * whatever the result. codes_lay_out() comes next. Return: 0 or -ENOMEM.
 */
#define codes_deal FAMILY(codes_deal)
int codes_deal(struct codes *codes, struct heap *heap, const struct item *items, size_t count,
	       uint64_t cover);

/* The same for the values that @old has in use, and for @incoming. */
#define codes_renew FAMILY(codes_renew)
int codes_renew(struct codes *codes, struct heap *heap, const struct codes *old, uint64_t incoming,
		size_t prefixes);

/*
 * Settle the ranges and the width, which is at least @min_width, for @keyed_codes besides those
 * dealt. Spare codes never widen the slots.
 */
#define codes_lay_out FAMILY(codes_lay_out)
void codes_lay_out(struct codes *codes, size_t keyed_codes, size_t prefixes,
		   unsigned int min_width);

/* Whether nearly all the codes that the slots can hold are dealt. */
#define codes_fill_width FAMILY(codes_fill_width)
bool codes_fill_width(const struct codes *codes);

#define codes_dictionary_bytes FAMILY(codes_dictionary_bytes)
size_t codes_dictionary_bytes(const struct codes *codes);

#define codes_free FAMILY(codes_free)
void codes_free(struct codes *codes, struct heap *heap);

/* Fill in a view's word for each code but the keyed ones. */
#define codes_export FAMILY(codes_export)
void codes_export(const struct codes *codes, uint32_t *values);

/* Set @map[code] for each code of @old that is in use, but the keyed ones, to that of @codes. */
#define codes_translate FAMILY(codes_translate)
void codes_translate(const struct codes *codes, const struct codes *old, uint32_t *map);

/*
 * Count one more prefix with @value, which takes a spare code if it has none, and is entered in
 * @values. Return: 0, -ENOMEM, or -ENOSPC if no code is spare.
 */
#define codes_hold FAMILY(codes_hold)
int codes_hold(struct codes *codes, struct heap *heap, uint64_t value, uint32_t *values);

#define codes_release FAMILY(codes_release)
void codes_release(struct codes *codes, uint64_t value);

#define codes_look_up FAMILY(codes_look_up)
uint32_t codes_look_up(const struct codes *codes, uint64_t value);

ALWAYS_INLINE bool is_below_direct(uint64_t value, uint32_t direct_codes)
{
	return value == VALUE_ABSENT || value + 1 < direct_codes;
}

/* The code of a @value that has one. */
ALWAYS_INLINE uint32_t codes_find(const struct codes *codes, uint64_t value)
{
	return is_below_direct(value, codes->first[CODES_LISTED]) ? (uint32_t)value + 1
								  : codes_look_up(codes, value);
}

ALWAYS_INLINE uint32_t codes_capacity(const struct codes *codes, enum code_range range)
{
	return codes->first[range + 1] - codes->first[range];
}

#endif
