/* SPDX-License-Identifier: MIT */
/* What Linux does around an address, with or without a message. */
#include "router/link/address.h"

#include "base/options.h"
#include "router/link/connected.h"
#include "router/nexthop/link_events.h"
#include "router/route/amend.h"
#include "router/route/attrs.h"
#include "router/route/install.h"

/* The flags that a caller chooses. */
#define ADDRESS_OPTIONS (FIB_IFADDR_NO_PREFIX_ROUTE | FIB_IFADDR_DEPRECATED | FIB_IFADDR_TENTATIVE)

int fib__address_normalise(struct fib_ifaddr *info)
{
	const struct fib_prefix local = info->local;
	if (!is_family(local.family) || !prefix_fits(&local, local.family) ||
	    (info->peer.family && info->peer.family != local.family) ||
	    (info->flags & ~(uint32_t)(ADDRESS_OPTIONS | FIB_IFADDR_SECONDARY)) ||
	    !RESERVED_IS_ZERO(info))
		return -EINVAL;
	info->local = address_of(&local);
	info->local.len = local.len;
	info->peer = address_equal(&info->peer, &local) ? address_from(0, NULL)
							: address_of(&info->peer);
	return 0;
}

/* Set the secondary flag. Return: 0, or -EINVAL if the subnet has another scope. */
static int join_subnet(const struct link *link, struct fib_ifaddr *info)
{
	const struct fib_prefix subnet = fib__subnet_of(info);
	const struct link_address *older = NULL;
	do
		older = fib__addresses_in_subnet(link, &subnet, older);
	while (older && older->stale);
	if (!older)
		return 0;
	info->flags |= FIB_IFADDR_SECONDARY;
	return older->info.scope == info->scope ? 0 : -EINVAL;
}

static int insert(struct fib_router *router, struct link *link, struct fib_ifaddr info,
		  bool brings_routes)
{
	const bool is_ipv4 = info.local.family == AF_INET;
	int error = is_ipv4 ? join_subnet(link, &info) : 0;
	if (!error)
		error = link->address_count == FIB_MAX_IFADDRS ? -ENOSPC : fib__may_grow(router);
	if (error)
		return error;
	struct link_address *address = new_object(router, sizeof(*address));
	if (!address)
		return -ENOMEM;
	*address = (struct link_address){.info = info};
	error = brings_routes ? fib__connected_add(router, link, address) : 0;
	if (!error)
		error = fib_locals_add(router->locals, &info.local, info.ifindex);
	router->garbage.in_locals = true;
	if (error && error != -EEXIST) {
		fib__connected_undo(router, link, address);
		free_object(router, address, sizeof(*address));
		return error;
	}
	fib__addresses_insert(router, link, address);
	if (is_ipv4 && (link->flags & FIB_LINK_UP) && link->has_down_paths)
		fib__paths_follow_link(router, link, AF_INET, LINK_CAME_UP);
	if (is_ipv4)
		fib__paths_follow_addresses(link);
	return 0;
}

static int refresh(struct link_address *address)
{
	const bool was_stale = address->stale;
	address->stale = false;
	return was_stale ? 0 : -EEXIST;
}

/* IPv6 addresses clash whatever their lengths. */
static struct link_address *find_clash(const struct link *link, const struct fib_ifaddr *info)
{
	return info->local.family == AF_INET6 ? fib__addresses_find_local(link, &info->local)
					      : fib__addresses_find(link, info);
}

int fib__address_add(struct fib_router *router, struct link *link, struct fib_ifaddr info)
{
	struct link_address *same = find_clash(link, &info);
	if (info.local.family == AF_INET6 && (link->flags & FIB_LINK_NO_IPV6))
		return -EACCES;
	info.flags &= ADDRESS_OPTIONS;
	return same ? refresh(same) : insert(router, link, info, true);
}

int fib__address_replace(struct fib_router *router, struct link *link, struct fib_ifaddr info)
{
	struct link_address *same = find_clash(link, &info);
	if (!same)
		return fib__address_add(router, link, info);
	struct fib_ifaddr changed = same->info;
	changed.metric = info.metric;
	changed.user = info.user;
	const uint32_t taken =
		info.local.family == AF_INET ? FIB_IFADDR_DEPRECATED : ADDRESS_OPTIONS;
	changed.flags = (changed.flags & ~taken) | (info.flags & taken);
	const int error = fib__connected_change(router, link, same, &changed);
	if (!error)
		same->stale = false;
	return error;
}

static bool has_same_settings(const struct fib_ifaddr *a, const struct fib_ifaddr *b)
{
	return address_equal(&a->peer, &b->peer) && a->broadcast.s_addr == b->broadcast.s_addr &&
	       a->metric == b->metric && a->flags == b->flags && a->scope == b->scope &&
	       a->user == b->user;
}

int fib__address_report(struct fib_router *router, struct link *link, struct fib_ifaddr info)
{
	struct link_address *same = fib__addresses_find(link, &info);
	if (!same)
		return insert(router, link, info, false);
	if (has_same_settings(&same->info, &info))
		return refresh(same);
	same->info = info;
	same->stale = false;
	fib__paths_follow_addresses(link);
	return 0;
}

static void erase(struct fib_router *router, struct link *link, struct link_address *address,
		  bool takes_routes);

/* Linux removes the secondaries with their primary, or promotes one. A feed reports which. */
static void leave_subnet(struct fib_router *router, struct link *link,
			 const struct link_address *primary)
{
	const struct fib_prefix subnet = fib__subnet_of(&primary->info);
	struct link_address *secondary;
	while ((secondary = fib__addresses_in_subnet(link, &subnet, primary)) &&
	       secondary->routes && (secondary->info.flags & FIB_IFADDR_SECONDARY))
		erase(router, link, secondary, true);
	if (secondary)
		secondary->info.flags &= ~(uint32_t)FIB_IFADDR_SECONDARY;
}

static void remove_ipv4_routes(struct fib_router *router, struct link *link,
			       const struct fib_prefix *local)
{
	if (!link->by_subnet.root)
		fib__paths_follow_link(router, link, AF_INET, LINK_FLUSHED);
	if (fib__addresses_find_in(router, DOMAIN_TABLE, link->vrf, local))
		return;
	const uint32_t table = vrf_table_or(link->vrf, FIB_RT_MAIN);
	for (struct route_attrs *attrs; (attrs = fib__attrs_with_source(router, local, table, 0));)
		fib__routes_uninstall(router, attrs);
}

static void erase(struct fib_router *router, struct link *link, struct link_address *address,
		  bool takes_routes)
{
	const struct fib_ifaddr *info = &address->info;
	const bool is_ipv4 = info->local.family == AF_INET;
	if (is_ipv4 && !(info->flags & FIB_IFADDR_SECONDARY))
		leave_subnet(router, link, address);
	fib__addresses_remove(router, link, address);
	fib__connected_remove(router, link, address);
	if (!fib__addresses_find_local(link, &info->local))
		fib_locals_remove(router->locals, &info->local, info->ifindex);
	router->garbage.in_locals = true;
	if (is_ipv4)
		fib__paths_follow_addresses(link);
	if (is_ipv4 && takes_routes)
		remove_ipv4_routes(router, link, &info->local);
	free_object(router, address, sizeof(*address));
}

/* IPv6 routes only lose the preference. A link-local address counts on its own link alone. */
static void forget_ipv6_source(struct fib_router *router, const struct link *link,
			       const struct fib_prefix *local)
{
	const uint32_t domain = vrf_table_or(link->vrf, FIB_RT_MAIN);
	if (!fib__addresses_find_in(router, DOMAIN_ROUTER, NULL, local))
		fib__routes_forget_source(router, local, 0, 0);
	else if (!fib__addresses_find_in(router, DOMAIN_TABLE, link->vrf, local))
		fib__routes_forget_source(router, local, domain, 0);
	else if (address_is_scoped(&local->addr.v6) && !fib__addresses_find_local(link, local))
		fib__routes_forget_source(router, local, domain, link->node.key);
}

/* Whether a secondary address is to take the place of @address. */
static bool is_succeeded(const struct link *link, const struct link_address *address)
{
	return (link->flags & FIB_LINK_PROMOTE_SECONDARIES) && address->routes &&
	       address->info.local.family == AF_INET &&
	       !(address->info.flags & FIB_IFADDR_SECONDARY);
}

int fib__address_remove(struct fib_router *router, struct link *link, struct fib_ifaddr info)
{
	struct link_address *address = fib__addresses_find(link, &info);
	if (!address)
		return -EADDRNOTAVAIL;
	if (is_succeeded(link, address)) {
		const int error = fib__connected_promote(router, link, address);
		if (error)
			return error;
	}
	/* Routes keep preferring an address that went because its link did. */
	const bool went_with_link = !address->routes && !(link->flags & FIB_LINK_UP);
	erase(router, link, address, true);
	if (info.local.family == AF_INET6 && !went_with_link)
		forget_ipv6_source(router, link, &info.local);
	return 0;
}

void fib__addresses_follow_down(struct fib_router *router, struct link *link, uint32_t flags)
{
	struct link_address *address, *next;
	cds_list_for_each_entry_safe (address, next, &link->addresses, on_link)
		if (address->routes && !fib__address_outlasts_down(&address->info, flags))
			erase(router, link, address, true);
}

size_t fib__addresses_sweep(struct fib_router *router, struct link *link, enum address_sweep which)
{
	const size_t before = link->address_count;
	/* An address can take later ones along, so the walk stands on the last that stays. */
	for (struct cds_list_head *kept = &link->addresses; kept->next != &link->addresses;) {
		struct link_address *address =
			CONTAINER_OF(kept->next, struct link_address, on_link);
		if (which == SWEEP_ALL || address->stale)
			erase(router, link, address,
			      which != SWEEP_STALE_AFTER_ROUTES || address->routes);
		else
			kept = kept->next;
	}
	return before - link->address_count;
}

void fib__addresses_destroy(struct fib_router *router, struct link *link)
{
	struct link_address *address, *next;
	cds_list_for_each_entry_safe (address, next, &link->addresses, on_link) {
		fib__addresses_remove(router, link, address);
		fib__connected_free(router, link, address);
		free_object(router, address, sizeof(*address));
	}
}
