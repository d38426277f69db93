/* SPDX-License-Identifier: MIT */
/* The shapes of keyed nodes, which hold host routes and other prefixes that are far apart. */
#ifndef FIB_FLAT_KEYED_H
#define FIB_FLAT_KEYED_H

#include "flat/node.h"

/* Make the place @node a keyed node for the sorted @items that lie under it. */
#define keyed_choose_shape FAMILY(keyed_choose_shape)
void keyed_choose_shape(struct node *node, const struct item *items, size_t count);

/*
 * The last node of @descent is keyed, has a census, and does not take @item. Put a node above it
 * that does. Nodes may move. Returns as move_for_nodes().
 */
#define keyed_fork FAMILY(keyed_fork)
int keyed_fork(struct flat *flat, struct descent *descent, const struct item *item);

#endif
