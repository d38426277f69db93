/* SPDX-License-Identifier: MIT */
/*
 * Vincent Bernat's studies of Linux's route lookup (2017): time, depth, nodes and memory as a table
 * grows. As there, routes take six next hops in turn, every lookup hits, and the clock is read
 * around five lookups at a time.
 */
#include "experiments/experiments.h"

#include "common/progress.h"
#include "harness/replay.h"
#include "workload/shapes.h"

#include <libfib/kernel_memory.h>

enum { NEXTHOPS = 6, LOOKUPS_PER_READING = 5 };

struct shape {
	enum { SAMPLE, FOUR_SUBNETS, LINEAR_48S, CROWDED } kind;
	double density;
	const struct workload *view; /* sorted */
};

static struct workload make_table(const struct shape *shape, size_t count)
{
	struct workload table;

	if (shape->kind == SAMPLE)
		table = workload_sample(shape->view, count);
	else if (shape->kind == FOUR_SUBNETS)
		table = shape_four_subnets(shape->density, count);
	else if (shape->kind == LINEAR_48S)
		table = shape_linear_48s(shape->density, count);
	else
		table = shape_crowded_128s(count < CROWDED_128S ? count : CROWDED_128S);
	workload_rotate_nexthops(&table, NEXTHOPS);
	return table;
}

static void time_lookups(const struct bench *bench, struct sheet *sheet,
			 const struct lineup *lineup, const struct workload *table)
{
	struct traffic traffic = bench_traffic(bench, table, TRAFFIC_ROUTED);
	struct heat heat = {.traffic = &traffic, .call = CALL_SINGLE, .group = LOOKUPS_PER_READING};
	struct samples ns[MAX_CONTENDERS];

	lineup_race(lineup, bench, sheet, heat, ns);
	sheet_label(sheet, "time per lookup");
	for (size_t i = 0; i < lineup->count; i++)
		sheet_put(sheet, lineup->at[i].name, UNIT_NS, samples_median(&ns[i]), NO_TARGET);
	traffic_free(&traffic);
}

static void put_count(struct sheet *sheet, const char *label, const char *series, double count)
{
	sheet_label(sheet, "%s", label);
	sheet_put(sheet, series, UNIT_COUNT, exactly(count), NO_TARGET);
}

static void put_shape(struct sheet *sheet, const struct contender *engine)
{
	struct fib_stats stats = {.size = sizeof(stats)};
	const struct fib_shape *shape =
		engine->engine == FIB_ENGINE_FLAT ? &stats.index : &stats.store;

	must(fib_read_stats(engine->table, &stats), "fib_read_stats");
	put_count(sheet, "maximum depth", engine->name, (double)shape->max_depth);
	put_count(sheet, "average depth", engine->name,
		  (double)shape->depth_sum / (double)shape->leaves);
	put_count(sheet, "nodes", engine->name, (double)shape->nodes);
}

static void put_linux_memory(struct sheet *sheet, const struct contender *contender)
{
	sheet_label(sheet, "memory");
	for (enum fib_kernel kernel = FIB_KERNEL_7_3; kernel <= FIB_KERNEL_4_12; kernel++) {
		struct fib_kernel_memory slabs;

		must(fib_read_kernel_memory(contender->table, kernel, &slabs), "kernel memory");
		sheet_put(sheet, kernel == FIB_KERNEL_7_3 ? "linux" : "linux 4.12", UNIT_BYTES,
			  exactly((double)slabs.total), NO_TARGET);
	}
}

static void study_table(const struct bench *bench, struct sheet *sheet,
			const struct workload *table)
{
	double insertion_ns[MAX_CONTENDERS] = {0};
	struct lineup lineup;

	lineup_open(&lineup, bench, sheet, table, WITH_ENGINES | WITH_DPDK | WITH_LINUX);
	for (size_t i = 0; i < lineup.count; i++) {
		progress_show(sheet->input, i, lineup.count);
		insertion_ns[i] = time_fill(&lineup.at[i], table, contender_grow);
	}
	time_lookups(bench, sheet, &lineup, table);
	for (size_t i = 0; i < lineup.count && table->count; i++) {
		if (lineup.at[i].table)
			put_shape(sheet, &lineup.at[i]);
		if (has_linux_shape(&lineup.at[i]))
			put_linux_memory(sheet, &lineup.at[i]);
		sheet_label(sheet, "time per insertion");
		sheet_put(sheet, lineup.at[i].name, UNIT_NS,
			  exactly(insertion_ns[i] / (double)table->count), NO_TARGET);
	}
	lineup_put_memory(&lineup, sheet);
	lineup_close(&lineup);
}

static void study_shape(struct bench *bench, const struct shape *shape)
{
	static const size_t sizes[] = {100, 1000, 10000, 40000, 100000, 500000, 2000000};
	size_t most = bench->options.max_routes, done = 0;
	struct sheet *sheet = NULL;

	for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++) {
		struct workload table = make_table(shape, sizes[i] < most ? sizes[i] : most);
		bool wanted = table.count > done && bench_wants_shape(bench, table.name);

		if (wanted) {
			sheet = sheet ? sheet
				      : bench_sheet(bench, "Table size", table.name, "routes");
			sheet_at(sheet, (double)table.count);
			study_table(bench, sheet, &table);
			done = table.count;
		}
		workload_free(&table);
		if (!wanted)
			return;
	}
}

void run_size_of_view(struct bench *bench, const struct workload *input)
{
	struct workload view = workload_sample(input, input->count);

	workload_sort(&view);
	snprintf(view.name, sizeof(view.name), "%.200s, an even sample", input->name);
	study_shape(bench, &(struct shape){SAMPLE, .view = &view});
	workload_free(&view);
}

static void study_empty(struct bench *bench, int family)
{
	struct workload empty = workload_new(family, 0, "empty table");

	if (bench_wants_shape(bench, empty.name)) {
		struct sheet *sheet = bench_sheet(bench, "Table size", empty.name, "");

		study_table(bench, sheet, &empty);
		sheet_note(sheet, "Bernat measured Linux on a 3.7 GHz Haswell: %s",
			   family == AF_INET
				   ? "20 ns empty, and 50 ns at depth 6 with 500,000 routes"
				   : "150 ns empty, and 450 ns at depth 40 with 40,000 routes");
	}
	workload_free(&empty);
}

void run_size_of_shapes(struct bench *bench, int family)
{
	static const double densities[] = {1, 0.5, 0.1, 0.05, 0.01, 0.001, 0.0005};

	study_empty(bench, family);
	for (size_t i = 0; i < sizeof(densities) / sizeof(*densities); i++) {
		if (family == AF_INET)
			study_shape(bench, &(struct shape){FOUR_SUBNETS, .density = densities[i]});
		else if (densities[i] >= 0.001)
			study_shape(bench, &(struct shape){LINEAR_48S, .density = densities[i]});
	}
	if (family == AF_INET6)
		study_shape(bench, &(struct shape){.kind = CROWDED});
}
