/* SPDX-License-Identifier: MIT */
/* Encapsulated paths, resilient groups, and the hooks with which a host keeps state of its own. */
#include <endian.h>

#include <linux/lwtunnel.h>

#include "fixture.h"
#include "message.h"

#define TUNNEL "encap ip id 7 dst 192.0.2.1"

static void need_tunnels(void)
{
	if (!ip_try(AF_INET, "route add 10.9.0.0/16 " TUNNEL " dev v0\nroute del 10.9.0.0/16"))
		skip_test("this kernel has no IP tunnel routes");
}

static int read_id(const struct nlattr *attr, void *id)
{
	if (mnl_attr_get_type(attr) == LWTUNNEL_IP_ID)
		*(uint64_t *)id = be64toh(mnl_attr_get_u64(attr));
	return MNL_CB_OK;
}

/* The id of the tunnel that a flow takes: 0 for a plain path, or else the flow's error. */
static int tunnel_of(const struct fixture *f, struct fib_prefix dst, uint32_t hash)
{
	struct fib_flow flow = flow_to(dst);
	struct fib_decision decision;
	uint64_t id = 0;
	flow.flags = FIB_FLOW_HASHED;
	flow.hash = hash;
	fib_router_read_lock(f->router);
	if (fib_router_lookup(f->router, &flow, &decision) == 0 && decision.encap)
		mnl_attr_parse_payload(decision.encap->data, decision.encap->size, read_id, &id);
	fib_router_read_unlock(f->router);
	return decision.error ? decision.error : (int)id;
}

/* The tunnels of the first path and the last. */
static void assert_tunnels(const struct fixture *f, const char *dst, int first, int last)
{
	assert_int_equal(tunnel_of(f, prefix_of(dst), 0), first);
	assert_int_equal(tunnel_of(f, prefix_of(dst), UINT32_MAX), last);
}

static const char tunnels[] =
	"route add default dev v1\nroute add 10.1.0.0/16 " TUNNEL " dev v0\n"
	"nexthop add id 1 " TUNNEL " dev v0\nnexthop add id 2 dev v1\nnexthop add id 3 group 1/2\n"
	"route add 10.2.0.0/16 nhid 3\n"
	"route add 10.3.0.0/16 nexthop " TUNNEL " via 192.0.2.1 nexthop via 192.0.2.1\n"
	"route add 2001:db8:1::/48 encap ip6 id 7 dst ::9 via 2001:db8::a\n"
	"route append 2001:db8:1::/48 via 2001:db8::a";

static void follow_and_dump_tunnels(struct fixture *f, int id)
{
	need_tunnels();
	follow(open_mirror(f), tunnels);
	for (int i = 0; i < 2; i++, open_mirror(f)) {
		assert_tunnels(f, "10.1.0.1", id, id);
		assert_tunnels(f, "10.2.0.1", id, 0);
		assert_tunnels(f, "10.3.0.1", id, 0);
		assert_tunnels(f, "2001:db8:1::1", id, 0);
	}
}

static void a_decision_leads_to_its_encapsulation(void **state)
{
	struct fixture *f = *state;
	f->router_opts.flags = FIB_ROUTER_ENCAP;
	follow_and_dump_tunnels(f, 7);
	assert_true(stats_of(f).synced && !stats_of(f).unsupported);
	follow(f, "route append 10.1.0.0/16 encap ip id 8 dst 192.0.2.1 dev v0\n"
		  "route del 10.1.0.0/16 " TUNNEL " dev v0\n"
		  "nexthop replace id 1 encap ip id 9 dst 192.0.2.1 dev v0\n"
		  "route del 2001:db8:1::/48 via 2001:db8::a");
	assert_tunnels(f, "10.1.0.1", 8, 8);
	assert_tunnels(f, "10.2.0.1", 9, 0);
	assert_tunnels(f, "2001:db8:1::1", 0, 0);
}

static void unasked_for_it_fails_its_own_flows_only(void **state)
{
	struct fixture *f = *state;
	follow_and_dump_tunnels(f, -EOPNOTSUPP);
	assert_false(stats_of(f).synced);
	assert_reported(f, FIB_MIRROR_UNSUPPORTED,
			"has an encapsulation, so its flows fail; open the mirror with "
			"FIB_ROUTER_ENCAP");
	follow(f, "link set v0 down");
	assert_tunnels(f, "10.1.0.1", 0, 0);
	assert_true(stats_of(f).synced);
}

/* Their bytes fill many datagrams, and the batch in which dumped routes wait. */
static void each_of_many_dumped_routes_keeps_its_own(void **state)
{
	struct fixture *f = *state;
	const int count = 3000;
	char *lines;
	size_t size;
	need_tunnels();
	FILE *out = open_memstream(&lines, &size);
	for (int i = 1; i <= count; i++)
		fprintf(out, "route add %s encap ip id %d dst 192.0.2.1 dev v0\n",
			prefix_text((struct fib_prefix[]){numbered_prefix(AF_INET, (uint32_t)i)})
				.text,
			i);
	fclose(out);
	ip("%s", lines);
	free(lines);
	f->router_opts.flags = FIB_ROUTER_ENCAP;
	open_mirror(f);
	for (int i = 1; i <= count; i++)
		assert_int_equal(tunnel_of(f, numbered_prefix(AF_INET, (uint32_t)i), 0), i);
}

/* Whether flows to 10.0.0.1 take the members that ip lists for the @count buckets of group 9. */
static bool has_kernels_buckets(const struct fixture *f, uint32_t count)
{
	char *listing = output_of("ip nexthop bucket show id 9"), *at = listing;
	struct fib_flow flow = flow_to(prefix_of("10.0.0.1"));
	struct fib_decision decision;
	bool agree = true;
	flow.flags = FIB_FLOW_HASHED;
	for (uint64_t i = 0; i < count; i++) {
		at = strstr(at, "nhid ");
		assert_non_null(at);
		flow.hash = (uint32_t)(((2 * i + 1) << 31) / count);
		assert_int_equal(fib_router_lookup(f->router, &flow, &decision), 0);
		agree &= decision.nexthop_id == strtoul(at + strlen("nhid "), &at, 10);
	}
	free(listing);
	return agree;
}

static void add_resilient_group(uint32_t buckets, const char *timers)
{
	ip("nexthop add id 1 dev v0\nnexthop add id 2 dev v1\nnexthop add id 3 dev v2\n"
	   "nexthop add id 4 dev v0");
	if (!ip_try(AF_INET, "nexthop bucket show"))
		skip_test("this kernel or ip has no resilient groups");
	ip("nexthop add id 9 group 1/2/3 type resilient buckets %u %s\nroute add 10.0.0.0/8 nhid 9",
	   buckets, timers);
}

/* Lookups make buckets busy, and Linux then leaves them with a member that has too many. */
static void make_buckets_busy(void)
{
	free(output_of("for n in $(seq 250); do echo route get 10.0.$n.$n; done | ip -batch -"));
}

static void buckets_stay_as_the_kernels(void **state)
{
	static const char *const changes[] = {
		"nexthop replace id 9 group 1/2/3/4,3 type resilient", "nexthop del id 2",
		"nexthop add id 2 dev v1\nnexthop replace id 9 group 2,5/1/3/4 type resilient",
		"link set v2 down"};
	struct fixture *f = open_mirror(*state);
	const uint32_t buckets = 1500;
	add_resilient_group(buckets, "");
	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		make_buckets_busy();
		follow(f, changes[i]);
		assert_true(has_kernels_buckets(f, buckets));
	}
	assert_true(has_kernels_buckets(open_mirror(f), buckets));
}

static void a_delayed_move_is_followed(void **state)
{
	struct fixture *f = open_mirror(*state);
	add_resilient_group(3, "idle_timer 100 unbalanced_timer 1");
	make_buckets_busy();
	ip("nexthop replace id 9 group 1/2/3/4,200 type resilient");
	TURN_UNTIL(f, has_line(f, "nexthop 9 | kind 1 1*1 2*1 3*1 4*200 buckets 4 4 4"));
	assert_true(has_kernels_buckets(f, 3));
	assert_int_equal(stats_of(f).dumps, 1);
}

/* What a dataplane would keep. */
struct dataplane {
	long routes, nexthops, links, words;
	size_t calls;
};

static void count_route(void *ctx, const struct fib_rt *old, const struct fib_rt *now)
{
	struct dataplane *plane = ctx;
	plane->routes += !old - !now;
	plane->calls++;
}

static void count_nexthop(void *ctx, const struct fib_nexthop *old, const struct fib_nexthop *now)
{
	struct dataplane *plane = ctx;
	plane->nexthops += !old - !now;
	plane->calls++;
}

static void count_link(void *ctx, const struct fib_link *old, const struct fib_link *now)
{
	struct dataplane *plane = ctx;
	plane->links += !old - !now;
	plane->calls++;
}

static uint64_t attach(void *ctx, const struct fib_path *path, uint32_t nexthop_id)
{
	((struct dataplane *)ctx)->words++;
	return 1000000 + 1000 * nexthop_id + path->ifindex;
}

static void release(void *ctx, uint64_t user)
{
	((struct dataplane *)ctx)->words -= user != 0;
}

static uint64_t word_of(const struct fixture *f, const char *address)
{
	const struct fib_flow flow = flow_to(prefix_of(address));
	struct fib_decision decision;
	assert_int_equal(fib_router_lookup(f->router, &flow, &decision), 0);
	return decision.user;
}

static void assert_counts_agree(struct fixture *f, const struct dataplane *plane)
{
	struct fib_router_stats stats = {.size = sizeof(stats)};
	assert_equals_kernel(f);
	assert_int_equal(fib_router_read_stats(f->router, &stats), 0);
	assert_int_equal(plane->routes, stats.routes);
	assert_int_equal(plane->nexthops, stats.nexthops);
	assert_int_equal(plane->links, stats.links);
}

static void hooks_hear_of_every_change_and_words_come_back(void **state)
{
	struct fixture *f = *state;
	static struct dataplane plane = {.links = 1}; /* a router starts with lo */
	f->router_opts.route_changed = count_route;
	f->router_opts.nexthop_changed = count_nexthop;
	f->router_opts.link_changed = count_link;
	f->router_opts.attach = attach;
	f->router_opts.release = release;
	f->router_opts.changed_ctx = f->router_opts.release_ctx = &plane;
	ip("nexthop add id 1 dev v0\nroute add 10.1.0.0/16 nhid 1\nroute add 10.2.0.0/16 dev v1");
	assert_counts_agree(open_mirror(f), &plane);
	ip("route add 10.3.0.0/16 dev v2 mtu 1300 advmss 900");
	assert_counts_agree(f, &plane);
	assert_int_equal(word_of(f, "10.1.0.1"), 1001000 + V0);
	assert_int_equal(word_of(f, "10.2.0.1"), 1000000 + V1);
	assert_int_equal(word_of(f, "10.3.0.1"), 1000000 + V2);

	/* Rechecks and a repair that find nothing new call nothing. */
	const size_t calls = plane.calls;
	ip("rule add pref 5 tun_id 1 nop\nrule add pref 5 tun_id 2 nop\nrule del pref 5\nrule del "
	   "pref 5");
	assert_counts_agree(f, &plane);
	assert_true(stats_of(f).dumps > 1 && stats_of(f).rechecks > 0);
	assert_int_equal(plane.calls, calls);

	/* Linux announces neither the object nor the IPv4 routes that go with a link. */
	ip("link set v0 down");
	assert_counts_agree(f, &plane);
	ip("link del v1\nlink del v2");
	assert_counts_agree(f, &plane);
	fib_mirror_close(f->mirror);
	f->mirror = NULL;
	assert_int_equal(plane.words, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		MIRROR_TEST(a_decision_leads_to_its_encapsulation),
		MIRROR_TEST(unasked_for_it_fails_its_own_flows_only),
		MIRROR_TEST(each_of_many_dumped_routes_keeps_its_own),
		MIRROR_TEST(buckets_stay_as_the_kernels),
		MIRROR_TEST(a_delayed_move_is_followed),
		MIRROR_TEST(hooks_hear_of_every_change_and_words_come_back),
	};
	network_require();
	return RUN_TESTS(tests);
}
