/* SPDX-License-Identifier: MIT */
/*
 * What the flat index knows of the store: for each destination, the next hop that it gives to a
 * lookup without a source. A destination that gives none is not in the index.
 */
#ifndef FIB_TABLE_FAMILY_FEED_H
#define FIB_TABLE_FAMILY_FEED_H

#include "table/family/store.h"

#define store_feed FAMILY(store_feed)
extern const struct feed store_feed;

/* That next hop for @run, which may be NULL, with the pending change made; or FIB_MISS. */
#define feed_answer FAMILY(feed_answer)
uint32_t feed_answer(const struct fib_table *t, struct record *run);

/* Tell the index that the answer for @dst has gone from @before to @after. Return: 0 or -ENOMEM. */
#define feed_change FAMILY(feed_change)
int feed_change(struct fib_table *t, const struct fib_prefix *dst, uint32_t before, uint32_t after);

/* The same for a change that stands regardless. Without memory, lookups go to the store. */
#define feed_done_change FAMILY(feed_done_change)
void feed_done_change(struct fib_table *t, const struct fib_prefix *dst, uint32_t before,
		      uint32_t after);

#endif
