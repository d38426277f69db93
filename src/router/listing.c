/* SPDX-License-Identifier: MIT */
/* Reading a router back, in the structures that it was given. */
#include "router/links.h"
#include "router/lookup.h"
#include "router/nexthop.h"
#include "router/routes.h"
#include "router/rules.h"

#define STACK_PATHS 4
#define LIST_BATCH  64

struct listing {
	struct fib_router *router;
	union {
		fib_link_fn *link;
		fib_ifaddr_fn *address;
		fib_nexthop_fn *nexthop;
		fib_rt_fn *route;
	} visit;
	void *ctx;
};

typedef int node_fn(const struct set_node *node, void *listing);

/* Visit the node that has @key, or all for 0. */
static int list(struct listing *listing, const struct set *set, uint32_t key, node_fn *visit)
{
	if (!key)
		return fib__set_each(set, &listing->router->heap, visit, listing);
	const struct set_node *node = fib__set_find(set, key, NULL, NULL);
	return node ? visit(node, listing) : 0;
}

static struct fib_link read_link(const struct link *link)
{
	struct fib_link info = {.ifindex = link->node.key, .flags = link->flags, .mtu = link->mtu};
	memcpy(info.name, link->name->text, FIB_NAME_SIZE);
	return info;
}

int fib_router_get_link(const struct fib_router *router, struct fib_link *link)
{
	if (!router || !link)
		return -EINVAL;
	struct fib_router *locked = router_lock(router);
	const struct link *found = link_find(router, link->ifindex);
	if (!link->ifindex && strnlen(link->name, FIB_NAME_SIZE) < FIB_NAME_SIZE) {
		char text[FIB_NAME_SIZE] = {0};
		memcpy(text, link->name, strlen(link->name));
		const struct name *name = fib__name_find(router, text);
		found = name ? name->link : NULL;
	}
	if (found)
		*link = read_link(found);
	return router_unlock(locked, found ? 0 : -ENODEV);
}

static int visit_link(const struct set_node *node, void *ctx)
{
	const struct listing *listing = ctx;
	const struct fib_link info = read_link(CONTAINER_OF(node, const struct link, node));
	return listing->visit.link(listing->ctx, &info);
}

int fib_router_each_link(const struct fib_router *router, fib_link_fn *visit, void *ctx)
{
	if (!router || !visit)
		return -EINVAL;
	struct listing listing = {router_lock(router), {.link = visit}, ctx};
	return router_unlock(listing.router, list(&listing, &router->links, 0, visit_link));
}

static int visit_addresses(const struct set_node *node, void *ctx)
{
	const struct listing *listing = ctx;
	const struct link *link = CONTAINER_OF(node, const struct link, node);
	int result = 0;
	for (const struct ifaddr *at = link->addresses; at && !result; at = at->next)
		result = listing->visit.address(listing->ctx, &at->info);
	return result;
}

int fib_router_each_address(const struct fib_router *router, uint32_t ifindex, fib_ifaddr_fn *visit,
			    void *ctx)
{
	if (!router || !visit)
		return -EINVAL;
	struct listing listing = {router_lock(router), {.address = visit}, ctx};
	return router_unlock(listing.router,
			     list(&listing, &router->links, ifindex, visit_addresses));
}

static int visit_nexthop(const struct set_node *node, void *ctx)
{
	const struct listing *listing = ctx;
	const struct nexthop *object = CONTAINER_OF(node, const struct nexthop, node);
	const struct paths *paths = object->paths;
	struct fib_nexthop info = {.id = object->id,
				   .kind = object->kind,
				   .family = object->family,
				   .protocol = object->protocol};
	if (object->kind != FIB_NEXTHOP_GROUP) {
		fib__nexthop_read(object, 0, &info.path);
		if (object->kind == FIB_NEXTHOP_BLACKHOLE)
			info.path.ifindex = 0;
		return listing->visit.nexthop(listing->ctx, &info);
	}
	struct fib_member *members = new_object(listing->router, paths->count * sizeof(*members));
	if (!members)
		return -ENOMEM;
	for (size_t i = 0; i < paths->count; i++)
		if (paths->at[i].hop)
			members[info.member_count++] = (struct fib_member){
				paths->at[i].hop->owner->id, paths->at[i].weight};
	info.members = members;
	const int result = listing->visit.nexthop(listing->ctx, &info);
	free_object(listing->router, members, paths->count * sizeof(*members));
	return result;
}

int fib_router_each_nexthop(const struct fib_router *router, uint32_t id, fib_nexthop_fn *visit,
			    void *ctx)
{
	if (!router || !visit)
		return -EINVAL;
	struct listing listing = {router_lock(router), {.nexthop = visit}, ctx};
	return router_unlock(listing.router, list(&listing, &router->objects, id, visit_nexthop));
}

static int visit_route(const struct listing *listing, const struct fib_route *entry, uint32_t table)
{
	const struct record *record = record_at(listing->router, entry->nexthop);
	const struct nexthop *nexthop = record->nexthop;
	const size_t room = nexthop ? nexthop->paths->count : 0;
	struct fib_path few[STACK_PATHS];
	struct fib_path *paths =
		room <= STACK_PATHS ? few : new_object(listing->router, room * sizeof(*paths));
	if (!paths)
		return -ENOMEM;
	const struct fib_rt route = {
		.dst = entry->dst,
		.src = entry->src.len ? entry->src : address_from(0, NULL),
		.source = address_from(record->source_family, &record->source),
		.table = table,
		.metric = record->metric,
		.mtu = record->mtu,
		.flags = FIB_RT_SCOPED,
		.type = record->type,
		.preference = record->preference,
		.tos = record->tos,
		.scope = record->scope,
		.protocol = record->protocol,
		.nexthop_id = nexthop ? nexthop->id : 0,
		.paths = paths,
		.path_count = nexthop ? fib__nexthop_read(nexthop,
							  FIB_PATH_DEAD | FIB_PATH_LINKDOWN, paths)
				      : 0,
	};
	const int result = listing->visit.route(listing->ctx, &route);
	if (paths != few)
		free_object(listing->router, paths, room * sizeof(*paths));
	return result;
}

/* The store has IPv6 peers by preference, and Linux lists them by age. */
static int visit_peers(const struct listing *listing, const struct site *site, uint32_t metric)
{
	for (uint32_t min_age = 0;;) {
		struct alias_walk walk;
		struct alias alias, oldest = {0};
		fib__aliases_start(&walk, site);
		while (fib__aliases_next(listing->router, &walk, &alias))
			if (alias.record->metric == metric && alias.record->age >= min_age &&
			    (!oldest.record || alias.record->age < oldest.record->age))
				oldest = alias;
		if (!oldest.record)
			return 0;
		const struct fib_route entry = {site->dst, site->src, 0, oldest.record->value};
		const int result = visit_route(listing, &entry, site->table->node.key);
		if (result)
			return result;
		min_age = oldest.record->age + 1;
	}
}

/* Whether the peers of @metric at @site differ in preference, and so need visit_peers(). */
static bool are_reordered(const struct fib_router *router, const struct site *site,
			  const struct record *first)
{
	struct alias_walk walk;
	struct alias alias;
	for (fib__aliases_start(&walk, site); fib__aliases_next(router, &walk, &alias);)
		if (alias.record->metric == first->metric &&
		    alias.record->preference != first->preference)
			return true;
	return false;
}

/* The peers that a listing is among. */
struct run {
	struct site site;
	const struct record *first;
	bool is_done;
};

static int visit_entry(const struct listing *listing, struct run *run,
		       const struct fib_route *entry)
{
	const struct record *record = record_at(listing->router, entry->nexthop);
	if (!run->first || run->first->metric != record->metric ||
	    !prefix_equal(&run->site.dst, &entry->dst) ||
	    !prefix_equal(&run->site.src, &entry->src)) {
		*run = (struct run){{run->site.table, entry->dst, entry->src}, record, false};
		run->is_done = record->tied && are_reordered(listing->router, &run->site, record);
		if (run->is_done)
			return visit_peers(listing, &run->site, record->metric);
	}
	return run->is_done ? 0 : visit_route(listing, entry, record->table);
}

static int visit_table(const struct set_node *node, void *listing)
{
	struct run run = {.site.table = CONTAINER_OF(node, struct table, node)};
	const struct fib_table *routes = run.site.table->routes;
	struct fib_cursor cursor = {0};
	struct fib_route batch[LIST_BATCH];
	int result = 0;
	for (ssize_t count = LIST_BATCH; routes && count == LIST_BATCH && !result;) {
		count = fib_list(routes, &cursor, batch, LIST_BATCH);
		for (ssize_t i = 0; i < count && !result; i++)
			result = visit_entry(listing, &run, &batch[i]);
	}
	return result;
}

static bool is_listed(int family, size_t v6)
{
	return !family || family == (v6 ? AF_INET6 : AF_INET);
}

int fib_router_each_route(const struct fib_router *router, int family, uint32_t table,
			  fib_rt_fn *visit, void *ctx)
{
	if (!router || !visit || (family && !is_family(family)))
		return -EINVAL;
	struct listing listing = {router_lock(router), {.route = visit}, ctx};
	int result = 0;
	for (size_t v6 = 0; v6 < 2 && !result; v6++)
		if (is_listed(family, v6))
			result = list(&listing, &router->tables[v6], table, visit_table);
	return router_unlock(listing.router, result);
}

int fib_router_each_policy(const struct fib_router *router, int family, fib_policy_fn *visit,
			   void *ctx)
{
	if (!router || !visit || (family && !is_family(family)))
		return -EINVAL;
	struct fib_router *locked = router_lock(router);
	int result = 0;
	for (size_t v6 = 0; v6 < 2; v6++) {
		struct rule_cursor cursor = {&locked->families[v6].rules, 0};
		const struct rule *rule;
		while (is_listed(family, v6) && !result && (rule = fib__rule_next(&cursor)))
			result = visit(ctx, &rule->policy);
	}
	return router_unlock(locked, result);
}

int fib_router_match(const struct fib_router *router, const struct fib_flow *flow, fib_rt_fn *visit,
		     void *ctx)
{
	if (!router || !flow || !visit)
		return -EINVAL;
	const struct listing listing = {router_lock(router), {.route = visit}, ctx};
	const struct query query = {.router = router, .flow = flow, .wants_prefix = true};
	struct answer answer;
	const int error = fib__resolve(&query, &answer);
	return router_unlock(listing.router,
			     error ? error : visit_route(&listing, &answer.entry, answer.table));
}
