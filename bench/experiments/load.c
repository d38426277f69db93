/* SPDX-License-Identifier: MIT */
/* Loading a whole table: a shuffled view beside DPDK, and how the cost grows with the size. */
#include "experiments/experiments.h"

#include "common/progress.h"
#include "harness/replay.h"

/* The time to fill a fresh table of @contender, which keeps it. */
static double time_refill(struct contender *contender, const struct workload *workload,
			  fill_fn *fill)
{
	contender->ops->destroy(contender);
	contender_create(contender, workload);
	return time_fill(contender, workload, fill);
}

void run_load(struct bench *bench, const struct workload *input)
{
	struct sheet *sheet = bench_sheet_on(bench, "Bulk load", input);
	struct samples ns[MAX_CONTENDERS] = {0};
	size_t rounds = bench_rounds(bench, 3);
	struct lineup lineup;

	lineup_open(&lineup, bench, sheet, input, WITH_ENGINES | WITH_DPDK);
	for (size_t round = 0; round < rounds; round++) {
		for (size_t turn = 0; turn < lineup.count; turn++) {
			size_t i = whose_turn(round, turn, lineup.count);

			progress_show("loading", round * lineup.count + turn,
				      rounds * lineup.count);
			samples_add(&ns[i], time_refill(&lineup.at[i], input, contender_load));
		}
	}
	lineup_check(&lineup, input);
	sheet_label(sheet, "whole table, shuffled");
	lineup_put(&lineup, sheet, ns, at_least(4));
	lineup_close(&lineup);
}

static void put_sizes(struct sheet *sheet, const char *engine, const char *what, enum unit unit,
		      const struct workload tables[2], const struct samples figures[2],
		      double limit)
{
	for (size_t size = 0; size < 2; size++) {
		sheet_label(sheet, "%s, %zu routes", what, tables[size].count);
		sheet_put(sheet, engine, unit, samples_median(&figures[size]), NO_TARGET);
	}
	sheet_label(sheet, "%s, larger over smaller", what);
	sheet_put(sheet, engine, UNIT_RATIO, median_ratio(&figures[1], &figures[0]),
		  at_most(limit));
}

static void scale_engine(const struct bench *bench, struct sheet *sheet, struct contender *engine,
			 const struct workload tables[2])
{
	struct samples bulk[2] = {0}, single[2] = {0}, bytes[2] = {0};
	size_t turns = 2 * bench_rounds(bench, 3);

	for (size_t turn = 0; turn < turns; turn++) {
		size_t size = turn % 2;

		progress_show(engine->name, turn, turns);
		samples_add(&single[size], time_refill(engine, &tables[size], contender_grow));
		samples_add(&bulk[size], time_refill(engine, &tables[size], contender_load));
		samples_add(&bytes[size], engine->ops->bytes(engine));
	}
	put_sizes(sheet, engine->name, "single adds", UNIT_NS, tables, single, 15);
	put_sizes(sheet, engine->name, "bulk load", UNIT_NS, tables, bulk, 15);
	put_sizes(sheet, engine->name, "memory", UNIT_BYTES, tables, bytes, 12);
}

void run_scaling(struct bench *bench, int family)
{
	size_t most = bench->options.max_routes;
	struct workload tables[2] = {view_invent(family, most / 10), view_invent(family, most)};
	struct sheet *sheet = bench_sheet(bench, "Ten times the routes", tables->name, "");
	struct lineup lineup;

	for (size_t size = 0; size < 2; size++) {
		workload_draw_nexthops(&tables[size], bench_nexthops(bench));
		workload_shuffle(&tables[size]);
	}
	lineup_open(&lineup, bench, sheet, tables, WITH_ENGINES);
	for (size_t i = 0; i < lineup.count; i++)
		scale_engine(bench, sheet, &lineup.at[i], tables);
	lineup_check(&lineup, &tables[1]);
	lineup_close(&lineup);
	workload_free(&tables[0]);
	workload_free(&tables[1]);
}
