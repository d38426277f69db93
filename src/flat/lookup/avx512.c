/* SPDX-License-Identifier: MIT */
/* The primitives of vectors.h in AVX-512 (F and BW). */
#include "flat/lookup/words_x86.h"

#define PATH  fib__path_avx512
#define LANES 16

typedef uint32_t lanes __attribute__((vector_size(4 * LANES)));

/* For the intrinsics that both instruction sets have. */
#define X86(name) _mm512_##name
typedef __m512i native;

ALWAYS_INLINE lanes lanes_swap_bytes(lanes words)
{
	return (lanes)_mm512_shuffle_epi8((__m512i)words,
					  _mm512_broadcast_i32x4(SWAP_BYTES_PATTERN));
}

/* Four slots, in turn in all lanes. */
ALWAYS_INLINE __m512i load_four(const void *area, const volatile any_word *slots,
				unsigned int width)
{
	__m512i words = _mm512_set1_epi32(word_at(area, slots[0], width));

	words = _mm512_mask_set1_epi32(words, 0x2222, word_at(area, slots[1], width));
	words = _mm512_mask_set1_epi32(words, 0x4444, word_at(area, slots[2], width));
	return _mm512_mask_set1_epi32(words, 0x8888, word_at(area, slots[3], width));
}

ALWAYS_INLINE __m512i load_eight(const void *area, const volatile any_word *slots,
				 unsigned int width)
{
	return _mm512_mask_mov_epi32(load_four(area, slots, width), 0xf0f0,
				     load_four(area, slots + 4, width));
}

ALWAYS_INLINE lanes lanes_load_words(const void *area, const volatile any_word *slots,
				     unsigned int width)
{
	return (lanes)_mm512_mask_mov_epi32(load_eight(area, slots, width), 0xff00,
					    load_eight(area, slots + 8, width));
}

/* Four words from every fourth of @slots. */
ALWAYS_INLINE lanes lanes_load_rows(const uint32_t *area, const volatile any_word *slots)
{
	__m512i rows = _mm512_broadcast_i32x4(row_at(area, slots[0]));

	rows = _mm512_mask_broadcast_i32x4(rows, 0x00f0, row_at(area, slots[4]));
	rows = _mm512_mask_broadcast_i32x4(rows, 0x0f00, row_at(area, slots[8]));
	return (lanes)_mm512_mask_broadcast_i32x4(rows, 0xf000, row_at(area, slots[12]));
}

#include "flat/lookup/lanes_x86.h"

ALWAYS_INLINE void keys_load6(struct keys *keys, const void *addresses)
{
	const __m512i_u *fours = addresses;
	/* Of eight addresses, the first words and then the second words. */
	const __m512i order =
		_mm512_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28, 1, 5, 9, 13, 17, 21, 25, 29);
	const __m512i a = _mm512_permutex2var_epi32(fours[0], order, fours[1]);
	const __m512i b = _mm512_permutex2var_epi32(fours[2], order, fours[3]);

	keys->high = lanes_swap_bytes((lanes)_mm512_shuffle_i32x4(a, b, 0x44));
	keys->low = lanes_swap_bytes((lanes)_mm512_shuffle_i32x4(a, b, 0xee));
}

ALWAYS_INLINE uint32_t lanes_below(lanes values, uint32_t limit)
{
	return _mm512_cmplt_epu32_mask((__m512i)values, _mm512_set1_epi32((int)limit));
}

#include "flat/lookup/vectors.h"

#include "flat/lookup/path.h"
