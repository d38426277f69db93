/* SPDX-License-Identifier: MIT */
/* The life of a router: making it, resynchronising it, accounting for it and freeing it. */
#include <libfib/inspect.h>

#include "base/hash.h"
#include "base/options.h"
#include "locals/locals.h"
#include "router/links.h"
#include "router/nexthop.h"
#include "router/routes.h"
#include "router/rules.h"

#define ROUTER_FLAGS                                                                               \
	(FIB_ROUTER_MIRROR | FIB_ROUTER_NO_SHORTCUT | FIB_ROUTER_HASH_PORTS |                      \
	 FIB_ROUTER_KEEP_NEXTHOPS)
#define DEFAULT_EXCEPTIONS 4096
#define MAX_EXCEPTIONS	   (1U << 20)
#define LOOPBACK_MTU	   65536

static bool has_doomed_nexthop(const struct record *record, const void *ctx)
{
	(void)ctx;
	return record->nexthop && record->nexthop->doomed;
}

void fib__change_begin(struct fib_router *router)
{
	fib__load_commit(router_lock(router));
	advance_epoch(router);
}

int fib__change_end(struct fib_router *router, int result)
{
	advance_epoch(router);
	if (router->needs_sweep)
		fib__routes_sweep(router, has_doomed_nexthop, NULL);
	router->needs_sweep = false;
	fib__heap_poll(&router->heap);
	return router_unlock(router, result);
}

int fib__may_grow(struct fib_router *router)
{
	return fib__heap_is_backlogged(&router->heap) ? -EAGAIN : 0;
}

static struct link *next_link(const struct fib_router *router, size_t *position)
{
	struct set_node *node = fib__set_next(&router->links, position);
	return node ? CONTAINER_OF(node, struct link, node) : NULL;
}

static struct nexthop *next_object(const struct fib_router *router, size_t *position)
{
	struct set_node *node = fib__set_next(&router->objects, position);
	return node ? CONTAINER_OF(node, struct nexthop, node) : NULL;
}

static struct table *table_at(struct chain *at)
{
	return at ? CONTAINER_OF(at, struct table, in_router) : NULL;
}

static enum fib_kinds kind_of(const struct record *record)
{
	return record->protocol == PROTOCOL_KERNEL ? FIB_KIND_KERNEL_ROUTES : FIB_KIND_ROUTES;
}

static void mark_links(struct fib_router *router, unsigned int kinds)
{
	size_t position = 0;
	for (struct link *link; (link = next_link(router, &position));) {
		link->stale |= (kinds & FIB_KIND_LINKS) && link->node.key != FIB_LOOPBACK;
		for (struct ifaddr *at = link->addresses; at; at = at->next)
			at->stale |= (kinds & FIB_KIND_ADDRESSES) != 0;
	}
}

void fib_router_mark_stale(struct fib_router *router, unsigned int kinds)
{
	if (!router)
		return;
	fib__load_commit(router_lock(router));
	mark_links(router, kinds);
	size_t position = 0;
	for (struct nexthop *object; (object = next_object(router, &position));)
		object->stale |= (kinds & FIB_KIND_NEXTHOPS) != 0;
	position = 0;
	for (struct record *record; (record = fib__record_next(router, &position));)
		record->stale |= (kinds & kind_of(record)) && !record->of_address;
	for (size_t i = 0; i < ARRAY_SIZE(router->families); i++) {
		struct rule_cursor cursor = {&router->families[i].rules, 0};
		for (struct rule *rule; (rule = fib__rule_next(&cursor));)
			rule->stale |= (kinds & FIB_KIND_POLICIES) != 0;
	}
	router_unlock(router, 0);
}

static bool is_stale(const struct record *record, const void *kinds)
{
	return record->stale && (kind_of(record) & *(const unsigned int *)kinds);
}

/* Remove the stale objects, or all. */
static size_t sweep_objects(struct fib_router *router, bool all)
{
	const size_t before = router->objects.count;
	size_t position = 0;
	for (struct nexthop *object; (object = next_object(router, &position));)
		if (all || object->stale)
			fib__object_remove(router, object);
	return before - router->objects.count;
}

size_t fib_router_sweep(struct fib_router *router, unsigned int kinds)
{
	size_t swept = 0, position = 0;
	if (!router)
		return 0;
	fib__change_begin(router);
	if (kinds & FIB_KIND_POLICIES)
		swept += fib__rules_sweep(router, false);
	swept += fib__routes_sweep(router, is_stale, &kinds);
	if (kinds & FIB_KIND_NEXTHOPS)
		swept += sweep_objects(router, false);
	router->routes_are_resynced =
		is_mirror(router) && (kinds & (FIB_KIND_ROUTES | FIB_KIND_KERNEL_ROUTES));
	for (struct link *link; (link = next_link(router, &position));) {
		if (kinds & FIB_KIND_ADDRESSES)
			swept += fib__ifaddrs_remove(router, link, 0, true);
		if ((kinds & FIB_KIND_LINKS) && link->stale) {
			fib__link_remove(router, link);
			swept++;
		}
	}
	router->routes_are_resynced = false;
	fib__change_end(router, 0);
	return swept;
}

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
	};
	for (const struct table *table = table_at(router->all_tables); table;
	     table = table_at(table->in_router.next)) {
		struct fib_memory memory;
		if (table->routes && fib_read_memory(table->routes, &memory) == 0) {
			all.bytes += memory.total;
			all.tables += fib_count(table->routes) > 0;
		}
	}
	stats_write(stats, &all, sizeof(all));
	return router_unlock(locked, 0);
}

size_t fib_router_reclaim(struct fib_router *router)
{
	if (!router)
		return 0;
	fib__heap_poll(&router_lock(router)->heap);
	size_t bytes = fib__heap_retired_bytes(&router->heap) + router->closed_bytes +
		       fib__locals_reclaim(router->locals);
	for (const struct table *table = table_at(router->all_tables); table;
	     table = table_at(table->in_router.next))
		bytes += table->routes ? fib_reclaim(table->routes) : 0;
	router_unlock(router, 0);
	return bytes;
}

/* The lock is dropped for each wait, since a writer may be inside a read section. */
static int wait_for_tables(struct fib_router *router)
{
	int error = 0;
	router_lock(router);
	for (struct table *table = table_at(router->all_tables), *next; table; table = next) {
		struct fib_table *routes = table->routes;
		table->refs++;
		if (routes && !error && fib_reclaim(routes)) {
			router_unlock(router, 0);
			error = fib_barrier(routes);
			router_lock(router);
		}
		next = table_at(table->in_router.next);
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
	size_t position = 0;
	for (struct record *record; (record = fib__record_next(router, &position));) {
		record->refs = 1;
		fib__record_put(router, record);
	}
	for (struct table *table; (table = table_at(router->all_tables));) {
		table->refs = 1;
		fib__table_put(router, table);
	}
}

static void drop_links(struct fib_router *router)
{
	size_t position = 0;
	for (struct link *link; (link = next_link(router, &position));) {
		for (struct ifaddr *at = link->addresses, *next; at; at = next) {
			next = at->next;
			free_object(router, at, sizeof(*at));
		}
		link->addresses = NULL;
		fib__link_remove(router, link);
	}
}

void fib_router_destroy(struct fib_router *router)
{
	if (!router)
		return;
	if (router->opts.release)
		fib__grace_wait(router->flavor);
	fib__rules_sweep(router, true);
	fib__load_free(router);
	drop_routes(router);
	sweep_objects(router, true);
	drop_links(router);
	fib__exceptions_destroy(router);
	fib__records_destroy(router);
	struct set *sets[] = {&router->links,	&router->names,	    &router->objects,
			      &router->spelled, &router->tables[0], &router->tables[1]};
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++)
		fib__set_destroy(sets[i], &router->heap);
	const struct fib_allocator allocator = router->heap.allocator;
	fib__heap_destroy(&router->heap);
	fib_locals_destroy(router->locals);
	pthread_mutex_destroy(&router->lock);
	fib__block_give(&allocator, router, sizeof(*router), CACHE_LINE);
}

static int furnish(struct fib_router *router)
{
	const struct fib_locals_opts opts = {sizeof(opts), router->opts.allocator, router->flavor};
	const struct fib_link loopback = {FIB_LOOPBACK, 0, LOOPBACK_MTU, "lo"};
	/* Stores are made when routes arrive, but their options are refused now. */
	struct fib_table *trial = NULL;
	int error = fib__table_open(router, AF_INET, &trial);
	fib_destroy(trial);
	if (!error)
		error = fib_locals_create(&router->locals, &opts);
	if (!error)
		error = fib__link_set(router, &loopback);
	if (!error)
		error = fib__rules_add_defaults(router, AF_INET);
	return error ? error : fib__rules_add_defaults(router, AF_INET6);
}

static void init_lock(pthread_mutex_t *lock)
{
	pthread_mutexattr_t attributes;
	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
	pthread_mutex_init(lock, &attributes);
	pthread_mutexattr_destroy(&attributes);
}

int fib_router_create(struct fib_router **out, const struct fib_router_opts *given)
{
	struct fib_router_opts opts;
	int error = out ? options_read(&opts, sizeof(opts), given) : -EINVAL;
	if (error)
		return error;
	const struct fib_allocator *allocator = options_allocator(opts.allocator);
	if (!allocator || (opts.flags & ~(uint32_t)ROUTER_FLAGS) ||
	    opts.max_exceptions > MAX_EXCEPTIONS)
		return -EINVAL;
	struct fib_router *router = fib__block_take(allocator, sizeof(*router), CACHE_LINE);
	if (!router)
		return -ENOMEM;
	*router = (struct fib_router){.flavor = opts.rcu_flavor,
				      .flags = opts.flags,
				      .hash_seed = opts.hash_seed ? opts.hash_seed
								  : (uint32_t)hash_random_seed(),
				      .seed = hash_random_seed(),
				      .opts = opts};
	error = fib__heap_init(&router->heap, opts.allocator, opts.rcu_flavor);
	if (error) {
		fib__block_give(allocator, router, sizeof(*router), CACHE_LINE);
		return error;
	}
	if (opts.allocator)
		router->opts.allocator = &router->heap.allocator;
	if (!opts.max_exceptions)
		router->opts.max_exceptions = DEFAULT_EXCEPTIONS;
	init_lock(&router->lock);
	error = furnish(router);
	if (error) {
		router->opts.release = NULL;
		fib_router_destroy(router);
		return error;
	}
	*out = router;
	return 0;
}
