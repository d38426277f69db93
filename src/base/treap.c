/* SPDX-License-Identifier: MIT */
/* A treap (Seidel and Aragon). A node's priority is a hash of its address, so it takes no room. */
#include "base/treap.h"

#include <stdbool.h>

#include "base/hash.h"

static uint32_t priority_of(const struct treap_node *node)
{
	return hash_finish(hash_word(0, (uintptr_t)node));
}

/* Whether @node comes before the place of @key and, among equal keys, of @address. */
static bool precedes(const struct treap_node *node, const struct treap_key *key, uintptr_t address)
{
	if (node->key.high != key->high)
		return node->key.high < key->high;
	if (node->key.middle != key->middle)
		return node->key.middle < key->middle;
	return node->key.low != key->low ? node->key.low < key->low : (uintptr_t)node < address;
}

void fib__treap_insert(struct treap *treap, struct treap_node *node, struct treap_key key)
{
	const uint32_t priority = priority_of(node);
	struct treap_node **link = &treap->root;
	while (*link && priority_of(*link) > priority)
		link = &(*link)->children[precedes(*link, &key, (uintptr_t)node)];

	/* The subtree that was here splits into the node's two children. */
	struct treap_node *rest = *link, **ends[2] = {&node->children[0], &node->children[1]};
	while (rest) {
		const bool is_before = precedes(rest, &key, (uintptr_t)node);
		*ends[!is_before] = rest;
		ends[!is_before] = &rest->children[is_before];
		rest = rest->children[is_before];
	}
	*ends[0] = *ends[1] = NULL;
	node->key = key;
	*link = node;
}

void fib__treap_remove(struct treap *treap, const struct treap_node *node)
{
	struct treap_node **link = &treap->root;
	while (*link != node)
		link = &(*link)->children[precedes(*link, &node->key, (uintptr_t)node)];

	struct treap_node *sides[2] = {node->children[0], node->children[1]};
	while (sides[0] && sides[1]) {
		const bool top = priority_of(sides[1]) > priority_of(sides[0]);
		*link = sides[top];
		link = &sides[top]->children[!top];
		sides[top] = *link;
	}
	*link = sides[0] ? sides[0] : sides[1];
}

/* The nearest node on one side of a place. */
static struct treap_node *nearest(const struct treap *treap, const struct treap_key *key,
				  uintptr_t address, bool before)
{
	struct treap_node *found = NULL;
	for (struct treap_node *node = treap->root; node;) {
		const bool is_before = precedes(node, key, address);
		found = is_before == before ? node : found;
		node = node->children[is_before];
	}
	return found;
}

struct treap_node *fib__treap_from(const struct treap *treap, struct treap_key key)
{
	return nearest(treap, &key, 0, false);
}

struct treap_node *fib__treap_before(const struct treap *treap, struct treap_key key)
{
	return nearest(treap, &key, 0, true);
}

struct treap_node *fib__treap_next(const struct treap *treap, const struct treap_node *node)
{
	return nearest(treap, &node->key, (uintptr_t)node + 1, false);
}

struct treap_node *fib__treap_within(const struct treap *treap, struct treap_key first,
				     struct treap_key last)
{
	struct treap_node *node = fib__treap_from(treap, first);
	return node && precedes(node, &last, UINTPTR_MAX) ? node : NULL;
}
