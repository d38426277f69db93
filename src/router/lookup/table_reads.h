/* SPDX-License-Identifier: MIT */
/*
 * The tables that one lookup has read. A route can be added to one table and then deleted from
 * another, and a lookup that reads the first too early and the second too late would miss both. So
 * it starts again if any table but the last has changed since it was read. No other table matters.
 */
#ifndef FIB_ROUTER_LOOKUP_TABLE_READS_H
#define FIB_ROUTER_LOOKUP_TABLE_READS_H

#include "router/lookup/types.h"

#define MAX_TABLE_READS 256

struct table_reads {
	size_t count;
	uint32_t version_sum; /* of all but the last; versions only grow */
	uint32_t last_version;
	uint32_t route_changes; /* the router's, when @tables overflowed */
	const struct router_table *tables[MAX_TABLE_READS];
};

ALWAYS_INLINE void table_reads_start(struct table_reads *reads)
{
	reads->count = 0;
	reads->version_sum = reads->last_version = reads->route_changes = 0;
}

/* Note that @table, which is at @version, is about to be read. */
ALWAYS_INLINE void table_reads_add(struct table_reads *reads, const struct fib_router *router,
				   const struct router_table *table, uint32_t version)
{
	if (reads->count <= MAX_TABLE_READS)
		reads->version_sum += reads->last_version;
	if (likely(reads->count < MAX_TABLE_READS))
		reads->tables[reads->count] = table;
	else if (reads->count == MAX_TABLE_READS)
		reads->route_changes = FOLLOW(router->route_changes);
	reads->last_version = version;
	reads->count++;
}

ALWAYS_INLINE bool table_reads_hold(const struct table_reads *reads,
				    const struct fib_router *router)
{
	uint32_t sum = 0;
	for (size_t i = 0; i + 1 < reads->count && i < MAX_TABLE_READS; i++)
		sum += FOLLOW(reads->tables[i]->version);
	return sum == reads->version_sum && (reads->count <= MAX_TABLE_READS ||
					     reads->route_changes == FOLLOW(router->route_changes));
}

#endif
