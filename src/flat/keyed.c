/* SPDX-License-Identifier: MIT */
/* Shaping keyed nodes. Each begins where its prefixes part, and is wide enough to part most. */
#include "flat/keyed.h"

#include "flat/move.h"
#include "flat/space.h"

enum {
	MAX_KEYED_BITS = 15, /* the shape holds the number of slots in 16 bits */
	/* Prefixes that share a slot take a step more, and a mispredicted branch. */
	SLOTS_PER_CHILD = 8,
	FORK_BITS = 3,
};

/* A node's bits lie in one half of the key. */
static unsigned int bits_in_half(unsigned int start)
{
	return LEVEL_BITS - start % LEVEL_BITS;
}

/* The first bit that a node must resolve to tell @item from the key of the @next one. */
static unsigned int parting_bit(const struct item *item, struct key next)
{
	return MIN(key_shared(item->key, next), item->len - 1U);
}

void keyed_choose_shape(struct node *node, const struct item *items, size_t count)
{
	size_t partings[MAX_KEYED_BITS + 1] = {0}; /* of neighbours, by the bits after the start */
	const unsigned int start =
		count == 1 ? items->len : parting_bit(items, items[count - 1].key);
	unsigned int longest = items->len;

	for (size_t i = 1; i < count; i++) {
		const unsigned int bit = parting_bit(&items[i - 1], items[i].key);

		partings[MIN(bit - start, (unsigned int)MAX_KEYED_BITS)]++;
		longest = MAX(longest, items[i].len);
	}
	node->key = key_first(items->key, start);
	node->start = (uint8_t)start;
	node->bits = 0;
	node->levels = AREA_KEYED;

	const unsigned int most =
		MIN(MIN(longest - start, bits_in_half(start)), (unsigned int)MAX_KEYED_BITS);
	size_t children = 1;
	for (unsigned int bits = 1; bits <= most; bits++) {
		children += partings[bits - 1];
		/* More bits must part more prefixes, or resolve them all. */
		if ((size_t)1 << bits <= children * SLOTS_PER_CHILD &&
		    (partings[bits - 1] || start + bits == longest))
			node->bits = (uint8_t)bits;
	}
}

/* A reader in @node may have any key of the slot above it, so a node under another slot is a copy.
 */
static struct node copy_node(struct flat *flat, const struct node *node)
{
	uint32_t *slots = flat->slots[AREA_KEYED];
	struct node copy = *node;

	node_place(&copy, &flat->used);
	memcpy(slots + copy.offset - KEYED_HEADER, slots + node->offset - KEYED_HEADER,
	       node_size(node) * sizeof(*slots));
	bitmap_copy(flat->owned[AREA_KEYED], copy.offset, flat->owned[AREA_KEYED], node->offset,
		    node_slot_count(node));
	return copy;
}

int keyed_fork(struct flat *flat, struct descent *descent, const struct item *item)
{
	const struct node *missed = &descent->nodes[descent->last];
	const struct node *parent = missed - 1;
	const unsigned int start = parting_bit(item, missed->key);
	struct node fork = {
		.key = key_first(item->key, start),
		.start = (uint8_t)start,
		.bits = (uint8_t)MIN(MIN(missed->start - start, bits_in_half(start)),
				     (unsigned int)FORK_BITS),
	};
	const struct extent more = {.slots[AREA_KEYED] = node_size(&fork) + node_size(missed)};
	const int err = move_for_nodes(flat, &more);
	if (err)
		return err;

	descend(flat, item, descent);

	const uint32_t cover = node_code(flat, missed, node_slot_count(missed));
	const struct node copy = copy_node(flat, missed);
	node_place(&fork, &flat->used);
	flat->live.slots[AREA_KEYED] += node_size(&fork);
	keyed_write_header(flat, &fork);
	*node_census(flat, &fork) = *node_census(flat, missed);
	bitmap_fill(flat->owned[AREA_KEYED], fork.offset, node_slot_count(&fork), false);
	for (uint32_t i = 0; i <= node_slot_count(&fork); i++)
		node_put_code(flat, &fork, i, cover);
	node_link(flat, &fork, node_index(&fork, copy.key), &copy);
	node_link(flat, parent, node_index(parent, item->key), &fork);
	descend(flat, item, descent);
	return 0;
}
