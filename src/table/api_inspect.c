/* SPDX-License-Identifier: MIT */
/* The public calls that look inside a table, and the statistics drawn from its vertices. */
#include <errno.h>

#include "base/options.h"
#include "table/table.h"

static struct fib_memory memory_of(const struct fib_table *t)
{
	const struct heap *heap = &t->heap;
	struct fib_memory memory = {
		.table = sizeof(*t) + heap->live_bytes[HEAP_OTHER],
		.routes = heap->live_bytes[HEAP_ROUTE],
		.nodes = heap->live_bytes[HEAP_NODE],
		.index = heap->live_bytes[HEAP_INDEX],
		.retired = fib__heap_retired_bytes(heap),
		.total = fib__block_bytes(&heap->allocator, sizeof(*t), CACHE_LINE) +
			 fib__heap_total_bytes(heap),
	};

	memory.spare = memory.total - memory.table - memory.routes - memory.nodes - memory.index -
		       memory.retired;
	return memory;
}

int fib_read_memory(const struct fib_table *t, struct fib_memory *memory)
{
	if (!t || !memory)
		return -EINVAL;

	struct fib_table *locked = table_lock(t);
	*memory = memory_of(t);
	table_unlock(locked);
	return 0;
}

static int count_vertex(void *ctx, const struct fib_vertex *vertex)
{
	struct fib_stats *stats = ctx;
	struct fib_shape *shape = &stats->store;

	if (vertex->in_sources) {
		stats->source_nodes++;
		return 0;
	}
	if (vertex->kind != FIB_VERTEX_LPC_LEAF) {
		shape->nodes++;
		shape->nodes_of_bits[vertex->bits]++;
		shape->pointers += UINT64_C(1) << vertex->bits;
		shape->null_pointers += (UINT64_C(1) << vertex->bits) - vertex->children;
	}
	if (vertex->route_count) {
		shape->leaves++;
		shape->leaves_at_depth[vertex->depth]++;
		shape->depth_sum += vertex->depth;
		shape->max_depth = MAX(shape->max_depth, vertex->depth);
	}
	return 0;
}

int fib_read_stats(const struct fib_table *t, struct fib_stats *stats)
{
	if (!t || !stats_are_sized(stats))
		return -EINVAL;

	struct fib_table *locked = table_lock(t);
	struct fib_stats all = {
		.family = t->family,
		.engine = t->engine,
		.simd = table_has_index(t) ? t->flat.simd : FIB_SIMD_PORTABLE,
		.routes = t->count,
		.source_routes = t->source_count,
		.memory = memory_of(t),
	};
	BY_FAMILY(t, read_index_stats)(t, &all);

	const int err = BY_FAMILY(t, visit)(t, false, count_vertex, &all);
	table_unlock(locked);
	stats_write(stats, &all, sizeof(all));
	return err;
}

int fib_visit(const struct fib_table *t, fib_vertex_fn *visit, void *ctx)
{
	if (!t || !visit)
		return -EINVAL;

	struct fib_table *locked = table_lock(t);
	const int result = BY_FAMILY(t, visit)(t, true, visit, ctx);
	table_unlock(locked);
	return result;
}

int fib_trace(const struct fib_table *t, const struct fib_prefix *dst, const struct fib_prefix *src,
	      fib_vertex_fn *visit, void *ctx)
{
	if (!t || !visit || !fib__is_valid_prefix(t, dst) || !fib__is_valid_source(t, src) ||
	    dst->len != (t->family == AF_INET ? 32 : 128))
		return -EINVAL;

	struct fib_table *locked = table_lock(t);
	const int result = BY_FAMILY(t, trace)(t, dst, src, visit, ctx);
	table_unlock(locked);
	return result;
}

const char *fib_verify(const struct fib_table *t)
{
	if (!t)
		return "there is no table";

	struct fib_table *locked = table_lock(t);
	const char *fault = BY_FAMILY(t, verify)(t);
	table_unlock(locked);
	return fault;
}
