/* SPDX-License-Identifier: MIT */
/* Bursts whose addresses belong to many tables, against bursts in one of those tables. */
#include "experiments/experiments.h"

#include <stdlib.h>

enum { TABLES = 64, TABLE_ROUTES = 2000, PATTERN = 2 * MAX_BATCH };

struct vrfs {
	struct contender tables[TABLES];
	struct workload routes[TABLES];
	/* Address i of the traffic is for table @pattern[i % MAX_BATCH]. It is written out twice.
	 */
	uint8_t pattern[PATTERN];
	const struct fib_table *of_address[PATTERN];
};

static double lookup_tables(const struct contender *self, const struct burst *burst)
{
	const struct vrfs *vrfs = self->state;
	const struct fib_table *const *tables = vrfs->of_address + burst->first % MAX_BATCH;
	const struct traffic *traffic = burst->traffic;
	const size_t count = burst->count, batch = burst->batch;
	uint32_t *out = burst->answers;

	if (traffic->family == AF_INET)
		for (size_t i = 0; i < count; i += batch)
			fib_lookup4_tables(tables + i, traffic->v4 + burst->first + i, out + i,
					   batch);
	else
		for (size_t i = 0; i < count; i += batch)
			fib_lookup6_tables(tables + i, traffic->v6 + burst->first + i, out + i,
					   batch);
	return 0;
}

static double lookup_each(const struct contender *self, const struct burst *burst)
{
	const struct vrfs *vrfs = self->state;
	const struct fib_table *const *tables = vrfs->of_address + burst->first % MAX_BATCH;
	const struct traffic *traffic = burst->traffic;
	uint32_t *out = burst->answers;

	for (size_t i = 0; i < burst->count; i++)
		out[i] = traffic->family == AF_INET
				 ? fib_lookup4(tables[i], traffic->v4[burst->first + i])
				 : fib_lookup6(tables[i], &traffic->v6[burst->first + i]);
	return 0;
}

static const struct contender_ops tables_ops = {.calls = 1U << CALL_BATCH, .lookup = lookup_tables};
static const struct contender_ops each_ops = {.calls = 1U << CALL_SINGLE, .lookup = lookup_each};

/* The input is shuffled, so each table gets another sample of it. */
static struct vrfs *vrfs_open(const struct bench *bench, const struct workload *input)
{
	struct vrfs *vrfs = cli_need(calloc(1, sizeof(*vrfs)));
	struct workload part = *input;
	struct random random = {TABLES};

	part.count = input->count < TABLE_ROUTES ? input->count : TABLE_ROUTES;
	for (size_t i = 0; i < TABLES; i++) {
		part.routes = input->routes + (input->count - part.count) * i / (TABLES - 1);
		vrfs->routes[i] = workload_sample(&part, part.count);
		vrfs->tables[i] = bench_table(bench, "one table", &libfib_ops, &part);
		contender_load(&vrfs->tables[i], &part);
	}
	for (size_t i = 0; i < PATTERN; i++) {
		vrfs->pattern[i] = i < MAX_BATCH ? (uint8_t)random_below(&random, TABLES)
						 : vrfs->pattern[i - MAX_BATCH];
		vrfs->of_address[i] = vrfs->tables[vrfs->pattern[i]].table;
	}
	return vrfs;
}

static void vrfs_close(struct vrfs *vrfs)
{
	for (size_t i = 0; i < TABLES; i++) {
		vrfs->tables[i].ops->destroy(&vrfs->tables[i]);
		workload_free(&vrfs->routes[i]);
	}
	free(vrfs);
}

/* As long as @one, with each address drawn as that table's would be. Hot ones are as few in all. */
static struct traffic mixed_traffic(const struct vrfs *vrfs, const struct traffic *one)
{
	const struct workload *each[MAX_BATCH];

	for (size_t i = 0; i < MAX_BATCH; i++)
		each[i] = &vrfs->routes[vrfs->pattern[i]];
	return traffic_in_turns(each, MAX_BATCH, one->kind, one->count);
}

static void race_traffic(const struct bench *bench, struct sheet *sheet, struct vrfs *vrfs,
			 enum traffic_kind kind)
{
	const struct contender across = {"64 tables", &tables_ops, .state = vrfs};
	const struct contender each = {"a call for each", &each_ops, .state = vrfs};
	const size_t batch = bench->options.batch;
	struct traffic one = bench_traffic(bench, vrfs->routes, kind);
	struct traffic mixed = mixed_traffic(vrfs, &one);
	struct race race = {bench->options.pace, &each, NULL};
	const struct heat *heats[3] = {
		race_enter(&race,
			   (struct heat){vrfs->tables, &one, CALL_BATCH, batch, .unjudged = true}),
		race_enter(&race, (struct heat){&across, &mixed, CALL_BATCH, .batch = batch}),
		race_enter(&race, (struct heat){&each, &mixed, .call = CALL_SINGLE}),
	};

	race_run(&race, sheet);
	sheet_label(sheet, "batch of %zu, %s", batch, traffic_names[kind]);
	for (size_t i = 0; i < 3; i++)
		sheet_put(sheet, heats[i]->contender->name, UNIT_NS, samples_median(&heats[i]->ns),
			  NO_TARGET);
	sheet_put_ratio(sheet, "64", "one", median_ratio(&heats[1]->ns, &heats[0]->ns),
			at_most(2.5));
	race_free(&race);
	traffic_free(&mixed);
	traffic_free(&one);
}

void run_vrfs(struct bench *bench, const struct workload *input)
{
	struct vrfs *vrfs = vrfs_open(bench, input);
	struct sheet *sheet = bench_sheet_on(bench, "A burst across 64 tables", vrfs->routes);

	for (enum traffic_kind kind = 0; kind < TRAFFIC_KINDS; kind++)
		if (in_set(bench->options.traffic, kind))
			race_traffic(bench, sheet, vrfs, kind);
	vrfs_close(vrfs);
}
