/* SPDX-License-Identifier: MIT */
/*
 * One value a round, and the figures made of them. Two measurements are combined round by round,
 * so that noise which lasts a whole round cancels out.
 */
#ifndef BENCH_SAMPLES_H
#define BENCH_SAMPLES_H

#include <stddef.h>

#define MAX_ROUNDS 99

struct samples {
	size_t count;
	double at[MAX_ROUNDS];
};

/* @value is NAN where there is nothing to report. */
struct figure {
	double value;
	double mad; /* median absolute deviation over the rounds */
};

/* Who goes @turn-th of @count in @round. Each round starts with another, so none is favoured. */
static inline size_t whose_turn(size_t round, size_t turn, size_t count)
{
	return (round + turn) % count;
}

void samples_add(struct samples *samples, double value);

/* These two pass over rounds that have no finite value. */
struct figure samples_median(const struct samples *samples);
struct figure samples_trimmed_mean(const struct samples *samples); /* no highest, no lowest */

struct samples samples_ratio(const struct samples *a, const struct samples *b);
struct samples samples_difference(const struct samples *a, const struct samples *b);
struct samples samples_geometric_mean(const struct samples *sets, size_t count);

/* Events a second, where @streams run side by side and each takes @ns for one. */
struct samples samples_rate(const struct samples *ns, double streams);

/* The figures of samples_ratio() and samples_difference(). */
struct figure median_ratio(const struct samples *a, const struct samples *b);
struct figure median_difference(const struct samples *a, const struct samples *b);

/* A count, or anything else measured once. */
static inline struct figure exactly(double value)
{
	return (struct figure){value, 0};
}

/* Sort @values and return the one that @share of them do not exceed. */
double quantile(double *values, size_t count, double share);

#endif
