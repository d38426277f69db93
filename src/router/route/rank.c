/* SPDX-License-Identifier: MIT */
/*
 * When a gap is used up, the routes around it are spread evenly over the smallest aligned range of
 * ranks that is sparse enough: its size is at least the square of their number. An add thus moves a
 * logarithmic number of routes on average, in any order of arrival (order maintenance).
 */
#include "router/route/rank.h"

#include "router/registry/tables.h"

#define RANK_STEP ((uint32_t)1 << 14)

_Static_assert(FIB_MAX_ALIASES < RANK_MIDDLE / RANK_STEP, "appending must never use a gap up");

/* The routes whose ranks are among the @size from @start. */
struct rank_range {
	uint64_t start, size, count;
	struct ranked_route first, last;
};

static struct route_gap around(const struct route_list *list, struct ranked_route route)
{
	return fib__list_gap(list, route.attrs, route.rank);
}

static struct rank_range sparse_range(const struct route_list *list, struct ranked_route centre)
{
	struct rank_range range = {centre.rank, 1, 1, centre, centre};
	struct route_gap outside = around(list, centre);
	while (range.size <= UINT32_MAX && range.size < (range.count + 1) * (range.count + 1)) {
		range.size *= 2;
		range.start &= ~(range.size - 1);
		for (; outside.before.attrs && outside.before.rank >= range.start; range.count++) {
			range.first = outside.before;
			outside.before = around(list, range.first).before;
		}
		for (; outside.after.attrs && outside.after.rank < range.start + range.size;
		     range.count++) {
			range.last = outside.after;
			outside.after = around(list, range.last).after;
		}
	}
	return range;
}

static int move(struct fib_router *router, struct route_list *list, struct ranked_route *route,
		uint32_t rank, struct ranked_route *kept)
{
	struct router_table *table = list->prefix.table;
	struct fib_route entry = store_entry(&list->prefix, *route);
	entry.metric = rank;
	const int error = fib_add(table->routes, &entry);
	if (error)
		return error;
	entry.metric = route->rank;
	fib_remove(table->routes, &entry);
	watch_store(router, &table->watched);
	fib__list_set_rank(list, *route, rank);
	if (kept->rank == route->rank)
		kept->rank = rank;
	route->rank = rank;
	return 0;
}

/* Those that go down move first to last, and those that go up last to first, so none passes
 * another. */
static int spread(struct fib_router *router, struct route_list *list, struct rank_range range,
		  struct ranked_route *kept)
{
	const uint64_t step = range.size / (range.count + 1);
	struct ranked_route route = range.first;
	int error = 0;
	for (uint64_t i = 1; i <= range.count && !error; i++) {
		if (i > 1)
			route = around(list, route).after;
		if (route.rank > range.start + i * step)
			error = move(router, list, &route, (uint32_t)(range.start + i * step),
				     kept);
	}
	for (uint64_t i = range.count; i > 0 && !error; i--) {
		if (route.rank < range.start + i * step)
			error = move(router, list, &route, (uint32_t)(range.start + i * step),
				     kept);
		route = around(list, route).before;
	}
	return error;
}

static uint32_t width_of(struct route_gap gap)
{
	return (gap.after.attrs ? gap.after.rank : RANK_LAST) - gap.before.rank;
}

int fib__rank_choose(struct fib_router *router, struct route_list *list,
		     const struct route_attrs *model, uint32_t end, struct ranked_route *kept,
		     uint32_t *rank)
{
	struct route_gap gap = fib__list_gap(list, model, end);
	if (width_of(gap) < 2) {
		const int error =
			spread(router, list,
			       sparse_range(list, gap.before.attrs ? gap.before : gap.after), kept);
		if (error)
			return error;
		gap = fib__list_gap(list, model, end);
	}
	const uint32_t half = width_of(gap) / 2;
	if (gap.before.attrs)
		*rank = gap.before.rank + (gap.after.attrs ? half : MIN(half, RANK_STEP));
	else
		*rank = gap.after.attrs ? gap.after.rank - MIN(half, RANK_STEP) : RANK_MIDDLE;
	return 0;
}
