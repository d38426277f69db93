/* SPDX-License-Identifier: MIT */
/* Structures that can grow: by a size in their first field, or into reserved room. */
#ifndef FIB_BASE_OPTIONS_H
#define FIB_BASE_OPTIONS_H

#include <errno.h>
#include <string.h>

#include "base/allocator.h"
#include "base/compiler.h"

/*
 * Take the fields that both this version and the caller know. Any others must be zero, and a NULL
 * @given has none. Return: 0, -EINVAL or -E2BIG.
 */
static inline int options_read(void *out, size_t size, const void *given)
{
	memset(out, 0, size);
	if (!given)
		return 0;
	const size_t given_size = *(const size_t *)given;
	if (given_size < sizeof(size_t))
		return -EINVAL;
	for (size_t i = size; i < given_size; i++)
		if (((const char *)given)[i])
			return -E2BIG;
	memcpy(out, given, MIN(size, given_size));
	return 0;
}

/* Whether the caller's @out, whose first field is its size, can be filled. */
static inline bool stats_are_sized(const void *out)
{
	return out && *(const size_t *)out >= sizeof(size_t);
}

/* Copy the fields of @all that the caller knows, and zero those that only the caller knows. */
static inline void stats_write(void *out, const void *all, size_t size)
{
	const size_t out_size = *(const size_t *)out;

	memset(out, 0, out_size);
	memcpy(out, all, MIN(size, out_size));
	*(size_t *)out = out_size;
}

static inline bool words_are_zero(const uint64_t *words, size_t count)
{
	uint64_t any = 0;

	for (size_t i = 0; i < count; i++)
		any |= words[i];
	return !any;
}

/* Whether the caller has left alone the room of a structure that later versions will use. */
#define RESERVED_IS_ZERO(object) words_are_zero((object)->reserved, ARRAY_SIZE((object)->reserved))

/* NULL if @given lacks a function. */
static inline const struct fib_allocator *options_allocator(const struct fib_allocator *given)
{
	if (!given)
		return &fib__default_allocator;
	return given->alloc && given->free ? given : NULL;
}

#endif
