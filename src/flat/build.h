/* SPDX-License-Identifier: MIT */
/* Building a subtree of the index from the store. index.h has the call that builds all of it. */
#ifndef FIB_FLAT_BUILD_H
#define FIB_FLAT_BUILD_H

#include "flat/node.h"

/*
 * Plan and build what lies under the slot that @parent has for @key, and publish it with one store.
 * Nodes may move. An empty slot needs no memory. Returns as move_for_nodes().
 */
#define flat_replan FAMILY(flat_replan)
int flat_replan(struct flat *flat, const struct node *parent, struct key key);

#endif
