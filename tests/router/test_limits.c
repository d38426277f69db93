/* SPDX-License-Identifier: MIT */
/* Limits, malformed arguments, and memory that stays flat. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "router/fixture.h"

static void exactly_max_routes_fit_and_can_still_be_replaced(void **state)
{
	const uint64_t taken = stats_of(((struct script *)*state)->router).routes;
	struct script *s = fixture_open((struct fib_router_opts){.max_routes = (size_t)taken + 2});
	IP(s, "route add 192.0.2.0/24 dev eth0");
	IP(s, "route add 2001:db8::/32 dev eth0 table 9");
	assert_int_equal(ip_try(s, "route add 198.51.100.0/24 dev eth0"), -ENOSPC);
	IP(s, "route replace 192.0.2.0/24 dev eth1");
	IP(s, "route replace 2001:db8::/32 dev eth1 table 9 pref high");
	IP(s, "route del 192.0.2.0/24");
	/* An address needs three routes, and gets none. */
	assert_int_equal(ip_try(s, "addr add 198.51.100.1/24 dev eth0"), -ENOSPC);
	assert_int_equal(stats_of(s->router).routes, taken + 1);
	script_close(s);
}

static void the_limit_on_tables_counts_only_those_in_use(void **state)
{
	struct fib_router *router;
	const struct fib_router_opts opts = {sizeof(opts), .engine = FIB_ENGINE_LPC};
	struct fib_rt route = {
		.dst = prefix_of("0.0.0.0/0"), .type = FIB_TYPE_THROW, .table = 1000};
	int error;
	(void)state;
	assert_int_equal(fib_router_create(&router, &opts), 0);
	while (!(error = fib_router_route(router, FIB_VERB_ADD, &route)))
		route.table++;
	assert_int_equal(error, -ENOSPC);
	assert_int_equal(route.table - 1000, FIB_MAX_TABLES - 5); /* The default rules name five. */
	route.table--;
	assert_int_equal(fib_router_route(router, FIB_VERB_DELETE, &route), 0);
	route.table = 7;
	assert_int_equal(fib_router_route(router, FIB_VERB_ADD, &route), 0);
	fib_router_destroy(router);
}

static void links_and_next_hops_stop_at_their_limits(void **state)
{
	struct fib_router *router;
	struct fib_link link = {.flags = FIB_LINK_UP | FIB_LINK_CARRIER};
	struct fib_nexthop nexthop = {.family = AF_INET, .path.ifindex = 2};
	(void)state;
	assert_int_equal(fib_router_create(&router, NULL), 0);
	for (link.ifindex = 2; link.ifindex <= FIB_MAX_LINKS + 1; link.ifindex++) {
		snprintf(link.name, sizeof(link.name), "v%u", link.ifindex);
		assert_int_equal(fib_router_set_link(router, &link),
				 link.ifindex > FIB_MAX_LINKS ? -ENOSPC : 0);
	}
	for (nexthop.id = 1; nexthop.id <= FIB_MAX_NEXTHOPS + 1; nexthop.id++)
		assert_int_equal(fib_router_add_nexthop(router, &nexthop),
				 nexthop.id > FIB_MAX_NEXTHOPS ? -ENOSPC : 0);
	fib_router_destroy(router);
}

static void rules_stop_at_their_limit(void **state)
{
	const struct script *s = *state;
	struct fib_policy rule = {AF_INET6, .flags = FIB_POLICY_PRIORITY, .action = FIB_ACTION_NOP};
	for (uint32_t n = 2; n <= FIB_MAX_POLICIES; n++) {
		rule.priority = 100000 - n;
		assert_int_equal(fib_router_add_policy(s->router, &rule),
				 n < FIB_MAX_POLICIES ? 0 : -ENOSPC);
	}
	assert_int_equal(stats_of(s->router).policies, FIB_MAX_POLICIES + 3); /* IPv4's defaults */
	assert_int_equal(decide(s->router, "fd00::7").ifindex, ETH(0));
	IP(*state, "-6 rule del pref 99000");
	assert_int_equal(fib_router_add_policy(s->router, &rule), 0);
}

static void the_routes_of_a_prefix_stop_at_their_limit(void **state)
{
	struct script *s = *state;
	struct fib_path path = {.ifindex = ETH(0)};
	struct fib_rt route = {.dst = prefix_of("2001:db8::/32"), .paths = &path, .path_count = 1};
	for (route.metric = FIB_MAX_ALIASES + 1; route.metric > 0; route.metric--)
		assert_int_equal(fib_router_route(s->router, FIB_VERB_ADD, &route),
				 route.metric > 1 ? 0 : -ENOSPC);
	IP(s, "route replace 2001:db8::/32 dev eth1 metric 2 pref high");
	assert_int_equal(decide(s->router, "2001:db8::1").ifindex, ETH(1));
	IP(s, "route del 2001:db8::/32 dev eth1");
	IP(s, "route add 2001:db8::/32 dev eth2 metric 1");
	assert_int_equal(decide(s->router, "2001:db8::1").ifindex, ETH(2));
}

static void the_addresses_of_a_link_stop_at_their_limit(void **state)
{
	struct script *s = *state;
	const struct fib_router_stats before = stats_of(s->router);
	struct fib_ifaddr address = {.ifindex = 100};
	add_link(s->router, address.ifindex);
	for (uint32_t n = 0; n <= FIB_MAX_IFADDRS; n++) {
		address.local = nth_host(n % 2 ? AF_INET : AF_INET6, n);
		assert_int_equal(fib_router_add_address(s->router, &address),
				 n < FIB_MAX_IFADDRS ? 0 : -ENOSPC);
	}
	assert_int_equal(stats_of(s->router).addresses, before.addresses + FIB_MAX_IFADDRS);
	assert_int_equal(decide(s->router, "100.0.255.255").type, FIB_TYPE_LOCAL);
	assert_int_equal(decide(s->router, "2001:db8::1:0").error, -ENETUNREACH);
	assert_int_equal(fib_router_remove_link(s->router, address.ifindex), 0);
	assert_int_equal(stats_of(s->router).routes, before.routes);
}

static void a_stalled_reader_makes_adds_wait_but_not_removals(void **state)
{
	struct script *s = fixture_open((struct fib_router_opts){.max_exceptions = 1 << 20});
	const struct fib_flow flow = flow_to("10.0.0.7");
	struct fib_link link = {.ifindex = 50, .name = "late"};
	(void)state;
	fib_router_read_lock(s->router);
	/* Each round retires a table of exceptions, which has over 50 MB. */
	for (int round = 0; round < 6; round++) {
		assert_int_equal(fib_router_learn_mtu(s->router, &flow, 1400, 0), 0);
		fib_router_forget_mtus(s->router);
	}
	for (int tries = 0; ip_try(s, "route replace 192.0.2.0/24 dev eth0") != -EAGAIN; tries++) {
		assert_in_range(tries, 0, 600);
		usleep(100000);
	}
	char *before = fixture_dump(s);
	assert_int_equal(ip_try(s, "nexthop add id 1 via 10.0.0.2 dev eth0"), -EAGAIN);
	assert_int_equal(ip_try(s, "addr add 198.51.100.1/24 dev eth0"), -EAGAIN);
	assert_int_equal(ip_try(s, "rule add pref 5 lookup 5"), -EAGAIN);
	assert_int_equal(fib_router_set_link(s->router, &link), -EAGAIN);
	char *after = fixture_dump(s);
	assert_string_equal(before, after);
	IP(s, "route del 10.0.1.0/24");
	fib_router_read_unlock(s->router);
	assert_int_equal(fib_router_barrier(s->router), 0);
	IP(s, "route add 198.51.100.0/24 dev eth0");
	free(before);
	free(after);
	script_close(s);
}

static void reserved_room_must_be_zero(void **state)
{
	struct fib_router *router = ((struct script *)*state)->router;
	struct fib_ifaddr address = {.local = prefix_of("192.0.2.1"), .ifindex = ETH(0)};
	struct fib_nexthop nexthop = {.id = 1, .family = AF_INET, .path.ifindex = ETH(0)};
	struct fib_path path = {.ifindex = ETH(0)};
	struct fib_rt route = {.dst = prefix_of("192.0.2.0/24"), .paths = &path, .path_count = 1};
	struct fib_policy rule = {.family = AF_INET};
	uint8_t *const words[] = {(void *)address.reserved,	  (void *)nexthop.reserved,
				  (void *)&nexthop.path.reserved, (void *)&path.reserved,
				  (void *)route.reserved,	  (void *)rule.reserved};
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		words[i][3] = 1;
		const int results[] = {
			fib_router_add_address(router, &address),
			fib_router_replace_nexthop(router, &nexthop),
			fib_router_route(router, FIB_VERB_REPLACE, &route),
			fib_router_add_policy(router, &rule),
		};
		size_t refused = 0;
		for (size_t j = 0; j < ARRAY_SIZE(results); j++)
			refused += results[j] == -EINVAL;
		assert_int_equal(refused, 1);
		words[i][3] = 0;
	}
}

static void statistics_fit_the_size_that_the_caller_gives(void **state)
{
	const struct fib_router *router = ((struct script *)*state)->router;
	struct {
		struct fib_router_stats known;
		uint64_t later;
	} newer = {{.size = sizeof(newer)}, 7};
	struct fib_router_stats older = {.size = offsetof(struct fib_router_stats, bytes),
					 .bytes = 7};
	assert_int_equal(fib_router_read_stats(router, &newer.known), 0);
	assert_true(newer.known.size == sizeof(newer) && newer.known.bytes && !newer.later);
	assert_int_equal(fib_router_read_stats(router, &older), 0);
	assert_true(older.links == newer.known.links && older.bytes == 7);
}

static void malformed_arguments_are_refused(void **state)
{
	struct fib_router *router = ((struct script *)*state)->router;
	const struct fib_path path = {.ifindex = ETH(0)};
	const struct fib_rt good = {
		.dst = prefix_of("192.0.2.0/24"), .paths = &path, .path_count = 1};
	struct fib_rt bad[8];
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		bad[i] = good;
	bad[0].dst.family = AF_UNIX;
	bad[1].dst.len = 33;
	bad[2].src = prefix_of("10.0.0.0/8");
	bad[3].source = prefix_of("fd00::1");
	bad[4].type = FIB_TYPE_THROW + 1;
	bad[5].paths = NULL;
	bad[6].flags = 1U << 31;
	bad[7].paths = &(struct fib_path){.ifindex = ETH(0), .gateway.family = AF_UNIX};
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_int_equal(fib_router_route(router, FIB_VERB_ADD, &bad[i]), -EINVAL);
	assert_int_equal(fib_router_route(router, FIB_VERB_DELETE + 1, &good), -EINVAL);
	assert_int_equal(fib_router_route(NULL, FIB_VERB_ADD, &good), -EINVAL);

	struct fib_link link = {.ifindex = 50};
	memset(link.name, 'x', sizeof(link.name));
	assert_int_equal(fib_router_set_link(router, &link), -EINVAL);
	assert_int_equal(fib_router_set_link(router, &(struct fib_link){50, .name = "eth0"}),
			 -EEXIST);
	assert_int_equal(fib_router_remove_link(router, FIB_LOOPBACK), -EOPNOTSUPP);
	assert_int_equal(
		fib_router_add_policy(router, &(struct fib_policy){AF_INET, .dports = {9, 8}}),
		-EINVAL);
	assert_int_equal(
		fib_router_add_nexthop(router, &(struct fib_nexthop){1, .kind = FIB_NEXTHOP_GROUP}),
		-EINVAL);
	assert_int_equal(fib_router_add_address(router, &(struct fib_ifaddr){.ifindex = 1}),
			 -EINVAL);

	struct {
		struct fib_router_opts known;
		uint64_t later;
	} newer = {{.size = sizeof(newer)}, 1};
	assert_int_equal(fib_router_create(&router, &newer.known), -E2BIG);
	newer.known = (struct fib_router_opts){sizeof(newer.known), .engine = FIB_ENGINE_RADIX + 1};
	assert_int_equal(fib_router_create(&router, &newer.known), -EINVAL);
}

static void churn_through_names_and_ids_leaves_memory_flat(void **state)
{
	struct script *s = *state;
	for (uint32_t n = 1000; n < 4000; n++) {
		IP(s, "link add v%u up type dummy", n);
		IP(s, "addr add fd09:%u::1/64 dev v%u", n, n);
		IP(s, "nexthop add id %u via fd09:%u::2 dev v%u", n, n, n);
		IP(s, "route add default nhid %u table %u", n, n);
		IP(s, "rule add pref 9 iif v%u table %u", n, n);
		IP(s, "rule del pref 9");
		IP(s, "link del v%u", n);
		if (n % 100 != 99)
			continue;
		assert_int_equal(fib_router_barrier(s->router), 0);
		assert_in_range(stats_of(s->router).bytes, 1, 512 * 1024);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		FIXTURE_TEST(exactly_max_routes_fit_and_can_still_be_replaced),
		cmocka_unit_test(the_limit_on_tables_counts_only_those_in_use),
		cmocka_unit_test(links_and_next_hops_stop_at_their_limits),
		FIXTURE_TEST(rules_stop_at_their_limit),
		FIXTURE_TEST(the_routes_of_a_prefix_stop_at_their_limit),
		FIXTURE_TEST(the_addresses_of_a_link_stop_at_their_limit),
		cmocka_unit_test(a_stalled_reader_makes_adds_wait_but_not_removals),
		FIXTURE_TEST(reserved_room_must_be_zero),
		FIXTURE_TEST(statistics_fit_the_size_that_the_caller_gives),
		FIXTURE_TEST(malformed_arguments_are_refused),
		FIXTURE_TEST(churn_through_names_and_ids_leaves_memory_flat),
	};
	return RUN_TESTS(tests);
}
