/* SPDX-License-Identifier: MIT */
/* A large flat index is planned and built anew over many changes. */
#include <unistd.h>

#include "table/suite.h"

/* To plan a table takes over 24 bytes a prefix, and to move the index of these takes far less. */
static void no_change_plans_a_large_table_whole(void **state)
{
	enum { COUNT = 700000, MOST_BYTES = COUNT * 12 };
	struct rig *rig = *state;
	const struct fib_prefix block = prefix_of(rig_pick(rig, "16.0.0.0/4", "2000::/12"));
	const unsigned int len = block.len + 20U;
	size_t most = 0;
	for (uint32_t i = 0; i < 2 * COUNT; i++) {
		const size_t before = rig->allocator.allocated_bytes;
		struct fib_route r = nth_route(&block, len, i % COUNT, i % 1000);
		assert_int_equal(i < COUNT ? fib_add(rig->table, &r) : fib_remove(rig->table, &r),
				 0);
		const size_t bytes = rig->allocator.allocated_bytes - before;
		most = bytes > most ? bytes : most;
	}
	assert_in_range(most, 1, MOST_BYTES);
}

/* Past some ten thousand routes, a new index is built beside the old while changes go on. */
static void large_table_matches_the_model_while_it_is_renewed(void **state)
{
	enum { STEPS = 130000, STEPS_PER_CHECK = 26000 };
	struct rig *rig = *state;
	for (size_t step = 0; step < 2 * STEPS; step++) {
		struct style style = {step % 3 ? LAYOUT_VIEW : LAYOUT_MIXED,
				      step < STEPS / 2 ? VALUES_BYTE : VALUES_MANY_LARGE,
				      step % 50 == 0};
		struct fib_change change = draw_change(rig, style, step < STEPS ? SIZE_MAX : 0);
		/* Short prefixes take long to paint, and much of the mixed layout is short. */
		if (change.route.dst.len < 8 && step % 64)
			continue;
		if (step % 1009 == 0)
			test_allocator_fail_once(&rig->allocator, step % 3);
		rig_apply_unchecked(rig, change.op, &change.route);
		test_allocator_heal(&rig->allocator);
		if (step % 64 == 0)
			check_around(rig, &change.route);
		if (step % STEPS_PER_CHECK == 0)
			check_all(rig);
	}
}

static uint64_t levels_of(const struct rig *rig)
{
	struct fib_stats stats = {.size = sizeof(stats)};
	assert_int_equal(fib_read_stats(rig->table, &stats), 0);
	return stats.index_levels;
}

/* Hosts alone get two levels, which would leave these prefixes to keyed nodes. */
static void large_table_changes_shape_with_its_routes(void **state)
{
	struct rig *rig = *state;
	rig_load(rig, (struct style){LAYOUT_SCATTERED, VALUES_BYTE, false}, 17000);
	for (size_t step = 0; step < 60000; step++) {
		struct fib_route r =
			draw_route(rig, (struct style){LAYOUT_VIEW, VALUES_BYTE, false});
		rig_apply_unchecked(rig, FIB_OP_ADD, &r);
	}
	check_all(rig);
	const uint64_t grown = levels_of(rig);
	size_t count;
	struct fib_route *routes = model_list(&rig->model, &(struct fib_cursor){0}, &count);
	rig_reopen(rig);
	assert_int_equal(fib_add_bulk(rig->table, routes, count, NULL), 0);
	assert_in_range(grown + 1, levels_of(rig), levels_of(rig) + 2);
	free(routes);
}

static uint64_t index_bytes(const struct fib_table *t)
{
	struct fib_memory memory;
	assert_int_equal(fib_read_memory(t, &memory), 0);
	return memory.index + memory.retired;
}

/* Return: the bytes of the index before the add that began to build a second one. */
static uint64_t grow_until_renewal(struct rig *rig)
{
	enum { TOO_MANY_FOR_ONE_CHANGE = 40000, MOST = 300000 };
	const struct fib_prefix block = prefix_of(rig_pick(rig, "16.0.0.0/4", "2000::/12"));
	struct fib_memory before = {0}, now = {0};
	for (uint32_t i = 0; i < TOO_MANY_FOR_ONE_CHANGE || now.index < before.index * 3 / 2; i++) {
		struct fib_route r = nth_route(&block, block.len + 20U, i * 40503 % (1U << 20), 1);
		assert_in_range(i, 0, MOST);
		assert_int_equal(fib_add(rig->table, &r), 0);
		before = now;
		assert_int_equal(fib_read_memory(rig->table, &now), 0);
	}
	return before.index;
}

static void quiet_table_keeps_no_second_index(void **state)
{
	enum { PATIENCE_MS = 60000 };
	struct rig *rig = *state;
	for (int is_own = 0; is_own < 2; is_own++) {
		rig->opts.allocator = is_own ? &rig->allocator.allocator : NULL;
		rig_reopen(rig);
		const uint64_t limit = grow_until_renewal(rig) * 5 / 4;
		for (int waited_ms = 0;
		     is_own ? fib_reclaim(rig->table) : index_bytes(rig->table) > limit;
		     waited_ms++) {
			assert_true(waited_ms < PATIENCE_MS);
			usleep(1000);
		}
		assert_in_range(index_bytes(rig->table), 1, limit);
		check_invariants(rig->table);
	}
}

DEFINE_GROUP(renewal, RIG_TEST(no_change_plans_a_large_table_whole),
	     RIG_TEST(large_table_matches_the_model_while_it_is_renewed),
	     RIG_TEST(large_table_changes_shape_with_its_routes),
	     RIG_TEST(quiet_table_keeps_no_second_index));
