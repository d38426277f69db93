/* SPDX-License-Identifier: MIT */
/* Reading and changing the radix tree; node.h has the picture. */
#include "store/radix/radix.h"

#include <errno.h>

#include "store/radix/node.h"

/* One step down. Keeping the best run on the way spares the walk back up. */
ALWAYS_INLINE struct radix_node *step(const struct radix_node *node, struct key key,
				      unsigned int max_len, struct record **best)
{
	if (!node_covers(node, key, max_len))
		return NULL;

	struct record *run = FOLLOW(node->run);
	*best = run ? run : *best;
	return node_child(node, key);
}

static struct record *radix_longest(const struct tree *tree, struct key key, unsigned int max_len)
{
	struct record *best = NULL;

	for (const struct radix_node *node = FOLLOW(tree->root); node;)
		node = step(node, key, max_len, &best);
	return best;
}

static void radix_longest_batch(const struct tree *tree, const void *addresses,
				struct record **runs, size_t n)
{
	const struct radix_node *nodes[TREE_BATCH];
	struct key keys[TREE_BATCH];
	const struct radix_node *root = FOLLOW(tree->root);

	for (size_t i = 0; i < n; i++) {
		runs[i] = NULL;
		nodes[i] = root;
		keys[i] = key_load((const char *)addresses + i * (KEY_BITS / 8));
	}
	/* Level by level, with a bit for each search that goes on. */
	for (uint64_t left, unfinished = root && n ? first_bits(n) : 0; (left = unfinished);)
		for (unfinished = 0; left;) {
			const unsigned int i = take_bit(&left);

			nodes[i] = step(nodes[i], keys[i], KEY_BITS, &runs[i]);
			prefetch_object(nodes[i], sizeof(*root));
			unfinished |= (uint64_t)(nodes[i] != NULL) << i;
		}
}

static bool walk_node(const struct radix_node *node, const struct key_range *range, run_fn *visit,
		      void *ctx)
{
	if (!node || !key_range_meets(range, node->key, node->len))
		return true;

	struct record *run = FOLLOW(node->run);
	if (run && key_range_holds(range, run) && !visit(ctx, run))
		return false;
	return walk_node(FOLLOW(node->children[0]), range, visit, ctx) &&
	       walk_node(FOLLOW(node->children[1]), range, visit, ctx);
}

static bool radix_walk(const struct tree *tree, const struct key_range *range, run_fn *visit,
		       void *ctx)
{
	return walk_node(FOLLOW(tree->root), range, visit, ctx);
}

/* Return: the link to @record's node, or to what is in its place. @above gets the link before. */
static void **descend(struct tree *tree, const struct record *record, void ***above)
{
	void **link = &tree->root;

	*above = NULL;
	for (struct radix_node *node = *link;
	     node && node->len < record->len && node_covers(node, record->key, record->len);
	     node = *link) {
		*above = link;
		link = &node->children[node_side(node, record->key)];
	}
	return link;
}

/* A node for the first @len bits of @key, over @child if there is one. */
static struct radix_node *node_new(const struct tree *tree, struct key key, unsigned int len,
				   struct radix_node *child)
{
	struct radix_node *node = fib__alloc(tree->heap, HEAP_NODE, sizeof(*node));
	if (!node)
		return NULL;

	*node = (struct radix_node){.key = key_first(key, len), .len = (uint8_t)len};
	if (child)
		node->children[node_side(node, child->key)] = child;
	return node;
}

static int radix_insert(struct tree *tree, struct record *record, struct record **run)
{
	void **above;
	void **link = descend(tree, record, &above);
	struct radix_node *old = *link;

	if (old && node_covers(old, record->key, record->len)) {
		*run = chain_insert(old->run, record);
		if (!*run)
			return -EEXIST;
		PUBLISH(old->run, *run);
		return 0;
	}

	const unsigned int shared = old ? key_shared(old->key, record->key) : KEY_BITS;
	const bool needs_glue = old && shared < record->len;
	struct radix_node *node = node_new(tree, record->key, record->len, needs_glue ? NULL : old);
	if (!node)
		return -ENOMEM;
	*run = node->run = chain_insert(NULL, record);

	struct radix_node *top = needs_glue ? node_new(tree, record->key, shared, node) : node;
	if (!top) {
		fib__free(tree->heap, HEAP_NODE, node, sizeof(*node));
		return -ENOMEM;
	}
	if (needs_glue)
		top->children[node_side(top, old->key)] = old;
	PUBLISH(*link, top);
	return 0;
}

static void splice_if_needless(const struct tree *tree, void **link)
{
	struct radix_node *node = *link;

	if (node->run || (node->children[0] && node->children[1]))
		return;
	PUBLISH(*link, node->children[!node->children[0]]);
	tree_discard(tree, HEAP_NODE, node, sizeof(*node));
}

static void radix_remove(struct tree *tree, const struct record *record)
{
	void **above;
	void **link = descend(tree, record, &above);
	struct radix_node *node = *link;

	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): @record is in the tree. */
	PUBLISH(node->run, chain_remove(node->run, record));
	splice_if_needless(tree, link);
	if (above)
		splice_if_needless(tree, above);
}

static void clear_node(const struct tree *tree, struct radix_node *node,
		       void (*drop)(void *ctx, struct record *chain), void *ctx)
{
	if (!node)
		return;
	if (node->run)
		drop(ctx, node->run);
	clear_node(tree, node->children[0], drop, ctx);
	clear_node(tree, node->children[1], drop, ctx);
	tree_discard(tree, HEAP_NODE, node, sizeof(*node));
}

static void radix_clear(struct tree *tree, void (*drop)(void *ctx, struct record *chain), void *ctx)
{
	struct radix_node *root = tree->root;

	PUBLISH(tree->root, NULL);
	clear_node(tree, root, drop, ctx);
}

const struct tree_ops radix_ops = {
	.longest = radix_longest,
	.longest_batch = radix_longest_batch,
	.walk = radix_walk,
	.insert = radix_insert,
	.remove = radix_remove,
	.clear = radix_clear,
	.visit = radix_visit,
	.trace = radix_trace,
	.verify = radix_verify,
};
