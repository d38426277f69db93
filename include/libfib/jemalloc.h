/* SPDX-License-Identifier: MIT */
/*
 * Tables in a jemalloc arena of their own, for programs that link jemalloc. It is all in this
 * header, because libfib itself never links jemalloc, which would replace its host's malloc.
 *
 * Threads: any. Tables may share an arena, which costs about 100 KiB.
 */
#ifndef LIBFIB_JEMALLOC_H
#define LIBFIB_JEMALLOC_H

#include <stdio.h>

#include <jemalloc/jemalloc.h>

#include <libfib/fib.h>

#ifdef __cplusplus
extern "C" {
#endif

struct fib_arena {
	struct fib_allocator allocator; /* for fib_opts.allocator */
	unsigned int index;		/* jemalloc's number for the arena */
};

/* A thread cache would hold freed objects, and the arena would count them as allocated. */
static inline int fib__arena_flags(void *ctx, size_t align)
{
	return MALLOCX_ARENA((uintptr_t)ctx) | MALLOCX_TCACHE_NONE |
	       MALLOCX_LG_ALIGN(__builtin_ctzll(align));
}

static inline void *fib__arena_alloc(void *ctx, size_t size, size_t align)
{
	return mallocx(size, fib__arena_flags(ctx, align));
}

static inline void fib__arena_free(void *ctx, void *ptr, size_t size, size_t align)
{
	sdallocx(ptr, size, fib__arena_flags(ctx, align));
}

static inline size_t fib__arena_real_size(void *ctx, size_t size, size_t align)
{
	return nallocx(size, fib__arena_flags(ctx, align));
}

static inline int fib__arena_add_figure(const struct fib_arena *arena, const char *kind,
					size_t *sum)
{
	char name[64];
	size_t bytes = 0;
	size_t length = sizeof(bytes);
	snprintf(name, sizeof(name), "stats.arenas.%u.%s.allocated", arena->index, kind);
	int error = mallctl(name, &bytes, &length, NULL, 0);
	*sum += bytes;
	return -error;
}

/** Make an arena. Return: 0, or jemalloc's negative errno. */
static inline int fib_arena_create(struct fib_arena *arena)
{
	size_t length = sizeof(arena->index);
	int error = mallctl("arenas.create", &arena->index, &length, NULL, 0);
	if (error)
		return -error;
	arena->allocator.alloc = fib__arena_alloc;
	arena->allocator.free = fib__arena_free;
	arena->allocator.real_size = fib__arena_real_size;
	arena->allocator.ctx = (void *)(uintptr_t)arena->index;
	return 0;
}

/** Give back an arena, once all its tables are destroyed. Return: as fib_arena_create(). */
static inline int fib_arena_destroy(const struct fib_arena *arena)
{
	char name[64];
	snprintf(name, sizeof(name), "arena.%u.destroy", arena->index);
	return -mallctl(name, NULL, NULL, NULL, 0);
}

/**
 * Set @bytes to what jemalloc counts as allocated in the arena, its rounding included. This
 * refreshes all of jemalloc's statistics, so it is far slower than fib_read_memory().
 * Return: as fib_arena_create(); -ENOENT if jemalloc was built without statistics.
 */
static inline int fib_arena_allocated(const struct fib_arena *arena, size_t *bytes)
{
	uint64_t epoch = 1;
	int error = -mallctl("epoch", NULL, NULL, &epoch, sizeof(epoch));
	*bytes = 0;
	if (!error)
		error = fib__arena_add_figure(arena, "small", bytes);
	if (!error)
		error = fib__arena_add_figure(arena, "large", bytes);
	return error;
}

#ifdef __cplusplus
}
#endif

#endif
