/* SPDX-License-Identifier: MIT */
/* Making and freeing tables and their stores. */
#include "router/registry/tables.h"

#include <libfib/inspect.h>

int fib__table_get(struct fib_router *router, uint8_t family, uint32_t id,
		   struct router_table **out)
{
	struct set *set = &router->tables[family == AF_INET6];
	struct router_table *table = table_find(router, family, id);
	if (!table) {
		if (router->tables[0].count + router->tables[1].count == FIB_MAX_TABLES)
			return -ENOSPC;
		if (fib__set_reserve(set, &router->heap))
			return -ENOMEM;
		table = new_object(router, sizeof(*table));
		if (!table)
			return -ENOMEM;
		*table = (struct router_table){.node.key = id, .family = family, .router = router};
		fib__set_insert(set, &table->node);
		cds_list_add(&table->in_router, &router->all_tables);
		CDS_INIT_LIST_HEAD(&table->watched.in_list);
	}
	table->refs++;
	*out = table;
	return 0;
}

size_t fib__table_bytes(const struct router_table *table)
{
	struct fib_memory memory;
	return table->routes && fib_read_memory(table->routes, &memory) == 0 ? (size_t)memory.total
									     : 0;
}

static void release_table(struct deferred *deferred)
{
	struct router_table *table = CONTAINER_OF(deferred, struct router_table, release);
	table->router->closed_bytes -= table->bytes_at_close;
	fib_destroy(table->routes);
	free_object(table->router, table, sizeof(*table));
}

void fib__table_put(struct fib_router *router, struct router_table *table)
{
	if (!table || --table->refs)
		return;
	fib__set_remove(&router->tables[table->family == AF_INET6], &table->node);
	cds_list_del(&table->in_router);
	cds_list_del(&table->watched.in_list);
	table->bytes_at_close = fib__table_bytes(table);
	router->closed_bytes += table->bytes_at_close;
	fib__defer(&router->heap, &table->release, release_table);
}

int fib__store_create(const struct fib_router *router, int family, struct fib_table **out)
{
	const struct fib_opts opts = {.size = sizeof(opts),
				      .family = family,
				      .engine = router->opts.engine,
				      .simd = router->opts.simd,
				      .sources = router->opts.sources,
				      .allocator = router->opts.allocator,
				      .rcu_flavor = router->flavor};
	return fib_create(out, &opts);
}

int fib__table_open(const struct fib_router *router, struct router_table *table)
{
	if (table->routes)
		return 0;
	const int error = fib__store_create(router, table->family, &table->watched.store);
	if (!error)
		PUBLISH(table->routes, table->watched.store);
	return error;
}

void fib__table_changed(struct fib_router *router, struct router_table *table)
{
	PUBLISH(table->version, table->version + 1);
	PUBLISH(router->route_changes, router->route_changes + 1);
	watch_store(router, &table->watched);
}
