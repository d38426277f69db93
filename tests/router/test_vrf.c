/* SPDX-License-Identifier: MIT */
/* VRFs and the names of links, beyond what the recorded cases show. */
#include <errno.h>
#include <stdlib.h>

#include "router/fixture.h"
#include "router/generate.h"

enum { RED = 100, BLUE, IN_RED, IN_BLUE, OUTSIDE };

/* Each of the three domains has 192.0.2.1/24 and 2001:db8::1/64. */
static struct fib_router *open_tenants(uint32_t flags)
{
	struct fib_router *router = bare_router((struct fib_router_opts){.flags = flags});
	assert_int_equal(configure_link(router, RED, (struct fib_link_config){.vrf_table = 10}), 0);
	assert_int_equal(configure_link(router, BLUE, (struct fib_link_config){.vrf_table = 20}),
			 0);
	assert_int_equal(configure_link(router, IN_RED, (struct fib_link_config){.vrf = RED}), 0);
	assert_int_equal(configure_link(router, IN_BLUE, (struct fib_link_config){.vrf = BLUE}), 0);
	add_link(router, OUTSIDE);
	for (uint32_t i = 0; i < 6; i++) {
		struct fib_ifaddr address = {.local =
						     prefix_of(i % 2 ? "192.0.2.1" : "2001:db8::1"),
					     .ifindex = IN_RED + i / 2};
		address.local.len = i % 2 ? 24 : 64;
		assert_int_equal(fib_router_add_address(router, &address), 0);
	}
	return router;
}

/* The single and the batch call must agree. */
static struct fib_decision decide_flow(const struct fib_router *router, struct fib_flow flow)
{
	const struct fib_flow flows[] = {flow, flow, flow, flow, flow};
	struct fib_decision one, many[ARRAY_SIZE(flows)];
	fib_router_lookup(router, &flow, &one);
	fib_router_lookup_batch(router, flows, many, ARRAY_SIZE(flows));
	assert_true(same_decision(&one, &many[4]));
	return one;
}

static struct fib_decision decide_in(const struct fib_router *router, const char *dst, uint32_t vrf,
				     uint32_t iif)
{
	struct fib_flow flow = flow_to(dst);
	flow.flags = FIB_FLOW_VRF;
	flow.vrf = vrf;
	flow.iif = iif;
	return decide_flow(router, flow);
}

static void a_flow_can_name_its_vrf(void **state)
{
	struct fib_router *router = open_tenants(0);
	(void)state;
	for (int v6 = 0; v6 < 2; v6++) {
		const char *dst = v6 ? "2001:db8::7" : "192.0.2.7";
		assert_int_equal(decide_in(router, dst, RED, 0).ifindex, IN_RED);
		assert_int_equal(decide_in(router, dst, BLUE, IN_RED).ifindex, IN_BLUE);
		assert_int_equal(decide_in(router, dst, 0, IN_RED).ifindex, OUTSIDE);
		assert_int_equal(decide_in(router, dst, IN_RED, 0).error, -ENODEV);
		struct fib_flow unflagged = flow_to(dst);
		unflagged.vrf = RED;
		assert_int_equal(decide_flow(router, unflagged).ifindex, OUTSIDE);
	}
	fib_router_destroy(router);
}

static void a_vrf_that_does_not_exist_never_means_the_main_table(void **state)
{
	struct script *s = *state;
	assert_int_equal(decide_in(s->router, "10.0.0.7", 0, 0).ifindex, ETH(0));
	assert_int_equal(decide_in(s->router, "10.0.0.7", RED, 0).error, -ENODEV);
	assert_int_equal(decide_in(s->router, "203.0.113.7", RED, 0).error, -ENODEV);
}

static void each_vrf_has_its_own_addresses(void **state)
{
	struct fib_router *router = open_tenants(0);
	struct fib_ifaddr address = {.local = prefix_of("192.0.2.1"), .ifindex = IN_RED};
	(void)state;
	address.local.len = 24;
	assert_int_equal(fib_router_find_address(router, RED, &address.local), IN_RED);
	assert_int_equal(fib_router_remove_address(router, &address), 0);
	assert_int_equal(fib_router_find_address(router, RED, &address.local), 0);
	assert_int_equal(fib_router_find_address(router, BLUE, &address.local), IN_BLUE);
	assert_int_equal(fib_router_find_address(router, 0, &address.local), OUTSIDE);
	assert_int_equal(fib_router_find_address(router, OUTSIDE, &address.local), 0);
	assert_int_equal(configure_link(router, IN_BLUE, (struct fib_link_config){.vrf = RED}), 0);
	assert_int_equal(fib_router_find_address(router, RED, &address.local), IN_BLUE);
	assert_int_equal(fib_router_find_address(router, BLUE, &address.local), 0);
	fib_router_destroy(router);
}

static void a_route_to_a_vrf_says_so(void **state)
{
	struct fib_router *router = open_tenants(0);
	const struct fib_path path = {.ifindex = BLUE};
	const struct fib_rt leak = {
		.dst = prefix_of("0.0.0.0/0"), .table = 10, .paths = &path, .path_count = 1};
	(void)state;
	assert_int_equal(fib_router_route(router, FIB_VERB_ADD, &leak), 0);
	const struct fib_decision way = decide_in(router, "203.0.113.7", RED, 0);
	assert_int_equal(way.ifindex, BLUE);
	assert_int_equal(way.flags, FIB_DECISION_TO_VRF);
	assert_int_equal(decide_in(router, "192.0.2.7", RED, 0).flags, 0);
	fib_router_destroy(router);
}

static void a_link_keeps_its_configuration_and_refuses_a_bad_one(void **state)
{
	struct fib_router *router = open_tenants(0);
	const struct {
		uint32_t ifindex;
		struct fib_link_config config;
		int error;
	} refused[] = {
		{RED, {.vrf_table = 11}, -EOPNOTSUPP},
		{RED, {0}, -EOPNOTSUPP},
		{OUTSIDE, {.vrf_table = 11}, -EOPNOTSUPP},
		{FIB_LOOPBACK, {.vrf = RED}, -EOPNOTSUPP},
		{RED, {.vrf_table = 10, .vrf = BLUE}, -EINVAL},
		{IN_RED, {.reserved = {1}}, -EINVAL},
		{IN_RED, {.vrf = OUTSIDE}, -ENODEV},
		{999, {.vrf = 998}, -ENODEV},
	};
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
		assert_int_equal(configure_link(router, refused[i].ifindex, refused[i].config),
				 refused[i].error);
	add_link(router, IN_RED);
	assert_int_equal(fib_router_vrf_of(router, IN_RED), RED);
	assert_int_equal(fib_router_vrf_of(router, RED), RED);
	assert_int_equal(fib_router_vrf_of(router, OUTSIDE), 0);
	assert_int_equal(fib_router_vrf_of(router, 999), 0);
	assert_int_equal(fib_router_remove_link(router, RED), 0);
	assert_int_equal(fib_router_vrf_of(router, IN_RED), 0);
	fib_router_destroy(router);
}

static void a_mirror_leaves_the_rule_to_its_feed(void **state)
{
	struct fib_router *mirror = open_tenants(FIB_ROUTER_MIRROR), *own = open_tenants(0);
	(void)state;
	assert_int_equal(stats_of(own).policies, stats_of(mirror).policies + 2);
	fib_router_mark_stale(mirror, FIB_KIND_LINKS);
	add_link(mirror, IN_RED);
	assert_int_equal(fib_router_sweep(mirror, FIB_KIND_LINKS), 4);
	assert_int_equal(fib_router_vrf_of(mirror, IN_RED), 0);
	fib_router_destroy(mirror);
	fib_router_destroy(own);
}

static void a_link_keeps_its_routes_between_vrfs_that_share_a_table(void **state)
{
	struct script *s = *state;
	IP(s, "link add red up type vrf table 10");
	IP(s, "link add pink up type vrf table 10");
	IP(s, "sysctl net.ipv6.conf.eth1.keep_addr_on_down=1");
	IP(s, "link set eth1 master red");
	char *before = fixture_annotate(s, 0, "route show table 10\n-6 route show table 10\n");
	IP(s, "link set eth1 master pink");
	char *after = fixture_annotate(s, 0, "route show table 10\n-6 route show table 10\n");
	assert_non_null(strstr(before, "fd00:1::/64"));
	assert_string_equal(before, after);
	free(before);
	free(after);
}

static int count_name(void *count, const char *name)
{
	*(size_t *)count += name[0] == 'a';
	return 0;
}

static void alternative_names_are_unique_and_go_with_their_link(void **state)
{
	struct fib_router *router = open_tenants(0);
	const char *const names[] = {"a1", "a-name-that-no-rule-can-hold", "a2", "a1"};
	struct fib_link found = {.name = "a2"};
	size_t count = 0;
	(void)state;
	assert_int_equal(fib_router_set_altnames(router, OUTSIDE, names, 4), -EEXIST);
	assert_int_equal(fib_router_set_altnames(router, OUTSIDE, names, 3), 0);
	assert_int_equal(fib_router_set_altnames(router, IN_RED, names, 1), -EEXIST);
	assert_int_equal(fib_router_set_altnames(router, IN_RED, &(const char *){"v100"}, 1),
			 -EEXIST);
	assert_int_equal(fib_router_set_altnames(router, IN_RED, &(const char *){""}, 1), -EINVAL);
	assert_int_equal(fib_router_set_altnames(router, 999, names, 1), -ENODEV);
	assert_int_equal(fib_router_each_altname(router, OUTSIDE, count_name, &count), 0);
	assert_int_equal(count, 2);
	assert_int_equal(fib_router_get_link(router, &found), 0);
	assert_int_equal(found.ifindex, OUTSIDE);
	assert_int_equal(fib_router_remove_link(router, OUTSIDE), 0);
	assert_int_equal(fib_router_set_altnames(router, IN_RED, names, 1), 0);
	fib_router_destroy(router);
}

/* The link vN is also called aN. */
static bool is_name_of(const char *name, bool is_detached, uint32_t ifindex)
{
	return ifindex <= OUTSIDE && strtoul(name + 1, NULL, 10) == ifindex &&
	       !(name[0] == 'a' && is_detached);
}

static uint32_t model_vrf_of(uint32_t ifindex)
{
	return ifindex >= RED && ifindex < OUTSIDE ? RED + ifindex % 2 : 0;
}

static bool model_matches(const struct fib_policy *rule, const struct fib_flow *flow)
{
	const uint32_t out_vrf = model_vrf_of(flow->oif);
	const uint32_t in_vrf = out_vrf ? 0 : model_vrf_of(flow->iif);
	const bool in_detached = rule->flags & FIB_POLICY_IIF_DETACHED;
	const bool out_detached = rule->flags & FIB_POLICY_OIF_DETACHED;
	const bool all = (!rule->iif[0] || is_name_of(rule->iif, in_detached, flow->iif) ||
			  is_name_of(rule->iif, in_detached, in_vrf)) &&
			 (!rule->oif[0] || is_name_of(rule->oif, out_detached, flow->oif) ||
			  is_name_of(rule->oif, out_detached, out_vrf)) &&
			 (!(rule->flags & FIB_POLICY_L3MDEV) || in_vrf || out_vrf);
	return all != !!(rule->flags & FIB_POLICY_INVERT);
}

static uint32_t random_link(struct rng *rng)
{
	return rng_one_in(rng, 4) ? 0 : rng_between(rng, RED, OUTSIDE + 1);
}

static struct fib_policy random_rule(struct rng *rng, uint32_t priority)
{
	static const uint32_t options[] = {FIB_POLICY_INVERT, FIB_POLICY_L3MDEV,
					   FIB_POLICY_IIF_DETACHED, FIB_POLICY_OIF_DETACHED};
	struct fib_policy rule = {.family = AF_INET,
				  .flags = FIB_POLICY_PRIORITY,
				  .priority = priority,
				  .action = FIB_ACTION_NOP};
	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		rule.flags |= rng_one_in(rng, 6) ? options[i] : 0;
	for (size_t i = 0; i < 2; i++) {
		const uint32_t ifindex = random_link(rng);
		if (ifindex)
			snprintf(i ? rule.oif : rule.iif, FIB_NAME_SIZE, "%c%u",
				 rng_one_in(rng, 2) ? 'v' : 'a', ifindex);
	}
	return rule;
}

static int check_rule(void *flow, const struct fib_step *step)
{
	if (step->kind == FIB_STEP_RULE)
		assert_int_equal(step->verdict == FIB_VERDICT_MATCHED,
				 model_matches(step->policy, flow));
	return 0;
}

static void rules_match_every_name_of_a_link_and_of_its_vrf(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < 12; seed++) {
		struct rng rng = rng_seeded(seed);
		struct fib_router *router = open_tenants(0);
		for (uint32_t ifindex = RED; ifindex <= OUTSIDE; ifindex++) {
			char name[FIB_NAME_SIZE];
			snprintf(name, sizeof(name), "a%u", ifindex);
			assert_int_equal(
				fib_router_set_altnames(router, ifindex, &(const char *){name}, 1),
				0);
		}
		for (uint32_t i = 1; i <= 2 * seed * seed + 1; i++) {
			const struct fib_policy rule = random_rule(&rng, i);
			assert_int_equal(fib_router_add_policy(router, &rule), 0);
		}
		for (int i = 0; i < 100; i++) {
			struct fib_flow flow = flow_to("203.0.113.7");
			flow.iif = random_link(&rng);
			flow.oif = random_link(&rng);
			assert_int_equal(fib_router_explain(router, &flow, check_rule, &flow),
					 -ENETUNREACH);
		}
		fib_router_destroy(router);
	}
}

static void batches_agree_with_single_lookups_in_random_vrfs(void **state)
{
	size_t in_vrfs = 0;
	(void)state;
	for (uint32_t seed = 0; seed < 6; seed++) {
		struct rng rng = rng_seeded(seed);
		struct script *s = fixture_open(
			(struct fib_router_opts){.engine = FIB_ENGINE_FLAT + seed % 3});
		for (int step = 0; step < 300; step++) {
			const uint8_t family = step % 2 ? AF_INET : AF_INET6;
			const struct command change = random_change_with(&rng, family, WITH_ALL);
			if (step % 8)
				run_command(s, &change);
			else
				run_checked(s, &change);
			for (int i = 0; i < 8; i++) {
				const uint32_t table =
					decide_flow(s->router, random_flow(&rng, family)).table;
				in_vrfs += table == 10 || table == 20;
			}
		}
		script_close(s);
	}
	assert_true(in_vrfs > 200);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_flow_can_name_its_vrf),
		FIXTURE_TEST(a_vrf_that_does_not_exist_never_means_the_main_table),
		cmocka_unit_test(each_vrf_has_its_own_addresses),
		cmocka_unit_test(a_route_to_a_vrf_says_so),
		cmocka_unit_test(a_link_keeps_its_configuration_and_refuses_a_bad_one),
		cmocka_unit_test(a_mirror_leaves_the_rule_to_its_feed),
		FIXTURE_TEST(a_link_keeps_its_routes_between_vrfs_that_share_a_table),
		cmocka_unit_test(alternative_names_are_unique_and_go_with_their_link),
		cmocka_unit_test(rules_match_every_name_of_a_link_and_of_its_vrf),
		cmocka_unit_test(batches_agree_with_single_lookups_in_random_vrfs),
	};
	return RUN_TESTS(tests);
}
