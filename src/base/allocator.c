/* SPDX-License-Identifier: MIT */
/* The default allocator, and the request for huge pages. */
#include "base/allocator.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/compiler.h"

/* malloc would keep a freed block of this size resident, so larger ones are mapped directly. */
#define MAPPED_SIZE ((size_t)128 << 10)

static void *map_aligned(size_t size, size_t align)
{
	const size_t page = (size_t)sysconf(_SC_PAGESIZE);
	const size_t length = ROUND_UP(size, page);
	const size_t extra = align > page ? align - page : 0;
	char *mapping = mmap(NULL, length + extra, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (mapping == MAP_FAILED)
		return NULL;

	const size_t before = -(uintptr_t)mapping & (align - 1);
	if (before)
		munmap(mapping, before);
	if (extra > before)
		munmap(mapping + before + length, extra - before);
	return mapping + before;
}

static void *default_alloc(void *ctx, size_t size, size_t align)
{
	void *block;

	(void)ctx;
	if (size >= MAPPED_SIZE)
		return map_aligned(size, align);
	return posix_memalign(&block, align, size) ? NULL : block;
}

static void default_free(void *ctx, void *block, size_t size, size_t align)
{
	(void)ctx;
	(void)align;
	if (size >= MAPPED_SIZE)
		munmap(block, size);
	else
		free(block);
}

const struct fib_allocator fib__default_allocator = {.alloc = default_alloc, .free = default_free};

static size_t block_alignment(size_t size, size_t align)
{
	return size >= HUGE_PAGE ? HUGE_PAGE : align;
}

void *fib__block_take(const struct fib_allocator *allocator, size_t size, size_t align)
{
	void *block = allocator->alloc(allocator->ctx, size, block_alignment(size, align));

	/* Only speed depends on the answer. */
	if (block && size >= HUGE_PAGE)
		(void)madvise(block, size - size % HUGE_PAGE, MADV_HUGEPAGE);
	return block;
}

void fib__block_give(const struct fib_allocator *allocator, void *block, size_t size, size_t align)
{
	allocator->free(allocator->ctx, block, size, block_alignment(size, align));
}

size_t fib__block_bytes(const struct fib_allocator *allocator, size_t size, size_t align)
{
	if (!allocator->real_size)
		return size;
	return allocator->real_size(allocator->ctx, size, block_alignment(size, align));
}
