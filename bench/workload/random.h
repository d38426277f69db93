/* SPDX-License-Identifier: MIT */
/* Seeded random numbers (SplitMix64), so that every run has the same routes and traffic. */
#ifndef BENCH_RANDOM_H
#define BENCH_RANDOM_H

#include <stdint.h>

struct random {
	uint64_t state;
};

static inline uint64_t scramble(uint64_t bits)
{
	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

static inline uint64_t random_bits(struct random *random)
{
	return scramble(random->state += 0x9e3779b97f4a7c15);
}

/* @bound is at most 2^32. */
static inline uint32_t random_below(struct random *random, uint64_t bound)
{
	return (uint32_t)((random_bits(random) >> 32) * bound >> 32);
}

#endif
