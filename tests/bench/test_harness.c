/* SPDX-License-Identifier: MIT */
/* fibbench's statistics, clock and races, on contenders whose behaviour is known. */
#include "harness/race.h"
#include "measure/clock.h"
#include "support/test.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void assert_figure(struct figure figure, double value, double mad)
{
	assert_true(fabs(figure.value - value) < 1e-9);
	assert_true(fabs(figure.mad - mad) < 1e-9);
}

static void one_wild_round_moves_no_figure(void **state)
{
	const struct samples odd = {6, {3, 1000, 1, NAN, 2, 7}}, even = {4, {4, 1, 2, 3}};

	(void)state;
	assert_figure(samples_median(&odd), 3, 2);
	assert_figure(samples_trimmed_mean(&odd), 4, 2);
	assert_figure(samples_median(&even), 2.5, 1);
	assert_true(isnan(samples_median(&(struct samples){0}).value));
}

static void measurements_combine_round_by_round(void **state)
{
	const struct samples sets[] = {{3, {2, 20, 6}}, {3, {1, 10, 3}}, {3, {4, 40, 12}}};
	const struct samples mean = samples_geometric_mean(sets, 3);
	const struct samples rate = samples_rate(&sets[1], 2);

	(void)state;
	assert_figure(median_ratio(&sets[0], &sets[1]), 2, 0);
	assert_figure(median_difference(&sets[0], &sets[1]), 3, 2);
	assert_figure(median_ratio(&mean, &sets[0]), 1, 0);
	assert_true(rate.at[1] == 2e8);
}

/* Each reading of one clock lies between two of the other, so a busy machine only loosens it. */
static void the_counter_keeps_time(void **state)
{
	uint64_t before = clock_monotonic_ns(), start = clock_ticks(), after = clock_monotonic_ns();

	(void)state;
	usleep(20000);

	double least = (double)(clock_monotonic_ns() - after), ns = clock_since_ns(start);
	double most = (double)(clock_monotonic_ns() - before);

	assert_true(ns > 0.97 * least);
	assert_true(ns < 1.03 * most);
}

/* A contender that claims @ns for each lookup, and has one wrong answer at most. */
struct fake {
	double ns;
	size_t wrong_at;
};

static double fake_lookup(const struct contender *self, const struct burst *burst)
{
	const struct fake *fake = self->state;

	for (size_t i = 0; i < burst->count; i++) {
		size_t index = burst->first + i;
		bool wrong = index == fake->wrong_at && burst->call == CALL_LATENCY;

		((uint32_t *)burst->answers)[i] = burst->traffic->v4_host_order[index] + wrong;
	}
	return fake->ns * (double)burst->count;
}

static const struct contender_ops fake_ops = {
	.calls = 1U << CALL_BATCH | 1U << CALL_LATENCY,
	.lookup = fake_lookup,
	.times_itself = true,
};

/* A race of five rounds of 1,024 lookups on 6,000 addresses. */
static void race_fakes(struct fake *fakes, struct samples ns[CALLS])
{
	const struct contender judge = {"judge", &fake_ops, .state = &fakes[0]};
	const struct contender runner = {"runner", &fake_ops, .state = &fakes[1]};
	struct workload nothing = workload_new(AF_INET, 0, "nothing");
	struct traffic traffic = traffic_new(&nothing, TRAFFIC_RANDOM, 6000);
	struct race race = {{5, 1000}, &judge, NULL};
	struct report report = {0};

	for (enum call call = 0; call < CALLS; call++)
		race_enter(&race, (struct heat){&runner, &traffic, call, 64, .lookups = 1024});
	race_run(&race, report_sheet(&report, "", "", "", ""));
	for (const struct heat *heat = race.heats; heat; heat = heat->next)
		ns[heat->call] = heat->ns;
	race_free(&race);
	report_free(&report);
	traffic_free(&traffic);
	workload_free(&nothing);
}

static void a_race_reports_the_time_per_lookup_of_each_call_there_is(void **state)
{
	struct fake fakes[] = {{1, SIZE_MAX}, {7, SIZE_MAX}};
	struct samples ns[CALLS] = {0};

	(void)state;
	race_fakes(fakes, ns);
	assert_int_equal(ns[CALL_BATCH].count, 5);
	assert_figure(samples_median(&ns[CALL_BATCH]), 7, 0);
	assert_figure(samples_median(&ns[CALL_LATENCY]), 7, 0);
	assert_int_equal(ns[CALL_SINGLE].count, 0);
}

static void one_wrong_answer_ends_the_run(void **state)
{
	/* The last address that is timed, in a call other than the judge's. */
	struct fake fakes[] = {{1, SIZE_MAX}, {7, 5 * 1024 - 1}};
	FILE *errors = tmpfile();
	struct samples ns[CALLS];
	char message[256] = "";
	int status = 0;

	(void)state;
	assert_non_null(errors);
	fflush(NULL);

	pid_t child = fork();

	if (!child) {
		dup2(fileno(errors), STDERR_FILENO);
		race_fakes(fakes, ns);
		_exit(0);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_not_equal(status, 0);
	rewind(errors);
	assert_non_null(fgets(message, sizeof(message), errors));
	assert_non_null(strstr(message, "differ: runner (latency) says"));
	fclose(errors);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_wild_round_moves_no_figure),
		cmocka_unit_test(measurements_combine_round_by_round),
		cmocka_unit_test(the_counter_keeps_time),
		cmocka_unit_test(a_race_reports_the_time_per_lookup_of_each_call_there_is),
		cmocka_unit_test(one_wrong_answer_ends_the_run),
	};

	clock_calibrate();
	return RUN_TESTS(tests);
}
