/* SPDX-License-Identifier: MIT */
/* Following one change in one index. */
#ifndef FIB_FLAT_CHANGE_H
#define FIB_FLAT_CHANGE_H

#include "flat/node.h"

/* A result beside 0 and the errors: the whole index was built anew, with the change made. */
enum { REBUILT = 1 };

/*
 * As flat_update(), for an index that has a view. Unless @is_built, the root slot of the prefix has
 * nothing under it yet, so the change is only counted. Return: 0, REBUILT or -ENOMEM.
 */
#define change_prefix FAMILY(change_prefix)
int change_prefix(struct flat *flat, const struct item *item, uint64_t before, bool is_built);

#endif
