/* SPDX-License-Identifier: MIT */
/*
 * Michal Kubeček's study of lookups on many threads (Netdev 1.1). As there, each pinned thread
 * makes a million lookups, the highest and lowest of twelve rounds are dropped, and a dry run is
 * subtracted. The radix tree behind a reader-writer lock stands for IPv6 in Linux 4.4.
 */
#include "experiments/experiments.h"

#include "measure/team.h"
#include "workload/shapes.h"

static const struct contender dry_run = {"dry run", .ops = &dry_run_ops};

/* Every number up to 8, and then ever longer steps that end at @most. */
static unsigned int next_thread_count(unsigned int threads, unsigned int most)
{
	unsigned int next = threads + 1 + threads / 8;

	return threads < most && next > most ? most : next;
}

static void put_heat(struct sheet *sheet, const struct heat *heat, const struct heat *dry,
		     struct samples *alone)
{
	const struct contender *contender = heat->contender;
	struct samples ns = heat->ns, dry_ns = dry->ns;

	/* The fastest dry run, so that an interrupted one flatters nobody. */
	for (size_t i = 0; i < ns.count && dry_ns.count && !contender->ops->times_itself; i++)
		ns.at[i] -= quantile(dry_ns.at, dry_ns.count, 0);

	/* Throughput is what was really reached, so nothing is taken off it. */
	struct samples rate = samples_rate(&heat->ns, heat->threads);
	bool should_double =
		heat->threads == 2 && team_cores() >= 2 && contender->ops == &libfib_ops;

	if (heat->threads == 1)
		*alone = rate;

	struct samples gain = samples_ratio(&rate, alone);

	sheet_at(sheet, heat->threads);
	sheet_label(sheet, "%s, time per lookup", call_names[heat->call]);
	sheet_put(sheet, contender->name, UNIT_NS, samples_trimmed_mean(&ns), NO_TARGET);
	sheet_label(sheet, "%s, lookups of all threads", call_names[heat->call]);
	sheet_put(sheet, contender->name, UNIT_RATE, samples_trimmed_mean(&rate), NO_TARGET);
	if (heat->threads == 1)
		return;
	sheet_label(sheet, "%s, over one thread", call_names[heat->call]);
	sheet_put(sheet, contender->name, UNIT_RATIO, samples_trimmed_mean(&gain),
		  target_if(should_double, at_least(1.9)));
}

static void race_threads(const struct bench *bench, struct sheet *sheet,
			 const struct lineup *lineup, struct heat heat)
{
	unsigned int most = bench_threads(bench);
	struct pace pace = {bench_rounds(bench, 12), bench->options.pace.slice_ns};
	struct race race = {pace, lineup_judge(lineup), NULL};
	struct samples alone[MAX_CONTENDERS] = {0};

	for (heat.threads = 1; heat.threads <= most;
	     heat.threads = next_thread_count(heat.threads, most)) {
		for (size_t i = 0; i <= lineup->count; i++) {
			heat.contender = i ? &lineup->at[i - 1] : &dry_run;
			heat.unjudged = !i;
			race_enter(&race, heat);
		}
	}
	race_run(&race, sheet);
	for (const struct heat *run = race.heats, *dry = run; run; run = run->next) {
		if (run->contender == &dry_run)
			dry = run;
		else
			put_heat(sheet, run, dry, &alone[run->contender - lineup->at]);
	}
	race_free(&race);
	if (most > team_cores())
		sheet_note(sheet, "beyond %u the threads outnumber the cores, and wait for one",
			   team_cores());
}

static struct sheet *open_sheet(struct bench *bench, const struct workload *table)
{
	char input[sizeof(table->name) + 32];

	snprintf(input, sizeof(input), "%s, %zu route%s", table->name, table->count,
		 table->count == 1 ? "" : "s");
	return bench_sheet(bench, "Reader threads", input, "threads");
}

static void study_table(struct bench *bench, const struct workload *table)
{
	size_t lookups = bench->options.quick ? 4096 : 1000000;
	struct sheet *sheet = open_sheet(bench, table);
	struct traffic traffic = traffic_new(table, TRAFFIC_ROUTED, lookups);
	struct lineup lineup;

	lineup_open(&lineup, bench, sheet, table,
		    WITH_ENGINES | WITH_RWLOCK | WITH_DPDK | WITH_LINUX);
	lineup_load(&lineup, table);
	race_threads(bench, sheet, &lineup,
		     (struct heat){.traffic = &traffic, CALL_SINGLE, .lookups = lookups});
	lineup_close(&lineup);
	traffic_free(&traffic);
}

void run_threads(struct bench *bench, int family)
{
	for (size_t count = 1; count <= 100000 && count <= bench->options.max_routes; count *= 10) {
		struct workload table = shape_scattered(family, family == AF_INET ? 24 : 64, count);

		workload_draw_nexthops(&table, bench_nexthops(bench));
		if (bench_wants_shape(bench, table.name))
			study_table(bench, &table);
		workload_free(&table);
	}
}

/* On the user's own table, for a slice of time each, and in batches too. */
void run_threads_on_view(struct bench *bench, const struct workload *input)
{
	if (!bench_wants_shape(bench, input->name))
		return;

	struct sheet *sheet = open_sheet(bench, input);
	struct traffic traffic = bench_traffic(bench, input, TRAFFIC_ROUTED);
	struct lineup lineup;

	lineup_open(&lineup, bench, sheet, input, WITH_ENGINES | WITH_DPDK);
	lineup_load(&lineup, input);
	for (enum call call = CALL_BATCH; call <= CALL_SINGLE; call++)
		race_threads(bench, sheet, &lineup,
			     (struct heat){.traffic = &traffic, call, bench->options.batch});
	lineup_close(&lineup);
	traffic_free(&traffic);
}
