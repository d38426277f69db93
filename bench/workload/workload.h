/* SPDX-License-Identifier: MIT */
/*
 * What a table is given: routes of one family, and changes to make to them afterwards. Routes have
 * distinct destinations, no source and no metric, since that is all that every contender takes.
 */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include "common/cli.h"
#include "workload/prefix.h"

/* The most routes that fibbench makes up. */
#define MAX_MADE_ROUTES 8000000

struct workload {
	char name[256];
	int family;
	uint32_t nexthops; /* every next hop is below it */
	struct fib_route *routes;
	size_t count;
	/* Each succeeds in its turn, and FIB_OP_REPLACE always changes a route that is present. */
	struct fib_change *changes;
	size_t change_count;
	bool recorded_changes;
	struct random random;
};

/* An empty workload with room for @capacity routes, named "IPv4 " or "IPv6 " and then @format. */
CLI_PRINTF(3) struct workload workload_new(int family, size_t capacity, const char *format, ...);
void workload_free(struct workload *workload);

/* Append a route, unless @seen, which may be NULL, has it. Return: whether it was appended. */
bool workload_offer(struct workload *workload, struct prefix_set *seen,
		    const struct fib_prefix *prefix, uint32_t nexthop);

/* The routes as a set, with room for @room more. */
struct prefix_set workload_prefixes(const struct workload *workload, size_t room);

/* Add what every router has and no BGP dump does: a default route, and link and host routes. */
void workload_add_local_routes(struct workload *workload);

void workload_draw_nexthops(struct workload *workload, uint32_t nexthops);
void workload_rotate_nexthops(struct workload *workload, uint32_t nexthops);
void workload_shuffle(struct workload *workload);
void workload_sort(struct workload *workload);

/* @count routes, at most those of @whole, taken at even steps through it. */
struct workload workload_sample(const struct workload *whole, size_t count);

/* The routes of @a, and those of @b whose destinations it lacks. */
struct workload workload_joined(const struct workload *a, const struct workload *b);

/* How many /24s, /32s, /40s and so on hold a longer prefix. DPDK gives each a group of entries. */
size_t workload_groups(const struct workload *workload);

/* Tells workloads apart by their routes and changes, and the order of those. */
uint64_t workload_digest(const struct workload *workload);

/* changes.c. Each call replaces the workload's changes, and draws a new next hop for each. */

/* Announcements and withdrawals. Those of another family, or that change nothing, are dropped. */
void changes_adopt(struct workload *workload, const struct fib_change *events, size_t count);

/* Adds, changes and removals in equal shares, all over the table. */
void changes_invent(struct workload *workload, size_t count);

/*
 * For each length from 0 to SHORT_LENGTHS - 1 in turn, @rounds times over: three changes to a
 * prefix of that length that covers some route. They add it, change it and remove it, in the order
 * that leaves it present or absent as it was.
 */
#define SHORT_LENGTHS 9
void changes_invent_short(struct workload *workload, size_t rounds);

/* The routes that there are after the changes of @before, with no changes of their own. */
struct workload workload_updated(const struct workload *before);

/* view.c */

/* The number of routes in the Internet's table. */
size_t view_size(int family);

/* @count routes with the lengths and the clustering of the Internet's table. */
struct workload view_invent(int family, size_t count);

#endif
