/* SPDX-License-Identifier: MIT */
/*
 * The primitives of vectors.h that AVX2 and AVX-512 share. The includer defines LANES, lanes,
 * lanes_swap_bytes(), lanes_shift_left(), lanes_shift_right() and lanes_load_words().
 */
#ifndef FIB_FLAT_LOOKUP_LANES_X86_H
#define FIB_FLAT_LOOKUP_LANES_X86_H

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

/*
 * A load for each lane beats the gather instruction by a tenth on AMD Zen 5, and does not depend on
 * Intel's microcode, which may slow gathers down. Slots of any width are read as 32 bits, so an
 * area ends with room for that.
 */
ALWAYS_INLINE lanes lanes_gather(const void *area, const lanes *slots, unsigned int width)
{
	const any_word *numbers = (const any_word *)slots;

	/* Otherwise the compiler picks the numbers out of the register, which is slower. */
	__asm__("" : "+r"(numbers) : "m"(*slots));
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

#endif
