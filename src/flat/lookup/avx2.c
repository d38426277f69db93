/* SPDX-License-Identifier: MIT */
/* The primitives of vectors.h in AVX2. */
#include "flat/lookup/words_x86.h"

#define PATH  fib__path_avx2
#define LANES 8

typedef uint32_t lanes __attribute__((vector_size(4 * LANES)));

/* For the intrinsics that both instruction sets have. */
#define X86(name) _mm256_##name
typedef __m256i native;

ALWAYS_INLINE lanes lanes_swap_bytes(lanes words)
{
	return (lanes)_mm256_shuffle_epi8((__m256i)words,
					  _mm256_broadcastsi128_si256(SWAP_BYTES_PATTERN));
}

/* Two slots, in turn in all lanes. */
ALWAYS_INLINE __m256i load_pair(const void *area, const volatile any_word *slots,
				unsigned int width)
{
	return _mm256_blend_epi32(_mm256_set1_epi32(word_at(area, slots[0], width)),
				  _mm256_set1_epi32(word_at(area, slots[1], width)), 0xaa);
}

ALWAYS_INLINE __m256i load_four(const void *area, const volatile any_word *slots,
				unsigned int width)
{
	return _mm256_blend_epi32(load_pair(area, slots, width), load_pair(area, slots + 2, width),
				  0xcc);
}

ALWAYS_INLINE lanes lanes_load_words(const void *area, const volatile any_word *slots,
				     unsigned int width)
{
	return (lanes)_mm256_blend_epi32(load_four(area, slots, width),
					 load_four(area, slots + 4, width), 0xf0);
}

/* Four words from every fourth of @slots. */
ALWAYS_INLINE lanes lanes_load_rows(const uint32_t *area, const volatile any_word *slots)
{
	return (lanes)_mm256_set_m128i(row_at(area, slots[4]), row_at(area, slots[0]));
}

#include "flat/lookup/lanes_x86.h"

ALWAYS_INLINE void keys_load6(struct keys *keys, const void *addresses)
{
	const __m256i_u *pairs = addresses;
	const __m256i a = _mm256_unpacklo_epi32(pairs[0], pairs[1]);
	const __m256i b = _mm256_unpacklo_epi32(pairs[2], pairs[3]);
	/* Unpacking works within halves, which leaves the even addresses in the lower one. */
	const __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);

	keys->high = lanes_swap_bytes(
		(lanes)_mm256_permutevar8x32_epi32(_mm256_unpacklo_epi64(a, b), order));
	keys->low = lanes_swap_bytes(
		(lanes)_mm256_permutevar8x32_epi32(_mm256_unpackhi_epi64(a, b), order));
}

ALWAYS_INLINE uint32_t lanes_below(lanes values, uint32_t limit)
{
	return (uint32_t)_mm256_movemask_ps((__m256)(values - limit));
}

#include "flat/lookup/vectors.h"

#include "flat/lookup/path.h"
