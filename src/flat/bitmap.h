/* SPDX-License-Identifier: MIT */
/* Runs of bits in an array of words. */
#ifndef FIB_FLAT_BITMAP_H
#define FIB_FLAT_BITMAP_H

#include <stdbool.h>

#include "base/compiler.h"

/* How many of the @count bits from @at lie in one word. */
ALWAYS_INLINE size_t bitmap_piece(size_t at, size_t count)
{
	return MIN(count, 64 - at % 64);
}

/* These two take a piece. */

ALWAYS_INLINE uint64_t bitmap_read(const uint64_t *map, size_t at, size_t count)
{
	return map[at / 64] >> at % 64 & first_bits(count);
}

ALWAYS_INLINE void bitmap_write(uint64_t *map, size_t at, size_t count, uint64_t bits)
{
	const uint64_t mask = first_bits(count) << at % 64;

	map[at / 64] = (map[at / 64] & ~mask) | (bits << at % 64 & mask);
}

ALWAYS_INLINE void bitmap_fill(uint64_t *map, size_t at, size_t count, bool value)
{
	for (size_t n; count; at += n, count -= n) {
		n = bitmap_piece(at, count);
		bitmap_write(map, at, n, value ? UINT64_MAX : 0);
	}
}

ALWAYS_INLINE bool bitmap_has_any(const uint64_t *map, size_t at, size_t count)
{
	for (size_t n; count; at += n, count -= n) {
		n = bitmap_piece(at, count);
		if (bitmap_read(map, at, n))
			return true;
	}
	return false;
}

ALWAYS_INLINE void bitmap_copy(uint64_t *to, size_t to_at, const uint64_t *from, size_t from_at,
			       size_t count)
{
	for (size_t n; count; to_at += n, from_at += n, count -= n) {
		n = bitmap_piece(to_at, bitmap_piece(from_at, count));
		bitmap_write(to, to_at, n, bitmap_read(from, from_at, n));
	}
}

#endif
