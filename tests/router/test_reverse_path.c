/* SPDX-License-Identifier: MIT */
/* The reverse-path check. The random scripts compare FIB_RPF_LINK with the kernel. */
#include <errno.h>

#include "router/fixture.h"
#include "router/generate.h"

#define FLOWS 75 /* more than two of the check's chunks */

static int check(const struct script *s, const char *src, uint32_t iif, enum fib_rpf mode)
{
	struct fib_flow flow = flow_to(strchr(src, ':') ? "fd00:3::7" : "10.0.3.7");
	flow.src = flow_to(src).dst;
	flow.iif = iif;
	return fib_router_check_source(s->router, &flow, NULL, mode);
}

static void strict_takes_every_path_of_the_best_route_and_no_other_route(void **state)
{
	struct script *s = *state;
	IP(s, "route add 192.0.2.0/24 nexthop via 10.0.0.2 nexthop via 10.0.1.2");
	IP(s, "route add 2001:db8::/32 nexthop via fd00::2 nexthop via fd00:1::2");
	IP(s, "route add 192.0.2.0/24 via 10.0.2.2 metric 2000");
	IP(s, "route add 2001:db8::/32 via fd00:2::2 metric 2000");
	for (int v6 = 0; v6 < 2; v6++) {
		const char *known = v6 ? "2001:db8::9" : "192.0.2.9";
		const char *other = v6 ? "3fff::9" : "203.0.113.9";
		assert_int_equal(check(s, other, ETH(2), FIB_RPF_LOOSE), -EXDEV);
		IP(s, "-%d route add default dev eth2", v6 ? 6 : 4);
		assert_int_equal(check(s, other, ETH(2), FIB_RPF_STRICT), 0);
		assert_int_equal(check(s, other, ETH(0), FIB_RPF_STRICT), -EXDEV);
		assert_int_equal(check(s, other, ETH(0), FIB_RPF_LOOSE), 0);
		assert_int_equal(check(s, known, ETH(0), FIB_RPF_STRICT), 0);
		assert_int_equal(check(s, known, ETH(1), FIB_RPF_STRICT), 0);
		assert_int_equal(check(s, known, ETH(2), FIB_RPF_STRICT), -EXDEV);
		assert_int_equal(check(s, known, ETH(2), FIB_RPF_LINK), 0);
		assert_int_equal(check(s, v6 ? "fd00::1" : "10.0.0.1", ETH(0), FIB_RPF_LOOSE),
				 -EINVAL);
		assert_int_equal(check(s, known, 0, FIB_RPF_LOOSE), -ENODEV);
	}
	IP(s, "link set eth1 down");
	assert_int_equal(check(s, "192.0.2.9", ETH(1), FIB_RPF_STRICT), 0);
	assert_int_equal(fib_router_check_source(s->router, &(struct fib_flow){.iif = ETH(0)}, NULL,
						 FIB_RPF_LOOSE),
			 -EAFNOSUPPORT);
}

static void an_ipv6_source_may_be_on_any_link_that_has_its_subnet(void **state)
{
	struct script *s = *state;
	for (int i = 0; i < 2; i++) {
		IP(s, "addr add fe80::1/64 dev eth%d nodad", i);
		IP(s, "addr add 2001:db8::%d/64 dev eth%d nodad", i + 1, i);
	}
	for (uint32_t i = 0; i < 3; i++) {
		assert_int_equal(check(s, "fe80::9", ETH(i), FIB_RPF_STRICT), i < 2 ? 0 : -EXDEV);
		assert_int_equal(check(s, "2001:db8::9", ETH(i), FIB_RPF_STRICT),
				 i < 2 ? 0 : -EXDEV);
	}
}

static void a_reply_that_would_leave_by_the_other_link_of_a_subnet_passes(void **state)
{
	struct script *s = *state;
	struct fib_flow flow = flow_to("fd00:1::7");
	struct fib_decision way;
	IP(s, "addr add 2001:db8::1/64 dev eth0 nodad");
	IP(s, "addr add 2001:db8::2/64 dev eth1 nodad");
	flow.src = flow_to("2001:db8::9").dst;
	flow.iif = ETH(0);
	assert_int_equal(fib_router_lookup(s->router, &flow, &way), 0);
	assert_int_equal(fib_router_check_source(s->router, &flow, &way, FIB_RPF_STRICT), 0);
}

static void a_link_without_an_address_is_loose_only_on_request(void **state)
{
	struct script *s = *state;
	IP(s, "sysctl net.ipv4.conf.eth1.rp_filter=2");
	assert_int_equal(check(s, "10.0.0.9", ETH(1), FIB_RPF_LINK), 0);
	IP(s, "addr del 10.0.1.1/24 dev eth1");
	assert_int_equal(check(s, "10.0.0.9", ETH(1), FIB_RPF_LINK), -EXDEV);
	assert_int_equal(check(s, "10.0.0.9", ETH(1), FIB_RPF_LOOSE), 0);
}

struct way_back {
	uint32_t iif;
	enum fib_type type;
	bool uses_iif;
};

/* IPv6 routes that tie with the best are told apart by the flow's link, so they count too. */
static int note_route(void *ctx, const struct fib_step *step)
{
	struct way_back *way = ctx;
	const struct fib_rt *route = step->route;
	if (step->kind == FIB_STEP_TABLE)
		*way = (struct way_back){.iif = way->iif};
	if (step->verdict == FIB_VERDICT_CHOSEN)
		way->type = route->type;
	else if (step->verdict != FIB_VERDICT_TIE || route->dst.family == AF_INET ||
		 route->type != FIB_TYPE_UNICAST)
		return 0;
	for (size_t i = 0; i < route->path_count; i++)
		way->uses_iif |= route->paths[i].ifindex == way->iif &&
				 (step->verdict == FIB_VERDICT_CHOSEN ||
				  !(route->paths[i].flags & FIB_PATH_DEAD));
	return 0;
}

static int model_check(const struct fib_router *router, const struct fib_flow *flow,
		       const struct fib_decision *forward, enum fib_rpf mode)
{
	struct fib_link in = {.ifindex = flow->iif};
	struct fib_flow back = *flow;
	struct way_back way = {.iif = flow->iif};
	assert_int_equal(fib_router_get_link(router, &in), 0);
	back.dst = flow->src;
	back.src = flow->dst;
	back.sport = flow->dport;
	back.dport = flow->sport;
	back.mark = in.flags & FIB_LINK_SRC_VALID_MARK ? flow->mark : 0;
	back.iif = forward->type == FIB_TYPE_UNICAST ? forward->ifindex : FIB_LOOPBACK;
	back.vrf = fib_router_vrf_of(router, flow->iif);
	back.flags = FIB_FLOW_HASHED | (back.vrf ? FIB_FLOW_VRF : 0);
	if (fib_router_explain(router, &back, note_route, &way))
		return -EXDEV;
	if (way.type != FIB_TYPE_UNICAST &&
	    !(way.type == FIB_TYPE_LOCAL && (in.flags & FIB_LINK_ACCEPT_LOCAL)))
		return -EINVAL;
	return mode == FIB_RPF_LOOSE || way.uses_iif ? 0 : -EXDEV;
}

/* @seen counts passes, and each kind of failure. */
static void compare_flows(const struct fib_router *router, struct rng *rng, size_t seen[3])
{
	const enum fib_rpf mode = rng_below(rng, FIB_RPF_LOOSE + 1);
	struct fib_flow flows[FLOWS];
	struct fib_decision forward[FLOWS];
	int results[FLOWS];
	for (size_t i = 0; i < FLOWS; i++) {
		flows[i] = random_flow(rng, i % 3 ? AF_INET : AF_INET6);
		flows[i].src = random_flow(rng, flows[i].family).dst;
		flows[i].iif = ETH(rng_below(rng, 4));
		flows[i].oif = 0;
	}
	fib_router_lookup_batch(router, flows, forward, FLOWS);
	fib_router_check_source_batch(router, flows, forward, mode, results, FLOWS);
	for (size_t i = 0; i < FLOWS; i++) {
		assert_int_equal(results[i],
				 fib_router_check_source(router, &flows[i], &forward[i], mode));
		if (mode != FIB_RPF_LINK)
			assert_int_equal(results[i],
					 model_check(router, &flows[i], &forward[i], mode));
		seen[!results[i] ? 0 : 1 + (results[i] == -EINVAL)]++;
	}
}

static void checks_agree_with_a_model_in_random_routers(void **state)
{
	size_t seen[3] = {0};
	(void)state;
	for (uint32_t seed = 0; seed < env_number("FIB_SOURCE_SCRIPTS", 6); seed++) {
		struct rng rng = rng_seeded(seed);
		struct script *s = fixture_open(
			(struct fib_router_opts){.engine = FIB_ENGINE_FLAT + seed % 3});
		for (int step = 1; step <= 300; step++) {
			const struct command change =
				random_change_with(&rng, step % 2 ? AF_INET : AF_INET6,
						   seed % 2 ? WITH_ALL : WITH_SETTINGS);
			run_command(s, &change);
			if (step % 15 == 0)
				compare_flows(s->router, &rng, seen);
		}
		script_close(s);
	}
	assert_true(seen[0] > 500 && seen[1] > 500 && seen[2] > 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		FIXTURE_TEST(strict_takes_every_path_of_the_best_route_and_no_other_route),
		FIXTURE_TEST(an_ipv6_source_may_be_on_any_link_that_has_its_subnet),
		FIXTURE_TEST(a_reply_that_would_leave_by_the_other_link_of_a_subnet_passes),
		FIXTURE_TEST(a_link_without_an_address_is_loose_only_on_request),
		cmocka_unit_test(checks_agree_with_a_model_in_random_routers),
	};
	return RUN_TESTS(tests);
}
