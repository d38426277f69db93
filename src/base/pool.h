/* SPDX-License-Identifier: MIT */
/*
 * Small objects, packed without headers into pages of one size each.
 *
 *   chunk   | page | page | page | ... |      taken from the allocator, given back when idle
 *   page    | header | object | object | ... |
 *
 * A retired object is a bit in its page's header, so retiring needs no memory and leaves the
 * object intact for readers.
 */
#ifndef FIB_BASE_POOL_H
#define FIB_BASE_POOL_H

#include "base/allocator.h"

enum {
	POOL_GRAIN = 8,
	POOL_MIN_OBJECT = 16,
	POOL_MAX_OBJECT = 288, /* an IPv6 LPC node of 32 slots */
	POOL_GENERATIONS = 2,
};

struct pool {
	/* Pages with room, by whether their objects are reported when freed, and by size. */
	struct page *open[2][POOL_MAX_OBJECT / POOL_GRAIN + 1];
	struct page *idle;
	struct page *retired[POOL_GENERATIONS];
	size_t bytes;
	size_t expected_bytes; /* what the owner is about to fill, so that chunks start large */
};

/* @size is a multiple of POOL_GRAIN, from POOL_MIN_OBJECT to POOL_MAX_OBJECT. */
void *fib__pool_alloc(struct pool *pool, const struct fib_allocator *allocator, size_t size,
		      bool is_reported);
void fib__pool_free(struct pool *pool, const struct fib_allocator *allocator, void *object);
void fib__pool_retire(struct pool *pool, void *object, unsigned int generation);

typedef void pool_report_fn(void *ctx, const void *object);

/*
 * Free a generation's objects. Those allocated as reported go to @report first, or stay if it is
 * NULL. Return: the bytes of those freed.
 */
size_t fib__pool_drain(struct pool *pool, const struct fib_allocator *allocator,
		       unsigned int generation, pool_report_fn *report, void *ctx);

#endif
