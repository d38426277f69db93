/* SPDX-License-Identifier: MIT */
/* SplitMix64, the generator behind the seeded numbers of the benchmarks and the tests. */
#ifndef TOOLS_COMMON_SPLITMIX_H
#define TOOLS_COMMON_SPLITMIX_H

#include <stdint.h>

static inline uint64_t scramble(uint64_t bits)
{
	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

static inline uint64_t splitmix_next(uint64_t *state)
{
	return scramble(*state += 0x9e3779b97f4a7c15);
}

#endif
