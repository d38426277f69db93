/* SPDX-License-Identifier: MIT */
/* Every call of the table API, on a table of ten routes and on the user's. */
#include "experiments/experiments.h"
#include "experiments/probes.h"

#include "common/progress.h"
#include "measure/clock.h"

#include <stdlib.h>

#define TINY_ROUTES 10

/* The mean time of a call, over a slice of time or over one run if that takes longer. */
static double time_probe(const struct probe *probe, struct subject *subject, double slice_ns)
{
	uint64_t begun = clock_ticks();
	double ns = 0, calls = 0;

	do {
		subject_advance(subject);
		if (probe->before)
			probe->before(subject);

		uint64_t start = clock_ticks();

		calls += (double)probe->run(subject);
		ns += clock_since_ns(start);
		if (probe->after)
			probe->after(subject);
	} while (clock_since_ns(begun) < slice_ns);
	return ns / calls;
}

static void time_call(const struct bench *bench, struct sheet *sheet, const struct lineup *lineup,
		      struct subject *subjects, const struct probe *probe)
{
	double slice_ns = bench->options.pace.slice_ns / 4;
	struct samples ns[MAX_CONTENDERS] = {0};
	uint64_t begun = clock_ticks();

	/* A call that goes through a whole huge table gets one round. */
	for (size_t round = 0; round < bench_rounds(bench, 5); round++) {
		for (size_t turn = 0; turn < lineup->count; turn++) {
			size_t i = whose_turn(round, turn, lineup->count);

			samples_add(&ns[i], time_probe(probe, &subjects[i], slice_ns));
		}
		if (clock_since_ns(begun) > 40 * slice_ns)
			break;
	}
	sheet_label(sheet, "%s", probe->name);
	lineup_put(lineup, sheet, ns, NO_TARGET);
}

static void time_calls(struct bench *bench, const struct workload *table)
{
	struct sheet *sheet = bench_sheet_on(bench, "Time per call", table);
	struct traffic traffic = bench_traffic(bench, table, TRAFFIC_ROUTED);
	struct subject *subjects = cli_need(calloc(MAX_CONTENDERS, sizeof(*subjects)));
	struct lineup lineup;

	lineup_open(&lineup, bench, sheet, table, WITH_ENGINES);
	lineup_load(&lineup, table);
	for (size_t i = 0; i < lineup.count; i++)
		subjects[i] = (struct subject){&lineup.at[i], table, .traffic = &traffic};
	for (const struct probe *probe = probes; probe->name; probe++) {
		progress_show(probe->name, 0, 0);
		if (!probe->family || probe->family == table->family)
			time_call(bench, sheet, &lineup, subjects, probe);
	}
	lineup_check(&lineup, table);
	lineup_close(&lineup);
	free(subjects);
	traffic_free(&traffic);
}

void run_calls(struct bench *bench, const struct workload *input)
{
	struct workload tiny = workload_sample(input, TINY_ROUTES);

	time_calls(bench, &tiny);
	time_calls(bench, input);
	workload_free(&tiny);
}
