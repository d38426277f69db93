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

ALWAYS_INLINE uint32_t search_one(const struct fib_table *t, const void *dst, const void *src)
{
	for (;;) {
		const unsigned long begun = store_read_begin(t);
		const uint32_t nexthop =
			nexthop_from(t, t->ops->longest(&t->tree, key_load(dst), KEY_BITS), src);

		if (likely(!store_read_is_stale(t, begun)))
			return nexthop;
	}
}

ALWAYS_INLINE const void *address_at(const void *addresses, size_t i)
{
	return addresses ? (const char *)addresses + i * (KEY_BITS / 8) : NULL;
}

ALWAYS_INLINE void search_many(const struct fib_table *t, const void *dst, const void *src,
			       uint32_t *out, size_t n)
{
	for (size_t first = 0; first < n; first += TREE_BATCH) {
		const size_t count = MIN(n - first, (size_t)TREE_BATCH);
		const unsigned long begun = store_read_begin(t);
		struct record *runs[TREE_BATCH];

		if (count > 1) {
			t->ops->longest_batch(&t->tree, address_at(dst, first), runs, count);
			for (size_t i = 0; i < count; i++)
				out[first + i] =
					nexthop_from(t, runs[i], address_at(src, first + i));
			if (likely(!store_read_is_stale(t, begun)))
				continue;
		}
		/* One at a time, since a busy writer could outrun a whole batch for ever. */
		for (size_t i = first; i < first + count; i++)
			out[i] = search_one(t, address_at(dst, i), address_at(src, i));
	}
}

static uint32_t lookup4(const struct finder *finder, struct in_addr address)
{
	return KEY_BITS == 32 ? search_one(table_of(finder), &address, NULL) : FIB_MISS;
}

static uint32_t lookup6(const struct finder *finder, const struct in6_addr *address)
{
	return KEY_BITS == 128 ? search_one(table_of(finder), address, NULL) : FIB_MISS;
}

static void batch(const struct finder *finder, const void *addresses, uint32_t *out, size_t n)
{
	search_many(table_of(finder), addresses, NULL, out, n);
}

static void miss_all(const struct finder *finder, const void *addresses, uint32_t *out, size_t n)
{
	const uint32_t miss = FIB_MISS;

	(void)finder;
	(void)addresses;
	for (size_t i = 0; i < n; i++)
		memcpy(out + i, &miss, sizeof(miss));
}

const struct finder store_finder_functions = {
	.lookup4 = lookup4,
	.lookup6 = lookup6,
	.batch4 = KEY_BITS == 32 ? batch : miss_all,
	.batch6 = KEY_BITS == 128 ? batch : miss_all,
};

#if KEY_BITS == 128
void fib__table_search_from6(const struct fib_table *t, const struct in6_addr *dst,
			     const struct in6_addr *src, uint32_t *out, size_t n)
{
	search_many(t, dst, src, out, n);
}
#endif
