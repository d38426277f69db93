/* SPDX-License-Identifier: MIT */
/* Resynchronising: marking what is stale, and sweeping what has stayed so. */
#include "router/changes.h"
#include "router/link/address.h"
#include "router/link/link.h"
#include "router/nexthop/object.h"
#include "router/registry/addresses.h"
#include "router/route/attrs.h"
#include "router/route/install.h"
#include "router/route/load.h"
#include "router/rule/list.h"

static enum fib_kinds kind_of(const struct route_attrs *attrs)
{
	return attrs->protocol == PROTOCOL_KERNEL ? FIB_KIND_KERNEL_ROUTES : FIB_KIND_ROUTES;
}

static void mark_links(struct fib_router *router, unsigned int kinds)
{
	size_t position = 0;
	for (struct link *link; (link = fib__link_next(router, &position));) {
		link->stale |= (kinds & FIB_KIND_LINKS) && link->node.key != FIB_LOOPBACK;
		struct link_address *address;
		cds_list_for_each_entry (address, &link->addresses, on_link)
			address->stale |= (kinds & FIB_KIND_ADDRESSES) != 0;
	}
}

void fib_router_mark_stale(struct fib_router *router, unsigned int kinds)
{
	if (!router)
		return;
	fib__load_commit(router_lock(router));
	mark_links(router, kinds);
	size_t position = 0;
	for (struct set_node *node; (node = fib__set_next(&router->objects, &position));)
		CONTAINER_OF(node, struct nexthop, node)->stale |= (kinds & FIB_KIND_NEXTHOPS) != 0;
	position = 0;
	for (struct route_attrs *attrs; (attrs = fib__attrs_next(router, &position));)
		attrs->stale |= (kinds & kind_of(attrs)) && !attrs->of_address;
	fib__indexes_note_stale(router);
	for (size_t i = 0; i < ARRAY_SIZE(router->families); i++) {
		struct rule_cursor cursor = {&router->families[i].rules, 0};
		for (struct rule *rule; (rule = fib__rule_next(&cursor));)
			rule->stale |= (kinds & FIB_KIND_POLICIES) != 0;
	}
	fib__txn_end(router, 0);
}

static size_t sweep_routes(struct fib_router *router, unsigned int kinds)
{
	size_t swept = 0, position = 0;
	for (struct route_attrs *attrs; (attrs = fib__attrs_next(router, &position));)
		if (attrs->stale && (kind_of(attrs) & kinds))
			swept += fib__routes_uninstall(router, attrs);
	return swept;
}

static size_t sweep_links(struct fib_router *router, unsigned int kinds)
{
	const enum address_sweep which = kinds & (FIB_KIND_ROUTES | FIB_KIND_KERNEL_ROUTES)
						 ? SWEEP_STALE_AFTER_ROUTES
						 : SWEEP_STALE;
	size_t swept = 0, position = 0;
	for (struct link *link; (link = fib__link_next(router, &position));) {
		if (kinds & FIB_KIND_ADDRESSES)
			swept += fib__addresses_sweep(router, link, which);
		if ((kinds & FIB_KIND_LINKS) && link->stale && !link_is_vrf(link))
			swept += fib__link_remove(router, link) == 0;
	}
	/* VRFs go last, so that only members that stay need memory to leave them. */
	position = 0;
	for (struct link *link; router->vrf_count && (link = fib__link_next(router, &position));) {
		if ((kinds & FIB_KIND_LINKS) && link->stale)
			swept += fib__link_remove(router, link) == 0;
	}
	return swept;
}

size_t fib_router_sweep(struct fib_router *router, unsigned int kinds)
{
	size_t swept = 0;
	if (!router)
		return 0;
	fib__change_begin(router);
	if (kinds & FIB_KIND_POLICIES)
		swept += fib__rules_sweep(router, false);
	swept += sweep_routes(router, kinds);
	if (kinds & FIB_KIND_NEXTHOPS)
		swept += fib__objects_sweep(router, false);
	swept += sweep_links(router, kinds);
	fib__change_end(router, 0);
	return swept;
}
