/* SPDX-License-Identifier: MIT */
/*
 * The flat index as the table sees it: a lookup structure over the route store, told of every
 * change. flat/view.h has the picture. The writer lock covers every call.
 */
#ifndef FIB_FLAT_FLAT_H
#define FIB_FLAT_FLAT_H

#include <libfib/inspect.h>

#include "flat/codes.h"
#include "flat/plan.h"

/* Return: whether to go on. */
typedef bool item_fn(void *ctx, const struct item *item);

/* How the index reads the store: as one next hop for each prefix, with any change under way made.
 */
struct feed {
	/* Visit, in ascending order, the prefixes inside @key/@len and longer than it. */
	void (*inside)(const struct finder *store, uint64_t key, unsigned int len, item_fn *visit,
		       void *ctx);
	/* Whether there is surely none. */
	bool (*is_vacant)(const struct finder *store, uint64_t key, unsigned int len);
	/* The longest prefix that covers @key/@len. Without one, FIB_MISS at length 0. */
	struct item (*cover)(const struct finder *store, uint64_t key, unsigned int len);
};

/* Numbers of slots in the two areas of a view. */
struct extent {
	size_t wide, narrow;
};

struct flat {
	struct heap *heap;
	const struct feed *feed;
	const struct finder *store;
	const struct finder **published; /* the view's finder, or without a view the store's */
	int family;
	enum fib_simd simd;

	struct view *view;
	size_t view_size;
	struct extent used, capacity;
	struct codes codes;
	struct prices prices;
	unsigned int price_cuts;
	size_t planned_escapes; /* prefixes that the last full plan left to the store */
	ptrdiff_t new_escapes;	/* and how many more have been left to it since */
	uint32_t credit;	/* prefixes that may be planned again before they are due */
};

/* Resolve FIB_SIMD_AUTO. Return: 0, or -ENOTSUP if this CPU lacks the path. */
int fib__flat_choose_simd(enum fib_simd *simd);

/* What a change did to a prefix. The values are what it does to their number. */
enum flat_change { FLAT_GONE = -1, FLAT_CHANGED, FLAT_NEW };

/*
 * Follow a change to the prefix @item, whose value is its next hop unless it is gone.
 * Return: 0, or -ENOMEM with every answer as before. A prefix that is gone needs no memory.
 */
int fib__flat_update(struct flat *flat, const struct item *item, enum flat_change change);

/* Plan and build the whole index, for about @expected prefixes. Returns as above. */
int fib__flat_rebuild(struct flat *flat, size_t expected);

/* Leave every lookup to the store, until the next update or rebuild. */
void fib__flat_drop(struct flat *flat);

void fib__flat_read_stats(const struct flat *flat, struct fib_stats *stats);

/* Visit the nodes that a lookup passes. Sets @escapes if the store has the last word. */
int fib__flat_trace(const struct flat *flat, uint64_t key, fib_vertex_fn *visit, void *ctx,
		    bool *escapes);

/* Return: NULL, or the broken invariant. */
const char *fib__flat_verify(const struct flat *flat);

#endif
