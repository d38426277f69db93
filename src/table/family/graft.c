/* SPDX-License-Identifier: MIT */
/* Staging a large bulk load: merge its routes with the trie's chains, and build a trie over both.
 */
#include <errno.h>

#include "store/lpc/lpc.h"
#include "table/family/steps.h"

/* The merged chains grow from the front of one array, and the old ones wait at its back. */
struct merge {
	struct record **chains;
	size_t merged, next_old, end;
	bool last_is_old;
};

static int collect_old(void *ctx, const struct fib_vertex *vertex, struct record *chain)
{
	struct merge *merge = ctx;

	(void)vertex;
	if (chain)
		merge->chains[merge->end++] = chain;
	return 0;
}

static void merge_old_through(struct merge *merge, struct key key)
{
	while (merge->next_old < merge->end &&
	       !key_is_before(key, merge->chains[merge->next_old]->key)) {
		merge->chains[merge->merged++] = merge->chains[merge->next_old++];
		merge->last_is_old = true;
	}
}

/* Make a record for step @i and chain it, unless the step has to be left. */
static int merge_step(struct merge *merge, struct heap *heap, const struct steps *steps, size_t i)
{
	const struct fib_route *route = steps_fetch(steps, i);
	const struct key key = key_of_prefix(&route->dst);

	merge_old_through(merge, key);

	const bool joins_last =
		merge->merged && key_equals(merge->chains[merge->merged - 1]->key, key);
	if (route->src.len ||
	    (joins_last &&
	     (merge->last_is_old ||
	      run_is_long(chain_seek(merge->chains[merge->merged - 1], route->dst.len)))))
		return 0;

	struct record *record = fib__alloc(heap, HEAP_ROUTE, sizeof(*record));
	if (!record)
		return -ENOMEM;
	*record = staged_record(&route->dst, RECORD_PLAIN, route);
	steps->at[i] = staged_step(record);

	struct record *chain =
		chain_insert(joins_last ? merge->chains[merge->merged - 1] : NULL, record);
	if (!chain)
		return -EEXIST;
	merge->merged += !joins_last;
	merge->chains[merge->merged - 1] = chain;
	merge->last_is_old = false;
	return 0;
}

int steps_graft(struct fib_table *t, const struct steps *steps)
{
	const size_t size = (steps->count + t->count) * sizeof(struct record *);
	struct merge merge = {
		.chains = fib__alloc(&t->heap, HEAP_INDEX, size),
		.next_old = steps->count,
		.end = steps->count,
	};
	if (!merge.chains)
		return -ENOMEM;

	int err = lpc_visit(&t->tree, collect_old, &merge);
	for (size_t i = 0; !err && i < steps->count; i++)
		err = merge_step(&merge, &t->heap, steps, i);
	merge_old_through(&merge, key_last((struct key){0}, 0));
	if (!err)
		err = lpc_build(&t->tree, merge.chains, merge.merged);
	fib__free(&t->heap, HEAP_INDEX, merge.chains, size);
	for (size_t i = 0; err && i < steps->count; i++) {
		if (step_is_staged(steps->at[i]))
			fib__free(&t->heap, HEAP_ROUTE, step_record(steps->at[i]),
				  sizeof(struct record));
		steps->at[i] |= 1;
	}
	return err;
}
