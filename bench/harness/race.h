/* SPDX-License-Identifier: MIT */
/*
 * Timing lookups. A race is a set of heats, each of one contender, call and kind of traffic. The
 * heats take turns, round after round, and each warms the caches again before it is timed.
 * Afterwards every address that was timed is looked up again, through the same call, and each
 * answer is compared with the judge's.
 */
#ifndef BENCH_RACE_H
#define BENCH_RACE_H

#include "contenders/contender.h"
#include "report/report.h"

struct pace {
	size_t rounds;
	double slice_ns; /* how long a heat warms up in a round, and then how long it is timed */
};

/* Zero is the default from @batch on. */
struct heat {
	const struct contender *contender;
	const struct traffic *traffic;
	enum call call;
	size_t batch;
	unsigned int threads; /* pinned threads; by default the calling one */
	size_t lookups;	      /* in a round, for each thread; by default as many as fit a slice */
	size_t group;	      /* read the clock around every so many; by default around all */
	bool unjudged;	      /* its answers are not meant to be the judge's */

	struct samples ns; /* the result: for each lookup of one thread. Empty if it lacks @call. */

	struct heat *next;
	unsigned int variant;
	size_t timed, warmed; /* positions in the traffic, which wrap around */
};

struct race {
	struct pace pace;
	const struct contender *judge; /* or NULL */
	struct heat *heats;
};

/* Return: the race's copy of @heat, valid until race_free(). */
const struct heat *race_enter(struct race *race, struct heat heat);

/* Die if an answer differs. The contenders' fastest variants are noted in @sheet. */
void race_run(struct race *race, struct sheet *sheet);
void race_free(struct race *race);

/* Only the comparison: of @contender with @judge, on all of @traffic. */
void race_check(const struct contender *contender, const struct contender *judge,
		const struct traffic *traffic);

#endif
