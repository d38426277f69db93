/* SPDX-License-Identifier: MIT */
/* What the router layer adds to a bare table, and the cost of moving a next hop's routes. */
#include "contenders/router.h"
#include "experiments/experiments.h"
#include "harness/replay.h"
#include "measure/clock.h"

enum { BARE, ROUTER, FLOODED, ENTRANTS };

enum { FLOOD = 200000, REPLACEMENTS = 64 };

static void flood_with_mtus(const struct contender *router, const struct workload *input,
			    size_t count)
{
	struct traffic victims = traffic_new(input, TRAFFIC_ROUTED, count);
	struct fib_flow flow = {.family = (uint8_t)input->family};

	for (size_t i = 0; i < count; i++) {
		flow.dst.v6 = traffic_address(&victims, i).addr.v6;
		must(fib_router_learn_mtu(router_of(router), &flow, 1400, 0),
		     "fib_router_learn_mtu");
	}
	traffic_free(&victims);
}

static void race_call(const struct bench *bench, struct sheet *sheet, const struct lineup *lineup,
		      const struct traffic *traffic, enum call call)
{
	struct samples ns[ENTRANTS];

	lineup_race(lineup, bench, sheet,
		    (struct heat){.traffic = traffic, call, bench->options.batch}, ns);
	sheet_label(sheet, "%s, %s", call == CALL_BATCH ? "batch" : "single",
		    traffic_names[traffic->kind]);
	lineup_put(lineup, sheet, ns, NO_TARGET);
	sheet_put(sheet, "router less table", UNIT_NS, median_difference(&ns[ROUTER], &ns[BARE]),
		  target_if(call == CALL_BATCH, at_most(10)));
	sheet_put_ratio(sheet, "flooded", "router", median_ratio(&ns[FLOODED], &ns[ROUTER]),
			NO_TARGET);
}

void run_router(struct bench *bench, const struct workload *input)
{
	struct sheet *sheet = bench_sheet_on(bench, "Router lookups, default rules", input);
	struct lineup lineup = {.count = ENTRANTS};
	size_t flood = bench->options.quick ? FLOOD / 20 : FLOOD;

	lineup.at[BARE] = bench_table(bench, "table", &libfib_ops, input);
	lineup.at[ROUTER] = bench_table(bench, "router", &router_ops, input);
	lineup.at[FLOODED] = bench_table(bench, "flooded", &router_ops, input);
	lineup_load(&lineup, input);
	flood_with_mtus(&lineup.at[FLOODED], input, flood);
	for (enum traffic_kind kind = 0; kind < TRAFFIC_KINDS; kind++) {
		if (!in_set(bench->options.traffic, kind))
			continue;

		struct traffic traffic = bench_traffic(bench, input, kind);

		race_call(bench, sheet, &lineup, &traffic, CALL_BATCH);
		race_call(bench, sheet, &lineup, &traffic, CALL_LOCKING);
		traffic_free(&traffic);
	}
	lineup_put_memory(&lineup, sheet);
	sheet_note(sheet, "flooded: a router that has had path MTU reports for %zu destinations",
		   flood);
	lineup_close(&lineup);
}

static double time_replacement(const struct contender *router)
{
	const struct fib_nexthop variants[2] = {router_nexthop(router->family, 0, 1),
						router_nexthop(router->family, 0, 0)};
	uint64_t start = clock_ticks();

	for (size_t i = 0; i < REPLACEMENTS; i++)
		must(fib_router_replace_nexthop(router_of(router), &variants[i % 2]),
		     "fib_router_replace_nexthop");
	return clock_since_ns(start) / REPLACEMENTS;
}

static void put_empty_router(struct sheet *sheet)
{
	struct fib_router_stats stats = {.size = sizeof(stats)};
	struct fib_router *router;

	must(fib_router_create(&router, NULL), "cannot make a router");
	must(fib_router_read_stats(router, &stats), "fib_router_read_stats");
	fib_router_destroy(router);
	sheet_label(sheet, "memory when empty");
	sheet_put(sheet, "router", UNIT_BYTES, exactly((double)stats.bytes), at_most(16384));
}

/* Two routers, so that neither the next hop's routes nor the router's may count. */
void run_nexthops(struct bench *bench, int family)
{
	struct sheet *sheet = bench_sheet(bench, "Router changes", family_name(family), "");
	struct workload tables[2] = {view_invent(family, 1),
				     view_invent(family, bench->options.max_routes / 2)};
	struct lineup lineup = {.count = 2};
	struct samples ns[2] = {0};

	for (size_t i = 0; i < 2; i++)
		lineup.at[i] = bench_table(bench, "router", &router_ops, &tables[i]);
	contender_load(&lineup.at[0], &tables[0]);
	sheet_label(sheet, "load %zu routes", tables[1].count);
	sheet_put(sheet, "router", UNIT_NS,
		  exactly(time_fill(&lineup.at[1], &tables[1], contender_load)), NO_TARGET);
	for (size_t turn = 0; turn < 2 * bench->options.pace.rounds; turn++)
		samples_add(&ns[turn % 2], time_replacement(&lineup.at[turn % 2]));
	for (size_t i = 0; i < 2; i++) {
		sheet_label(sheet, "replace the next hop of %zu route%s", tables[i].count,
			    i ? "s" : "");
		sheet_put(sheet, "router", UNIT_NS, samples_median(&ns[i]), NO_TARGET);
		workload_free(&tables[i]);
	}
	sheet_label(sheet, "replace, many routes over one");
	sheet_put(sheet, "router", UNIT_RATIO, median_ratio(&ns[1], &ns[0]), at_most(10));
	put_empty_router(sheet);
	lineup_close(&lineup);
}
