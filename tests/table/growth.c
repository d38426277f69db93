/* SPDX-License-Identifier: MIT */
/*
 * Memory and work follow the routes. Work is counted in bytes allocated, since whatever plans or
 * copies a table allocates in proportion to it.
 */
#include <unistd.h>

#include "table/suite.h"

enum order { ASCENDING, DESCENDING, SHUFFLED, ORDERS };

static struct fib_route subscriber(const struct rig *rig, uint32_t i, uint32_t nexthop)
{
	const struct fib_prefix block = prefix_of(rig_pick(rig, "10.0.0.0/8", "2001:db8::/64"));
	return nth_route(&block, rig->width, i, nexthop);
}

static struct fib_memory memory_of(const struct fib_table *t)
{
	struct fib_memory memory;
	assert_int_equal(fib_read_memory(t, &memory), 0);
	return memory;
}

/* A barrier stands in for each grace period, so that a busy machine does not raise the peak. */
static void peak_is_near_the_final_size_in_any_order(void **state)
{
	/* Just past a power of two, where a trie resizes most. */
	enum { BITS = 17, COUNT = (1 << BITS) + 10, ADDS_PER_PERIOD = 8192 };
	struct rig *rig = *state;
	for (enum order order = 0; order < ORDERS; order++) {
		rig_reopen(rig);
		rig->allocator.peak_bytes = 0;
		for (uint32_t i = 0; i < COUNT; i++) {
			uint32_t n = order == DESCENDING ? (2U << BITS) - 1 - i : i;
			n = order == SHUFFLED && i < 1U << BITS ? i * 40503 % (1U << BITS) : n;
			struct fib_route r = subscriber(rig, n, i % 6);
			assert_int_equal(fib_add(rig->table, &r), 0);
			if (i % ADDS_PER_PERIOD == ADDS_PER_PERIOD / 2)
				assert_int_equal(fib_barrier(rig->table), 0);
		}
		assert_in_range(rig->allocator.peak_bytes, 0, rig_settled_bytes(rig) * 5 / 2);
	}
}

static void fresh_next_hops_cost_a_constant_each(void **state)
{
	enum { BYTES_PER_REPLACE = 512 };
	struct rig *rig = *state;
	const uint32_t counts[] = {253, 254, 255, 256, 65533, 65534, 65535, 65536};
	for (size_t c = 0; c < 2 * ARRAY_SIZE(counts); c++) {
		const uint32_t count = counts[c / 2], replaces = count + 20000;
		uint32_t id = c % 2 ? 0xf0000000 : 0;
		struct fib_route *routes = calloc(count, sizeof(*routes));
		assert_non_null(routes);
		for (uint32_t i = 0; i < count; i++)
			routes[i] = subscriber(rig, i, id++);
		rig_reopen(rig);
		assert_int_equal(fib_add_bulk(rig->table, routes, count, NULL), 0);
		const size_t before = rig->allocator.allocated_bytes;
		for (uint32_t i = 0; i < replaces; i++) {
			routes[i % count].nexthop = id++;
			assert_int_equal(fib_replace(rig->table, &routes[i % count]), 0);
		}
		assert_in_range(rig->allocator.allocated_bytes - before, 0,
				replaces * BYTES_PER_REPLACE);
		assert_in_range(rig_settled_bytes(rig), 0, count * 256 + 16384);
		for (uint32_t i = 0; i < count; i++)
			assert_int_equal(lookup(rig->table, &routes[i].dst), routes[i].nexthop);
		free(routes);
	}
}

static void last_codes_of_a_width_take_few_moves(void **state)
{
	enum { LOADED = 64000, COUNT = 66000 };
	struct rig *rig = *state;
	struct fib_route *routes = calloc(COUNT, sizeof(*routes));
	size_t moves = 0;
	assert_non_null(routes);
	for (uint32_t i = 0; i < COUNT; i++)
		routes[i] = subscriber(rig, i, i);
	assert_int_equal(fib_add_bulk(rig->table, routes, LOADED, NULL), 0);
	for (uint32_t i = LOADED; i < COUNT; i++) {
		const size_t before = rig->allocator.allocated_bytes;
		const uint64_t index = memory_of(rig->table).index;
		assert_int_equal(fib_add(rig->table, &routes[i]), 0);
		moves += index && rig->allocator.allocated_bytes - before > index / 2;
	}
	assert_in_range(moves, 0, 3);
	for (uint32_t i = 0; i < COUNT; i++)
		assert_int_equal(lookup(rig->table, &routes[i].dst), i);
	free(routes);
}

static void cover_of_many_hosts_flaps_without_a_new_index(void **state)
{
	struct rig *rig = *state;
	struct fib_route cover = route_of(rig_pick(rig, "0.0.0.0/1", "::/1"), 1);
	rig_load(rig, (struct style){LAYOUT_HOSTS, VALUES_TINY, false}, 20000);
	const size_t before = rig->allocator.allocated_bytes;
	for (int round = 0; round < 10; round++) {
		assert_int_equal(rig_apply(rig, FIB_OP_ADD, &cover), 0);
		assert_int_equal(rig_apply(rig, FIB_OP_REMOVE, &cover), 0);
	}
	/* At most a chunk more for the pool. */
	assert_in_range(rig->allocator.allocated_bytes - before, 0,
			memory_of(rig->table).total / 5);
	check_all(rig);
}

static struct fib_route draw_crowded(struct rig *rig)
{
	const char *texts[2][4] = {
		{"10.0.0.0/24", "10.0.0.0/16", "10.0.0.0/8", "10.0.0.0/16"},
		{"fe80::/64", "fe80::/10", "fe80::/64 from 3fff::/20", "fe80::/64 from 3fff::/32"}};
	struct fib_route r = route_of(texts[rig->width == 128][rng_below(&rig->rng, 4)],
				      draw_nexthop(rig, VALUES_BYTE));
	r.metric = rng_one_in(&rig->rng, 2) ? rng_below(&rig->rng, 120)
					    : UINT32_MAX - rng_below(&rig->rng, 120);
	return r;
}

static void long_runs_of_metrics_match_the_model(void **state)
{
	struct rig *rig = *state;
	for (int step = 0; step < 12000; step++) {
		struct fib_route r = draw_crowded(rig);
		const bool adds = rng_below(&rig->rng, 12000) >= (uint32_t)step;
		rig_apply_unchecked(rig, adds ? (enum fib_op)(step % 2) : FIB_OP_REMOVE, &r);
		if (step % 16 == 0)
			check_around(rig, &r);
		if (step % 2000 == 0)
			check_all(rig);
	}
}

/* Were any of these steps linear in the run, the test would take hours. */
static void half_a_million_metrics_of_one_prefix_come_and_go(void **state)
{
	enum { COUNT = 500000 };
	struct rig *rig = *state;
	struct fib_route *routes = calloc(COUNT, sizeof(*routes));
	struct fib_route cover = route_of(rig_pick(rig, "10.0.0.0/8", "fe80::/10"), COUNT);
	const struct fib_prefix beside = prefix_of(rig_pick(rig, "10.0.1.0", "fe80:1::"));
	struct fib_cursor cursor = {0};
	assert_non_null(routes);
	for (uint32_t i = 0; i < COUNT; i++) {
		routes[i] = route_of(rig_pick(rig, "10.0.0.0/24", "fe80::/64"), i);
		routes[i].metric = i;
	}
	assert_int_equal(fib_add_bulk(rig->table, routes, COUNT / 2, NULL), 0);
	assert_int_equal(fib_add(rig->table, &cover), 0);
	for (uint32_t i = COUNT / 2; i < COUNT; i++)
		assert_int_equal(fib_add(rig->table, &routes[i]), 0);
	check_invariants(rig->table);
	for (uint32_t i = 0; i <= COUNT; i++) {
		struct fib_route got;
		assert_int_equal(fib_list(rig->table, &cursor, &got, 1), 1);
		assert_int_equal(got.nexthop, i ? i - 1 : COUNT);
		assert_int_equal(lookup(rig->table, &beside), COUNT);
	}
	for (uint32_t i = COUNT; i-- > 0;)
		assert_int_equal(fib_remove(rig->table, &routes[i]), 0);
	assert_int_equal(fib_remove(rig->table, &cover), 0);
	free(routes);
}

/* These are on the default allocator, and get no call that would free anything. */
static void quiet_tables_keep_no_garbage(void **state)
{
	enum { TABLES = 20, ROUTES = 500, PATIENCE_MS = 60000 };
	struct rig *rig = *state;
	struct fib_opts opts = rig->opts;
	struct fib_table *tables[TABLES];
	uint64_t total = 0;
	opts.allocator = NULL;
	for (size_t i = 0; i < TABLES; i++) {
		struct fib_route *routes = draw_new_routes(
			rig, (struct style){LAYOUT_VIEW, VALUES_BYTE, false}, ROUTES);
		opts.release = i % 2 ? rig_release : NULL;
		assert_int_equal(fib_create(&tables[i], &opts), 0);
		for (size_t j = 0; j < ROUTES; j++)
			assert_int_equal(fib_add(tables[i], &routes[j]), 0);
		free(routes);
	}
	for (size_t i = 0; i < TABLES; i++) {
		for (int waited_ms = 0; memory_of(tables[i]).retired; waited_ms++) {
			assert_true(waited_ms < PATIENCE_MS);
			usleep(1000);
		}
		total += memory_of(tables[i]).total;
		fib_destroy(tables[i]);
	}
	assert_in_range(total, 1, TABLES * (ROUTES * 256 + 16384));
}

static void hook_and_callers_allocator_wait_for_a_call(void **state)
{
	struct rig *rig = *state;
	for (int is_own = 0; is_own < 2; is_own++) {
		rig->opts.allocator = is_own ? &rig->allocator.allocator : NULL;
		rig->opts.release = rig_release;
		rig_reopen(rig);
		fib_read_lock(rig->table);
		rig_churn(rig, (struct style){LAYOUT_MIXED, VALUES_BYTE, true}, 200, 1000);
		fib_read_unlock(rig->table);
		const size_t blocks = rig->allocator.live_blocks;
		usleep(50000);
		assert_int_equal(rig->releases, 0);
		assert_int_equal(rig->allocator.live_blocks, blocks);
		assert_int_equal(fib_barrier(rig->table), 0);
		assert_int_equal(rig->released_digest, rig->model.dropped_digest);
		check_all(rig);
	}
}

DEFINE_GROUP(growth, RIG_TEST(peak_is_near_the_final_size_in_any_order),
	     RIG_TEST(fresh_next_hops_cost_a_constant_each),
	     RIG_TEST(last_codes_of_a_width_take_few_moves),
	     RIG_TEST(cover_of_many_hosts_flaps_without_a_new_index),
	     RIG_TEST(long_runs_of_metrics_match_the_model),
	     RIG_TEST(half_a_million_metrics_of_one_prefix_come_and_go),
	     RIG_TEST(quiet_tables_keep_no_garbage),
	     RIG_TEST(hook_and_callers_allocator_wait_for_a_call));
