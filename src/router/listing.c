/* SPDX-License-Identifier: MIT */
/* Reading a router back, in the structures that it was given. */
#include "router/link/link.h"
#include "router/lookup/resolve.h"
#include "router/nexthop/describe.h"
#include "router/registry/addresses.h"
#include "router/registry/names.h"
#include "router/route/describe.h"
#include "router/route/list.h"
#include "router/route/request.h"
#include "router/rule/list.h"

#define LIST_BATCH 64

struct router_listing {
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
static int list(struct router_listing *listing, const struct set *set, uint32_t key, node_fn *visit)
{
	if (!key)
		return fib__set_each(set, &listing->router->heap, visit, listing);
	const struct set_node *node = fib__set_find(set, key, NULL, NULL);
	return node ? visit(node, listing) : 0;
}

int fib_router_get_link(const struct fib_router *router, struct fib_link *link)
{
	if (!router || !link)
		return -EINVAL;
	struct fib_router *locked = router_lock(router);
	const struct link *found = link_find(router, link->ifindex);
	if (!link->ifindex && name_fits(link->name)) {
		const struct link_name *name = fib__name_find(router, link->name);
		found = name ? name->link : NULL;
	}
	if (found)
		*link = fib__link_read(found).link;
	return router_unlock(locked, found ? 0 : -ENODEV);
}

int fib_router_get_link_config(const struct fib_router *router, uint32_t ifindex,
			       struct fib_link_config *config)
{
	if (!router || !config)
		return -EINVAL;
	struct fib_router *locked = router_lock(router);
	const struct link *link = link_find(router, ifindex);
	if (link)
		*config = fib__link_read(link).config;
	return router_unlock(locked, link ? 0 : -ENODEV);
}

int fib_router_each_altname(const struct fib_router *router, uint32_t ifindex, fib_name_fn *visit,
			    void *ctx)
{
	if (!router || !visit)
		return -EINVAL;
	struct fib_router *locked = router_lock(router);
	const struct link *link = link_find(router, ifindex);
	int result = link ? 0 : -ENODEV;
	for (size_t i = 0; !result && link->altnames && i < link->altnames->count; i++)
		result = visit(ctx, link->altnames->at[i]->text);
	return router_unlock(locked, result);
}

uint32_t fib_router_find_address(const struct fib_router *router, uint32_t vrf,
				 const struct fib_prefix *address)
{
	if (!router || !address || !is_family(address->family))
		return 0;
	struct fib_router *locked = router_lock(router);
	const struct link *link = link_find(router, vrf);
	const struct link_address *found =
		!vrf || (link && link_is_vrf(link))
			? fib__addresses_find_in(router, DOMAIN_VRF, link, address)
			: NULL;
	const uint32_t ifindex = found ? found->info.ifindex : 0;
	router_unlock(locked, 0);
	return ifindex;
}

static int visit_link(const struct set_node *node, void *ctx)
{
	const struct router_listing *listing = ctx;
	const struct fib_link info =
		fib__link_read(CONTAINER_OF(node, const struct link, node)).link;
	return listing->visit.link(listing->ctx, &info);
}

int fib_router_each_link(const struct fib_router *router, fib_link_fn *visit, void *ctx)
{
	if (!router || !visit)
		return -EINVAL;
	struct router_listing listing = {router_lock(router), {.link = visit}, ctx};
	return router_unlock(listing.router, list(&listing, &router->links, 0, visit_link));
}

static int visit_addresses(const struct set_node *node, void *ctx)
{
	const struct router_listing *listing = ctx;
	const struct link *link = CONTAINER_OF(node, const struct link, node);
	const struct link_address *address;
	cds_list_for_each_entry (address, &link->addresses, on_link) {
		const int result = listing->visit.address(listing->ctx, &address->info);
		if (result)
			return result;
	}
	return 0;
}

int fib_router_each_address(const struct fib_router *router, uint32_t ifindex, fib_ifaddr_fn *visit,
			    void *ctx)
{
	if (!router || !visit)
		return -EINVAL;
	struct router_listing listing = {router_lock(router), {.address = visit}, ctx};
	return router_unlock(listing.router,
			     list(&listing, &router->links, ifindex, visit_addresses));
}

static int visit_nexthop(const struct set_node *node, void *ctx)
{
	const struct router_listing *listing = ctx;
	return fib__object_visit(listing->router, CONTAINER_OF(node, const struct nexthop, node),
				 listing->visit.nexthop, listing->ctx);
}

int fib_router_each_nexthop(const struct fib_router *router, uint32_t id, fib_nexthop_fn *visit,
			    void *ctx)
{
	if (!router || !visit)
		return -EINVAL;
	struct router_listing listing = {router_lock(router), {.nexthop = visit}, ctx};
	return router_unlock(listing.router, list(&listing, &router->objects, id, visit_nexthop));
}

static int visit_route(const struct router_listing *listing, const struct fib_route *entry,
		       uint32_t table)
{
	return fib__route_visit(listing->router, entry, table, listing->visit.route, listing->ctx);
}

/* The store has IPv6 peers by preference, and Linux lists them by age. */
static int visit_peers(const struct router_listing *listing, const struct prefix_ref *prefix,
		       uint32_t metric)
{
	struct route_filter filter = {.metric = metric};
	struct route_list list;
	int result = 0;
	fib__list_open(listing->router, prefix, &list);
	for (struct ranked_route peer; !result && (peer = fib__list_first(&list, &filter)).attrs;) {
		const struct fib_route entry = store_entry(prefix, peer);
		result = visit_route(listing, &entry, peer.attrs->table);
		filter.min_age = peer.attrs->age + 1;
	}
	return result;
}

/* The IPv6 peers that were last visited together. */
struct visited_peers {
	struct prefix_ref prefix;
	const struct route_attrs *first;
};

static int visit_entry(const struct router_listing *listing, struct visited_peers *visited,
		       const struct fib_route *entry)
{
	const struct route_attrs *attrs = attrs_at(listing->router, entry->nexthop);
	if (visited->first && visited->first->metric == attrs->metric &&
	    prefix_equal(&visited->prefix.dst, &entry->dst) &&
	    prefix_equal(&visited->prefix.src, &entry->src))
		return 0;
	if (!attrs->has_peer)
		return visit_route(listing, entry, attrs->table);
	visited->prefix.dst = entry->dst;
	visited->prefix.src = entry->src.len ? entry->src : address_from(0, NULL);
	visited->first = attrs;
	return visit_peers(listing, &visited->prefix, attrs->metric);
}

static int visit_table(const struct set_node *node, void *listing)
{
	struct visited_peers visited = {.prefix.table =
						CONTAINER_OF(node, struct router_table, node)};
	const struct fib_table *routes = visited.prefix.table->routes;
	struct fib_cursor cursor = {0};
	struct fib_route batch[LIST_BATCH];
	int result = 0;
	for (ssize_t count = LIST_BATCH; routes && count == LIST_BATCH && !result;) {
		count = fib_list(routes, &cursor, batch, LIST_BATCH);
		for (ssize_t i = 0; i < count && !result; i++)
			result = visit_entry(listing, &visited, &batch[i]);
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
	struct router_listing listing = {router_lock(router), {.route = visit}, ctx};
	int result = 0;
	for (size_t v6 = 0; v6 < 2 && !result; v6++)
		if (is_listed(family, v6))
			result = list(&listing, &router->tables[v6], table, visit_table);
	return router_unlock(listing.router, result);
}

int fib_router_each_route_of(const struct fib_router *router, const struct fib_rt *key,
			     fib_rt_fn *visit, void *ctx)
{
	struct prefix_ref prefix;
	if (!router || !key || !visit || fib__route_read_prefix(key, &prefix))
		return -EINVAL;
	const struct router_listing listing = {router_lock(router), {.route = visit}, ctx};
	prefix.table = table_find(router, prefix.dst.family, table_id_of(key));
	struct visited_peers visited = {.prefix.table = prefix.table};
	struct fib_cursor cursor = cursor_before(&prefix);
	struct fib_route entry;
	int result = 0;
	while (!result && prefix.table && prefix.table->routes &&
	       fib_list(prefix.table->routes, &cursor, &entry, 1) == 1 &&
	       is_entry_of(&prefix, &entry))
		result = visit_entry(&listing, &visited, &entry);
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
	const struct router_listing listing = {router_lock(router), {.route = visit}, ctx};
	const struct flow_query query = {.router = router, .flow = flow, .wants_prefix = true};
	struct resolution answer;
	const int error = fib__resolve(&query, &answer);
	return router_unlock(listing.router,
			     error ? error : visit_route(&listing, &answer.entry, answer.table));
}
