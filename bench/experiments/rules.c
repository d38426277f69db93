/* SPDX-License-Identifier: MIT */
/*
 * The cost of policy rules. The table is a small sample, so that its own time hides little. The
 * rules select by source, destination, mark, interface and port in turn. Some flows match some of
 * them, but their tables lack a route, so that every flow goes through all and ends in main.
 */
#include "contenders/router.h"
#include "experiments/experiments.h"

#include <string.h>

enum { BARE, DEFAULTS, NO_SHORTCUT, RULES_10, RULES_100, RULES_1000, SETUPS };

enum { SAMPLE_ROUTES = 10000, SELECTORS = 5, SIDE_TABLES = 10 };

static struct fib_policy make_rule(const struct workload *table, uint32_t number)
{
	struct fib_policy rule = {
		.family = (uint8_t)table->family,
		.flags = FIB_POLICY_PRIORITY,
		.priority = 1000 + number,
		.table = FIRST_SIDE_TABLE + number / SELECTORS % SIDE_TABLES,
	};

	switch (number % SELECTORS) {
	case 0:
		rule.from = customer_subnet(table->family, number);
		break;
	case 1:
		rule.to = table->routes[number % table->count].dst;
		break;
	case 2:
		rule.mark = number;
		break;
	case 3:
		customer_link(rule.iif, number);
		break;
	default:
		rule.ip_protocol = IPPROTO_TCP;
		rule.dports = (struct fib_range){1000 + 4 * number, 1003 + 4 * number};
	}
	return rule;
}

static void add_rules(const struct contender *router, const struct workload *table, uint32_t count)
{
	struct fib_rt thrown = {.dst = customer_subnet(table->family, 0), .type = FIB_TYPE_THROW};

	for (uint32_t i = 0; i < SIDE_TABLES; i++) {
		thrown.table = FIRST_SIDE_TABLE + i;
		must(fib_router_route(router_of(router), FIB_VERB_ADD, &thrown),
		     "cannot add a route");
	}
	for (uint32_t number = 0; number < count; number++) {
		struct fib_policy rule = make_rule(table, number);
		struct fib_link link = {ROUTER_LINK + 1 + number, FIB_LINK_UP | FIB_LINK_CARRIER,
					.mtu = 1500};

		memcpy(link.name, rule.iif, sizeof(link.name));
		if (*link.name)
			must(fib_router_set_link(router_of(router), &link), "cannot add a link");
		must(fib_router_add_policy(router_of(router), &rule), "cannot add a rule");
	}
}

/* Each field is drawn around the values that @rules rules name, so the same share of flows match.
 */
static void vary_flows(const struct contender *router, uint32_t rules)
{
	struct fib_flow *flows = router_flows(router);
	struct random random = {1};

	for (struct fib_flow *flow = flows; flow < flows + MAX_BATCH; flow++) {
		struct fib_prefix subnet =
			customer_subnet(router->family, random_below(&random, rules));

		flow->src.v6 = prefix_inside(&subnet, family_bits(router->family), &random).addr.v6;
		flow->mark = random_below(&random, rules);
		flow->ip_protocol = random_below(&random, 2) ? IPPROTO_TCP : IPPROTO_UDP;
		flow->sport = (uint16_t)random_bits(&random);
		flow->dport = (uint16_t)(1000 + random_below(&random, 4 * rules));
	}
}

static void race_call(const struct bench *bench, struct sheet *sheet, const struct lineup *lineup,
		      const struct traffic *traffic, enum call call)
{
	const char *series = call == CALL_BATCH ? "batch" : "single";
	struct samples ns[SETUPS];

	lineup_race(lineup, bench, sheet,
		    (struct heat){.traffic = traffic, call, bench->options.batch}, ns);
	for (size_t i = 0; i < SETUPS; i++) {
		sheet_label(sheet, "%s", lineup->at[i].name);
		sheet_put(sheet, series, UNIT_NS, samples_median(&ns[i]), NO_TARGET);
	}
	sheet_label(sheet, "1000 rules over 10");
	sheet_put(sheet, series, UNIT_RATIO, median_ratio(&ns[RULES_1000], &ns[RULES_10]),
		  at_most(3));
}

void run_rules(struct bench *bench, const struct workload *input)
{
	static const char *const names[SETUPS] = {
		"a bare table", "default rules", "default rules, shortcut off",
		"10 rules",	"100 rules",	 "1000 rules",
	};
	struct workload table = workload_sample(input, SAMPLE_ROUTES);
	struct sheet *sheet = bench_sheet_on(bench, "Time per lookup, with rules", &table);
	struct traffic traffic = bench_traffic(bench, &table, TRAFFIC_ROUTED);
	struct lineup lineup = {.count = SETUPS};

	lineup.at[BARE] = bench_table(bench, names[BARE], &libfib_ops, &table);
	for (size_t i = DEFAULTS; i < SETUPS; i++)
		lineup.at[i] = bench_table(
			bench, names[i],
			i == NO_SHORTCUT ? &router_without_shortcut_ops : &router_ops, &table);
	lineup_load(&lineup, &table);
	for (uint32_t i = RULES_10, rules = 10; i < SETUPS; i++, rules *= 10) {
		add_rules(&lineup.at[i], &table, rules);
		vary_flows(&lineup.at[i], rules);
	}
	race_call(bench, sheet, &lineup, &traffic, CALL_BATCH);
	race_call(bench, sheet, &lineup, &traffic, CALL_LOCKING);
	lineup_close(&lineup);
	traffic_free(&traffic);
	workload_free(&table);
}
