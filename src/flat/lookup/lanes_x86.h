/* SPDX-License-Identifier: MIT */
/*
 * The primitives of vectors.h that AVX2 and AVX-512 share. The includer defines LANES, lanes,
 * X86(), native, lanes_swap_bytes(), lanes_load_words() and lanes_load_rows().
 */
#ifndef FIB_FLAT_LOOKUP_LANES_X86_H
#define FIB_FLAT_LOOKUP_LANES_X86_H

ALWAYS_INLINE lanes lanes_shift_left(lanes values, lanes counts)
{
	return (lanes)X86(sllv_epi32)((native)values, (native)counts);
}

ALWAYS_INLINE lanes lanes_shift_right(lanes values, lanes counts)
{
	return (lanes)X86(srlv_epi32)((native)values, (native)counts);
}

struct keys {
	lanes high, low; /* IPv4 has only @low */
};

ALWAYS_INLINE void keys_load4(struct keys *keys, const void *addresses)
{
	lanes words;

	memcpy(&words, addresses, sizeof(words));
	keys->low = lanes_swap_bytes(words);
}

ALWAYS_INLINE lanes keys_shift4(const struct keys *keys, lanes counts)
{
	return lanes_shift_right(keys->low, counts);
}

/* A count past 31, as a negative one is, shifts everything out. */
ALWAYS_INLINE lanes keys_shift6(const struct keys *keys, lanes counts)
{
	return lanes_shift_right(keys->low, counts) | lanes_shift_left(keys->high, 32 - counts) |
	       lanes_shift_right(keys->high, counts - 32);
}

/* Without this the compiler picks the words out of the register, which is slower. */
ALWAYS_INLINE const any_word *lanes_in_memory(const lanes *vector)
{
	const any_word *words = (const any_word *)vector;

	__asm__("" : "+r"(words) : "m"(*vector));
	return words;
}

/*
 * A load for each lane beats the gather instruction by a tenth on AMD Zen 5, and does not depend on
 * Intel's microcode, which may slow gathers down. Slots of any width are read as 32 bits, so an
 * area ends with room for that.
 */
ALWAYS_INLINE lanes lanes_gather(const void *area, const lanes *slots, unsigned int width)
{
	const any_word *numbers = lanes_in_memory(slots);

#ifdef HAS_THREAD_SANITIZER
	/* It knows that x86 orders plain loads only if they are written as atomics. */
	lanes values;

	(void)lanes_load_words;
	for (int i = 0; i < LANES; i++)
		values[i] = (uint32_t)fib_index_load(area, numbers[i], width);
	return values;
#else
	return lanes_load_words(area, numbers, width) & UINT32_MAX >> (32 - 8 * width);
#endif
}

/* The high half of each product. */
ALWAYS_INLINE lanes lanes_scale(lanes values, uint32_t range)
{
	const native factor = (native)((lanes){0} + range);
	const native even = X86(mul_epu32)((native)values, factor);
	const native odd = X86(mul_epu32)(X86(srli_epi64)((native)values, 32), factor);

	return (lanes)(X86(srli_epi64)(even, 32) | X86(slli_epi64)(X86(srli_epi64)(odd, 32), 32));
}

/* For every fourth of @buckets, its row of values where the keys equal @keys, and otherwise 0. */
ALWAYS_INLINE native match_rows(const uint32_t *hosts, const any_word *buckets, native keys)
{
	const lanes values = lanes_load_rows(hosts + FIB_INDEX_WAYS4, buckets);

	/* Keys are read after their values. */
	__asm__("" : "+r"(hosts) : "v"(values));
	return (native)(values & (lanes)(lanes_load_rows(hosts, buckets) == (lanes)keys));
}

/* Half of the work of merging each row into one word, for the rows of @a and @b in turn. */
ALWAYS_INLINE native merge_rows(native a, native b)
{
	return X86(unpacklo_epi32)(a, b) | X86(unpackhi_epi32)(a, b);
}

/* fib_index_probe() for IPv4. The @buckets are offsets from @hosts. */
ALWAYS_INLINE lanes lanes_probe4(const uint32_t *hosts, const lanes *buckets, lanes keys)
{
	const any_word *at = lanes_in_memory(buckets);
	const native first = match_rows(hosts, at, X86(shuffle_epi32)((native)keys, 0x00));
	const native second = match_rows(hosts, at + 1, X86(shuffle_epi32)((native)keys, 0x55));
	const native third = match_rows(hosts, at + 2, X86(shuffle_epi32)((native)keys, 0xaa));
	const native fourth = match_rows(hosts, at + 3, X86(shuffle_epi32)((native)keys, 0xff));
	const native low = merge_rows(first, second);
	const native high = merge_rows(third, fourth);

	return (lanes)(X86(unpacklo_epi64)(low, high) | X86(unpackhi_epi64)(low, high));
}

#endif
