/* SPDX-License-Identifier: MIT */
/* Single changes: growing a table from nothing, its stream of updates, and the shortest prefixes.
 */
#include "experiments/experiments.h"

#include "common/progress.h"
#include "harness/replay.h"

#include <stdlib.h>

static const char *const kind_names[CHANGE_KINDS] = {"add", "change", "remove"};

/* The stream is cut into rounds, and every contender makes each part before any goes on. */
static void replay_all(struct lineup *lineup, const struct fib_change *changes, size_t count,
		       size_t rounds, struct change_times *times)
{
	for (size_t round = 0; round < rounds; round++) {
		size_t first = count * round / rounds, end = count * (round + 1) / rounds;

		progress_show("updating", round, rounds);
		for (size_t turn = 0; turn < lineup->count; turn++) {
			size_t i = whose_turn(round, turn, lineup->count);

			replay(&lineup->at[i], changes + first, end - first, &times[i]);
		}
	}
}

/* Unlike a median, a mean includes the rare change that rebuilds much. */
static void put_overall(struct sheet *sheet, const struct lineup *lineup, const char *what,
			const struct change_times *times, struct target target)
{
	struct samples mean[MAX_CONTENDERS] = {0}, slowest[MAX_CONTENDERS] = {0};

	for (size_t i = 0; i < lineup->count; i++) {
		samples_add(&mean[i], mean_change_ns(&times[i]));
		samples_add(&slowest[i], times[i].slowest_ns);
	}
	sheet_label(sheet, "%s, mean", what);
	lineup_put(lineup, sheet, mean, target);
	sheet_label(sheet, "%s, slowest", what);
	lineup_put(lineup, sheet, slowest, NO_TARGET);
}

static void time_growth(struct sheet *sheet, struct lineup *lineup, const struct workload *input,
			size_t rounds)
{
	struct fib_change *adds = cli_need(calloc(input->count, sizeof(*adds)));
	struct change_times times[MAX_CONTENDERS] = {0};

	for (size_t i = 0; i < input->count; i++)
		adds[i] = (struct fib_change){.route = input->routes[i], .op = FIB_OP_ADD};
	replay_all(lineup, adds, input->count, rounds, times);
	put_overall(sheet, lineup, "growing from empty", times, at_least(2));
	free(adds);
}

static void time_stream(struct sheet *sheet, struct lineup *lineup, const struct workload *input,
			size_t rounds)
{
	struct change_times times[MAX_CONTENDERS] = {0};
	size_t made[CHANGE_KINDS] = {0};

	replay_all(lineup, input->changes, input->change_count, rounds, times);
	for (size_t kind = 0; kind < CHANGE_KINDS; kind++) {
		struct samples ns[MAX_CONTENDERS];

		for (size_t i = 0; i < lineup->count; i++)
			ns[i] = times[i].ns[kind];
		sheet_label(sheet, "updates, %s", kind_names[kind]);
		lineup_put(lineup, sheet, ns, at_least(2));
	}
	put_overall(sheet, lineup, "updates", times, at_least(2));
	for (size_t i = 0; i < input->change_count; i++)
		made[input->changes[i].op]++;
	sheet_note(sheet, "%s updates: %zu adds, %zu changes, %zu removals",
		   input->recorded_changes ? "recorded" : "synthetic", made[FIB_OP_ADD],
		   made[FIB_OP_REPLACE], made[FIB_OP_REMOVE]);
}

static void time_short_prefixes(struct sheet *sheet, struct lineup *lineup,
				const struct workload *table, size_t rounds)
{
	struct samples ns[SHORT_LENGTHS][MAX_CONTENDERS] = {0};

	for (size_t step = 0; step < rounds * SHORT_LENGTHS; step++) {
		struct change_times times[MAX_CONTENDERS] = {0};

		replay_all(lineup, &table->changes[3 * step], 3, 1, times);
		for (size_t i = 0; i < lineup->count; i++)
			samples_add(&ns[step % SHORT_LENGTHS][i], mean_change_ns(&times[i]));
	}
	for (size_t len = 0; len < SHORT_LENGTHS; len++) {
		sheet_label(sheet, "add, change or remove a /%zu", len);
		lineup_put(lineup, sheet, ns[len], NO_TARGET);
	}
}

void run_updates(struct bench *bench, const struct workload *input)
{
	struct sheet *sheet = bench_sheet_on(bench, "Time per single change", input);
	struct workload updated = workload_updated(input);
	size_t short_rounds = bench_rounds(bench, 3);
	struct lineup lineup;

	changes_invent_short(&updated, short_rounds);
	lineup_open(&lineup, bench, sheet, input, WITH_ENGINES | WITH_DPDK);
	time_growth(sheet, &lineup, input, bench->options.pace.rounds);
	time_stream(sheet, &lineup, input, bench->options.pace.rounds);
	time_short_prefixes(sheet, &lineup, &updated, short_rounds);
	lineup_check(&lineup, input);
	lineup_close(&lineup);
	workload_free(&updated);
}
