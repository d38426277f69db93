/* SPDX-License-Identifier: MIT */
/* Bulk loads, which take other paths into empty, small and large tables. */
#include "table/suite.h"

static const size_t sizes[] = {0, 1, 40, 3000};

static int compare_routes(const void *a, const void *b)
{
	return route_compare(a, b);
}

static void loads_of_any_size_join_tables_of_any_size(void **state)
{
	struct rig *rig = *state;
	for (size_t i = 0; i < 3 * ARRAY_SIZE(sizes) * ARRAY_SIZE(sizes); i++) {
		size_t present = sizes[i % ARRAY_SIZE(sizes)];
		size_t n = sizes[i / ARRAY_SIZE(sizes) % ARRAY_SIZE(sizes)];
		rig_reopen(rig);
		rig_load(rig, draw_style(rig), present);
		struct style style = draw_style(rig);
		struct fib_route *routes = draw_new_routes(rig, style, n);
		if (rng_one_in(&rig->rng, 3))
			qsort(routes, n, sizeof(*routes), compare_routes);
		assert_int_equal(rig_add_bulk(rig, routes, n), 0);
		free(routes);
		check_invariants(rig->table);
		rig_churn(rig, style, present + n, 50);
		check_all(rig);
	}
}

static void large_load_into_a_large_table_matches_the_model(void **state)
{
	struct rig *rig = *state;
	rig_load(rig, (struct style){LAYOUT_VIEW, VALUES_SHORT, false}, 40000);
	check_all(rig);
	rig_load(rig, (struct style){LAYOUT_SCATTERED, VALUES_SHORT, false}, 2000);
	check_all(rig);
	rig_load(rig, (struct style){LAYOUT_MIXED, VALUES_ANY, false}, 40000);
	rig_churn(rig, (struct style){LAYOUT_NESTED, VALUES_ANY, false}, 0, 1000);
	check_all(rig);
}

static void duplicate_fails_the_whole_load_and_is_named(void **state)
{
	struct rig *rig = *state;
	rig->opts.release = rig_release;
	for (size_t round = 0; round < 36; round++) {
		size_t present = sizes[round % 4], n = 1 + sizes[1 + round % 3];
		rig_reopen(rig);
		rig_load(rig, draw_style(rig), present);
		struct fib_route *routes = draw_new_routes(rig, draw_style(rig), n);
		/* Of several duplicates, the first in the caller's order is at fault. */
		for (uint32_t left = rng_between(&rig->rng, 1, 3); left > 0; left--) {
			uint32_t at = rng_between(&rig->rng, 1, (uint32_t)n - 1);
			routes[at] = present && rng_one_in(&rig->rng, 2)
					     ? rig_any_route(rig)
					     : routes[rng_below(&rig->rng, at)];
			routes[at].nexthop = 5;
		}
		assert_int_equal(rig_add_bulk(rig, routes, n), -EEXIST);
		assert_int_equal(fib_add_bulk(rig->table, routes, n, NULL), -EEXIST);
		check_around(rig, &routes[0]);
		check_all(rig);
		free(routes);
	}
}

static void empty_load_needs_no_array(void **state)
{
	struct rig *rig = *state;
	assert_int_equal(fib_add_bulk(rig->table, NULL, 0, NULL), 0);
	check_all(rig);
}

static struct fib_shape store_shape(const struct rig *rig)
{
	struct fib_stats stats = {.size = sizeof(stats)};
	assert_int_equal(fib_read_stats(rig->table, &stats), 0);
	return stats.store;
}

static void kernel_engines_get_the_shape_of_adding_in_order(void **state)
{
	struct rig *rig = *state;
	for (enum layout layout = 0; layout < LAYOUTS; layout++) {
		struct fib_shape shapes[2];
		rig_reopen(rig);
		struct fib_route *routes =
			draw_new_routes(rig, (struct style){.layout = layout}, 3000);
		for (size_t i = 0; i < 3000; i++)
			rig_apply_unchecked(rig, FIB_OP_ADD, &routes[i]);
		shapes[0] = store_shape(rig);
		rig_reopen(rig);
		rig_add_bulk(rig, routes, 1000);
		rig_add_bulk(rig, routes + 1000, 2000);
		shapes[1] = store_shape(rig);
		free(routes);
		assert_int_equal(shapes[0].leaves, shapes[1].leaves);
		if (rig->opts.engine != FIB_ENGINE_FLAT)
			assert_memory_equal(&shapes[0], &shapes[1], sizeof(shapes[0]));
	}
}

DEFINE_GROUP(bulk, RIG_TEST(loads_of_any_size_join_tables_of_any_size),
	     RIG_TEST(large_load_into_a_large_table_matches_the_model),
	     RIG_TEST(duplicate_fails_the_whole_load_and_is_named),
	     RIG_TEST(empty_load_needs_no_array),
	     RIG_TEST(kernel_engines_get_the_shape_of_adding_in_order));
