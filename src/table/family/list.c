/* SPDX-License-Identifier: MIT */
/* Routes in order: by destination, then plain ones before sources, then by metric. */
#include "table/family/search.h"

struct listing {
	const struct fib_route *after; /* NULL from the start */
	record_fn *visit;
	void *ctx;
};

/* Negative, zero or positive as @record's prefix is before, at or after @prefix. */
static int compare_prefix(const struct record *record, const struct fib_prefix *prefix)
{
	const struct key key = key_of_prefix(prefix);

	if (key_equals(record->key, key))
		return record->len - prefix->len;
	return key_is_before(record->key, key) ? -1 : 1;
}

static struct key_range range_from(struct key_range range, const struct fib_prefix *from)
{
	const struct record first = {.key = range.first, .len = (uint8_t)range.first_len};

	if (from && compare_prefix(&first, from) < 0) {
		range.first = key_of_prefix(from);
		range.first_len = from->len;
	}
	return range;
}

static struct key_range whole_range(void)
{
	return key_range_inside((struct key){0}, 0);
}

/* Visit the rest of a run from @record, but no metric up to that of @after, if given. */
static bool list_metrics(const struct listing *listing, struct record *record,
			 const struct fib_route *after)
{
	if (record && after)
		record = run_from_metric(record, after->metric);
	for (; record; record = run_next(record))
		if (!FOLLOW(record->is_staged) && (!after || record->metric > after->metric) &&
		    !listing->visit(listing->ctx, record))
			return false;
	return true;
}

static bool list_source(void *ctx, struct record *run)
{
	const struct listing *listing = ctx;
	const struct fib_route *after = listing->after;

	return list_metrics(listing, run,
			    after && !compare_prefix(run, &after->src) ? after : NULL);
}

static bool list_destination(void *ctx, struct record *run)
{
	struct listing here = *(const struct listing *)ctx;
	const int order = here.after ? compare_prefix(run, &here.after->dst) : 1;
	const bool is_past_plain = !order && here.after->src.len;

	if (order < 0)
		return true;
	if (!is_past_plain && !list_metrics(&here, run_plain(run), order ? NULL : here.after))
		return false;

	const struct sources *sources = run_sources(run);
	if (!sources)
		return true;
	here.after = is_past_plain ? here.after : NULL;

	const struct key_range range =
		range_from(whole_range(), here.after ? &here.after->src : NULL);
	return radix_ops.walk(&sources->tree, &range, list_source, &here);
}

void store_each(const struct fib_table *t, record_fn *visit, void *ctx)
{
	struct listing listing = {.visit = visit, .ctx = ctx};
	const struct key_range range = whole_range();

	t->ops->walk(&t->tree, &range, list_destination, &listing);
}

/* List the destinations that cover @run, shortest first, and then @run. */
static bool list_covering(const struct fib_table *t, struct record *run, struct listing *listing)
{
	return !run || (list_covering(t, shorter_run(t->ops, &t->tree, run), listing) &&
			list_destination(listing, run));
}

struct output {
	struct fib_route *routes;
	size_t count, room;
};

static bool copy_route(void *ctx, struct record *record)
{
	struct output *output = ctx;

	store_route_of(record, &output->routes[output->count++]);
	return output->count < output->room;
}

size_t FAMILY(table_list)(const struct fib_table *t, const struct fib_cursor *cursor,
			  struct fib_route *out, size_t room)
{
	/* A copy, in case @out is the cursor's own route. */
	const struct fib_route last = cursor->last;
	struct output output = {.routes = out, .room = room};
	struct listing listing = {cursor->started ? &last : NULL, copy_route, &output};
	const struct key key = key_of_prefix(&cursor->prefix);

	if (cursor->scope == FIB_SCOPE_COVERING) {
		list_covering(t, t->ops->longest(&t->tree, key, cursor->prefix.len), &listing);
		return output.count;
	}

	const struct key_range range = range_from(
		cursor->scope == FIB_SCOPE_ALL ? whole_range()
					       : key_range_inside(key, cursor->prefix.len),
		cursor->started ? &last.dst : NULL);
	if (!key_is_before(range.last, range.first))
		t->ops->walk(&t->tree, &range, list_destination, &listing);
	return output.count;
}
