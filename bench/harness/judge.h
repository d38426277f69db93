/* SPDX-License-Identifier: MIT */
/* Comparing answers. It shares with the timed loop the way that a heat is turned into calls. */
#ifndef BENCH_JUDGE_H
#define BENCH_JUDGE_H

#include "harness/race.h"

/* The first burst of @heat. The later ones differ only in where they start. */
struct burst burst_of(const struct heat *heat, void *answers);

/* The call that gets through @traffic soonest. */
struct heat quickest_heat(const struct contender *contender, const struct traffic *traffic);

void use_variant(const struct heat *heat);

/* Die, naming the address, unless the list @heats agrees with @judge wherever it was timed. */
void judge_heats(const struct contender *judge, const struct heat *heats);

#endif
