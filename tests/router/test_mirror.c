/* SPDX-License-Identifier: MIT */
/* What a feed relies on: mirror mode, resynchronising, exact removals and changes in bulk. */
#include <errno.h>
#include <stdlib.h>

#include "router/copy.h"
#include "router/fixture.h"
#include "router/generate.h"

static struct script *open_mirror(void)
{
	return fixture_open((struct fib_router_opts){.flags = FIB_ROUTER_MIRROR});
}

static void assert_same_routing(struct script *a, struct script *b)
{
	static const char listing[] = "nexthop\nroute show table all\nrule\n-6 rule\n";
	char *x = fixture_annotate(a, 0, listing), *y = fixture_annotate(b, 0, listing);
	for (const char *p = x, *q = y; strcmp(p, q) != 0;) {
		const size_t length = strcspn(p, "\n") + 1;
		if (strncmp(p, q, length) != 0)
			fail_msg("%.200s\nis not\n%.200s", p, q);
		p += length;
		q += length;
	}
	free(x);
	free(y);
	assert_int_equal(stats_of(a->router).addresses, stats_of(b->router).addresses);
}

struct seen {
	struct fib_rt route;
	uint64_t links; /* a bit for each link or object that a peer has had */
};

static int is_duplicate(void *ctx, const struct fib_rt *route)
{
	struct seen *seen = ctx;
	const uint32_t way = route->path_count ? route->paths[0].ifindex +
							 (route->paths[0].gateway.family ? 16U : 0)
					       : 0;
	const uint64_t bit = (uint64_t)1 << (route->nexthop_id ? 32 + route->nexthop_id : way);
	if (prefix_compare(&route->dst, &seen->route.dst) ||
	    route->src.len != seen->route.src.len || route->metric != seen->route.metric ||
	    route->table != seen->route.table)
		*seen = (struct seen){*route, 0};
	seen->links ^= bit;
	return !(seen->links & bit);
}

/* An IPv6 replace can leave two routes with one path, which no add can make. */
static bool has_duplicates(const struct script *s)
{
	struct seen seen = {.route.dst = prefix_of("::/0")};
	return fib_router_each_route(s->router, AF_INET6, 0, is_duplicate, &seen);
}

static void a_mirror_equals_its_source_after_each_resync(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < env_number("FIB_MIRROR_SCRIPTS", 10); seed++) {
		struct rng rng = rng_seeded(seed);
		struct script *source = fixture_open((struct fib_router_opts){0});
		struct script *mirror = open_mirror();
		for (int round = 0; round < 20; round++) {
			for (uint32_t n = rng_below(&rng, 40); n > 0; n--) {
				const struct command change = random_change_with(
					&rng, n % 2 ? AF_INET : AF_INET6, seed % 2 ? WITH_ALL : 0);
				run_checked(source, &change);
			}
			const int error = copy_router(mirror->router, source->router);
			if (error == -EEXIST && has_duplicates(source))
				continue;
			assert_int_equal(error, 0);
			assert_same_routing(mirror, source);
		}
		script_close(source);
		script_close(mirror);
	}
}

static void a_mirror_takes_routes_on_trust_and_drops_what_linux_drops_silently(void **state)
{
	struct script *s = open_mirror();
	(void)state;
	assert_int_equal(stats_of(s->router).routes, 0);
	IP(s, "nexthop add id 1 via 203.0.113.9 dev eth2");
	IP(s, "route add 172.16.0.0/16 via 203.0.113.9 dev eth0");
	IP(s, "route add 172.17.0.0/16 via 203.0.113.9 dev eth1");
	IP(s, "route add 172.18.0.0/16 nhid 1");
	IP(s, "route add 172.19.0.0/16 dev eth3 src 10.0.2.1");
	IP(s, "route add 172.20.0.0/16 dev eth3");
	IP(s, "link set eth0 down");
	assert_int_equal(stats_of(s->router).routes, 4);
	IP(s, "addr del 10.0.1.1/24 dev eth1");
	assert_int_equal(stats_of(s->router).routes, 3);
	IP(s, "link set peer2 down");
	assert_int_equal(stats_of(s->router).routes, 2);
	IP(s, "addr del 10.0.2.1/24 dev eth2");
	assert_int_equal(stats_of(s->router).routes, 1);
	assert_int_equal(decide(s->router, "172.20.0.1").ifindex, ETH(3));
	script_close(s);
}

/* Few sets of paths, so that routes share them, and any verb, so that many calls fail. */
static int change_at_random(struct fib_router *router, struct rng *rng)
{
	static const char *const prefixes[] = {"172.16.0.0/16", "172.17.0.0/16", "2001:db8::/48",
					       "2001:db8:1::/48"};
	struct fib_path paths[2];
	struct fib_rt route = {.dst = prefix_of(prefixes[rng_below(rng, 4)]),
			       .metric = rng_below(rng, 2),
			       .paths = paths,
			       .path_count = 2};
	for (uint32_t i = 0; i < 2; i++)
		paths[i] = (struct fib_path){.gateway = prefix_of("fe80::2"),
					     .ifindex = ETH(i + rng_one_in(rng, 8)),
					     .flags = rng_one_in(rng, 3) ? FIB_PATH_DEAD : 0};
	return fib_router_route(router, rng_below(rng, FIB_VERB_DELETE + 1), &route);
}

static void a_failed_call_changes_no_answer_of_a_mirror(void **state)
{
	struct script *s = open_mirror();
	struct rng rng = rng_seeded(1);
	size_t failures = 0;
	(void)state;
	/* Without an address on the link, a path that is reported dead is taken to be so. */
	IP(s, "addr del 10.0.0.1/24 dev eth0");
	IP(s, "addr del 10.0.1.1/24 dev eth1");
	for (int step = 0; step < 600; step++) {
		struct answers before;
		answers_take(s, &before);
		const int error = change_at_random(s->router, &rng);
		answers_check(s, &before, error);
		failures += error != 0;
	}
	for (int step = 0; step < 600; step++) {
		const struct command change = random_change(&rng, step % 2 ? AF_INET : AF_INET6);
		run_checked(s, &change);
	}
	assert_in_range(failures, 100, 500);
	script_close(s);
}

static void a_group_cannot_name_the_stale_object_whose_id_it_takes(void **state)
{
	struct script *s = *state;
	IP(s, "nexthop add id 1 via 10.0.0.2 dev eth0");
	IP(s, "nexthop add id 2 via 10.0.1.2 dev eth1");
	IP(s, "route add 192.0.2.0/24 nhid 1");
	fib_router_mark_stale(s->router, FIB_KIND_NEXTHOPS);
	assert_int_equal(ip_try(s, "nexthop add id 1 group 1"), -EINVAL);
	assert_int_equal(ip_try(s, "nexthop replace id 1 group 2/1"), -EINVAL);
	assert_int_equal(decide(s->router, "192.0.2.1").nexthop_id, 1);
	IP(s, "nexthop add id 1 group 2");
	assert_int_equal(stats_of(s->router).nexthops, 2);
}

static void a_delete_that_names_a_path_twice_keeps_the_other(void **state)
{
	const struct fib_path path = {.gateway = prefix_of("fd00::2"), .ifindex = ETH(0)};
	const struct fib_rt twice = {.dst = prefix_of("2001:db8::/32"),
				     .paths = (struct fib_path[]){path, path},
				     .path_count = 2};
	struct script *routers[] = {*state, open_mirror()};
	for (size_t is_mirror = 0; is_mirror < 2; is_mirror++) {
		struct script *s = routers[is_mirror];
		IP(s, "route add 2001:db8::/32 nexthop via fd00::2 dev eth0 nexthop via fd00:1::2 "
		      "dev eth1");
		assert_int_equal(fib_router_route(s->router, FIB_VERB_DELETE, &twice),
				 is_mirror ? 0 : -ESRCH);
		assert_int_equal(ip_try(s, "route del 2001:db8::/32 via fd00::2"),
				 is_mirror ? -ESRCH : 0);
		assert_int_equal(decide(s->router, "2001:db8::1").ifindex, ETH(1));
	}
	script_close(routers[1]);
}

static void set_flags(struct fib_router *router, uint32_t ifindex, uint32_t flags, bool on)
{
	struct fib_link link = {.ifindex = ifindex};
	assert_int_equal(fib_router_get_link(router, &link), 0);
	link.flags = on ? link.flags | flags : link.flags & ~flags;
	assert_int_equal(fib_router_set_link(router, &link), 0);
}

static void dormancy_stops_only_the_ipv6_paths_that_were_there(void **state)
{
	struct script *routers[] = {*state, open_mirror()};
	for (size_t i = 0; i < ARRAY_SIZE(routers); i++) {
		struct script *s = routers[i];
		IP(s, "nexthop add id 1 via fd00:3::2 dev eth3");
		IP(s, "route add 192.0.2.0/24 dev eth3");
		IP(s, "route add 2001:db8:1::/48 dev eth3");
		IP(s, "route add 2001:db8:2::/48 nhid 1");
		for (int again = 0; again < 2; again++) {
			set_flags(s->router, ETH(3), FIB_LINK_DORMANT, true);
			if (!again)
				IP(s, "route add 2001:db8:3::/48 dev eth3");
			assert_int_equal(decide(s->router, "192.0.2.1").error, 0);
			assert_int_equal(decide(s->router, "2001:db8:1::1").error, -ENETUNREACH);
			assert_int_equal(decide(s->router, "2001:db8:2::1").error, 0);
			assert_int_equal(decide(s->router, "2001:db8:3::1").error,
					 again ? -ENETUNREACH : 0);
			set_flags(s->router, ETH(3), FIB_LINK_DORMANT, false);
			assert_int_equal(decide(s->router, "2001:db8:1::1").error, 0);
		}
	}
	script_close(routers[1]);
}

static void a_link_without_ipv6_loses_its_ipv6_routes_alone(void **state)
{
	struct script *s = open_mirror();
	(void)state;
	IP(s, "route add 192.0.2.0/24 dev eth0");
	IP(s, "route add 2001:db8:1::/48 dev eth0");
	IP(s,
	   "route add 2001:db8:2::/48 nexthop via fe80::2 dev eth0 nexthop via fe80::2 dev eth1");
	struct fib_flow flow = flow_to("2001:db8:2::1");
	struct fib_decision way;
	flow.flags = FIB_FLOW_HASHED;
	for (int is_off = 1; is_off >= 0; is_off--) {
		set_flags(s->router, ETH(0), FIB_LINK_NO_IPV6, is_off);
		assert_int_equal(decide(s->router, "192.0.2.1").error, 0);
		assert_int_equal(decide(s->router, "2001:db8:1::1").error, -ENETUNREACH);
		assert_int_equal(fib_router_lookup(s->router, &flow, &way), 0);
		assert_int_equal(way.ifindex, ETH(is_off));
	}
	script_close(s);
}

static void an_ipv6_set_expires_with_its_last_path(void **state)
{
	struct fib_router *router = ((struct script *)*state)->router;
	static const uint64_t times[] = {20, 30, 10, 0};
	struct fib_path path = {.gateway = prefix_of("fe80::2")};
	struct fib_rt route = {.dst = prefix_of("2001:db8::/32"), .paths = &path, .path_count = 1};
	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		path.ifindex = ETH(i);
		route.expires = times[i];
		assert_int_equal(fib_router_route(router, FIB_VERB_APPEND, &route), 0);
		assert_int_equal(fib_router_expire(router, 15), i == 2 ? 30 : times[i]);
	}
	route.dst = prefix_of("192.0.2.0/24");
	route.expires = 1;
	assert_int_equal(fib_router_route(router, FIB_VERB_ADD, &route), -EINVAL);
}

static void a_mirror_knows_its_own_address_as_a_gateway(void **state)
{
	struct script *s = open_mirror();
	(void)state;
	IP(s, "route add 192.0.2.0/24 via 10.0.1.1 dev eth1");
	assert_int_equal(decide(s->router, "192.0.2.1").ifindex, ETH(1));
	assert_int_equal(decide(s->router, "192.0.2.1").gateway_family, 0);
	script_close(s);
}

static void each_kind_is_marked_and_swept_by_itself(void **state)
{
	struct script *s = open_mirror();
	(void)state;
	IP(s, "route add 172.16.0.0/16 dev eth0 proto kernel");
	IP(s, "route add 172.17.0.0/16 dev eth0 proto bgp");
	fib_router_mark_stale(s->router, FIB_KIND_ROUTES | FIB_KIND_KERNEL_ROUTES);
	assert_int_equal(fib_router_sweep(s->router, FIB_KIND_KERNEL_ROUTES), 1);
	assert_int_equal(decide(s->router, "172.17.0.1").error, 0);
	assert_int_equal(fib_router_sweep(s->router, FIB_KIND_ALL), 1);
	script_close(s);
}

static void an_exact_removal_takes_no_neighbour(void **state)
{
	struct script *s = *state;
	struct fib_path path = {.ifindex = ETH(0)};
	struct fib_rt route = {.dst = prefix_of("192.0.2.0/24"),
			       .flags = FIB_RT_EXACT,
			       .protocol = 3,
			       .paths = &path,
			       .path_count = 1};
	IP(s, "route add 192.0.2.0/24 via 10.0.0.2");
	IP(s, "route add 192.0.2.0/24 dev eth0 metric 5");
	assert_int_equal(fib_router_route(s->router, FIB_VERB_DELETE, &route), -ESRCH);
	route.metric = 5;
	assert_int_equal(fib_router_route(s->router, FIB_VERB_DELETE, &route), 0);
	assert_int_equal(decide(s->router, "192.0.2.1").gateway_family, AF_INET);
}

static void a_swap_leaves_the_new_route_alone(void **state)
{
	struct script *s = *state;
	const uint64_t before = stats_of(s->router).routes;
	struct fib_path path = {.ifindex = ETH(1)};
	const struct fib_rt old = {.dst = prefix_of("192.0.2.0/24")};
	struct fib_rt route = {.dst = old.dst, .paths = &path, .path_count = 1};
	for (uint32_t i = 0; i < 8; i++) {
		path.ifindex = ETH(i % 3);
		route.metric = i / 2 % 2;
		assert_int_equal(fib_router_swap_route(s->router, &old, &route), 0);
		assert_int_equal(decide(s->router, "192.0.2.1").ifindex, path.ifindex);
		assert_int_equal(stats_of(s->router).routes, before + 1);
	}
	path.ifindex = 99;
	assert_int_equal(fib_router_swap_route(s->router, &old, &route), -ENODEV);
	assert_int_equal(stats_of(s->router).routes, before + 1);
}

#define BULK 3000

/* Mostly new prefixes in order, as in a dump, with repeats, removals and gateways among them. */
static struct fib_rt_change bulk_change(struct rng *rng, uint32_t i, struct fib_path *path)
{
	const bool v6 = i / 500 % 2;
	const uint32_t n =
		rng_one_in(rng, 12) ? rng_below(rng, BULK) : i - (i && rng_one_in(rng, 20));
	struct fib_rt_change change = {
		.route = {.dst = prefix_of(v6 ? "2001:db8::/48" : "172.0.0.0/24"),
			  .paths = path,
			  .path_count = 1},
		.verb = rng_one_in(rng, 8) ? rng_below(rng, FIB_VERB_DELETE + 1) : FIB_VERB_APPEND};
	uint8_t *bytes = change.route.dst.addr.v6.s6_addr + (v6 ? 4 : 1);
	*path = (struct fib_path){.ifindex = ETH(rng_below(rng, 4))};
	if (i && rng_one_in(rng, 10)) {
		bytes[0] = (uint8_t)((i - 1) >> 8);
		bytes[1] = (uint8_t)(i - 1);
		*path = (struct fib_path){.gateway = change.route.dst};
	}
	bytes[0] = (uint8_t)(n >> 8);
	bytes[1] = (uint8_t)n;
	change.route.table = rng_one_in(rng, 200) ? 7 : 0;
	change.route.metric = rng_one_in(rng, 30) ? 9 : 0;
	return change;
}

static void changes_in_bulk_equal_changes_one_by_one(void **state)
{
	static struct fib_rt_change changes[BULK];
	static struct fib_path paths[BULK];
	(void)state;
	for (uint32_t seed = 0; seed < 4; seed++) {
		const struct fib_router_opts opts = {.flags = seed % 2 ? FIB_ROUTER_MIRROR : 0,
						     .max_routes = seed < 2 ? 0 : 2000};
		struct script *bulk = fixture_open(opts), *single = fixture_open(opts);
		struct rng rng = rng_seeded(seed);
		for (uint32_t i = 0; i < BULK; i++)
			changes[i] = bulk_change(&rng, i, &paths[i]);
		ssize_t failed = fib_router_apply(bulk->router, changes, BULK);
		assert_in_range(failed, 1, BULK / 2);
		for (const struct fib_rt_change *at = changes; at < changes + BULK; at++) {
			assert_int_equal(at->result,
					 fib_router_route(single->router, at->verb, &at->route));
			failed -= at->result != 0;
		}
		assert_int_equal(failed, 0);
		assert_same_routing(bulk, single);
		script_close(bulk);
		script_close(single);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_mirror_equals_its_source_after_each_resync),
		cmocka_unit_test(
			a_mirror_takes_routes_on_trust_and_drops_what_linux_drops_silently),
		cmocka_unit_test(a_failed_call_changes_no_answer_of_a_mirror),
		FIXTURE_TEST(a_group_cannot_name_the_stale_object_whose_id_it_takes),
		FIXTURE_TEST(a_delete_that_names_a_path_twice_keeps_the_other),
		cmocka_unit_test(a_mirror_knows_its_own_address_as_a_gateway),
		cmocka_unit_test(each_kind_is_marked_and_swept_by_itself),
		FIXTURE_TEST(an_exact_removal_takes_no_neighbour),
		FIXTURE_TEST(a_swap_leaves_the_new_route_alone),
		cmocka_unit_test(changes_in_bulk_equal_changes_one_by_one),
		FIXTURE_TEST(dormancy_stops_only_the_ipv6_paths_that_were_there),
		cmocka_unit_test(a_link_without_ipv6_loses_its_ipv6_routes_alone),
		FIXTURE_TEST(an_ipv6_set_expires_with_its_last_path),
	};
	return RUN_TESTS(tests);
}
