/* SPDX-License-Identifier: MIT */
/* Path MTU exceptions. */
#include <errno.h>

#include "router/fixture.h"

#define NOW ((uint64_t)UINT32_MAX - 100) /* so that ages span a wrap of the low bits */

static void learn(const struct script *s, const char *dst, uint32_t mtu, uint64_t now)
{
	const struct fib_flow flow = flow_to(dst);
	assert_int_equal(fib_router_learn_mtu(s->router, &flow, mtu, now), 0);
}

static uint32_t mtu_to(const struct script *s, const char *dst, uint64_t now)
{
	const struct fib_flow flow = flow_to(dst);
	struct fib_decision way;
	assert_int_equal(fib_router_lookup_mtu(s->router, &flow, now, &way), 0);
	return way.mtu;
}

static void a_report_lowers_the_mtu_of_one_destination_for_ten_minutes(void **state)
{
	const struct script *s = *state;
	const struct fib_flow nowhere = flow_to("192.0.2.1");
	learn(s, "10.0.0.7", 1400, NOW);
	learn(s, "10.0.0.7", 1450, NOW + 300);
	assert_int_equal(mtu_to(s, "10.0.0.7", NOW + 599), 1400);
	assert_int_equal(mtu_to(s, "10.0.0.7", NOW + 600), 1500);
	assert_int_equal(mtu_to(s, "10.0.0.8", NOW), 1500);
	assert_int_equal(decide(s->router, "10.0.0.7").mtu, 1500);
	learn(s, "10.0.0.7", 1450, NOW + 600);
	assert_int_equal(mtu_to(s, "10.0.0.7", NOW + 600), 1450);
	assert_int_equal(stats_of(s->router).exceptions, 1);
	assert_int_equal(fib_router_learn_mtu(s->router, &nowhere, 1400, NOW), -ENETUNREACH);
	fib_router_forget_mtus(s->router);
	assert_int_equal(mtu_to(s, "10.0.0.7", NOW + 600), 1500);
}

static void each_family_has_its_floor(void **state)
{
	const struct script *s = *state;
	learn(s, "10.0.0.7", 68, NOW);
	learn(s, "fd00::7", 1279, NOW);
	learn(s, "fd00::8", 1280, NOW);
	assert_int_equal(mtu_to(s, "10.0.0.7", NOW), 552);
	assert_int_equal(mtu_to(s, "fd00::7", NOW), 1500);
	assert_int_equal(mtu_to(s, "fd00::8", NOW), 1280);
}

static void an_exception_follows_the_links_mtu_down_and_up(void **state)
{
	struct script *s = *state;
	learn(s, "10.0.0.7", 1400, NOW);
	learn(s, "10.0.0.8", 1000, NOW);
	IP(s, "link set eth0 mtu 1300");
	assert_int_equal(mtu_to(s, "10.0.0.7", NOW), 1300);
	IP(s, "link set eth0 mtu 1500");
	assert_int_equal(mtu_to(s, "10.0.0.7", NOW), 1500);
	assert_int_equal(mtu_to(s, "10.0.0.8", NOW), 1000);
}

static void an_exception_stays_with_its_route(void **state)
{
	struct script *s = *state;
	IP(s, "route add 192.0.2.0/24 via 10.0.0.2");
	learn(s, "192.0.2.7", 1400, NOW);
	IP(s, "route add 192.0.2.0/25 via 10.0.1.2");
	assert_int_equal(mtu_to(s, "192.0.2.7", NOW), 1500);
	IP(s, "route del 192.0.2.0/25");
	IP(s, "route replace 192.0.2.0/24 via 10.0.0.2");
	assert_int_equal(mtu_to(s, "192.0.2.7", NOW), 1400);
	IP(s, "route del 192.0.2.0/24");
	IP(s, "route add 192.0.2.0/24 via 10.0.0.2");
	assert_int_equal(mtu_to(s, "192.0.2.7", NOW), 1500);

	IP(s, "route add 2001:db8:1::/48 via fd00::2");
	IP(s, "route add 2001:db8:2::/48 via fd00::2");
	learn(s, "2001:db8:1::7", 1400, NOW);
	learn(s, "2001:db8:2::7", 1400, NOW);
	IP(s, "route replace 2001:db8:1::/48 via fd00::2");
	assert_int_equal(mtu_to(s, "2001:db8:1::7", NOW), 1500);
	assert_int_equal(mtu_to(s, "2001:db8:2::7", NOW), 1400);
}

static void a_flood_takes_no_more_memory_than_one_report(void **state)
{
	struct script *s = *state;
	struct fib_flow flow = flow_to("0.0.0.0");
	struct fib_decision way;
	IP(s, "route add default via 10.0.0.2");
	learn(s, "192.0.2.7", 1400, NOW);
	assert_int_equal(fib_router_barrier(s->router), 0);
	const uint64_t bytes = stats_of(s->router).bytes;
	for (uint32_t i = 0; i < 200000; i++) {
		flow.dst.v4.s_addr = htonl(0xc6000000 + i);
		assert_int_equal(fib_router_learn_mtu(s->router, &flow, 1300, NOW + i / 1000), 0);
		fib_router_lookup_mtu(s->router, &flow, NOW + i / 1000, &way);
		assert_int_equal(way.mtu, 1300);
	}
	assert_int_equal(stats_of(s->router).bytes, bytes);
	assert_int_equal(stats_of(s->router).exceptions, 4096);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		FIXTURE_TEST(a_report_lowers_the_mtu_of_one_destination_for_ten_minutes),
		FIXTURE_TEST(each_family_has_its_floor),
		FIXTURE_TEST(an_exception_follows_the_links_mtu_down_and_up),
		FIXTURE_TEST(an_exception_stays_with_its_route),
		FIXTURE_TEST(a_flood_takes_no_more_memory_than_one_report),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
