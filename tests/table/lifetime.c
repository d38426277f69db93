/* SPDX-License-Identifier: MIT */
/* How routes leave a table, and what then happens to their next hops and their memory. */
#include <unistd.h>

#include "table/suite.h"

static const struct style mixed = {LAYOUT_MIXED, VALUES_SHORT, true};

static void reopen_with_hook(struct rig *rig)
{
	rig->opts.release = rig_release;
	rig_reopen(rig);
}

static void assert_all_released(struct rig *rig)
{
	assert_int_equal(fib_barrier(rig->table), 0);
	assert_int_equal(fib_reclaim(rig->table), 0);
	assert_int_equal(rig->released_digest, rig->model.dropped_digest);
}

static void exactly_the_limit_fits_and_replacing_still_works(void **state)
{
	struct rig *rig = *state;
	rig->opts.max_routes = 100;
	rig_reopen(rig);
	struct fib_route *routes = draw_new_routes(rig, mixed, 101);
	assert_int_equal(rig_add_bulk(rig, routes, 101), -ENOSPC);
	assert_int_equal(rig_add_bulk(rig, routes, 99), 0);
	assert_int_equal(rig_add_bulk(rig, routes + 99, 2), -ENOSPC);
	assert_int_equal(rig_apply(rig, FIB_OP_ADD, &routes[99]), 0);
	assert_int_equal(rig_apply(rig, FIB_OP_ADD, &routes[100]), -ENOSPC);
	assert_int_equal(rig_apply(rig, FIB_OP_REPLACE, &routes[100]), -ENOSPC);
	routes[0].nexthop++;
	assert_int_equal(rig_apply(rig, FIB_OP_REPLACE, &routes[0]), 0);
	rig_churn(rig, mixed, 200, 1000);
	check_all(rig);
	free(routes);
}

static void sweep_removes_what_was_not_refreshed(void **state)
{
	struct rig *rig = *state;
	reopen_with_hook(rig);
	assert_int_equal(rig_sweep(rig), 0);
	for (int round = 0; round < 8; round++) {
		rig_load(rig, mixed, 400);
		assert_int_equal(rig_sweep(rig), 0);
		/* Marking again must not make stale routes fresh. */
		for (int marks = 0; marks <= round % 3; marks++) {
			rig_mark_stale(rig);
			rig_churn(rig, mixed, 400, 100);
		}
		for (int i = 0; i < 100; i++) {
			struct fib_route same = rig_any_route(rig);
			rig_apply(rig, FIB_OP_REPLACE, &same);
		}
		rig_load(rig, mixed, 20);
		check_all(rig);
		assert_true(rig_sweep(rig) > 0);
		check_all(rig);
	}
	assert_all_released(rig);
}

static void route_stays_stale_through_any_number_of_marks(void **state)
{
	struct rig *rig = *state;
	for (unsigned int marks = 1; marks <= 256; marks *= 2) {
		rig_load(rig, mixed, 3);
		for (unsigned int i = 0; i < marks; i++)
			rig_mark_stale(rig);
		assert_int_equal(rig_sweep(rig), 3);
	}
}

static void each_route_that_leaves_is_released_once(void **state)
{
	struct rig *rig = *state;
	reopen_with_hook(rig);
	rig_churn(rig, mixed, 300, 2000);
	assert_all_released(rig);
	rig_flush(rig);
	check_all(rig);
	assert_all_released(rig);
	/* The teardown checks these, which fib_destroy() releases. */
	rig_churn(rig, mixed, 300, 1000);
}

static void nothing_is_released_during_a_read_section(void **state)
{
	struct rig *rig = *state;
	reopen_with_hook(rig);
	rig_load(rig, mixed, 300);
	fib_read_lock(rig->table);
	fib_read_lock(rig->table);
	rig_churn(rig, mixed, 300, 500);
	fib_read_unlock(rig->table);
	rig_churn(rig, mixed, 300, 500);
	rig_flush(rig);
	struct fib_memory memory;
	size_t pending = fib_reclaim(rig->table);
	fib_read_memory(rig->table, &memory);
	int barrier = fib_barrier(rig->table);
	size_t releases = rig->releases;
	fib_read_unlock(rig->table);

	assert_int_equal(barrier, -EDEADLK);
	assert_int_equal(releases, 0);
	assert_true(pending > 0);
	assert_int_equal(memory.retired, pending);
	assert_all_released(rig);
}

static void reclaim_alone_drains_a_quiet_table(void **state)
{
	struct rig *rig = *state;
	reopen_with_hook(rig);
	rig_churn(rig, mixed, 100, 500);
	for (int waited_ms = 0; fib_reclaim(rig->table) > 0; waited_ms++) {
		assert_true(waited_ms < 60000);
		usleep(1000);
	}
	assert_int_equal(rig->released_digest, rig->model.dropped_digest);
}

/* What a table may keep for reuse once its routes are gone. */
#define KEPT_BYTES 16384

static void hosts_that_come_and_go_leave_no_memory_behind(void **state)
{
	struct rig *rig = *state;
	struct fib_route outer = route_of(rig_pick(rig, "192.0.2.0/24", "2001:db8::/120"), 1);
	rig_apply(rig, FIB_OP_ADD, &outer);
	uint64_t alone = rig_settled_bytes(rig);
	for (uint32_t i = 0; i < 1000 * 256; i++) {
		struct fib_route host = nth_route(&outer.dst, rig->width, i % 256, 2);
		assert_int_equal(fib_add(rig->table, &host), 0);
		assert_int_equal(fib_remove(rig->table, &host), 0);
	}
	assert_in_range(rig_settled_bytes(rig), 0, alone + KEPT_BYTES);
	check_all(rig);
}

static void outer_route_removed_first_leaks_nothing(void **state)
{
	struct rig *rig = *state;
	struct fib_route outer = route_of(rig_pick(rig, "10.0.0.0/8", "2001:db8::/32"), 1);
	struct fib_route inner = route_of(rig_pick(rig, "10.1.2.128/25", "2001:db8:1::/48"), 2);
	uint64_t empty = rig_settled_bytes(rig);
	for (int round = 0; round < 100000; round++) {
		assert_int_equal(fib_add(rig->table, &outer), 0);
		assert_int_equal(fib_add(rig->table, &inner), 0);
		assert_int_equal(fib_remove(rig->table, &outer), 0);
		assert_int_equal(fib_remove(rig->table, &inner), 0);
	}
	assert_in_range(rig_settled_bytes(rig), 0, empty + KEPT_BYTES);
	check_all(rig);
}

static void emptied_table_gives_its_memory_back(void **state)
{
	struct rig *rig = *state;
	uint64_t empty = rig_settled_bytes(rig);
	assert_in_range(empty, 1, 4096);
	for (int way = 0; way < 3; way++) {
		rig_load(rig, mixed, 10000);
		assert_true(rig_settled_bytes(rig) > 10000 * sizeof(uint64_t));
		rig_mark_stale(rig);
		while (way == 0 && rig->model.count) {
			struct fib_route r = rig_any_route(rig);
			rig_apply_unchecked(rig, FIB_OP_REMOVE, &r);
		}
		if (way == 1)
			rig_flush(rig);
		rig_sweep(rig);
		check_all(rig);
		assert_in_range(rig_settled_bytes(rig), 0, empty + KEPT_BYTES);
	}
}

DEFINE_GROUP(lifetime, RIG_TEST(exactly_the_limit_fits_and_replacing_still_works),
	     RIG_TEST(sweep_removes_what_was_not_refreshed),
	     RIG_TEST(route_stays_stale_through_any_number_of_marks),
	     RIG_TEST(each_route_that_leaves_is_released_once),
	     RIG_TEST(nothing_is_released_during_a_read_section),
	     RIG_TEST(reclaim_alone_drains_a_quiet_table),
	     RIG_TEST(hosts_that_come_and_go_leave_no_memory_behind),
	     RIG_TEST(outer_route_removed_first_leaks_nothing),
	     RIG_TEST(emptied_table_gives_its_memory_back));
