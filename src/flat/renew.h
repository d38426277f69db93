/* SPDX-License-Identifier: MIT */
/*
 * Planning and building a large index anew, a slice with each change, so that none takes long.
 *
 *   survey   plan the store's subtrees one by one, and add up their costs, to choose a shape
 *   build    fill a successor of that shape, root slot by root slot, out of readers' sight
 *
 * The old index answers meanwhile, and the successor follows each change too. Whatever fails ends
 * the renewal, and leaves the old index as it is. If the changes stop, the heap's thread goes on.
 */
#ifndef FIB_FLAT_RENEW_H
#define FIB_FLAT_RENEW_H

#include "flat/node.h"

/* Follow a change that @flat has made. */
#define renew_follow FAMILY(renew_follow)
void renew_follow(struct flat *flat, const struct item *item, uint64_t before);

/* Do the next slice, if @flat is being renewed or wants to be. */
#define renew_step FAMILY(renew_step)
void renew_step(struct flat *flat);

/* What the successor takes, or 0 without one. */
#define renew_bytes FAMILY(renew_bytes)
size_t renew_bytes(const struct flat *flat);

#define renew_cancel FAMILY(renew_cancel)
void renew_cancel(struct flat *flat);

#endif
