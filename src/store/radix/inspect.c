/* SPDX-License-Identifier: MIT */
/* The radix tree's vertices and invariants. The writer lock is held. */
#include "store/radix/node.h"

/* The tree's top as Linux has it: a node for /0, in use or not. */
static struct radix_node permanent_root(const struct tree *tree)
{
	struct radix_node *top = tree->root;
	struct radix_node root = {0};

	if (top && !top->len)
		return *top;
	if (top)
		root.children[node_side(&root, top->key)] = top;
	return root;
}

/* The vertex of @node under @parent, or with no @parent, that of @tree's permanent root. */
static struct fib_vertex vertex_of(const struct tree *tree, const struct radix_node *node,
				   const struct fib_vertex *parent)
{
	return (struct fib_vertex){
		.kind = FIB_VERTEX_RADIX_NODE,
		.id = parent ? (uintptr_t)node : (uintptr_t)tree,
		.parent = parent ? parent->id : 0,
		.slot = parent ? key_bits(node->key, parent->prefix.len, 1) : 0,
		.depth = parent ? parent->depth + 1 : 0,
		.bits = 1,
		.children = (uint32_t)(node->children[0] != NULL) + (node->children[1] != NULL),
		.prefix = key_to_prefix(node->key, node->len),
	};
}

static int visit_node(const struct tree *tree, const struct radix_node *node,
		      const struct fib_vertex *parent, tree_vertex_fn *visit, void *ctx)
{
	const struct fib_vertex vertex = vertex_of(tree, node, parent);
	int result = visit(ctx, &vertex, node->run);

	for (int side = 0; !result && side < 2; side++)
		if (node->children[side])
			result = visit_node(tree, node->children[side], &vertex, visit, ctx);
	return result;
}

int radix_visit(const struct tree *tree, tree_vertex_fn *visit, void *ctx)
{
	const struct radix_node root = permanent_root(tree);

	return visit_node(tree, &root, NULL, visit, ctx);
}

int radix_trace(const struct tree *tree, struct key key, unsigned int max_len,
		tree_vertex_fn *visit, void *ctx)
{
	const struct radix_node root = permanent_root(tree);
	const struct radix_node *node = &root;
	struct fib_vertex vertex = vertex_of(tree, node, NULL);

	for (;;) {
		const int result = visit(ctx, &vertex, node->run);

		node = node_covers(node, key, max_len) ? node_child(node, key) : NULL;
		if (result || !node)
			return result;
		vertex = vertex_of(tree, node, &vertex);
	}
}

static const char *verify_node(const struct radix_node *node)
{
	if (!key_equals(node->key, key_first(node->key, node->len)))
		return "radix: a node has bits past its length";
	if (!node->run && (!node->children[0] || !node->children[1]))
		return "radix: a glue node has fewer than two children";
	for (const struct record *record = node->run; record; record = record->next)
		if (record->len != node->len || !key_equals(record->key, node->key))
			return "radix: a route hangs on the wrong node";
	for (uint32_t side = 0; side < 2; side++) {
		const struct radix_node *child = node->children[side];

		if (!child)
			continue;
		if (child->len <= node->len || !node_covers(node, child->key, child->len) ||
		    node_side(node, child->key) != side)
			return "radix: a child is on the wrong branch";

		const char *fault = verify_node(child);
		if (fault)
			return fault;
	}
	return NULL;
}

const char *radix_verify(const struct tree *tree)
{
	return tree->root ? verify_node(tree->root) : NULL;
}
