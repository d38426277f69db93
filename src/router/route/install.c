/* SPDX-License-Identifier: MIT */
/* All that can fail comes before the one call to the store that lookups see. */
#include "router/route/install.h"

#include "router/nexthop/nexthop.h"
#include "router/registry/local_filter.h"
#include "router/registry/tables.h"
#include "router/route/attrs.h"
#include "router/route/describe.h"
#include "router/route/rank.h"

/* A lookup skips the source of its flow while the table has no route with one. */
static void count_source_routes(struct fib_router *router, struct router_table *table, size_t count)
{
	const bool had_none = !table->source_routes;
	PUBLISH(table->source_routes, count);
	if (had_none)
		advance_epoch(router);
}

int fib__route_count_in(struct fib_router *router, const struct prefix_ref *prefix,
			const struct route_attrs *model, bool replaces, struct route_attrs **attrs)
{
	if (!replaces && router->opts.max_routes && router->route_count >= router->opts.max_routes)
		return -ENOSPC;
	const bool is_local = prefix->table->node.key == FIB_RT_LOCAL;
	int error = fib__table_open(router, prefix->table);
	/* A new filter would lack the routes that a load holds back. */
	if (!error && is_local && !router->load.count)
		error = fib__filter_tend(router, prefix->dst.family == AF_INET6);
	if (!error)
		error = fib__attrs_get(router, model, attrs);
	if (error)
		return error;
	if (fib__bag_reserve(router, *attrs, prefix)) {
		fib__attrs_put(router, *attrs);
		return -ENOMEM;
	}
	if (is_local)
		fib__filter_add(router, &prefix->dst);
	router->route_count++;
	router->unsupported_count += model->type == FIB_TYPE_UNSUPPORTED;
	prefix->table->refs++;
	if (prefix->src.len)
		count_source_routes(router, prefix->table, prefix->table->source_routes + 1);
	return 0;
}

void fib__route_count_out(struct fib_router *router, const struct prefix_ref *prefix,
			  struct route_attrs *attrs)
{
	router->route_count--;
	router->unsupported_count -= attrs->type == FIB_TYPE_UNSUPPORTED;
	if (prefix->src.len)
		count_source_routes(router, prefix->table, prefix->table->source_routes - 1);
	fib__bag_remove(router, attrs, prefix);
	fib__attrs_put(router, attrs);
	fib__table_put(router, prefix->table);
}

/* Lookups break ties between IPv6 peers by interface, if they know that there are any. */
static void mark_peers(struct fib_router *router, const struct route_list *list,
		       struct ranked_route route)
{
	if (route.attrs->family != AF_INET6 || list->count == 1)
		return;
	const struct route_gap gap = fib__list_gap(list, route.attrs, route.rank);
	if (gap.before.attrs && gap.before.attrs->metric == route.attrs->metric)
		fib__attrs_note_peer(router, gap.before.attrs);
	if (gap.after.attrs && gap.after.attrs->metric == route.attrs->metric)
		fib__attrs_note_peer(router, route.attrs);
}

static void take_out(struct fib_router *router, struct route_list *list, struct ranked_route route)
{
	const struct fib_route entry = store_entry(&list->prefix, route);
	fib_remove(list->prefix.table->routes, &entry);
	fib__table_changed(router, list->prefix.table);
	fib__list_remove(router, list, route);
}

static int store(struct fib_router *router, struct route_list *list, struct ranked_route route,
		 struct ranked_route old)
{
	const struct fib_route entry = store_entry(&list->prefix, route);
	struct indexed_route *indexed;
	int error = fib__list_prepare(router, list, route, &indexed);
	if (!error)
		error = fib_replace(list->prefix.table->routes, &entry);
	if (error) {
		fib__index_discard(router, indexed);
		return error;
	}
	fib__table_changed(router, list->prefix.table);
	if (old.rank == route.rank)
		fib__list_remove(router, list, old);
	fib__list_insert(list, route, indexed);
	if (old.attrs && old.rank != route.rank)
		take_out(router, list, old);
	mark_peers(router, list, route);
	route_notify(router, &list->prefix, old.attrs, route.attrs);
	if (old.attrs)
		fib__route_count_out(router, &list->prefix, old.attrs);
	return 0;
}

int fib__route_install(struct fib_router *router, struct route_list *list,
		       const struct route_attrs *model, struct ranked_route old, uint32_t end)
{
	struct ranked_route route = {.rank = old.rank};
	if (!old.attrs && list->count == FIB_MAX_ALIASES)
		return -ENOSPC;
	int error = fib__route_count_in(router, &list->prefix, model, old.attrs, &route.attrs);
	if (error)
		return error;
	fib__bag_insert(router, route.attrs, &list->prefix);
	if (!old.attrs || fib__lookup_order(old.attrs, model) != 0)
		error = fib__rank_choose(router, list, model, end, &old, &route.rank);
	if (!error)
		error = store(router, list, route, old);
	if (error)
		fib__route_count_out(router, &list->prefix, route.attrs);
	return error;
}

void fib__route_uninstall(struct fib_router *router, struct route_list *list,
			  struct ranked_route route)
{
	take_out(router, list, route);
	fib__list_trim(router, list);
	route_notify(router, &list->prefix, route.attrs, NULL);
	fib__route_count_out(router, &list->prefix, route.attrs);
}

static void uninstall_at(struct fib_router *router, const struct route_attrs *attrs,
			 const struct prefix_ref *prefix)
{
	struct route_list list;
	fib__list_open(router, prefix, &list);
	fib__route_uninstall(router, &list, fib__list_find(router, &list, attrs));
}

size_t fib__routes_uninstall(struct fib_router *router, struct route_attrs *attrs)
{
	const size_t count = attrs->prefixes.count;
	fib__bag_drain(router, attrs, table_find(router, attrs->family, attrs->table),
		       uninstall_at);
	return count;
}

void fib__routes_uninstall_users(struct fib_router *router, struct cds_list_head *users)
{
	struct route_attrs *attrs, *next;
	cds_list_for_each_entry_safe (attrs, next, users, in_users)
		fib__routes_uninstall(router, attrs);
}

void fib__routes_uninstall_orphans(struct fib_router *router)
{
	struct nexthop *orphan, *next;
	cds_list_for_each_entry_safe (orphan, next, &router->orphans, in_orphans) {
		fib__routes_uninstall_users(router, &orphan->users);
		cds_list_del(&orphan->in_orphans);
		fib__nexthop_put(router, orphan);
	}
}
