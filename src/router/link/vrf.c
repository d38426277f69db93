/* SPDX-License-Identifier: MIT */
/*
 * A link that changes VRF keeps only what it would keep by going down and up. Its addresses' routes
 * go into the new table first, since that can fail. The paths that it had until then are marked as
 * leaving, so that the new routes do not share them, and then go with all their routes.
 */
#include "router/link/vrf.h"

#include "router/link/address.h"
#include "router/nexthop/link_events.h"
#include "router/registry/tables.h"
#include "router/route/install.h"
#include "router/rule/by_link.h"
#include "router/rule/list.h"

int fib__vrf_find(const struct fib_router *router, uint32_t ifindex, struct link *link,
		  const struct fib_link_config *config, struct link **vrf)
{
	const uint32_t table = link && link_is_vrf(link) ? vrf_table_or(link, 0) : 0;
	if (config->vrf_table && config->vrf)
		return -EINVAL;
	if ((link && config->vrf_table != table) || (config->vrf && ifindex == FIB_LOOPBACK))
		return -EOPNOTSUPP;
	if (!config->vrf) {
		*vrf = table ? link : NULL;
		return 0;
	}
	*vrf = link_find(router, config->vrf);
	return *vrf && link_is_vrf(*vrf) ? 0 : -ENODEV;
}

static void put_tables(struct fib_router *router, const struct link *link)
{
	for (size_t v6 = 0; v6 < 2; v6++)
		fib__table_put(router, link->tables[v6]);
}

int fib__vrf_open(struct fib_router *router, struct link *link, uint32_t table, bool brings_rule)
{
	int error = fib__table_get(router, AF_INET, table, &link->tables[0]);
	if (!error)
		error = fib__table_get(router, AF_INET6, table, &link->tables[1]);
	if (!error && brings_rule && !router->has_had_vrf)
		error = fib__rules_add_l3mdev(router);
	if (error) {
		put_tables(router, link);
		return error;
	}
	link->vrf = link;
	router->has_had_vrf = true;
	PUBLISH(router->vrf_count, router->vrf_count + 1);
	return 0;
}

void fib__vrf_close(struct fib_router *router, struct link *link)
{
	cds_list_del_init(&link->members);
	if (!link_is_vrf(link))
		return;
	put_tables(router, link);
	PUBLISH(router->vrf_count, router->vrf_count - 1);
}

int fib__vrf_prepare_move(struct fib_router *router, struct link *link, struct link_state state)
{
	fib__paths_mark_leaving(link, true);
	const int error = fib__connected_prepare(router, link, state);
	if (error)
		fib__paths_mark_leaving(link, false);
	return error;
}

void fib__vrf_cancel_move(struct fib_router *router, struct link *link, struct link_state state)
{
	fib__connected_cancel(router, link, state);
	fib__paths_mark_leaving(link, false);
}

void fib__vrf_move(struct fib_router *router, struct link *link, struct link *vrf, uint32_t flags)
{
	cds_list_del_init(&link->members);
	if (vrf)
		cds_list_add_tail(&link->members, &vrf->members);
	PUBLISH(link->vrf, vrf);
	fib__by_link_follow(router, link);
	advance_epoch(router);
	fib__addresses_follow_vrf(router, link);
	if (!(router->flags & FIB_ROUTER_KEEP_NEXTHOPS))
		fib__objects_remove_on(router, link);
	fib__paths_leave_vrf(router, link);
	advance_epoch(router);
	fib__routes_uninstall_orphans(router);
	fib__addresses_follow_down(router, link, flags);
}
