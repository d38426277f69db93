/* SPDX-License-Identifier: MIT */
/*
 * When an area or a range of codes is full, the live nodes are copied to a new view, in the shape
 * that they have, and the old view is retired whole. That changes every offset and may change
 * codes.
 *
 * Both calls return 0, -ENOMEM, or -EFBIG if the index needs a new plan as a whole.
 */
#ifndef FIB_FLAT_MOVE_H
#define FIB_FLAT_MOVE_H

#include "flat/node.h"

/* Make room for @more nodes. */
#define move_for_nodes FAMILY(move_for_nodes)
int move_for_nodes(struct flat *flat, const struct extent *more);

/* Give @value a code. With VALUE_ABSENT, this only fits the view to what it holds. */
#define move_for_value FAMILY(move_for_value)
int move_for_value(struct flat *flat, uint64_t value);

#endif
