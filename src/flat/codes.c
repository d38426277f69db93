/* SPDX-License-Identifier: MIT */
/* Codes for values; codes.h says why. */
#include "flat/codes.h"

#include <errno.h>

#include "base/hash.h"

enum {
	/* Next hops below this are direct however few are in use. */
	ALWAYS_DIRECT = 128,
	/* Running out of codes copies the index, so a larger table keeps more in hand. */
	PREFIXES_PER_SPARE_CODE = 32,
	MIN_SPARE_CODES = 8,
	/* Each code takes a slot of every area. Past this many, the nodes need the rest. */
	MAX_CODES = 48 << 20,
};

/* The dictionary is open-addressed. An entry stays when its last prefix goes. */
struct code_entry {
	uint32_t nexthop, prefixes;
	uint32_t range : 2; /* enum code_range; CODES_DIRECT marks an empty place */
	uint32_t number : 30;
};

static enum code_range range_of(uint64_t value)
{
	return value & VALUE_SOURCED ? CODES_SOURCED : CODES_LISTED;
}

static uint64_t value_of(const struct code_entry *entry)
{
	return entry->nexthop | (entry->range == CODES_SOURCED ? VALUE_SOURCED : 0);
}

static uint32_t code_of(const struct codes *codes, const struct code_entry *entry)
{
	return codes->first[entry->range] + entry->number;
}

static size_t dictionary_places(const struct codes *codes)
{
	return codes->dictionary ? (size_t)1 << codes->dictionary_bits : 0;
}

/* The place that holds @value, or the empty one where it belongs. */
static struct code_entry *place_of(const struct codes *codes, uint64_t value)
{
	const uint32_t mask = (UINT32_C(1) << codes->dictionary_bits) - 1;
	/* By the top bits, so that a walk of one dictionary fills another in order. */
	uint32_t at = hash_finish(hash_word(codes->seed, value)) >> (32 - codes->dictionary_bits);

	while (codes->dictionary[at].range && value_of(&codes->dictionary[at]) != value)
		at = (at + 1) & mask;
	return &codes->dictionary[at];
}

/* Make room for @count entries in all. */
static int reserve_entries(struct codes *codes, struct heap *heap, size_t count)
{
	struct codes grown = *codes;

	if (count <= dictionary_places(codes) / 4 * 3)
		return 0;
	for (grown.dictionary_bits = 3; count > (size_t)3 << (grown.dictionary_bits - 2);)
		grown.dictionary_bits++;

	const size_t size = sizeof(struct code_entry) << grown.dictionary_bits;
	grown.dictionary = fib__alloc(heap, HEAP_INDEX, size);
	if (!grown.dictionary)
		return -ENOMEM;
	memset(grown.dictionary, 0, size);
	grown.seed = codes->seed ? codes->seed : hash_random_seed();
	for (size_t i = 0; i < dictionary_places(codes); i++)
		if (codes->dictionary[i].range)
			*place_of(&grown, value_of(&codes->dictionary[i])) = codes->dictionary[i];
	codes_free(codes, heap);
	*codes = grown;
	return 0;
}

static size_t entry_count(const struct codes *codes)
{
	return (size_t)codes->dealt[CODES_LISTED] + codes->dealt[CODES_SOURCED];
}

/* Count @prefixes more with @value, which gets the next number if it is new. */
static int enter(struct codes *codes, struct heap *heap, uint64_t value, uint32_t prefixes)
{
	const enum code_range range = range_of(value);

	if (range == CODES_SOURCED)
		codes->dealt[range] = MAX(codes->dealt[range], 1U);
	if (value == VALUE_UNKNOWN || is_below_direct(value, codes->dealt[CODES_DIRECT]))
		return 0;
	if (reserve_entries(codes, heap, entry_count(codes) + 1))
		return -ENOMEM;

	struct code_entry *entry = place_of(codes, value);
	if (!entry->range)
		*entry = (struct code_entry){(uint32_t)value, 0, range & 3U,
					     codes->dealt[range]++ % (1U << 30)};
	else
		codes->dead -= !entry->prefixes;
	entry->prefixes += prefixes;
	codes->dead += !entry->prefixes;
	return 0;
}

static uint32_t largest_nexthop(uint32_t largest, uint64_t value)
{
	return value < VALUE_ABSENT ? MAX(largest, (uint32_t)value) : largest;
}

/* Whether next hops up to @largest, of which @distinct are in use, are dense enough to be direct.
 */
static bool are_dense(uint32_t largest, size_t distinct)
{
	return largest < MIN(ALWAYS_DIRECT + 2 * distinct, (size_t)FIB_MAX_ROUTES);
}

int codes_deal(struct codes *codes, struct heap *heap, const struct item *items, size_t count,
	       uint64_t cover)
{
	uint32_t largest = largest_nexthop(0, cover);
	bool has_sourced = cover & VALUE_SOURCED;
	int err = 0;

	for (size_t i = 0; i < count; i++) {
		largest = largest_nexthop(largest, items[i].value);
		has_sourced |= (items[i].value & VALUE_SOURCED) != 0;
	}
	codes->dealt[CODES_DIRECT] = 1;
	for (size_t i = 0; !err && !are_dense(largest, codes->dealt[CODES_LISTED]); i++) {
		if (i == count)
			return enter(codes, heap, cover, 1);
		err = enter(codes, heap, items[i].value, 1);
	}
	if (err)
		return err;

	codes_free(codes, heap);
	*codes = (struct codes){.dealt = {[CODES_DIRECT] = largest + 2}};
	for (size_t i = 0; !err && has_sourced && i <= count; i++)
		err = enter(codes, heap, i < count ? items[i].value : cover, 1);
	return err;
}

int codes_renew(struct codes *codes, struct heap *heap, const struct codes *old, uint64_t incoming,
		size_t prefixes)
{
	const uint32_t direct = old->dealt[CODES_DIRECT];
	uint32_t largest = largest_nexthop(MAX(direct, 2U) - 2, incoming);
	size_t listed = 0;

	for (size_t i = 0; i < dictionary_places(old); i++) {
		if (old->dictionary[i].range != CODES_LISTED || !old->dictionary[i].prefixes)
			continue;
		largest = MAX(largest, old->dictionary[i].nexthop);
		listed++;
	}
	*codes = (struct codes){.seed = old->seed};
	codes->dealt[CODES_SOURCED] = MIN(old->dealt[CODES_SOURCED], 1U);

	/* Which direct codes are in use is not known, so take it that they all are. */
	const bool is_direct =
		are_dense(largest, MIN(codes_capacity(old, CODES_DIRECT) + listed, prefixes));
	codes->dealt[CODES_DIRECT] = is_direct ? largest + 2 : direct;

	int err = reserve_entries(codes, heap,
				  entry_count(old) - old->dead - (is_direct ? listed : 0));
	for (size_t i = 0; !err && i < dictionary_places(old); i++)
		if (old->dictionary[i].prefixes)
			err = enter(codes, heap, value_of(&old->dictionary[i]),
				    old->dictionary[i].prefixes);
	return err ? err : enter(codes, heap, incoming, 0);
}

static size_t codes_in_width(unsigned int width)
{
	return width == 4 ? MAX_CODES : (size_t)1 << 8 * width;
}

void codes_lay_out(struct codes *codes, size_t keyed_codes, size_t prefixes, unsigned int min_width)
{
	size_t spare[CODE_RANGES];
	size_t needed = 0;
	size_t wanted = 0;

	codes->dealt[CODES_KEYED] = (uint32_t)keyed_codes;
	for (enum code_range range = 0; range < CODE_RANGES; range++) {
		const bool grows = range == CODES_DIRECT
					   ? !codes->dealt[CODES_LISTED]
					   : codes->dealt[range] || range == CODES_KEYED;

		spare[range] = grows ? codes->dealt[range] / 3 + MIN_SPARE_CODES +
					       prefixes / PREFIXES_PER_SPARE_CODE
				     : 0;
		needed += codes->dealt[range];
		wanted += spare[range];
	}
	for (codes->width = (uint8_t)min_width;
	     codes->width < 4 && needed > codes_in_width(codes->width);)
		codes->width *= 2;

	const uint64_t room = MIN(wanted, MAX(codes_in_width(codes->width), needed) - needed);
	for (enum code_range range = 0; range < CODE_RANGES; range++)
		codes->first[range + 1] = codes->first[range] + codes->dealt[range] +
					  (uint32_t)(spare[range] * room / wanted);
}

bool codes_fill_width(const struct codes *codes)
{
	size_t dealt = 0;

	for (enum code_range range = 0; range < CODE_RANGES; range++)
		dealt += codes->dealt[range];
	return dealt > codes_in_width(codes->width) / 16 * 15;
}

size_t codes_dictionary_bytes(const struct codes *codes)
{
	return dictionary_places(codes) * sizeof(struct code_entry);
}

void codes_free(struct codes *codes, struct heap *heap)
{
	fib__free(heap, HEAP_INDEX, codes->dictionary, codes_dictionary_bytes(codes));
	codes->dictionary = NULL;
}

void codes_export(const struct codes *codes, uint32_t *values)
{
	for (uint32_t code = 0; code < codes->first[CODES_LISTED]; code++)
		values[code] = code - 1;
	if (codes_capacity(codes, CODES_SOURCED))
		values[codes->first[CODES_SOURCED]] = FIB_MISS;
	for (size_t i = 0; i < dictionary_places(codes); i++)
		if (codes->dictionary[i].range)
			values[code_of(codes, &codes->dictionary[i])] =
				codes->dictionary[i].nexthop;
}

void codes_translate(const struct codes *codes, const struct codes *old, uint32_t *map)
{
	for (uint32_t code = 0; code < old->dealt[CODES_DIRECT]; code++)
		map[code] = code;
	if (old->dealt[CODES_SOURCED])
		map[old->first[CODES_SOURCED]] = codes->first[CODES_SOURCED];
	for (size_t i = 0; i < dictionary_places(old); i++)
		if (old->dictionary[i].prefixes)
			map[code_of(old, &old->dictionary[i])] =
				codes_find(codes, value_of(&old->dictionary[i]));
}

uint32_t codes_look_up(const struct codes *codes, uint64_t value)
{
	return value == VALUE_UNKNOWN ? codes->first[CODES_SOURCED]
				      : code_of(codes, place_of(codes, value));
}

int codes_hold(struct codes *codes, struct heap *heap, uint64_t value, uint32_t *values)
{
	const enum code_range range = range_of(value);

	if (is_below_direct(value, codes->first[CODES_LISTED])) {
		codes->dealt[CODES_DIRECT] =
			MAX(codes->dealt[CODES_DIRECT], (uint32_t)(value + 1) + 1);
		return 0;
	}
	if (value == VALUE_UNKNOWN)
		return codes->dealt[CODES_SOURCED] ? 0 : -ENOSPC;

	const bool is_new = !codes->dictionary || !place_of(codes, value)->range;
	if (is_new && codes->dealt[range] == codes_capacity(codes, range))
		return -ENOSPC;

	const int err = enter(codes, heap, value, 1);
	if (!err && is_new)
		PUBLISH(values[codes_look_up(codes, value)], (uint32_t)value);
	return err;
}

void codes_release(struct codes *codes, uint64_t value)
{
	if (value != VALUE_UNKNOWN && !is_below_direct(value, codes->first[CODES_LISTED]))
		codes->dead += !--place_of(codes, value)->prefixes;
}
