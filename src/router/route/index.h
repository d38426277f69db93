/* SPDX-License-Identifier: MIT */
/*
 * The index of a prefix that has many routes, as fe80::/64 has on a host with many links. It makes
 * each search among them take logarithmic time. It lasts until the prefix has no route.
 */
#ifndef FIB_ROUTER_ROUTE_INDEX_H
#define FIB_ROUTER_ROUTE_INDEX_H

#include "router/route/order.h"
#include "router/route/prefix_bag.h"

struct route_index {
	struct set_node node;
	uint32_t count;
	struct prefix_ref prefix;
	struct treap entries;
};

/* A route with its entries, one for each group that it is in. */
struct indexed_route;

struct route_index *fib__index_find(const struct fib_router *router,
				    const struct prefix_ref *prefix);

/* An index of @count routes, or NULL if there is no memory. */
struct route_index *fib__index_new(struct fib_router *router, const struct prefix_ref *prefix,
				   const struct ranked_route *routes, size_t count);
void fib__index_free(struct fib_router *router, struct route_index *index);

/* Take the memory for @route, or return NULL. It is then either inserted or discarded. */
struct indexed_route *fib__index_prepare(struct fib_router *router, struct ranked_route route);
void fib__index_insert(struct route_index *index, struct indexed_route *indexed);
void fib__index_discard(struct fib_router *router, struct indexed_route *indexed);

void fib__index_remove(struct fib_router *router, struct route_index *index,
		       struct ranked_route route);

/* The route must pass no other. */
void fib__index_set_rank(struct route_index *index, struct ranked_route route, uint32_t rank);

/* As fib__list_first() and fib__list_gap(). */
struct ranked_route fib__index_first(const struct route_index *index,
				     const struct route_filter *filter);
struct route_gap fib__index_gap(const struct route_index *index, const struct route_attrs *attrs,
				uint32_t rank);

/* Move the routes whose attributes have been marked stale to that group, in every index. */
void fib__indexes_note_stale(const struct fib_router *router);

void fib__indexes_destroy(struct fib_router *router);

#endif
