/* SPDX-License-Identifier: MIT */
/* Blocks from a `struct fib_allocator`. Those of a huge page or more ask for huge pages. */
#ifndef FIB_BASE_ALLOCATOR_H
#define FIB_BASE_ALLOCATOR_H

#include <libfib/fib.h>

#define HUGE_PAGE ((size_t)2 << 20)

/* The allocator behind a NULL `struct fib_allocator *`. */
extern const struct fib_allocator fib__default_allocator;

void *fib__block_take(const struct fib_allocator *allocator, size_t size, size_t align);
void fib__block_give(const struct fib_allocator *allocator, void *block, size_t size, size_t align);

/* What such a block counts as. */
size_t fib__block_bytes(const struct fib_allocator *allocator, size_t size, size_t align);

#endif
