/* SPDX-License-Identifier: MIT */
/* Source-specific IPv6 routes, in RFC 9079's order and in Linux's. */
#include "table/suite.h"

static void reopen_in(struct rig *rig, enum fib_sources mode)
{
	rig->opts.sources = mode;
	rig_reopen(rig);
}

static int count_vertex(void *ctx, const struct fib_vertex *vertex)
{
	(void)vertex;
	++*(size_t *)ctx;
	return 0;
}

static void only_linux_hides_a_plain_route_beside_source_routes(void **state)
{
	struct rig *rig = *state;
	for (enum fib_sources mode = 0; mode <= FIB_SOURCES_LINUX; mode++) {
		uint32_t unmatched = mode == FIB_SOURCES_LINUX ? 1 : 2;
		reopen_in(rig, mode);
		rig_add(rig, "::/0", 1);
		rig_add(rig, "2001:db8:a::/48", 2);
		rig_add(rig, "2001:db8:a::/48 from 2001:db8:f::/48", 3);
		check_answer(rig, "2001:db8:a::1 from 2001:db8:f::1", 3);
		check_answer(rig, "2001:db8:a::1 from 2001:db8:e::1", unmatched);
		check_answer(rig, "2001:db8:a::1", unmatched);
		rig_remove(rig, "2001:db8:a::/48");
		check_answer(rig, "2001:db8:a::1 from 2001:db8:e::1", 1);
		rig_add(rig, "2001:db8:a::/48", 2);
		rig_remove(rig, "2001:db8:a::/48 from 2001:db8:f::/48");
		check_answer(rig, "2001:db8:a::1 from 2001:db8:e::1", 2);
	}
}

static void destination_decides_first_and_default_never_hides(void **state)
{
	struct rig *rig = *state;
	for (enum fib_sources mode = 0; mode <= FIB_SOURCES_LINUX; mode++) {
		reopen_in(rig, mode);
		rig_add(rig, "::/0 from 2001:db8:f::/48", 1);
		rig_add(rig, "2001:db8:a::/48", 2);
		check_answer(rig, "2001:db8:a::1 from 2001:db8:f::1", 2);
		check_answer(rig, "2001:db8:b::1 from 2001:db8:f::1", 1);
		check_answer(rig, "2001:db8:b::1 from 2001:db8:e::1", FIB_MISS);
		rig_add(rig, "::/0", 3);
		check_answer(rig, "2001:db8:b::1 from 2001:db8:e::1", 3);
	}
}

static void only_linux_takes_no_source_as_the_zero_address(void **state)
{
	struct rig *rig = *state;
	struct fib_prefix dst = prefix_of("2001:db8::1");
	for (enum fib_sources mode = 0; mode <= FIB_SOURCES_LINUX; mode++) {
		uint32_t expected = mode == FIB_SOURCES_LINUX ? 1 : FIB_MISS;
		reopen_in(rig, mode);
		rig_add(rig, "2001:db8::/32 from ::/1", 1);
		check_answer(rig, "2001:db8::1 from ::", 1);
		check_answer(rig, "2001:db8::1", expected);
		assert_int_equal(fib_lookup6_from(rig->table, &dst.addr.v6, NULL), expected);
	}
}

static void empty_source_is_no_source_whatever_its_family(void **state)
{
	struct rig *rig = *state;
	struct fib_route r = route_of("2001:db8:a::/48 from ::/0", 1);
	rig_apply(rig, FIB_OP_ADD, &r);
	r.src.family = AF_UNSPEC;
	assert_int_equal(rig_apply(rig, FIB_OP_ADD, &r), -EEXIST);
	rig_add(rig, "2001:db8:a::/48 from ::/1", 2);
	assert_int_equal(check_list(rig, (struct fib_cursor){0}), 2);
	r.src.family = AF_INET;
	assert_int_equal(rig_apply(rig, FIB_OP_REMOVE, &r), 0);
	assert_int_equal(rig_apply(rig, FIB_OP_REMOVE, &r), -ENOENT);
	check_all(rig);
}

/* Linux loses such a destination. */
static void destination_of_source_routes_survives_removals_around_it(void **state)
{
	struct rig *rig = *state;
	reopen_in(rig, FIB_SOURCES_LINUX);
	rig_add(rig, "2001:db8::/32 from 3fff::/20", 1);
	rig_add(rig, "2001:db8::/32 from 3ffe::/20", 2);
	rig_add(rig, "2001:db8:1::/48", 3);
	rig_add(rig, "2001:db8:8000::/48", 4);
	rig_remove(rig, "2001:db8::/32 from 3ffe::/20");
	rig_remove(rig, "2001:db8:8000::/48");
	check_answer(rig, "2001:db8:2::1 from 3fff::1", 1);
}

static void ten_thousand_sources_of_one_destination_make_a_shallow_tree(void **state)
{
	struct rig *rig = *state;
	struct fib_prefix block = prefix_of("3fff::/20");
	struct fib_route r = route_of("2001:db8::/32", 0);
	for (; r.nexthop < 10000; r.nexthop++) {
		r.src = nth_route(&block, 48, r.nexthop, 0).dst;
		assert_int_equal(fib_add(rig->table, &r), 0);
	}
	check_invariants(rig->table);
	for (uint32_t i = 0; i <= 10000; i++) {
		r.src = nth_route(&block, 48, i, 0).dst;
		assert_int_equal(fib_lookup6_from(rig->table, &r.dst.addr.v6, &r.src.addr.v6),
				 i < 10000 ? i : FIB_MISS);
	}
	size_t steps = 0;
	r = route_of("2001:db8::1 from 3fff:0:1234::1", 0);
	assert_int_equal(fib_trace(rig->table, &r.dst, &r.src, count_vertex, &steps), 0);
	/* The index's nodes come before the store's. */
	assert_in_range(steps, 1, rig->opts.engine == FIB_ENGINE_FLAT ? 26 : 24);
}

static void source_routes_match_the_model_under_churn(void **state)
{
	struct rig *rig = *state;
	for (int round = 0; round < 8; round++) {
		struct style style = draw_style(rig);
		style.sources = true;
		reopen_in(rig, round % 2 ? FIB_SOURCES_LINUX : FIB_SOURCES_RFC9079);
		rig_churn(rig, style, 10, 200);
		rig_churn(rig, style, 300, 600);
		check_all(rig);
		rig_churn(rig, style, 0, 600);
		check_all(rig);
	}
}

DEFINE_GROUP(sources, RIG_TEST(only_linux_hides_a_plain_route_beside_source_routes),
	     RIG_TEST(destination_decides_first_and_default_never_hides),
	     RIG_TEST(only_linux_takes_no_source_as_the_zero_address),
	     RIG_TEST(empty_source_is_no_source_whatever_its_family),
	     RIG_TEST(destination_of_source_routes_survives_removals_around_it),
	     RIG_TEST(ten_thousand_sources_of_one_destination_make_a_shallow_tree),
	     RIG_TEST(source_routes_match_the_model_under_churn));
