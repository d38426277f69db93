/* SPDX-License-Identifier: MIT */
/* Whether a table's history slows it: three tables of the same routes, reached in three ways. */
#include "experiments/experiments.h"

#include <libfib/text.h>

enum history { BULK, GROWN, UPDATED, HISTORIES };

static void race_histories(const struct bench *bench, struct sheet *sheet,
			   const struct lineup *lineup, const struct traffic *traffic,
			   enum call call)
{
	struct heat heat = {.traffic = traffic, .call = call, .batch = bench->options.batch};
	struct samples ns[HISTORIES];

	lineup_race(lineup, bench, sheet, heat, ns);
	sheet_label(sheet, "%s, %s", call_names[call], traffic_names[traffic->kind]);
	lineup_put(lineup, sheet, ns, NO_TARGET);
	for (size_t i = GROWN; i < HISTORIES; i++)
		sheet_put_ratio(sheet, lineup->at[i].name, lineup->at[BULK].name,
				median_ratio(&ns[i], &ns[BULK]), at_most(1.15));
}

void run_aged(struct bench *bench, const struct workload *input)
{
	static const char *const names[HISTORIES] = {"bulk", "grown", "updated"};
	struct sheet *sheet =
		bench_sheet_on(bench, "Time per lookup, by the table's history", input);
	struct workload updated = workload_updated(input);
	struct lineup lineup = {.count = HISTORIES};

	for (size_t i = 0; i < HISTORIES; i++)
		lineup.at[i] = bench_table(bench, names[i], &libfib_ops, input);
	contender_load(&lineup.at[BULK], &updated);
	contender_grow(&lineup.at[GROWN], &updated);
	contender_load(&lineup.at[UPDATED], input);
	contender_update(&lineup.at[UPDATED], input);
	for (enum traffic_kind kind = 0; kind < TRAFFIC_KINDS; kind++) {
		if (!in_set(bench->options.traffic, kind))
			continue;

		struct traffic traffic = bench_traffic(bench, &updated, kind);

		for (enum call call = CALL_BATCH; call <= CALL_SINGLE; call++)
			if (in_set(bench->options.calls, call))
				race_histories(bench, sheet, &lineup, &traffic, call);
		traffic_free(&traffic);
	}
	lineup_put_memory(&lineup, sheet);
	sheet_note(sheet, "%s: loaded in bulk, grown route by route, and after %zu %s updates",
		   fib_engine_name(lineup.at->engine), input->change_count,
		   input->recorded_changes ? "recorded" : "synthetic");
	lineup_close(&lineup);
	workload_free(&updated);
}
