/* SPDX-License-Identifier: MIT */
/* The router's forwarding call on a whole table, under the rules that routers have. */
#include "contenders/forwarder.h"
#include "experiments/experiments.h"

#include <stdlib.h>

enum { BURST = 32, CUSTOMERS = 1000, TURNS = 16384, CHECKED = 1 << 16, FIRST_VRF = 10000 };

/* The last two have the routers of others, and packets of their own. */
enum setup { DEFAULTS, VPN, BY_SOURCE, BY_LINK, VRFS, PAST_SOURCES, STRICT_RPF, SETUPS };

#define ROUTERS PAST_SOURCES

static const struct {
	const char *name;
	double limit; /* its time over that of the default rules */
	bool has_flows, has_linux;
} setups[SETUPS] = {
	[DEFAULTS] = {"default rules", 0, true, true},
	[VPN] = {"a VPN's two rules", 2, true, true},
	[BY_SOURCE] = {"10 source rules, matched", 2, true, true},
	[PAST_SOURCES] = {"10 source rules, not matched", 2, true, false},
	[BY_LINK] = {"1,000 iif rules", 3, false, false},
	[VRFS] = {"1,000 VRFs", 3, false, false},
	[STRICT_RPF] = {"a strict reverse-path check", 2.2, false, false},
};

struct field {
	const struct bench *bench;
	const struct workload *view;
	struct sheet *sheet;
	struct traffic routed, in_vrfs, customer_sources, routed_sources;
	uint32_t *hashes, *customer_links, *reverse_links;
	struct policy policies[SETUPS];
	struct forwarder forwarders[SETUPS];
};

static const struct traffic *traffic_of(const struct field *field, enum setup setup)
{
	return setup == VRFS ? &field->in_vrfs : &field->routed;
}

/* The view is dealt among the VRFs. In a small one they overlap. */
static struct workload share_of(const struct workload *view, size_t customer)
{
	struct workload share = *view;

	share.count = (view->count + CUSTOMERS - 1) / CUSTOMERS;
	share.routes += (view->count - share.count) * customer / (CUSTOMERS - 1);
	return share;
}

/* Each packet comes from a customer at random. */
static void draw_customers(struct field *field, struct random *random)
{
	struct workload *shares = cli_need(calloc(CUSTOMERS, sizeof(*shares)));
	const struct workload **turns = cli_need(calloc(TURNS, sizeof(const struct workload *)));
	const size_t count = field->routed.count;

	for (size_t i = 0; i < CUSTOMERS; i++)
		shares[i] = share_of(field->view, i);
	for (size_t i = 0; i < TURNS; i++)
		turns[i] = &shares[random_below(random, CUSTOMERS)];
	field->customer_links = cli_need(calloc(count, sizeof(uint32_t)));
	for (size_t i = 0; i < count; i++)
		field->customer_links[i] =
			FIRST_CUSTOMER_LINK + (uint32_t)(turns[i % TURNS] - shares);
	field->in_vrfs = traffic_in_turns(turns, TURNS, TRAFFIC_ROUTED, count);
	free(turns);
	free(shares);
}

/* One subnet more than there are rules, so that some packets match none. */
static struct traffic draw_customer_sources(int family, size_t count)
{
	struct workload subnets = workload_new(family, SOURCE_RULES + 1, "customers");

	for (uint32_t i = 0; i <= SOURCE_RULES; i++) {
		const struct fib_prefix subnet = customer_subnet(family, i);

		workload_offer(&subnets, NULL, &subnet, 0);
	}

	const struct traffic sources = traffic_new(&subnets, TRAFFIC_ROUTED, count);
	workload_free(&subnets);
	return sources;
}

/* Sources from all over the view, each coming in by a link that leads back to it. */
static void draw_routed_sources(struct field *field)
{
	struct workload reordered = workload_sample(field->view, field->view->count);
	const size_t count = field->routed.count;

	workload_shuffle(&reordered);
	field->routed_sources = traffic_new(&reordered, TRAFFIC_ROUTED, count);
	workload_free(&reordered);
	field->reverse_links = cli_need(calloc(count, sizeof(uint32_t)));
	for (size_t i = 0; i < count; i++) {
		const struct fib_flow back = {
			.dst.v6 = traffic_address(&field->routed_sources, i).addr.v6,
			.family = (uint8_t)field->view->family,
			.flags = FIB_FLOW_HASHED,
			.hash = ~field->hashes[count - 1 - i]};
		struct fib_decision decision;

		must(fib_router_lookup(field->forwarders[DEFAULTS].router, &back, &decision),
		     "a source has no route");
		field->reverse_links[i] = decision.ifindex;
	}
}

static void add_customer_link(const struct forwarder *forwarder, uint32_t customer, uint32_t vrf)
{
	char name[FIB_NAME_SIZE];

	customer_link(name, customer);
	forwarder_add_link(forwarder, FIRST_CUSTOMER_LINK + customer, name,
			   &(struct fib_link_config){.vrf = vrf});
}

static void add_vrf(const struct forwarder *forwarder, const struct workload *view,
		    uint32_t customer)
{
	const struct workload share = share_of(view, customer);
	const uint32_t table = FIRST_SIDE_TABLE + customer;
	char name[FIB_NAME_SIZE];

	snprintf(name, sizeof(name), "vrf%u", customer);
	forwarder_add_link(forwarder, FIRST_VRF + customer, name,
			   &(struct fib_link_config){.vrf_table = table});
	add_customer_link(forwarder, customer, FIRST_VRF + customer);
	forwarder_add_routes(forwarder, table, share.routes, share.count);
}

static void open_forwarder(struct field *field, enum setup setup)
{
	const struct workload *view = field->view;
	struct forwarder *forwarder = &field->forwarders[setup];

	*forwarder =
		forwarder_open(view, bench_first_engine(field->bench), field->bench->options.simd);
	forwarder->packets = (struct packets){
		.hashes = field->hashes,
		.iifs = setup >= BY_LINK ? field->customer_links : NULL,
		.src = setup == BY_SOURCE ? &field->customer_sources : NULL,
	};
	for (uint32_t i = 0; setup == BY_LINK && i < CUSTOMERS; i++)
		add_customer_link(forwarder, i, 0);
	for (uint32_t i = 0; setup == VRFS && i < CUSTOMERS; i++)
		add_vrf(forwarder, view, i);
	if (setup != VRFS)
		forwarder_add_routes(forwarder, FIB_RT_MAIN, view->routes, view->count);
	forwarder_add_policy(forwarder, &field->policies[setup]);
}

static void open_field(struct field *field)
{
	const struct workload *view = field->view;
	struct random random = {CUSTOMERS};

	field->routed = bench_traffic(field->bench, view, TRAFFIC_ROUTED);
	field->hashes = cli_need(calloc(field->routed.count, sizeof(uint32_t)));
	for (size_t i = 0; i < field->routed.count; i++)
		field->hashes[i] = (uint32_t)random_bits(&random);
	draw_customers(field, &random);
	field->customer_sources = draw_customer_sources(view->family, field->routed.count);
	field->policies[VPN] = policy_of_vpn(view);
	field->policies[BY_SOURCE] = policy_by_source(view, SOURCE_RULES);
	field->policies[BY_LINK] = policy_by_link(view, CUSTOMERS);
	for (enum setup setup = 0; setup < ROUTERS; setup++)
		open_forwarder(field, setup);
	draw_routed_sources(field);
	field->forwarders[PAST_SOURCES] = field->forwarders[BY_SOURCE];
	field->forwarders[PAST_SOURCES].packets.src = &field->routed_sources;
	field->forwarders[STRICT_RPF] = field->forwarders[DEFAULTS];
	field->forwarders[STRICT_RPF].packets =
		(struct packets){field->hashes, field->reverse_links, &field->routed_sources, true};
}

static void close_field(struct field *field)
{
	for (enum setup setup = 0; setup < ROUTERS; setup++) {
		forwarder_close(&field->forwarders[setup]);
		policy_free(&field->policies[setup]);
	}
	traffic_free(&field->routed);
	traffic_free(&field->in_vrfs);
	traffic_free(&field->customer_sources);
	traffic_free(&field->routed_sources);
	free(field->hashes);
	free(field->customer_links);
	free(field->reverse_links);
}

static struct contender contender_of(struct field *field, enum setup setup, const char *name,
				     const struct contender_ops *ops)
{
	return (struct contender){name, ops, .state = &field->forwarders[setup]};
}

/* Each set-up has answers of its own, so the router's single lookups judge a sample. */
static void check_answers(struct field *field, enum setup setup, const struct contender *contender)
{
	const struct contender judge = contender_of(field, setup, "single", &single_flows_ops);
	struct traffic sample = *traffic_of(field, setup);

	sample.count = sample.count < CHECKED ? sample.count : CHECKED;
	race_check(contender, &judge, &sample);
}

static const struct heat *enter(struct race *race, const struct contender *contender,
				const struct traffic *traffic, bool is_judged)
{
	return race_enter(
		race, (struct heat){contender, traffic, CALL_BATCH, BURST, .unjudged = !is_judged});
}

static void put_time(struct sheet *sheet, const struct heat *heat)
{
	sheet_put(sheet, heat->contender->name, UNIT_NS, samples_median(&heat->ns), NO_TARGET);
}

/* The default rules beside a bare table, and beside DPDK, which judges them. */
static void race_peers(struct field *field)
{
	const struct contender ours = contender_of(field, DEFAULTS, "forward", &forward_ops);
	const struct contender_ops array_ops = nexthop_array_ops();
	struct lineup lineup;

	lineup_open(&lineup, field->bench, field->sheet, field->view, WITH_DPDK);
	lineup_load(&lineup, field->view);

	const bool has_dpdk = lineup.count > 1;
	struct nexthop_array array =
		nexthop_array_new(&lineup.at[1], field->view->nexthops, field->hashes);
	const struct contender dpdk = {"dpdk", &array_ops, .state = &array};
	struct race race = {field->bench->options.pace, has_dpdk ? &dpdk : NULL, NULL};
	const struct heat *forward = enter(&race, &ours, &field->routed, true);
	const struct heat *table = enter(&race, lineup.at, &field->routed, false);
	const struct heat *peer = has_dpdk ? enter(&race, &dpdk, &field->routed, false) : NULL;

	race_run(&race, field->sheet);
	sheet_label(field->sheet, "default rules");
	for (const struct heat *heat = race.heats; heat; heat = heat->next)
		put_time(field->sheet, heat);
	sheet_put_ratio(field->sheet, "forward", lineup.at->name,
			median_ratio(&forward->ns, &table->ns), at_most(2));
	if (peer)
		sheet_put_ratio(field->sheet, "dpdk", "forward",
				median_ratio(&peer->ns, &forward->ns), at_least(1));
	race_free(&race);
	free(array.entries);
	lineup_close(&lineup);
}

static void race_setups(struct field *field, const char *name, const struct contender_ops *ops)
{
	struct contender contenders[SETUPS];
	const struct heat *heats[SETUPS] = {0};
	struct race race = {field->bench->options.pace, NULL, NULL};

	for (enum setup setup = 0; setup < SETUPS; setup++) {
		if (ops == &flows_ops && !setups[setup].has_flows)
			continue;
		contenders[setup] = contender_of(field, setup, name, ops);
		check_answers(field, setup, &contenders[setup]);
		heats[setup] = enter(&race, &contenders[setup], traffic_of(field, setup), false);
	}
	race_run(&race, field->sheet);
	for (enum setup setup = 0; setup < SETUPS; setup++) {
		if (!heats[setup])
			continue;
		sheet_label(field->sheet, "%s", setups[setup].name);
		put_time(field->sheet, heats[setup]);
		if (setup != DEFAULTS)
			sheet_put_ratio(field->sheet, name, "default",
					median_ratio(&heats[setup]->ns, &heats[DEFAULTS]->ns),
					at_most(setups[setup].limit));
	}
	race_free(&race);
}

static void race_kernel(struct field *field, struct contender *kernel, enum setup setup)
{
	const struct contender ours = contender_of(field, setup, "forward", &forward_ops);
	const struct fib_prefix source = customer_subnet(field->view->family, SOURCE_RULES / 2);
	struct race race = {field->bench->options.pace, NULL, NULL};
	const struct heat *forward = enter(&race, &ours, &field->routed, false);
	const struct heat *peer =
		race_enter(&race, (struct heat){kernel, &field->routed, .call = CALL_SINGLE});

	must(kernel->ops->set_policy(kernel, &field->policies[setup], &source),
	     "cannot set the kernel's rules");
	race_run(&race, field->sheet);
	sheet_label(field->sheet, "%s", setups[setup].name);
	put_time(field->sheet, forward);
	put_time(field->sheet, peer);
	sheet_put_ratio(field->sheet, "linux", "forward", median_ratio(&peer->ns, &forward->ns),
			at_least(50));
	race_free(&race);
}

static void race_linux(struct field *field)
{
	struct lineup lineup;

	lineup_open(&lineup, field->bench, field->sheet, field->view, WITH_LINUX);

	const int place = lineup_find(&lineup, "linux");
	if (place >= 0) {
		contender_load(&lineup.at[place], field->view);
		for (enum setup setup = 0; setups[setup].has_linux; setup++)
			race_kernel(field, &lineup.at[place], setup);
		sheet_note(field->sheet,
			   "Linux's routes have one path each, and its packets one source");
	}
	lineup_close(&lineup);
}

void run_forward(struct bench *bench, const struct workload *input)
{
	struct field field = {.bench = bench, .view = input};

	open_field(&field);
	field.sheet = bench_sheet_on(bench, "Forwarding in bursts of 32, beside tables", input);
	race_peers(&field);
	field.sheet = bench_sheet_on(bench, "Forwarding in bursts of 32, under rules", input);
	race_setups(&field, "forward", &forward_ops);
	race_setups(&field, "flows", &flows_ops);
	sheet_note(field.sheet,
		   "packets that match a source or iif rule miss in its table, and go on to main");
	sheet_note(field.sheet, "flows: fib_router_lookup_batch(), with its flows being filled in");
	field.sheet = bench_sheet_on(bench, "Forwarding in bursts of 32, beside Linux", input);
	race_linux(&field);
	close_field(&field);
}
