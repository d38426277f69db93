/* SPDX-License-Identifier: MIT */
/*
 * Jesper Dangaard Brouer's study of the local-address lookup (2026): a table that resizes against
 * 256 fixed buckets. Hits are a host's own traffic, and misses what it forwards.
 */
#include "contenders/router.h"
#include "experiments/experiments.h"
#include "workload/shapes.h"

enum { RESIZABLE, FIXED, DESIGNS };

static const size_t sizes[] = {20, 100, 500, 1000, 5000, 10000};

#define SIZES (sizeof(sizes) / sizeof(*sizes))

struct host {
	struct workload addresses;
	struct lineup lineup;
};

static void open_host(struct host *host, int family, size_t count)
{
	host->addresses = shape_scattered(family, family_bits(family), count);
	host->lineup = (struct lineup){
		{{"resizable", .ops = &locals_ops}, {"256 buckets", .ops = &fixed_buckets_ops}},
		DESIGNS,
	};
	workload_draw_nexthops(&host->addresses, 64);
	for (size_t i = 0; i < DESIGNS; i++)
		contender_create(&host->lineup.at[i], &host->addresses);
}

/* All sizes are in one race, since the largest is compared with the smallest. */
static void race_hosts(const struct bench *bench, struct sheet *sheet, const struct host *hosts,
		       enum traffic_kind kind)
{
	const char *name = kind == TRAFFIC_ROUTED ? "hit" : "miss";
	struct race race = {bench->options.pace, NULL, NULL};
	const struct heat *heats[SIZES][DESIGNS];
	struct traffic traffic[SIZES];

	for (size_t size = 0; size < SIZES; size++) {
		const struct contender *tables = hosts[size].lineup.at;

		traffic[size] = traffic_new(&hosts[size].addresses, kind,
					    bench->options.quick ? 1 << 13 : 1 << 19);
		race_check(&tables[RESIZABLE], &tables[FIXED], &traffic[size]);
		for (size_t i = 0; i < DESIGNS; i++)
			heats[size][i] = race_enter(&race, (struct heat){&tables[i], &traffic[size],
									 .call = CALL_SINGLE});
	}
	race_run(&race, sheet);
	for (size_t size = 0; size < SIZES; size++) {
		struct samples ns[DESIGNS] = {heats[size][RESIZABLE]->ns, heats[size][FIXED]->ns};
		bool largest = size == SIZES - 1;

		sheet_at(sheet, (double)sizes[size]);
		sheet_label(sheet, "time per %s", name);
		lineup_put(&hosts[size].lineup, sheet, ns, NO_TARGET);
		sheet_put_ratio(sheet, "256 buckets", "resizable", median_ratio(&ns[FIXED], ns),
				target_if(largest, at_least(3)));
		sheet_label(sheet, "time per %s, over that at %zu", name, *sizes);
		for (size_t i = 0; size && i < DESIGNS; i++)
			sheet_put(sheet, hosts->lineup.at[i].name, UNIT_RATIO,
				  median_ratio(&ns[i], &heats[0][i]->ns),
				  target_if(largest && i == RESIZABLE, at_most(1.25)));
		traffic_free(&traffic[size]);
	}
	race_free(&race);
}

static void put_memory(struct sheet *sheet, const struct lineup *lineup, size_t count)
{
	sheet_at(sheet, (double)count);
	sheet_label(sheet, count ? "memory" : "memory when empty");
	for (size_t i = 0; i < DESIGNS; i++)
		sheet_put(sheet, lineup->at[i].name, UNIT_BYTES,
			  exactly(lineup->at[i].ops->bytes(&lineup->at[i])),
			  target_if(!count && i == RESIZABLE, at_most(440)));
}

void run_addresses(struct bench *bench, int family)
{
	struct sheet *sheet =
		bench_sheet(bench, "Local addresses", family_name(family), "addresses");
	struct host hosts[SIZES];

	for (size_t size = 0; size < SIZES; size++) {
		open_host(&hosts[size], family, sizes[size]);
		if (!size)
			put_memory(sheet, &hosts->lineup, 0);
		lineup_load(&hosts[size].lineup, &hosts[size].addresses);
		put_memory(sheet, &hosts[size].lineup, sizes[size]);
	}
	race_hosts(bench, sheet, hosts, TRAFFIC_ROUTED);
	race_hosts(bench, sheet, hosts, TRAFFIC_RANDOM);
	for (size_t size = 0; size < SIZES; size++) {
		lineup_close(&hosts[size].lineup);
		workload_free(&hosts[size].addresses);
	}
}
