/* SPDX-License-Identifier: MIT */
/* Rewriting in place the slots that a prefix answers for, one atomic store each. */
#ifndef FIB_FLAT_PAINT_H
#define FIB_FLAT_PAINT_H

#include "flat/node.h"

/*
 * Give the value of @answer to every address of the prefix @item that no longer prefix covers.
 * @item ends in @node. @answer is the same prefix if it is new, or its cover if it is gone. With
 * NULL, the prefix has only changed its value.
 */
#define flat_paint FAMILY(flat_paint)
void flat_paint(const struct flat *flat, const struct node *node, const struct item *item,
		const struct item *answer);

#endif
