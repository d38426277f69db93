/* SPDX-License-Identifier: MIT */
/* What is particular to readers and to bursts across tables. check.c compares their answers too. */
#include <string.h>

#include <libfib/reader.h>

#include "table/suite.h"

static uint32_t ask(const struct fib_reader *reader, const struct fib_prefix *dst)
{
	return dst->family == AF_INET ? fib_reader_lookup4(reader, dst->addr.v4)
				      : fib_reader_lookup6(reader, &dst->addr.v6);
}

static void reader_is_a_read_section(void **state)
{
	struct rig *rig = *state;
	struct fib_reader outer = fib_reader_begin(rig->table);
	struct fib_reader inner = fib_reader_begin(rig->table);
	fib_reader_end(&inner);
	assert_int_equal(fib_barrier(rig->table), -EDEADLK);
	fib_reader_end(&outer);
	assert_int_equal(fib_barrier(rig->table), 0);
}

static void reader_misses_in_the_other_family(void **state)
{
	struct rig *rig = *state;
	const struct fib_prefix other = prefix_of(rig_pick(rig, "2001:db8::1", "32.1.13.184"));
	rig_add(rig, rig_pick(rig, "0.0.0.0/0", "::/0"), 1);
	rig_add(rig, rig_pick(rig, "32.1.13.184/32", "2001:db8::/32"), 2);
	struct fib_reader reader = fib_reader_begin(rig->table);
	assert_int_equal(ask(&reader, &other), FIB_MISS);
	fib_reader_end(&reader);
}

static void unknown_layout_gets_no_index(void **state)
{
	struct rig *rig = *state;
	rig_add(rig, rig_pick(rig, "192.0.2.0/24", "2001:db8::/32"), 1);
	assert_null(fib_index_enter(rig->table, FIB_INDEX_LAYOUT + 1));
	assert_int_equal(fib_barrier(rig->table), -EDEADLK);
	fib_read_unlock(rig->table);
}

/* The index moves, widens and is rebuilt under it. The test allocator fills what it frees. */
static void old_reader_gives_answers_that_were_true(void **state)
{
	enum { WATCHES = 16, STEPS = 600 };
	struct rig *rig = *state;
	static uint32_t history[WATCHES][STEPS + 1];
	struct fib_prefix watches[WATCHES];
	for (enum layout layout = 0; layout < LAYOUTS; layout++) {
		rig_reopen(rig);
		rig_load(rig, (struct style){layout, VALUES_TINY, false}, 40);
		for (size_t i = 0; i < WATCHES; i++) {
			watches[i] = rig_any_route(rig).dst;
			watches[i] = prefix_random_in(&rig->rng, &watches[i], rig->width);
		}
		struct fib_reader reader = fib_reader_begin(rig->table);
		size_t untrue = 0;
		for (size_t step = 0; step <= STEPS; step++) {
			for (size_t i = 0; i < WATCHES; i++) {
				const uint32_t got = ask(&reader, &watches[i]);
				size_t since = 0;
				history[i][step] = model_lookup(&rig->model, &watches[i], NULL);
				while (since <= step && history[i][since] != got)
					since++;
				untrue += since > step;
			}
			struct fib_change change = draw_change(
				rig,
				(struct style){layout, step < 200 ? VALUES_TINY : VALUES_ANY, true},
				step < 400 ? 60 : 300);
			rig_apply_unchecked(rig, change.op, &change.route);
		}
		fib_reader_end(&reader);
		assert_int_equal(untrue, 0);
	}
}

enum { TABLES = 9, LONGEST_BURST = 200 };

/* Of the rigs, the last has no routes and the one before is of the other family. */
static void check_burst(struct rig *rig, struct rig *const *rigs, size_t n)
{
	const size_t key_size = rig->width / 8;
	const struct fib_table **tables = guarded_alloc(n * sizeof(void *));
	char *keys = guarded_alloc(n * key_size + 1);
	uint32_t *out = guarded_alloc(n * sizeof(*out));
	uint32_t expected[LONGEST_BURST];
	for (size_t i = 0; i < n; i++) {
		const uint32_t pick = rng_below(&rig->rng, TABLES + 2);
		struct fib_prefix dst = rig_any_route(rigs[pick % (TABLES - 2)]).dst;
		dst = prefix_random_in(&rig->rng, &dst, rig->width);
		memcpy(keys + i * key_size, &dst.addr, key_size);
		tables[i] = pick < TABLES ? rigs[pick]->table : NULL;
		expected[i] =
			pick < TABLES - 2 ? model_lookup(&rigs[pick]->model, &dst, NULL) : FIB_MISS;
	}
	if (rig->width == 32)
		fib_lookup4_tables(tables, (void *)keys, out, n);
	else
		fib_lookup6_tables(tables, (void *)keys, out, n);
	for (size_t i = 0; i < n; i++)
		assert_int_equal(out[i], expected[i]);
	guarded_free(out, n * sizeof(*out));
	guarded_free(keys, n * key_size + 1);
	guarded_free(tables, n * sizeof(void *));
}

static void burst_answers_each_address_from_its_own_table(void **state)
{
	struct rig *rig = *state;
	struct rig *rigs[TABLES];
	for (size_t i = 0; i < TABLES; i++) {
		struct fib_opts opts = {.family = rig->opts.family, .engine = rig->opts.engine};
		opts.engine = i == 1 ? FIB_ENGINE_FLAT : opts.engine;
		opts.engine = i == 2 ? FIB_ENGINE_RADIX : opts.engine;
		if (i == TABLES - 2)
			opts.family = AF_INET + AF_INET6 - opts.family;
		rigs[i] = rig_create(&opts, i);
		if (i < TABLES - 1)
			rig_load(rigs[i],
				 (struct style){(enum layout)(i % LAYOUTS),
						(enum values)(i % VALUE_KINDS), i % 3 == 0},
				 (size_t)3000 >> i);
	}
	for (size_t n = 0; n <= LONGEST_BURST; n++)
		check_burst(rig, rigs, n);
	assert_int_equal(fib_barrier(rig->table), 0);
	for (size_t i = 0; i < TABLES; i++)
		rig_destroy(rigs[i]);
}

DEFINE_GROUP(inline, RIG_TEST(reader_is_a_read_section),
	     RIG_TEST(reader_misses_in_the_other_family), RIG_TEST(unknown_layout_gets_no_index),
	     RIG_TEST(old_reader_gives_answers_that_were_true),
	     RIG_TEST(burst_answers_each_address_from_its_own_table));
