/* SPDX-License-Identifier: MIT */
/* Seeded random numbers. */
#include "support/random.h"

#include "common/splitmix.h"
#include "support/test.h"

struct rng rng_seeded(uint64_t seed)
{
	return (struct rng){seed + (env_number("FIB_TEST_SEED", 0) << 32)};
}

uint64_t rng_next(struct rng *rng)
{
	return splitmix_next(&rng->state);
}

uint32_t rng_below(struct rng *rng, uint32_t bound)
{
	return (uint32_t)((rng_next(rng) >> 32) * bound >> 32);
}

uint32_t rng_between(struct rng *rng, uint32_t low, uint32_t high)
{
	return low + (uint32_t)((rng_next(rng) >> 32) * ((uint64_t)(high - low) + 1) >> 32);
}

bool rng_one_in(struct rng *rng, uint32_t n)
{
	return rng_below(rng, n) == 0;
}

void rng_fill(struct rng *rng, void *bytes, size_t size)
{
	uint8_t *out = bytes;
	uint64_t word = 0;
	for (size_t i = 0; i < size; i++) {
		word = i % 8 ? word >> 8 : rng_next(rng);
		out[i] = (uint8_t)word;
	}
}

void rng_shuffle(struct rng *rng, void *items, size_t count, size_t item_size)
{
	for (size_t left = count; left > 1; left--) {
		uint8_t *last = (uint8_t *)items + (left - 1) * item_size;
		uint8_t *drawn = (uint8_t *)items + rng_below(rng, (uint32_t)left) * item_size;
		for (size_t i = 0; i < item_size; i++) {
			uint8_t byte = last[i];
			last[i] = drawn[i];
			drawn[i] = byte;
		}
	}
}
