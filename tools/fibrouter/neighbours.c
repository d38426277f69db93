/* SPDX-License-Identifier: MIT */
/* An entry never changes while a table refers to it: a new address takes a new entry. */
#include "fibrouter/neighbours.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli.h"

struct neighbours {
	struct neighbour entries[MAX_NEIGHBOURS];
	uint32_t spare[MAX_NEIGHBOURS]; /* released entries */
	uint32_t spare_count;
	uint32_t used; /* entries from here on have never been */
	size_t table_count;
	struct fib_table *tables[]; /* for each port, IPv4 then IPv6 */
};

static void release_entry(void *ctx, const struct fib_route *route)
{
	struct neighbours *neighbours = ctx;

	neighbours->spare[neighbours->spare_count++] = route->nexthop;
}

static bool is_full(const struct neighbours *neighbours)
{
	return neighbours->spare_count == 0 && neighbours->used == MAX_NEIGHBOURS;
}

static uint32_t take_entry(struct neighbours *neighbours)
{
	for (size_t i = 0; i < neighbours->table_count && is_full(neighbours); i++)
		fib_barrier(neighbours->tables[i]);
	if (is_full(neighbours))
		return FIB_MISS;
	return neighbours->spare_count ? neighbours->spare[--neighbours->spare_count]
				       : neighbours->used++;
}

struct neighbours *neighbours_create(size_t port_count)
{
	struct neighbours *neighbours = cli_need(
		calloc(1, sizeof(*neighbours) + 2 * port_count * sizeof(struct fib_table *)));

	neighbours->table_count = 2 * port_count;
	for (size_t i = 0; i < neighbours->table_count; i++) {
		const struct fib_opts opts = {.size = sizeof(opts),
					      .family = i % 2 ? AF_INET6 : AF_INET,
					      .engine = FIB_ENGINE_LPC, /* suits scattered hosts */
					      .release = release_entry,
					      .release_ctx = neighbours};
		const int error = fib_create(&neighbours->tables[i], &opts);
		if (error)
			cli_die("cannot make a neighbour table: %s", strerror(-error));
	}
	return neighbours;
}

void neighbours_destroy(struct neighbours *neighbours)
{
	for (size_t i = 0; i < neighbours->table_count; i++)
		fib_destroy(neighbours->tables[i]);
	free(neighbours);
}

static struct fib_table *table_of(const struct neighbours *neighbours,
				  const struct neighbour_key *key)
{
	return neighbours->tables[2 * key->port + (key->family == AF_INET6)];
}

static struct fib_route route_of(const struct neighbour_key *key, uint32_t entry)
{
	return (struct fib_route){.dst = {.addr.v6 = key->address.v6,
					  .len = key->family == AF_INET ? 32 : 128,
					  .family = (uint8_t)key->family},
				  .nexthop = entry};
}

const struct neighbour *neighbours_find(const struct neighbours *neighbours,
					const struct neighbour_key *key)
{
	const struct fib_table *table = table_of(neighbours, key);
	const uint32_t entry = key->family == AF_INET ? fib_lookup4_rcu(table, key->address.v4)
						      : fib_lookup6_rcu(table, &key->address.v6);

	return entry == FIB_MISS ? NULL : &neighbours->entries[entry];
}

int neighbours_set(struct neighbours *neighbours, const struct neighbour_key *key,
		   const struct neighbour *value)
{
	const struct fib_route route = route_of(key, take_entry(neighbours));
	int error = -ENOSPC;

	if (route.nexthop != FIB_MISS) {
		neighbours->entries[route.nexthop] = *value;
		error = fib_replace(table_of(neighbours, key), &route);
		if (error)
			release_entry(neighbours, &route); /* no reader ever saw it */
	}
	if (error)
		neighbours_remove(neighbours, key);
	return error;
}

void neighbours_remove(struct neighbours *neighbours, const struct neighbour_key *key)
{
	const struct fib_route route = route_of(key, 0);

	fib_remove(table_of(neighbours, key), &route);
}

bool neighbours_need(const struct neighbours *neighbours, const struct neighbour_key *key)
{
	struct fib_route route = route_of(key, 0);

	if (fib_exact(table_of(neighbours, key), &route) < 0)
		return !is_full(neighbours);
	return neighbours->entries[route.nexthop].stale;
}

void neighbours_mark(struct neighbours *neighbours)
{
	for (size_t i = 0; i < neighbours->table_count; i++)
		fib_mark_stale(neighbours->tables[i]);
}

void neighbours_sweep(struct neighbours *neighbours)
{
	for (size_t i = 0; i < neighbours->table_count; i++)
		fib_sweep(neighbours->tables[i]);
}
