/* SPDX-License-Identifier: MIT */
/* The store's vertices with their routes and source subtrees, and its invariants. */
#include <errno.h>

#include "flat/index.h"
#include "table/family/search.h"

enum { ROUTES_ON_STACK = 8 };

struct tour {
	struct fib_table *table;
	fib_vertex_fn *visit;
	void *ctx;
	bool with_routes; /* without, a vertex's route_count only tells whether it holds any */
	bool enters_sources;
	uint64_t owner; /* inside a source subtree, the vertex that holds it; otherwise 0 */
};

static int report_with_routes(const struct tour *tour, struct fib_vertex *vertex,
			      const struct record *chain)
{
	struct heap *heap = &tour->table->heap;
	struct fib_route on_stack[ROUTES_ON_STACK];
	size_t count = 0;

	for (const struct record *record = chain; record; record = record->next)
		count += !run_sources(record);

	const size_t size = count * sizeof(struct fib_route);
	struct fib_route *routes =
		count > ROUTES_ON_STACK ? fib__alloc(heap, HEAP_INDEX, size) : on_stack;
	if (!routes)
		return -ENOMEM;
	for (const struct record *record = chain; record; record = record->next)
		if (!run_sources(record))
			store_route_of(record, &routes[vertex->route_count++]);
	vertex->routes = routes;

	const int result = tour->visit(tour->ctx, vertex);
	if (routes != on_stack)
		fib__free(heap, HEAP_INDEX, routes, size);
	return result;
}

static int report(void *ctx, const struct fib_vertex *bare, struct record *chain)
{
	const struct tour *tour = ctx;
	struct fib_vertex vertex = *bare;

	vertex.in_sources = tour->owner != 0;
	vertex.parent = vertex.parent ? vertex.parent : tour->owner;
	vertex.route_count = !tour->with_routes && chain;

	int result = tour->with_routes ? report_with_routes(tour, &vertex, chain)
				       : tour->visit(tour->ctx, &vertex);
	for (; !result && tour->enters_sources && chain; chain = chain->next) {
		const struct sources *sources = run_sources(chain);
		struct tour inner = *tour;

		inner.owner = vertex.id;
		if (sources)
			result = radix_ops.visit(&sources->tree, report, &inner);
	}
	return result;
}

int FAMILY(table_visit)(const struct fib_table *t, bool with_routes, fib_vertex_fn *visit,
			void *ctx)
{
	struct tour tour = {(struct fib_table *)t, visit, ctx, with_routes, true, 0};

	return t->ops->visit(&t->tree, report, &tour);
}

/* Find the vertex that holds a run. */
struct holder {
	const struct record *run;
	uint64_t id;
};

static int note_holder(void *ctx, const struct fib_vertex *vertex, struct record *chain)
{
	struct holder *holder = ctx;

	for (; chain; chain = chain->next)
		if (chain == holder->run)
			holder->id = vertex->id;
	return 0;
}

static int trace_sources(const struct tour *tour, const struct record *run,
			 const struct query *query)
{
	const struct sources *sources = run_sources(run);
	struct holder holder = {.run = run};
	struct tour inner = *tour;

	if (!sources || !query->src_len)
		return 0;
	tour->table->ops->trace(&tour->table->tree, run->key, run->len, note_holder, &holder);
	inner.owner = holder.id;
	return radix_ops.trace(&sources->tree, query->src, query->src_len, report, &inner);
}

int FAMILY(table_trace)(const struct fib_table *t, const struct fib_prefix *dst,
			const struct fib_prefix *src, fib_vertex_fn *visit, void *ctx)
{
	struct tour tour = {(struct fib_table *)t, visit, ctx, true, false, 0};
	struct query query = query_from(t, src ? &src->addr : NULL, src ? src->len : 0);
	const struct key key = key_of_prefix(dst);
	bool reads_store;
	int result = flat_trace(&t->flat, key, src && src->len, visit, ctx, &reads_store);

	for (unsigned int len = KEY_BITS; !result && reads_store;) {
		struct record *run = t->ops->longest(&t->tree, key, len);

		result = t->ops->trace(&t->tree, key, len, report, &tour);
		if (!result && run)
			result = trace_sources(&tour, run, &query);
		reads_store = run && run->len && !search_run(run, &query);
		len = reads_store ? run->len - 1U : 0;
	}
	return result;
}

struct audit {
	size_t routes, source_routes;
	const char *fault;
};

static int audit_chain(void *ctx, const struct fib_vertex *vertex, struct record *chain);

static bool has_right_links(const struct record *record)
{
	for (unsigned int i = 1; i <= record->height; i++)
		if (*record_link(record, i) != chain_climb(*record_link(record, i - 1), i))
			return false;
	return true;
}

static const char *audit_sources(struct audit *audit, const struct sources *sources)
{
	const size_t before = audit->source_routes;

	if (radix_ops.visit(&sources->tree, audit_chain, audit))
		return audit->fault;
	if (!sources->count || audit->source_routes - before != sources->count)
		return "table: a destination miscounts its source routes";
	return radix_ops.verify(&sources->tree);
}

static int audit_chain(void *ctx, const struct fib_vertex *vertex, struct record *chain)
{
	struct audit *audit = ctx;

	(void)vertex;
	for (const struct record *record = chain; record && !audit->fault; record = record->next) {
		if (record->is_staged)
			audit->fault = "table: a staged route was left behind";
		else if (!key_equals(record->key, key_first(chain->key, record->len)) ||
			 !key_equals(record->key, chain->key))
			audit->fault = "table: a route is in the wrong chain";
		else if (record->next && !record_precedes(record, record->next))
			audit->fault = "table: a chain is out of order";
		else if (!has_right_links(record))
			audit->fault = "table: a link skips a record as tall as itself";
		else if (run_sources(record))
			audit->fault = audit_sources(audit, run_sources(record));
		audit->routes += record->kind != RECORD_SOURCES;
		audit->source_routes += record->kind == RECORD_FROM_SOURCE;
	}
	return audit->fault != NULL;
}

const char *FAMILY(table_verify)(const struct fib_table *t)
{
	struct audit audit = {.fault = t->ops->verify(&t->tree)};

	if (audit.fault || t->ops->visit(&t->tree, audit_chain, &audit))
		return audit.fault;
	if (audit.routes != t->count || audit.source_routes != t->source_count)
		return "table: it miscounts its routes";
	return flat_verify(&t->flat);
}

void FAMILY(table_read_index_stats)(const struct fib_table *t, struct fib_stats *stats)
{
	flat_read_stats(&t->flat, stats);
}
