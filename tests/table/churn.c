/* SPDX-License-Identifier: MIT */
/* Random changes that take a table through each of its forms, and from any form to any other. */
#include "table/suite.h"

static void reopen_with_any_options(struct rig *rig)
{
	rig->opts.release = rng_one_in(&rig->rng, 2) ? rig_release : NULL;
	rig->opts.allocator = rng_one_in(&rig->rng, 4) ? NULL : &rig->allocator.allocator;
	rig->opts.sources = (enum fib_sources)rng_below(&rig->rng, 2);
	rig_reopen(rig);
}

/* Change routes one by one until there are @size, with a full check at each doubling or halving. */
static void resize(struct rig *rig, struct style style, size_t size)
{
	size_t checked = rig->model.count;
	while (rig->model.count != size) {
		struct fib_change change = draw_change(rig, style, size);
		rig_apply_unchecked(rig, change.op, &change.route);
		if (rng_below(&rig->rng, (uint32_t)rig->model.count) < 200)
			check_around(rig, &change.route);
		if (rig->model.count > 2 * checked + 8 || 2 * rig->model.count + 8 < checked) {
			check_all(rig);
			checked = rig->model.count;
		}
	}
	check_all(rig);
}

static void tiny_tables_hold_after_every_change(void **state)
{
	struct rig *rig = *state;
	for (int round = 0; round < 60; round++) {
		struct style style = draw_style(rig);
		size_t size = rng_between(&rig->rng, 1, 12);
		if (round % 2)
			style.layout = LAYOUT_NESTED;
		reopen_with_any_options(rig);
		for (int step = 0; step < 40; step++) {
			rig_churn(rig, style, size, 1);
			check_all(rig);
		}
	}
}

static void every_layout_grows_and_drains_with_every_kind_of_next_hop(void **state)
{
	struct rig *rig = *state;
	for (enum layout layout = 0; layout < LAYOUTS; layout++) {
		for (enum values values = 0; values < VALUE_KINDS; values++) {
			struct style style = {layout, values, false};
			reopen_with_any_options(rig);
			resize(rig, style, rng_between(&rig->rng, 20, 300));
			resize(rig, style, 0);
		}
	}
}

static void large_table_grows_and_drains_route_by_route(void **state)
{
	struct rig *rig = *state;
	struct style style = {LAYOUT_VIEW, VALUES_BYTE, false};
	resize(rig, style, 8000);
	style = (struct style){LAYOUT_MIXED, VALUES_MANY_LARGE, false};
	resize(rig, style, 20000);
	rig_churn(rig, (struct style){LAYOUT_NESTED, VALUES_ANY, true}, 20000, 1000);
	resize(rig, style, 0);
}

static void next_hops_change_from_any_kind_to_any_other(void **state)
{
	struct rig *rig = *state;
	for (int pair = 0; pair < VALUE_KINDS * VALUE_KINDS; pair++) {
		enum values from = (enum values)(pair / VALUE_KINDS);
		enum values to = (enum values)(pair % VALUE_KINDS);
		reopen_with_any_options(rig);
		rig_load(rig, (struct style){LAYOUT_MIXED, from, false}, 300);
		for (int i = 0; i < 400; i++) {
			struct fib_route r = rig_any_route(rig);
			r.nexthop = draw_nexthop(rig, to);
			rig_apply_unchecked(rig, FIB_OP_REPLACE, &r);
			if (i < 10)
				check_around(rig, &r);
		}
		check_all(rig);
	}
}

/* A dictionary must forget the values that have gone, or outgrow its slots, without harm. */
static void few_routes_go_through_endless_next_hops(void **state)
{
	struct rig *rig = *state;
	rig_load(rig, (struct style){LAYOUT_MIXED, VALUES_FEW_LARGE, false}, 100);
	uint64_t before = rig_settled_bytes(rig);
	for (int i = 0; i < 70000; i++) {
		struct fib_route r = rig_any_route(rig);
		r.nexthop = draw_nexthop(rig, VALUES_ANY);
		rig_apply_unchecked(rig, FIB_OP_REPLACE, &r);
		if (i % 64 == 0)
			check_around(rig, &r);
	}
	check_all(rig);
	assert_in_range(rig_settled_bytes(rig), 0, 4 * before + 65536);
}

static void short_prefixes_come_and_go_over_a_full_table(void **state)
{
	struct rig *rig = *state;
	rig_load(rig, (struct style){LAYOUT_MIXED, VALUES_SHORT, false}, 5000);
	for (int i = 0; i < 600; i++) {
		struct fib_route inner = rig_any_route(rig);
		struct fib_route r = nth_route(&inner.dst, rng_below(&rig->rng, 9), 0,
					       draw_nexthop(rig, VALUES_SHORT));
		bool removes = model_find(&rig->model, &r) && !rng_one_in(&rig->rng, 3);
		rig_apply(rig, removes ? FIB_OP_REMOVE : FIB_OP_REPLACE, &r);
		check_around(rig, &inner);
	}
	check_all(rig);
}

static void apply_random_changes(struct rig *rig, struct style style, size_t size)
{
	struct fib_change changes[200];
	size_t n = rng_below(&rig->rng, ARRAY_SIZE(changes));
	for (size_t i = 0; i < n; i++) {
		changes[i] = draw_change(rig, style, size);
		/* Changes to one key must be made in order. */
		if (i && rng_one_in(&rig->rng, 4))
			changes[i].route = changes[rng_below(&rig->rng, (uint32_t)i)].route;
	}
	rig_apply_many(rig, changes, n);
}

static void any_sequence_of_styles_and_calls_matches_the_model(void **state)
{
	struct rig *rig = *state;
	for (int phase = 0; phase < 80; phase++) {
		struct style style = draw_style(rig);
		size_t size = rng_below(&rig->rng, 1U << rng_between(&rig->rng, 2, 11));
		switch (rng_below(&rig->rng, 12)) {
		case 0:
			reopen_with_any_options(rig);
			break;
		case 1:
			rig_flush(rig);
			break;
		case 2:
			rig_sweep(rig);
			rig_mark_stale(rig);
			break;
		case 3:
		case 4:
		case 5:
			rig_load(rig, style, size);
			break;
		case 6:
		case 7:
			apply_random_changes(rig, style, size);
			break;
		default:
			resize(rig, style, size);
		}
		rig_churn(rig, style, size, 20);
		check_all(rig);
	}
}

DEFINE_GROUP(churn, RIG_TEST(tiny_tables_hold_after_every_change),
	     RIG_TEST(every_layout_grows_and_drains_with_every_kind_of_next_hop),
	     RIG_TEST(large_table_grows_and_drains_route_by_route),
	     RIG_TEST(next_hops_change_from_any_kind_to_any_other),
	     RIG_TEST(few_routes_go_through_endless_next_hops),
	     RIG_TEST(short_prefixes_come_and_go_over_a_full_table),
	     RIG_TEST(any_sequence_of_styles_and_calls_matches_the_model));
