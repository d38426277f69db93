/* SPDX-License-Identifier: MIT */
/* A table's figures as text and as JSON. */
#include "fibctl/figures.h"

#include <inttypes.h>

#include <libfib/text.h>

#include "common/cli.h"
#include "fibctl/render.h"
#include "fibctl/tables.h"

#define MEMORY_PARTS 7

struct memory_parts {
	struct {
		const char *name;
		uint64_t bytes;
	} of[MEMORY_PARTS];
};

static struct memory_parts memory_parts(const struct fib_memory *memory)
{
	return (struct memory_parts){{
		{"table", memory->table},
		{"routes", memory->routes},
		{"nodes", memory->nodes},
		{"index", memory->index},
		{"retired", memory->retired},
		{"spare", memory->spare},
		{"total", memory->total},
	}};
}

/* Truncated to two decimals, as the kernel's is. */
static double mean_depth(const struct fib_shape *shape)
{
	const uint64_t hundredths = shape->leaves ? shape->depth_sum * 100 / shape->leaves : 0;

	return (double)hundredths / 100;
}

static void print_widths(const struct fib_shape *shape)
{
	putchar('\t');
	for (int bits = 1; bits <= FIB_MAX_STRIDE; bits++) {
		if (shape->nodes_of_bits[bits])
			printf("  %d: %" PRIu64, bits, shape->nodes_of_bits[bits]);
	}
	putchar('\n');
}

/* Spaced as /proc/net/fib_triestat is, so that diff can compare the two. */
static void print_trie(const struct figures *figures)
{
	const struct fib_shape *trie = &figures->stats.store;

	printf("\tAver depth:     %.2f\n", mean_depth(trie));
	printf("\tMax depth:      %" PRIu64 "\n", trie->max_depth);
	printf("\tLeaves:         %" PRIu64 "\n", trie->leaves);
	printf("\tPrefixes:       %" PRIu64 "\n", figures->stats.routes);
	printf("\tInternal nodes: %" PRIu64 "\n", trie->nodes);
	print_widths(trie);
	printf("\tPointers: %" PRIu64 "\n", trie->pointers);
	printf("Null ptrs: %" PRIu64 "\n", trie->null_pointers);
	printf("Total size: %" PRIu64 "  kB\n", figures->triestat_kb);
}

static void print_tree(const struct fib_stats *stats)
{
	printf("\tAver depth:     %.2f\n", mean_depth(&stats->store));
	printf("\tMax depth:      %" PRIu64 "\n", stats->store.max_depth);
	printf("\tDestinations:   %" PRIu64 "\n", stats->store.leaves);
	printf("\tPrefixes:       %" PRIu64 "\n", stats->routes);
	printf("\tNodes:          %" PRIu64 "\n", stats->store.nodes);
}

static void print_index(const struct fib_stats *stats)
{
	printf("\tPrefixes:       %" PRIu64 "\n", stats->routes);
	printf("\tAver depth:     %.2f\n", mean_depth(&stats->index));
	printf("\tMax depth:      %" PRIu64 "\n", stats->index.max_depth);
	printf("\tIndex nodes:    %" PRIu64 "\n", stats->index.nodes);
	print_widths(&stats->index);
	printf("\tIndex slots:    %" PRIu64 "\n", stats->index.pointers);
	printf("\tIndex levels:   %" PRIu64 "\n", stats->index_levels);
	printf("\tEscapes:        %" PRIu64 "\n", stats->index_escapes);
	printf("\tValue bits:     %" PRIu32 "\n", stats->value_bits);
	printf("\tBatch lookups:  %s\n", fib_simd_name(stats->simd));
}

static void print_memory(const struct figures *figures)
{
	const struct fib_stats *stats = &figures->stats;
	const struct memory_parts parts = memory_parts(&stats->memory);

	puts("\nMemory in libfib, in bytes:");
	for (int i = 0; i < MEMORY_PARTS; i++)
		printf("\t%-16s%12" PRIu64 "\n", parts.of[i].name, parts.of[i].bytes);
	if (figures->jemalloc_bytes)
		printf("\t%-16s%12zu\n", "jemalloc's count", figures->jemalloc_bytes);
	if (stats->routes)
		printf("\t%-16s%12.1f\n", "per route",
		       (double)stats->memory.total / (double)stats->routes);
}

static void print_kernel(enum fib_kernel kernel, const struct fib_kernel_memory *memory)
{
	printf("\nMemory in Linux %s:\n\t%-16s%12s%12s%12s%9s  %s\n", fib_kernel_name(kernel),
	       "slab", "bytes", "active", "objects", "size", "holds");
	for (size_t i = 0; i < memory->slab_count; i++) {
		const struct fib_slab *slab = &memory->slabs[i];

		printf("\t%-16s%12" PRIu64 "%12" PRIu64 "%12" PRIu64 "%9" PRIu32 "  %s\n",
		       slab->name, slab->bytes, slab->active_objects, slab->objects,
		       slab->object_size, slab->holds);
	}
	printf("\t%-16s%12" PRIu64 "\n", "total", memory->total);
}

void figures_print(const struct figures *figures)
{
	const struct fib_stats *stats = &figures->stats;

	printf("%s, %s engine:\n", family_name(family_index(stats->family)),
	       fib_engine_name(stats->engine));
	if (stats->engine == FIB_ENGINE_LPC)
		print_trie(figures);
	else if (stats->engine == FIB_ENGINE_RADIX)
		print_tree(stats);
	else
		print_index(stats);
	if (stats->source_routes)
		printf("\tSource routes:  %" PRIu64 "\n\tSource nodes:   %" PRIu64 "\n",
		       stats->source_routes, stats->source_nodes);
	print_memory(figures);
	for (int kernel = 0; kernel < KERNELS; kernel++)
		print_kernel((enum fib_kernel)kernel, &figures->kernels[kernel]);
}

static void set_count(json_t *object, const char *key, uint64_t count)
{
	render_set(object, key, json_integer((json_int_t)count));
}

static void fill_shape(json_t *object, const struct fib_shape *shape)
{
	render_set(object, "aver_depth", json_real(mean_depth(shape)));
	set_count(object, "max_depth", shape->max_depth);
	set_count(object, "leaves", shape->leaves);
	set_count(object, "nodes", shape->nodes);

	json_t *widths = render_set(object, "nodes_by_bits", json_object());
	for (int bits = 1; bits <= FIB_MAX_STRIDE; bits++) {
		char key[12];

		snprintf(key, sizeof(key), "%d", bits);
		if (shape->nodes_of_bits[bits])
			set_count(widths, key, shape->nodes_of_bits[bits]);
	}
	set_count(object, "pointers", shape->pointers);
	set_count(object, "null_pointers", shape->null_pointers);
}

static void fill_kernel(json_t *object, const struct fib_kernel_memory *memory)
{
	json_t *slabs = render_set(object, "slabs", json_array());

	for (size_t i = 0; i < memory->slab_count; i++) {
		const struct fib_slab *slab = &memory->slabs[i];
		json_t *entry = json_pack("{s:s,s:s}", "name", slab->name, "holds", slab->holds);

		set_count(entry, "active_objects", slab->active_objects);
		set_count(entry, "objects", slab->objects);
		set_count(entry, "object_size", slab->object_size);
		set_count(entry, "bytes", slab->bytes);
		if (json_array_append_new(slabs, entry) < 0)
			cli_die("out of memory");
	}
	set_count(object, "total", memory->total);
}

json_t *figures_json(const struct figures *figures)
{
	const struct fib_stats *stats = &figures->stats;
	const struct memory_parts parts = memory_parts(&stats->memory);
	json_t *object = json_pack("{s:s}", "engine", fib_engine_name(stats->engine));

	set_count(object, "routes", stats->routes);
	set_count(object, "source_routes", stats->source_routes);
	set_count(object, "source_nodes", stats->source_nodes);
	fill_shape(render_set(object, "tree", json_object()), &stats->store);
	if (stats->engine == FIB_ENGINE_LPC)
		set_count(object, "total_size_kb", figures->triestat_kb);
	if (stats->engine == FIB_ENGINE_FLAT) {
		json_t *index = render_set(object, "index", json_object());

		fill_shape(index, &stats->index);
		set_count(index, "levels", stats->index_levels);
		set_count(index, "escapes", stats->index_escapes);
		set_count(index, "value_bits", stats->value_bits);
		render_set(index, "simd", json_string(fib_simd_name(stats->simd)));
	}

	json_t *memory = render_set(object, "memory", json_object());
	for (int i = 0; i < MEMORY_PARTS; i++)
		set_count(memory, parts.of[i].name, parts.of[i].bytes);
	if (figures->jemalloc_bytes)
		set_count(memory, "jemalloc", figures->jemalloc_bytes);

	json_t *kernels = render_set(object, "linux", json_object());
	for (int kernel = 0; kernel < KERNELS; kernel++)
		fill_kernel(render_set(kernels, fib_kernel_name((enum fib_kernel)kernel),
				       json_object()),
			    &figures->kernels[kernel]);
	return object;
}
