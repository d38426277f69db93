/* SPDX-License-Identifier: MIT */
/* Lookups on a table that has been through its updates: each call, on each kind of traffic. */
#include "experiments/experiments.h"

#include "measure/team.h"

struct results {
	struct lineup lineup;
	struct samples ns[CALLS][TRAFFIC_KINDS][MAX_CONTENDERS];
};

static void race_traffic(struct bench *bench, struct sheet *sheet, const struct traffic *traffic,
			 struct results *results)
{
	const struct options *options = &bench->options;
	const struct lineup *lineup = &results->lineup;
	struct race race = {options->pace, lineup_judge(lineup), NULL};

	for (enum call call = 0; call < CALLS; call++)
		for (size_t i = 0; i < lineup->count && in_set(options->calls, call); i++)
			race_enter(&race,
				   (struct heat){&lineup->at[i], traffic, call, options->batch,
						 .threads = options->threads});
	race_run(&race, sheet);
	for (const struct heat *heat = race.heats; heat; heat = heat->next)
		results->ns[heat->call][traffic->kind][heat->contender - lineup->at] = heat->ns;
	race_free(&race);
}

static void put_call(struct sheet *sheet, const struct results *results, enum call call,
		     size_t batch)
{
	static const char *const names[CALLS] = {NULL, "single", "self-locking", "latency"};
	const struct lineup *lineup = &results->lineup;
	bool raced = call == CALL_SINGLE || (call == CALL_BATCH && batch == 64);
	struct samples means[MAX_CONTENDERS];
	char name[32];

	if (call == CALL_BATCH)
		snprintf(name, sizeof(name), "batch of %zu", batch);
	else
		snprintf(name, sizeof(name), "%s", names[call]);
	for (enum traffic_kind kind = 0; kind < TRAFFIC_KINDS; kind++) {
		/* Hot IPv4 costs DPDK one cached load, and nothing can cost less. */
		bool at_limit = kind == TRAFFIC_HOT && lineup->at->family == AF_INET;

		sheet_label(sheet, "%s, %s", name, traffic_names[kind]);
		lineup_put(lineup, sheet, results->ns[call][kind],
			   target_if(raced, at_least(at_limit ? 1 : 2)));
	}
	for (size_t i = 0; i < lineup->count; i++) {
		struct samples kinds[TRAFFIC_KINDS];

		for (enum traffic_kind kind = 0; kind < TRAFFIC_KINDS; kind++)
			kinds[kind] = results->ns[call][kind][i];
		means[i] = samples_geometric_mean(kinds, TRAFFIC_KINDS);
	}
	sheet_label(sheet, "%s, geometric mean", name);
	lineup_put(lineup, sheet, means, target_if(raced, at_least(call == CALL_BATCH ? 2 : 1.5)));
}

static void put_comparisons(struct sheet *sheet, const struct results *results)
{
	const struct lineup *lineup = &results->lineup;
	const struct samples *routed = results->ns[CALL_SINGLE][TRAFFIC_ROUTED];
	int lpc = lineup_find(lineup, "lpc"), radix = lineup_find(lineup, "radix");

	for (size_t i = 0; i < lineup->count && lineup->at[i].table; i++) {
		const struct contender *engine = &lineup->at[i];
		bool flat = engine->engine == FIB_ENGINE_FLAT;

		for (enum traffic_kind kind = 0; kind < TRAFFIC_KINDS; kind++) {
			sheet_label(sheet, "self-locking less single, %s", traffic_names[kind]);
			sheet_put(sheet, engine->name, UNIT_NS,
				  median_difference(&results->ns[CALL_LOCKING][kind][i],
						    &results->ns[CALL_SINGLE][kind][i]),
				  target_if(flat, at_most(5)));
		}
		sheet_label(sheet, "single over batch, routed");
		sheet_put(sheet, engine->name, UNIT_RATIO,
			  median_ratio(&routed[i], &results->ns[CALL_BATCH][TRAFFIC_ROUTED][i]),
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
	static struct results results;

	results = (struct results){0};
	lineup_open(&results.lineup, bench, sheet, input, WITH_ENGINES | WITH_DPDK);
	lineup_load(&results.lineup, input);
	lineup_update(&results.lineup, input);
	for (enum traffic_kind kind = 0; kind < TRAFFIC_KINDS; kind++) {
		if (!in_set(options->traffic, kind))
			continue;

		struct traffic traffic = bench_traffic(bench, input, kind);

		race_traffic(bench, sheet, &traffic, &results);
		traffic_free(&traffic);
	}
	for (enum call call = 0; call < CALLS; call++)
		put_call(sheet, &results, call, options->batch);
	sheet_note(sheet, "timed after %zu %s updates; every answer equals that of %s",
		   input->change_count, input->recorded_changes ? "recorded" : "synthetic",
		   lineup_judge(&results.lineup)->name);
	if (options->threads > 1)
		sheet_note(sheet, "each of %u threads at once, on %u cores", options->threads,
			   team_cores());
	put_comparisons(bench_sheet_on(bench, "Calls and engines compared", input), &results);
	lineup_close(&results.lineup);
}
