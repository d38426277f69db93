/* SPDX-License-Identifier: MIT */
/* Adding many routes, all or none: check, stage every one, and only then commit. */
#include <errno.h>

#include "table/family/feed.h"
#include "table/family/steps.h"

enum {
	/* Changing a structure for one route costs about as much as building it for this many. */
	ROUTES_PER_UPDATE = 4,
	MIN_GRAFT = 32,
	MAX_TALL_COMMITS = 128,
	STAGES_PER_POLL = 1024,
};

static void unstage(struct fib_table *t, const struct steps *steps)
{
	for (size_t i = steps->count; i-- > 0;)
		if (step_is_staged(steps->at[i]))
			store_remove(t, step_record(steps->at[i]));
}

/* An empty tree is filled out of readers' sight, so that resizing leaves no garbage. */
static int stage_rest(struct fib_table *t, const struct steps *steps)
{
	struct tree aside = {
		.heap = &t->heap, .is_private = true, .bounds_resizes = t->tree.bounds_resizes};
	struct tree *tree = t->tree.root ? &t->tree : &aside;
	int err = 0;

	for (size_t i = 0; !err && i < steps->count; i++) {
		struct record *record;
		struct record *run;

		if (step_is_staged(steps->at[i]))
			continue;
		err = store_stage(t, tree, steps_fetch(steps, i), &record, &run);
		if (!err)
			steps->at[i] = staged_step(record);
		if (i % STAGES_PER_POLL == 0)
			fib__heap_poll(&t->heap);
	}
	if (tree == &aside)
		PUBLISH(t->tree.root, aside.root);
	return err;
}

static void commit_one_by_one(struct fib_table *t, const struct steps *steps)
{
	for (size_t i = 0; i < steps->count; i++) {
		struct record *run = store_run_of(t, step_record(steps->at[i]));
		const struct fib_prefix dst = key_to_prefix(run->key, run->len);
		const uint64_t before = feed_answer(t, run);

		store_commit(t, step_record(steps->at[i]));
		/* If the index has been given up, rebuilding it for each route would not help. */
		if (t->flat.view)
			feed_done_change(t, &dst, before, feed_answer(t, run));
	}
}

/* Each commit would pass over all of such a run's routes that are still staged. */
static bool has_long_runs(const struct steps *steps)
{
	size_t tall = 0;

	for (size_t i = 0; i < steps->count; i++)
		tall += step_record(steps->at[i])->height > 0;
	return tall > MAX_TALL_COMMITS;
}

static int commit_all(struct fib_table *t, const struct steps *steps)
{
	if (t->flat.view && steps->count < t->count / ROUTES_PER_UPDATE && !has_long_runs(steps)) {
		commit_one_by_one(t, steps);
		return 0;
	}

	t->pending.has_staged = true;
	const int err = table_has_index(t) ? flat_rebuild(&t->flat, t->count + steps->count) : 0;
	t->pending.has_staged = false;
	for (size_t i = 0; !err && i < steps->count; i++)
		store_commit(t, step_record(steps->at[i]));
	return err;
}

int FAMILY(table_add_bulk)(struct fib_table *t, const struct fib_route *routes, size_t count,
			   size_t *failed)
{
	/* Staging finds duplicates too, but undoing it may leave a trie in another shape. */
	const bool checks_first = t->count != 0;
	int err = checks_first ? FAMILY(table_find_duplicate)(t, routes, count, failed) : 0;
	if (err)
		return err;

	struct steps steps = {.routes = routes, .count = count};
	/* Only lpc's shape depends on the order, and it must be that of the caller's. */
	err = steps_open(&steps, &t->heap, t->engine != FIB_ENGINE_LPC);
	if (err)
		return err;
	/* A route takes a record, and most of that again in nodes. */
	t->heap.pool.expected_bytes = count * sizeof(struct record) * 3 / 2;
	if (table_has_index(t) && count >= MAX((size_t)MIN_GRAFT, t->count / ROUTES_PER_UPDATE))
		err = steps_graft(t, &steps);
	if (!err)
		err = stage_rest(t, &steps);
	t->heap.pool.expected_bytes = 0;
	if (!err)
		err = commit_all(t, &steps);
	if (err)
		unstage(t, &steps);
	steps_close(&steps, &t->heap);
	if (err == -EEXIST)
		return FAMILY(table_find_duplicate)(t, routes, count, failed);
	store_end_change(t);
	return err;
}
