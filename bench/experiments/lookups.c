/* SPDX-License-Identifier: MIT */
/* Lookups on a table that has been through its updates: each call, on each kind of traffic. */
#include "experiments/experiments.h"
#include "experiments/ways.h"

#include "measure/team.h"

#define SAMPLE_ROUTES 100000

static void put_comparisons(struct sheet *sheet, const struct way_race *race)
{
	const struct lineup *lineup = &race->lineup;
	const struct samples *routed = race->ns[WAY_SINGLE][TRAFFIC_ROUTED];
	int lpc = lineup_find(lineup, "lpc"), radix = lineup_find(lineup, "radix");

	for (size_t i = 0; i < lineup->count && lineup->at[i].table; i++) {
		const struct contender *engine = &lineup->at[i];
		bool flat = engine->engine == FIB_ENGINE_FLAT;

		for (enum traffic_kind kind = 0; kind < TRAFFIC_KINDS; kind++) {
			sheet_label(sheet, "self-locking less single, %s", traffic_names[kind]);
			sheet_put(sheet, engine->name, UNIT_NS,
				  median_difference(&race->ns[WAY_LOCKING][kind][i],
						    &race->ns[WAY_SINGLE][kind][i]),
				  target_if(flat, at_most(5)));
		}
		sheet_label(sheet, "single over batch, routed");
		sheet_put(sheet, engine->name, UNIT_RATIO,
			  median_ratio(&routed[i], &race->ns[WAY_BATCH][TRAFFIC_ROUTED][i]),
			  target_if(!flat, at_least(2)));
	}
	if (lpc < 0 || radix < 0)
		return;
	sheet_label(sheet, "radix over lpc, single, routed");
	sheet_put(sheet, "lpc", UNIT_RATIO, median_ratio(&routed[radix], &routed[lpc]),
		  target_if(lineup->at->family == AF_INET6, at_least(2.5)));
}

void run_lookups(struct bench *bench, const struct workload *input)
{
	const struct options *options = &bench->options;
	struct sheet *sheet = bench_sheet_on(bench, "Time per lookup", input);
	struct way_race *race =
		way_race_open(bench, sheet, input, WITH_ENGINES | WITH_DPDK, EVERY_WAY);

	way_race_run_view(race, bench, sheet, input);
	sheet_note(sheet, "timed after %zu %s updates; every answer equals that of %s",
		   input->change_count, input->recorded_changes ? "recorded" : "synthetic",
		   lineup_judge(&race->lineup)->name);
	if (options->threads > 1)
		sheet_note(sheet, "each of %u threads at once, on %u cores", options->threads,
			   team_cores());
	put_comparisons(bench_sheet_on(bench, "Calls and engines compared", input), race);
	way_race_close(race);
}

static void race_bursts(struct bench *bench, const struct workload *input, size_t count,
			uint32_t nexthops)
{
	struct workload table = workload_sample(input, count);

	workload_draw_nexthops(&table, nexthops);
	changes_invent(&table, table.count / 10);

	struct sheet *sheet = bench_sheet_with_nexthops(bench, "Time per lookup", &table, "");
	struct way_race *race = way_race_open(bench, sheet, &table, WITH_DPDK,
					      EVERY_WAY & ~(1U << WAY_SINGLE | 1U << WAY_LATENCY));

	way_race_run_view(race, bench, sheet, &table);
	way_race_close(race);
	workload_free(&table);
}

void run_bursts(struct bench *bench, const struct workload *input)
{
	const size_t counts[] = {input->count, SAMPLE_ROUTES};

	for (size_t i = 0; i < (input->count > SAMPLE_ROUTES ? 2 : 1); i++) {
		race_bursts(bench, input, counts[i], FEW_NEXTHOPS);
		race_bursts(bench, input, counts[i], USUAL_NEXTHOPS);
	}
}
