/* SPDX-License-Identifier: MIT */
/* The counting and failing allocator. A header before each block records how it was asked for. */
#include "support/allocator.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define JUNK 0xa5

struct header {
	const struct test_allocator *owner;
	size_t size, align;
	bool guarded;
};

static void require(bool condition, const char *claim)
{
	if (condition)
		return;
	fprintf(stderr, "test allocator: expected %s\n", claim);
	abort();
}

/* @unit is a power of two. */
static size_t round_up(size_t n, size_t unit)
{
	return (n + unit - 1) & ~(unit - 1);
}

static char *guarded_alloc_aligned(size_t size, size_t align)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	size_t unit = align > page ? align : page;
	size_t span = round_up(size, page);
	char *map = mmap(NULL, span + unit, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	require(map != MAP_FAILED, "mmap to succeed");
	size_t lead = round_up((uintptr_t)map, unit) - (uintptr_t)map;
	/* Keep the block and one page after it. An empty munmap fails, harmlessly. */
	munmap(map, lead);
	munmap(map + lead + span + page, unit - page - lead);
	require(!span || mprotect(map + lead, span, PROT_READ | PROT_WRITE) == 0,
		"mprotect to succeed");
	return map + lead + (span - size) / align * align;
}

void *guarded_alloc(size_t size)
{
	return guarded_alloc_aligned(size, 1);
}

void guarded_free(void *bytes, size_t size)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	munmap((char *)bytes - (uintptr_t)bytes % page, round_up(size, page) + page);
}

static void *counted_alloc(void *ctx, size_t size, size_t align)
{
	struct test_allocator *a = ctx;
	require(size > 0 && align >= sizeof(void *) && !(align & (align - 1)), "a valid request");
	size_t call = a->calls++;
	if (call >= a->fail_from && call < a->fail_until) {
		a->failures++;
		return NULL;
	}
	size_t lead = round_up(sizeof(struct header), align);
	void *block = NULL;
	if (a->guarded)
		block = guarded_alloc_aligned(lead + size, align);
	else
		require(posix_memalign(&block, align, lead + size) == 0, "memory");
	struct header *header = (struct header *)((char *)block + lead) - 1;
	*header = (struct header){a, size, align, a->guarded};
	const size_t live_bytes = atomic_fetch_add(&a->live_bytes, size) + size;
	if (live_bytes > a->peak_bytes)
		a->peak_bytes = live_bytes;
	a->allocated_bytes += size;
	a->live_blocks++;
	return memset(header + 1, JUNK, size);
}

static void counted_free(void *ctx, void *ptr, size_t size, size_t align)
{
	struct test_allocator *a = ctx;
	struct header *header = (struct header *)ptr - 1;
	require(header->owner == a, "a live block of this allocator");
	require(header->size == size && header->align == align, "its own size and alignment");
	a->live_bytes -= size;
	a->live_blocks--;
	size_t lead = round_up(sizeof(struct header), align);
	char *block = (char *)ptr - lead;
	if (header->guarded) {
		guarded_free(block, lead + size);
		return;
	}
	memset(header, JUNK, sizeof(*header) + size);
	/* Without this the compiler drops the stores to memory that is about to be freed. */
	__asm__ volatile("" : : "r"(header) : "memory");
	free(block);
}

void test_allocator_init(struct test_allocator *a)
{
	*a = (struct test_allocator){
		.allocator = {.alloc = counted_alloc, .free = counted_free, .ctx = a}};
}

void test_allocator_fail_once(struct test_allocator *a, size_t successes)
{
	a->fail_from = a->calls + successes;
	a->fail_until = a->fail_from + 1;
}

void test_allocator_fail_from(struct test_allocator *a, size_t successes)
{
	a->fail_from = a->calls + successes;
	a->fail_until = SIZE_MAX;
}

size_t test_allocator_heal(struct test_allocator *a)
{
	a->fail_until = 0;
	return atomic_exchange(&a->failures, 0);
}
