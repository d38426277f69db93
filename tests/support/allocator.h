/* SPDX-License-Identifier: MIT */
/*
 * An allocator that counts, fails on request, and aborts on a free that does not match its
 * allocation. It fills new and freed memory with junk. Any thread may use it.
 */
#ifndef SUPPORT_ALLOCATOR_H
#define SUPPORT_ALLOCATOR_H

#include <stdatomic.h>

#include <libfib/fib.h>

struct test_allocator {
	struct fib_allocator allocator; /* what libfib is given */
	atomic_size_t live_bytes, live_blocks;
	atomic_size_t peak_bytes,
		allocated_bytes;       /* the most that were live, and all there ever were */
	atomic_size_t calls, failures; /* allocations asked for, and those refused */
	atomic_size_t fail_from, fail_until;
	/* If set, each new block ends at a guard page, which catches even vector gathers. */
	bool guarded;
};

/* @a must not move afterwards. */
void test_allocator_init(struct test_allocator *a);

/* Let @successes more allocations succeed, then refuse one, or all. */
void test_allocator_fail_once(struct test_allocator *a, size_t successes);
void test_allocator_fail_from(struct test_allocator *a, size_t successes);

/* Stop refusing. Return: the refusals since the last call. */
size_t test_allocator_heal(struct test_allocator *a);

/* @size bytes that end where an unreadable page starts. */
void *guarded_alloc(size_t size);
void guarded_free(void *bytes, size_t size);

#endif
