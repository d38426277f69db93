/* SPDX-License-Identifier: MIT */
/* A few routes are read from the store and searched one by one. Many are left to their index. */
#include "router/route/list.h"

#include "router/route/attrs.h"

/* Return: whether the prefix may have more routes. */
static bool read_routes(const struct fib_router *router, struct route_list *list,
			struct fib_cursor *cursor, size_t wanted)
{
	struct fib_route entries[FEW_ROUTES];
	const ssize_t count = fib_list(list->prefix.table->routes, cursor, entries, wanted);
	for (ssize_t i = 0; i < count; i++) {
		if (!is_entry_of(&list->prefix, &entries[i]))
			return false;
		list->few[list->count++] = (struct ranked_route){
			attrs_at(router, entries[i].nexthop), entries[i].metric};
	}
	return count == (ssize_t)wanted;
}

void fib__list_open(const struct fib_router *router, const struct prefix_ref *prefix,
		    struct route_list *list)
{
	list->prefix = *prefix;
	list->index = fib__index_find(router, prefix);
	list->count = list->index ? list->index->count : 0;
	if (list->index || !prefix->table || !prefix->table->routes)
		return;
	struct fib_cursor cursor = cursor_before(prefix);
	/* Most prefixes have one route or none, and what follows them is slow to read. */
	if (read_routes(router, list, &cursor, 2))
		read_routes(router, list, &cursor, FEW_ROUTES - 2);
}

static bool passes(const struct route_attrs *attrs, const struct route_filter *filter)
{
	const bool is_class = filter->group >= GROUP_STALE && filter->group <= GROUP_PLAIN;
	return attrs->tos == filter->tos &&
	       (attrs->metric == filter->metric
			? attrs->age >= filter->min_age
			: filter->any_metric && attrs->metric > filter->metric) &&
	       (!is_class || fib__class_of(attrs) == filter->group) &&
	       (!filter->accepts || filter->accepts(attrs, filter->ctx));
}

struct ranked_route fib__list_first(const struct route_list *list,
				    const struct route_filter *filter)
{
	struct ranked_route first = {0};
	if (list->index)
		return fib__index_first(list->index, filter);
	for (size_t i = 0; i < list->count; i++)
		if (passes(list->few[i].attrs, filter))
			first = fib__listed_first(first, list->few[i]);
	return first;
}

static bool is_same(const struct route_attrs *attrs, const void *wanted)
{
	return attrs == wanted;
}

struct ranked_route fib__list_find(const struct fib_router *router, const struct route_list *list,
				   const struct route_attrs *attrs)
{
	struct route_filter filter = {.tos = attrs->tos,
				      .metric = attrs->metric,
				      .min_age = attrs->age,
				      .accepts = is_same,
				      .ctx = attrs};
	if (list->index && attrs->family == AF_INET6) {
		/* An IPv6 route's age tells it from its peers. */
		const struct ranked_route next =
			fib__index_gap(list->index, attrs, RANK_FIRST).after;
		if (next.attrs == attrs)
			return next;
	} else if (list->index) {
		filter.group = GROUP_CONTENT;
		filter.value = fib__attrs_hash(router, attrs);
	}
	return fib__list_first(list, &filter);
}

struct route_gap fib__list_gap(const struct route_list *list, const struct route_attrs *attrs,
			       uint32_t rank)
{
	struct route_gap gap = {0};
	if (list->index)
		return fib__index_gap(list->index, attrs, rank);
	for (size_t i = 0; i < list->count; i++) {
		const struct ranked_route route = list->few[i];
		const int order = fib__lookup_order(route.attrs, attrs);
		if (order ? order < 0 : route.rank < rank) {
			if (route.rank > gap.before.rank)
				gap.before = route;
		} else if (route.rank != rank &&
			   (!gap.after.attrs || route.rank < gap.after.rank)) {
			gap.after = route;
		}
	}
	return gap;
}

int fib__list_prepare(struct fib_router *router, struct route_list *list, struct ranked_route route,
		      struct indexed_route **indexed)
{
	*indexed = NULL;
	if (!list->index && list->count < FEW_ROUTES)
		return 0;
	if (!list->index)
		list->index = fib__index_new(router, &list->prefix, list->few, list->count);
	if (list->index)
		*indexed = fib__index_prepare(router, route);
	return *indexed ? 0 : -ENOMEM;
}

void fib__list_insert(struct route_list *list, struct ranked_route route,
		      struct indexed_route *indexed)
{
	if (list->index)
		fib__index_insert(list->index, indexed);
	else
		list->few[list->count] = route;
	list->count++;
}

static struct ranked_route *place_of(struct route_list *list, struct ranked_route route)
{
	size_t at = 0;
	while (at + 1 < list->count && list->few[at].rank != route.rank)
		at++;
	return &list->few[at];
}

void fib__list_remove(struct fib_router *router, struct route_list *list, struct ranked_route route)
{
	if (list->index)
		fib__index_remove(router, list->index, route);
	else
		*place_of(list, route) = list->few[list->count - 1];
	list->count--;
}

void fib__list_set_rank(struct route_list *list, struct ranked_route route, uint32_t rank)
{
	if (list->index)
		fib__index_set_rank(list->index, route, rank);
	else
		place_of(list, route)->rank = rank;
}

void fib__list_trim(struct fib_router *router, struct route_list *list)
{
	if (!list->index || list->count)
		return;
	fib__index_free(router, list->index);
	list->index = NULL;
}
