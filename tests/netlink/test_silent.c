/* SPDX-License-Identifier: MIT */
/* What Linux changes without a message, or shows in a form that misleads. */
#include "fixture.h"
#include "message.h"

static void sysctl(const char *path, int value)
{
	assert_true(set_sysctl(path, value));
}

static uint32_t mtu_of(const struct fixture *f, uint32_t iif, const char *dst)
{
	const struct fib_flow flow = flow_in(iif, "::", dst);
	struct fib_decision decision;
	assert_int_equal(fib_router_lookup(f->router, &flow, &decision), 0);
	return decision.mtu;
}

static void a_rule_may_name_a_link_by_an_alternative_name(void **state)
{
	struct fixture *f = open_mirror(*state);
	follow(f, "route add default dev v1\nlink property add dev v0 altname uplink\n"
		  "rule add pref 5 iif uplink prohibit");
	assert_string_equal(forward(f, V0, "10.0.0.1"), "EACCES");
	assert_string_equal(forward(f, V2, "10.0.0.1"), "dev 11");
	assert_string_equal(forward(open_mirror(f), V0, "10.0.0.1"), "EACCES");
	follow(f, "rule del pref 5");
	assert_string_equal(forward(f, V0, "10.0.0.1"), "dev 11");
	/* Linux binds a rule when it is added. A link that is down does not announce its names. */
	follow(f, "link set v2 down\nrule add pref 6 iif later prohibit\n"
		  "link property add dev v2 altname later");
	assert_string_equal(forward(f, V2, "10.0.0.1"), "dev 11");
	follow(f, "rule add pref 7 iif later blackhole");
	assert_string_equal(forward(f, V2, "10.0.0.1"), "EINVAL");
	ip("link set v2 name w2");
	assert_equals_kernel(f);
	assert_string_equal(forward(f, V2, "10.0.0.1"), "dev 11");
}

static void such_a_rule_outlasts_the_name(void **state)
{
	struct fixture *f = *state;
	f->opts.receive_buffer = TINY_BUFFER;
	ip("route add default dev v1\nlink property add dev v0 altname uplink\n"
	   "rule add pref 5 iif uplink to 10.0.0.0/8 prohibit");
	open_mirror(f);
	ip("link property del dev v0 altname uplink");
	network_apply_range(AF_INET, FIB_OP_ADD, 0, 100, 1);
	sync_mirror(f);
	assert_true(stats_of(f).dumps > 1 && stats_of(f).synced);
	assert_string_equal(forward(f, V0, "10.0.0.1"), "EACCES");
	assert_string_equal(forward(f, V2, "10.0.0.1"), "dev 11");
	/* A new mirror cannot know which link that was. */
	open_mirror(f);
	assert_string_equal(forward(f, V0, "10.0.0.1"), "EOPNOTSUPP");
	assert_string_equal(forward(f, V0, "11.0.0.1"), "dev 11");
	assert_reported(f, FIB_MIRROR_UNSUPPORTED, "add the rule again");
	follow(f, "rule del pref 5");
	assert_true(stats_of(f).synced);
}

static void the_timer_finds_a_links_ipv6_mtu(void **state)
{
	struct fixture *f = open_mirror(*state);
	sysctl("ipv6/conf/v0/mtu", 1400);
	TURN_UNTIL(f, mtu_of(f, V1, "2001:db8::1") == 1400);
	assert_int_equal(mtu_of(f, V1, "192.0.2.1"), 1500);
	/* The notification of a new link MTU still has the old one for IPv6. */
	ip("link set v0 mtu 1450");
	TURN_UNTIL(f, mtu_of(f, V1, "192.0.2.1") == 1450);
	assert_int_equal(mtu_of(f, V1, "2001:db8::1"), 1450);
	assert_int_equal(stats_of(f).dumps, 1);
}

static void a_sync_with_no_time_to_wait_still_rechecks(void **state)
{
	struct fixture *f = open_mirror(*state);
	assert_equals_kernel(f);
	sysctl("ipv6/conf/v0/mtu", 1400);
	assert_int_equal(fib_mirror_sync(f->mirror, 0), 0);
	assert_int_equal(mtu_of(f, V1, "2001:db8::1"), 1400);
}

static void route_mtus_are_rewritten_as_in_linux(void **state)
{
	struct fixture *f = open_mirror(*state);
	follow(f,
	       "route add 2001:db8:1::/48 dev v0 mtu 1480\nroute add 2001:db8:2::/48 dev v0 mtu "
	       "1300\n"
	       "route add 2001:db8:3::/48 dev v0 mtu lock 1480\n"
	       "route add 2001:db8:4::/48 dev v0 mtu 1350\nroute add 10.0.0.0/8 dev v0 mtu 1480");
	assert_int_equal(mtu_of(f, 0, "2001:db8:1::1"), 1480);
	sysctl("ipv6/conf/v0/mtu", 1350);
	ip("link set v0 mtu 1400");
	assert_equals_kernel(f);
	assert_int_equal(mtu_of(f, 0, "2001:db8:1::1"), 1400);
	assert_int_equal(mtu_of(f, 0, "2001:db8:2::1"), 1300);
	assert_int_equal(mtu_of(f, V1, "2001:db8:3::1"), 1480);
	assert_int_equal(mtu_of(f, 0, "2001:db8:4::1"), 1400);
	assert_int_equal(mtu_of(f, 0, "10.0.0.1"), 1480);
}

static void an_expired_route_goes_before_linux_collects_it(void **state)
{
	struct fixture *f = *state;
	sysctl("ipv6/route/gc_interval", 1000);
	ip("route add ::/0 dev v1\nroute add 2001:db8:1::/48 dev v0 expires 1");
	open_mirror(f);
	ip("route add 2001:db8:2::/48 dev v0 expires 1 proto 77\nroute append 2001:db8:2::/48 dev "
	   "v2\n"
	   "route add 2001:db8:3::/48 dev v0 expires 1\n"
	   "route add 2001:db8:4::/48 via 2001:db8::1 expires 1\n"
	   "route append 2001:db8:4::/48 via 2001:db8::2\n"
	   "route add 2001:db8:5::/48 expires 1 nexthop via 2001:db8::1 nexthop via 2001:db8::2");
	/* It fails, and yet renews the route. */
	assert_false(ip_try(AF_INET6, "route append 2001:db8:3::/48 dev v0 expires 500"));
	sync_mirror(f);
	TURN_UNTIL(f, strcmp(decide(f, "2001:db8:5::1"), "dev 11") == 0);
	assert_string_equal(decide(f, "2001:db8:1::1"), "dev 11");
	TURN_UNTIL(f, strcmp(decide(f, "2001:db8:2::1"), "dev 12") == 0);
	assert_string_equal(decide(f, "2001:db8:3::1"), "dev 10");
	assert_non_null(strstr(decide(f, "2001:db8:4::1"), "via 2001:db8::"));
	assert_int_equal(stats_of(f).dumps, 1);
	/* The kernel still has the route, which a new mirror leaves out and a duplicate revives. */
	assert_string_equal(decide(open_mirror(f), "2001:db8:1::1"), "dev 11");
	assert_false(ip_try(AF_INET6, "route append 2001:db8:1::/48 dev v0"));
	sync_mirror(f);
	assert_string_equal(decide(f, "2001:db8:1::1"), "dev 10");
}

static void a_duplicate_that_fails_changes_the_mtu(void **state)
{
	struct fixture *f = open_mirror(*state);
	follow(f,
	       "route add 2001:db8:1::/48 via 2001:db8::1 expires 500\n"
	       "route add 2001:db8:2::/48 dev v0 expires 500\nroute append 2001:db8:2::/48 dev v1");
	assert_false(ip_try(AF_INET6, "route append 2001:db8:1::/48 via 2001:db8::1 mtu 1300"));
	TURN_UNTIL(f, mtu_of(f, 0, "2001:db8:1::1") == 1300);
	assert_int_equal(stats_of(f).dumps, 1);
	assert_false(ip_try(AF_INET6, "route append 2001:db8:2::/48 dev v0 mtu 1350 expires 9"));
	sync_mirror(f);
	assert_int_equal(mtu_of(f, 0, "2001:db8:2::1"), 1350);
	assert_true(equals_kernel(f, true));
}

static void routes_go_silently_when_ipv6_is_disabled(void **state)
{
	struct fixture *f = open_mirror(*state);
	sysctl("ipv6/route/skip_notify_on_dev_down", 1);
	follow(f, "route add ::/0 dev v1\nroute add 2001:db8:1::/48 dev v0");
	sysctl("ipv6/conf/v0/disable_ipv6", 1);
	sync_mirror(f);
	assert_string_equal(decide(f, "2001:db8:1::1"), "dev 11");
	assert_true(equals_kernel(f, true));
	/* What is added at once after it is enabled comes before any recheck. */
	sysctl("ipv6/conf/v0/disable_ipv6", 0);
	follow(f, "address add 2001:db8::9/64 dev v0 nodad\nroute add 2001:db8:1::/48 dev v0");
	assert_string_equal(decide(f, "2001:db8:1::1"), "dev 10");
	/* And no recheck sees this. */
	sysctl("ipv6/conf/v0/disable_ipv6", 1);
	sysctl("ipv6/conf/v0/disable_ipv6", 0);
	assert_equals_kernel(f);
	assert_string_equal(decide(f, "2001:db8:1::1"), "dev 11");
	ip("route add 2001:db8:1::/48 dev v0\nlink set v0 mtu 1200\nlink set v0 mtu 1500");
	assert_equals_kernel(f);
	assert_string_equal(decide(f, "2001:db8:1::1"), "dev 11");
}

static void a_dormant_link_loses_the_ipv6_routes_that_it_had(void **state)
{
	struct fixture *f = open_mirror(*state);
	sysctl("ipv4/conf/v0/ignore_routes_with_linkdown", 1);
	sysctl("ipv6/conf/v0/ignore_routes_with_linkdown", 1);
	follow(f,
	       "route add ::/0 dev v1\nroute add 2001:db8:1::/48 dev v0\n"
	       "route add 10.0.0.0/8 dev v0\nlink set v0 mode dormant\nlink set v0 state dormant\n"
	       "route add 2001:db8:2::/48 dev v0");
	for (int i = 0; i < 2; i++, open_mirror(f)) {
		assert_string_equal(decide(f, "2001:db8:1::1"), "dev 11");
		assert_string_equal(decide(f, "2001:db8:2::1"), "dev 10");
		assert_string_equal(decide(f, "10.0.0.1"), "dev 10");
	}
	follow(f, "link set v0 state up");
	assert_string_equal(decide(f, "2001:db8:1::1"), "dev 10");
}

static void addresses_may_outlast_their_links_going_down(void **state)
{
	struct fixture *f = open_mirror(*state);
	sysctl("ipv6/conf/all/keep_addr_on_down", 1);
	ip("link set v0 down");
	assert_equals_kernel(f);
	assert_line(f, "address 2001:db8::9/64 dev 10 |");
}

static int check_source(struct fixture *f, const char *src, uint32_t mark)
{
	struct fib_flow flow = flow_in(V0, src, "192.0.4.1");
	struct fib_decision decision;
	flow.mark = mark;
	sync_mirror(f);
	assert_int_equal(fib_router_lookup(f->router, &flow, &decision), 0);
	return fib_router_check_source(f->router, &flow, &decision, FIB_RPF_LINK);
}

static void settings_for_source_checks_are_followed(void **state)
{
	struct fixture *f = open_mirror(*state);
	ip("route add 10.0.0.0/8 dev v0 table 7\nrule add fwmark 1 lookup 7");
	assert_int_equal(check_source(f, "192.0.3.1", 0), 0);
	sysctl("ipv4/conf/v0/rp_filter", 1);
	assert_int_equal(check_source(f, "192.0.3.1", 0), -EXDEV);
	sysctl("ipv4/conf/all/rp_filter", 2);
	assert_int_equal(check_source(f, "192.0.3.1", 0), 0);
	for (int i = 0; i < 4; i++) {
		const bool is_on = i % 2 == 0;
		sysctl(i < 2 ? "ipv4/conf/v0/src_valid_mark" : "ipv4/conf/all/src_valid_mark",
		       is_on);
		assert_int_equal(check_source(f, "10.0.0.1", 1), is_on ? 0 : -EXDEV);
		sysctl(i < 2 ? "ipv4/conf/v0/accept_local" : "ipv4/conf/all/accept_local", is_on);
		assert_int_equal(check_source(f, "192.0.2.9", 0), is_on ? 0 : -EINVAL);
	}
	sysctl("ipv4/conf/all/rp_filter", 0);
	assert_int_equal(check_source(f, "192.0.3.1", 0), -EXDEV);
	assert_int_equal(stats_of(f).dumps, 1);
}

/* How the kernel is to seem to answer a request for IPv6 rules. */
static enum { AS_IT_IS, WITH_AN_ERROR, WITH_NO_RULE } rules_answer;

/* This takes the place of libmnl's, and asks for something else that has such an answer. */
__attribute__((visibility("default"))) ssize_t mnl_socket_sendto(const struct mnl_socket *nl,
								 const void *req, size_t siz)
{
	struct {
		struct nlmsghdr header;
		struct rtmsg body;
	} other = {.header = *(const struct nlmsghdr *)req};
	const struct rtgenmsg *body = mnl_nlmsg_get_payload(req);
	if (rules_answer == AS_IT_IS || other.header.nlmsg_type != RTM_GETRULE ||
	    body->rtgen_family != AF_INET6)
		return send(mnl_socket_get_fd(nl), req, siz, 0);
	if (rules_answer == WITH_AN_ERROR) {
		other.body.rtm_family = AF_PACKET;
	} else {
		other.header.nlmsg_type = RTM_GETNEXTHOP;
		other.header.nlmsg_len = NLMSG_LENGTH(sizeof(struct nhmsg));
	}
	return send(mnl_socket_get_fd(nl), &other, other.header.nlmsg_len, 0);
}

static void a_kernel_without_policy_routing_still_routes(void **state)
{
	struct fixture *f = *state;
	ip("route add ::/0 dev v1");
	/* The mirror would heed this rule, if the real answer reached it. */
	assert_true(ip_try(AF_INET6, "rule add to 3fff::/20 prohibit"));
	for (rules_answer = WITH_NO_RULE; rules_answer != AS_IT_IS; rules_answer--) {
		assert_string_equal(decide(open_mirror(f), "3fff::1"), "dev 11");
		assert_line(f, "rule6 0 | action 1 table 255");
		assert_true(stats_of(f).synced);
	}
	assert_true(ip_try(AF_INET6, "rule flush\nrule del pref 0"));
	assert_string_equal(decide(open_mirror(f), "3fff::1"), "ENETUNREACH");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		MIRROR_TEST(a_rule_may_name_a_link_by_an_alternative_name),
		MIRROR_TEST(such_a_rule_outlasts_the_name),
		MIRROR_TEST(the_timer_finds_a_links_ipv6_mtu),
		MIRROR_TEST(a_sync_with_no_time_to_wait_still_rechecks),
		MIRROR_TEST(route_mtus_are_rewritten_as_in_linux),
		MIRROR_TEST(an_expired_route_goes_before_linux_collects_it),
		MIRROR_TEST(a_duplicate_that_fails_changes_the_mtu),
		MIRROR_TEST(routes_go_silently_when_ipv6_is_disabled),
		MIRROR_TEST(a_dormant_link_loses_the_ipv6_routes_that_it_had),
		MIRROR_TEST(addresses_may_outlast_their_links_going_down),
		MIRROR_TEST(settings_for_source_checks_are_followed),
		MIRROR_TEST(a_kernel_without_policy_routing_still_routes),
	};
	network_require();
	return RUN_TESTS(tests);
}
