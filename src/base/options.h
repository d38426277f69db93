/* SPDX-License-Identifier: MIT */
/* Reading the options of a create call, whose first field is their size. */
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

/* NULL if @given lacks a function. */
static inline const struct fib_allocator *options_allocator(const struct fib_allocator *given)
{
	if (!given)
		return &fib__default_allocator;
	return given->alloc && given->free ? given : NULL;
}

#endif
