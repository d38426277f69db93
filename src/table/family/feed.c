/* SPDX-License-Identifier: MIT */
/* The flat index's view of the store; feed.h says what it holds. */
#include "table/family/feed.h"

#include "table/family/search.h"

ALWAYS_INLINE uint32_t nexthop_of(const struct fib_table *t, const struct record *best)
{
	if (!best)
		return FIB_MISS;
	return best == t->pending.replaced ? t->pending.replacement : best->nexthop;
}

static uint64_t unusual_answer(const struct fib_table *t, struct record *run)
{
	struct query query = query_from(t, NULL, 0);

	query.sees_staged = t->pending.has_staged;

	const uint32_t nexthop = nexthop_of(t, search_run(run, &query));
	if (!run_sources(run) || (run->is_staged && !query.sees_staged))
		return nexthop;
	/* The answer would be a shorter prefix's, and could change without this one. */
	return nexthop == FIB_MISS && run->len ? VALUE_UNKNOWN : VALUE_SOURCED | nexthop;
}

ALWAYS_INLINE uint64_t answer(const struct fib_table *t, struct record *run)
{
	if (run_sources(run) || (run->is_staged && !t->pending.has_staged))
		return unusual_answer(t, run);
	return nexthop_of(t, run);
}

uint64_t feed_answer(const struct fib_table *t, struct record *run)
{
	return run ? answer(t, run) : VALUE_ABSENT;
}

struct relay {
	const struct fib_table *table;
	item_fn *visit;
	void *ctx;
};

static bool relay_run(void *ctx, struct record *run)
{
	const struct relay *relay = ctx;
	const struct item item = {run->key, run->len, answer(relay->table, run)};

	return item.value == VALUE_ABSENT || relay->visit(relay->ctx, &item);
}

static void list_inside(const struct fib_table *t, struct key key, unsigned int len,
			unsigned int max_len, item_fn *visit, void *ctx)
{
	struct relay relay = {t, visit, ctx};
	struct key_range range = key_range_inside(key, len);

	range.first_len++;
	range.max_len = max_len;
	t->ops->walk(&t->tree, &range, relay_run, &relay);
}

static struct item find_cover(const struct fib_table *t, struct key key, unsigned int len)
{
	for (struct record *run = t->ops->longest(&t->tree, key, len); run;
	     run = shorter_run(t->ops, &t->tree, run)) {
		const uint64_t value = answer(t, run);

		if (value != VALUE_ABSENT)
			return (struct item){run->key, run->len, value};
	}
	return (struct item){.value = VALUE_ABSENT};
}

const struct feed store_feed = {.inside = list_inside, .cover = find_cover};

int feed_change(struct fib_table *t, const struct fib_prefix *dst, uint64_t before, uint64_t after)
{
	if (before == after || !table_has_index(t))
		return 0;
	return flat_update(&t->flat, &(struct item){key_of_prefix(dst), dst->len, after}, before);
}

void feed_done_change(struct fib_table *t, const struct fib_prefix *dst, uint64_t before,
		      uint64_t after)
{
	if (!t->count || feed_change(t, dst, before, after))
		flat_drop(&t->flat);
}

size_t FAMILY(table_maintain_index)(struct fib_table *t)
{
	return table_has_index(t) && t->count ? flat_maintain(&t->flat, t->count) : 0;
}
