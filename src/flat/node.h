/* SPDX-License-Identifier: MIT */
/* The flat index as its writer sees it: nodes with a place in the key space and in an area. */
#ifndef FIB_FLAT_NODE_H
#define FIB_FLAT_NODE_H

#include "flat/flat.h"

struct node {
	uint64_t key;	 /* its first @start bits are the node's prefix, and the rest zero */
	uint32_t offset; /* of its first slot, in its area */
	uint8_t start, bits;
	uint8_t levels; /* left, its own included: a node with one is narrow */
};

/* Lies before the slots of a wide node, and counts the prefixes inside it. */
struct census {
	uint32_t now, when_planned;
};

ALWAYS_INLINE bool is_narrow(const struct node *node)
{
	return node->levels == 1;
}

ALWAYS_INLINE unsigned int node_end(const struct node *node)
{
	return (unsigned int)node->start + node->bits;
}

ALWAYS_INLINE uint32_t node_slot_count(const struct node *node)
{
	return UINT32_C(1) << node->bits;
}

ALWAYS_INLINE uint32_t node_index(const struct node *node, uint64_t key)
{
	return (uint32_t)(key << node->start >> (INDEX_BITS - node->bits));
}

ALWAYS_INLINE uint64_t slot_key(const struct node *node, uint32_t index)
{
	return node->key | (uint64_t)index << (INDEX_BITS - node_end(node));
}

ALWAYS_INLINE struct census *node_census(const struct view *view, const struct node *node)
{
	return (struct census *)&view->wide[node->offset - WIDE_HEADER_SLOTS];
}

/* Readers hold an IPv4 key in the low half of a word. */
ALWAYS_INLINE unsigned int reader_key_bits(const struct flat *flat)
{
	return flat->family == AF_INET ? 32 : INDEX_BITS;
}

ALWAYS_INLINE uint32_t node_entry(const struct flat *flat, const struct node *node)
{
	const uint32_t bias = node->offset - (uint32_t)(node->key >> (INDEX_BITS - node_end(node)));

	return bias << ENTRY_SHIFT_BITS | (reader_key_bits(flat) - node_end(node));
}

ALWAYS_INLINE struct node root_node(const struct flat *flat)
{
	return (struct node){
		.offset = (uint32_t)(flat->view->root - flat->view->wide),
		.bits = (uint8_t)(reader_key_bits(flat) - flat->view->root_shift),
		.levels = flat->view->levels,
	};
}

/* The place of a subtree under a slot, before it has a stride or an offset. */
ALWAYS_INLINE struct node node_under(const struct node *parent, uint32_t index)
{
	return (struct node){
		.key = slot_key(parent, index),
		.start = (uint8_t)node_end(parent),
		.levels = (uint8_t)(parent->levels - 1),
	};
}

/* @entry, from slot @index of @parent, is no leaf. */
ALWAYS_INLINE struct node child_node(const struct flat *flat, const struct node *parent,
				     uint32_t index, uint32_t entry)
{
	struct node child = node_under(parent, index);

	child.bits = (uint8_t)(reader_key_bits(flat) - (entry & ENTRY_SHIFT_MASK) - child.start);
	child.offset = next_slot(entry, child.key >> (INDEX_BITS - reader_key_bits(flat)));
	return child;
}

/* A narrow slot reads as a leaf. */
ALWAYS_INLINE uint32_t node_get(const struct view *view, const struct node *node, uint32_t index)
{
	if (is_narrow(node))
		return leaf_entry(load_slot(view->narrow, node->offset + index, view->width));
	return view->wide[node->offset + index];
}

ALWAYS_INLINE void narrow_put(const struct view *view, uint32_t slot, uint32_t code)
{
	if (view->width == 1)
		PUBLISH(((uint8_t *)view->narrow)[slot], (uint8_t)code);
	else if (view->width == 2)
		PUBLISH(((uint16_t *)view->narrow)[slot], (uint16_t)code);
	else
		PUBLISH(((uint32_t *)view->narrow)[slot], code);
}

ALWAYS_INLINE void node_put_code(const struct view *view, const struct node *node, uint32_t index,
				 uint32_t code)
{
	if (is_narrow(node))
		narrow_put(view, node->offset + index, code);
	else
		PUBLISH(view->wide[node->offset + index], leaf_entry(code));
}

/* Give @node the next slots of its area. */
ALWAYS_INLINE void node_place(struct node *node, struct extent *used)
{
	size_t *area = is_narrow(node) ? &used->narrow : &used->wide;

	*area += is_narrow(node) ? 0 : WIDE_HEADER_SLOTS;
	node->offset = (uint32_t)*area;
	*area += node_slot_count(node);
}

/* The nodes from the root towards a prefix. */
struct path {
	struct node nodes[MAX_LEVELS];
	unsigned int last;
};

/* Stop at the node that resolves @len bits, or whose slot for @key is a leaf. */
ALWAYS_INLINE void find_path(const struct flat *flat, uint64_t key, unsigned int len,
			     struct path *path)
{
	struct node *node = path->nodes;

	for (*node = root_node(flat); len > node_end(node) && !is_narrow(node); node++) {
		const uint32_t index = node_index(node, key);
		const uint32_t entry = flat->view->wide[node->offset + index];

		if (is_leaf(entry))
			break;
		node[1] = child_node(flat, node, index, entry);
	}
	path->last = (unsigned int)(node - path->nodes);
}

void fib__flat_bind(const struct flat *flat, struct view *view);

/* The code of the longest prefix that covers @key/@len. */
uint32_t fib__flat_cover_code(const struct flat *flat, uint64_t key, unsigned int len);

/* Give @code to the slots under @node that the prefix @item covers and no longer one does. */
void fib__flat_paint(const struct flat *flat, const struct node *node, const struct item *item,
		     uint32_t code);

/*
 * Plan and build the subtree under the slot that @parent has for @key, and publish it with one
 * store. Nodes may move. Return: 0, -ENOMEM, or -EFBIG if the index needs a new plan as a whole.
 */
int fib__flat_replan(struct flat *flat, const struct node *parent, uint64_t key);

/* Rebuild a table whose shape is much as it was, with at least so many codes. */
int fib__flat_recode(struct flat *flat, size_t expected, uint32_t min_codes);

#endif
