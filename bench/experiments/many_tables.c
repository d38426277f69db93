/* SPDX-License-Identifier: MIT */
/* Many small tables updated at once, as in a host of many VRFs. Each writer has its own. */
#include "experiments/experiments.h"

#include "common/progress.h"
#include "measure/clock.h"
#include "measure/team.h"

#include <libfib/inspect.h>
#include <stdlib.h>

enum { TABLE_ROUTES = 100, CHANGES_PER_TURN = 30 };

struct crowd {
	struct contender *tables;
	size_t count;
	const struct fib_change *changes; /* the next ones, which every table gets */
	unsigned int writers;
	uint64_t start;
};

static void write_tables(struct team *team, unsigned int writer, void *ctx)
{
	struct crowd *crowd = ctx;
	size_t first = crowd->count * writer / crowd->writers;
	size_t end = crowd->count * (writer + 1) / crowd->writers;

	team_line_up(team);
	if (!writer)
		crowd->start = clock_ticks();
	for (size_t change = 0; change < CHANGES_PER_TURN; change++)
		for (size_t table = first; table < end; table++)
			contender_change(&crowd->tables[table], &crowd->changes[change]);
}

static double retired_bytes(const struct crowd *crowd)
{
	struct fib_memory memory;
	double bytes = 0;

	for (size_t i = 0; i < crowd->count; i++) {
		must(fib_read_memory(crowd->tables[i].table, &memory), "fib_read_memory");
		bytes += (double)memory.retired;
	}
	return bytes;
}

static void time_crowd(const struct bench *bench, struct sheet *sheet, struct crowd *crowd)
{
	const unsigned int writers[2] = {1, bench_threads(bench)};
	struct samples rate[2] = {0}, retired[2] = {0};
	size_t turns = 2 * bench->options.pace.rounds;

	for (size_t turn = 0; turn < turns; turn++) {
		progress_show(sheet->input, turn, turns);
		crowd->writers = writers[turn % 2];
		team_run(crowd->writers, write_tables, crowd);
		samples_add(&rate[turn % 2], 1e9 * CHANGES_PER_TURN * (double)crowd->count /
						     clock_since_ns(crowd->start));
		samples_add(&retired[turn % 2], retired_bytes(crowd));
		crowd->changes += CHANGES_PER_TURN;
	}
	for (size_t i = 0; i < (writers[1] > 1 ? 2 : 1); i++) {
		sheet_at(sheet, writers[i]);
		sheet_label(sheet, "updates of all writers");
		sheet_put(sheet, crowd->tables->name, UNIT_RATE, samples_median(&rate[i]),
			  NO_TARGET);
		sheet_label(sheet, "awaiting a grace period");
		sheet_put(sheet, crowd->tables->name, UNIT_BYTES, samples_median(&retired[i]),
			  NO_TARGET);
	}
}

void run_many_tables(struct bench *bench, int family)
{
	struct crowd crowd = {.count = bench->options.quick ? 16 : 1024};
	struct workload routes = view_invent(family, TABLE_ROUTES);
	char input[64];

	snprintf(input, sizeof(input), "%s, %zu tables of %d routes", family_name(family),
		 crowd.count, TABLE_ROUTES);

	struct sheet *sheet = bench_sheet(bench, "Many small tables", input, "writers");

	workload_draw_nexthops(&routes, bench_nexthops(bench));
	changes_invent(&routes, 2 * bench->options.pace.rounds * CHANGES_PER_TURN);
	crowd.tables = cli_need(calloc(crowd.count, sizeof(*crowd.tables)));
	for (enum fib_engine engine = FIB_ENGINE_FLAT; engine <= FIB_ENGINE_RADIX; engine++) {
		if (!in_set(bench->options.engines, engine))
			continue;
		for (size_t i = 0; i < crowd.count; i++) {
			crowd.tables[i] = bench_engine(bench, engine);
			contender_create(&crowd.tables[i], &routes);
			contender_load(&crowd.tables[i], &routes);
		}
		crowd.changes = routes.changes;
		time_crowd(bench, sheet, &crowd);
		for (size_t i = 0; i < crowd.count; i++)
			crowd.tables[i].ops->destroy(&crowd.tables[i]);
	}
	if (bench_threads(bench) > team_cores())
		sheet_note(sheet, "the threads outnumber the cores, and wait for one");
	free(crowd.tables);
	workload_free(&routes);
}
