/* SPDX-License-Identifier: MIT */
/*
 * The LPC-trie: level-compressed, as a node indexes several bits, and path-compressed, as it skips
 * the bits that all its keys share. A slot holds nothing, a node, or a leaf, which is the chain of
 * all records with one key.
 *
 *   10.0.0.0/8, 10.0.0.0/24      node 10.0.0.0, start 14, bits 2
 *   10.1.0.0/16                  | 00        | 01  | 10 | 11  |
 *   10.3.0.0/16                   /24 -> /8   /16    -    /16
 *
 * A published node changes only in its slots, its counts and @shortest. A resize replaces it.
 */
#ifndef FIB_STORE_LPC_NODE_H
#define FIB_STORE_LPC_NODE_H

#include "store/tree.h"

enum { PREFETCH_SLOTS = 8 };

enum node_state {
	NODE_PUBLISHED,
	NODE_TOO_COSTLY, /* published, and not to be inflated */
	/* Readers have not seen these two, so they can be freed at once. */
	NODE_UNSEEN, /* made by an earlier step of the resize under way */
	NODE_NEW,    /* made by the step under way */
};

struct lpc_node {
	struct key key;	  /* the first @start bits of every key below */
	uint8_t start;	  /* of the bits that index the slots */
	uint8_t bits;	  /* their number */
	uint8_t shortest; /* no prefix below is shorter; a removal leaves it as it is */
	uint8_t state;	  /* enum node_state */
	uint32_t occupied;
	uint32_t full; /* child nodes that start where this one ends */
	void *slots[];
};

/* A slot marks a node by its lowest bit. */
ALWAYS_INLINE bool holds_node(const void *slot)
{
	return (uintptr_t)slot & 1;
}

ALWAYS_INLINE struct lpc_node *slot_node(void *slot)
{
	return (void *)((char *)slot - 1);
}

ALWAYS_INLINE void *node_slot(struct lpc_node *node)
{
	return (char *)node + 1;
}

ALWAYS_INLINE unsigned int node_end(const struct lpc_node *node)
{
	return (unsigned int)node->start + node->bits;
}

ALWAYS_INLINE uint32_t node_slot_count(const struct lpc_node *node)
{
	return UINT32_C(1) << node->bits;
}

ALWAYS_INLINE uint32_t node_index(const struct lpc_node *node, struct key key)
{
	return key_bits(key, node->start, node->bits);
}

ALWAYS_INLINE size_t node_size(unsigned int bits)
{
	return sizeof(struct lpc_node) + (sizeof(void *) << bits);
}

/* These take an occupied slot. */

ALWAYS_INLINE struct key slot_key(void *slot)
{
	return holds_node(slot) ? slot_node(slot)->key : ((const struct record *)slot)->key;
}

ALWAYS_INLINE uint8_t slot_shortest(void *slot)
{
	return holds_node(slot) ? slot_node(slot)->shortest : chain_shortest(slot);
}

ALWAYS_INLINE bool is_full_child(const struct lpc_node *node, void *slot)
{
	return holds_node(slot) && slot_node(slot)->start == node_end(node);
}

/* For a loop over the slots that is now at @index and will read each child. */
ALWAYS_INLINE void prefetch_ahead(const struct lpc_node *node, uint32_t index)
{
	__builtin_prefetch(
		FOLLOW(node->slots[(index + PREFETCH_SLOTS) & (node_slot_count(node) - 1)]));
}

/* Store @child, which may be NULL, and keep the node's counts. */
ALWAYS_INLINE void node_put(struct lpc_node *node, uint32_t index, void *child)
{
	void *old = node->slots[index];

	node->occupied += (uint32_t)((child != NULL) - (old != NULL));
	node->full += (uint32_t)(is_full_child(node, child) - is_full_child(node, old));
	PUBLISH(node->slots[index], child);
}

/* Put @child, which may be NULL, in an empty slot of an unseen node. */
ALWAYS_INLINE void node_adopt(struct lpc_node *node, uint32_t index, void *child)
{
	if (!child)
		return;
	node_put(node, index, child);
	node->shortest = MIN(node->shortest, slot_shortest(child));
}

/* An empty, new node for the first @start bits of @key. NULL if no memory. */
#define lpc_node_new FAMILY(lpc_node_new)
struct lpc_node *lpc_node_new(const struct tree *tree, struct key key, unsigned int start,
			      unsigned int bits);

/* Discard the nodes under @slot, and give each chain to @drop, unless that is NULL. */
#define lpc_clear_slot FAMILY(lpc_clear_slot)
void lpc_clear_slot(const struct tree *tree, void *slot,
		    void (*drop)(void *ctx, struct record *chain), void *ctx);

/* A node of one bit, at @bit, over two slots whose keys first differ there. NULL if no memory. */
#define lpc_join FAMILY(lpc_join)
struct lpc_node *lpc_join(const struct tree *tree, void *a, void *b, unsigned int bit);

/*
 * Inflate, halve or collapse @node as Linux would, skipping a step that finds no memory.
 * Return: what takes its place. The caller stores that before the heap is next polled.
 */
#define lpc_resize FAMILY(lpc_resize)
void *lpc_resize(const struct tree *tree, struct lpc_node *node, bool is_root);

/* Linux's thresholds. The root's are lower, since every lookup passes it. */

ALWAYS_INLINE bool should_inflate(const struct lpc_node *node, bool is_root)
{
	const uint64_t used = (uint64_t)node->occupied + node->full;

	return node_end(node) < KEY_BITS && node->state != NODE_TOO_COSTLY && used >= 2 &&
	       100 * used >= (uint64_t)(is_root ? 60 : 100) << node->bits;
}

ALWAYS_INLINE bool should_halve(const struct lpc_node *node, bool is_root)
{
	return node->bits > 1 && node->occupied >= 2 &&
	       100 * (uint64_t)node->occupied < (uint64_t)(is_root ? 15 : 25) << node->bits;
}

ALWAYS_INLINE bool should_collapse(const struct lpc_node *node)
{
	return node->occupied < 2;
}

#endif
