/* SPDX-License-Identifier: MIT */
/* Small examples at the edges of prefixes, lengths and next hops, where other tables went wrong. */
#include <string.h>

#include "table/suite.h"

static void default_route_can_be_added_replaced_and_removed(void **state)
{
	struct rig *rig = *state;
	const char *address = rig_pick(rig, "192.0.2.1", "2001:db8::1");
	struct fib_route r = {.dst = rig->everything, .nexthop = 1};
	check_answer(rig, address, FIB_MISS);
	check_all(rig);
	for (; r.nexthop <= 2; r.nexthop++) {
		rig_apply(rig, r.nexthop == 1 ? FIB_OP_ADD : FIB_OP_REPLACE, &r);
		check_answer(rig, address, r.nexthop);
		check_all(rig);
	}
	rig_apply(rig, FIB_OP_REMOVE, &r);
	check_answer(rig, address, FIB_MISS);
	check_all(rig);
}

static void host_route_matches_only_itself(void **state)
{
	struct rig *rig = *state;
	const char *text = rig_pick(rig, "192.0.2.1", "2001:db8::1");
	struct fib_cursor inside = {.scope = FIB_SCOPE_INSIDE, .prefix = prefix_of(text)};
	rig_add(rig, text, 1);
	check_answer(rig, text, 1);
	for (unsigned int bit = 0; bit < rig->width; bit++) {
		struct probe probe = {prefix_of(text), prefix_of("::")};
		prefix_flip_bit(&probe.dst, bit);
		assert_int_equal(lookup(rig->table, &probe.dst), FIB_MISS);
		check_probes(rig, &probe, 1);
	}
	assert_int_equal(check_list(rig, inside), 1);
	rig_remove(rig, text);
	check_all(rig);
}

static void every_length_of_one_address_comes_and_goes(void **state)
{
	struct rig *rig = *state;
	struct fib_prefix addresses[PREFIX_EDGES];
	prefix_edges(&rig->everything, addresses);
	addresses[2] = prefix_random_in(&rig->rng, &rig->everything, rig->width);
	for (size_t a = 0; a < 3; a++) {
		struct fib_route routes[129];
		for (unsigned int len = 0; len <= rig->width; len++)
			routes[len] = nth_route(&addresses[a], len, 0, len);
		for (int pass = 0; pass < 2; pass++) {
			rng_shuffle(&rig->rng, routes, rig->width + 1, sizeof(routes[0]));
			for (size_t i = 0; i <= rig->width; i++)
				rig_apply(rig, pass ? FIB_OP_REMOVE : FIB_OP_ADD, &routes[i]);
			check_all(rig);
		}
	}
}

/* The deepest tree there is: a branch at every bit. */
static void hosts_that_differ_at_every_bit_stay_apart(void **state)
{
	struct rig *rig = *state;
	struct fib_prefix spine = prefix_random_in(&rig->rng, &rig->everything, rig->width);
	for (unsigned int bit = 0; bit <= rig->width; bit++) {
		struct fib_route r = {.dst = spine, .nexthop = bit};
		if (bit < rig->width)
			prefix_flip_bit(&r.dst, bit);
		rig_apply(rig, FIB_OP_ADD, &r);
	}
	check_all(rig);
}

static void families_never_answer_for_each_other(void **state)
{
	struct rig *rig = *state;
	rig_add(rig, rig_pick(rig, "32.1.13.184", "2001:db8::/32"), 1);
	rig_add(rig, rig_pick(rig, "0.0.0.0/0", "::/0"), 2);
	struct fib_prefix dst[40];
	for (size_t i = 0; i < ARRAY_SIZE(dst); i++)
		dst[i] = prefix_of(
			rig_pick(rig, i % 2 ? "2001:db8::" : "::ffff:32.1.13.184", "32.1.13.184"));
	enum lookup_call end = dst->family == AF_INET ? CALL_FROM : LOOKUP_CALLS;
	for (enum lookup_call call = 0; call < end; call++) {
		uint32_t out[ARRAY_SIZE(dst)] = {0};
		lookup_by(call, rig->table, dst, dst, out, ARRAY_SIZE(dst));
		for (size_t i = 0; i < ARRAY_SIZE(dst); i++)
			assert_int_equal(out[i], FIB_MISS);
	}
}

static void removal_restores_the_covering_route(void **state)
{
	struct rig *rig = *state;
	rig_add(rig, rig_pick(rig, "10.0.0.0/8", "2001:db8::/32"), 1);
	rig_add(rig, rig_pick(rig, "10.1.0.0/16", "2001:db8:1::/48"), 2);
	rig_add(rig, rig_pick(rig, "10.1.2.0/24", "2001:db8:1:2::/64"), 3);
	rig_remove(rig, rig_pick(rig, "10.1.0.0/16", "2001:db8:1::/48"));
	check_answer(rig, rig_pick(rig, "10.1.9.9", "2001:db8:1:9::9"), 1);
	check_answer(rig, rig_pick(rig, "10.1.2.9", "2001:db8:1:2::9"), 3);
}

/* An index that told routes apart by next hop would take the inner one with the outer. */
static void removal_spares_an_inner_route_with_the_same_next_hop(void **state)
{
	struct rig *rig = *state;
	rig_add(rig, rig_pick(rig, "10.1.0.0/16", "2001:db8::/32"), 7);
	rig_add(rig, rig_pick(rig, "10.1.16.0/20", "2001:db8:1000::/36"), 7);
	rig_remove(rig, rig_pick(rig, "10.1.0.0/16", "2001:db8::/32"));
	check_answer(rig, rig_pick(rig, "10.1.16.1", "2001:db8:1000::1"), 7);
	check_answer(rig, rig_pick(rig, "10.1.0.1", "2001:db8::1"), FIB_MISS);
}

static void removing_an_absent_route_changes_nothing(void **state)
{
	struct rig *rig = *state;
	const char *present = rig_pick(rig, "192.0.2.0/24", "2001:db8::/48");
	struct fib_route absent[] = {
		route_of(rig_pick(rig, "192.0.2.7/32", "2001:db8::7/128"), 1),
		route_of(rig_pick(rig, "192.0.2.0/25", "2001:db8::/49"), 1),
		route_of(rig_pick(rig, "10.0.0.0/8", "2000::/3"), 1),
		{.dst = prefix_of(present), .metric = 1},
	};
	rig_add(rig, present, 1);
	for (size_t i = 0; i < ARRAY_SIZE(absent); i++)
		assert_int_equal(rig_apply(rig, FIB_OP_REMOVE, &absent[i]), -ENOENT);
	check_answer(rig, rig_pick(rig, "192.0.2.7", "2001:db8::7"), 1);
}

static void lowest_metric_wins_and_the_next_takes_over(void **state)
{
	struct rig *rig = *state;
	const uint32_t metrics[] = {20, UINT32_MAX, 10, 1U << 31};
	const uint32_t winners[] = {2, 0, 3, 1};
	struct fib_route r = route_of(rig_pick(rig, "192.0.2.0/24", "2001:db8::/48"), 0);
	for (; r.nexthop < ARRAY_SIZE(metrics); r.nexthop++) {
		r.metric = metrics[r.nexthop];
		rig_apply(rig, FIB_OP_ADD, &r);
	}
	for (size_t i = 0; i < ARRAY_SIZE(winners); i++) {
		check_answer(rig, rig_pick(rig, "192.0.2.1", "2001:db8::1"), winners[i]);
		r.metric = metrics[winners[i]];
		rig_apply(rig, FIB_OP_REMOVE, &r);
	}
}

static void next_hops_of_every_width_come_back_whole(void **state)
{
	struct rig *rig = *state;
	const uint32_t values[] = {0,	  127,	 128,	   254,	     255,      256,	    65534,
				   65535, 65536, 1U << 24, 1U << 27, 1U << 31, FIB_MISS - 1};
	struct fib_route r = route_of(rig_pick(rig, "192.0.2.0/24", "2001:db8::/32"), 0);
	for (size_t neighbours = 0; neighbours <= 300; neighbours += 300) {
		rig_reopen(rig);
		rig_load(rig, (struct style){.layout = LAYOUT_VIEW}, neighbours);
		for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
			r.nexthop = values[i];
			rig_apply(rig, FIB_OP_REPLACE, &r);
			check_all(rig);
		}
	}
}

/* Only the bytes of the family's address count, so an IPv4 caller need not clear the union. */
static void unused_bytes_of_a_route_are_ignored(void **state)
{
	struct rig *rig = *state;
	struct fib_route clean = route_of(rig_pick(rig, "192.0.2.0/24", "2001:db8::/32"), 1);
	struct fib_route dirty;
	memset(&dirty, 0xff, sizeof(dirty));
	memcpy(&dirty.dst.addr, &clean.dst.addr, rig->width / 8);
	dirty.dst.len = clean.dst.len;
	dirty.dst.family = clean.dst.family;
	dirty.src.addr.v6 = in6addr_any;
	dirty.src.len = 0;
	dirty.metric = 0;
	dirty.nexthop = 1;
	assert_int_equal(rig_apply_unchecked(rig, FIB_OP_ADD, &dirty), 0);
	check_all(rig);
	assert_int_equal(rig_apply(rig, FIB_OP_REMOVE, &clean), 0);
}

DEFINE_GROUP(edges, RIG_TEST(default_route_can_be_added_replaced_and_removed),
	     RIG_TEST(host_route_matches_only_itself),
	     RIG_TEST(every_length_of_one_address_comes_and_goes),
	     RIG_TEST(hosts_that_differ_at_every_bit_stay_apart),
	     RIG_TEST(families_never_answer_for_each_other),
	     RIG_TEST(removal_restores_the_covering_route),
	     RIG_TEST(removal_spares_an_inner_route_with_the_same_next_hop),
	     RIG_TEST(removing_an_absent_route_changes_nothing),
	     RIG_TEST(lowest_metric_wins_and_the_next_takes_over),
	     RIG_TEST(next_hops_of_every_width_come_back_whole),
	     RIG_TEST(unused_bytes_of_a_route_are_ignored));
