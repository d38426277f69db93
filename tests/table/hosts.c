/* SPDX-License-Identifier: MIT */
/* Long prefixes and source routes stay in the flat index, and cost no other destination. */
#include "table/suite.h"

static int note_store(void *ctx, const struct fib_vertex *vertex)
{
	*(bool *)ctx |= vertex->kind != FIB_VERTEX_INDEX_NODE;
	return 0;
}

static bool reads_store(const struct rig *rig, const struct fib_prefix *dst,
			const struct fib_prefix *src)
{
	bool reads = false;
	assert_int_equal(fib_trace(rig->table, dst, src, note_store, &reads), 0);
	return reads;
}

static void assert_index_answers_all(struct rig *rig)
{
	const bool is_flat = rig->opts.engine == FIB_ENGINE_FLAT;
	struct fib_stats stats = {.size = sizeof(stats)};
	assert_int_equal(fib_read_stats(rig->table, &stats), 0);
	assert_int_equal(stats.index_escapes, 0);
	for (int i = 0; i < 300; i++) {
		struct fib_prefix dst = rig_any_route(rig).dst;
		dst = prefix_random_in(&rig->rng, &dst, rig->width);
		assert_int_equal(reads_store(rig, &dst, NULL), !is_flat);
	}
	check_all(rig);
}

static void no_length_leaves_the_index(void **state)
{
	struct rig *rig = *state;
	for (enum layout layout = 0; layout < LAYOUTS; layout++) {
		const struct style style = {layout, VALUES_SHORT, false};
		rig_reopen(rig);
		rig_load(rig, style, 1500);
		assert_index_answers_all(rig);
		rig_churn(rig, style, 2500, 1500);
		assert_index_answers_all(rig);
	}
}

/* Each new host parts from all before it at an earlier bit, and then at a later one. */
static void hosts_that_part_at_every_bit_stay_apart(void **state)
{
	struct rig *rig = *state;
	for (int downwards = 0; downwards < 2; downwards++) {
		const struct fib_prefix first =
			prefix_random_in(&rig->rng, &rig->everything, rig->width);
		rig_reopen(rig);
		for (uint32_t i = 0; i < 64; i++) {
			struct fib_route r = nth_route(&first, rig->width, i * 3, i);
			rig_apply(rig, FIB_OP_ADD, &r);
		}
		for (unsigned int i = 0; i < rig->width; i++) {
			const unsigned int bit = downwards ? i : rig->width - 1 - i;
			struct fib_route host = {.dst = first, .nexthop = 100 + i};
			struct fib_route cover = {.dst = prefix_cut(&first, bit),
						  .nexthop = 300 + i};
			prefix_flip_bit(&host.dst, bit);
			rig_apply(rig, FIB_OP_ADD, &host);
			if (i % 3 == 0)
				rig_apply(rig, FIB_OP_ADD, &cover);
			check_invariants(rig->table);
		}
		assert_index_answers_all(rig);
	}
}

/* The hash keeps the key of a host that has gone, and takes all zeros for an unused entry. */
static void host_that_comes_back_has_its_new_next_hop(void **state)
{
	struct rig *rig = *state;
	struct fib_route zero = {.dst = prefix_cut(&rig->everything, rig->width), .nexthop = 7};
	rig_load(rig, (struct style){LAYOUT_HOSTS, VALUES_ANY, false}, 800);
	for (int round = 0; round < 400; round++) {
		struct fib_route r = round % 50 ? rig_any_route(rig) : zero;
		rig_apply(rig, FIB_OP_REMOVE, &r);
		r.nexthop = draw_nexthop(rig, VALUES_EDGES);
		assert_int_equal(rig_apply(rig, FIB_OP_ADD, &r), 0);
		r.nexthop = draw_nexthop(rig, VALUES_TINY);
		assert_int_equal(rig_apply(rig, FIB_OP_REPLACE, &r), 0);
	}
	check_all(rig);
}

static void default_route_shows_between_hosts(void **state)
{
	struct rig *rig = *state;
	struct fib_route all = {.dst = rig->everything};
	rig_load(rig, (struct style){LAYOUT_SCATTERED, VALUES_TINY, false}, 500);
	rig_load(rig, (struct style){LAYOUT_VIEW, VALUES_TINY, false}, 500);
	/* These next hops are the other routes' too, so a slot's code does not tell whose it is. */
	for (all.nexthop = 0; all.nexthop < 3; all.nexthop++) {
		assert_int_equal(rig_apply(rig, FIB_OP_REPLACE, &all), 0);
		check_all(rig);
	}
	assert_int_equal(rig_apply(rig, FIB_OP_REMOVE, &all), 0);
	check_all(rig);
}

static void source_routes_cost_only_their_own_destinations(void **state)
{
	struct rig *rig = *state;
	const bool is_flat = rig->opts.engine == FIB_ENGINE_FLAT;
	const struct fib_prefix src = prefix_of("3fff::1");
	const struct {
		const char *dst;
		bool with_source, without; /* whether the store is read */
	} cases[] = {
		{"2001:db8:1::1", true, false}, {"2001:db8:1:2::1", false, false},
		{"2001:db8:2::1", true, true},	{"2001:db8:3::1", false, false},
		{"2001:db9::1", true, false},
	};
	if (rig->opts.family == AF_INET) {
		struct fib_route r = route_of("192.0.2.0/24 from 3fff::/20", 1);
		assert_int_equal(fib_add(rig->table, &r), -EINVAL);
		return;
	}
	rig_add(rig, "::/0 from 3fff::/20", 1);
	rig_add(rig, "2001:db8::/32", 2);
	rig_add(rig, "2001:db8:1::/48", 3);
	rig_add(rig, "2001:db8:1::/48 from 3fff::/20", 4);
	rig_add(rig, "2001:db8:1:2::/64", 5);
	rig_add(rig, "2001:db8:2::/48 from 3fff::/20", 6);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct fib_prefix dst = prefix_of(cases[i].dst);
		assert_int_equal(reads_store(rig, &dst, &src), cases[i].with_source || !is_flat);
		assert_int_equal(reads_store(rig, &dst, NULL), cases[i].without || !is_flat);
	}
	rig_remove(rig, "::/0 from 3fff::/20");
	rig_remove(rig, "2001:db8:1::/48 from 3fff::/20");
	rig_remove(rig, "2001:db8:2::/48 from 3fff::/20");
	assert_index_answers_all(rig);
}

DEFINE_GROUP(hosts, RIG_TEST(no_length_leaves_the_index),
	     RIG_TEST(hosts_that_part_at_every_bit_stay_apart),
	     RIG_TEST(host_that_comes_back_has_its_new_next_hop),
	     RIG_TEST(default_route_shows_between_hosts),
	     RIG_TEST(source_routes_cost_only_their_own_destinations));
