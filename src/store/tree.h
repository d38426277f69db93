/* SPDX-License-Identifier: MIT */
/* What the LPC-trie and the radix tree offer the table: an ordered map from prefixes to runs. */
#ifndef FIB_STORE_TREE_H
#define FIB_STORE_TREE_H

#include <libfib/inspect.h>

#include "base/heap.h"
#include "store/chain.h"
#include "store/tree_root.h"

/* The most keys in one call of longest_batch. */
enum { TREE_BATCH = 64 };

/* The prefixes from @first/@first_len on whose address is at most @last, and length @max_len. */
struct key_range {
	struct key first, last;
	unsigned int first_len, max_len;
};

/* Return: whether to go on. */
typedef bool run_fn(void *ctx, struct record *run);

/* @vertex lacks its routes, which are those of @chain. Returns as fib_vertex_fn. */
typedef int tree_vertex_fn(void *ctx, const struct fib_vertex *vertex, struct record *chain);

struct tree_ops {
	/* Readers may call these three. A result that raced two changes may be wrong. */

	/* The run of the longest prefix that covers @key/@max_len, or NULL. */
	struct record *(*longest)(const struct tree *tree, struct key key, unsigned int max_len);
	void (*longest_batch)(const struct tree *tree, const void *addresses, struct record **runs,
			      size_t n);
	/* Return: false if @visit stopped it. A run that stays is visited exactly once. */
	bool (*walk)(const struct tree *tree, const struct key_range *range, run_fn *visit,
		     void *ctx);

	/* Sets @run to the run that @record is now in. Return: 0, -EEXIST or -ENOMEM. */
	int (*insert)(struct tree *tree, struct record *record, struct record **run);
	/* Unlinks a record that is in the tree. It needs no memory. */
	void (*remove)(struct tree *tree, const struct record *record);
	/* Empties the tree, and gives each chain to @drop. */
	void (*clear)(struct tree *tree, void (*drop)(void *ctx, struct record *chain), void *ctx);

	int (*visit)(const struct tree *tree, tree_vertex_fn *visit, void *ctx);
	/* Visits the vertices that longest() passes. */
	int (*trace)(const struct tree *tree, struct key key, unsigned int max_len,
		     tree_vertex_fn *visit, void *ctx);
	/* Return: NULL, or the broken invariant. */
	const char *(*verify)(const struct tree *tree);
};

ALWAYS_INLINE struct key_range key_range_inside(struct key key, unsigned int len)
{
	return (struct key_range){key, key_last(key, len), len, KEY_BITS};
}

/* Whether any address of the prefix @key/@len lies in @range. */
ALWAYS_INLINE bool key_range_meets(const struct key_range *range, struct key key, unsigned int len)
{
	return !key_is_before(range->last, key) && !key_is_before(key_last(key, len), range->first);
}

ALWAYS_INLINE bool key_range_holds(const struct key_range *range, const struct record *run)
{
	if (run->len > range->max_len)
		return false;
	if (key_equals(run->key, range->first))
		return run->len >= range->first_len;
	return key_range_meets(range, run->key, KEY_BITS);
}

/* Dispose of an object that has been unlinked from @tree. */
ALWAYS_INLINE void tree_discard(const struct tree *tree, enum heap_kind kind, void *object,
				size_t size)
{
	if (tree->is_private)
		fib__free(tree->heap, kind, object, size);
	else
		fib__retire(tree->heap, kind, object, size);
}

#endif
