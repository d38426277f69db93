/* SPDX-License-Identifier: MIT */
/*
 * The flat index as its writer sees it: a multibit trie with leaf pushing. Every slot holds a
 * child, or the code of the longest prefix that covers the whole slot.
 *
 *   10.0.0.0/8  -> A   wide     | 10.0: A | 10.1: * | 10.2: A |       32-bit entries
 *   10.1.2.0/24 -> B                              v
 *   10.1.3.9/32 -> C   narrow             | .1: A | .2: B | .3: * |   8, 16 or 32-bit codes
 *                                                               v
 *                      keyed                    10.1.3.9? | C | otherwise A |
 *
 * Nodes of the last level are narrow, and those above them wide. An entry is a shift and a bias,
 * and the next slot is (key >> shift) + bias, modulo 2^26: the bias is the child's offset less the
 * key bits above the child, so a step needs no mask of its own and no count of bits used.
 *
 * A leaf is an entry too. It points to its code's cell at the front of each area: the wide cell
 * holds the leaf again, and the narrow one the code. So a lookup takes the same number of steps
 * whatever it meets, and has no branch to mispredict.
 *
 * Prefixes that are too long and too few to pay for such nodes are in keyed ones, which skip any
 * number of bits and compare them instead. A wide or narrow slot leads to one through a code, whose
 * word holds its offset. A keyed slot holds the offset itself.
 */
#ifndef FIB_FLAT_NODE_H
#define FIB_FLAT_NODE_H

#include "flat/bitmap.h"
#include "flat/feed.h"
#include "flat/flat.h"

enum {
	MAX_LEVELS = 8,
	/* The most key bits that wide and narrow nodes resolve. */
	LEVEL_BITS = MIN(KEY_BITS, 64),
	AREA_SLOTS = FIB_INDEX_SLOT_MASK + 1,
	CENSUS_SLOTS = 2,
	/* The most prefixes that one change plans: in a whole index, and under one slot. */
	MAX_REBUILT = KEY_BITS == 32 ? 1 << 15 : 1 << 14,
	MAX_REPLANNED = KEY_BITS == 32 ? 1 << 17 : 1 << 15,
	KEYED_HEADER = KEY_BITS == 32 ? FIB_INDEX_HEADER4 : FIB_INDEX_HEADER6,
	/* A keyed node takes a multiple of this, so that one of a single slot is in one cache line.
	 */
	KEYED_GRAIN = KEY_BITS == 32 ? 4 : 8,
};

struct node {
	struct key key;	 /* its first @start bits are the node's prefix, and the rest zero */
	uint32_t offset; /* of its first slot, in its area */
	uint8_t above;	 /* where its parent ends. Only a keyed node may start later. */
	uint8_t start, bits;
	uint8_t levels; /* left, its own included: a node with one is narrow, and with none keyed */
};

/* Counts the prefixes under a node. It lies before a wide node, and after a keyed one. */
struct census {
	uint32_t now, when_planned;
};

ALWAYS_INLINE enum area node_area(const struct node *node)
{
	return (enum area)MIN(node->levels, (uint8_t)AREA_WIDE);
}

ALWAYS_INLINE bool is_wide(const struct node *node)
{
	return node->levels >= AREA_WIDE;
}

ALWAYS_INLINE bool is_narrow(const struct node *node)
{
	return node->levels == AREA_NARROW;
}

ALWAYS_INLINE bool is_keyed(const struct node *node)
{
	return node->levels == AREA_KEYED;
}

/* A keyed node of one slot, for the one prefix that is its own. Any other's are longer than it. */
ALWAYS_INLINE bool is_lone(const struct node *node)
{
	return !node->bits;
}

ALWAYS_INLINE unsigned int node_end(const struct node *node)
{
	return (unsigned int)node->start + node->bits;
}

/* In a keyed node, this is also the index of the slot for keys outside its prefix. */
ALWAYS_INLINE uint32_t node_slot_count(const struct node *node)
{
	return UINT32_C(1) << node->bits;
}

ALWAYS_INLINE uint32_t node_index(const struct node *node, struct key key)
{
	return is_lone(node) ? 0 : key_bits(key, node->start, node->bits);
}

ALWAYS_INLINE struct key slot_key(const struct node *node, uint32_t index)
{
	return is_lone(node) ? node->key : key_with_bits(node->key, node_end(node), index);
}

/* Whether the prefix of @item belongs under the slots of the keyed @node. */
ALWAYS_INLINE bool node_takes(const struct node *node, const struct item *item)
{
	return key_shared(node->key, item->key) >= node->start &&
	       (is_lone(node) ? item->len == node->start : item->len > node->start);
}

ALWAYS_INLINE bool has_census(const struct node *node)
{
	return !is_narrow(node) && !is_lone(node);
}

ALWAYS_INLINE struct census *node_census(const struct flat *flat, const struct node *node)
{
	uint32_t *slots = (uint32_t *)flat->slots[node_area(node)] + node->offset;

	return (struct census *)(is_wide(node) ? slots - CENSUS_SLOTS
					       : slots + node_slot_count(node) + 1);
}

/* The slots that @node takes from its area. */
ALWAYS_INLINE size_t node_size(const struct node *node)
{
	const size_t slots = node_slot_count(node) + (has_census(node) ? CENSUS_SLOTS : 0U);

	return is_keyed(node) ? ROUND_UP(KEYED_HEADER + slots + 1, KEYED_GRAIN) : slots;
}

/* Give @node the next slots of its area. */
ALWAYS_INLINE void node_place(struct node *node, struct extent *used)
{
	static const uint8_t headers[AREAS] = {KEYED_HEADER, 0, CENSUS_SLOTS};
	const enum area area = node_area(node);

	node->offset = (uint32_t)used->slots[area] + headers[area];
	used->slots[area] += node_size(node);
}

ALWAYS_INLINE uint32_t leaf_entry(uint32_t code)
{
	return code << FIB_INDEX_SHIFT_BITS | FIB_INDEX_LEAF_SHIFT;
}

/* @key as a lookup below the root has it. */
ALWAYS_INLINE uint64_t lookup_bits(struct key key)
{
	return fib_index_low_bits(
		(struct fib_index_key){key_top(key) >> (64 - LEVEL_BITS), 0, KEY_BITS == 128});
}

/* What a wide slot holds to lead to the wide or narrow @node. */
ALWAYS_INLINE uint32_t node_entry(const struct node *node)
{
	const unsigned int shift = LEVEL_BITS - node_end(node);
	const uint32_t bias = node->offset - (uint32_t)(lookup_bits(node->key) >> shift);

	return bias << FIB_INDEX_SHIFT_BITS | shift;
}

ALWAYS_INLINE struct node root_node(const struct flat *flat)
{
	const struct fib_index *index = &flat->view->index;

	return (struct node){
		.offset = (uint32_t)(index->root - index->wide),
		.bits = (uint8_t)(LEVEL_BITS - index->root_shift),
		.levels = (uint8_t)(index->wide_steps + 2),
	};
}

ALWAYS_INLINE size_t prefix_count(const struct flat *flat)
{
	const struct node root = root_node(flat);

	return node_census(flat, &root)->now;
}

/* The place of a subtree under a slot, before it has a stride or an offset. */
ALWAYS_INLINE struct node node_under(const struct node *parent, uint32_t index)
{
	return (struct node){
		.key = slot_key(parent, index),
		.above = (uint8_t)node_end(parent),
		.start = (uint8_t)node_end(parent),
		.levels = (uint8_t)(parent->levels - !is_keyed(parent)),
	};
}

/* Write what fib_index_compare() reads before the slots. */
ALWAYS_INLINE void keyed_write_header(const struct flat *flat, const struct node *node)
{
	uint32_t *slots = (uint32_t *)flat->slots[AREA_KEYED] + node->offset;
	const bool is_low = node_end(node) > LEVEL_BITS;

	memcpy(slots - KEYED_HEADER, &node->key, sizeof(node->key));
	slots[-1] = node_slot_count(node) << 16 | (is_low ? FIB_INDEX_LOW_HALF : 0U) |
		    ((is_low ? KEY_BITS : LEVEL_BITS) - node_end(node));
}

/* The keyed node whose header is at @at. */
ALWAYS_INLINE struct node keyed_node(const struct flat *flat, uint32_t at, unsigned int above)
{
	const uint32_t *header = (const uint32_t *)flat->slots[AREA_KEYED] + at;
	const uint32_t shape = header[KEYED_HEADER - 1];
	const unsigned int end = (shape & FIB_INDEX_LOW_HALF ? KEY_BITS : LEVEL_BITS) -
				 (shape & FIB_INDEX_SHIFT_MASK);
	struct node node = {
		.offset = at + KEYED_HEADER,
		.above = (uint8_t)above,
		.bits = (uint8_t)__builtin_ctz(shape >> 16),
	};

	memcpy(&node.key, header, sizeof(node.key));
	node.start = (uint8_t)(end - node.bits);
	return node;
}

ALWAYS_INLINE unsigned int node_width(const struct flat *flat, const struct node *node)
{
	return is_narrow(node) ? flat->codes.width : sizeof(uint32_t);
}

/* What a slot holds, as it stands. */
ALWAYS_INLINE uint32_t node_word(const struct flat *flat, const struct node *node, uint32_t index)
{
	return (uint32_t)fib_index_load(flat->slots[node_area(node)], (size_t)node->offset + index,
					node_width(flat, node));
}

/* The code in a slot that holds no wide or narrow child. */
ALWAYS_INLINE uint32_t node_code(const struct flat *flat, const struct node *node, uint32_t index)
{
	return node_word(flat, node, index) >> (is_wide(node) ? FIB_INDEX_SHIFT_BITS : 0);
}

/* Return: whether the slot leads to a node, which is then put in @child. */
ALWAYS_INLINE bool node_child(const struct flat *flat, const struct node *node, uint32_t index,
			      struct node *child)
{
	uint32_t word = node_word(flat, node, index);

	if (is_wide(node) && !fib_index_is_leaf(word)) {
		*child = node_under(node, index);
		child->bits = (uint8_t)(LEVEL_BITS - (word & FIB_INDEX_SHIFT_MASK) - child->start);
		child->offset = (uint32_t)fib_index_next_slot(word, lookup_bits(child->key));
		return true;
	}
	word >>= is_wide(node) ? FIB_INDEX_SHIFT_BITS : 0;
	if (word < flat->codes.first[CODES_KEYED])
		return false;
	*child = keyed_node(flat, is_keyed(node) ? word : flat->view->index.values[word],
			    node_end(node));
	return true;
}

/* Pairs with fib_index_load(): a reader that finds a child finds it full. */
ALWAYS_INLINE void slot_store(void *area, size_t slot, unsigned int width, uint32_t word)
{
	if (width == 1)
		PUBLISH(((uint8_t *)area)[slot], (uint8_t)word);
	else if (width == 2)
		PUBLISH(((uint16_t *)area)[slot], (uint16_t)word);
	else
		PUBLISH(((uint32_t *)area)[slot], word);
}

ALWAYS_INLINE void node_put_word(const struct flat *flat, const struct node *node, uint32_t index,
				 uint32_t word)
{
	slot_store(flat->slots[node_area(node)], (size_t)node->offset + index,
		   node_width(flat, node), word);
}

ALWAYS_INLINE void node_put_code(const struct flat *flat, const struct node *node, uint32_t index,
				 uint32_t code)
{
	node_put_word(flat, node, index, is_wide(node) ? leaf_entry(code) : code);
}

ALWAYS_INLINE bool needs_keyed_code(const struct node *parent, const struct node *child)
{
	return is_keyed(child) && !is_keyed(parent);
}

/* Make a slot lead to the finished @child, with one store. It may take a spare keyed code. */
ALWAYS_INLINE void node_link(struct flat *flat, const struct node *parent, uint32_t index,
			     const struct node *child)
{
	if (!needs_keyed_code(parent, child)) {
		node_put_word(flat, parent, index,
			      is_keyed(child) ? child->offset - KEYED_HEADER : node_entry(child));
		return;
	}

	const uint32_t first_keyed = flat->codes.first[CODES_KEYED];
	uint32_t code = node_code(flat, parent, index);
	if (code < first_keyed ||
	    (is_wide(parent) && !fib_index_is_leaf(node_word(flat, parent, index))))
		code = first_keyed + (uint32_t)flat->used.keyed_codes++;
	slot_store(flat->slots[AREA_KEYED], code, sizeof(uint32_t), child->offset - KEYED_HEADER);
	node_put_code(flat, parent, index, code);
}

/* The nodes from the root towards a prefix. Each keyed node but a lone one takes a bit at least. */
struct descent {
	struct node nodes[MAX_LEVELS + KEY_BITS + 1];
	unsigned int last;
};

/* Stop at the node in which the prefix of @item ends, that has no child for it, or that it misses.
 */
ALWAYS_INLINE void descend(const struct flat *flat, const struct item *item,
			   struct descent *descent)
{
	struct node *node = descent->nodes;

	*node = root_node(flat);
	while (item->len > node_end(node) && (!is_keyed(node) || node_takes(node, item)) &&
	       node_child(flat, node, node_index(node, item->key), node + 1))
		node++;
	descent->last = (unsigned int)(node - descent->nodes);
}

#endif
