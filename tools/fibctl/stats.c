/* SPDX-License-Identifier: MIT */
/* fibctl stats: gathering the figures. */
#include <string.h>

#ifdef HAVE_JEMALLOC
#include <libfib/jemalloc.h>
#endif

#include "common/cli.h"
#include "fibctl/commands.h"
#include "fibctl/figures.h"
#include "fibctl/render.h"
#include "fibctl/tables.h"

static const char help[] =
	"Usage: fibctl stats [OPTION]... FILE\n"
	"Show each family's shape, its memory, and the slabs that Linux would fill. Routes\n"
	"are added in file order, so that --engine lpc matches /proc/net/fib_triestat.\n"
	"\nExamples:\n"
	"  fibctl stats --engine lpc routes.txt\n"
	"  fibctl stats --json routes.txt | jq .ipv4.memory.total\n"
	"\nOptions:\n"
	"  --json              print one JSON object\n";

static const struct option options[] = {
	{"json", no_argument, NULL, 'j'},
	{0},
};

static void check(int error)
{
	if (error < 0)
		cli_die("cannot measure the table: %s", strerror(-error));
}

/* Each table has an arena of its own, so that jemalloc can count its memory independently. */
#ifdef HAVE_JEMALLOC
static struct fib_arena arenas[FAMILIES];

static const struct fib_allocator *make_arena(int index)
{
	check(fib_arena_create(&arenas[index]));
	return &arenas[index].allocator;
}

static size_t arena_bytes(int index)
{
	size_t bytes;

	return fib_arena_allocated(&arenas[index], &bytes) == 0 ? bytes : 0;
}
#else
static const struct fib_allocator *make_arena(int index)
{
	(void)index;
	return NULL;
}

static size_t arena_bytes(int index)
{
	(void)index;
	return 0;
}
#endif

static struct fib_stats read_stats(struct fib_table *table)
{
	struct fib_stats stats = {.size = sizeof(stats)};

	/* Otherwise the figures would depend on when the last grace period ended. */
	check(fib_barrier(table));
	check(fib_read_stats(table, &stats));
	return stats;
}

/* The figures of the tree that Linux would build from the same file. */
static struct fib_stats kernel_shape(const struct tables *tables, const struct fib_stats *stats)
{
	const struct fib_opts opts = {
		.size = sizeof(opts),
		.family = stats->family,
		.engine = stats->family == AF_INET ? FIB_ENGINE_LPC : FIB_ENGINE_RADIX,
	};

	if (stats->engine == opts.engine)
		return *stats;

	struct fib_table *twin = tables_build(tables, &opts);
	const struct fib_stats shape = read_stats(twin);
	fib_destroy(twin);
	return shape;
}

/* Linux has no IPv6 LPC-trie, so that is sized as an IPv4 one of the same shape. */
static uint64_t triestat_kb(struct fib_stats stats)
{
	struct fib_kernel_memory memory;

	stats.family = AF_INET;
	check(fib_kernel_memory_of(&stats, FIB_KERNEL_7_3, &memory));
	return (memory.triestat_bytes + 1023) / 1024;
}

static void gather(struct figures *figures, const struct tables *tables, int index)
{
	*figures = (struct figures){.stats = read_stats(tables->of[index])};
	figures->jemalloc_bytes = arena_bytes(index);
	if (figures->stats.engine == FIB_ENGINE_LPC)
		figures->triestat_kb = triestat_kb(figures->stats);

	const struct fib_stats shape = kernel_shape(tables, &figures->stats);
	for (int kernel = 0; kernel < KERNELS; kernel++)
		check(fib_kernel_memory_of(&shape, (enum fib_kernel)kernel,
					   &figures->kernels[kernel]));
}

int stats_main(int argc, char **argv)
{
	struct source source = {.reading.keep_changes = true};
	struct tables tables;
	struct figures figures;
	bool json = false, printed = false;

	while (source_getopt(&source, argc, argv, options, help) != -1)
		json = true;
	source_no_more_operands(argc, argv);

	const struct fib_allocator *allocators[FAMILIES] = {make_arena(IPV4), make_arena(IPV6)};
	tables_load(&tables, &source, VALUES_ARE_LABELS, allocators);

	json_t *report = json ? cli_need(json_object()) : NULL;
	const bool empty = !tables.count[IPV4] && !tables.count[IPV6];
	for (int index = 0; index < FAMILIES; index++) {
		if (empty ? index != family_index(source.family) : !tables.count[index])
			continue;
		gather(&figures, &tables, index);
		if (json) {
			render_set(report, index == IPV6 ? "ipv6" : "ipv4", figures_json(&figures));
			continue;
		}
		if (printed)
			putchar('\n');
		figures_print(&figures);
		printed = true;
	}
	if (json)
		render_print_json(report, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
	tables_free(&tables);
	return CLI_OK;
}
