/* SPDX-License-Identifier: MIT */
/* Scalar access to slots, from which the x86 paths assemble their vectors. */
#ifndef FIB_FLAT_LOOKUP_WORDS_X86_H
#define FIB_FLAT_LOOKUP_WORDS_X86_H

#include <immintrin.h>
#include <string.h>

#include "flat/lookup/view.h"

typedef uint32_t any_word __attribute__((may_alias, aligned(1)));

/* The 32 bits that begin at a slot. */
ALWAYS_INLINE int word_at(const void *area, uint32_t slot, unsigned int width)
{
	return (int)*(const any_word *)((const char *)area + (size_t)slot * width);
}

/* The four words that begin at a slot. */
ALWAYS_INLINE __m128i row_at(const uint32_t *area, uint32_t slot)
{
	fib_index_row row = {0};

	fib_index_load_row(&row, area + slot);
	return (__m128i)row;
}

#define SWAP_BYTES_PATTERN _mm_set_epi32(0x0c0d0e0f, 0x08090a0b, 0x04050607, 0x00010203)

#endif
