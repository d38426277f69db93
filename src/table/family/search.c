/* SPDX-License-Identifier: MIT */
/* Searches of the route store: the lookups of lpc and radix, and every engine's queries. */
#include "table/family/search.h"

#include <errno.h>

/* The first record from @record on in its run that the query takes. */
static const struct record *first_taken(const struct record *record, struct query *query)
{
	for (; record; record = run_next(record)) {
		struct fib_route route;

		if (FOLLOW(record->is_staged) && !query->sees_staged)
			continue;
		if (!query->accept)
			return record;
		store_route_of(record, &route);
		if (query->accept(query->ctx, &route))
			return record;
		query->hides_plain = false;
	}
	return NULL;
}

const struct record *search_run(struct record *run, struct query *query)
{
	const struct sources *sources = run_sources(run);

	if (sources && query->src_len && (!FOLLOW(run->is_staged) || query->sees_staged)) {
		for (const struct record *from =
			     radix_ops.longest(&sources->tree, query->src, query->src_len);
		     from; from = shorter_run(&radix_ops, &sources->tree, from)) {
			const struct record *best = first_taken(from, query);

			if (best)
				return best;
		}
		if (query->hides_plain && run->len)
			return NULL;
	}
	return first_taken(run_plain(run), query);
}

const struct record *search_from(const struct fib_table *t, struct record *run, struct query *query)
{
	for (; run; run = shorter_run(t->ops, &t->tree, run)) {
		const struct record *best = search_run(run, query);

		if (best)
			return best;
	}
	return NULL;
}

int FAMILY(table_match)(const struct fib_table *t, const struct fib_prefix *dst,
			const struct fib_prefix *src, accept_fn *accept, void *ctx,
			struct fib_route *out)
{
	for (;;) {
		const unsigned long begun = store_read_begin(t);
		struct query query = query_from(t, src ? &src->addr : NULL, src ? src->len : 0);
		struct fib_route route;

		query.accept = accept;
		query.ctx = ctx;

		const struct record *best = search_from(
			t, t->ops->longest(&t->tree, key_of_prefix(dst), dst->len), &query);
		if (best)
			store_route_of(best, &route);
		if (store_read_is_stale(t, begun))
			continue;
		if (!best)
			return -ENOENT;
		*out = route;
		return 0;
	}
}

int FAMILY(table_exact)(const struct fib_table *t, struct fib_route *route)
{
	for (;;) {
		const unsigned long begun = store_read_begin(t);
		const struct record *record = store_find(store_run(t, &route->dst), route);

		if (record && !FOLLOW(record->is_staged)) {
			route->nexthop = FOLLOW(record->nexthop);
			return 0;
		}
		if (!store_read_is_stale(t, begun))
			return -ENOENT;
	}
}

/* @run is the longest that covers the address, and @src is NULL or an address. */
ALWAYS_INLINE uint32_t nexthop_from(const struct fib_table *t, struct record *run, const void *src)
{
	const struct record *best = run;

	if (unlikely(run && !run_is_simple(run))) {
		struct query query = query_from(t, src, KEY_BITS);

		best = search_from(t, run, &query);
	}
	return best ? FOLLOW(best->nexthop) : FIB_MISS;
}

uint32_t FAMILY(table_search)(const struct fib_table *t, const void *dst, const void *src)
{
	if (t->family != KEY_FAMILY)
		return FIB_MISS;
	for (;;) {
		const unsigned long begun = store_read_begin(t);
		const uint32_t nexthop =
			nexthop_from(t, t->ops->longest(&t->tree, key_load(dst), KEY_BITS), src);

		if (likely(!store_read_is_stale(t, begun)))
			return nexthop;
	}
}

ALWAYS_INLINE const void *nth(const void *addresses, size_t i)
{
	return addresses ? address_at(addresses, i, KEY_BITS == 128) : NULL;
}

/* Search for all together, so that the misses overlap. Return: false if a change overtook it. */
static bool search_together(const struct fib_table *t, const void *dst, const void *src,
			    uint32_t *out, uint64_t set)
{
	const unsigned long begun = store_read_begin(t);
	char packed[TREE_BATCH][KEY_BITS / 8];
	struct record *runs[TREE_BATCH];
	size_t count = 0;

	uint64_t left = set;
	do
		memcpy(packed[count++], nth(dst, take_bit(&left)), sizeof(*packed));
	while (left);
	t->ops->longest_batch(&t->tree, packed, runs, count);
	for (struct record **run = runs; set; run++) {
		const unsigned int i = take_bit(&set);

		put_result(out, i, nexthop_from(t, *run, nth(src, i)));
	}
	return !store_read_is_stale(t, begun);
}

static void search_set(const struct fib_table *t, const void *dst, const void *src, uint32_t *out,
		       uint64_t set)
{
	if (t->family == KEY_FAMILY && set & (set - 1) && search_together(t, dst, src, out, set))
		return;
	/* One at a time, since a busy writer could outrun a whole batch for ever. */
	while (set) {
		const unsigned int i = take_bit(&set);

		put_result(out, i, FAMILY(table_search)(t, nth(dst, i), nth(src, i)));
	}
}

static void search_group(const struct fib_table *t, const void *dst, uint32_t *out, size_t n,
			 const void *src, const struct view *view)
{
	view->ask_store(t, dst, src, out, first_bits(n));
}

static uint32_t search4(const struct fib_table *t, struct in_addr dst, const struct view *view)
{
	(void)view;
	return KEY_BITS == 32 ? FAMILY(table_search)(t, &dst, NULL) : FIB_MISS;
}

static uint32_t search6(const struct fib_table *t, const void *dst, const void *src,
			const struct view *view)
{
	(void)view;
	return FAMILY(table_search)(t, dst, src);
}

const struct view FAMILY(table_store_view) = {
	FIB_INDEX_NONE, {search4, search6, search_group, search_group}, search_set};
