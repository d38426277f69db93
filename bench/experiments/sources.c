/* SPDX-License-Identifier: MIT */
/* What a few source-specific routes in an IPv6 view cost the lookups that have a source. */
#include "experiments/experiments.h"

enum { SOURCE_ROUTES = 100, SOURCE_LEN = 48 };

/* No source of the traffic lies in this one's, so every answer stays comparable. */
static void add_source_routes(struct contender *table, const struct workload *input)
{
	struct workload sample = workload_sample(input, SOURCE_ROUTES);
	const struct fib_prefix site = prefix_from_top(AF_INET6, UINT64_C(0xfd) << 56, 8);

	for (size_t i = 0; i < sample.count; i++) {
		sample.routes[i].src = prefix_inside(&site, SOURCE_LEN, &sample.random);
		contender_change(table, &(struct fib_change){sample.routes[i], FIB_OP_ADD, 0});
	}
	workload_free(&sample);
}

/* The sources of a burst are at hand, as they are in packets, so these stay in the cache. */
static double lookup_from(const struct contender *self, const struct burst *burst)
{
	const struct in6_addr *dst = burst->traffic->v6 + burst->first, *src = burst->traffic->v6;
	uint32_t *out = burst->answers;

	if (burst->call == CALL_BATCH)
		for (size_t i = 0; i < burst->count; i += burst->batch)
			fib_lookup6_from_batch(self->table, dst + i, src + i, out + i,
					       burst->batch);
	else
		for (size_t i = 0; i < burst->count; i++)
			out[i] = fib_lookup6_from(self->table, dst + i, src + i);
	return 0;
}

static const struct contender_ops from_ops = {
	.calls = 1U << CALL_BATCH | 1U << CALL_LOCKING,
	.lookup = lookup_from,
};

void run_sources(struct bench *bench, const struct workload *input)
{
	if (input->family != AF_INET6)
		return;

	struct sheet *sheet = bench_sheet_on(bench, "Lookups beside 100 source routes", input);
	struct lineup lineup = {{bench_table(bench, "without", &libfib_ops, input)}, 2};

	contender_load(lineup.at, input);
	add_source_routes(lineup.at, input);
	lineup.at[1] = (struct contender){"with a source", &from_ops, .table = lineup.at->table};
	for (enum traffic_kind kind = 0; kind < TRAFFIC_KINDS; kind++) {
		if (!in_set(bench->options.traffic, kind))
			continue;

		struct traffic traffic = bench_traffic(bench, input, kind);

		for (int is_batch = 1; is_batch >= 0; is_batch--) {
			const enum call call = is_batch ? CALL_BATCH : CALL_LOCKING;
			struct samples ns[2];

			lineup_race(
				&lineup, bench, sheet,
				(struct heat){NULL, &traffic, call, .batch = bench->options.batch},
				ns);
			sheet_label(sheet, "%s, %s", call_names[call], traffic_names[kind]);
			lineup_put(&lineup, sheet, ns, NO_TARGET);
			sheet_put_ratio(sheet, "with", "without", median_ratio(&ns[1], &ns[0]),
					at_most(1.3));
		}
		traffic_free(&traffic);
	}
	lineup.count = 1;
	lineup_close(&lineup);
}
