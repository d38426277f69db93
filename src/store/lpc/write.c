/* SPDX-License-Identifier: MIT */
/* What the writer does with the LPC-trie: insert, remove and clear. */
#include <errno.h>

#include "store/lpc/lpc.h"
#include "store/lpc/node.h"

/* The nodes above a key's slot, from the root down. */
struct ancestors {
	struct lpc_node *nodes[KEY_BITS];
	unsigned int depth;
	struct key key;
};

/* Return: the key's leaf, or what is in its way: nothing, another leaf, or a node it is not in. */
static void *descend(const struct tree *tree, struct key key, struct ancestors *path)
{
	void *slot = tree->root;

	path->depth = 0;
	path->key = key;
	while (holds_node(slot) &&
	       key_shared(slot_node(slot)->key, key) >= slot_node(slot)->start) {
		struct lpc_node *node = slot_node(slot);

		path->nodes[path->depth++] = node;
		slot = node->slots[node_index(node, key)];
	}
	return slot;
}

/* Store @slot at the end of @path. */
static void put(struct tree *tree, const struct ancestors *path, void *slot)
{
	if (!path->depth) {
		PUBLISH(tree->root, slot);
		return;
	}

	struct lpc_node *parent = path->nodes[path->depth - 1];
	node_put(parent, node_index(parent, path->key), slot);
}

/* Resize the node at the end of @path, and then every ancestor. */
static void rebalance(struct tree *tree, struct ancestors *path)
{
	while (path->depth) {
		struct lpc_node *node = path->nodes[--path->depth];
		const bool is_root = !path->depth;

		if (!should_inflate(node, is_root) && !should_halve(node, is_root) &&
		    !should_collapse(node))
			continue;
		if (is_root) {
			PUBLISH(tree->root, lpc_resize(tree, node, true));
			continue;
		}

		/* Counted by hand, because in a private tree the resize frees the old child. */
		struct lpc_node *parent = path->nodes[path->depth - 1];
		parent->full -= is_full_child(parent, node_slot(node));
		void *slot = lpc_resize(tree, node, false);
		parent->full += is_full_child(parent, slot);
		parent->occupied -= !slot;
		PUBLISH(parent->slots[node_index(parent, path->key)], slot);
	}
}

static int lpc_insert(struct tree *tree, struct record *record, struct record **run)
{
	struct ancestors path;
	void *slot = descend(tree, record->key, &path);
	const unsigned int shared = slot ? key_shared(slot_key(slot), record->key) : KEY_BITS;
	const bool has_leaf = slot && shared == KEY_BITS;
	struct record *chain = chain_insert(has_leaf ? slot : NULL, record);
	if (!chain)
		return -EEXIST;

	if (shared < KEY_BITS) {
		struct lpc_node *joint = lpc_join(tree, slot, chain, shared);
		if (!joint)
			return -ENOMEM;
		joint->state = NODE_PUBLISHED;
		put(tree, &path, node_slot(joint));
		path.nodes[path.depth++] = joint;
	} else {
		put(tree, &path, chain);
	}
	for (unsigned int i = path.depth; i-- > 0;)
		if (path.nodes[i]->shortest > record->len)
			PUBLISH(path.nodes[i]->shortest, record->len);
	if (!has_leaf)
		rebalance(tree, &path);
	*run = chain_seek(chain, record->len);
	return 0;
}

static void lpc_remove(struct tree *tree, const struct record *record)
{
	struct ancestors path;
	struct record *chain = chain_remove(descend(tree, record->key, &path), record);

	put(tree, &path, chain);
	if (!chain)
		rebalance(tree, &path);
}

void lpc_clear_slot(const struct tree *tree, void *slot,
		    void (*drop)(void *ctx, struct record *chain), void *ctx)
{
	if (!holds_node(slot)) {
		if (slot && drop)
			drop(ctx, slot);
		return;
	}

	struct lpc_node *node = slot_node(slot);
	for (uint32_t i = 0; i < node_slot_count(node); i++)
		lpc_clear_slot(tree, node->slots[i], drop, ctx);
	tree_discard(tree, HEAP_NODE, node, node_size(node->bits));
}

static void lpc_clear(struct tree *tree, void (*drop)(void *ctx, struct record *chain), void *ctx)
{
	void *root = tree->root;

	PUBLISH(tree->root, NULL);
	lpc_clear_slot(tree, root, drop, ctx);
}

const struct tree_ops lpc_ops = {
	.longest = lpc_longest,
	.longest_batch = lpc_longest_batch,
	.walk = lpc_walk,
	.insert = lpc_insert,
	.remove = lpc_remove,
	.clear = lpc_clear,
	.visit = lpc_visit,
	.trace = lpc_trace,
	.verify = lpc_verify,
};
