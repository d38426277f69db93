/* SPDX-License-Identifier: MIT */
/* The mirror against a kernel that has VRFs and MPLS. It runs in the guest. */
#include <arpa/inet.h>

#include <linux/lwtunnel.h>
#include <linux/mpls_iptunnel.h>

#include "fixture.h"
#include "message.h"

enum { RED = 50 };

/* The VRFs come after their members in a dump. Both have 10.0.0.1/24 and fd00::1/64. */
static const char tenants[] =
	"link add red index 50 up type vrf table 10\nlink add blue index 51 up type vrf table "
	"1000\n"
	"link set v0 master red\nlink set v1 master blue\n"
	"address add 10.0.0.1/24 dev v0\naddress add 10.0.0.1/24 dev v1\n"
	"address add fd00::1/64 dev v0 nodad\naddress add fd00::1/64 dev v1 nodad\n"
	"route add default via 10.0.0.2 vrf red\nroute add unreachable default vrf blue\n"
	"route add default dev v2\nroute add ::/0 dev v2";

static void assert_tenants_apart(const struct fixture *f)
{
	assert_line(f, "rule4 1000 | l3mdev action 1");
	assert_line(f, "link 11 | v1 flags 3 mtu 1500 vrf 51");
	assert_string_equal(forward(f, V0, "10.0.0.7"), "dev 10");
	assert_string_equal(forward(f, V1, "10.0.0.7"), "dev 11");
	assert_string_equal(forward(f, V2, "10.0.0.7"), "dev 12");
	assert_string_equal(forward(f, V0, "fd00::7"), "dev 10");
	assert_string_equal(forward(f, V1, "fd00::7"), "dev 11");
	assert_string_equal(forward(f, V0, "203.0.113.1"), "via 10.0.0.2 dev 10");
	assert_string_equal(forward(f, V1, "203.0.113.1"), "EHOSTUNREACH");
	assert_string_equal(forward(f, V1, "3fff:1::1"), "dev 12");
	assert_true(stats_of(f).synced && !stats_of(f).unsupported && !stats_of(f).refused);
}

static void tenants_share_addresses_and_stay_apart(void **state)
{
	struct fixture *f = open_mirror(*state);
	follow(f, tenants);
	assert_tenants_apart(f);
	assert_tenants_apart(open_mirror(f));
	follow(f, "route add 172.16.0.0/12 via 10.0.0.2 dev v0 table 1000");
	assert_string_equal(forward(f, V1, "172.16.0.1"), "via 10.0.0.2 dev 10");
	follow(f, "link set v1 master red");
	assert_string_equal(forward(f, V1, "203.0.113.1"), "via 10.0.0.2 dev 10");
	follow(f, "link del red");
	assert_string_equal(forward(f, V0, "203.0.113.1"), "dev 12");
}

static void a_repair_finds_vrfs_made_anew(void **state)
{
	struct fixture *f = *state;
	f->opts.receive_buffer = TINY_BUFFER;
	ip("link add blue index 50 up type vrf table 7\nlink add red index 51 up type vrf table 8\n"
	   "link set v0 master blue\nlink set v2 master red\nroute add 11.0.0.0/8 dev v0 table 7");
	open_mirror(f);
	ip("link del red\nlink del blue\n%s", tenants);
	assert_equals_kernel(f);
	assert_true(stats_of(f).overruns > 0);
	assert_tenants_apart(f);
}

/* FIB_TEST_VRFS sets how many. Each has a route to the one prefix. */
static void many_vrfs_each_keep_their_table(void **state)
{
	struct fixture *f = open_mirror(*state);
	const uint32_t count = (uint32_t)env_number("FIB_TEST_VRFS", 64), first = 1000;
	char *lines;
	size_t size;
	FILE *out = open_memstream(&lines, &size);
	for (uint32_t n = first; n < first + count; n++)
		fprintf(out,
			"link add t%u index %u type vrf table %u\nroute add 10.0.0.0/8 dev v0 "
			"table %u\n",
			n, n, n, n);
	fclose(out);
	follow(f, lines);
	free(lines);
	for (int i = 0; i < 2; i++, open_mirror(f)) {
		for (uint32_t n = first; n < first + count; n++) {
			const struct fib_flow flow = flow_in(n, "198.18.0.1", "10.0.0.1");
			struct fib_decision decision;
			assert_int_equal(fib_router_lookup(f->router, &flow, &decision), 0);
			assert_int_equal(decision.table, n);
		}
	}
}

static void a_bridge_is_no_vrf_but_may_be_in_one(void **state)
{
	struct fixture *f = open_mirror(*state);
	follow(f, "link add red index 50 up type vrf table 10\nlink add br0 index 60 type bridge\n"
		  "link set v0 master br0\nlink set br0 master red");
	assert_int_equal(fib_router_vrf_of(f->router, V0), 0);
	assert_int_equal(fib_router_vrf_of(f->router, 60), RED);
}

static void mpls_labels_arrive_as_linux_gives_them(void **state)
{
	const struct {
		struct nlattr header;
		uint32_t labels[2];
	} expected = {{12, MPLS_IPTUNNEL_DST}, {htonl(100 << 12), htonl(200 << 12 | 1 << 8)}};
	struct fixture *f = *state;
	const struct fib_flow flow = flow_to(prefix_of("10.0.0.1"));
	struct fib_decision decision;
	f->router_opts.flags = FIB_ROUTER_ENCAP;
	follow(open_mirror(f), "route add 10.0.0.0/8 encap mpls 300 via 192.0.2.1\n"
			       "route append 10.0.0.0/8 encap mpls 100/200 via 192.0.2.1\n"
			       "route del 10.0.0.0/8 encap mpls 300 via 192.0.2.1");
	assert_int_equal(fib_router_lookup(f->router, &flow, &decision), 0);
	assert_non_null(decision.encap);
	assert_int_equal(decision.encap->type, LWTUNNEL_ENCAP_MPLS);
	assert_int_equal(decision.encap->size, sizeof(expected));
	assert_memory_equal(decision.encap->data, &expected, sizeof(expected));
}

/* The guest pads a tunnel's id by where it falls in a datagram, which differs in a dump. */
static void padding_does_not_tell_tunnels_apart(void **state)
{
	struct fixture *f = *state;
	f->router_opts.flags = FIB_ROUTER_ENCAP;
	ip("route add 10.1.0.0/16 encap ip id 1 dst 192.0.2.1 dev v0\n"
	   "route add 10.2.0.0/16 dev v0\n"
	   "route add 10.3.0.0/16 encap ip id 1 dst 192.0.2.1 dev v0");
	follow(open_mirror(f), "route flush root 10.0.0.0/8");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		MIRROR_TEST(tenants_share_addresses_and_stay_apart),
		MIRROR_TEST(a_repair_finds_vrfs_made_anew),
		MIRROR_TEST(many_vrfs_each_keep_their_table),
		MIRROR_TEST(a_bridge_is_no_vrf_but_may_be_in_one),
		MIRROR_TEST(padding_does_not_tell_tunnels_apart),
		MIRROR_TEST(mpls_labels_arrive_as_linux_gives_them),
	};
	network_require();
	return RUN_TESTS(tests);
}
