/* SPDX-License-Identifier: MIT */
/*
 * An ordered multiset of nodes that are embedded in their objects, for writers only. No call
 * allocates, and each takes logarithmic time. Nodes of equal keys are ordered by address.
 */
#ifndef FIB_BASE_TREAP_H
#define FIB_BASE_TREAP_H

#include "base/compiler.h"

struct treap_key {
	uint64_t high, middle, low;
};

struct treap_node {
	struct treap_node *children[2];
	struct treap_key key; /* it may change in place if that leaves the order as it is */
};

struct treap {
	struct treap_node *root;
};

void fib__treap_insert(struct treap *treap, struct treap_node *node, struct treap_key key);
void fib__treap_remove(struct treap *treap, const struct treap_node *node);

/* The first node that is not before @key, or NULL. */
struct treap_node *fib__treap_from(const struct treap *treap, struct treap_key key);

/* The last node that is before @key, or NULL. */
struct treap_node *fib__treap_before(const struct treap *treap, struct treap_key key);

struct treap_node *fib__treap_next(const struct treap *treap, const struct treap_node *node);

/* The first node whose key is from @first to @last, or NULL. */
struct treap_node *fib__treap_within(const struct treap *treap, struct treap_key first,
				     struct treap_key last);

#endif
