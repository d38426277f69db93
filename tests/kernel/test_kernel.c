/* SPDX-License-Identifier: MIT */
/*
 * The same adds and removals go to the running kernel and to the engine that has its shape. Their
 * figures and their lookups must then be equal. "test_kernel full" does it with the real views.
 */
#include <inttypes.h>
#include <string.h>

#include <libfib/kernel_memory.h>

#include "kernel/kernel.h"
#include "support/netns.h"
#include "table/draw.h"
#include "table/real_routes.h"

/* To the kernel, metric 0 is a wildcard or a default. */
#define USUAL_METRIC 7
/* Of the plain route that stays beside source routes. */
#define ANCHOR_METRIC 9

static struct rig *open_both(int family, uint64_t seed)
{
	struct fib_opts opts = {.family = family, .sources = FIB_SOURCES_LINUX};
	opts.engine = family == AF_INET ? FIB_ENGINE_LPC : FIB_ENGINE_RADIX;
	kernel_open();
	return rig_create(&opts, seed);
}

static void close_both(struct rig *rig)
{
	rig_destroy(rig);
	kernel_close();
}

static void apply_to_both(struct rig *rig, enum fib_op op, struct fib_route r)
{
	op = op == FIB_OP_REPLACE ? FIB_OP_ADD : op;
	r.metric = r.metric ? r.metric : USUAL_METRIC;
	int result = rig_apply_unchecked(rig, op, &r);
	/*
	 * Asked for an absent source route, the kernel may remove the plain one. And refusing a
	 * duplicate source route can make it lose the destination, as a removal can.
	 */
	if (!result || !r.src.len)
		assert_int_equal(kernel_apply(op, &r), result == -ENOENT ? -ESRCH : result);
}

static void compare_trie(const struct fib_stats *stats, const struct fib_kernel_memory *memory)
{
	const struct fib_shape *trie = &stats->store;
	struct triestat kernel = kernel_triestat();
	assert_int_equal(stats->routes, kernel.prefixes);
	assert_int_equal(trie->leaves, kernel.leaves);
	assert_int_equal(trie->nodes, kernel.nodes);
	assert_memory_equal(trie->nodes_of_bits, kernel.nodes_of_bits,
			    sizeof(kernel.nodes_of_bits));
	assert_int_equal(trie->pointers, kernel.pointers);
	assert_int_equal(trie->null_pointers, kernel.null_pointers);
	assert_int_equal(trie->max_depth, kernel.max_depth);
	assert_int_equal(trie->leaves ? 100 * trie->depth_sum / trie->leaves : 0,
			 kernel.average_depth_hundredths);
	assert_int_equal((memory->triestat_bytes + 1023) / 1024, kernel.total_kib);
}

static void compare_figures(const struct rig *rig)
{
	struct fib_stats stats = {.size = sizeof(stats)};
	struct fib_kernel_memory memory;
	assert_int_equal(fib_read_stats(rig->table, &stats), 0);
	assert_int_equal(fib_kernel_memory_of(&stats, FIB_KERNEL_7_3, &memory), 0);
	if (stats.family == AF_INET) {
		compare_trie(&stats, &memory);
		return;
	}
	struct rt6_stats kernel = kernel_rt6_stats();
	assert_int_equal(stats.routes, kernel.routes);
	assert_int_equal(stats.store.nodes - 1 + stats.source_nodes, kernel.nodes);
	assert_int_equal(memory.slabs[1].active_objects, kernel.nodes);
}

/* For these the kernel does more than a table lookup. */
static bool is_special(const struct fib_prefix *address)
{
	const struct in6_addr *v6 = &address->addr.v6;
	uint8_t first = v6->s6_addr[0];
	if (address->family == AF_INET)
		return first == 0 || first == 127 || first >= 224;
	return first == 0 || first >= 0xfe;
}

static bool compare_lookup(const struct rig *rig, const struct fib_prefix *dst,
			   const struct fib_prefix *src)
{
	struct fib_route key;
	if (is_special(dst))
		return false;
	uint32_t expected = FIB_MISS;
	if (kernel_match(dst, src, &key)) {
		assert_int_equal(fib_exact(rig->table, &key), 0);
		expected = key.nexthop;
	}
	uint32_t got = src ? fib_lookup6_from(rig->table, &dst->addr.v6, &src->addr.v6)
			   : lookup(rig->table, dst);
	if (got != expected)
		fail_msg("to %s from %s: %u, but the kernel has %u", prefix_text(dst).text,
			 src ? prefix_text(src).text : "nowhere", got, expected);
	return true;
}

/* Around @n random routes. Return: the number of lookups compared. */
static size_t compare_lookups(struct rig *rig, size_t n)
{
	size_t compared = 0;
	while (rig->model.count && n--) {
		struct fib_route r = rig_any_route(rig);
		struct fib_prefix dst[PREFIX_EDGES], src[PREFIX_EDGES];
		r.src = r.src.len ? r.src : rig_any_route(rig).src;
		prefix_edges(&r.dst, dst);
		prefix_edges(&r.src, src);
		for (size_t i = 0; i < PREFIX_EDGES; i++) {
			compared += compare_lookup(rig, &dst[i], NULL);
			if (r.src.len)
				compared += compare_lookup(
					rig, &dst[i], &src[rng_below(&rig->rng, PREFIX_EDGES)]);
		}
	}
	return compared;
}

/* Figures are compared after every change while the table is small, and then ever more rarely. */
static void churn_both(struct rig *rig, struct style style, size_t size, size_t steps)
{
	while (steps--) {
		struct fib_change change = draw_change(rig, style, size);
		apply_to_both(rig, change.op, change.route);
		if (rig->model.count && rng_below(&rig->rng, (uint32_t)rig->model.count) < 30)
			compare_figures(rig);
	}
	compare_figures(rig);
}

static void compare_every_layout(int family)
{
	for (enum layout layout = 0; layout < LAYOUTS; layout++) {
		struct style style = {layout, VALUES_ANY, false};
		struct rig *rig = open_both(family, layout);
		const size_t sizes[] = {40, 3000, 300, 1000, 0};
		size_t compared = 0;
		for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
			churn_both(rig, style, sizes[i], 2 * (sizes[i] + rig->model.count) + 200);
			compared += compare_lookups(rig, 200);
		}
		assert_true(compared > 200);
		close_both(rig);
	}
}

static void lpc_equals_the_kernels_ipv4_trie(void **state)
{
	(void)state;
	compare_every_layout(AF_INET);
}

static void radix_equals_the_kernels_ipv6_tree(void **state)
{
	(void)state;
	compare_every_layout(AF_INET6);
}

static const struct style with_sources = {LAYOUT_NESTED, VALUES_ANY, true};

/* After a removal the kernel can lose a destination that has only source routes: no lookups then.
 */
static void source_subtrees_equal_the_kernels(void **state)
{
	(void)state;
	for (uint64_t seed = 0; seed < 4; seed++) {
		struct rig *rig = open_both(AF_INET6, seed);
		for (int i = 0; i < 600; i++) {
			apply_to_both(rig, FIB_OP_ADD, draw_route(rig, with_sources));
			compare_lookups(rig, 1);
		}
		churn_both(rig, with_sources, 300, 1000);
		churn_both(rig, with_sources, 0, 1000);
		close_both(rig);
	}
}

static void source_lookups_equal_the_kernels_under_churn(void **state)
{
	(void)state;
	struct rig *rig = open_both(AF_INET6, 5);
	for (int i = 0; i < 3000; i++) {
		struct fib_change change = draw_change(rig, with_sources, 500);
		struct fib_route anchor = {.dst = change.route.dst, .metric = ANCHOR_METRIC};
		anchor.nexthop = draw_nexthop(rig, VALUES_ANY);
		if (change.route.src.len)
			apply_to_both(rig, FIB_OP_ADD, anchor);
		if (change.route.metric != ANCHOR_METRIC)
			apply_to_both(rig, change.op, change.route);
		compare_lookups(rig, 1);
	}
	compare_figures(rig);
	close_both(rig);
}

static void compare_and_report(struct rig *rig, const char *moment)
{
	struct fib_stats stats = {.size = sizeof(stats)};
	struct fib_kernel_memory old, new;
	compare_figures(rig);
	size_t lookups = compare_lookups(rig, 250000);
	fib_read_stats(rig->table, &stats);
	fib_kernel_memory_of(&stats, FIB_KERNEL_4_12, &old);
	fib_kernel_memory_of(&stats, FIB_KERNEL_7_3, &new);
	print_message("%s: %" PRIu64 " routes, %" PRIu64 " leaves, %" PRIu64 " nodes, %zu lookups; "
		      "KiB in libfib %" PRIu64 ", in 4.12 %" PRIu64 ", in 7.3 %" PRIu64 "\n",
		      moment, stats.routes, stats.store.leaves, stats.store.nodes, lookups,
		      rig_settled_bytes(rig) / 1024, old.total / 1024, new.total / 1024);
}

static void compare_full_view(int family, const char *table_name, const char *updates_name)
{
	struct routefile table, updates;
	real_routes_or_skip(&table, table_name, false);
	real_routes_or_skip(&updates, updates_name, true);
	struct rig *rig = open_both(family, 6);
	rng_shuffle(&rig->rng, table.routes, table.route_count, sizeof(*table.routes));
	for (size_t i = 0; i < table.route_count; i++) {
		table.routes[i].nexthop = draw_nexthop(rig, VALUES_ANY);
		apply_to_both(rig, FIB_OP_ADD, table.routes[i]);
	}
	compare_and_report(rig, "loaded");
	for (size_t i = 0; i < updates.change_count; i++) {
		updates.changes[i].route.nexthop = draw_nexthop(rig, VALUES_ANY);
		apply_to_both(rig, updates.changes[i].op, updates.changes[i].route);
	}
	compare_and_report(rig, "after a day");
	while (rig->model.count > table.route_count / 10)
		apply_to_both(rig, FIB_OP_REMOVE, rig_any_route(rig));
	compare_and_report(rig, "a tenth left");
	close_both(rig);
	routefile_free(&table);
	routefile_free(&updates);
}

static void full_views_equal_the_kernels(void **state)
{
	(void)state;
	compare_full_view(AF_INET, "tables/ris-20260511-v4.txt.xz",
			  "updates/ris-20260511-v4.txt.xz");
	compare_full_view(AF_INET6, "tables/ris-20260511-v6.txt.xz",
			  "updates/ris-20260511-v6.txt.xz");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest small[] = {
		cmocka_unit_test(lpc_equals_the_kernels_ipv4_trie),
		cmocka_unit_test(radix_equals_the_kernels_ipv6_tree),
		cmocka_unit_test(source_subtrees_equal_the_kernels),
		cmocka_unit_test(source_lookups_equal_the_kernels_under_churn),
	};
	const struct CMUnitTest full[] = {cmocka_unit_test(full_views_equal_the_kernels)};
	netns_enter_or_skip();
	if (argc > 1 && strcmp(argv[1], "full") == 0)
		return RUN_TESTS(full);
	return RUN_TESTS(small);
}
