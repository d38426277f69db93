/* SPDX-License-Identifier: MIT */
/* The life of a router: making it, accounting for its memory, and freeing it. */
#include "base/hash.h"
#include "base/options.h"
#include "locals/locals.h"
#include "router/check/intake.h"
#include "router/link/address.h"
#include "router/link/link.h"
#include "router/lookup/path_mtu.h"
#include "router/nexthop/object.h"
#include "router/registry/local_filter.h"
#include "router/registry/numbering.h"
#include "router/registry/tables.h"
#include "router/route/attrs.h"
#include "router/route/install.h"
#include "router/route/load.h"
#include "router/rule/by_link.h"
#include "router/rule/list.h"

#define ROUTER_FLAGS                                                                               \
	(FIB_ROUTER_MIRROR | FIB_ROUTER_NO_SHORTCUT | FIB_ROUTER_HASH_PORTS |                      \
	 FIB_ROUTER_KEEP_NEXTHOPS | FIB_ROUTER_ENCAP)
#define DEFAULT_EXCEPTIONS 4096
#define MAX_EXCEPTIONS	   (1U << 20)
#define LOOPBACK_MTU	   65536

const struct fib_locals *fib_router_locals(const struct fib_router *router)
{
	return router ? router->locals : NULL;
}

int fib_router_read_stats(const struct fib_router *router, struct fib_router_stats *stats)
{
	if (!router || !stats_are_sized(stats))
		return -EINVAL;
	struct fib_router *locked = router_lock(router);
	struct fib_router_stats all = {
		.links = router->links.count,
		.addresses = router->address_count,
		.nexthops = router->objects.count,
		.routes = router->route_count,
		.policies = router->rule_counts[0] + router->rule_counts[1],
		.exceptions = fib__exceptions_count(router),
		.bytes = sizeof(*router) + fib__heap_total_bytes(&router->heap) +
			 router->closed_bytes + fib_locals_memory(router->locals),
		.flags = router->flags,
		.unsupported = router->unsupported_count,
	};
	const struct router_table *table;
	cds_list_for_each_entry (table, &router->all_tables, in_router) {
		all.bytes += fib__table_bytes(table);
		all.tables += table->routes && fib_count(table->routes) > 0;
	}
	stats_write(stats, &all, sizeof(all));
	return router_unlock(locked, 0);
}

size_t fib_router_count_unsupported(const struct fib_router *router)
{
	if (!router)
		return 0;
	struct fib_router *locked = router_lock(router);
	const size_t count = router->unsupported_count;
	router_unlock(locked, 0);
	return count;
}

size_t fib_router_reclaim(struct fib_router *router)
{
	if (!router)
		return 0;
	fib__heap_poll(&router_lock(router)->heap);
	size_t bytes = fib__heap_retired_bytes(&router->heap) + router->closed_bytes +
		       fib__locals_reclaim(router->locals);
	const struct router_table *table;
	cds_list_for_each_entry (table, &router->all_tables, in_router)
		bytes += table->routes ? fib_reclaim(table->routes) : 0;
	router_unlock(router, 0);
	return bytes;
}

/* The lock is dropped for each wait, since a writer may be inside a read section. */
static int wait_for_tables(struct fib_router *router)
{
	int error = 0;
	router_lock(router);
	for (struct cds_list_head *at = router->all_tables.next; at != &router->all_tables;) {
		struct router_table *table = CONTAINER_OF(at, struct router_table, in_router);
		struct fib_table *routes = table->routes;
		table->refs++;
		if (routes && !error && fib_reclaim(routes)) {
			router_unlock(router, 0);
			error = fib_barrier(routes);
			router_lock(router);
		}
		at = at->next;
		fib__table_put(router, table);
	}
	return router_unlock(router, error);
}

int fib_router_barrier(struct fib_router *router)
{
	int error = router ? wait_for_tables(router) : -EINVAL;
	if (!error)
		error = fib__locals_barrier(router->locals);
	return error ? error : fib__heap_barrier(&router->heap, &router->lock);
}

/* Routes are dropped with their stores, which is much quicker than one by one. */
static void drop_routes(struct fib_router *router)
{
	fib__load_free(router);
	fib__indexes_destroy(router);
	fib__attrs_destroy(router);
}

static void drop_tables(struct fib_router *router)
{
	struct router_table *table, *next;
	cds_list_for_each_entry_safe (table, next, &router->all_tables, in_router) {
		table->refs = 1;
		fib__table_put(router, table);
	}
}

static void drop_links(struct fib_router *router)
{
	size_t position = 0;
	for (struct link *link; (link = fib__link_next(router, &position));)
		fib__addresses_destroy(router, link);
	position = 0;
	for (struct link *link; (link = fib__link_next(router, &position));)
		fib__link_remove(router, link);
}

/* Making and destroying a router are no changes to it. @opts is NULL to stop. */
static void report_changes(struct fib_router *router, const struct fib_router_opts *opts)
{
	router->opts.route_changed = opts ? opts->route_changed : NULL;
	router->opts.nexthop_changed = opts ? opts->nexthop_changed : NULL;
	router->opts.link_changed = opts ? opts->link_changed : NULL;
}

void fib_router_destroy(struct fib_router *router)
{
	if (!router)
		return;
	if (router->opts.release || router->opts.adjacency_changed)
		fib__grace_wait(router->flavor);
	report_changes(router, NULL);
	free_object(router, router->change_room, sizeof(*router->change_room));
	fib__by_link_stop(router);
	fib__rules_sweep(router, true);
	drop_routes(router);
	fib__objects_sweep(router, true);
	drop_links(router);
	fib__routes_uninstall_orphans(router);
	drop_tables(router);
	fib__exceptions_destroy(router);
	fib__filter_destroy(router, false);
	fib__filter_destroy(router, true);
	fib__numbering_destroy(router, &router->adjacencies);
	struct set *sets[] = {&router->links,		&router->names,	    &router->objects,
			      &router->inline_nexthops, &router->tables[0], &router->tables[1]};
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++)
		fib__set_destroy(sets[i], &router->heap);
	const struct fib_allocator allocator = router->heap.allocator;
	fib__heap_destroy(&router->heap);
	fib_locals_destroy(router->locals);
	pthread_mutex_destroy(&router->lock);
	fib__block_give(&allocator, router, sizeof(*router), CACHE_LINE);
}

static int add_defaults(struct fib_router *router)
{
	const struct fib_locals_opts opts = {sizeof(opts), router->opts.allocator, router->flavor};
	const struct link_spec loopback = {
		.link = {.ifindex = FIB_LOOPBACK, .mtu = LOOPBACK_MTU, .name = "lo"}};
	/* Stores are made when routes arrive, but their options are refused now. */
	struct fib_table *trial = NULL;
	int error = fib__store_create(router, AF_INET, &trial);
	fib_destroy(trial);
	if (!error)
		error = fib_locals_create(&router->locals, &opts);
	if (!error)
		error = fib__link_set(router, &loopback, false);
	for (size_t v6 = 0; v6 < 2 && !error; v6++) {
		error = fib__rules_add_defaults(router, v6 ? AF_INET6 : AF_INET);
		if (!error)
			error = fib__filter_tend(router, v6);
	}
	if (!error && !(router->flags & FIB_ROUTER_NO_SHORTCUT))
		error = fib__by_link_start(router);
	/* So that a miss has its slot. */
	return error ? error : fib__number_reserve(router, &router->values, INT32_MAX);
}

static void init_lock(pthread_mutex_t *lock)
{
	pthread_mutexattr_t attributes;
	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
	pthread_mutex_init(lock, &attributes);
	pthread_mutexattr_destroy(&attributes);
}

static void init_lists(struct fib_router *router)
{
	struct cds_list_head *lists[] = {&router->all_tables, &router->ipv6_rejects,
					 &router->orphans, &router->garbage.changed,
					 &router->garbage.waiting};
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		CDS_INIT_LIST_HEAD(lists[i]);
}

int fib_router_create(struct fib_router **out, const struct fib_router_opts *given)
{
	struct fib_router_opts opts;
	int error = out ? options_read(&opts, sizeof(opts), given) : -EINVAL;
	if (error)
		return error;
	const struct fib_allocator *allocator = options_allocator(opts.allocator);
	if (!allocator || (opts.flags & ~(uint32_t)ROUTER_FLAGS) ||
	    opts.max_exceptions > MAX_EXCEPTIONS ||
	    (opts.adjacency_limit && opts.adjacency_limit < FIB_FIRST_ADJACENCY))
		return -EINVAL;
	struct fib_router *router = fib__block_take(allocator, sizeof(*router), CACHE_LINE);
	if (!router)
		return -ENOMEM;
	*router = (struct fib_router){
		.flavor = opts.rcu_flavor,
		.flags = opts.flags,
		.hash_seed = opts.hash_seed ? opts.hash_seed : (uint32_t)hash_random_seed(),
		.seed = hash_random_seed(),
		.opts = opts,
		.intake = opts.flags & FIB_ROUTER_MIRROR ? &fib__feed_intake : &fib__linux_intake};
	error = fib__heap_init(&router->heap, opts.allocator, opts.rcu_flavor);
	if (error) {
		fib__block_give(allocator, router, sizeof(*router), CACHE_LINE);
		return error;
	}
	if (opts.allocator)
		router->opts.allocator = &router->heap.allocator;
	if (!opts.adjacency_limit || opts.adjacency_limit > RESULT_MISS)
		router->opts.adjacency_limit = RESULT_MISS;
	if (!opts.max_exceptions)
		router->opts.max_exceptions = DEFAULT_EXCEPTIONS;
	init_lock(&router->lock);
	init_lists(router);
	fib__by_link_init(router);
	report_changes(router, NULL);
	error = add_defaults(router);
	if (!error && (opts.route_changed || opts.nexthop_changed)) {
		router->change_room = new_object(router, sizeof(*router->change_room));
		error = router->change_room ? 0 : -ENOMEM;
	}
	if (error) {
		router->opts.release = NULL;
		router->opts.adjacency_changed = NULL;
		fib_router_destroy(router);
		return error;
	}
	report_changes(router, &opts);
	*out = router;
	return 0;
}
