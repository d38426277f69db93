/* SPDX-License-Identifier: MIT */
/* Inflating, halving and collapsing LPC nodes, in the order that gives Linux's exact shape. */
#include "store/lpc/node.h"

enum {
	MAX_STEPS = 10, /* Linux's allowance of inflations or halvings for one resize */
	/* For bounds_resizes. Copying a slot reads its child, so this takes about a millisecond. */
	MAX_INFLATED_SLOTS = 1 << 16,
};

struct lpc_node *lpc_node_new(const struct tree *tree, struct key key, unsigned int start,
			      unsigned int bits)
{
	struct lpc_node *node = fib__alloc(tree->heap, HEAP_NODE, node_size(bits));
	if (!node)
		return NULL;

	memset(node, 0, node_size(bits));
	node->key = key_first(key, start);
	node->start = (uint8_t)start;
	node->bits = (uint8_t)bits;
	node->shortest = KEY_BITS;
	node->state = NODE_NEW;
	return node;
}

static void node_discard(const struct tree *tree, struct lpc_node *node)
{
	if (node->state >= NODE_UNSEEN)
		fib__free(tree->heap, HEAP_NODE, node, node_size(node->bits));
	else
		tree_discard(tree, HEAP_NODE, node, node_size(node->bits));
}

/* Give up a half-made replacement, with the children that were made for it. */
static void abandon(const struct tree *tree, struct lpc_node *node)
{
	for (uint32_t i = 0; i < node_slot_count(node); i++)
		if (holds_node(node->slots[i]) && slot_node(node->slots[i])->state == NODE_NEW)
			node_discard(tree, slot_node(node->slots[i]));
	node_discard(tree, node);
}

struct lpc_node *lpc_join(const struct tree *tree, void *a, void *b, unsigned int bit)
{
	struct lpc_node *node = lpc_node_new(tree, slot_key(a), bit, 1);
	if (!node)
		return NULL;

	const uint32_t side = node_index(node, slot_key(a));
	node_adopt(node, side, a);
	node_adopt(node, !side, b);
	return node;
}

/* Put the lower or upper half of the full child @child in a slot of @doubled. */
static bool adopt_half(const struct tree *tree, struct lpc_node *doubled, uint32_t index,
		       const struct lpc_node *child)
{
	const uint32_t count = node_slot_count(child) / 2;
	const uint32_t first = index % 2 * count;

	if (child->bits == 1) {
		node_adopt(doubled, index, child->slots[first]);
		return true;
	}

	const struct key key = first ? key_with_bits(child->key, child->start + 1U, 1) : child->key;
	struct lpc_node *half = lpc_node_new(tree, key, child->start + 1U, child->bits - 1U);
	if (!half)
		return false;
	for (uint32_t i = 0; i < count; i++) {
		prefetch_ahead(child, first + i);
		node_adopt(half, i, child->slots[first + i]);
	}
	node_adopt(doubled, index, node_slot(half));
	return true;
}

static bool is_too_costly(const struct lpc_node *node)
{
	size_t slots = node_slot_count(node);

	for (uint32_t i = 0; slots <= MAX_INFLATED_SLOTS && i < node_slot_count(node); i++) {
		prefetch_ahead(node, i);
		if (is_full_child(node, node->slots[i]))
			slots += node_slot_count(slot_node(node->slots[i]));
	}
	return slots > MAX_INFLATED_SLOTS;
}

static struct lpc_node *inflate(const struct tree *tree, struct lpc_node *node)
{
	if (tree->bounds_resizes && is_too_costly(node)) {
		node->state = node->state == NODE_PUBLISHED ? NODE_TOO_COSTLY : node->state;
		return NULL;
	}

	struct lpc_node *doubled = lpc_node_new(tree, node->key, node->start, node->bits + 1U);
	if (!doubled)
		return NULL;

	for (uint32_t i = 0; i < node_slot_count(node); i++) {
		void *child = node->slots[i];

		prefetch_ahead(node, i);
		if (!is_full_child(node, child)) {
			if (child)
				node_adopt(doubled, node_index(doubled, slot_key(child)), child);
		} else if (!adopt_half(tree, doubled, 2 * i, slot_node(child)) ||
			   !adopt_half(tree, doubled, 2 * i + 1, slot_node(child))) {
			abandon(tree, doubled);
			return NULL;
		}
	}
	for (uint32_t i = 0; i < node_slot_count(node); i++)
		if (is_full_child(node, node->slots[i]))
			node_discard(tree, slot_node(node->slots[i]));
	return doubled;
}

static struct lpc_node *halve(const struct tree *tree, const struct lpc_node *node)
{
	struct lpc_node *halved = lpc_node_new(tree, node->key, node->start, node->bits - 1U);
	if (!halved)
		return NULL;

	for (uint32_t i = 0; i < node_slot_count(halved); i++) {
		void *const *pair = &node->slots[(size_t)i * 2];

		if (!pair[0] || !pair[1]) {
			node_adopt(halved, i, pair[0] ? pair[0] : pair[1]);
			continue;
		}

		struct lpc_node *joint = lpc_join(tree, pair[0], pair[1], node_end(halved));
		if (!joint) {
			abandon(tree, halved);
			return NULL;
		}
		node_adopt(halved, i, node_slot(joint));
	}
	return halved;
}

static void *resize(const struct tree *tree, struct lpc_node *node, bool is_root);

/* Let @successor stand for @node. Resizing its full children removes the thin halves of splits. */
static struct lpc_node *succeed(const struct tree *tree, struct lpc_node *node,
				struct lpc_node *successor)
{
	node_discard(tree, node);
	for (uint32_t i = 0; i < node_slot_count(successor); i++) {
		void *child = successor->slots[i];

		if (!is_full_child(successor, child))
			continue;
		node_put(successor, i, NULL);
		node_put(successor, i, resize(tree, slot_node(child), false));
	}
	return successor;
}

static void *collapse(const struct tree *tree, struct lpc_node *node)
{
	void *child = NULL;

	for (uint32_t i = 0; !child && i < node_slot_count(node); i++)
		child = node->slots[i];
	node_discard(tree, node);
	return child;
}

static void *resize(const struct tree *tree, struct lpc_node *node, bool is_root)
{
	struct lpc_node *next;
	int steps = 0;

	for (; steps < MAX_STEPS && should_inflate(node, is_root) && (next = inflate(tree, node));
	     steps++)
		node = succeed(tree, node, next);
	if (!steps) {
		for (;
		     steps < MAX_STEPS && should_halve(node, is_root) && (next = halve(tree, node));
		     steps++)
			node = succeed(tree, node, next);
		if (should_collapse(node))
			return collapse(tree, node);
	}
	if (node->state == NODE_NEW)
		node->state = NODE_UNSEEN;
	return node_slot(node);
}

static void mark_published(void *slot)
{
	if (!holds_node(slot) || slot_node(slot)->state < NODE_UNSEEN)
		return;

	struct lpc_node *node = slot_node(slot);
	node->state = NODE_PUBLISHED;
	for (uint32_t i = 0; i < node_slot_count(node); i++)
		mark_published(node->slots[i]);
}

void *lpc_resize(const struct tree *tree, struct lpc_node *node, bool is_root)
{
	void *slot = resize(tree, node, is_root);

	mark_published(slot);
	return slot;
}
