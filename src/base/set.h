/* SPDX-License-Identifier: MIT */
/*
 * A hash set of objects, open-addressed. Readers may search it while the writer changes it. Only
 * fib__set_reserve() allocates or moves anything, so objects can be removed during a walk.
 */
#ifndef FIB_BASE_SET_H
#define FIB_BASE_SET_H

#include "base/heap.h"

/* The pool takes a page for each size, so a router's many kinds of object share a few. */
ALWAYS_INLINE size_t object_size(size_t size)
{
	return ROUND_UP(MAX(size, (size_t)1), 96);
}

/* Embedded in each object. A set whose keys are 32-bit numbers needs no other comparison. */
struct set_node {
	uint32_t key;
};

struct set_slots {
	uint32_t mask;
	struct set_node *nodes[];
};

struct set {
	struct set_slots *slots;
	uint32_t count;
	uint32_t used; /* slots that hold a node or a tombstone */
};

typedef bool set_match_fn(const struct set_node *node, const void *wanted);

/* The node with @key that @match, unless NULL, accepts. */
struct set_node *fib__set_find(const struct set *set, uint32_t key, set_match_fn *match,
			       const void *wanted);

/* Make room for one more node. Return: 0 or -ENOMEM. */
int fib__set_reserve(struct set *set, struct heap *heap);

void fib__set_insert(struct set *set, struct set_node *node);
void fib__set_remove(struct set *set, const struct set_node *node);

/* The next node from *@position, which starts at 0; NULL at the end. */
struct set_node *fib__set_next(const struct set *set, size_t *position);

/* Visit the nodes by ascending key. Return: 0, -ENOMEM, or what @visit returned. */
int fib__set_each(const struct set *set, struct heap *heap,
		  int (*visit)(const struct set_node *node, void *ctx), void *ctx);

void fib__set_destroy(struct set *set, struct heap *heap);

#endif
