/* SPDX-License-Identifier: MIT */
/* The MTUs of links and routes, and path MTU exceptions. */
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

/* Of the host's own flow, and of one that is forwarded. */
static void assert_mtus(const struct script *s, const char *dst, uint32_t hash, uint32_t own,
			uint32_t forwarded)
{
	struct fib_flow flows[4] = {flow_to(dst)};
	struct fib_decision ways[4], way;
	flows[0].flags = FIB_FLOW_HASHED;
	flows[0].hash = hash;
	flows[1] = flows[2] = flows[3] = flows[0];
	flows[1].iif = ETH(3);
	fib_router_lookup_batch(s->router, flows, ways, 4);
	for (size_t i = 0; i < 2; i++) {
		assert_int_equal(ways[i].mtu, i ? forwarded : own);
		assert_int_equal(fib_router_lookup_mtu(s->router, &flows[i], NOW, &way), 0);
		assert_int_equal(way.mtu, ways[i].mtu);
	}
}

static void ipv6_has_its_own_link_mtu_until_the_link_gets_a_new_one(void **state)
{
	struct script *s = *state;
	struct fib_link link = {.ifindex = ETH(0)};
	IP(s, "nexthop add id 1 via fd00::2 dev eth0");
	IP(s, "route add 192.0.2.0/24 nhid 1");
	IP(s, "route add 2001:db8:1::/48 nhid 1");
	IP(s, "route add 2001:db8:2::/48 dev eth0 mtu 1300");
	IP(s, "route add 2001:db8:3::/48 dev eth0 mtu 9000");
	IP(s, "route add 2001:db8:4::/48 dev eth0 mtu lock 9000");
	IP(s, "sysctl net.ipv6.conf.eth0.mtu=1400");
	assert_mtus(s, "192.0.2.1", 0, 1500, 1500);
	assert_mtus(s, "2001:db8:1::1", 0, 1400, 1400);
	assert_mtus(s, "2001:db8:2::1", 0, 1300, 1300);
	assert_mtus(s, "2001:db8:3::1", 0, 9000, 1400);
	assert_mtus(s, "2001:db8:4::1", 0, 9000, 9000);
	assert_int_equal(fib_router_get_link(s->router, &link), 0);
	for (link.mtu = 1500; link.mtu <= 1501; link.mtu++) {
		assert_int_equal(fib_router_set_link(s->router, &link), 0);
		assert_int_equal(decide(s->router, "2001:db8:1::1").mtu,
				 link.mtu == 1500 ? 1400 : 1501);
	}
}

static void a_new_link_mtu_rewrites_the_unlocked_mtus_of_its_ipv6_paths(void **state)
{
	struct script *s = *state;
	IP(s, "nexthop add id 1 via fd00::2 dev eth0");
	IP(s, "route add 192.0.2.0/24 nhid 1 mtu 1450");
	IP(s, "route add 2001:db8:1::/48 nhid 1 mtu 1450");
	IP(s, "route add 2001:db8:2::/48 dev eth0 mtu 1300");
	IP(s, "route add 2001:db8:3::/48 dev eth0 mtu lock 1450");
	IP(s, "route add 2001:db8:4::/48 mtu 1450 nexthop via fd00::2 nexthop via fd00:1::2");
	for (uint32_t mtu = 1400; mtu <= 2000; mtu += 600) {
		IP(s, "link set eth0 mtu %u", mtu);
		assert_mtus(s, "192.0.2.1", 0, 1450, 1450);
		assert_mtus(s, "2001:db8:1::1", 0, mtu, mtu);
		assert_mtus(s, "2001:db8:2::1", 0, 1300, 1300);
		assert_mtus(s, "2001:db8:3::1", 0, 1450, 1450);
		assert_mtus(s, "2001:db8:4::1", 0, mtu, mtu);
		assert_mtus(s, "2001:db8:4::1", UINT32_MAX, 1450, 1450);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		FIXTURE_TEST(a_report_lowers_the_mtu_of_one_destination_for_ten_minutes),
		FIXTURE_TEST(each_family_has_its_floor),
		FIXTURE_TEST(an_exception_follows_the_links_mtu_down_and_up),
		FIXTURE_TEST(an_exception_stays_with_its_route),
		FIXTURE_TEST(a_flood_takes_no_more_memory_than_one_report),
		FIXTURE_TEST(ipv6_has_its_own_link_mtu_until_the_link_gets_a_new_one),
		FIXTURE_TEST(a_new_link_mtu_rewrites_the_unlocked_mtus_of_its_ipv6_paths),
	};
	return RUN_TESTS(tests);
}
