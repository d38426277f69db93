/* SPDX-License-Identifier: MIT */
/* Calibration of the cycle counter against the monotonic clock. */
#include "measure/clock.h"

#include "measure/samples.h"

static double ticks_per_ns, overhead_ticks;

struct instant {
	uint64_t ticks, ns;
};

/* Of several tries the tightest, since the thread may be preempted between the two clocks. */
static struct instant read_both_clocks(void)
{
	struct instant best = {0};
	uint64_t best_width = UINT64_MAX;

	for (int attempt = 0; attempt < 16; attempt++) {
		uint64_t before = clock_ticks();
		uint64_t ns = clock_monotonic_ns();
		uint64_t width = clock_ticks() - before;

		if (width < best_width) {
			best_width = width;
			best = (struct instant){before + width / 2, ns};
		}
	}
	return best;
}

/* A mean of many readings, because some counters advance in steps longer than one. */
static double measure_overhead(void)
{
	enum { READINGS = 256 };
	struct samples means = {0};

	while (means.count < MAX_ROUNDS) {
		uint64_t start = clock_ticks(), end = start;

		for (int i = 0; i < READINGS; i++)
			end = clock_ticks();
		samples_add(&means, (double)(end - start) / READINGS);
	}
	return samples_median(&means).value;
}

void clock_calibrate(void)
{
	struct instant start = read_both_clocks();

	overhead_ticks = measure_overhead();
	nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);

	struct instant end = read_both_clocks();

	ticks_per_ns = (double)(end.ticks - start.ticks) / (double)(end.ns - start.ns);
}

double clock_ticks_per_ns(void)
{
	return ticks_per_ns;
}

double clock_overhead_ns(void)
{
	return overhead_ticks / ticks_per_ns;
}

double clock_span_ns(uint64_t start, uint64_t end)
{
	return ((double)(end - start) - overhead_ticks) / ticks_per_ns;
}

double clock_since_ns(uint64_t start)
{
	return clock_span_ns(start, clock_ticks());
}
