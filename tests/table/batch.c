/* SPDX-License-Identifier: MIT */
/* Batch lookups stay inside their arrays and the table's. Guard pages see what sanitizers miss. */
#include <string.h>

#include "table/suite.h"

#define UNTOUCHED 0x5a5a5a5aU

/* Keys that end @slack bytes before a guard page, and answers that end right at one. */
static void check_guarded_batch(struct rig *rig, size_t n, size_t slack)
{
	size_t key_size = rig->width / 8, keys_size = n * key_size + slack;
	char *keys = guarded_alloc(keys_size);
	uint32_t *out = guarded_alloc((n + 1) * sizeof(*out));
	uint32_t *expected = calloc(n + 1, sizeof(*expected));
	assert_non_null(expected);
	expected[0] = UNTOUCHED;
	for (size_t i = 0; i < n; i++) {
		struct fib_prefix inside = rig_any_route(rig).dst;
		struct fib_prefix dst = prefix_random_in(&rig->rng, &inside, rig->width);
		if (rng_one_in(&rig->rng, 8))
			memset(&dst.addr, 0xff, key_size);
		memcpy(keys + i * key_size, &dst.addr, key_size);
		expected[i + 1] = model_lookup(&rig->model, &dst, NULL);
	}
	for (int with_sources = 0; with_sources <= (rig->width == 128); with_sources++) {
		memset(out, UNTOUCHED & 0xff, (n + 1) * sizeof(*out));
		if (rig->width == 32)
			fib_lookup4_batch(rig->table, (void *)keys, out + 1, n);
		else if (with_sources)
			fib_lookup6_from_batch(rig->table, (void *)keys, (void *)keys, out + 1, n);
		else
			fib_lookup6_batch(rig->table, (void *)keys, out + 1, n);
		assert_memory_equal(out, expected, (n + 1) * sizeof(*out));
	}
	if (n && rig->width == 128)
		assert_int_equal(fib_lookup6(rig->table, (void *)keys), expected[1]);
	free(expected);
	guarded_free(out, (n + 1) * sizeof(*out));
	guarded_free(keys, keys_size);
}

static void batches_of_any_length_and_alignment_write_exactly_n_answers(void **state)
{
	struct rig *rig = *state;
	const size_t long_batches[] = {127, 128, 129, 255, 256, 257, 1000, 4099};
	for (enum values values = 0; values < VALUE_KINDS; values++) {
		rig_reopen(rig);
		rig_load(rig, (struct style){LAYOUT_MIXED, values, false}, 600);
		for (size_t n = 0; n <= 65; n++) {
			check_guarded_batch(rig, n, 0);
			check_guarded_batch(rig, n, 1 + n % 3);
		}
		for (size_t i = 0; i < ARRAY_SIZE(long_batches); i++)
			check_guarded_batch(rig, long_batches[i], i % 2);
	}
}

/* Most of each batch goes to the hash of host routes, which keeps the keys of those that left. */
static void batches_to_hosts_match_the_model(void **state)
{
	struct rig *rig = *state;
	rig_load(rig, (struct style){LAYOUT_VIEW, VALUES_TINY, false}, 200);
	for (size_t i = 0; i < 2600; i++) {
		struct fib_route host = {
			.dst = prefix_random_in(&rig->rng, &rig->everything, rig->width),
			.nexthop = draw_nexthop(rig, VALUES_ANY)};
		rig_apply_unchecked(rig, FIB_OP_ADD, &host);
	}
	for (size_t n = 0; n <= 130; n++) {
		const struct fib_route gone = rig_any_route(rig);
		rig_apply(rig, FIB_OP_REMOVE, &gone);
		check_guarded_batch(rig, n, n % 4);
	}
}

static void lookups_of_the_last_slots_stay_inside_the_table(void **state)
{
	struct rig *rig = *state;
	struct fib_prefix edges[PREFIX_EDGES];
	prefix_edges(&rig->everything, edges);
	rig->allocator.guarded = true;
	for (enum values values = 0; values < VALUE_KINDS; values++) {
		rig_reopen(rig);
		for (unsigned int len = 1; len <= rig->width; len += 1 + len / 8) {
			struct fib_route r =
				nth_route(&edges[2], len, 0, draw_nexthop(rig, values));
			rig_apply(rig, FIB_OP_ADD, &r);
		}
		rig_churn(rig, (struct style){LAYOUT_DENSE, values, false}, 300, 300);
		check_all(rig);
	}
}

#define SUBNETS 65537

static void more_than_65536_subtables_and_next_hops_stay_apart(void **state)
{
	struct rig *rig = *state;
	struct fib_prefix block = prefix_of(rig_pick(rig, "10.0.0.0/7", "2001:db8::/31"));
	for (uint32_t large = 0; large < 2; large++) {
		uint32_t base = large * 0xf0000000;
		rig_reopen(rig);
		for (uint32_t i = 0; i < SUBNETS; i++) {
			struct fib_route r =
				nth_route(&block, block.len + 18U, 2 * i + 1, base + i);
			assert_int_equal(fib_add(rig->table, &r), 0);
		}
		check_invariants(rig->table);
		for (uint32_t first = 0; first < 2 * SUBNETS; first += LOOKUP_MAX) {
			struct fib_prefix dst[LOOKUP_MAX];
			uint32_t got[LOOKUP_MAX];
			for (uint32_t i = 0; i < LOOKUP_MAX; i++)
				dst[i] = nth_route(&block, block.len + 18U, first + i, 0).dst;
			lookup_by(CALL_BATCH, rig->table, dst, NULL, got, LOOKUP_MAX);
			for (uint32_t i = 0, n = first; i < LOOKUP_MAX; i++, n++) {
				assert_int_equal(got[i], n % 2 && n / 2 < SUBNETS ? base + n / 2
										  : FIB_MISS);
				assert_int_equal(got[i], lookup(rig->table, &dst[i]));
			}
		}
	}
}

/* The compiler's own test of the CPU is the reference. */
static enum fib_simd best_path(void)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
	    __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
		return FIB_SIMD_AVX512;
	if (__builtin_cpu_supports("avx2"))
		return FIB_SIMD_AVX2;
#endif
	return FIB_SIMD_PORTABLE;
}

static void path_in_use_is_the_one_asked_for_or_the_cpus_best(void **state)
{
	struct rig *rig = *state;
	struct fib_stats stats = {.size = sizeof(stats)};
	assert_int_equal(fib_read_stats(rig->table, &stats), 0);
	assert_in_range(stats.simd, FIB_SIMD_PORTABLE, best_path());
	if (rig->opts.engine != FIB_ENGINE_FLAT)
		return;
	assert_int_equal(stats.simd, rig->opts.simd ? rig->opts.simd : best_path());
	struct fib_opts opts = rig->opts;
	struct fib_table *t;
	for (opts.simd = best_path() + 1; opts.simd <= FIB_SIMD_AVX512; opts.simd++)
		assert_int_equal(fib_create(&t, &opts), -ENOTSUP);
}

DEFINE_GROUP(batch, RIG_TEST(batches_of_any_length_and_alignment_write_exactly_n_answers),
	     RIG_TEST(batches_to_hosts_match_the_model),
	     RIG_TEST(lookups_of_the_last_slots_stay_inside_the_table),
	     RIG_TEST(more_than_65536_subtables_and_next_hops_stay_apart),
	     RIG_TEST(path_in_use_is_the_one_asked_for_or_the_cpus_best));
