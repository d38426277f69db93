/* SPDX-License-Identifier: MIT */
/* Changes of single routes, and of all of them, with the store and the index kept in step. */
#include <errno.h>

#include "store/lpc/lpc.h"
#include "table/family/feed.h"
#include "table/family/search.h"

static void release_record(struct heap *heap, const void *retired)
{
	const struct fib_table *t = CONTAINER_OF(heap, struct fib_table, heap);
	const struct record *record = retired;
	struct fib_route route;

	/* Its add failed, so the next hop is still the caller's. */
	if (record->is_staged)
		return;
	store_route_of(record, &route);
	t->release(t->release_ctx, &route);
}

void FAMILY(table_init)(struct fib_table *t)
{
	t->ops = t->engine == FIB_ENGINE_RADIX ? &radix_ops : &lpc_ops;
	t->flat.feed = &store_feed;
	t->heap.release_route = t->release ? release_record : NULL;
}

int FAMILY(table_add)(struct fib_table *t, const struct fib_route *route)
{
	struct record *record;
	struct record *run;

	if (t->count == t->max_routes)
		return store_find(store_run(t, &route->dst), route) ? -EEXIST : -ENOSPC;
	if (fib__heap_is_backlogged(&t->heap))
		return -EAGAIN;

	int err = store_stage(t, &t->tree, route, &record, &run);
	if (err)
		return err;

	const uint64_t before = feed_answer(t, run);
	t->pending.has_staged = true;
	err = feed_change(t, &route->dst, before, feed_answer(t, run));
	t->pending.has_staged = false;
	if (err) {
		store_remove(t, record);
		return err;
	}
	store_commit(t, record);
	store_end_change(t);
	return 0;
}

/* The next hop changes in place, so the release hook needs a copy of the old route. */
static int keep_for_release(struct fib_table *t, const struct record *record, void **copy)
{
	if (fib__heap_is_backlogged(&t->heap))
		return -EAGAIN;
	*copy = t->release ? fib__alloc(&t->heap, HEAP_ROUTE, record_size(record)) : NULL;
	if (*copy)
		memcpy(*copy, record, record_size(record));
	return t->release && !*copy ? -ENOMEM : 0;
}

int FAMILY(table_replace)(struct fib_table *t, const struct fib_route *route)
{
	struct record *run = store_run(t, &route->dst);
	struct record *record = store_find(run, route);
	void *copy;

	if (!record)
		return FAMILY(table_add)(t, route);

	int err = keep_for_release(t, record, &copy);
	if (err)
		return err;

	const uint64_t before = feed_answer(t, run);
	t->pending.replaced = record;
	t->pending.replacement = route->nexthop;
	err = feed_change(t, &route->dst, before, feed_answer(t, run));
	t->pending.replaced = NULL;
	if (err) {
		fib__free(&t->heap, HEAP_ROUTE, copy, record_size(record));
		return err;
	}
	PUBLISH(record->nexthop, route->nexthop);
	record->is_stale = false;
	if (copy)
		fib__retire(&t->heap, HEAP_ROUTE, copy, record_size(record));
	store_end_change(t);
	return 0;
}

int FAMILY(table_remove)(struct fib_table *t, const struct fib_route *route)
{
	struct record *run = store_run(t, &route->dst);
	struct record *record = store_find(run, route);
	if (!record)
		return -ENOENT;

	const uint64_t before = feed_answer(t, run);
	const bool was_alone = record == run && !run_next(run);
	store_remove(t, record);
	feed_done_change(t, &route->dst, before,
			 was_alone ? VALUE_ABSENT : feed_answer(t, store_run(t, &route->dst)));
	store_end_change(t);
	return 0;
}

void FAMILY(table_flush)(struct fib_table *t)
{
	flat_drop(&t->flat);
	store_clear(t);
	PUBLISH(t->count, 0);
	t->source_count = 0;
	store_end_change(t);
}

static bool mark_stale(void *ctx, struct record *record)
{
	(void)ctx;
	record->is_stale = true;
	return true;
}

void FAMILY(table_mark_stale)(struct fib_table *t)
{
	store_each(t, mark_stale, NULL);
}

static bool remove_if_stale(void *ctx, struct record *record)
{
	struct fib_route route;

	if (record->is_stale) {
		store_route_of(record, &route);
		FAMILY(table_remove)(ctx, &route);
	}
	return true;
}

/* The walk survives the removals as a reader's would, since nothing is freed until it is over. */
void FAMILY(table_sweep)(struct fib_table *t)
{
	store_each(t, remove_if_stale, t);
}
