/* SPDX-License-Identifier: MIT */
/*
 * The forwarding calls. This program links the static library and wraps the table lookups and full
 * resolution, so that it can count them, and can change a router in the middle of a burst.
 */
#include <errno.h>

#include "router/fixture.h"
#include "router/generate.h"

enum { PACKETS = 150, ADJACENCIES = 1 << 14, FIRST_LINK = 100, FIRST_TABLE = 1000 };

static size_t resolutions, table_calls;
static void (*after_table_call)(void);

/* NOLINTBEGIN(*-identifier-naming, bugprone-macro-parentheses) */
#define WRAP(name, parameters, arguments, tally)                                                   \
	void __real_##name parameters;                                                             \
	void __wrap_##name parameters;                                                             \
	void __wrap_##name parameters                                                              \
	{                                                                                          \
		__real_##name arguments;                                                           \
		tally;                                                                             \
	}

static void note_table_call(void)
{
	table_calls++;
	if (after_table_call)
		after_table_call();
}

/* clang-format off */
WRAP(fib__decide, (void *query, void *answer, void *out), (query, answer, out), resolutions++)
WRAP(fib_lookup4_batch, (const void *t, const void *dst, uint32_t *out, size_t n), (t, dst, out, n),
     note_table_call())
WRAP(fib_lookup4_tables, (const void *t, const void *dst, uint32_t *out, size_t n),
     (t, dst, out, n), note_table_call())
/* clang-format on */
/* NOLINTEND(*-identifier-naming, bugprone-macro-parentheses) */

/* The caller's array. A free entry has no link. */
static struct fib_adjacency adjacencies[ADJACENCIES];

static void note_adjacency(void *ctx, uint32_t index, const struct fib_adjacency *now)
{
	(void)ctx;
	assert_in_range(index, FIB_FIRST_ADJACENCY, ADJACENCIES - 1);
	assert_true(now || adjacencies[index].ifindex);
	adjacencies[index] = now ? *now : (struct fib_adjacency){0};
}

static struct script *open_forwarder(struct fib_router_opts opts)
{
	opts.adjacency_changed = note_adjacency;
	return fixture_open(opts);
}

static void close_forwarder(struct script *s)
{
	script_close(s);
	for (size_t i = 0; i < ADJACENCIES; i++)
		assert_int_equal(adjacencies[i].ifindex, 0);
}

/* Flows of one family, and which of their fields a burst is told. */
struct trial {
	size_t count;
	struct fib_flow flows[PACKETS];
	bool has_src, has_hashes, has_iifs, has_marks, has_rest, checks_source;
	enum fib_rpf rpf;
	uint32_t results[PACKETS + 1], mtus[PACKETS];
};

static void describe(void *ctx, size_t i, struct fib_flow *flow)
{
	const struct fib_flow *whole = &((const struct trial *)ctx)->flows[i];
	flow->tos = whole->tos;
	flow->ip_protocol = whole->ip_protocol;
	flow->sport = whole->sport;
	flow->dport = whole->dport;
	flow->uid = whole->uid;
	flow->label = whole->label;
}

static void forward(const struct fib_router *router, struct trial *trial)
{
	struct in_addr dst4[PACKETS], src4[PACKETS];
	struct in6_addr dst6[PACKETS], src6[PACKETS];
	uint32_t hashes[PACKETS], iifs[PACKETS], marks[PACKETS];
	const struct fib_burst burst = {.hashes = trial->has_hashes ? hashes : NULL,
					.iifs = trial->has_iifs ? iifs : NULL,
					.iif = trial->flows[0].iif,
					.flags = trial->checks_source ? FIB_BURST_CHECK_SOURCE : 0,
					.rpf = trial->rpf,
					.marks = trial->has_marks ? marks : NULL,
					.mtus = trial->mtus,
					.describe = trial->has_rest ? describe : NULL,
					.ctx = trial};
	for (size_t i = 0; i < trial->count; i++) {
		const struct fib_flow *flow = &trial->flows[i];
		dst4[i] = flow->dst.v4;
		src4[i] = flow->src.v4;
		dst6[i] = flow->dst.v6;
		src6[i] = flow->src.v6;
		hashes[i] = flow->hash;
		iifs[i] = flow->iif;
		marks[i] = flow->mark;
	}
	trial->results[trial->count] = UINT32_MAX;
	if (trial->flows[0].family == AF_INET)
		fib_router_forward4(router, dst4, trial->has_src ? src4 : NULL, &burst,
				    trial->results, trial->count);
	else
		fib_router_forward6(router, dst6, trial->has_src ? src6 : NULL, &burst,
				    trial->results, trial->count);
	assert_int_equal(trial->results[trial->count], UINT32_MAX);
}

/* @plain is a twin without shortcuts, so each of its lookups is a full resolution. */
static void assert_resolved_alike(const struct fib_router *plain, const struct trial *trial,
				  size_t i)
{
	const struct fib_flow *flow = &trial->flows[i];
	const uint32_t result = trial->results[i];
	struct fib_flow leaked = *flow;
	struct fib_decision first, way;
	fib_router_lookup(plain, flow, &first);
	way = first;
	fib_router_follow_leaks(plain, &leaked, &way);
	if (!way.error && trial->checks_source &&
	    fib_router_check_source(plain, flow, &first, trial->rpf)) {
		assert_int_equal(result, FIB_BAD_SOURCE);
		return;
	}
	if (way.type != FIB_TYPE_UNICAST) {
		assert_int_equal(result, way.type);
		return;
	}
	assert_in_range(result, FIB_FIRST_ADJACENCY, ADJACENCIES - 1);
	const struct fib_adjacency *adjacency = &adjacencies[result];
	const uint32_t mtu = flow->family == AF_INET ? adjacency->mtu4 : adjacency->mtu6;
	assert_int_equal(adjacency->ifindex, way.ifindex);
	assert_int_equal(adjacency->nexthop_id, way.nexthop_id);
	assert_int_equal(adjacency->gateway.family, way.gateway_family);
	assert_memory_equal(&adjacency->gateway.addr, &way.gateway, sizeof(way.gateway));
	assert_int_equal(!adjacency->encap, !way.encap);
	assert_int_equal(trial->mtus[i] ? trial->mtus[i] : mtu, way.mtu);
}

/* Near where one path's range ends, as often as anywhere else. */
static uint32_t draw_hash(struct rng *rng)
{
	const uint64_t parts = 1 + rng_below(rng, 12);
	const uint64_t edge = ((uint64_t)rng_below(rng, (uint32_t)parts) << 32) / parts;
	return rng_one_in(rng, 2) ? (uint32_t)rng_next(rng)
				  : (uint32_t)edge + rng_below(rng, 7) - 3;
}

static void draw_trial(struct trial *trial, struct rng *rng, uint8_t family, uint32_t last_link)
{
	*trial = (struct trial){.count = 1 + rng_below(rng, rng_one_in(rng, 8) ? PACKETS : 20),
				.has_src = !rng_one_in(rng, 4),
				.has_hashes = !rng_one_in(rng, 4),
				.has_iifs = rng_one_in(rng, 2),
				.has_marks = rng_one_in(rng, 2),
				.has_rest = rng_one_in(rng, 2),
				.checks_source = rng_one_in(rng, 3),
				.rpf = (enum fib_rpf)rng_below(rng, 3)};
	for (size_t i = 0; i < trial->count; i++) {
		const struct fib_flow drawn = random_flow(rng, family);
		const uint32_t iif = drawn.iif ? drawn.iif : 1 + rng_below(rng, last_link);
		struct fib_flow *flow = &trial->flows[i];
		*flow = (struct fib_flow){.dst = drawn.dst,
					  .family = family,
					  .flags = trial->has_hashes ? FIB_FLOW_HASHED : 0,
					  .iif = trial->has_iifs || !i ? iif : trial->flows[0].iif,
					  .hash = draw_hash(rng),
					  .mark = trial->has_marks ? drawn.mark : 0};
		if (trial->has_src)
			flow->src = rng_one_in(rng, 2) ? drawn.src : random_flow(rng, family).dst;
		if (trial->has_rest) {
			flow->tos = drawn.tos;
			flow->ip_protocol = drawn.ip_protocol;
			flow->sport = (uint16_t)rng_below(rng, 10);
			flow->dport =
				rng_one_in(rng, 2) ? drawn.dport : (uint16_t)rng_below(rng, 10);
			flow->uid = rng_below(rng, 10);
			flow->label = rng_below(rng, 4);
		}
	}
}

static struct fib_range draw_range(struct rng *rng)
{
	const uint32_t first = 1 + rng_below(rng, 6);
	return (struct fib_range){first, first + rng_below(rng, 4)};
}

static void draw_flow_selectors(struct rng *rng, const struct fib_flow *flow,
				struct fib_policy *rule)
{
	rule->ip_protocol = rng_one_in(rng, 3) ? flow->ip_protocol : 0;
	rule->tos = rng_one_in(rng, 4) ? flow->tos & 0x1c : 0;
	if (rng_one_in(rng, 3))
		rule->sports = draw_range(rng);
	if (rng_one_in(rng, 3))
		rule->dports = draw_range(rng);
	if (rng_one_in(rng, 4)) {
		rule->uids =
			rng_one_in(rng, 4) ? (struct fib_range){0, UINT32_MAX} : draw_range(rng);
		rule->flags |= FIB_POLICY_UIDS;
	}
}

/* A rule that bursts can follow, by any name of a link or a VRF. */
static struct fib_policy draw_rule(struct rng *rng, uint8_t family)
{
	static const char names[][FIB_NAME_SIZE] = {"eth0", "eth1", "lo", "red", "alt0", "alt1"};
	static const uint32_t tables[] = {FIB_RT_MAIN, FIB_RT_LOCAL, FIB_RT_DEFAULT, 10, 100, 101};
	const struct fib_flow flow = random_flow(rng, family);
	const uint8_t bits = family == AF_INET ? 32 : 128;
	struct fib_policy rule = {.family = family,
				  .flags = FIB_POLICY_PRIORITY |
					   (rng_one_in(rng, 6) ? FIB_POLICY_INVERT : 0) |
					   (rng_one_in(rng, 4) ? FIB_POLICY_SUPPRESS : 0),
				  .priority = rng_below(rng, 6) * 500,
				  .table = tables[rng_below(rng, ARRAY_SIZE(tables))],
				  .mark = rng_one_in(rng, 3) ? flow.mark : 0};
	if (rng_one_in(rng, 2))
		memcpy(rule.iif, names[rng_below(rng, ARRAY_SIZE(names))], FIB_NAME_SIZE);
	if (rng_one_in(rng, 2))
		rule.from = (struct fib_prefix){.addr.v6 = flow.src.v6,
						.len = (uint8_t)rng_below(rng, bits + 1U),
						.family = family};
	if (rng_one_in(rng, 3))
		rule.to = (struct fib_prefix){.addr.v6 = flow.dst.v6,
					      .len = (uint8_t)rng_below(rng, bits + 1U),
					      .family = family};
	if (rng_one_in(rng, 2))
		draw_flow_selectors(rng, &flow, &rule);
	return rule;
}

/* Make the same change to both. Seeds differ in how many rules they gather. */
static void change_both(struct script *const pair[2], struct rng *rng, uint8_t family,
			uint32_t seed)
{
	static const char *const altnames[] = {"alt0", "alt1"};
	const struct command command = random_change_with(rng, family, WITH_ALL);
	const struct fib_policy rule = draw_rule(rng, family);
	const uint32_t kind = rng_below(rng, 40), link = 1 + rng_below(rng, ETH(5));
	const uint32_t first_name = rng_below(rng, 2), names = rng_below(rng, 2);
	int results[2];
	if (seed % 4 != 1 && strncmp(command.text, "rule", 4) == 0)
		return;
	for (size_t i = 0; i < 2; i++) {
		struct fib_router *router = pair[i]->router;
		if (kind == 0)
			results[i] =
				fib_router_set_altnames(router, link, altnames + first_name, names);
		else if (kind <= (seed % 4 == 3 ? 20 : seed % 4))
			results[i] = fib_router_add_policy(router, &rule);
		else
			results[i] = run_command(pair[i], &command);
	}
	assert_int_equal(results[0], results[1]);
}

static void bursts_agree_with_full_resolution_in_random_routers(void **state)
{
	static struct trial trial;
	size_t packets = 0, slow = 0, sent = 0;
	(void)state;
	for (uint32_t seed = 0; seed < env_number("FIB_FORWARD_SEEDS", 24); seed++) {
		struct rng rng = rng_seeded(seed);
		struct fib_router_opts opts = {.flags = seed % 2 ? FIB_ROUTER_ENCAP : 0,
					       .engine = FIB_ENGINE_FLAT + seed % 3,
					       .sources = seed / 3 % 2,
					       .hash_seed = 9};
		struct script *pair[2] = {open_forwarder(opts)};
		opts.flags |= FIB_ROUTER_NO_SHORTCUT;
		pair[1] = fixture_open(opts);
		for (int step = 0; step < 400; step++) {
			const uint8_t family = step % 2 ? AF_INET : AF_INET6;
			change_both(pair, &rng, family, seed);
			draw_trial(&trial, &rng, family, ETH(6));
			resolutions = 0;
			forward(pair[0]->router, &trial);
			slow += resolutions < trial.count ? resolutions : trial.count;
			packets += trial.count;
			for (size_t i = 0; i < trial.count; i++) {
				assert_resolved_alike(pair[1]->router, &trial, i);
				sent += trial.results[i] >= FIB_FIRST_ADJACENCY;
			}
		}
		close_forwarder(pair[0]);
		script_close(pair[1]);
	}
	/* Or this would compare full resolution with itself, or only drops. */
	assert_in_range(slow, 1, packets / 2);
	assert_in_range(sent, packets / 8, packets);
}

/* Packets from four links and four sources, to a gateway's network, a group, ourselves and nowhere.
 */
static void assert_stays_in_the_burst(const struct script *s, uint8_t family, bool checks_source)
{
	static const char *const dsts[2][4] = {
		{"192.0.2.1", "198.51.100.1", "10.0.0.1", "203.0.113.1"},
		{"2001:db8:1::1", "2001:db8:2::1", "fd00::1", "2001:db8:3::1"}};
	static const char *const srcs[2][4] = {{"10.0.0.9", "10.0.1.9", "10.0.2.9", "10.0.3.9"},
					       {"fd00::9", "fd00:1::9", "fd00:2::9", "fd00:3::9"}};
	static struct trial trial;
	const bool v6 = family == AF_INET6;
	trial = (struct trial){32,
			       .has_src = true,
			       .has_hashes = true,
			       .has_iifs = true,
			       .checks_source = checks_source,
			       .rpf = FIB_RPF_STRICT};
	for (uint32_t i = 0; i < trial.count; i++) {
		trial.flows[i] = flow_to(dsts[v6][i / 4 % 4]);
		trial.flows[i].src = flow_to(srcs[v6][i % 4]).dst;
		trial.flows[i].iif = ETH(i % 4);
		trial.flows[i].hash = i << 27;
		trial.flows[i].flags = FIB_FLOW_HASHED;
	}
	resolutions = 0;
	forward(s->router, &trial);
	assert_int_equal(resolutions, 0);
	for (size_t i = 0; i < trial.count; i++) {
		struct fib_decision way;
		fib_router_lookup_mtu(s->router, &trial.flows[i], 0, &way);
		assert_int_equal(trial.results[i],
				 way.type == FIB_TYPE_UNICAST ? way.adjacency : way.type);
	}
}

static void the_usual_rules_need_no_full_resolution(void **state)
{
	static const char *const setups[][4] = {
		{NULL},
		{"rule add not fwmark 51820 table 100",
		 "rule add table main suppress_prefixlength 0",
		 "route add default dev eth3 table 100", "route add default dev eth2"},
		{"rule add iif eth1 table 100", "rule add iif eth2 prohibit",
		 "route add throw default table 100"},
		{"rule add ipproto tcp dport 179 table 100", "rule add sport 1000-1999 prohibit",
		 "rule add uidrange 500-600 table 100", "rule add not tos 0x10 table 100"},
		{"link set eth2 master red", "link set eth3 master red",
		 "route add unreachable default table 10"},
	};
	(void)state;
	for (size_t i = 0; i < 2 * ARRAY_SIZE(setups); i++) {
		struct script *s = open_forwarder((struct fib_router_opts){0});
		const bool v6 = i % 2;
		IP(s, "route add 192.0.2.0/24 via 10.0.0.2");
		IP(s,
		   "route add 198.51.100.0/24 nexthop via 10.0.0.2 nexthop via 10.0.1.2 weight 2");
		IP(s, "route add 2001:db8:1::/48 via fd00::2");
		IP(s, "route add 2001:db8:2::/48 nexthop via fd00::2 nexthop via fd00:1::2");
		assert_stays_in_the_burst(s, v6 ? AF_INET6 : AF_INET, true);
		IP(s, "link add red type vrf table 10");
		IP(s, "link set red up");
		for (size_t line = 0; line < 4 && setups[i / 2][line]; line++)
			IP(s, "%s %s", v6 ? "-6" : "-4", setups[i / 2][line]);
		assert_stays_in_the_burst(s, v6 ? AF_INET6 : AF_INET, false);
		for (int n = 0; n < 10; n++)
			IP(s,
			   v6 ? "-6 rule add from fd00:%d::/64 table 101"
			      : "rule add from 10.0.%d.0/24 table 101",
			   n);
		assert_stays_in_the_burst(s, v6 ? AF_INET6 : AF_INET, false);
		close_forwarder(s);
	}
}

static void put_default(struct fib_router *router, enum fib_verb verb, uint32_t table,
			uint32_t link)
{
	const struct fib_rt route = {.dst = prefix_of("0.0.0.0/0"),
				     .table = table,
				     .paths = &(struct fib_path){.ifindex = link},
				     .path_count = 1};
	assert_int_equal(fib_router_route(router, verb, &route), 0);
}

static void a_burst_across_a_thousand_links_takes_one_table_call(void **state)
{
	static struct trial trial = {64, .has_iifs = true};
	(void)state;
	for (int by_vrf = 0; by_vrf < 2; by_vrf++) {
		struct script *s = open_forwarder((struct fib_router_opts){0});
		for (uint32_t i = 0; i < 1000; i++) {
			struct fib_policy rule = {AF_INET, .table = FIRST_TABLE + i};
			snprintf(rule.iif, sizeof(rule.iif), "v%u", FIRST_LINK + i);
			const struct fib_link_config vrf = {.vrf_table = rule.table};
			assert_int_equal(by_vrf ? configure_link(s->router, 5000 + i, vrf)
						: fib_router_add_policy(s->router, &rule),
					 0);
			assert_int_equal(configure_link(s->router, FIRST_LINK + i,
							(struct fib_link_config){
								.vrf = by_vrf ? 5000 + i : 0}),
					 0);
			put_default(s->router, FIB_VERB_ADD, rule.table, FIRST_LINK + i);
		}
		for (uint32_t i = 0; i < trial.count; i++) {
			trial.flows[i] = flow_to("192.0.2.1");
			trial.flows[i].iif = FIRST_LINK + i * 397 % 1000;
		}
		resolutions = table_calls = 0;
		forward(s->router, &trial);
		assert_int_equal(resolutions, 0);
		/* The filter of table local lets one destination in some hundreds through. */
		assert_in_range(table_calls, 1, 2);
		for (size_t i = 0; i < trial.count; i++)
			assert_int_equal(adjacencies[trial.results[i]].ifindex, trial.flows[i].iif);
		close_forwarder(s);
	}
}

static struct {
	struct fib_router *router;
	uint32_t to, from;
	size_t after;
} move;

static void move_the_route(void)
{
	if (table_calls != move.after)
		return;
	put_default(move.router, FIB_VERB_ADD, move.to, ETH(1));
	put_default(move.router, FIB_VERB_DELETE, move.from, ETH(0));
}

/* The route moves to a table that the burst has passed, before or after any of its lookups. */
static void a_route_that_moves_between_tables_is_never_missed(void **state)
{
	static const uint32_t tables[] = {FIB_RT_LOCAL, 100, 101, FIB_RT_MAIN, FIB_RT_DEFAULT};
	static struct trial trial = {8, .has_iifs = true};
	const uint32_t count = ARRAY_SIZE(tables);
	(void)state;
	for (uint32_t n = 0; n < count * count * 4 * 2; n++) {
		if (n % count >= n / count % count)
			continue;
		struct script *s = open_forwarder((struct fib_router_opts){0});
		move.router = s->router;
		move.to = tables[n % count];
		move.from = tables[n / count % count];
		move.after = 1 + n / count / count % 4;
		IP(s, "rule add pref 101 table 101");
		IP(s, "rule add pref 100 table 100");
		if (n / count / count / 4)
			IP(s, "rule add pref 99 iif eth3 table 102");
		IP(s, "route add 198.51.100.0/24 dev eth0 table 100");
		put_default(s->router, FIB_VERB_ADD, move.from, ETH(0));
		for (uint32_t i = 0; i < trial.count; i++) {
			trial.flows[i] = flow_to("192.0.2.1");
			trial.flows[i].iif = ETH(i % 4);
		}
		table_calls = 0;
		after_table_call = move_the_route;
		fib_router_read_lock(s->router);
		forward(s->router, &trial);
		after_table_call = NULL;
		for (size_t i = 0; i < trial.count; i++)
			assert_in_range(adjacencies[trial.results[i]].ifindex, ETH(0), ETH(1));
		fib_router_read_unlock(s->router);
		close_forwarder(s);
	}
}

static uint32_t result_for(const struct fib_router *router, struct fib_prefix dst)
{
	uint32_t result;
	if (dst.family == AF_INET)
		fib_router_forward4(router, &dst.addr.v4, NULL, NULL, &result, 1);
	else
		fib_router_forward6(router, &dst.addr.v6, NULL, NULL, &result, 1);
	return result;
}

static void an_index_lasts_from_before_its_first_packet_until_after_its_last(void **state)
{
	struct script *s = open_forwarder((struct fib_router_opts){0});
	const struct fib_prefix dst = prefix_of("192.0.2.1");
	(void)state;
	IP(s, "nexthop add id 1 via 10.0.1.2 dev eth1");
	IP(s, "route add 192.0.2.0/24 nhid 1");
	const uint32_t index = result_for(s->router, dst);
	assert_true(adjacencies[index].nexthop_id == 1 && adjacencies[index].mtu4 == 1500);
	IP(s, "link set eth1 mtu 9000");
	IP(s, "nexthop add id 2 group 1");
	IP(s, "route replace 192.0.2.0/24 nhid 2 metric 0");
	assert_int_equal(result_for(s->router, dst), index);
	assert_int_equal(adjacencies[index].mtu4, 9000);

	fib_router_read_lock(s->router);
	IP(s, "nexthop replace id 1 via 10.0.2.2 dev eth2");
	assert_int_equal(adjacencies[result_for(s->router, dst)].ifindex, ETH(2));
	fib_router_reclaim(s->router);
	assert_int_equal(adjacencies[index].ifindex, ETH(1));
	fib_router_read_unlock(s->router);
	assert_int_equal(fib_router_barrier(s->router), 0);
	assert_int_equal(adjacencies[index].ifindex, 0);
	IP(s, "nexthop replace id 1 via 10.0.3.2 dev eth3");
	assert_int_equal(result_for(s->router, dst), index);
	close_forwarder(s);
}

static void indexes_stay_below_their_limit(void **state)
{
	struct fib_router_opts opts = {sizeof(opts), .adjacency_limit = FIB_FIRST_ADJACENCY - 1};
	struct fib_nexthop object = {.family = AF_INET, .path.ifindex = FIRST_LINK};
	const struct fib_path path = {.ifindex = FIRST_LINK};
	const struct fib_rt route = {
		.dst = prefix_of("0.0.0.0/0"), .paths = &path, .path_count = 1};
	struct fib_router *router;
	(void)state;
	assert_int_equal(fib_router_create(&router, &opts), -EINVAL);
	opts.adjacency_limit = FIB_FIRST_ADJACENCY + 10;
	router = bare_router(opts);
	add_link(router, FIRST_LINK);
	for (object.id = 1; object.id <= 11; object.id++)
		assert_int_equal(fib_router_add_nexthop(router, &object),
				 object.id <= 10 ? 0 : -ENOSPC);
	assert_int_equal(fib_router_route(router, FIB_VERB_ADD, &route), -ENOSPC);
	assert_int_equal(fib_router_remove_nexthop(router, 4), 0);
	assert_int_equal(fib_router_barrier(router), 0);
	assert_int_equal(fib_router_route(router, FIB_VERB_ADD, &route), 0);
	assert_int_equal(result_for(router, prefix_of("192.0.2.1")), FIB_FIRST_ADJACENCY + 3);
	fib_router_destroy(router);
}

/* One by one, and held back by a load, the routes outgrow the filter several times. */
static void every_route_of_table_local_is_found(void **state)
{
	enum { HOSTS = 3000 };
	const struct fib_path path = {.ifindex = FIRST_LINK};
	(void)state;
	for (int n = 0; n < 4; n++) {
		struct fib_router *router =
			bare_router((struct fib_router_opts){.flags = FIB_ROUTER_MIRROR});
		const uint8_t family = n % 2 ? AF_INET6 : AF_INET;
		struct fib_rt_change change = {
			.route = {.dst = {.family = family}, .paths = &path, .path_count = 1}};
		add_link(router, FIRST_LINK);
		assert_int_equal(fib_router_apply(router, &change, 1), 0);
		change.route.table = FIB_RT_LOCAL;
		change.route.type = FIB_TYPE_LOCAL;
		for (uint32_t i = 0; i <= HOSTS; i++) {
			change.route.dst = i == HOSTS / 2
						   ? prefix_of(n % 2 ? "4000::/6" : "8.0.0.0/6")
						   : nth_host(family, 2 * i);
			assert_int_equal(
				(n / 2 ? fib_router_load : fib_router_apply)(router, &change, 1),
				0);
		}
		assert_int_equal(fib_router_end_load(router), 0);
		for (uint32_t i = 0; i < 2 * HOSTS; i++)
			assert_int_equal(result_for(router, nth_host(family, i)) == FIB_TYPE_LOCAL,
					 i % 2 == 0 && i != HOSTS);
		assert_int_equal(result_for(router, prefix_of(n % 2 ? "43ff::1" : "11.1.1.1")),
				 FIB_TYPE_LOCAL);
		fib_router_destroy(router);
	}
}

static void leaks_are_followed_and_loops_dropped(void **state)
{
	struct script *s = open_forwarder((struct fib_router_opts){0});
	struct fib_flow flow = flow_to("192.0.2.1");
	struct fib_decision way;
	(void)state;
	for (int i = 1; i <= 2; i++) {
		IP(s, "link add vrf%d type vrf table %d", i, 10 * i);
		IP(s, "link set vrf%d up", i);
	}
	IP(s, "route add default dev vrf1");
	IP(s, "route add default dev vrf2 table 10");
	IP(s, "route add default dev vrf1 table 20");
	IP(s, "route add 198.51.100.0/24 dev eth2 table 20");
	assert_int_equal(adjacencies[result_for(s->router, prefix_of("198.51.100.1"))].ifindex,
			 ETH(2));
	assert_int_equal(result_for(s->router, prefix_of("192.0.2.1")), FIB_TYPE_BLACKHOLE);
	assert_int_equal(fib_router_lookup(s->router, &flow, &way), 0);
	assert_int_equal(fib_router_follow_leaks(s->router, &flow, &way), -ELOOP);
	close_forwarder(s);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bursts_agree_with_full_resolution_in_random_routers),
		cmocka_unit_test(the_usual_rules_need_no_full_resolution),
		cmocka_unit_test(a_burst_across_a_thousand_links_takes_one_table_call),
		cmocka_unit_test(a_route_that_moves_between_tables_is_never_missed),
		cmocka_unit_test(an_index_lasts_from_before_its_first_packet_until_after_its_last),
		cmocka_unit_test(indexes_stay_below_their_limit),
		cmocka_unit_test(every_route_of_table_local_is_found),
		cmocka_unit_test(leaks_are_followed_and_loops_dropped),
	};
	return RUN_TESTS(tests);
}
