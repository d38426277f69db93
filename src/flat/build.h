/* SPDX-License-Identifier: MIT */
/* Building the index, or a subtree of it, from the store. */
#ifndef FIB_FLAT_BUILD_H
#define FIB_FLAT_BUILD_H

#include "flat/node.h"

/*
 * Plan and build what lies under the slot that @parent has for @key, and publish it with one store.
 * Nodes may move. An empty slot needs no memory.
 * Return: the number of its prefixes, -E2BIG if that is over @most, or as move_for_nodes().
 */
#define flat_replan FAMILY(flat_replan)
ptrdiff_t flat_replan(struct flat *flat, const struct node *parent, struct key key, size_t most);

/* Plan and build the whole index, for about @expected prefixes. Return: 0 or -ENOMEM. */
#define build_whole FAMILY(build_whole)
int build_whole(struct flat *flat, size_t expected);

/* Make the placed @node one that is to hold @count prefixes, with the code @cover in each slot. */
#define build_empty_node FAMILY(build_empty_node)
void build_empty_node(const struct flat *flat, const struct node *node, size_t count,
		      uint32_t cover);

#endif
