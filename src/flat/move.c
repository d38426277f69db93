/* SPDX-License-Identifier: MIT */
/* Copying the index to a new view; move.h says when. */
#include "flat/move.h"

#include <errno.h>

#include "flat/codes.h"
#include "flat/hosts.h"
#include "flat/space.h"

/* Codes that run out in fewer changes than one for so many prefixes call for wider slots. */
enum { PREFIXES_PER_CHANGE = 64 };

struct move {
	const struct flat *from;
	struct flat *to;
	const uint32_t *codes; /* the new code for each old one */
};

ALWAYS_INLINE void translate_as(const struct move *move, const struct node *node,
				const struct node *copy, unsigned int from_width,
				unsigned int to_width)
{
	const void *from = move->from->slots[AREA_NARROW];
	void *to = move->to->slots[AREA_NARROW];
	const size_t from_at = node->offset;
	const size_t to_at = copy->offset;
	const uint32_t *codes = move->codes;

	for (size_t i = 0, count = node_slot_count(node); i < count; i++)
		slot_store(to, to_at + i, to_width,
			   codes[fib_index_load(from, from_at + i, from_width)]);
}

/* Most of an index is narrow nodes without a child. Return: whether @node is one, and is copied. */
static bool copy_plain_node(const struct move *move, const struct node *node,
			    const struct node *copy)
{
	const struct codes *codes = &move->from->codes;
	const unsigned int width = move->to->codes.width;
	const uint32_t largest = narrow_largest(move->from, node);

	if (largest >= codes->first[CODES_KEYED])
		return false;
	if (largest < codes->first[CODES_LISTED] && width == codes->width)
		memcpy((char *)move->to->slots[AREA_NARROW] + (size_t)copy->offset * width,
		       (const char *)move->from->slots[AREA_NARROW] + (size_t)node->offset * width,
		       (size_t)width << node->bits);
	else if (codes->width == 2 && width == 4)
		translate_as(move, node, copy, 2, 4);
	else
		translate_as(move, node, copy, codes->width, width);
	return true;
}

/* Fill @copy, which has its place, from @node and all under it. */
static void copy_subtree(const struct move *move, const struct node *node, const struct node *copy)
{
	const struct flat *from = move->from;
	struct flat *to = move->to;
	const enum area area = node_area(node);
	const uint32_t count = node_slot_count(node);

	bitmap_copy(to->owned[area], copy->offset, from->owned[area], node->offset, count);
	if (is_narrow(node) && copy_plain_node(move, node, copy))
		return;
	if (has_census(node))
		*node_census(to, copy) = *node_census(from, node);
	if (is_keyed(node))
		keyed_write_header(to, copy);
	for (uint32_t i = 0; i < count + is_keyed(node); i++) {
		struct node child;

		if (!node_child(from, node, i, &child)) {
			node_put_code(to, copy, i, move->codes[node_code(from, node, i)]);
			continue;
		}

		struct node moved = child;
		node_place(&moved, &to->used);
		copy_subtree(move, &child, &moved);
		node_put_code(to, copy, i, 0);
		node_link(to, copy, i, &moved);
	}
	if (is_host(copy))
		hosts_enter(to, copy);
}

static int copy_index(const struct flat *flat, struct flat *next, const struct extent *nodes)
{
	const size_t map_size = flat->codes.first[CODES_KEYED] * sizeof(uint32_t);
	uint32_t *map = fib__alloc(flat->heap, HEAP_INDEX, map_size);
	const struct node root = root_node(flat);
	struct node new_root = root;
	const int err = map ? space_open(next, nodes, &new_root) : -ENOMEM;

	if (!err) {
		codes_translate(&next->codes, &flat->codes, map);
		copy_subtree(&(struct move){flat, next, map}, &root, &new_root);
	}
	fib__free(flat->heap, HEAP_INDEX, map, map_size);
	return err;
}

/* Whether codes come and go so fast that wider slots are cheaper than frequent moves. */
static bool is_churning(const struct flat *flat)
{
	const size_t dead = flat->codes.dead + flat->used.keyed_codes -
			    MIN(flat->used.keyed_codes, flat->live.keyed_codes);

	return dead && flat->changes < prefix_count(flat) / PREFIXES_PER_CHANGE;
}

static int move_index(struct flat *flat, const struct extent *more, uint64_t incoming,
		      bool lacks_codes)
{
	const size_t prefixes = prefix_count(flat);
	const unsigned int width = flat->codes.width;
	struct flat next = *flat;
	struct extent nodes = flat->live;
	int err = codes_renew(&next.codes, flat->heap, &flat->codes, incoming, prefixes);

	extent_add(&nodes, more);
	if (!err) {
		codes_lay_out(&next.codes, nodes.keyed_codes, prefixes,
			      lacks_codes && width < 4 && is_churning(flat) ? 2 * width : width);

		const uint64_t limit =
			flat->is_over_budget ? UINT64_MAX - 1 : space_budget(prefixes);
		err = space_bytes(&next, &nodes) <= limit ? copy_index(flat, &next, &nodes)
							  : -EFBIG;
	}
	if (err)
		codes_free(&next.codes, flat->heap);
	else
		space_publish(flat, &next);
	return err;
}

int move_for_nodes(struct flat *flat, const struct extent *more)
{
	const bool lacks_codes =
		more->keyed_codes > flat->capacity.keyed_codes - flat->used.keyed_codes;
	bool lacks_room = lacks_codes;

	for (enum area area = 0; area < AREAS; area++)
		lacks_room |=
			more->slots[area] > flat->capacity.slots[area] - flat->used.slots[area];
	return lacks_room ? move_index(flat, more, VALUE_ABSENT, lacks_codes) : 0;
}

int move_for_value(struct flat *flat, uint64_t value)
{
	return move_index(flat, &(struct extent){0}, value, true);
}
