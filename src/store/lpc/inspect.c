/* SPDX-License-Identifier: MIT */
/* The LPC-trie's vertices and invariants. The writer lock is held. */
#include "store/lpc/lpc.h"
#include "store/lpc/search.h"

/* Fill in the vertex for an occupied slot, which hangs under @parent at @depth, and report it. */
static int report(void *slot, struct lpc_node *parent, uint32_t depth, tree_vertex_fn *visit,
		  void *ctx)
{
	struct record *chain = holds_node(slot) ? NULL : slot;
	struct fib_vertex vertex = {
		.kind = chain ? FIB_VERTEX_LPC_LEAF : FIB_VERTEX_LPC_NODE,
		.id = (uintptr_t)slot,
		.parent = parent ? (uintptr_t)node_slot(parent) : 0,
		.slot = parent ? node_index(parent, slot_key(slot)) : 0,
		.depth = depth,
		.prefix =
			key_to_prefix(slot_key(slot), chain ? chain->len : slot_node(slot)->start),
	};

	if (!chain) {
		vertex.bits = slot_node(slot)->bits;
		vertex.children = slot_node(slot)->occupied;
	}
	return visit(ctx, &vertex, chain);
}

static int visit_slot(void *slot, struct lpc_node *parent, uint32_t depth, tree_vertex_fn *visit,
		      void *ctx)
{
	if (!slot)
		return 0;

	int result = report(slot, parent, depth, visit, ctx);
	if (!holds_node(slot))
		return result;

	struct lpc_node *node = slot_node(slot);
	for (uint32_t i = 0; !result && i < node_slot_count(node); i++)
		result = visit_slot(node->slots[i], node, depth + 1, visit, ctx);
	return result;
}

int lpc_visit(const struct tree *tree, tree_vertex_fn *visit, void *ctx)
{
	return visit_slot(tree->root, NULL, 0, visit, ctx);
}

/* Report a slot that a search stands on, which knows neither its parent nor its depth. */
static int report_found(const struct tree *tree, void *slot, tree_vertex_fn *visit, void *ctx)
{
	struct lpc_node *parent = NULL;
	uint32_t depth = 0;

	if (!slot)
		return 0;
	for (void *at = tree->root; at != slot; depth++) {
		parent = slot_node(at);
		at = parent->slots[node_index(parent, slot_key(slot))];
	}
	return report(slot, parent, depth, visit, ctx);
}

int lpc_trace(const struct tree *tree, struct key key, unsigned int max_len, tree_vertex_fn *visit,
	      void *ctx)
{
	struct search search;
	bool is_retracing = false; /* going down a second time, only to find the forks again */

	search_start(&search, tree, key, max_len);
	for (;;) {
		const int result = is_retracing ? 0 : report_found(tree, search.slot, visit, ctx);
		if (result)
			return result;
		if (holds_node(search.slot)) {
			search_descend(&search);
			continue;
		}
		is_retracing = !search.fork;
		if (search_match(&search) || !search_back_up(&search, tree))
			return 0;
	}
}

static const char *verify_node(const struct lpc_node *node)
{
	uint32_t occupied = 0;
	uint32_t full = 0;

	if (!node->bits || node_end(node) > KEY_BITS || node->state >= NODE_UNSEEN ||
	    !key_equals(node->key, key_first(node->key, node->start)))
		return "lpc: a node's header is malformed";
	for (uint32_t i = 0; i < node_slot_count(node); i++) {
		void *child = node->slots[i];

		if (!child)
			continue;
		occupied++;
		full += is_full_child(node, child);
		if (key_shared(slot_key(child), node->key) < node->start ||
		    node_index(node, slot_key(child)) != i)
			return "lpc: a child is in the wrong slot";
		if (slot_shortest(child) < node->shortest)
			return "lpc: a node hides a short prefix from backtracking";
		if (!holds_node(child))
			continue;
		if (slot_node(child)->start < node_end(node))
			return "lpc: a child indexes bits of its parent";

		const char *fault = verify_node(slot_node(child));
		if (fault)
			return fault;
	}
	return occupied == node->occupied && full == node->full ? NULL
								: "lpc: a node miscounts its slots";
}

const char *lpc_verify(const struct tree *tree)
{
	return holds_node(tree->root) ? verify_node(slot_node(tree->root)) : NULL;
}
