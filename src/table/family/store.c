/* SPDX-License-Identifier: MIT */
/* Linking and unlinking routes; store.h has the picture. */
#include "table/family/store.h"

#include <errno.h>

#include "base/hash.h"

static const struct source_record *as_source_record(const struct record *record)
{
	return record->kind == RECORD_FROM_SOURCE ? (const struct source_record *)record : NULL;
}

void store_route_of(const struct record *record, struct fib_route *route)
{
	const struct source_record *from = as_source_record(record);

	route->dst = from ? key_to_prefix(from->dst, from->dst_len)
			  : key_to_prefix(record->key, record->len);
	route->src =
		from ? key_to_prefix(record->key, record->len) : key_to_prefix((struct key){0}, 0);
	route->metric = record->metric;
	route->nexthop = FOLLOW(record->nexthop);
}

static struct record *exact_run(const struct tree_ops *ops, const struct tree *tree, struct key key,
				unsigned int len)
{
	struct record *run = ops->longest(tree, key, len);

	return run && run->len == len ? run : NULL;
}

struct record *store_run(const struct fib_table *t, const struct fib_prefix *dst)
{
	return exact_run(t->ops, &t->tree, key_of_prefix(dst), dst->len);
}

struct record *store_run_of(const struct fib_table *t, const struct record *record)
{
	const struct source_record *from = as_source_record(record);

	return exact_run(t->ops, &t->tree, from ? from->dst : record->key,
			 from ? from->dst_len : record->len);
}

/* In the @run of its destination, which may be NULL, the routes that have the source of @route. */
static struct record *run_of_source(struct record *run, const struct fib_route *route)
{
	const struct sources *sources = run ? run_sources(run) : NULL;

	if (run && !route->src.len)
		return run_plain(run);
	return sources ? exact_run(&radix_ops, &sources->tree, key_of_prefix(&route->src),
				   route->src.len)
		       : NULL;
}

struct record *store_find(struct record *run, const struct fib_route *route)
{
	struct record *record = run_of_source(run, route);

	if (record && record->metric < route->metric)
		record = run_from_metric(record, route->metric);
	return record && record->metric == route->metric ? record : NULL;
}

/* Drawn from the metric, so that a table's memory depends on its changes alone. */
static unsigned int height_for(const struct fib_table *t, const struct tree *tree,
			       const struct fib_route *route)
{
	const uint32_t bits = ~hash_finish(hash_word(0, route->metric)) | 1U << 3 * MAX_HEIGHT;
	const unsigned int height = (unsigned int)__builtin_ctz(bits) / 3;

	if (likely(!height))
		return 0;

	struct record *run = exact_run(t->ops, tree, key_of_prefix(&route->dst), route->dst.len);
	return run_is_long(run_of_source(run, route)) ? height : 0;
}

/* Link @record under new sources for its destination. */
static int start_sources(struct fib_table *t, struct tree *tree, const struct fib_route *route,
			 struct record *record, struct record **run)
{
	struct sources *sources = fib__alloc(&t->heap, HEAP_NODE, sizeof(*sources));
	if (!sources)
		return -ENOMEM;

	*sources = (struct sources){staged_record(&route->dst, RECORD_SOURCES, route),
				    {.heap = &t->heap, .is_private = true},
				    1};
	int err = radix_ops.insert(&sources->tree, record, run);
	if (!err) {
		sources->tree.is_private = false;
		err = t->ops->insert(tree, &sources->record, run);
		if (!err)
			return 0;
		sources->tree.is_private = true;
		radix_ops.remove(&sources->tree, record);
	}
	fib__free(&t->heap, HEAP_NODE, sources, sizeof(*sources));
	return err;
}

static int link_from_source(struct fib_table *t, struct tree *tree, const struct fib_route *route,
			    struct record *record, struct record **run)
{
	struct source_record *from = (struct source_record *)record;
	struct record *source_run;

	from->dst = key_of_prefix(&route->dst);
	from->dst_len = route->dst.len;
	*run = exact_run(t->ops, tree, from->dst, from->dst_len);

	struct sources *sources = *run ? run_sources(*run) : NULL;
	if (!sources)
		return start_sources(t, tree, route, record, run);

	const int err = radix_ops.insert(&sources->tree, record, &source_run);
	sources->count += !err;
	return err;
}

int store_stage(struct fib_table *t, struct tree *tree, const struct fib_route *route,
		struct record **record, struct record **run)
{
	const bool has_source = KEY_BITS == 128 && route->src.len;
	struct record staged = has_source ? staged_record(&route->src, RECORD_FROM_SOURCE, route)
					  : staged_record(&route->dst, RECORD_PLAIN, route);

	staged.height = height_for(t, tree, route) & 63U;

	const size_t size = record_size(&staged);
	*record = fib__alloc(&t->heap, HEAP_ROUTE, size);
	if (!*record)
		return -ENOMEM;
	**record = staged;

	const int err = has_source ? link_from_source(t, tree, route, *record, run)
				   : t->ops->insert(tree, *record, run);
	if (err)
		fib__free(&t->heap, HEAP_ROUTE, *record, size);
	return err;
}

void store_commit(struct fib_table *t, struct record *record)
{
	PUBLISH(t->count, t->count + 1);
	if (!as_source_record(record)) {
		PUBLISH(record->is_staged, false);
		return;
	}
	t->source_count++;
	/* The route first: sources that were seen empty would hide the plain routes for nothing. */
	PUBLISH(record->is_staged, false);
	PUBLISH(store_run_of(t, record)->is_staged, false);
}

static void retire_chain(void *ctx, struct record *chain);

static void retire_record(struct fib_table *t, struct record *record)
{
	struct sources *sources = run_sources(record);

	if (!sources) {
		fib__retire(&t->heap, HEAP_ROUTE, record, record_size(record));
		return;
	}

	/* Clear a copy, so that readers who are here still find the routes. */
	struct tree copy = sources->tree;
	radix_ops.clear(&copy, retire_chain, t);
	fib__retire(&t->heap, HEAP_NODE, sources, sizeof(*sources));
}

static void retire_chain(void *ctx, struct record *chain)
{
	for (; chain; chain = chain->next)
		retire_record(ctx, chain);
}

void store_remove(struct fib_table *t, struct record *record)
{
	struct sources *sources =
		as_source_record(record) ? (struct sources *)store_run_of(t, record) : NULL;

	if (!record->is_staged) {
		PUBLISH(t->count, t->count - 1);
		t->source_count -= sources != NULL;
	}
	if (sources && --sources->count) {
		radix_ops.remove(&sources->tree, record);
	} else {
		/* The last source route goes with its sources, in one step for readers. */
		record = sources ? &sources->record : record;
		t->ops->remove(&t->tree, record);
	}
	retire_record(t, record);
}

void store_clear(struct fib_table *t)
{
	t->ops->clear(&t->tree, retire_chain, t);
}
