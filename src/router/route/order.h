/* SPDX-License-Identifier: MIT */
/*
 * The two orders of the routes of one prefix. Routes of one tos and metric are peers.
 *
 *   lookups try them by     tos, metric, preference, age, rank
 *   Linux lists them by     tos, metric, age, rank
 *
 * Only IPv6 routes have a preference and an age. A route's rank is its metric in the table's store.
 * Ranks ascend in the first order, and among IPv4 peers they alone tell which comes first.
 */
#ifndef FIB_ROUTER_ROUTE_ORDER_H
#define FIB_ROUTER_ROUTE_ORDER_H

#include "router/lookup/types.h"

struct ranked_route {
	struct route_attrs *attrs; /* NULL for no route */
	uint32_t rank;
};

/* No route has either rank. */
#define RANK_FIRST 0U
#define RANK_LAST  UINT32_MAX

/* The routes on either side of a place, in the order of lookups. */
struct route_gap {
	struct ranked_route before, after;
};

/* The sets of routes that a search can be narrowed to. The last five take a value. */
enum route_group {
	GROUP_ALL,
	GROUP_STALE,
	GROUP_JOINABLE,	 /* fresh, and can join others */
	GROUP_PLAIN,	 /* fresh, and cannot */
	GROUP_CONTENT,	 /* IPv4 routes, by fib__attrs_hash() */
	GROUP_OBJECT,	 /* by id */
	GROUP_LINK,	 /* by the ifindex of a path; 0 for routes without a next hop */
	GROUP_GATEWAY,	 /* by fib__gateway_hash() with ifindex 0 */
	GROUP_ADJACENCY, /* by fib__gateway_hash() */
};

typedef bool attrs_test_fn(const struct route_attrs *attrs, const void *ctx);

/* A group that takes a value only speeds the search up, so @accepts must imply it. */
struct route_filter {
	enum route_group group;
	uint32_t value;
	uint8_t tos;
	bool any_metric; /* from @metric on */
	uint32_t metric, min_age;
	attrs_test_fn *accepts; /* may be NULL */
	const void *ctx;
};

/* Negative if lookups try @a before @b, and 0 if only their ranks can tell. */
int fib__lookup_order(const struct route_attrs *a, const struct route_attrs *b);

/* Of two routes with one tos, that which Linux lists first. Either may be none. */
struct ranked_route fib__listed_first(struct ranked_route a, struct ranked_route b);

/* GROUP_STALE, GROUP_JOINABLE or GROUP_PLAIN. */
enum route_group fib__class_of(const struct route_attrs *attrs);

uint32_t fib__gateway_hash(const struct fib_prefix *gateway, uint32_t ifindex);

/* Narrow @filter to the routes that have @path, whose gateway or link may be left open. */
void fib__filter_by_path(struct route_filter *filter, const struct fib_path *path);

#endif
