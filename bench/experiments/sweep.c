/* SPDX-License-Identifier: MIT */
/* One engine beside DPDK away from the headline: other batches, next hops, sizes and shapes. */
#include "experiments/experiments.h"

#include "workload/shapes.h"

#include <math.h>
#include <string.h>

#define SHAPE_ROUTES 100000

static void race_batches(const struct bench *bench, struct sheet *sheet,
			 const struct lineup *lineup, const struct traffic *traffic)
{
	/* The first stands for the single call. */
	static const size_t batches[] = {0, 1, 4, 16, 32, 64, 256};
	struct pace pace = {bench_rounds(bench, 5), bench->options.pace.slice_ns / 2};
	struct race race = {pace, lineup_judge(lineup), NULL};

	for (size_t b = 0; b < sizeof(batches) / sizeof(*batches); b++)
		for (size_t i = 0; i < lineup->count; i++)
			race_enter(&race, (struct heat){&lineup->at[i], traffic,
							b ? CALL_BATCH : CALL_SINGLE,
							.batch = b ? batches[b] : 1});
	race_run(&race, sheet);
	for (const struct heat *heat = race.heats; heat;) {
		struct samples ns[MAX_CONTENDERS];

		sheet_label(sheet, "%s, %s", call_names[heat->call], traffic_names[traffic->kind]);
		sheet_at(sheet, (double)heat->batch);
		for (size_t i = 0; i < lineup->count; i++, heat = heat->next)
			ns[i] = heat->ns;
		lineup_put(lineup, sheet, ns, at_least(1));
	}
	race_free(&race);
}

static void sweep_nexthops(struct bench *bench, struct workload *table, uint32_t nexthops,
			   const struct traffic *traffic)
{
	struct lineup lineup;

	workload_draw_nexthops(table, nexthops);

	struct sheet *sheet = bench_sheet_with_nexthops(bench, "Time per lookup", table, "batch");

	changes_invent(table, table->count / 10);
	lineup_open(&lineup, bench, sheet, table, WITH_DPDK);
	lineup_load(&lineup, table);
	lineup_update(&lineup, table);
	for (enum traffic_kind kind = 0; kind < TRAFFIC_KINDS; kind++)
		if (traffic[kind].count)
			race_batches(bench, sheet, &lineup, &traffic[kind]);
	lineup_close(&lineup);
}

/* It frees @table. */
static void sweep_table(struct bench *bench, struct workload table)
{
	struct traffic traffic[TRAFFIC_KINDS] = {0};

	if (bench_wants_shape(bench, table.name)) {
		for (enum traffic_kind kind = 0; kind < TRAFFIC_KINDS; kind++)
			if (in_set(bench->options.traffic, kind))
				traffic[kind] = bench_traffic(bench, &table, kind);
		sweep_nexthops(bench, &table, FEW_NEXTHOPS, traffic);
		sweep_nexthops(bench, &table, USUAL_NEXTHOPS, traffic);
		for (enum traffic_kind kind = 0; kind < TRAFFIC_KINDS; kind++)
			traffic_free(&traffic[kind]);
	}
	workload_free(&table);
}

void run_sweep_of_view(struct bench *bench, const struct workload *input)
{
	for (size_t count = 1000; count <= 100000 && count < input->count; count *= 100)
		sweep_table(bench, workload_sample(input, count));
	sweep_table(bench, workload_sample(input, input->count));
}

void run_sweep_of_shapes(struct bench *bench, int family)
{
	size_t most = bench->options.max_routes, count = most < SHAPE_ROUTES ? most : SHAPE_ROUTES;

	if (family == AF_INET) {
		sweep_table(bench, shape_scattered(family, 32, count));
		sweep_table(bench, shape_four_subnets(0.1, count));
	} else {
		sweep_table(bench, shape_scattered(family, 64, count));
		sweep_table(bench, shape_scattered(family, 128, count));
		sweep_table(bench, shape_linear_48s(0.1, count));
	}
}

struct tally {
	double logs, worst;
	unsigned int cases, losses;
};

static void count_ratios(struct tally *tally, const struct sheet *sheet)
{
	for (const struct row *row = sheet->rows; row < sheet->rows + sheet->row_count; row++) {
		if (row->unit != UNIT_RATIO)
			continue;
		tally->worst =
			tally->cases ? fmin(tally->worst, row->figure.value) : row->figure.value;
		tally->logs += log(row->figure.value);
		tally->cases++;
		tally->losses += row->figure.value < 1;
	}
}

static void put_tally(struct sheet *sheet, const char *label, const struct tally *tally,
		      struct target target)
{
	if (!tally->cases)
		return;
	sheet_label(sheet, "%s", label);
	sheet_put(sheet, "cases", UNIT_COUNT, exactly(tally->cases), NO_TARGET);
	sheet_put(sheet, "losses", UNIT_COUNT, exactly(tally->losses), NO_TARGET);
	sheet_put(sheet, "worst", UNIT_RATIO, exactly(tally->worst), NO_TARGET);
	sheet_put(sheet, "geometric mean", UNIT_RATIO, exactly(exp(tally->logs / tally->cases)),
		  target);
}

void sum_up_sweep(struct bench *bench)
{
	struct sheet *summary = NULL;
	struct tally all = {0};

	for (const struct sheet *sheet = bench->report.sheets; sheet != summary;
	     sheet = sheet->next) {
		struct tally tally = {0};

		if (!strcmp(sheet->experiment, bench->experiment))
			count_ratios(&tally, sheet);
		if (!tally.cases)
			continue;
		if (!summary)
			summary = bench_sheet(bench, "DPDK's time over libfib's", "the whole sweep",
					      "");
		put_tally(summary, sheet->input, &tally, NO_TARGET);
		count_ratios(&all, sheet);
	}
	put_tally(summary, "all", &all,
		  target_if(bench_first_engine(bench) == FIB_ENGINE_FLAT, at_least(2.5)));
}
