/* SPDX-License-Identifier: MIT */
/* Racing each way to look up, and holding it to its targets. */
#include "experiments/ways.h"

#include <stdlib.h>

/* An IPv4 lookup takes two loads where DPDK's takes one, so this near its floor counts as met. */
#define NEAR_FLOOR 1.15

static const struct {
	const char *name; /* NULL for a batch */
	enum call call;
	size_t batch;
	bool on_every_engine;
	double each[2], mean[2]; /* the least ratios to DPDK, for IPv4 and IPv6; 0 for none */
} ways[WAYS] = {
	[WAY_READER] = {"reader", CALL_READER, 0, false, {2, 2}, {3, 3}},
	[WAY_BATCH_4] = {NULL, CALL_BATCH, 4, false, {0.7, 0.7}, {1.5, 1.5}},
	[WAY_BATCH_16] = {NULL, CALL_BATCH, 16, false, {0.85, 1.75}, {1.75, 3}},
	[WAY_BATCH_32] = {NULL, CALL_BATCH, 32, false, {0.85, 1.75}, {1.75, 3}},
	[WAY_BATCH] = {NULL, CALL_BATCH, 64, true, {0.85, 1.75}, {1.75, 3}},
	[WAY_SINGLE] = {"single", CALL_SINGLE, 0, true, {0, 0}, {1.5, 1.5}},
	[WAY_LOCKING] = {"self-locking", CALL_LOCKING, 0, true, {0.7, 0.7}, {1.5, 1.5}},
	[WAY_LATENCY] = {"latency", CALL_LATENCY, 0, true, {0, 0}, {0, 0}},
};

static size_t batch_of(const struct way_race *race, enum way way)
{
	return way == WAY_BATCH ? race->batch : ways[way].batch;
}

static void open_lpm(struct way_race *race, struct sheet *sheet, const struct workload *table)
{
	struct workload updated = workload_updated(table);
	struct contender lpm = {"rte_lpm", &dpdk_lpm_ops, .family = AF_INET};

	if (lpm.ops->create(&lpm, &updated)) {
		contender_load(&lpm, &updated);
		race->lpm = lpm;
	} else {
		sheet_note(sheet, "%s is left out: %s", lpm.name, lpm.remark);
	}
	workload_free(&updated);
}

struct way_race *way_race_open(const struct bench *bench, struct sheet *sheet,
			       const struct workload *table, unsigned int entrants,
			       unsigned int wanted)
{
	const struct options *options = &bench->options;
	struct way_race *race = cli_need(calloc(1, sizeof(*race)));

	race->batch = options->batch;
	for (enum way way = 0; way < WAYS; way++)
		if (in_set(wanted, way) && in_set(options->calls, ways[way].call) &&
		    !(options->batch_given && ways[way].batch && way != WAY_BATCH))
			race->ways |= 1U << way;
	lineup_open(&race->lineup, bench, sheet, table, entrants);
	lineup_load(&race->lineup, table);
	lineup_update(&race->lineup, table);
	if (race->lineup.at->engine == FIB_ENGINE_FLAT && table->count)
		race->floor =
			(struct contender){"floor", &floor_ops, .state = race->lineup.at->table};
	if (table->family == AF_INET && in_set(race->ways, WAY_READER) &&
	    lineup_find(&race->lineup, "dpdk") >= 0)
		open_lpm(race, sheet, table);
	return race;
}

void way_race_close(struct way_race *race)
{
	if (race->lpm.ops)
		race->lpm.ops->destroy(&race->lpm);
	lineup_close(&race->lineup);
	free(race);
}

void way_race_run(struct way_race *race, const struct bench *bench, struct sheet *sheet,
		  const struct traffic *traffic)
{
	const struct lineup *lineup = &race->lineup;
	const unsigned int threads = bench->options.threads;
	struct race heats = {bench->options.pace, lineup_judge(lineup), NULL};
	struct samples *results[WAYS * MAX_CONTENDERS + 2];
	size_t count = 0;

	for (enum way way = 0; way < WAYS; way++) {
		for (size_t i = 0; i < lineup->count && in_set(race->ways, way); i++) {
			if (i && lineup->at[i].table && !ways[way].on_every_engine)
				continue;
			race_enter(&heats, (struct heat){&lineup->at[i], traffic, ways[way].call,
							 batch_of(race, way), .threads = threads});
			results[count++] = &race->ns[way][traffic->kind][i];
		}
	}
	if (race->lpm.ops) {
		race_enter(&heats,
			   (struct heat){&race->lpm, traffic, CALL_SINGLE, .threads = threads});
		results[count++] = &race->lpm_ns[traffic->kind];
	}
	if (race->floor.ops) {
		race_enter(&heats, (struct heat){&race->floor, traffic, CALL_SINGLE,
						 .threads = threads, .unjudged = true});
		results[count++] = &race->floor_ns[traffic->kind];
	}
	race_run(&heats, sheet);

	const struct heat *heat = heats.heats;
	for (size_t i = 0; i < count; i++, heat = heat->next)
		*results[i] = heat->ns;
	race_free(&heats);
}

void way_race_put(const struct way_race *race, struct sheet *sheet, enum way way, unsigned int kind,
		  struct target target)
{
	const struct lineup *lineup = &race->lineup;
	const struct samples *ns = race->ns[way][kind];
	const char *traffic = kind == TRAFFIC_KINDS ? "geometric mean" : traffic_names[kind];
	const int dpdk = lineup_find(lineup, "dpdk");
	const struct figure over_floor = median_ratio(ns, &race->floor_ns[kind]);
	const bool is_at_floor = lineup->at->family == AF_INET && dpdk >= 0 && target.bound &&
				 median_ratio(&ns[dpdk], ns).value < target.limit &&
				 over_floor.value <= NEAR_FLOOR;

	if (ways[way].name)
		sheet_label(sheet, "%s, %s", ways[way].name, traffic);
	else
		sheet_label(sheet, "batch of %zu, %s", batch_of(race, way), traffic);
	lineup_put(lineup, sheet, ns, target_if(!is_at_floor, target));
	if (!ns->count || way == WAY_LATENCY)
		return;
	sheet_put(sheet, "floor", UNIT_NS, samples_median(&race->floor_ns[kind]), NO_TARGET);
	sheet_put_ratio(sheet, lineup->at->name, "floor", over_floor,
			target_if(is_at_floor, at_most(NEAR_FLOOR)));
}

static void take_means(struct way_race *race)
{
	for (enum way way = 0; way < WAYS; way++) {
		for (size_t i = 0; i < race->lineup.count; i++) {
			struct samples kinds[TRAFFIC_KINDS];

			for (enum traffic_kind kind = 0; kind < TRAFFIC_KINDS; kind++)
				kinds[kind] = race->ns[way][kind][i];
			race->ns[way][TRAFFIC_KINDS][i] =
				samples_geometric_mean(kinds, TRAFFIC_KINDS);
		}
	}
	race->lpm_ns[TRAFFIC_KINDS] = samples_geometric_mean(race->lpm_ns, TRAFFIC_KINDS);
	race->floor_ns[TRAFFIC_KINDS] = samples_geometric_mean(race->floor_ns, TRAFFIC_KINDS);
}

static void put_lpm(const struct way_race *race, struct sheet *sheet, bool is_full_view)
{
	const char *first = race->lineup.at->name;

	for (unsigned int kind = 0; race->lpm.ops && kind < WAY_KINDS; kind++) {
		const bool is_mean = kind == TRAFFIC_KINDS;
		const struct samples *ns = race->ns[WAY_READER][kind];

		sheet_label(sheet, "reader and rte_lpm, %s",
			    is_mean ? "geometric mean" : traffic_names[kind]);
		sheet_put(sheet, first, UNIT_NS, samples_median(ns), NO_TARGET);
		sheet_put(sheet, "dpdk", UNIT_NS, samples_median(&race->lpm_ns[kind]), NO_TARGET);
		sheet_put_ratio(
			sheet, "dpdk", first, median_ratio(&race->lpm_ns[kind], ns),
			target_if(is_mean && is_full_view && race->floor.ops, at_least(1.5)));
	}
}

void way_race_run_view(struct way_race *race, const struct bench *bench, struct sheet *sheet,
		       const struct workload *table)
{
	const bool is_ipv6 = table->family == AF_INET6;

	for (enum traffic_kind kind = 0; kind < TRAFFIC_KINDS; kind++) {
		if (!in_set(bench->options.traffic, kind))
			continue;

		struct traffic traffic = bench_traffic(bench, table, kind);

		way_race_run(race, bench, sheet, &traffic);
		traffic_free(&traffic);
	}
	take_means(race);
	for (enum way way = 0; way < WAYS; way++) {
		const bool has_targets = batch_of(race, way) == ways[way].batch;

		for (unsigned int kind = 0; kind < WAY_KINDS; kind++) {
			const double least = kind == TRAFFIC_KINDS ? ways[way].mean[is_ipv6]
								   : ways[way].each[is_ipv6];

			way_race_put(race, sheet, way, kind,
				     target_if(has_targets && least > 0, at_least(least)));
		}
		if (way == WAY_READER)
			put_lpm(race, sheet, table->count > view_size(table->family) / 2);
	}
}
