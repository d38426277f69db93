/* SPDX-License-Identifier: MIT */
/*
 * Every allocation fails in turn. The rig takes -ENOMEM only when the allocator did refuse, and
 * never from a removal. A call may also succeed without an optional allocation, such as a resize.
 * Either way the table must agree with the model, and leak nothing.
 */
#include "table/suite.h"

typedef void scenario_fn(struct rig *rig, struct style style);

/* Run @scenario on a new table for each allocation that it makes: refusing that one, then all. */
static void fail_each_allocation(struct rig *rig, struct style style, scenario_fn *scenario)
{
	const struct rng start = rig->rng;
	size_t refusals = 1, step = 0;
	for (; refusals; step++) {
		rig->rng = start;
		rig_reopen(rig);
		/* Inside a read section nothing is freed, so every run allocates alike. */
		fib_read_lock(rig->table);
		if (step % 2)
			test_allocator_fail_from(&rig->allocator, step / 2);
		else
			test_allocator_fail_once(&rig->allocator, step / 2);
		scenario(rig, style);
		refusals = test_allocator_heal(&rig->allocator);
		fib_read_unlock(rig->table);
		check_all(rig);
		rig_churn(rig, style, rig->model.count, 10);
		check_invariants(rig->table);
	}
	assert_true(step > 1);
}

static void creation_fails_cleanly_at_each_step(void **state)
{
	struct rig *rig = *state;
	size_t live_bytes = rig->allocator.live_bytes, step = 0;
	for (int error = -ENOMEM; error; step++) {
		struct fib_table *t = NULL;
		test_allocator_fail_once(&rig->allocator, step);
		error = fib_create(&t, &rig->opts);
		assert_int_equal(error, test_allocator_heal(&rig->allocator) ? -ENOMEM : 0);
		fib_destroy(t);
		assert_int_equal(rig->allocator.live_bytes, live_bytes);
	}
	assert_true(step > 1);
}

static void add_half_subnet(struct rig *rig, struct style style)
{
	(void)style;
	struct fib_route outer = route_of(rig_pick(rig, "10.0.0.0/8", "2001:db8::/32"), 1);
	struct fib_route inner = route_of(rig_pick(rig, "10.1.2.128/25", "2001:db8:1::80/121"), 2);
	uint32_t expected = rig_apply(rig, FIB_OP_ADD, &outer) ? FIB_MISS : 1;
	if (rig_apply(rig, FIB_OP_ADD, &inner) == 0)
		expected = 2;
	check_answer(rig, rig_pick(rig, "10.1.2.129", "2001:db8:1::81"), expected);
}

static void failed_add_leaves_the_covering_route(void **state)
{
	fail_each_allocation(*state, (struct style){0}, add_half_subnet);
}

/* Starting with tiny next hops makes the index widen on the way. */
static void grow_and_shrink(struct rig *rig, struct style style)
{
	for (int step = 0; step < 240; step++) {
		struct style now = {style.layout, step < 60 ? VALUES_TINY : style.values,
				    style.sources};
		size_t failures = rig->allocator.failures;
		struct fib_change change = draw_change(rig, now, step < 170 ? SIZE_MAX : 0);
		rig_apply_unchecked(rig, change.op, &change.route);
		if (rig->allocator.failures > failures)
			check_around(rig, &change.route);
	}
}

static void load_and_apply(struct rig *rig, struct style style)
{
	const size_t sizes[] = {40, 3, 120};
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct style now = {style.layout, i ? style.values : VALUES_TINY, style.sources};
		struct fib_route *routes = draw_new_routes(rig, now, sizes[i]);
		rig_add_bulk(rig, routes, sizes[i]);
		check_around(rig, &routes[0]);
		check_invariants(rig->table);
		free(routes);
	}
	struct fib_change changes[40];
	for (size_t i = 0; i < ARRAY_SIZE(changes); i++)
		changes[i] = draw_change(rig, style, SIZE_MAX);
	rig_apply_many(rig, changes, ARRAY_SIZE(changes));
}

static void fail_in_each_style(struct rig *rig, scenario_fn *scenario)
{
	const struct style styles[] = {
		{LAYOUT_MIXED, VALUES_ANY, true},
		{LAYOUT_DENSE, VALUES_SHORT, false},
		{LAYOUT_SCATTERED, VALUES_FEW_LARGE, false},
		{LAYOUT_HOSTS, VALUES_MANY_LARGE, false},
	};
	for (size_t i = 0; i < ARRAY_SIZE(styles); i++) {
		rig->opts.release = i % 2 ? NULL : rig_release;
		fail_each_allocation(rig, styles[i], scenario);
	}
}

static void single_changes_survive_a_failure_at_each_step(void **state)
{
	fail_in_each_style(*state, grow_and_shrink);
}

static void bulk_changes_survive_a_failure_at_each_step(void **state)
{
	fail_in_each_style(*state, load_and_apply);
}

/* Large tables have allocations that small ones lack: each change gets a few, and then none. */
static void large_table_grows_though_each_change_first_fails(void **state)
{
	struct rig *rig = *state;
	for (size_t step = 0; step < 20000; step++) {
		struct style style = {LAYOUT_MIXED, (enum values)(step / 3000), step > 15000};
		struct fib_change change = draw_change(rig, style, SIZE_MAX);
		int result = -ENOMEM;
		for (size_t allowed = 0; result == -ENOMEM; allowed++) {
			test_allocator_fail_from(&rig->allocator, allowed);
			result = rig_apply_unchecked(rig, change.op, &change.route);
			if (test_allocator_heal(&rig->allocator))
				check_around(rig, &change.route);
		}
	}
	check_all(rig);
}

static void routes_can_be_removed_with_no_memory_at_all(void **state)
{
	struct rig *rig = *state;
	for (int round = 0; round < 3 * LAYOUTS; round++) {
		struct style style = draw_style(rig);
		style.layout = (enum layout)(round % LAYOUTS);
		rig->opts.release = round % 2 ? rig_release : NULL;
		rig_reopen(rig);
		rig_load(rig, style, 1500);
		rig_mark_stale(rig);
		rig_load(rig, style, 100);
		test_allocator_fail_from(&rig->allocator, 0);
		/* The section keeps what is removed from being reused, and the adds use up the
		 * rest. */
		fib_read_lock(rig->table);
		rig_churn(rig, style, SIZE_MAX, 300);
		while (rig->model.count > (round % 3 ? 1000 : 0)) {
			struct fib_route r = rig_any_route(rig);
			rig_apply_unchecked(rig, FIB_OP_REMOVE, &r);
			if (rig->model.count % 8 == 0)
				check_around(rig, &r);
		}
		if (round % 3 == 1)
			rig_flush(rig);
		rig_sweep(rig);
		fib_read_unlock(rig->table);
		assert_int_equal(fib_barrier(rig->table), 0);
		test_allocator_heal(&rig->allocator);
		check_all(rig);
		rig_churn(rig, style, 200, 100);
		check_all(rig);
	}
}

static int count_routes(void *ctx, const struct fib_vertex *vertex)
{
	*(size_t *)ctx += vertex->route_count;
	return 0;
}

static void visit_is_complete_or_reports_the_failure(void **state)
{
	struct rig *rig = *state;
	rig_load(rig, (struct style){LAYOUT_NESTED, VALUES_BYTE, true}, 500);
	size_t refusals = 1;
	for (size_t step = 0; refusals; step++) {
		size_t routes = 0;
		test_allocator_fail_once(&rig->allocator, step);
		int result = fib_visit(rig->table, count_routes, &routes);
		refusals = test_allocator_heal(&rig->allocator);
		assert_int_equal(result, refusals ? -ENOMEM : 0);
		assert_true(refusals || routes == 500);
	}
	check_all(rig);
}

DEFINE_GROUP(no_memory, RIG_TEST(creation_fails_cleanly_at_each_step),
	     RIG_TEST(failed_add_leaves_the_covering_route),
	     RIG_TEST(single_changes_survive_a_failure_at_each_step),
	     RIG_TEST(bulk_changes_survive_a_failure_at_each_step),
	     RIG_TEST(large_table_grows_though_each_change_first_fails),
	     RIG_TEST(routes_can_be_removed_with_no_memory_at_all),
	     RIG_TEST(visit_is_complete_or_reports_the_failure));
