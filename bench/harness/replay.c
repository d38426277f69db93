/* SPDX-License-Identifier: MIT */
/* Timing changes. */
#include "harness/replay.h"

#include "measure/clock.h"

#include <math.h>

void replay(struct contender *contender, const struct fib_change *changes, size_t count,
	    struct change_times *times)
{
	double ns[CHANGE_KINDS] = {0}, made[CHANGE_KINDS] = {0};

	for (size_t i = 0; i < count; i++) {
		struct fib_change change = changes[i];
		uint64_t start = clock_ticks();

		contender_change(contender, &change);

		double took = clock_since_ns(start);

		ns[change.op] += took;
		made[change.op]++;
		times->slowest_ns = fmax(times->slowest_ns, took);
	}
	for (size_t kind = 0; kind < CHANGE_KINDS; kind++) {
		samples_add(&times->ns[kind], made[kind] > 0 ? ns[kind] / made[kind] : NAN);
		times->total_ns += ns[kind];
	}
	times->count += count;
}

double time_fill(struct contender *contender, const struct workload *workload, fill_fn *fill)
{
	uint64_t start = clock_ticks();

	fill(contender, workload);
	return clock_since_ns(start);
}
