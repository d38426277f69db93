/* SPDX-License-Identifier: MIT */
/* Copying the index to a new view; move.h says when. */
#include "flat/move.h"

#include <errno.h>

#include "flat/codes.h"
#include "flat/hosts.h"
#include "flat/space.h"

/* Codes that run out in fewer changes than one for so many prefixes call for wider slots. */
enum { PREFIXES_PER_CHANGE = 64 };

enum { SLOTS_AT_ONCE = 64, HOSTS_AHEAD = 16 };

struct move {
	const struct flat *from;
	struct flat *to;
	const uint32_t *codes; /* the new code for each old one */
	struct node hosts[HOSTS_AHEAD];
	size_t host_count;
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

/* Enter the lone @node in the hash some hosts later, by when its bucket has been fetched. */
static void queue_host(struct move *move, const struct node *node)
{
	struct node *place = &move->hosts[move->host_count++ % HOSTS_AHEAD];

	if (is_host(place))
		hosts_enter(move->to, place);
	*place = *node;
	hosts_prefetch(move->to, node->key);
}

/*
 * Copy the leaves among the slots from @first, with no branch on what each holds, and fetch the
 * keyed children. Return: a bit for each slot that has a child. It gets code 0 for now.
 */
ALWAYS_INLINE uint64_t copy_leaves_as(const struct move *move, struct node node, struct node copy,
				      uint32_t first, enum area area)
{
	const struct flat *from = move->from;
	const uint32_t first_keyed = from->codes.first[CODES_KEYED];
	const uint32_t *values = from->slots[AREA_KEYED];
	const uint32_t count = MIN(node_slot_count(&node), (uint32_t)SLOTS_AT_ONCE);
	uint64_t children = 0;

	node.levels = copy.levels = (uint8_t)area;
	for (uint32_t i = 0; i < count; i++) {
		const uint32_t code = node_code(from, &node, first + i);
		const uint32_t is_child =
			(uint32_t)(code >= first_keyed) |
			(uint32_t)(area == AREA_WIDE &&
				   !fib_index_is_leaf(node_word(from, &node, first + i)));

		node_put_code(move->to, &copy, first + i, move->codes[code & (is_child - 1)]);
		children |= (uint64_t)is_child << i;
	}
	for (uint64_t left = area == AREA_WIDE ? 0 : children; left;) {
		const uint32_t word = node_word(from, &node, first + take_bit(&left));

		__builtin_prefetch(values + (area == AREA_KEYED ? word : values[word]));
	}
	return children;
}

static uint64_t copy_leaves(const struct move *move, const struct node *node,
			    const struct node *copy, uint32_t first)
{
	if (is_wide(node))
		return copy_leaves_as(move, *node, *copy, first, AREA_WIDE);
	return is_narrow(node) ? copy_leaves_as(move, *node, *copy, first, AREA_NARROW)
			       : copy_leaves_as(move, *node, *copy, first, AREA_KEYED);
}

/* Fill @copy, which has its place, from @node and all under it. */
static void copy_subtree(struct move *move, const struct node *node, const struct node *copy)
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
	if (is_keyed(node)) {
		keyed_write_header(to, copy);
		node_put_code(to, copy, count, move->codes[node_code(from, node, count)]);
	}
	for (uint32_t first = 0; first < count; first += SLOTS_AT_ONCE) {
		for (uint64_t children = copy_leaves(move, node, copy, first); children;) {
			const uint32_t i = first + take_bit(&children);
			struct node child;

			if (!node_child(from, node, i, &child))
				continue;

			struct node moved = child;
			node_place(&moved, &to->used);
			copy_subtree(move, &child, &moved);
			node_link(to, copy, i, &moved);
		}
	}
	if (is_host(copy))
		queue_host(move, copy);
}

static int copy_index(const struct flat *flat, struct flat *next, const struct extent *nodes)
{
	const size_t map_size = flat->codes.first[CODES_KEYED] * sizeof(uint32_t);
	uint32_t *map = fib__alloc(flat->heap, HEAP_INDEX, map_size);
	const struct node root = root_node(flat);
	struct node new_root = root;
	struct move move = {.from = flat, .to = next, .codes = map};
	const int err = map ? space_open(next, nodes, &new_root) : -ENOMEM;

	if (!err) {
		codes_translate(&next->codes, &flat->codes, map);
		copy_subtree(&move, &root, &new_root);
		/* The root is no host, so this only empties the queue. */
		for (size_t i = 0; i < HOSTS_AHEAD; i++)
			queue_host(&move, &root);
	}
	fib__free(flat->heap, HEAP_INDEX, map, map_size);
	return err;
}

/*
 * Whether wider slots are cheaper than frequent moves: codes come and go fast, or each move finds
 * fewer of them left.
 */
static bool is_churning(const struct flat *flat)
{
	const size_t dead = flat->codes.dead + flat->used.keyed_codes -
			    MIN(flat->used.keyed_codes, flat->live.keyed_codes);

	return (dead || codes_fill_width(&flat->codes)) &&
	       flat->changes < prefix_count(flat) / PREFIXES_PER_CHANGE;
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
	extent_raise(&nodes, &flat->reserved);
	if (!err) {
		codes_lay_out(&next.codes, nodes.keyed_codes, prefixes,
			      lacks_codes && width < 4 && is_churning(flat) ? 2 * width : width);

		const uint64_t bytes = space_bytes(&next, &nodes);
		next.wants_plan |= !flat->is_over_budget && bytes > space_budget(prefixes);
		err = bytes == UINT64_MAX || (next.wants_plan && prefixes <= MAX_REBUILT)
			      ? -EFBIG
			      : copy_index(flat, &next, &nodes);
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
	return move_index(flat, &(struct extent){0}, value, value != VALUE_ABSENT);
}
