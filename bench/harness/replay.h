/* SPDX-License-Identifier: MIT */
/* Timing changes, each by itself, so that the kinds can be told apart in a mixed stream. */
#ifndef BENCH_REPLAY_H
#define BENCH_REPLAY_H

#include "contenders/contender.h"
#include "measure/samples.h"

#define CHANGE_KINDS 3 /* the values of enum fib_op */

struct change_times {
	struct samples
		ns[CHANGE_KINDS]; /* the mean of each round; NAN if it had none of the kind */
	double total_ns, slowest_ns;
	size_t count;
};

/* Make @changes, as one more round of @times. */
void replay(struct contender *contender, const struct fib_change *changes, size_t count,
	    struct change_times *times);

/* The nanoseconds that @fill takes as a whole. */
double time_fill(struct contender *contender, const struct workload *workload, fill_fn *fill);

static inline double mean_change_ns(const struct change_times *times)
{
	return times->total_ns / (double)times->count;
}

#endif
