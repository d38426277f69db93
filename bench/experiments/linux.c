/* SPDX-License-Identifier: MIT */
/* Single lookups beside those of the running kernel, on the same routes and addresses. */
#include "experiments/experiments.h"

static void race_traffic(const struct bench *bench, struct sheet *sheet,
			 const struct lineup *lineup, const struct traffic *traffic)
{
	struct samples ns[MAX_CONTENDERS];
	int kernel = lineup_find(lineup, "linux");

	lineup_race(lineup, bench, sheet, (struct heat){.traffic = traffic, .call = CALL_SINGLE},
		    ns);
	sheet_label(sheet, "single, %s", traffic_names[traffic->kind]);
	lineup_put(lineup, sheet, ns, NO_TARGET);
	for (int i = 0; i < kernel; i++)
		sheet_put_ratio(sheet, "linux", lineup->at[i].name,
				median_ratio(&ns[kernel], &ns[i]),
				target_if(traffic->kind == TRAFFIC_ROUTED, at_least(3)));
}

void run_linux(struct bench *bench, const struct workload *input)
{
	struct sheet *sheet = bench_sheet_on(bench, "Time per lookup, beside Linux", input);
	struct lineup lineup;

	lineup_open(&lineup, bench, sheet, input, WITH_ENGINES | WITH_LINUX);
	lineup_load(&lineup, input);
	for (enum traffic_kind kind = 0; kind < TRAFFIC_KINDS; kind++) {
		if (!in_set(bench->options.traffic, kind))
			continue;

		struct traffic traffic = bench_traffic(bench, input, kind);

		race_traffic(bench, sheet, &lineup, &traffic);
		traffic_free(&traffic);
	}
	lineup_close(&lineup);
}
