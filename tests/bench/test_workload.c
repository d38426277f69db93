/* SPDX-License-Identifier: MIT */
/* The routes, changes and traffic that fibbench makes up are what it says they are. */
#include "support/test.h"
#include "workload/shapes.h"
#include "workload/traffic.h"

#include <libfib/text.h>
#include <stdlib.h>
#include <string.h>

static const int families[] = {AF_INET, AF_INET6};

static struct workload small_view(int family, size_t count)
{
	struct workload view = view_invent(family, count);

	workload_add_local_routes(&view);
	workload_draw_nexthops(&view, 6);
	workload_shuffle(&view);
	return view;
}

/* A table refuses a repeated or malformed prefix. */
static struct fib_table *table_of(const struct workload *workload)
{
	struct fib_opts opts = {sizeof(opts), workload->family, .engine = FIB_ENGINE_RADIX};
	struct fib_table *table;

	assert_int_equal(fib_create(&table, &opts), 0);
	assert_int_equal(fib_add_bulk(table, workload->routes, workload->count, NULL), 0);
	return table;
}

static void apply_checking_each(struct fib_table *table, const struct workload *workload)
{
	for (size_t i = 0; i < workload->change_count; i++) {
		struct fib_change change = workload->changes[i];
		struct fib_route old = change.route;

		assert_int_equal(!fib_exact(table, &old), change.op != FIB_OP_ADD);
		if (change.op == FIB_OP_REPLACE)
			assert_int_not_equal(old.nexthop, change.route.nexthop);
		assert_true(change.route.nexthop < workload->nexthops);
		assert_int_equal(fib_apply(table, &change, 1), 0);
	}
}

static void no_invented_change_fails_or_does_nothing(void **state)
{
	(void)state;
	for (size_t f = 0; f < ARRAY_SIZE(families); f++) {
		struct workload view = small_view(families[f], 5000);
		struct fib_table *table = table_of(&view);
		size_t kinds[3] = {0};

		changes_invent(&view, 3000);
		apply_checking_each(table, &view);
		for (size_t i = 0; i < view.change_count; i++)
			kinds[view.changes[i].op]++;
		for (size_t kind = 0; kind < ARRAY_SIZE(kinds); kind++)
			assert_in_range(kinds[kind], 950, 1050);
		fib_destroy(table);
		workload_free(&view);
	}
}

static void the_updated_workload_is_the_table_after_its_changes(void **state)
{
	struct workload view = small_view(AF_INET6, 2000);
	struct fib_table *table = table_of(&view);

	(void)state;
	changes_invent(&view, 5000);
	apply_checking_each(table, &view);

	struct workload updated = workload_updated(&view);

	assert_int_equal(updated.count, fib_count(table));
	for (size_t i = 0; i < updated.count; i++) {
		struct fib_route route = updated.routes[i];

		assert_int_equal(fib_exact(table, &route), 0);
		assert_int_equal(route.nexthop, updated.routes[i].nexthop);
	}
	fib_destroy(table);
	workload_free(&view);
	workload_free(&updated);
}

static void short_prefixes_leave_the_same_prefixes_behind(void **state)
{
	struct workload view = small_view(AF_INET, 2000);
	struct fib_table *table = table_of(&view);

	(void)state;
	changes_invent_short(&view, 2);
	assert_int_equal(view.change_count, 2 * SHORT_LENGTHS * 3);
	for (size_t i = 0; i < view.change_count; i++)
		assert_int_equal(view.changes[i].route.dst.len, i / 3 % SHORT_LENGTHS);
	apply_checking_each(table, &view);
	assert_int_equal(fib_count(table), view.count);
	fib_destroy(table);
	workload_free(&view);
}

static struct fib_change event(enum fib_op op, const char *prefix)
{
	struct fib_change change = {.op = op};

	assert_int_equal(fib_parse_prefix(&change.route.dst, prefix, strlen(prefix), 0, NULL), 0);
	return change;
}

static void recorded_events_become_adds_changes_and_removals(void **state)
{
	const struct fib_change events[] = {
		event(FIB_OP_REMOVE, "10.0.0.0/8"),	event(FIB_OP_REPLACE, "10.0.0.0/8"),
		event(FIB_OP_REPLACE, "2001:db8::/32"), event(FIB_OP_REPLACE, "10.0.0.0/8"),
		event(FIB_OP_REMOVE, "10.0.0.0/8"),	event(FIB_OP_REMOVE, "10.0.0.0/8"),
	};
	struct workload table = workload_new(AF_INET, 0, "empty");

	(void)state;
	table.nexthops = 2;
	changes_adopt(&table, events, ARRAY_SIZE(events));
	assert_int_equal(table.change_count, 3);
	assert_int_equal(table.changes[0].op, FIB_OP_ADD);
	assert_int_equal(table.changes[1].op, FIB_OP_REPLACE);
	assert_int_equal(table.changes[2].op, FIB_OP_REMOVE);
	assert_int_not_equal(table.changes[0].route.nexthop, table.changes[1].route.nexthop);
	workload_free(&table);
}

static size_t count_blocks(const struct workload *view, unsigned int len)
{
	struct prefix_set blocks = prefix_set_new(view->count);
	size_t count = 0;

	for (size_t i = 0; i < view->count; i++) {
		struct fib_prefix block = prefix_shortened(&view->routes[i].dst, len);

		count += view->routes[i].dst.len > len && prefix_set_add(&blocks, &block, 0);
	}
	prefix_set_free(&blocks);
	return count;
}

/* The real figures are those of the tables that the model was fitted to. */
static void the_synthetic_view_is_clustered_like_a_real_one(void **state)
{
	static const struct {
		int family;
		unsigned int longest, lengths[4];
		size_t longest_routes, blocks[4];
	} real[] = {
		{AF_INET, 24, {16, 18, 20, 22}, 657365, {26502, 69433, 153398, 290491}},
		{AF_INET6, 48, {32, 36, 40, 44}, 111866, {16201, 21634, 28728, 41197}},
	};

	(void)state;
	for (size_t f = 0; f < ARRAY_SIZE(real); f++) {
		struct workload view = view_invent(real[f].family, view_size(real[f].family));
		size_t longest = 0;

		for (size_t i = 0; i < view.count; i++)
			longest += view.routes[i].dst.len == real[f].longest;
		assert_in_range(longest, real[f].longest_routes * 98 / 100,
				real[f].longest_routes * 102 / 100);
		for (size_t i = 0; i < ARRAY_SIZE(real[f].lengths); i++)
			assert_in_range(count_blocks(&view, real[f].lengths[i]),
					real[f].blocks[i] * 85 / 100,
					real[f].blocks[i] * 115 / 100);
		workload_free(&view);
	}
}

static size_t count_distinct(const struct traffic *traffic)
{
	struct prefix_set seen = prefix_set_new(traffic->count);
	size_t count = 0;

	for (size_t i = 0; i < traffic->count; i++) {
		struct fib_prefix address = traffic_address(traffic, i);

		count += prefix_set_add(&seen, &address, 0);
	}
	prefix_set_free(&seen);
	return count;
}

static void traffic_hits_and_repeats_as_its_kind_says(void **state)
{
	enum { ADDRESSES = 20000 };
	struct workload shape = shape_scattered(AF_INET6, 64, 100);
	struct fib_table *table = table_of(&shape);

	(void)state;
	for (enum traffic_kind kind = 0; kind < TRAFFIC_KINDS; kind++) {
		struct traffic traffic = traffic_new(&shape, kind, ADDRESSES);
		size_t hits = 0;

		for (size_t i = 0; i < ADDRESSES; i++) {
			hits += fib_lookup6(table, &traffic.v6[i]) != FIB_MISS;
			assert_int_equal(traffic.v6[i].s6_addr[0] >> 5, 1);
		}
		assert_int_equal(hits, kind == TRAFFIC_RANDOM ? 0 : ADDRESSES);
		assert_int_equal(count_distinct(&traffic), kind == TRAFFIC_HOT ? 10000 : ADDRESSES);
		traffic_free(&traffic);
	}
	fib_destroy(table);
	workload_free(&shape);
}

static void assert_route(const struct workload *shape, size_t index, const char *expected)
{
	char text[FIB_TEXT_SIZE];

	fib_format_prefix(text, &shape->routes[index].dst);
	assert_string_equal(text, expected);
}

static void shapes_have_their_density(void **state)
{
	struct workload shapes[] = {shape_four_subnets(1, 1000), shape_four_subnets(0.01, 1000),
				    shape_linear_48s(0.1, 1000), shape_crowded_128s(1000)};

	(void)state;
	assert_route(&shapes[0], 0, "1.0.0.0/32");
	assert_route(&shapes[0], 999, "193.0.0.249/32");
	assert_in_range(ntohl(shapes[1].routes[996].dst.addr.v4.s_addr) - (1 << 24), 24900, 24999);
	assert_route(&shapes[2], 2, "2001:0:14::/48");
	assert_int_equal(count_blocks(&shapes[3], 108), 1);
	assert_int_equal(count_blocks(&shapes[3], 109), 2);
	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		assert_int_equal(shapes[i].count, 1000);
		fib_destroy(table_of(&shapes[i]));
		workload_free(&shapes[i]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_invented_change_fails_or_does_nothing),
		cmocka_unit_test(the_updated_workload_is_the_table_after_its_changes),
		cmocka_unit_test(short_prefixes_leave_the_same_prefixes_behind),
		cmocka_unit_test(recorded_events_become_adds_changes_and_removals),
		cmocka_unit_test(the_synthetic_view_is_clustered_like_a_real_one),
		cmocka_unit_test(traffic_hits_and_repeats_as_its_kind_says),
		cmocka_unit_test(shapes_have_their_density),
	};

	return RUN_TESTS(tests);
}
