/* SPDX-License-Identifier: MIT */
/* Statistics that an interrupted round does not spoil. */
#include "measure/samples.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

void samples_add(struct samples *samples, double value)
{
	assert(samples->count < MAX_ROUNDS);
	samples->at[samples->count++] = value;
}

static int compare_doubles(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

double quantile(double *values, size_t count, double share)
{
	if (!count)
		return NAN;
	qsort(values, count, sizeof(*values), compare_doubles);

	double position = share * (double)(count - 1);
	double below = values[(size_t)floor(position)], above = values[(size_t)ceil(position)];

	return below + (above - below) * (position - floor(position));
}

static struct samples finite_only(const struct samples *samples)
{
	struct samples finite = {0};

	for (size_t i = 0; i < samples->count; i++)
		if (isfinite(samples->at[i]))
			samples_add(&finite, samples->at[i]);
	return finite;
}

struct figure samples_median(const struct samples *samples)
{
	struct samples finite = finite_only(samples);
	double median = quantile(finite.at, finite.count, 0.5);

	for (size_t i = 0; i < finite.count; i++)
		finite.at[i] = fabs(finite.at[i] - median);
	return (struct figure){median, quantile(finite.at, finite.count, 0.5)};
}

struct figure samples_trimmed_mean(const struct samples *samples)
{
	struct samples finite = finite_only(samples);
	struct figure figure = samples_median(&finite);
	double sum = 0;

	if (finite.count < 3)
		return figure;
	qsort(finite.at, finite.count, sizeof(*finite.at), compare_doubles);
	for (size_t i = 1; i < finite.count - 1; i++)
		sum += finite.at[i];
	figure.value = sum / (double)(finite.count - 2);
	return figure;
}

struct samples samples_ratio(const struct samples *a, const struct samples *b)
{
	struct samples ratio = {0};

	for (size_t i = 0; i < a->count && i < b->count; i++)
		samples_add(&ratio, a->at[i] > 0 && b->at[i] > 0 ? a->at[i] / b->at[i] : NAN);
	return ratio;
}

struct samples samples_difference(const struct samples *a, const struct samples *b)
{
	struct samples difference = {0};

	for (size_t i = 0; i < a->count && i < b->count; i++)
		samples_add(&difference, a->at[i] - b->at[i]);
	return difference;
}

struct samples samples_geometric_mean(const struct samples *sets, size_t count)
{
	struct samples mean = {0};

	for (size_t round = 0; count && round < sets->count; round++) {
		double logs = 0;

		for (size_t i = 0; i < count; i++)
			logs += round < sets[i].count ? log(sets[i].at[round]) : NAN;
		samples_add(&mean, exp(logs / (double)count));
	}
	return mean;
}

struct samples samples_rate(const struct samples *ns, double streams)
{
	struct samples rate = {0};

	for (size_t i = 0; i < ns->count; i++)
		samples_add(&rate, ns->at[i] > 0 ? streams * 1e9 / ns->at[i] : NAN);
	return rate;
}

struct figure median_ratio(const struct samples *a, const struct samples *b)
{
	struct samples ratio = samples_ratio(a, b);

	return samples_median(&ratio);
}

struct figure median_difference(const struct samples *a, const struct samples *b)
{
	struct samples difference = samples_difference(a, b);

	return samples_median(&difference);
}
