/* SPDX-License-Identifier: MIT */
/* The kernel's memory figures: the arithmetic exactly, and tables of the published sizes roughly.
 */
#include <libfib/kernel_memory.h>

#include "table/draw.h"
#include "table/real_routes.h"

#define MIB (UINT64_C(1) << 20)

static struct fib_kernel_memory memory_of(struct fib_stats stats, enum fib_kernel kernel)
{
	struct fib_kernel_memory memory;
	stats.size = sizeof(stats);
	stats.engine = stats.family == AF_INET ? FIB_ENGINE_LPC : FIB_ENGINE_RADIX;
	assert_int_equal(fib_kernel_memory_of(&stats, kernel, &memory), 0);
	return memory;
}

static void assert_slab(const struct fib_slab *slab, const char *name, uint64_t objects,
			uint32_t object_size, uint64_t bytes)
{
	assert_string_equal(slab->name, name);
	assert_int_equal(slab->objects, objects);
	assert_int_equal(slab->object_size, object_size);
	assert_int_equal(slab->bytes, bytes);
	assert_in_range(slab->active_objects, objects - slab->objects_per_slab + 1, objects);
}

static void assert_within_a_tenth(uint64_t got, uint64_t published)
{
	assert_in_range(got, published - published / 10, published + published / 10);
}

/* Vincent Bernat's measurement of Linux 4.12, whose count of 76,101 nodes leaves out the root. */
static void published_ipv6_counts_give_the_published_slabs(void **state)
{
	(void)state;
	struct fib_stats stats = {.family = AF_INET6, .routes = 40090, .store.nodes = 76102};
	struct fib_kernel_memory m = memory_of(stats, FIB_KERNEL_4_12);
	assert_int_equal(m.slab_count, 2);
	assert_slab(&m.slabs[0], "ip6_dst_cache", 40090, 384, 4009 * 4096);
	assert_slab(&m.slabs[1], "fib6_nodes", 76104, 64, 1208 * 4096);
	assert_int_equal(m.slabs[1].active_objects, 76101);
	assert_int_equal(m.total, 5217 * 4096);
	assert_int_equal(m.total / MIB, 20);

	m = memory_of(stats, FIB_KERNEL_7_3);
	assert_slab(&m.slabs[0], "kmalloc-512", 40090, 512, 40090 * 512);
	assert_slab(&m.slabs[1], "fib6_node", 76128, 128, 2379 * 4096);
}

static void trie_nodes_round_up_to_caches_and_then_to_pages(void **state)
{
	(void)state;
	const uint64_t bytes[17] = {0,	      64,	 96,	    128,       192,	  512,
				    1024,     2048,	 4096,	    2 * 4096,  3 * 4096,  5 * 4096,
				    9 * 4096, 17 * 4096, 33 * 4096, 65 * 4096, 129 * 4096};
	for (size_t bits = 1; bits < ARRAY_SIZE(bytes); bits++) {
		struct fib_stats stats = {.family = AF_INET};
		stats.store.nodes_of_bits[bits] = 3;
		assert_int_equal(memory_of(stats, FIB_KERNEL_7_3).total, 3 * bytes[bits]);
	}
}

static void ipv4_routes_and_leaves_fill_whole_slabs(void **state)
{
	(void)state;
	struct fib_stats stats = {.family = AF_INET, .routes = 147};
	stats.store = (struct fib_shape){.leaves = 85, .nodes = 1, .pointers = 128};
	stats.store.nodes_of_bits[7] = 1;
	struct fib_kernel_memory m = memory_of(stats, FIB_KERNEL_7_3);
	assert_int_equal(m.slab_count, 3);
	assert_slab(&m.slabs[0], "ip_fib_alias", 219, 56, 3 * 4096);
	assert_slab(&m.slabs[1], "ip_fib_trie", 85, 48, 4096);
	assert_slab(&m.slabs[2], "kmalloc-2k", 1, 2048, 2048);
	assert_int_equal(m.triestat_bytes, 48 * 85 + 56 * 147 + 40 + 8 * 128);

	m = memory_of(stats, FIB_KERNEL_4_12);
	assert_slab(&m.slabs[0], "ip_fib_alias", 166, 48, 2 * 4096);
	assert_slab(&m.slabs[1], "ip_fib_trie", 166, 48, 2 * 4096);
}

static struct fib_kernel_memory read_memory(const struct fib_table *t, enum fib_kernel kernel)
{
	struct fib_kernel_memory memory;
	assert_int_equal(fib_read_kernel_memory(t, kernel, &memory), 0);
	return memory;
}

static void every_engine_gives_the_figures_of_the_kernels_shape(void **state)
{
	(void)state;
	for (int i = 0; i < 2; i++) {
		struct rig *rig =
			rig_create(&(struct fib_opts){.family = i ? AF_INET6 : AF_INET}, 1);
		struct fib_stats stats = {.size = sizeof(stats)};
		size_t n;
		rig_load(rig, (struct style){LAYOUT_MIXED, VALUES_ANY, true}, 3000);
		/* In the order of a listing, since an LPC-trie's shape depends on the order. */
		struct fib_route *routes = model_list(&rig->model, &(struct fib_cursor){0}, &n);
		uint64_t totals[FIB_ENGINE_RADIX + 1];
		for (enum fib_engine e = FIB_ENGINE_FLAT; e <= FIB_ENGINE_RADIX; e++) {
			rig->opts.engine = e;
			rig_reopen(rig);
			assert_int_equal(read_memory(rig->table, FIB_KERNEL_7_3).total, 0);
			for (size_t r = 0; r < n; r++)
				rig_apply_unchecked(rig, FIB_OP_ADD, &routes[r]);
			totals[e] = read_memory(rig->table, FIB_KERNEL_7_3).total;
			if (e == (i ? FIB_ENGINE_RADIX : FIB_ENGINE_LPC))
				fib_read_stats(rig->table, &stats);
		}
		for (enum fib_engine e = FIB_ENGINE_FLAT; e <= FIB_ENGINE_RADIX; e++)
			assert_int_equal(totals[e], memory_of(stats, FIB_KERNEL_7_3).total);
		free(routes);
		rig_destroy(rig);
	}
}

static void scratch_table_fails_cleanly_at_each_allocation(void **state)
{
	(void)state;
	struct rig *rig = rig_create(&(struct fib_opts){.family = AF_INET6}, 2);
	rig_load(rig, (struct style){LAYOUT_MIXED, VALUES_ANY, true}, 1000);
	uint64_t total = read_memory(rig->table, FIB_KERNEL_4_12).total;
	size_t step = 0;
	for (int error = -ENOMEM; error; step++) {
		struct fib_kernel_memory memory = {.total = 1};
		test_allocator_fail_from(&rig->allocator, step);
		error = fib_read_kernel_memory(rig->table, FIB_KERNEL_4_12, &memory);
		assert_int_equal(error, test_allocator_heal(&rig->allocator) ? -ENOMEM : 0);
		assert_int_equal(memory.total, error ? 1 : total);
	}
	assert_true(step > 2);
	check_all(rig);
	rig_destroy(rig);
}

static void bad_arguments_are_refused(void **state)
{
	(void)state;
	struct rig *rig = rig_create(&(struct fib_opts){.family = AF_INET6}, 3);
	struct fib_stats stats = {.size = sizeof(stats)};
	struct fib_kernel_memory m;
	assert_int_equal(fib_read_kernel_memory(NULL, FIB_KERNEL_7_3, &m), -EINVAL);
	assert_int_equal(fib_read_kernel_memory(rig->table, FIB_KERNEL_7_3, NULL), -EINVAL);
	assert_int_equal(fib_read_kernel_memory(rig->table, (enum fib_kernel)2, &m), -EINVAL);
	assert_int_equal(fib_kernel_memory_of(NULL, FIB_KERNEL_7_3, &m), -EINVAL);
	fib_read_stats(rig->table, &stats);
	assert_int_equal(fib_kernel_memory_of(&stats, FIB_KERNEL_7_3, &m), -EINVAL);
	assert_string_equal(fib_kernel_name(FIB_KERNEL_7_3), "7.3");
	assert_string_equal(fib_kernel_name(FIB_KERNEL_4_12), "4.12");
	assert_null(fib_kernel_name((enum fib_kernel)2));
	rig_destroy(rig);
}

static struct fib_kernel_memory memory_of_routes(const struct fib_route *routes, size_t n)
{
	struct fib_opts opts = {.size = sizeof(opts), .family = routes->dst.family};
	struct fib_table *t;
	opts.engine = opts.family == AF_INET ? FIB_ENGINE_LPC : FIB_ENGINE_RADIX;
	assert_int_equal(fib_create(&t, &opts), 0);
	for (size_t i = 0; i < n; i++)
		assert_int_equal(fib_replace(t, &routes[i]), 0);
	struct fib_kernel_memory memory = read_memory(t, FIB_KERNEL_4_12);
	fib_destroy(t);
	return memory;
}

static uint64_t total_of_a_million(const char *space, unsigned int len)
{
	struct rng rng = rng_seeded(len);
	struct fib_prefix outer = prefix_of(space);
	struct fib_route *routes = calloc(1000000, sizeof(*routes));
	assert_non_null(routes);
	for (size_t i = 0; i < 1000000; i++)
		routes[i].dst = prefix_random_in(&rng, &outer, len);
	uint64_t total = memory_of_routes(routes, 1000000).total;
	free(routes);
	return total;
}

static void a_million_routes_take_what_was_published(void **state)
{
	(void)state;
	assert_within_a_tenth(total_of_a_million("2000::/3", 48), 512 * MIB);
	assert_within_a_tenth(total_of_a_million("0.0.0.0/0", 32), 128 * MIB);
}

static struct fib_kernel_memory memory_of_sample(const char *name, size_t n)
{
	struct routefile file;
	struct rng rng = rng_seeded(n);
	real_routes_or_skip(&file, name, false);
	rng_shuffle(&rng, file.routes, file.route_count, sizeof(*file.routes));
	assert_true(file.route_count >= n);
	struct fib_kernel_memory memory = memory_of_routes(file.routes, n);
	routefile_free(&file);
	return memory;
}

static void samples_of_real_views_take_what_was_published(void **state)
{
	(void)state;
	struct fib_kernel_memory m = memory_of_sample("tables/ris-20260511-v6.txt.xz", 40090);
	assert_within_a_tenth(m.slabs[1].objects, 76104);
	assert_within_a_tenth(m.total, 20 * MIB);
	m = memory_of_sample("tables/caida-20170329-v4.pfx2as.gz", 500000);
	assert_within_a_tenth(m.total, 64 * MIB);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(published_ipv6_counts_give_the_published_slabs),
		cmocka_unit_test(trie_nodes_round_up_to_caches_and_then_to_pages),
		cmocka_unit_test(ipv4_routes_and_leaves_fill_whole_slabs),
		cmocka_unit_test(every_engine_gives_the_figures_of_the_kernels_shape),
		cmocka_unit_test(scratch_table_fails_cleanly_at_each_allocation),
		cmocka_unit_test(bad_arguments_are_refused),
		cmocka_unit_test(a_million_routes_take_what_was_published),
		cmocka_unit_test(samples_of_real_views_take_what_was_published),
	};
	return RUN_TESTS(tests);
}
