/* SPDX-License-Identifier: MIT */
/* What readers do with the LPC-trie: look up and walk. */
#include "lpc/lpc.h"
#include "lpc/search.h"

struct record *lpc_longest(const struct tree *tree, struct key key, unsigned int max_len)
{
	struct search search = search_start(tree, key, max_len);
	struct record *run;

	do {
		while (holds_node(search.slot))
			search_descend(&search);
		run = search_match(&search);
	} while (!run && search_back_up(&search, tree));
	return run;
}

/* Searches, by number, that wait at a node or at a leaf. */
struct queues {
	uint8_t at_node[TREE_BATCH], at_leaf[TREE_BATCH];
	size_t nodes, leaves;
};

/* Without a branch, because which queue it is cannot be predicted. */
ALWAYS_INLINE void enqueue(struct queues *queues, const struct search *search, uint8_t number)
{
	const bool is_node = holds_node(search->slot);

	__builtin_prefetch(search->slot);
	queues->at_node[queues->nodes] = number;
	queues->at_leaf[queues->leaves] = number;
	queues->nodes += is_node;
	queues->leaves += !is_node;
}

void lpc_longest_batch(const struct tree *tree, const void *addresses, struct record **runs,
		       size_t n)
{
	struct search searches[TREE_BATCH];
	struct queues queues;

	queues.nodes = queues.leaves = 0;
	for (size_t i = 0; i < n; i++) {
		const struct key key = key_load((const char *)addresses + i * (KEY_BITS / 8));

		searches[i] = search_start(tree, key, KEY_BITS);
		enqueue(&queues, &searches[i], (uint8_t)i);
	}
	/* Each pass refills the queue that it reads, never ahead of its own position. */
	while (queues.nodes || queues.leaves) {
		const bool descends = queues.nodes != 0;
		const size_t count = descends ? queues.nodes : queues.leaves;

		*(descends ? &queues.nodes : &queues.leaves) = 0;
		for (size_t i = 0; descends && i < count; i++) {
			const uint8_t number = queues.at_node[i];

			search_descend(&searches[number]);
			enqueue(&queues, &searches[number], number);
		}
		for (size_t i = 0; !descends && i < count; i++) {
			const uint8_t number = queues.at_leaf[i];

			runs[number] = search_match(&searches[number]);
			if (!runs[number] && search_back_up(&searches[number], tree))
				enqueue(&queues, &searches[number], number);
		}
	}
}

struct walk {
	const struct key_range *range;
	run_fn *visit;
	void *ctx;
};

/* A chain lists the longest prefix first, and a walk the shortest. */
static bool walk_chain(const struct walk *walk, struct record *run)
{
	struct record *shorter = run->len ? chain_seek(run, run->len - 1U) : NULL;

	if (shorter && !walk_chain(walk, shorter))
		return false;
	return !key_range_holds(walk->range, run) || walk->visit(walk->ctx, run);
}

static bool walk_slot(const struct walk *walk, void *slot)
{
	if (!holds_node(slot))
		return walk_chain(walk, slot);

	const struct key_range *range = walk->range;
	struct lpc_node *node = slot_node(slot);
	if (!key_range_meets(range, node->key, node->start))
		return true;

	const bool holds_first = key_shared(node->key, range->first) >= node->start;
	const bool holds_last = key_shared(node->key, range->last) >= node->start;
	const uint32_t last =
		holds_last ? node_index(node, range->last) : node_slot_count(node) - 1;
	const uint32_t first = holds_first ? node_index(node, range->first) : 0;

	for (uint32_t i = first + 1; i <= MIN(last, first + PREFETCH_SLOTS - 1); i++)
		__builtin_prefetch(FOLLOW(node->slots[i]));
	for (uint32_t i = first; i <= last; i++) {
		void *child = FOLLOW(node->slots[i]);

		if (i + PREFETCH_SLOTS <= last)
			prefetch_ahead(node, i);
		if (child && !walk_slot(walk, child))
			return false;
	}
	return true;
}

bool lpc_walk(const struct tree *tree, const struct key_range *range, run_fn *visit, void *ctx)
{
	const struct walk walk = {.range = range, .visit = visit, .ctx = ctx};
	void *root = FOLLOW(tree->root);

	return !root || walk_slot(&walk, root);
}
