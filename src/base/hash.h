/* SPDX-License-Identifier: MIT */
/* Seeded hashing of a few words: absorb each, then finish. */
#ifndef FIB_BASE_HASH_H
#define FIB_BASE_HASH_H

#include <stdint.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

#include "base/compiler.h"

ALWAYS_INLINE uint64_t hash_word(uint64_t state, uint64_t word)
{
	state = (state ^ word) * 0x9e3779b97f4a7c15;
	return state ^ (state >> 32);
}

/* @size is a multiple of 4. */
ALWAYS_INLINE uint64_t hash_bytes(uint64_t state, const void *bytes, size_t size)
{
	const char *at = bytes;
	for (; size >= 8; size -= 8, at += 8) {
		uint64_t word;
		memcpy(&word, at, 8);
		state = hash_word(state, word);
	}
	if (size) {
		uint32_t word;
		memcpy(&word, at, 4);
		state = hash_word(state, word);
	}
	return state;
}

ALWAYS_INLINE uint32_t hash_finish(uint64_t state)
{
	return (uint32_t)((state * 0xd6e8feb86659fd93) >> 32);
}

/* Early in boot there is no entropy yet, and a router must not wait for it. */
static inline uint64_t hash_random_seed(void)
{
	uint64_t seed;
	if (getrandom(&seed, sizeof(seed), GRND_NONBLOCK) == (ssize_t)sizeof(seed))
		return seed;
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return hash_word((uintptr_t)&now, (uint64_t)now.tv_nsec);
}

#endif
