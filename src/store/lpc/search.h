/* SPDX-License-Identifier: MIT */
/*
 * A longest-prefix search of the LPC-trie, one memory access a step, so that a batch can interleave
 * many.
 *
 * The search follows the key down without comparing skipped bits; the leaf settles that. If the
 * leaf does not match, any match is keyed by the address with its lowest set bits cleared. So the
 * search clears the lowest index bit that has a short enough prefix under it, and tries again.
 */
#ifndef FIB_STORE_LPC_SEARCH_H
#define FIB_STORE_LPC_SEARCH_H

#include "store/lpc/node.h"

struct search {
	void *slot;
	struct lpc_node *fork; /* the deepest node passed in which a bit is worth clearing */
	struct key key;
	unsigned int max_len;
	bool has_skipped_forks; /* it jumped back to a fork, and has forgotten those above it */
};

/* Field by field: copying a struct just written would stall on the stores. */
ALWAYS_INLINE void search_start(struct search *search, const struct tree *tree, struct key key,
				unsigned int max_len)
{
	search->slot = FOLLOW(tree->root);
	search->fork = NULL;
	search->key = key_first(key, max_len);
	search->max_len = max_len;
	search->has_skipped_forks = false;
}

/* Whether a prefix below @node can end before the lowest set bit of @index. */
ALWAYS_INLINE bool is_fork(const struct lpc_node *node, uint32_t index)
{
	const unsigned int shortest = FOLLOW(node->shortest);
	const unsigned int spare_bits =
		node_end(node) - MIN(MAX(shortest, node->start), node_end(node));

	return (index & ((UINT32_C(1) << spare_bits) - 1)) != 0;
}

/* The slot holds a node. */
ALWAYS_INLINE void search_descend(struct search *search)
{
	struct lpc_node *node = slot_node(search->slot);
	const uint32_t index = node_index(node, search->key);
	void *child = FOLLOW(node->slots[index]);

	search->slot = FOLLOW(node->shortest) <= search->max_len ? child : NULL;
	search->fork = is_fork(node, index) ? node : search->fork;
}

/* The slot holds a leaf or nothing. */
ALWAYS_INLINE struct record *search_match(const struct search *search)
{
	struct record *leaf = search->slot;
	if (!leaf)
		return NULL;

	const unsigned int shared = key_shared(leaf->key, search->key);
	return chain_seek(leaf, MIN(shared, search->max_len));
}

/* Return: false if nothing is left to try. */
ALWAYS_INLINE bool search_back_up(struct search *search, const struct tree *tree)
{
	struct lpc_node *fork = search->fork;

	if (!fork) {
		if (!search->has_skipped_forks)
			return false;
		search_start(search, tree, search->key, search->max_len);
		return true;
	}

	const unsigned int lowest = (unsigned int)__builtin_ctz(node_index(fork, search->key));
	search->max_len = node_end(fork) - 1 - lowest;
	search->key = key_first(search->key, search->max_len);
	search->slot = node_slot(fork);
	search->fork = NULL;
	search->has_skipped_forks = true;
	search_descend(search);
	return true;
}

#endif
