/* SPDX-License-Identifier: MIT */
/*
 * The space of a view. Nodes are appended to its areas and never freed one by one, so a reader may
 * stay in a replaced node for as long as it likes. When an area is full, the live nodes are copied
 * to a new view, and the old one is retired whole.
 */
#ifndef FIB_FLAT_SPACE_H
#define FIB_FLAT_SPACE_H

#include "flat/node.h"

/* Whether so many slots are within the budget for @prefixes, times @tolerance. */
bool fib__space_affords(const struct codes *codes, struct extent nodes, size_t prefixes,
			float tolerance);

/*
 * Give @next, a copy of the index with its codes set, a new view with room for @nodes and some to
 * spare, and with @root placed in it. Return: 0 or -ENOMEM.
 */
int fib__space_open(struct flat *next, struct extent nodes, struct node *root);

/* Let readers switch to the finished view of @next, and make it the index. */
void fib__space_publish(struct flat *flat, const struct flat *next);

/* Make room for @more slots, which may move every node. Returns as fib__flat_replan(). */
int fib__space_reserve(struct flat *flat, struct extent more);

#endif
