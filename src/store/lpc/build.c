/* SPDX-License-Identifier: MIT */
/* Building an LPC-trie from sorted keys, each node at its final size. */
#include <errno.h>

#include "store/lpc/lpc.h"
#include "store/lpc/node.h"

enum { MAX_BITS = 30 };

/* The size at which a node over these chains, which share @start bits, would stop inflating. */
static unsigned int settled_bits(struct record *const *chains, size_t count, unsigned int start,
				 bool is_root)
{
	uint32_t forks[MAX_BITS + 1] = {0}; /* neighbours that part so many bits after @start */

	for (size_t i = 1; i < count; i++)
		forks[MIN(key_shared(chains[i - 1]->key, chains[i]->key) - start,
			  (unsigned int)MAX_BITS)]++;

	struct lpc_node node = {.start = (uint8_t)start, .occupied = 1, .full = forks[0]};
	do {
		node.occupied += node.full;
		node.full = forks[++node.bits];
	} while (should_inflate(&node, is_root));
	return node.bits;
}

/* Return: the slot for at least one chain, or NULL if there is no memory. */
static void *build_slot(const struct tree *tree, struct record *const *chains, size_t count,
			bool is_root)
{
	if (count == 1)
		return chains[0];

	const unsigned int start = key_shared(chains[0]->key, chains[count - 1]->key);
	struct lpc_node *node = lpc_node_new(tree, chains[0]->key, start,
					     settled_bits(chains, count, start, is_root));
	if (!node)
		return NULL;

	node->state = NODE_PUBLISHED;
	for (size_t first = 0, end = 0; first < count; first = end) {
		const uint32_t index = node_index(node, chains[first]->key);

		while (++end < count && node_index(node, chains[end]->key) == index)
			continue;

		void *child = build_slot(tree, chains + first, end - first, false);
		if (!child) {
			lpc_clear_slot(tree, node_slot(node), NULL, NULL);
			return NULL;
		}
		node_adopt(node, index, child);
	}
	return node_slot(node);
}

int lpc_build(struct tree *tree, struct record *const *chains, size_t count)
{
	const struct tree aside = {.heap = tree->heap, .is_private = true};
	void *old = tree->root;
	void *root = count ? build_slot(&aside, chains, count, true) : NULL;

	if (count && !root)
		return -ENOMEM;
	PUBLISH(tree->root, root);
	lpc_clear_slot(tree, old, NULL, NULL);
	return 0;
}
