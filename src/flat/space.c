/* SPDX-License-Identifier: MIT */
/* Making, growing and retiring views; space.h has the scheme. */
#include "flat/space.h"

#include <errno.h>
#include <string.h>

enum {
	/* With the store and spare room, this keeps a large table under 256 bytes a route. */
	BUDGET_PER_PREFIX = 80,
	/* Small tables are sparse, and fit the cache anyway, so they get more, up to a point. */
	ALLOWANCE_PER_PREFIX = 1024,
	MAX_ALLOWANCE = 512 << 10,
	MIN_BUDGET = 1024,
	MIN_SPARE_SLOTS = 64,
	SMALL_SPARE = 256 << 10, /* a small view has more in proportion, up to this */
	/* The rest of an area is for cells, should every route have its own next hop. */
	MAX_NODE_SLOTS = AREA_SLOTS - CELL_SLOTS * (FIB_MAX_ROUTES + CODE_FIRST),
};

/* Growth may exceed the budget by this much, so that a new plan lasts. */
#define GROWTH_TOLERANCE 1.25F

static size_t extent_bytes(struct extent extent, unsigned int width)
{
	return extent.wide * sizeof(uint32_t) + extent.narrow * width;
}

/* What the codes take: a next hop each, and a cell in each area. */
static size_t codes_bytes(const struct codes *codes)
{
	const size_t cells = (size_t)codes->capacity * CELL_SLOTS;

	return codes->capacity * sizeof(uint32_t) +
	       extent_bytes((struct extent){cells, cells}, fib__codes_width(codes));
}

bool fib__space_affords(const struct codes *codes, struct extent nodes, size_t prefixes,
			float tolerance)
{
	const unsigned int width = fib__codes_width(codes);
	const size_t allowance =
		MIN(prefixes, (size_t)MAX_ALLOWANCE / ALLOWANCE_PER_PREFIX) * ALLOWANCE_PER_PREFIX;
	const uint64_t budget = MIN_BUDGET + (uint64_t)prefixes * BUDGET_PER_PREFIX + allowance -
				MIN(allowance, codes_bytes(codes));

	return (float)MAX(nodes.wide, nodes.narrow) <= tolerance * 0.75F * (float)MAX_NODE_SLOTS &&
	       (float)extent_bytes(nodes, width) <= tolerance * (float)budget;
}

/* Spare room grows with the whole view, as that is what a full area makes us copy. */
static size_t area_capacity(size_t cells, size_t nodes, size_t view_bytes, unsigned int width)
{
	const size_t spare_bytes = MAX(view_bytes / 8, MIN(view_bytes / 4, (size_t)SMALL_SPARE));
	const size_t spare = MAX(nodes / 4, spare_bytes / width) + MIN_SPARE_SLOTS;

	return MIN(cells + nodes + spare, (size_t)AREA_SLOTS);
}

int fib__space_open(struct flat *next, struct extent nodes, struct node *root)
{
	const unsigned int width = fib__codes_width(&next->codes);
	const size_t cells = (size_t)next->codes.capacity * CELL_SLOTS;
	const size_t bytes =
		extent_bytes((struct extent){nodes.wide + cells, nodes.narrow + cells}, width);

	next->used = (struct extent){cells, cells};
	next->capacity = (struct extent){area_capacity(cells, nodes.wide, bytes, sizeof(uint32_t)),
					 area_capacity(cells, nodes.narrow, bytes, width)};

	const size_t head_size =
		ROUND_UP(sizeof(struct view) + next->codes.capacity * sizeof(uint32_t), CACHE_LINE);
	/* A vector path reads four bytes at any narrow slot. */
	next->view_size = head_size + extent_bytes(next->capacity, width) + sizeof(uint32_t);

	struct view *view = next->view = fib__alloc(next->heap, HEAP_INDEX, next->view_size);
	if (!view)
		return -ENOMEM;

	uint32_t *wide = (void *)((char *)view + head_size);
	node_place(root, &next->used);
	*view = (struct view){
		.root = wide + root->offset,
		.wide = wide,
		.narrow = wide + next->capacity.wide,
		.root_shift = (uint8_t)(reader_key_bits(next) - root->bits),
		.levels = root->levels,
		.width = (uint8_t)width,
		.is_direct = !next->codes.dictionary,
		.store = next->store,
	};
	fib__flat_bind(next, view);
	fib__codes_export(&next->codes, view->nexthops);
	for (uint32_t slot = 0; slot < cells; slot++) {
		wide[slot] = leaf_entry(slot / CELL_SLOTS);
		narrow_put(view, slot, slot / CELL_SLOTS);
	}
	return 0;
}

void fib__space_publish(struct flat *flat, const struct flat *next)
{
	/* Pairs with FOLLOW() in the lookups: a reader that finds the view finds it whole. */
	PUBLISH(*flat->published, next->view ? &next->view->finder : flat->store);
	if (flat->view)
		fib__retire(flat->heap, HEAP_INDEX, flat->view, flat->view_size);
	if (flat->codes.dictionary != next->codes.dictionary)
		fib__codes_free(&flat->codes, flat->heap);
	*flat = *next;
}

void fib__flat_drop(struct flat *flat)
{
	struct flat next = *flat;

	next.view = NULL;
	next.codes = (struct codes){0};
	fib__space_publish(flat, &next);
}

/*
 * Give a place in @used to every node under the wide @node, which has one, at @copy. With a view
 * @to, also copy them there.
 */
static void relocate(const struct flat *flat, const struct node *node, const struct node *copy,
		     struct extent *used, const struct view *to)
{
	const struct view *from = flat->view;

	if (to)
		*node_census(to, copy) = *node_census(from, node);
	for (uint32_t i = 0; i < node_slot_count(node); i++) {
		uint32_t entry = from->wide[node->offset + i];

		if (!is_leaf(entry)) {
			const struct node child = child_node(flat, node, i, entry);
			struct node moved = child;

			node_place(&moved, used);
			entry = node_entry(flat, &moved);
			if (!is_narrow(&child))
				relocate(flat, &child, &moved, used, to);
			else if (to)
				memcpy((char *)to->narrow + (size_t)moved.offset * to->width,
				       (char *)from->narrow + (size_t)child.offset * to->width,
				       (size_t)to->width << child.bits);
		}
		if (to)
			to->wide[copy->offset + i] = entry;
	}
}

int fib__space_reserve(struct flat *flat, struct extent more)
{
	if (more.wide <= flat->capacity.wide - flat->used.wide &&
	    more.narrow <= flat->capacity.narrow - flat->used.narrow)
		return 0;

	const struct node root = root_node(flat);
	struct node new_root = root;
	struct extent needed = more;
	node_place(&new_root, &needed);
	relocate(flat, &root, &new_root, &needed, NULL);
	if (!fib__space_affords(&flat->codes, needed, node_census(flat->view, &root)->now,
				GROWTH_TOLERANCE))
		return -EFBIG;

	struct flat next = *flat;
	const int err = fib__space_open(&next, needed, &new_root);
	if (err)
		return err;
	next.view->nexthops[CODE_DEFAULT] = flat->view->nexthops[CODE_DEFAULT];
	relocate(flat, &root, &new_root, &next.used, next.view);
	fib__space_publish(flat, &next);
	return 0;
}
