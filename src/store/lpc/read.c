/* SPDX-License-Identifier: MIT */
/* What readers do with the LPC-trie: look up and walk. */
#include "store/lpc/lpc.h"
#include "store/lpc/search.h"

/* Ask for every child that backing up may try in the fork, so that their misses overlap. */
static void prefetch_detours(const struct search *search)
{
	const struct lpc_node *fork = search->fork;

	for (uint32_t index = node_index(fork, search->key); is_fork(fork, index);) {
		index &= index - 1;
		__builtin_prefetch(FOLLOW(fork->slots[index]));
	}
}

struct record *lpc_longest(const struct tree *tree, struct key key, unsigned int max_len)
{
	struct search search;
	const struct lpc_node *prefetched = NULL;

	search_start(&search, tree, key, max_len);
	do {
		while (holds_node(search.slot))
			search_descend(&search);

		struct record *run = search_match(&search);
		if (run)
			return run;
		if (search.fork && search.fork != prefetched) {
			prefetch_detours(&search);
			prefetched = search.fork;
		}
	} while (search_back_up(&search, tree));
	return NULL;
}

/* Ask for what the search reads next. Return: its bit if that is a node. */
ALWAYS_INLINE uint64_t await(const struct search *search, unsigned int number)
{
	/* Enough for a leaf, or for a small node with its slots. */
	prefetch_object(search->slot, node_size(2));
	return (uint64_t)holds_node(search->slot) << number;
}

/* Searches go down level by level together, and then all try their leaves. Bits tell who is where.
 */
void lpc_longest_batch(const struct tree *tree, const void *addresses, struct record **runs,
		       size_t n)
{
	struct search searches[TREE_BATCH];
	uint64_t unfinished = first_bits(n);
	uint64_t at_node = 0;
	unsigned int i;

	for (i = 0; i < n; i++) {
		search_start(&searches[i], tree,
			     key_load((const char *)addresses + i * (KEY_BITS / 8)), KEY_BITS);
		at_node |= await(&searches[i], i);
	}
	while (unfinished) {
		for (uint64_t left; (left = at_node);)
			for (at_node = 0; left;) {
				i = take_bit(&left);
				search_descend(&searches[i]);
				at_node |= await(&searches[i], i);
			}

		uint64_t failed = 0;
		while (unfinished) {
			i = take_bit(&unfinished);
			runs[i] = search_match(&searches[i]);
			failed |= (uint64_t)!runs[i] << i;
		}
		while (failed) {
			i = take_bit(&failed);
			if (!search_back_up(&searches[i], tree))
				continue;
			unfinished |= UINT64_C(1) << i;
			at_node |= await(&searches[i], i);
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
	if (FOLLOW(node->shortest) > range->max_len ||
	    !key_range_meets(range, node->key, node->start))
		return true;

	const bool holds_first = key_shared(node->key, range->first) >= node->start;
	const bool holds_last = key_shared(node->key, range->last) >= node->start;
	const uint32_t last =
		holds_last ? node_index(node, range->last) : node_slot_count(node) - 1;
	/* A prefix that ends inside the node's bits has zeros in the rest of them. */
	const uint32_t step = UINT32_C(1)
			      << MIN(node_end(node) - MIN(range->max_len, node_end(node)),
				     (unsigned int)node->bits);
	const uint32_t first = holds_first ? node_index(node, range->first) & -step : 0;
	const uint64_t ahead = (uint64_t)step * PREFETCH_SLOTS;

	for (uint64_t i = first + step; i <= last && i < first + ahead; i += step)
		__builtin_prefetch(FOLLOW(node->slots[i]));
	for (uint64_t i = first; i <= last; i += step) {
		void *child = FOLLOW(node->slots[i]);

		if (i + ahead <= last)
			__builtin_prefetch(FOLLOW(node->slots[i + ahead]));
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
