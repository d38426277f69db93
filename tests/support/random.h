/* SPDX-License-Identifier: MIT */
/* Seeded random numbers (SplitMix64), the same on every machine. */
#ifndef SUPPORT_RANDOM_H
#define SUPPORT_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct rng {
	uint64_t state;
};

/* A generator for @seed. FIB_TEST_SEED in the environment moves every seed to another sequence. */
struct rng rng_seeded(uint64_t seed);

uint64_t rng_next(struct rng *rng);

/* From 0 to @bound - 1. */
uint32_t rng_below(struct rng *rng, uint32_t bound);

/* From @low to @high, both included. */
uint32_t rng_between(struct rng *rng, uint32_t low, uint32_t high);

bool rng_one_in(struct rng *rng, uint32_t n);
void rng_fill(struct rng *rng, void *bytes, size_t size);
void rng_shuffle(struct rng *rng, void *items, size_t count, size_t item_size);

#endif
