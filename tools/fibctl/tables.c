/* SPDX-License-Identifier: MIT */
/* Building tables from a file's routes. */
#include "fibctl/tables.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli.h"
#include "common/progress.h"

static void check(int error)
{
	if (error == -ENOSPC)
		cli_die("a table holds %d routes at most", FIB_MAX_ROUTES);
	if (error < 0)
		cli_die("cannot build the table: %s", strerror(-error));
}

/* Move IPv4 before IPv6, keeping the order within each. */
static void group_by_family(struct tables *tables)
{
	struct fib_route *routes = tables->file.routes;
	const size_t total = tables->file.route_count;
	size_t ipv4 = 0, ipv6 = 0;
	bool grouped = true;

	for (size_t i = 0; i < total; i++) {
		ipv6 += routes[i].dst.family == AF_INET6;
		grouped &= !ipv6 || routes[i].dst.family == AF_INET6;
	}
	tables->count[IPV4] = tables->first[IPV6] = total - ipv6;
	tables->count[IPV6] = ipv6;
	if (grouped)
		return;

	struct fib_route *aside = cli_need(calloc(ipv6, sizeof(*aside)));
	for (size_t i = 0; i < total; i++) {
		if (routes[i].dst.family == AF_INET6)
			aside[i - ipv4] = routes[i];
		else
			routes[ipv4++] = routes[i];
	}
	memcpy(routes + ipv4, aside, ipv6 * sizeof(*aside));
	free(aside);
}

/* An LPC-trie's shape depends on the routes that came and went. */
static void replay(struct fib_table *table, const struct routefile *file, int family)
{
	for (size_t i = 0; i < file->change_count; i++) {
		const struct fib_change *change = &file->changes[i];

		if (change->route.dst.family != family)
			continue;
		if (change->op == FIB_OP_REMOVE)
			fib_remove(table, &change->route);
		else
			check(fib_replace(table, &change->route));
	}
}

struct fib_table *tables_build(const struct tables *tables, const struct fib_opts *opts)
{
	const struct routefile *file = &tables->file;
	const size_t first = tables->first[family_index(opts->family)];
	const size_t count = tables->count[family_index(opts->family)];
	struct fib_table *table;

	check(fib_create(&table, opts));
	if (count == 0)
		return table;
	if (opts->engine != FIB_ENGINE_LPC || !file->withdrawals || !file->changes) {
		check(fib_add_bulk(table, file->routes + first, count, NULL));
		return table;
	}
	replay(table, file, opts->family);
	for (size_t i = first; tables->values == VALUES_ARE_ROUTES && i < first + count; i++)
		check(fib_replace(table, &file->routes[i]));
	return table;
}

static void build_both(struct tables *tables, const struct source *source,
		       const struct fib_allocator *const allocators[FAMILIES])
{
	for (int index = 0; index < FAMILIES; index++) {
		const struct fib_opts opts = {
			.size = sizeof(opts),
			.family = family_at(index),
			.engine = source->engine,
			.sources = source->sources,
			.allocator = allocators ? allocators[index] : NULL,
		};

		if (source->family && source->family != opts.family)
			tables->count[index] = 0;
		if (!source->quiet && tables->count[index])
			progress_show("routes to add:", tables->count[index], 0);
		tables->of[index] = tables_build(tables, &opts);
	}
	progress_clear();
}

void tables_load(struct tables *tables, const struct source *source, enum table_values values,
		 const struct fib_allocator *const allocators[FAMILIES])
{
	*tables = (struct tables){.values = values};
	tables->kernel = source_load(source, &tables->file);
	group_by_family(tables);
	if (values == VALUES_ARE_LABELS) {
		build_both(tables, source, allocators);
		return;
	}

	/* The routes lend their next hops for the build, which spares a copy of them all. */
	struct fib_route *routes = tables->file.routes;
	const size_t count = tables->file.route_count;
	uint32_t *labels = cli_need(calloc(count + 1, sizeof(*labels)));

	for (size_t i = 0; i < count; i++) {
		labels[i] = routes[i].nexthop;
		routes[i].nexthop = (uint32_t)i;
	}
	build_both(tables, source, allocators);
	for (size_t i = 0; i < count; i++)
		routes[i].nexthop = labels[i];
	free(labels);
}

const char *tables_label(const struct tables *tables, const struct fib_route *route)
{
	if (tables->values == VALUES_ARE_ROUTES)
		route = &tables->file.routes[route->nexthop];
	return routefile_label(&tables->file, route->nexthop);
}

void tables_free(struct tables *tables)
{
	for (int index = 0; index < FAMILIES; index++)
		fib_destroy(tables->of[index]);
	kernel_close(tables->kernel);
	routefile_free(&tables->file);
}
