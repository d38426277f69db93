/* SPDX-License-Identifier: MIT */
/* The steps of a lookup. */
#include <errno.h>

#include "router/fixture.h"
#include "router/generate.h"

struct steps {
	size_t count;
	enum fib_verdict verdicts[64];
};

static int note_step(void *ctx, const struct fib_step *step)
{
	struct steps *steps = ctx;
	assert_true(steps->count < ARRAY_SIZE(steps->verdicts));
	assert_int_equal(step->route != NULL, step->kind == FIB_STEP_ROUTE);
	steps->verdicts[steps->count++] = step->verdict;
	return 0;
}

#define ASSERT_STEPS(s, flow, error, ...)                                                          \
	do {                                                                                       \
		const enum fib_verdict wanted[] = {__VA_ARGS__};                                   \
		struct steps steps = {0};                                                          \
		assert_int_equal(fib_router_explain((s)->router, flow, note_step, &steps), error); \
		assert_int_equal(steps.count, ARRAY_SIZE(wanted));                                 \
		assert_memory_equal(steps.verdicts, wanted, sizeof(wanted));                       \
	} while (0)

static void each_ipv4_route_that_lost_has_its_reason(void **state)
{
	struct script *s = *state;
	struct fib_flow flow = flow_to("192.0.2.7");
	IP(s, "route add 192.0.2.7 dev eth3");
	IP(s, "link set peer3 down");
	IP(s, "route add 192.0.2.0/28 tos 0x04 dev eth0");
	IP(s, "route add 192.0.2.0/26 dev eth1");
	IP(s, "route add 192.0.2.0/24 tos 0x10 dev eth0");
	IP(s, "route append 192.0.2.0/24 tos 0x10 via 10.0.0.2");
	IP(s, "route add 192.0.2.0/24 tos 0x10 dev eth0 metric 5");
	IP(s, "route add 192.0.2.0/24 dev eth0");
	IP(s, "route add default dev eth0");
	flow.tos = 0x10;
	flow.oif = ETH(0);
	ASSERT_STEPS(s, &flow, 0, FIB_VERDICT_ANSWERED, FIB_VERDICT_DEAD, FIB_VERDICT_OTHER_TOS,
		     FIB_VERDICT_OTHER_LINK, FIB_VERDICT_CHOSEN, FIB_VERDICT_TIE,
		     FIB_VERDICT_HIGHER_METRIC, FIB_VERDICT_NO_TOS, FIB_VERDICT_SHORTER_PREFIX);
}

static void each_ipv6_route_that_lost_has_its_reason(void **state)
{
	struct script *s = fixture_open((struct fib_router_opts){.sources = FIB_SOURCES_LINUX});
	struct fib_flow flow = flow_to("2001:db8::7");
	(void)state;
	IP(s, "route add 2001:db8::/64 dev eth0");
	IP(s, "route add 2001:db8::/64 from 2003::/16 dev eth0");
	IP(s, "route add 2001:db8::/32 dev eth0");
	IP(s, "route add 2001:db8::/32 from 3fff::/20 dev eth0");
	IP(s, "route append 2001:db8::/32 from 3fff::/20 dev eth1 pref low");
	flow.src = flow_to("3fff::9").dst;
	ASSERT_STEPS(s, &flow, 0, FIB_VERDICT_NO_ROUTE, FIB_VERDICT_ANSWERED, FIB_VERDICT_HIDDEN,
		     FIB_VERDICT_OTHER_SOURCE, FIB_VERDICT_SHORTER_SOURCE, FIB_VERDICT_CHOSEN,
		     FIB_VERDICT_LOWER_PREFERENCE);
	script_close(s);
}

static void each_rule_and_table_has_its_outcome(void **state)
{
	struct script *s = *state;
	const struct fib_flow flow = flow_to("2001:db8::7");
	IP(s, "link set eth0 group 5");
	IP(s, "-6 route add default dev eth0 table 7");
	IP(s, "-6 route add throw default table 8");
	IP(s, "-6 rule del pref 0");
	IP(s, "-6 rule add pref 1 goto 3");
	IP(s, "-6 rule add pref 2 prohibit");
	IP(s, "-6 rule add pref 3 lookup 7 suppress_prefixlength 0");
	IP(s, "-6 rule add pref 4 lookup 7 suppress_ifgroup 5");
	IP(s, "-6 rule add pref 5 lookup 8");
	IP(s, "-6 rule add pref 40000 fwmark 1 prohibit");
	ASSERT_STEPS(s, &flow, -ENETUNREACH, FIB_VERDICT_MATCHED, FIB_VERDICT_JUMPED_OVER,
		     FIB_VERDICT_MATCHED, FIB_VERDICT_SUPPRESSED_LENGTH, FIB_VERDICT_CHOSEN,
		     FIB_VERDICT_MATCHED, FIB_VERDICT_SUPPRESSED_GROUP, FIB_VERDICT_CHOSEN,
		     FIB_VERDICT_MATCHED, FIB_VERDICT_THROWN, FIB_VERDICT_CHOSEN,
		     FIB_VERDICT_MATCHED, FIB_VERDICT_NO_ROUTE, FIB_VERDICT_NOT_MATCHED);
}

/* What the last table said. */
struct summary {
	struct fib_decision way;
	uint32_t table;
	enum fib_verdict verdict;
	size_t chosen;
	bool has_way;
};

static int summarise(void *ctx, const struct fib_step *step)
{
	struct summary *last = ctx;
	if (step->kind == FIB_STEP_TABLE)
		*last = (struct summary){last->way, step->table, step->verdict, 0, false};
	/* Only FIB_SOURCES_LINUX hides routes. */
	assert_int_not_equal(step->verdict, FIB_VERDICT_HIDDEN);
	if (step->verdict != FIB_VERDICT_CHOSEN)
		return 0;
	last->chosen++;
	for (size_t i = 0; i < step->route->path_count; i++)
		last->has_way |= step->route->paths[i].ifindex == last->way.ifindex;
	return 0;
}

static void explanations_end_where_lookups_do_in_random_routers(void **state)
{
	struct script *s = *state;
	struct rng rng = rng_seeded(1);
	size_t answered = 0;
	for (int step = 0; step < 3000; step++) {
		const uint8_t family = step % 2 ? AF_INET : AF_INET6;
		const struct command change = random_change_with(&rng, family, WITH_ALL);
		const struct fib_flow flow = random_flow(&rng, family);
		struct summary last = {.verdict = FIB_VERDICT_NO_ROUTE};
		run_command(s, &change);
		const int error = fib_router_lookup(s->router, &flow, &last.way);
		assert_int_equal(fib_router_explain(s->router, &flow, summarise, &last), error);
		assert_int_equal(last.chosen, last.verdict != FIB_VERDICT_NO_ROUTE);
		assert_int_equal(last.way.table,
				 last.verdict == FIB_VERDICT_ANSWERED ? last.table : 0);
		assert_true(error || last.has_way);
		answered += !error;
	}
	assert_true(answered > 300);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		FIXTURE_TEST(each_ipv4_route_that_lost_has_its_reason),
		cmocka_unit_test(each_ipv6_route_that_lost_has_its_reason),
		FIXTURE_TEST(each_rule_and_table_has_its_outcome),
		FIXTURE_TEST(explanations_end_where_lookups_do_in_random_routers),
	};
	return RUN_TESTS(tests);
}
