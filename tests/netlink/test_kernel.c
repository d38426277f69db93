/* SPDX-License-Identifier: MIT */
/* The mirror against the running kernel: what each message means, and what comes without one. */
#include <dirent.h>

#include <linux/rtnetlink.h>

#include "fixture.h"

static void every_field_arrives(void **state)
{
	struct fixture *f = open_mirror(*state);
	follow(f, "link set v1 mtu 1400\n"
		  "address add 10.9.0.1 peer 10.9.0.2/32 dev v1 metric 7 scope link noprefixroute\n"
		  "nexthop add id 7 via 192.0.2.1 dev v0\n"
		  "nexthop add id 8 via 10.7.7.7 dev v1 onlink\n"
		  "nexthop add id 3 group 7/8,256\n"
		  "nexthop add id 4 blackhole\n"
		  "route add 10.0.0.0/8 tos 0x10 via 192.0.2.1 metric 5 mtu 1300 src 192.0.3.9\n"
		  "route add 11.0.0.0/8 via inet6 2001:db8::1 dev v0 proto 77\n"
		  "route add 12.0.0.0/8 nhid 3\n"
		  "route add 2001:db8:a::/48 from 2001:db8:f::/48 via 2001:db8::1 pref low\n"
		  "rule add pref 9 not from 10.0.0.0/8 to 11.0.0.0/8 iif v0 oif v9 fwmark 5/7 "
		  "tos 0x10 ipproto 6 sport 1-2 dport 80 uidrange 0-0 "
		  "lookup 1000 suppress_prefixlength 0\n"
		  "rule add pref 8 fwmark 1 goto 9");
	assert_line(f, "link 11 | v1 flags 3 mtu 1400");
	assert_line(f, "address 10.9.0.1/32 dev 11 peer 10.9.0.2 | scope 253 metric 7 flags 1");
	assert_line(f, "nexthop 8 | kind 0 via 10.7.7.7 dev 11 onlink");
	assert_line(f, "nexthop 3 | kind 1 7*1 8*256");
	assert_line(f, "nexthop 4 | kind 2");
	assert_line(f, "route 10.0.0.0/8 table 254 tos 16 metric 5 | type 1 proto 3 mtu 1300 "
		       "src 192.0.3.9 via 192.0.2.1 dev 10");
	assert_line(f, "route 2001:db8:a::/48 from 2001:db8:f::/48 table 254 metric 1024 | type 1 "
		       "proto 3 pref -1 via 2001:db8::1 dev 10");
	assert_line(
		f, "rule4 9 | not from 10.0.0.0/8 to 11.0.0.0/8 iif v0 oif v9 mark 5 mask 7 "
		   "tos 16 ipproto 6 sport 1-2 dport 80-80 uid 0-0 action 1 table 1000 suppress 0");
	assert_line(f, "rule4 8 | mark 1 mask 4294967295 action 2 goto 9");
	assert_string_equal(decide(f, "11.1.1.1"), "via 2001:db8::1 dev 10");
}

static void silent_deletion(struct fixture *f, const char *cause)
{
	follow(open_mirror(f), "nexthop add id 1 via 192.0.2.1 dev v0\n"
			       "route add 198.51.100.0/24 via 192.0.2.1\n"
			       "route add 198.51.101.0/24 nhid 1\n"
			       "route add 203.0.113.0/24 via 192.0.3.1");
	assert_string_equal(decide(f, "198.51.100.1"), "via 192.0.2.1 dev 10");
	follow(f, cause);
	assert_string_equal(decide(f, "203.0.113.1"), "via 192.0.3.1 dev 11");
}

static void routes_go_with_their_link(void **state)
{
	silent_deletion(*state, "link set v0 down\nlink set v0 up");
	assert_string_equal(decide(*state, "198.51.100.1"), "ENETUNREACH");
	assert_string_equal(decide(*state, "198.51.101.1"), "ENETUNREACH");
}

static void routes_go_with_the_last_address(void **state)
{
	silent_deletion(*state, "address del 192.0.2.9/24 dev v0");
	assert_string_equal(decide(*state, "198.51.100.1"), "ENETUNREACH");
}

static void routes_go_with_their_object(void **state)
{
	silent_deletion(*state, "nexthop del id 1");
	assert_string_equal(decide(*state, "198.51.101.1"), "ENETUNREACH");
	assert_string_equal(decide(*state, "198.51.100.1"), "via 192.0.2.1 dev 10");
}

static void ipv6_paths_come_and_go_singly(void **state)
{
	struct fixture *f = open_mirror(*state);
	follow(f, "route add 2001:db8:1::/48 nexthop via 2001:db8::a dev v0 weight 9 onlink "
		  "nexthop via 2001:db8::b weight 4");
	follow(f, "route del 2001:db8:1::/48 via 2001:db8::a");
	assert_line(f, "route 2001:db8:1::/48 table 254 metric 1024 | type 1 proto 3 "
		       "via 2001:db8::b dev 10");
	follow(f, "route append 2001:db8:1::/48 via 2001:db8::a");
	follow(f, "route replace 2001:db8:1::/48 via 2001:db8::c");
	assert_line(f, "route 2001:db8:1::/48 table 254 metric 1024 | type 1 proto 3 "
		       "via 2001:db8::c dev 10");
}

static void peers_of_one_metric_stay_apart(void **state)
{
	struct fixture *f = open_mirror(*state);
	follow(f, "route add 2001:db8:1::/64 dev v0\nroute append 2001:db8:1::/64 dev v1\n"
		  "route add 10.0.0.0/8 dev v0\nroute append 10.0.0.0/8 dev v1\n"
		  "route prepend 10.0.0.0/8 dev v2");
	assert_string_equal(decide(f, "10.0.0.1"), "dev 12");
	follow(f, "route del 2001:db8:1::/64 dev v0\nroute del 10.0.0.0/8 dev v2");
	assert_string_equal(decide(f, "2001:db8:1::1"), "dev 11");
	assert_string_equal(decide(f, "10.0.0.1"), "dev 10");
}

static void a_wide_table_id_is_kept(void **state)
{
	struct fixture *f = open_mirror(*state);
	follow(f, "route add 198.51.100.0/24 dev v1 table 1000");
	assert_string_equal(decide(f, "198.51.100.1"), "ENETUNREACH");
	follow(f, "rule add lookup 1000");
	assert_string_equal(decide(f, "198.51.100.1"), "dev 11");
}

static void sources_hide_as_in_linux(void **state)
{
	struct fixture *f = open_mirror(*state);
	follow(f, "route add ::/0 dev v0\nroute add 2001:db8:a::/48 from ::/0 dev v1\n"
		  "route add 2001:db8:a::/48 from 2001:db8:f::/48 dev v2");
	struct fib_flow flow = flow_to(prefix_of("2001:db8:a::1"));
	flow.src.v6 = prefix_of("2001:db8:f::1").addr.v6;
	assert_string_equal(decide_flow(f, &flow), "dev 12");
	flow.src.v6 = prefix_of("2001:db8:e::1").addr.v6;
	assert_string_equal(decide_flow(f, &flow), "dev 10");
}

static void a_changed_object_leaves_its_routes_peers_alone(void **state)
{
	struct fixture *f = open_mirror(*state);
	follow(f, "nexthop add id 1 via 2001:db8::1 dev v0\n"
		  "route add 10.0.0.0/8 dev v1\nroute append 10.0.0.0/8 nhid 1\n"
		  "route add 2001:db8:1::/64 dev v1\nroute append 2001:db8:1::/64 nhid 1");
	follow(f, "nexthop replace id 1 via 2001:db8::2 dev v0");
	assert_string_equal(decide(f, "10.0.0.1"), "dev 11");
}

static void a_route_outlives_its_objects_time_as_a_blackhole(void **state)
{
	struct fixture *f = open_mirror(*state);
	/* Without this, the kernel sends the route again when the object changes. */
	assert_true(set_sysctl("ipv4/nexthop_compat_mode", 0));
	ip("nexthop add id 1 blackhole\nnexthop add id 2 group 1\nroute add 10.0.0.0/8 nhid 2");
	sync_mirror(f);
	assert_string_equal(decide(f, "10.0.0.1"), "EINVAL");
	follow(f, "nexthop replace id 1 dev v1");
	assert_string_equal(decide(f, "10.0.0.1"), "dev 11");
}

static void a_link_that_leaves_a_bridge_keeps_its_routes(void **state)
{
	struct fixture *f = open_mirror(*state);
	if (!ip_try(AF_INET, "link add br0 type bridge"))
		skip_test("this kernel has no bridges");
	follow(f, "route add 10.0.0.0/8 dev v0\nlink set v0 master br0\nlink set v0 nomaster");
	assert_string_equal(decide(f, "10.0.0.1"), "dev 10");
}

static void sysctls_say_whether_lost_carrier_counts(void **state)
{
	struct fixture *f = open_mirror(*state);
	static const char *const sysctls[] = {"ipv4/conf/v0/ignore_routes_with_linkdown",
					      "ipv4/conf/all/ignore_routes_with_linkdown"};
	follow(f, "route add 10.0.0.0/8 dev v0\nroute add 10.0.0.0/8 dev v1 metric 1\n"
		  "link set p0 down");
	for (int i = 0; i < 4; i++) {
		const bool is_on = i % 2 == 0;
		assert_true(set_sysctl(sysctls[i / 2], is_on));
		TURN_UNTIL(f, strcmp(decide(f, "10.0.0.1"), is_on ? "dev 11" : "dev 10") == 0);
		assert_equals_kernel(f);
	}
}

static void an_unknown_selector_fails_the_flows_that_it_may_match(void **state)
{
	struct fixture *f = open_mirror(*state);
	follow(f, "route add default dev v1\nrule add pref 5 to 10.0.0.0/8 tun_id 5 lookup 3");
	assert_string_equal(decide(f, "10.0.0.1"), "EOPNOTSUPP");
	assert_string_equal(decide(f, "11.0.0.1"), "dev 11");
	assert_non_null(strstr(f->reports[FIB_MIRROR_UNSUPPORTED], "IPv4 rule 5 has tun_id"));
	follow(f, "rule del pref 5");
	assert_string_equal(decide(f, "10.0.0.1"), "dev 11");
}

static void it_is_not_in_step_while_anything_fails(void **state)
{
	ip("rule add pref 5 tun_id 5 lookup 3\nrule add pref 6 tun_id 6 lookup 3");
	struct fixture *f = open_mirror(*state);
	assert_reported(f, FIB_MIRROR_UNSUPPORTED, "not in step with the kernel: flows fail on 2 ");
	assert_reported(f, FIB_MIRROR_UNSUPPORTED,
			"IPv4 rule 6 has tun_id, so its flows fail; select by fwmark instead");
	follow(f, "rule del pref 5");
	assert_true(!stats_of(f).synced && stats_of(f).failing == 1);
	assert_string_equal(f->reports[FIB_MIRROR_SYNCED], "");
	follow(f, "rule del pref 6");
	assert_true(stats_of(f).synced && stats_of(f).failing == 0);
	assert_string_equal(f->reports[FIB_MIRROR_SYNCED], "in step with the kernel");
	follow(f, "rule add pref 5 tun_id 5 lookup 3");
	assert_false(stats_of(f).synced);
}

static int check_carried_fields(void *ctx, const struct fib_rt *route)
{
	const struct {
		struct nlattr header;
		uint32_t value;
	} metrics[] = {{{8, RTAX_LOCK}, 1U << RTAX_WINDOW}, {{8, RTAX_WINDOW}, 900}};
	(void)ctx;
	assert_true(route->mtu == 1300 && !(route->flags & FIB_RT_MTU_UNLOCKED));
	assert_int_equal(route->metrics_size, sizeof(metrics));
	assert_memory_equal(route->metrics, metrics, sizeof(metrics));
	return 1;
}

static void locks_metrics_realms_and_groups_arrive(void **state)
{
	struct fixture *f = open_mirror(*state);
	const struct fib_flow flow = flow_to(prefix_of("10.0.0.1"));
	follow(f, "route add 10.0.0.0/8 dev v0 mtu lock 1300 window lock 900 realm 5\n"
		  "link set v1 group 7\nroute add default dev v1 table 9\n"
		  "rule add pref 5 lookup 9 suppress_ifgroup 7 realms 3");
	for (int i = 0; i < 2; i++, open_mirror(f))
		assert_int_equal(fib_router_match(f->router, &flow, check_carried_fields, NULL), 1);
	follow(f, "link set v1 group 8\nroute del 10.0.0.0/8");
	assert_string_equal(decide(f, "10.0.0.1"), "dev 11");
}

static void twins_survive_each_other(void **state)
{
	struct fixture *f = open_mirror(*state);
	ip("route add 10.0.0.0/8 dev v0 advmss 900\nroute append 10.0.0.0/8 dev v0 advmss 800\n"
	   "route del 10.0.0.0/8 dev v0 advmss 900\n"
	   "rule add pref 5 to 11.0.0.0/8 tun_id 1 nop\nrule add pref 5 to 11.0.0.0/8 tun_id 2 "
	   "nop\n"
	   "rule del pref 5 tun_id 1");
	assert_equals_kernel(f);
	assert_string_equal(decide(f, "10.0.0.1"), "dev 10");
	assert_string_equal(decide(f, "11.0.0.1"), "EOPNOTSUPP");
}

static void an_ipv6_replacement_may_repeat_a_peer(void **state)
{
	struct fixture *f = open_mirror(*state);
	follow(f, "route add 2001:db8:1::/64 dev v0\nroute append 2001:db8:1::/64 dev v1");
	ip("route replace 2001:db8:1::/64 dev v1");
	sync_mirror(f);
	assert_string_equal(decide(f, "2001:db8:1::1"), "dev 11");
	ip("route del 2001:db8:1::/64 dev v1");
	assert_equals_kernel(f);
	assert_string_equal(decide(f, "2001:db8:1::1"), "dev 11");
}

static void the_descriptor_is_readable_only_when_there_is_work(void **state)
{
	struct fixture *f = open_mirror(*state);
	ip("route add 10.0.0.0/8 dev v0\nroute replace 10.0.0.0/8 dev v1");
	assert_true(turn(f, PATIENCE_MS));
	assert_string_equal(decide(f, "10.0.0.1"), "dev 11");
	int turns = 0;
	for (const int64_t until = now_ms() + 500; now_ms() < until;)
		turns += turn(f, 50);
	assert_in_range(turns, 0, 10);
}

static size_t entries_in(const char *path)
{
	size_t count = 0;
	DIR *folder = opendir(path);
	assert_non_null(folder);
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

static void it_starts_no_thread_and_leaks_no_descriptor(void **state)
{
	struct fixture *f = *state;
	struct fib_router *router;
	/* liburcu's one thread comes with the first table of any kind. */
	assert_int_equal(fib_router_create(&router, NULL), 0);
	fib_router_destroy(router);
	const size_t threads = entries_in("/proc/self/task"), files = entries_in("/proc/self/fd");
	f->opts.flags = FIB_MIRROR_FPM;
	open_mirror(f);
	assert_int_equal(entries_in("/proc/self/task"), threads);
	struct fib_mirror *second;
	assert_int_equal(fib_mirror_open(&second, &f->opts), -EADDRINUSE);
	fib_mirror_close(f->mirror);
	f->mirror = NULL;
	assert_int_equal(entries_in("/proc/self/fd"), files);
}

static void bad_arguments_are_refused(void **state)
{
	struct fixture *f = *state;
	struct fib_mirror *mirror;
	struct {
		struct fib_mirror_opts opts;
		char later;
	} newer = {.opts.size = sizeof(newer), .later = 1};
	assert_int_equal(fib_mirror_open(&mirror, &newer.opts), -E2BIG);
	assert_int_equal(fib_mirror_open(NULL, NULL), -EINVAL);
	f->opts.flags = 2;
	assert_int_equal(fib_mirror_open(&mirror, &f->opts), -EINVAL);
	f->opts.flags = FIB_MIRROR_FPM;
	f->opts.fpm_address.family = AF_UNIX;
	assert_int_equal(fib_mirror_open(&mirror, &f->opts), -EINVAL);
	assert_int_equal(fib_mirror_process(NULL), -EINVAL);
	assert_int_equal(fib_mirror_sync(NULL, 0), -EINVAL);
	assert_int_equal(fib_mirror_read_stats(NULL, NULL), -EINVAL);
}

static void statistics_fit_the_size_that_the_caller_gives(void **state)
{
	const struct fixture *f = open_mirror(*state);
	struct {
		struct fib_mirror_stats known;
		uint64_t later;
	} newer = {{.size = sizeof(newer)}, 7};
	struct fib_mirror_stats older = {.size = offsetof(struct fib_mirror_stats, dumps),
					 .dumps = 77};
	assert_int_equal(fib_mirror_read_stats(f->mirror, &newer.known), 0);
	assert_true(newer.known.size == sizeof(newer) && newer.known.dumps && !newer.later);
	assert_int_equal(fib_mirror_read_stats(f->mirror, &older), 0);
	assert_true(older.messages == newer.known.messages && older.dumps == 77);
}

static void an_own_address_is_no_gateway(void **state)
{
	struct fixture *f = open_mirror(*state);
	ip("route add 10.1.0.0/16 via 192.0.2.9\nnexthop add id 1 via 192.0.3.9 dev v1\n"
	   "route add 10.2.0.0/16 nhid 1");
	assert_equals_kernel(f);
	assert_string_equal(decide(f, "10.1.0.1"), "dev 10");
	assert_string_equal(decide(f, "10.2.0.1"), "dev 11");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		MIRROR_TEST(statistics_fit_the_size_that_the_caller_gives),
		MIRROR_TEST(an_own_address_is_no_gateway),
		MIRROR_TEST(every_field_arrives),
		MIRROR_TEST(routes_go_with_their_link),
		MIRROR_TEST(routes_go_with_the_last_address),
		MIRROR_TEST(routes_go_with_their_object),
		MIRROR_TEST(ipv6_paths_come_and_go_singly),
		MIRROR_TEST(peers_of_one_metric_stay_apart),
		MIRROR_TEST(a_wide_table_id_is_kept),
		MIRROR_TEST(sources_hide_as_in_linux),
		MIRROR_TEST(a_changed_object_leaves_its_routes_peers_alone),
		MIRROR_TEST(a_route_outlives_its_objects_time_as_a_blackhole),
		MIRROR_TEST(a_link_that_leaves_a_bridge_keeps_its_routes),
		MIRROR_TEST(sysctls_say_whether_lost_carrier_counts),
		MIRROR_TEST(it_is_not_in_step_while_anything_fails),
		MIRROR_TEST(locks_metrics_realms_and_groups_arrive),
		MIRROR_TEST(an_unknown_selector_fails_the_flows_that_it_may_match),
		MIRROR_TEST(twins_survive_each_other),
		MIRROR_TEST(an_ipv6_replacement_may_repeat_a_peer),
		MIRROR_TEST(the_descriptor_is_readable_only_when_there_is_work),
		MIRROR_TEST(it_starts_no_thread_and_leaks_no_descriptor),
		MIRROR_TEST(bad_arguments_are_refused),
	};
	network_require();
	return RUN_TESTS(tests);
}
