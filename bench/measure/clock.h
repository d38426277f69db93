/* SPDX-License-Identifier: MIT */
/* The cycle counter: fenced, calibrated, and with its own cost known. */
#ifndef BENCH_CLOCK_H
#define BENCH_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline uint64_t clock_monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* The first fence waits for the work before the reading; the second holds back the work after. */
#if defined(__x86_64__)
#define CLOCK_NAME "rdtsc"
static inline uint64_t clock_ticks(void)
{
	uint32_t low, high;

	__asm__ volatile("lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
	return (uint64_t)high << 32 | low;
}
#elif defined(__aarch64__)
#define CLOCK_NAME "cntvct_el0"
static inline uint64_t clock_ticks(void)
{
	uint64_t ticks;

	__asm__ volatile("isb; mrs %0, cntvct_el0; isb" : "=r"(ticks) : : "memory");
	return ticks;
}
#else
#define CLOCK_NAME "CLOCK_MONOTONIC"
static inline uint64_t clock_ticks(void)
{
	return clock_monotonic_ns();
}
#endif

/* Call it once, before the calls below. */
void clock_calibrate(void);

double clock_ticks_per_ns(void);
double clock_overhead_ns(void);

/* The time between two readings, less the cost of one. A coarse counter can make it negative. */
double clock_span_ns(uint64_t start, uint64_t end);

/* The time since the reading @start, likewise. */
double clock_since_ns(uint64_t start);

#endif
