/* SPDX-License-Identifier: MIT */
/* Traffic to host routes, in a table of their own and beside a view. */
#include "experiments/experiments.h"
#include "experiments/ways.h"

#include "workload/shapes.h"

enum { SCATTERED_32S = 30000, SUBNET_HOSTS = 50000 };

static void race_hosts(struct bench *bench, struct workload *table, const struct traffic *traffic,
		       uint32_t nexthops)
{
	const bool is_ipv4 = table->family == AF_INET;

	workload_draw_nexthops(table, nexthops);

	struct sheet *sheet = bench_sheet_with_nexthops(bench, "Traffic to host routes", table, "");
	struct way_race *race = way_race_open(bench, sheet, table, WITH_DPDK,
					      1U << WAY_READER | 1U << WAY_BATCH_16 |
						      1U << WAY_BATCH | 1U << WAY_SINGLE);

	/* The floor stops short of keyed nodes, so it is no floor here. */
	race->floor.ops = NULL;
	way_race_run(race, bench, sheet, traffic);
	way_race_put(race, sheet, WAY_READER, traffic->kind, target_if(is_ipv4, at_least(2)));
	way_race_put(race, sheet, WAY_BATCH_16, traffic->kind, NO_TARGET);
	way_race_put(race, sheet, WAY_BATCH, traffic->kind, target_if(is_ipv4, at_least(1)));
	way_race_put(race, sheet, WAY_SINGLE, traffic->kind, NO_TARGET);
	lineup_put_memory(&race->lineup, sheet);
	way_race_close(race);
}

void run_hosts(struct bench *bench, const struct workload *input)
{
	const size_t most = bench->options.max_routes;
	const size_t usual = input->family == AF_INET ? SCATTERED_32S : SUBNET_HOSTS;
	const size_t count = usual < most ? usual : most;
	struct workload hosts = input->family == AF_INET ? shape_scattered(AF_INET, 32, count)
							 : shape_subnet_hosts(count);
	struct workload both = workload_joined(input, &hosts);
	struct traffic traffic = bench_traffic(bench, &hosts, TRAFFIC_ROUTED);

	race_hosts(bench, &hosts, &traffic, FEW_NEXTHOPS);
	race_hosts(bench, &hosts, &traffic, USUAL_NEXTHOPS);
	race_hosts(bench, &both, &traffic, FEW_NEXTHOPS);
	race_hosts(bench, &both, &traffic, USUAL_NEXTHOPS);
	traffic_free(&traffic);
	workload_free(&both);
	workload_free(&hosts);
}
