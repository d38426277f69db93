/* SPDX-License-Identifier: MIT */
/* Decisions: what they hold, how paths share flows, and that every way to ask gives the same. */
#include <errno.h>
#include <stdlib.h>

#include "router/fixture.h"
#include "router/generate.h"

static void a_decision_holds_the_whole_way_out(void **state)
{
	struct script *s = *state;
	const struct fib_nexthop nexthop = {.id = 7,
					    .path = {.gateway = prefix_of("fd00:1::2"),
						     .source = prefix_of("10.0.1.1"),
						     .ifindex = ETH(1),
						     .mtu = 1400,
						     .user = UINT64_MAX - 1}};
	assert_int_equal(fib_router_add_nexthop(s->router, &nexthop), 0);
	IP(s, "route add 192.0.2.0/24 nhid 7");
	IP(s, "route add 198.51.100.0/24 nhid 7 mtu 1300 src 10.0.0.1 table default");

	struct fib_decision way = decide(s->router, "192.0.2.1");
	assert_true(!way.error && way.type == FIB_TYPE_UNICAST && way.table == FIB_RT_MAIN);
	assert_true(way.ifindex == ETH(1) && way.nexthop_id == 7 && way.user == UINT64_MAX - 1);
	assert_true(way.mtu == 1400 && way.gateway_family == AF_INET6 &&
		    way.source_family == AF_INET);
	assert_memory_equal(&way.gateway, &nexthop.path.gateway.addr, 16);
	assert_int_equal(ntohl(way.source.v4.s_addr), 0x0a000101);

	way = decide(s->router, "198.51.100.1");
	assert_true(way.mtu == 1300 && way.table == FIB_RT_DEFAULT);
	assert_int_equal(ntohl(way.source.v4.s_addr), 0x0a000001);
	IP(s, "link set eth2 mtu 9000");
	assert_int_equal(decide(s->router, "10.0.2.7").mtu, 9000);
	assert_int_equal(decide(s->router, "fd00:2::1").type, FIB_TYPE_LOCAL);
	assert_int_equal(decide(s->router, "203.0.113.1").type, FIB_TYPE_NONE);
}

static uint32_t way_of_hash(const struct script *s, uint32_t hash)
{
	struct fib_flow flow = flow_to("192.0.2.1");
	struct fib_decision way;
	flow.flags = FIB_FLOW_HASHED;
	flow.hash = hash;
	assert_int_equal(fib_router_lookup(s->router, &flow, &way), 0);
	return way.ifindex;
}

static void live_paths_own_ranges_of_the_hash_by_weight(void **state)
{
	struct script *s = *state;
	IP(s, "route add 192.0.2.0/24 nexthop via 10.0.0.2 nexthop via 10.0.1.2 weight 4 "
	      "nexthop via 10.0.2.2 weight 3");
	assert_int_equal(way_of_hash(s, 0), ETH(0));
	assert_int_equal(way_of_hash(s, 0x1fffffff), ETH(0));
	assert_int_equal(way_of_hash(s, 0x20000000), ETH(1));
	assert_int_equal(way_of_hash(s, 0x9fffffff), ETH(1));
	assert_int_equal(way_of_hash(s, 0xa0000000), ETH(2));
	assert_int_equal(way_of_hash(s, UINT32_MAX), ETH(2));
	IP(s, "link set eth1 down");
	assert_int_equal(way_of_hash(s, 0x3fffffff), ETH(0));
	assert_int_equal(way_of_hash(s, 0x40000000), ETH(2));
	IP(s, "link set eth1 up");
	assert_int_equal(way_of_hash(s, 0x40000000), ETH(1));
}

static void the_lightest_of_the_most_paths_has_a_share(void **state)
{
	struct script *s = *state;
	struct fib_path *paths = calloc(FIB_MAX_PATHS + 1, sizeof(*paths));
	struct fib_rt route = {.dst = prefix_of("192.0.2.0/24"), .paths = paths};
	assert_non_null(paths);
	for (size_t i = 0; i <= FIB_MAX_PATHS; i++)
		paths[i] =
			(struct fib_path){.ifindex = ETH(i > 0), .weight = i ? FIB_MAX_WEIGHT : 1};
	route.path_count = FIB_MAX_PATHS + 1;
	assert_int_equal(fib_router_route(s->router, FIB_VERB_ADD, &route), -ENOSPC);
	route.path_count--;
	assert_int_equal(fib_router_route(s->router, FIB_VERB_ADD, &route), 0);
	assert_int_equal(way_of_hash(s, 0), ETH(0));
	assert_int_equal(way_of_hash(s, 100), ETH(1));
	paths[1].weight++;
	assert_int_equal(fib_router_route(s->router, FIB_VERB_REPLACE, &route), -EINVAL);
	free(paths);
}

/* Of 8,000 flows that differ in their source or their port, those that take the lighter path. */
static int light_flows(uint32_t flags, const char *dst, bool by_port)
{
	struct script *s = fixture_open((struct fib_router_opts){.flags = flags, .hash_seed = 5});
	struct fib_flow flow = flow_to(dst);
	int count = 0;
	IP(s, "route add default nexthop via 10.0.0.2 nexthop via 10.0.1.2 weight 3");
	IP(s, "route add default nexthop via fd00::2 nexthop via fd00:1::2 weight 3");
	for (uint16_t i = 0; i < 8000; i++) {
		struct fib_decision way;
		flow.sport = by_port ? i : 0;
		flow.src.v4.s_addr = by_port ? 0 : htonl(i);
		assert_int_equal(fib_router_lookup(s->router, &flow, &way), 0);
		count += way.ifindex == ETH(0);
	}
	script_close(s);
	return count;
}

static void the_flow_hash_spreads_what_it_covers_and_nothing_else(void **state)
{
	(void)state;
	for (int v6 = 0; v6 < 2; v6++) {
		const char *dst = v6 ? "2001:db8::1" : "192.0.2.1";
		assert_in_range(light_flows(0, dst, false), 1800, 2200);
		assert_int_equal(light_flows(0, dst, true) % 8000, 0);
		assert_in_range(light_flows(FIB_ROUTER_HASH_PORTS, dst, true), 1800, 2200);
	}
}

static int is_way_of_route(void *ctx, const struct fib_rt *route)
{
	const struct fib_decision *way = ctx;
	bool found = false;
	for (size_t i = 0; i < route->path_count; i++)
		found |= route->paths[i].ifindex == way->ifindex &&
			 !(route->paths[i].flags & FIB_PATH_DEAD) &&
			 (route->paths[i].flags & FIB_PATH_OWN_GATEWAY
				  ? !way->gateway_family
				  : IN6_ARE_ADDR_EQUAL(&route->paths[i].gateway.addr.v6,
						       &way->gateway.v6));
	return found && route->table == way->table && route->type == way->type ? 0 : 1;
}

static void assert_all_ways_agree(const struct script *s, const struct script *plain,
				  struct rng *rng)
{
	struct fib_flow flows[150];
	struct fib_decision ways[ARRAY_SIZE(flows) + 1], way;
	const size_t n = rng_below(rng, ARRAY_SIZE(flows));
	for (size_t i = 0; i < n; i++)
		flows[i] = random_flow(rng, rng_one_in(rng, 2) ? AF_INET : AF_INET6);
	if (n && rng_one_in(rng, 10))
		flows[n / 2].family = AF_UNIX;
	ways[n].error = 1;
	fib_router_lookup_batch(s->router, flows, ways, n);
	assert_int_equal(ways[n].error, 1);
	for (size_t i = 0; i < n; i++) {
		fib_router_lookup(s->router, &flows[i], &way);
		assert_true(same_decision(&way, &ways[i]));
		fib_router_lookup(plain->router, &flows[i], &way);
		assert_true(same_decision(&way, &ways[i]));
		assert_int_equal(fib_router_match(s->router, &flows[i], is_way_of_route, &way),
				 way.error);
	}
}

static void batch_single_and_match_agree_with_and_without_the_shortcut(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < 24; seed++) {
		struct rng rng = rng_seeded(seed);
		struct fib_router_opts opts = {.engine = FIB_ENGINE_FLAT + seed % 3,
					       .sources = seed / 3 % 2,
					       .hash_seed = 9};
		struct script *s = fixture_open(opts);
		opts.flags = FIB_ROUTER_NO_SHORTCUT;
		struct script *plain = fixture_open(opts);
		for (int step = 0; step < 200; step++) {
			const struct command change =
				random_change(&rng, step % 2 ? AF_INET : AF_INET6);
			if (step < 120 && strncmp(change.text, "rule", 4) == 0)
				continue;
			assert_int_equal(run_command(s, &change), run_command(plain, &change));
			assert_all_ways_agree(s, plain, &rng);
		}
		script_close(s);
		script_close(plain);
	}
}

static void plain_routes_are_hidden_only_with_the_linux_option(void **state)
{
	struct script *s = *state;
	struct fib_flow flow = flow_to("2001:db8::1");
	struct fib_decision way;
	IP(s, "route add 2001:db8::/32 dev eth0");
	IP(s, "route add 2001:db8::/32 from ::/1 dev eth1");
	fib_router_lookup_batch(s->router, &flow, &way, 1);
	assert_int_equal(way.ifindex, ETH(0));
	flow.src = flow_to("fd09::1").dst;
	fib_router_lookup_batch(s->router, &flow, &way, 1);
	assert_int_equal(way.ifindex, ETH(0));
	flow.src = flow_to("3fff::1").dst;
	fib_router_lookup_batch(s->router, &flow, &way, 1);
	assert_int_equal(way.ifindex, ETH(1));
}

static void a_route_that_cannot_be_represented_drops_its_flows(void **state)
{
	struct script *s = *state;
	const struct fib_rt route = {.dst = prefix_of("192.0.2.0/24"),
				     .type = FIB_TYPE_UNSUPPORTED};
	const struct fib_nexthop tunnel = {.id = 1, .kind = FIB_NEXTHOP_UNSUPPORTED};
	IP(s, "route add default via 10.0.0.2");
	assert_int_equal(fib_router_route(s->router, FIB_VERB_ADD, &route), 0);
	assert_int_equal(fib_router_add_nexthop(s->router, &tunnel), 0);
	IP(s, "route add 198.51.100.0/24 nhid 1");
	assert_int_equal(decide(s->router, "192.0.2.1").error, -EOPNOTSUPP);
	assert_int_equal(decide(s->router, "198.51.100.1").type, FIB_TYPE_UNSUPPORTED);
}

static void the_order_of_a_prefixs_routes_survives_many_insertions(void **state)
{
	struct script *s = *state;
	IP(s, "route add 192.0.2.0/24 dev eth0 metric 1");
	for (int metric = 300; metric > 1; metric--)
		IP(s, "route add 192.0.2.0/24 dev eth0 metric %d mtu %d", metric, 1000 + metric);
	IP(s, "route del 192.0.2.0/24");
	for (uint32_t metric = 2; metric <= 300; metric++) {
		assert_int_equal(decide(s->router, "192.0.2.1").mtu, 1000 + metric);
		IP(s, "route del 192.0.2.0/24");
	}
	assert_int_equal(decide(s->router, "192.0.2.1").error, -ENETUNREACH);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		FIXTURE_TEST(a_decision_holds_the_whole_way_out),
		FIXTURE_TEST(live_paths_own_ranges_of_the_hash_by_weight),
		FIXTURE_TEST(the_lightest_of_the_most_paths_has_a_share),
		FIXTURE_TEST(the_flow_hash_spreads_what_it_covers_and_nothing_else),
		FIXTURE_TEST(batch_single_and_match_agree_with_and_without_the_shortcut),
		FIXTURE_TEST(plain_routes_are_hidden_only_with_the_linux_option),
		FIXTURE_TEST(a_route_that_cannot_be_represented_drops_its_flows),
		FIXTURE_TEST(the_order_of_a_prefixs_routes_survives_many_insertions),
	};
	return RUN_TESTS(tests);
}
