/* SPDX-License-Identifier: MIT */
/* Seeded random numbers, so that every run has the same routes and traffic. */
#ifndef BENCH_RANDOM_H
#define BENCH_RANDOM_H

#include "common/splitmix.h"

struct random {
	uint64_t state;
};

static inline uint64_t random_bits(struct random *random)
{
	return splitmix_next(&random->state);
}

/* @bound is at most 2^32. */
static inline uint32_t random_below(struct random *random, uint64_t bound)
{
	return (uint32_t)((random_bits(random) >> 32) * bound >> 32);
}

#endif
