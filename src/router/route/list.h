/* SPDX-License-Identifier: MIT */
/* The writer's view of the routes of one prefix, for the length of one call. */
#ifndef FIB_ROUTER_ROUTE_LIST_H
#define FIB_ROUTER_ROUTE_LIST_H

#include "router/route/index.h"

/* A prefix with more routes than this has an index. */
#define FEW_ROUTES 8

struct route_list {
	struct prefix_ref prefix; /* its table may be NULL */
	struct route_index *index;
	size_t count;
	struct ranked_route few[FEW_ROUTES]; /* without an index, all the routes, in no order */
};

static inline struct fib_route store_entry(const struct prefix_ref *prefix,
					   struct ranked_route route)
{
	return (struct fib_route){prefix->dst, prefix->src, route.rank, route.attrs->value};
}

/* Without the scope, each route of a sorted load would search the empty slots after it. */
static inline struct fib_cursor cursor_before(const struct prefix_ref *prefix)
{
	return (struct fib_cursor){.scope = FIB_SCOPE_INSIDE,
				   .prefix = prefix->dst,
				   .started = true,
				   .last = {prefix->dst, prefix->src, RANK_FIRST, 0}};
}

static inline bool is_entry_of(const struct prefix_ref *prefix, const struct fib_route *entry)
{
	return prefix_equal(&entry->dst, &prefix->dst) && prefix_equal(&entry->src, &prefix->src);
}

void fib__list_open(const struct fib_router *router, const struct prefix_ref *prefix,
		    struct route_list *list);

/* Of the routes that pass @filter, that which Linux lists first. */
struct ranked_route fib__list_first(const struct route_list *list,
				    const struct route_filter *filter);

/* The route that has @attrs. */
struct ranked_route fib__list_find(const struct fib_router *router, const struct route_list *list,
				   const struct route_attrs *attrs);

/* The neighbours of a route like @attrs at @rank: its own, RANK_FIRST or RANK_LAST. */
struct route_gap fib__list_gap(const struct route_list *list, const struct route_attrs *attrs,
			       uint32_t rank);

/* These keep the list in step with the store. @indexed is what fib__list_prepare() gave. */
int fib__list_prepare(struct fib_router *router, struct route_list *list, struct ranked_route route,
		      struct indexed_route **indexed);
void fib__list_insert(struct route_list *list, struct ranked_route route,
		      struct indexed_route *indexed);
void fib__list_remove(struct fib_router *router, struct route_list *list,
		      struct ranked_route route);
void fib__list_set_rank(struct route_list *list, struct ranked_route route, uint32_t rank);

/* Free the index of a list that has become empty. */
void fib__list_trim(struct fib_router *router, struct route_list *list);

#endif
