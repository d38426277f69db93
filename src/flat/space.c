/* SPDX-License-Identifier: MIT */
/* Making and retiring views, and counting what they hold. */
#include "flat/space.h"

#include <errno.h>

#include "base/hash.h"
#include "flat/codes.h"
#include "flat/hosts.h"

enum {
	/* For the whole view. With the store, this keeps a table under 256 bytes a route. */
	BUDGET_PER_PREFIX = KEY_BITS == 32 ? 176 : 140,
	MIN_BUDGET = 6 << 10,
	/* The store's part-filled pages weigh on a small table, so its first prefixes get less. */
	FIRST_PREFIXES = 512,
	FIRST_PREFIX_SAVING = KEY_BITS == 32 ? 0 : 32,
	MIN_SPARE_SLOTS = 64,
	/* Allocators start large blocks at the same place in a page, and so in the cache. */
	STAGGERED_SIZE = 64 << 10,
	STAGGER_LINES = 64,
};

static unsigned int area_width(const struct codes *codes, enum area area)
{
	return area == AREA_NARROW ? codes->width : sizeof(uint32_t);
}

static size_t code_slots(const struct codes *codes)
{
	return ROUND_UP((size_t)codes->first[CODE_RANGES], KEYED_GRAIN);
}

static uint64_t extent_bytes(const struct codes *codes, const struct extent *extent)
{
	uint64_t bytes = 0;

	for (enum area area = 0; area < AREAS; area++)
		bytes += (uint64_t)extent->slots[area] * area_width(codes, area);
	return bytes;
}

static size_t area_limit(enum area area)
{
	return area == AREA_KEYED ? INT32_MAX : AREA_SLOTS;
}

static bool can_address(const struct codes *codes, const struct extent *nodes)
{
	for (enum area area = 0; area < AREAS; area++)
		if (code_slots(codes) + nodes->slots[area] + nodes->slots[area] / 8 >
		    area_limit(area))
			return false;
	return true;
}

/* Spare room grows with the whole view too, as that is what a full area makes us copy. */
static size_t area_capacity(const struct codes *codes, const struct extent *nodes, enum area area)
{
	const size_t share = (size_t)(extent_bytes(codes, nodes) / 32 / area_width(codes, area));
	const size_t spare = MAX(nodes->slots[area] / 6, share) + MIN_SPARE_SLOTS;

	return MIN(code_slots(codes) + nodes->slots[area] + spare, area_limit(area));
}

/* Give the next @bytes of a block to a part of it. Return: where the part begins. */
static uint64_t carve(uint64_t *size, uint64_t bytes)
{
	const uint64_t start = *size;

	*size += ROUND_UP(bytes, CACHE_LINE);
	return start;
}

/* Where the parts of a view lie in its block. */
struct layout {
	uint64_t view, hosts, slots[AREAS], owned[AREAS], size;
	uint32_t host_buckets;
};

static size_t hosts_size(const struct layout *layout)
{
	return (size_t)layout->host_buckets * HOST_BUCKET_WORDS * sizeof(uint32_t);
}

static struct layout lay_out(const struct flat *flat, const struct extent *nodes)
{
	const struct codes *codes = &flat->codes;
	struct layout layout = {.host_buckets = hosts_buckets_for(nodes)};

	if (extent_bytes(codes, nodes) >= STAGGERED_SIZE)
		layout.size = hash_finish((uintptr_t)flat->store) % STAGGER_LINES * CACHE_LINE;
	layout.view = carve(&layout.size, sizeof(struct view));
	layout.hosts = carve(&layout.size, hosts_size(&layout));
	for (enum area area = AREAS; area-- > 0;)
		layout.slots[area] =
			carve(&layout.size, (uint64_t)area_capacity(codes, nodes, area) *
						    area_width(codes, area));
	/* These come last, as a vector path reads four bytes at any narrow slot. */
	for (enum area area = 0; area < AREAS; area++)
		layout.owned[area] = carve(&layout.size, area_capacity(codes, nodes, area) / 8 + 1);
	return layout;
}

uint64_t space_bytes(const struct flat *flat, const struct extent *nodes)
{
	const struct layout layout = lay_out(flat, nodes);

	if (!can_address(&flat->codes, nodes))
		return UINT64_MAX;
	/* Where the view is staggered must not decide its shape. */
	return layout.size - layout.view + codes_dictionary_bytes(&flat->codes);
}

uint64_t space_budget(size_t prefixes)
{
	return MIN_BUDGET + (uint64_t)prefixes * BUDGET_PER_PREFIX -
	       MIN(prefixes, (size_t)FIRST_PREFIXES) * FIRST_PREFIX_SAVING;
}

int space_open(struct flat *next, const struct extent *nodes, struct node *root)
{
	const struct codes *codes = &next->codes;
	const size_t cells = code_slots(codes);
	const struct layout layout = lay_out(next, nodes);
	char *block = layout.size < PTRDIFF_MAX
			      ? fib__alloc(next->heap, HEAP_INDEX, (size_t)layout.size)
			      : NULL;
	if (!block)
		return -ENOMEM;

	next->block = block;
	next->block_size = (size_t)layout.size;
	next->view = (struct view *)(void *)(block + layout.view);
	for (enum area area = 0; area < AREAS; area++) {
		next->slots[area] = block + layout.slots[area];
		next->owned[area] = (uint64_t *)(void *)(block + layout.owned[area]);
		next->capacity.slots[area] = area_capacity(codes, nodes, area);
	}

	uint32_t *wide = next->slots[AREA_WIDE];
	next->capacity.keyed_codes = codes_capacity(codes, CODES_KEYED);
	next->used = (struct extent){.slots = {cells, cells, cells}};
	next->changes = 0;
	node_place(root, &next->used);
	next->view->index = (struct fib_index){
		.root = wide + root->offset,
		.wide = wide,
		.narrow = next->slots[AREA_NARROW],
		.values = next->slots[AREA_KEYED],
		/* With next hops of both kinds, a branch between them would not predict. */
		.direct_codes = codes->dealt[CODES_LISTED] ? 0 : codes->first[CODES_LISTED],
		.first_sourced = codes->first[CODES_SOURCED],
		.first_keyed = codes->first[CODES_KEYED],
		.root_shift = (uint8_t)(LEVEL_BITS - root->bits),
		.wide_steps = (uint8_t)(root->levels - 2),
		.width = codes->width,
		.shallow_width = root->levels == 2 ? codes->width : 0,
		.family = KEY_FAMILY,
		.host_buckets = layout.host_buckets,
		.hosts = memset(block + layout.hosts, 0, hosts_size(&layout)),
		.host_seed = layout.host_buckets ? hash_random_seed() | 1 : 0,
	};
	next->view->ask_store = next->absent->ask_store;
	fib__view_bind(next->view, next->simd);
	codes_export(codes, next->slots[AREA_KEYED]);
	for (uint32_t code = 0; code < codes->first[CODE_RANGES]; code++) {
		wide[code] = leaf_entry(code);
		slot_store(next->slots[AREA_NARROW], code, codes->width, code);
	}
	return 0;
}

void space_publish(struct flat *flat, const struct flat *next)
{
	/* Pairs with FOLLOW() in the lookups: a reader that finds the view finds it whole. */
	PUBLISH(*flat->published, next->view ? next->view : flat->absent);
	if (flat->view)
		fib__retire(flat->heap, HEAP_INDEX, flat->block, flat->block_size);
	codes_free(&flat->codes, flat->heap);
	*flat = *next;
}

void space_close(struct flat *flat)
{
	struct flat next = *flat;

	next.view = NULL;
	next.codes = (struct codes){0};
	space_publish(flat, &next);
}

/* A loop for each width, which the compiler can vectorise. */
#define LARGEST(type, first, count)                                                                \
	do {                                                                                       \
		type largest = 0;                                                                  \
                                                                                                   \
		for (size_t i = 0; i < (count); i++)                                               \
			largest = MAX(largest, ((const type *)(first))[i]);                        \
		return largest;                                                                    \
	} while (false)

uint32_t narrow_largest(const struct flat *flat, const struct node *node)
{
	const unsigned int width = flat->codes.width;
	const void *first = (const char *)flat->slots[AREA_NARROW] + (size_t)node->offset * width;
	const size_t count = node_slot_count(node);

	if (width == 1)
		LARGEST(uint8_t, first, count);
	if (width == 2)
		LARGEST(uint16_t, first, count);
	LARGEST(uint32_t, first, count);
}

void space_forget(struct flat *flat, const struct node *parent, const struct node *child)
{
	flat->live.slots[node_area(child)] -= node_size(child);
	flat->live.keyed_codes -= needs_keyed_code(parent, child);
	flat->live.hosts -= is_host(child);
	if (is_narrow(child) && narrow_largest(flat, child) < flat->codes.first[CODES_KEYED])
		return;
	for (uint32_t i = 0; i < node_slot_count(child); i++) {
		struct node grandchild;

		if (node_child(flat, child, i, &grandchild))
			space_forget(flat, child, &grandchild);
	}
}
