/* SPDX-License-Identifier: MIT */
/* Listings and matches of prefixes. */
#include "table/suite.h"

static struct fib_cursor cursor_of(enum fib_scope scope, const char *prefix)
{
	return (struct fib_cursor){.scope = scope, .prefix = prefix_of(prefix)};
}

static void host_has_no_subnets_and_default_is_a_supernet(void **state)
{
	struct rig *rig = *state;
	const char *host = rig_pick(rig, "10.0.0.1/32", "2001:db8::1/128");
	const char *half = rig_pick(rig, "10.0.0.128/25", "2001:db8:8000::/33");
	rig_add(rig, rig_pick(rig, "10.0.0.0/24", "2001:db8::/32"), 1);
	rig_add(rig, rig_pick(rig, "0.0.0.0/0", "::/0"), 2);
	assert_int_equal(check_list(rig, cursor_of(FIB_SCOPE_INSIDE, host)), 0);
	assert_int_equal(check_list(rig, cursor_of(FIB_SCOPE_COVERING, half)), 2);
}

static void longer_route_never_covers_a_shorter_query(void **state)
{
	struct rig *rig = *state;
	struct fib_prefix query = prefix_of(rig_pick(rig, "10.0.0.0/8", "2001:db8::/32"));
	struct fib_route best;
	rig_add(rig, rig_pick(rig, "10.0.0.0/16", "2001:db8::/48"), 1);
	rig_add(rig, rig_pick(rig, "0.0.0.0/0", "::/0"), 2);
	assert_int_equal(fib_match(rig->table, &query, NULL, &best), 0);
	assert_int_equal(best.nexthop, 2);
}

static void listing_resumes_from_a_removed_route(void **state)
{
	struct rig *rig = *state;
	struct fib_prefix block = prefix_of(rig_pick(rig, "10.0.0.0/8", "2001:d00::/24"));
	struct fib_cursor cursor = {0};
	struct fib_route r;
	for (uint32_t i = 1; i <= 3; i++) {
		r = nth_route(&block, block.len + 8U, i, i);
		rig_apply(rig, FIB_OP_ADD, &r);
	}
	assert_int_equal(fib_list(rig->table, &cursor, &r, 0), 0);
	for (uint32_t i = 1; i <= 3; i++) {
		assert_int_equal(fib_list(rig->table, &cursor, &r, 1), 1);
		assert_int_equal(r.nexthop, i);
		rig_apply(rig, FIB_OP_REMOVE, &r);
	}
	assert_int_equal(fib_list(rig->table, &cursor, &r, 1), 0);
}

static const struct style nested = {LAYOUT_NESTED, VALUES_SHORT, true};

static struct fib_cursor draw_cursor(struct rig *rig)
{
	struct fib_cursor cursor = {.scope = (enum fib_scope)rng_below(&rig->rng, 3)};
	cursor.prefix = draw_prefix(rig, LAYOUT_NESTED);
	cursor.started = rng_one_in(&rig->rng, 2);
	cursor.last = draw_change(rig, nested, rig->model.count).route;
	return cursor;
}

static void listings_match_the_model_from_any_key(void **state)
{
	struct rig *rig = *state;
	for (size_t size = 0; size < 500; size = 3 * size + 1) {
		rig_flush(rig);
		rig_load(rig, nested, size);
		for (int i = 0; i < 400; i++)
			check_list(rig, draw_cursor(rig));
	}
}

static void each_page_continues_the_table_as_it_then_is(void **state)
{
	struct rig *rig = *state;
	struct fib_cursor cursor = {0};
	rig_load(rig, nested, 150);
	for (int i = 0; i < 2000; i++) {
		struct fib_route got;
		size_t count;
		struct fib_route *rest = model_list(&rig->model, &cursor, &count);
		assert_int_equal(fib_list(rig->table, &cursor, &got, 1), count > 0);
		if (count)
			assert_same_route(&got, rest);
		else
			cursor = draw_cursor(rig);
		free(rest);
		rig_churn(rig, nested, 150, 1);
	}
}

static void matches_are_offered_best_first_in_both_modes(void **state)
{
	struct rig *rig = *state;
	for (int round = 0; round < 20; round++) {
		rig->opts.sources = round % 2 ? FIB_SOURCES_LINUX : FIB_SOURCES_RFC9079;
		rig_reopen(rig);
		rig_load(rig, nested, rng_below(&rig->rng, 400));
		for (int i = 0; i < 300; i++) {
			struct fib_route query = draw_route(rig, nested);
			check_match(rig, &query.dst, &query.src);
			query.dst = prefix_random_in(&rig->rng, &query.dst, rig->width);
			check_match(rig, &query.dst, NULL);
			if (query.src.len)
				query.src = prefix_random_in(&rig->rng, &query.src, 128);
			check_match(rig, &query.dst, &query.src);
		}
	}
}

DEFINE_GROUP(queries, RIG_TEST(host_has_no_subnets_and_default_is_a_supernet),
	     RIG_TEST(longer_route_never_covers_a_shorter_query),
	     RIG_TEST(listing_resumes_from_a_removed_route),
	     RIG_TEST(listings_match_the_model_from_any_key),
	     RIG_TEST(each_page_continues_the_table_as_it_then_is),
	     RIG_TEST(matches_are_offered_best_first_in_both_modes));
