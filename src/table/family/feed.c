/* SPDX-License-Identifier: MIT */
/* The flat index's view of the store; feed.h says what it holds. */
#include "table/family/feed.h"

#include "lpc/lpc.h"
#include "table/family/search.h"

ALWAYS_INLINE uint32_t answer(const struct fib_table *t, struct record *run)
{
	const struct record *best = run;

	if (run_sources(run) || (run->is_staged && !t->pending.has_staged)) {
		struct query query = query_from(t, NULL, 0);

		query.sees_staged = t->pending.has_staged;
		best = search_run(run, &query);
	}
	if (!best)
		return FIB_MISS;
	return best == t->pending.replaced ? t->pending.replacement : best->nexthop;
}

uint32_t feed_answer(const struct fib_table *t, struct record *run)
{
	return run ? answer(t, run) : FIB_MISS;
}

static struct item item_of(struct key key, unsigned int len, uint32_t nexthop)
{
	return (struct item){key_top(key), nexthop, (uint8_t)MIN(len, (unsigned int)TOO_LONG)};
}

struct relay {
	const struct fib_table *table;
	item_fn *visit;
	void *ctx;
};

static bool relay_run(void *ctx, struct record *run)
{
	const struct relay *relay = ctx;
	const struct item item = item_of(run->key, run->len, answer(relay->table, run));

	return item.value == FIB_MISS || relay->visit(relay->ctx, &item);
}

static void list_inside(const struct finder *store, uint64_t key, unsigned int len, item_fn *visit,
			void *ctx)
{
	struct relay relay = {table_of(store), visit, ctx};
	struct key_range range = key_range_inside(key_from_top(key), len);

	range.first_len++;
	relay.table->ops->walk(&relay.table->tree, &range, relay_run, &relay);
}

static struct item find_cover(const struct finder *store, uint64_t key, unsigned int len)
{
	const struct fib_table *t = table_of(store);

	for (struct record *run = t->ops->longest(&t->tree, key_from_top(key), len); run;
	     run = shorter_run(t->ops, &t->tree, run)) {
		const uint32_t nexthop = answer(t, run);

		if (nexthop != FIB_MISS)
			return item_of(run->key, run->len, nexthop);
	}
	return (struct item){.value = FIB_MISS};
}

static bool is_vacant(const struct finder *store, uint64_t key, unsigned int len)
{
	return lpc_is_vacant(&table_of(store)->tree, key_from_top(key), len);
}

const struct feed store_feed = {.inside = list_inside, .is_vacant = is_vacant, .cover = find_cover};

int feed_change(struct fib_table *t, const struct fib_prefix *dst, uint32_t before, uint32_t after)
{
	if (before == after || !table_has_index(t))
		return 0;

	const struct item item = item_of(key_of_prefix(dst), dst->len, after);
	if (before == FIB_MISS)
		return fib__flat_update(&t->flat, &item, FLAT_NEW);
	return fib__flat_update(&t->flat, &item, after == FIB_MISS ? FLAT_GONE : FLAT_CHANGED);
}

void feed_done_change(struct fib_table *t, const struct fib_prefix *dst, uint32_t before,
		      uint32_t after)
{
	if (!t->count || feed_change(t, dst, before, after))
		fib__flat_drop(&t->flat);
}
