/* SPDX-License-Identifier: MIT */
/* What the table asks of its flat index. node.h has the picture. */
#ifndef FIB_FLAT_INDEX_H
#define FIB_FLAT_INDEX_H

#include <libfib/inspect.h>

#include "flat/feed.h"
#include "flat/flat.h"

/*
 * Follow the prefix of @item from the value @before to that of @item.
 * Return: 0, or -ENOMEM with every answer as before. A prefix that is gone needs no memory.
 */
#define flat_update FAMILY(flat_update)
int flat_update(struct flat *flat, const struct item *item, uint64_t before);

/* Plan and build the whole index, for about @expected prefixes. Returns as above. */
#define flat_rebuild FAMILY(flat_rebuild)
int flat_rebuild(struct flat *flat, size_t expected);

/*
 * Go on with a renewal, or build an index that was given up. Nothing is lost if that fails.
 * Return: the bytes of an index that is being built beside the one in use.
 */
#define flat_maintain FAMILY(flat_maintain)
size_t flat_maintain(struct flat *flat, size_t expected);

/* Leave every lookup to the store, until the next update or rebuild. */
#define flat_drop FAMILY(flat_drop)
void flat_drop(struct flat *flat);

#define flat_read_stats FAMILY(flat_read_stats)
void flat_read_stats(const struct flat *flat, struct fib_stats *stats);

/* Visit the nodes that a lookup passes. Sets @asks_store if the store has the last word. */
#define flat_trace FAMILY(flat_trace)
int flat_trace(const struct flat *flat, struct key key, bool has_source, fib_vertex_fn *visit,
	       void *ctx, bool *asks_store);

/* Return: NULL, or the broken invariant. */
#define flat_verify FAMILY(flat_verify)
const char *flat_verify(const struct flat *flat);

#endif
