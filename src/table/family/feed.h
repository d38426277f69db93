/* SPDX-License-Identifier: MIT */
/*
 * What the flat index knows of the store: for each destination, the next hop that it gives to a
 * lookup without a source, and whether it has source-specific routes.
 */
#ifndef FIB_TABLE_FAMILY_FEED_H
#define FIB_TABLE_FAMILY_FEED_H

#include "flat/index.h"
#include "table/family/store.h"

#define store_feed FAMILY(store_feed)
extern const struct feed store_feed;

/* That value for @run, which may be NULL, with the pending change made. */
#define feed_answer FAMILY(feed_answer)
uint64_t feed_answer(const struct fib_table *t, struct record *run);

/* Tell the index that the answer for @dst has gone from @before to @after. Return: 0 or -ENOMEM. */
#define feed_change FAMILY(feed_change)
int feed_change(struct fib_table *t, const struct fib_prefix *dst, uint64_t before, uint64_t after);

/* The same for a change that stands regardless. Without memory, lookups go to the store. */
#define feed_done_change FAMILY(feed_done_change)
void feed_done_change(struct fib_table *t, const struct fib_prefix *dst, uint64_t before,
		      uint64_t after);

#endif
