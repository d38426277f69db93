/* SPDX-License-Identifier: MIT */
/* The tables' own count of their bytes, against jemalloc's count of the arena that they are in. */
#include <libfib/jemalloc.h>

#include "table/draw.h"

static size_t allocated(const struct fib_arena *arena)
{
	size_t bytes;
	assert_int_equal(fib_arena_allocated(arena, &bytes), 0);
	return bytes;
}

static struct rig *rig_in(const struct fib_arena *arena, int family, enum fib_engine engine)
{
	struct rig *rig =
		rig_create(&(struct fib_opts){.family = family, .engine = engine}, engine);
	rig->opts.allocator = &arena->allocator;
	rig_reopen(rig);
	return rig;
}

static void assert_agreement(const struct fib_arena *arena, uint64_t counted)
{
	size_t bytes = allocated(arena);
	assert_in_range(counted, bytes - bytes / 20, bytes);
}

static void totals_agree_with_the_arena_within_5_percent(void **state)
{
	(void)state;
	const struct style view = {LAYOUT_VIEW, VALUES_SHORT, false};
	struct fib_arena arena;
	assert_int_equal(fib_arena_create(&arena), 0);
	for (int i = 0; i < 6; i++) {
		struct rig *rig =
			rig_in(&arena, i % 2 ? AF_INET6 : AF_INET, (enum fib_engine)(1 + i / 2));
		for (size_t n = 1; n <= 50000; n *= 3) {
			rig_load(rig, view, n - rig->model.count);
			assert_agreement(&arena, rig_settled_bytes(rig));
		}
		rig_churn(rig, (struct style){LAYOUT_MIXED, VALUES_ANY, true}, 0, 3000);
		assert_agreement(&arena, rig_settled_bytes(rig));
		rig_destroy(rig);
		assert_int_equal(allocated(&arena), 0);
	}
	assert_int_equal(fib_arena_destroy(&arena), 0);
}

static void tables_share_an_arena_and_arenas_stay_apart(void **state)
{
	(void)state;
	struct fib_arena shared, other;
	assert_int_equal(fib_arena_create(&shared), 0);
	assert_int_equal(fib_arena_create(&other), 0);
	struct rig *a = rig_in(&shared, AF_INET, FIB_ENGINE_FLAT);
	struct rig *b = rig_in(&shared, AF_INET6, FIB_ENGINE_RADIX);
	rig_load(a, draw_style(a), 10000);
	rig_load(b, draw_style(b), 10000);
	assert_agreement(&shared, rig_settled_bytes(a) + rig_settled_bytes(b));
	assert_int_equal(allocated(&other), 0);
	rig_destroy(a);
	rig_destroy(b);
	assert_int_equal(fib_arena_destroy(&shared), 0);
	assert_int_equal(fib_arena_destroy(&other), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(totals_agree_with_the_arena_within_5_percent),
		cmocka_unit_test(tables_share_an_arena_and_arenas_stay_apart),
	};
	return RUN_TESTS(tests);
}
