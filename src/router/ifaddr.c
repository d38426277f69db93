/* SPDX-License-Identifier: MIT */
/* The addresses of links, and the routes that cannot outlive them. */
#include "locals/locals.h"
#include "router/links.h"
#include "router/nexthop.h"
#include "router/routes.h"

static bool prefers(const struct record *record, const struct fib_prefix *address)
{
	const struct fib_prefix source = address_from(record->source_family, &record->source);
	return address_equal(&source, address);
}

static bool goes_with_source(const struct record *record, const void *address)
{
	return record->table == FIB_RT_MAIN && prefers(record, address);
}

/* IPv6 routes only lose the preference, and not even that if the address went with its link. */
static void forget_source6(struct fib_router *router, const struct fib_prefix *address)
{
	if (fib__locals_has(router->locals, address, 0))
		return;
	size_t position = 0;
	for (struct record *record; (record = fib__record_next(router, &position));)
		if (prefers(record, address))
			PUBLISH(record->source_family, 0);
}

/* Whether @link has an address of the family of @local; with @itself, that very one. */
static bool has_address(const struct link *link, const struct fib_prefix *local, bool itself)
{
	for (const struct ifaddr *at = link->addresses; at; at = at->next)
		if (itself ? address_equal(&at->info.local, local)
			   : at->info.local.family == local->family)
			return true;
	return false;
}

static void remove_at(struct fib_router *router, struct link *link, struct ifaddr **place);

/* Linux removes the secondaries with their primary. A mirror is told whether it did. */
static void leave_subnet(struct fib_router *router, struct link *link, struct ifaddr *primary)
{
	for (struct ifaddr **at = &primary->next; *at;) {
		if (!fib__in_same_subnet(&(*at)->info, &primary->info)) {
			at = &(*at)->next;
		} else if (is_mirror(router)) {
			(*at)->info.flags &= ~(uint32_t)FIB_IFADDR_SECONDARY;
			return;
		} else {
			remove_at(router, link, at);
		}
	}
}

static void remove_at(struct fib_router *router, struct link *link, struct ifaddr **place)
{
	struct ifaddr *address = *place;
	const struct fib_ifaddr *info = &address->info;
	if (info->local.family == AF_INET && !(info->flags & FIB_IFADDR_SECONDARY))
		leave_subnet(router, link, address);
	*place = address->next;
	router->address_count--;
	fib__ifaddr_withdraw(router, link, info);
	if (!has_address(link, &info->local, true))
		fib_locals_remove(router->locals, &info->local, info->ifindex);
	const bool takes_routes =
		info->local.family == AF_INET && !(address->stale && router->routes_are_resynced);
	if (takes_routes && !has_address(link, &info->local, false))
		fib__hops_update(router, link, AF_INET, HOPS_ABANDON);
	if (takes_routes && !fib__locals_has(router->locals, &info->local, 0))
		fib__routes_sweep(router, goes_with_source, &info->local);
	free_object(router, address, sizeof(*address));
}

size_t fib__ifaddrs_remove(struct fib_router *router, struct link *link, int family,
			   bool only_stale)
{
	const size_t before = router->address_count;
	for (struct ifaddr **at = &link->addresses; *at;) {
		if ((!family || (*at)->info.local.family == family) &&
		    (!only_stale || (*at)->stale))
			remove_at(router, link, at);
		else
			at = &(*at)->next;
	}
	return before - router->address_count;
}

/* With @to_add, IPv6 addresses clash whatever their lengths. */
static bool is_same(const struct fib_ifaddr *a, const struct fib_ifaddr *b, bool to_add)
{
	if (!address_equal(&a->local, &b->local))
		return false;
	if (a->local.family == AF_INET6)
		return to_add || a->local.len == b->local.len;
	return fib__in_same_subnet(a, b);
}

static struct ifaddr **find(struct link *link, const struct fib_ifaddr *info, bool to_add)
{
	struct ifaddr **at = &link->addresses;
	while (*at && !is_same(&(*at)->info, info, to_add))
		at = &(*at)->next;
	return at;
}

/* Set the secondary flag. Return: 0, -EINVAL if the subnet has another scope, or -ENOSPC. */
static int join_subnet(const struct link *link, struct fib_ifaddr *info)
{
	size_t count = 0;
	for (const struct ifaddr *at = link->addresses; at; at = at->next, count++) {
		if (info->local.family != AF_INET || !fib__in_same_subnet(&at->info, info))
			continue;
		if (at->info.scope != info->scope && !at->stale)
			return -EINVAL;
		if (!at->stale)
			info->flags |= FIB_IFADDR_SECONDARY;
	}
	return count == FIB_MAX_IFADDRS ? -ENOSPC : 0;
}

static int add_address(struct fib_router *router, struct link *link, struct fib_ifaddr info)
{
	struct ifaddr **place = find(link, &info, !is_mirror(router));
	if (*place) {
		const bool was_stale = (*place)->stale;
		if (is_mirror(router))
			(*place)->info = info;
		(*place)->stale = false;
		return was_stale ? 0 : -EEXIST;
	}
	int error = join_subnet(link, &info);
	if (error)
		return error;
	struct ifaddr *address = new_object(router, sizeof(*address));
	if (!address)
		return -ENOMEM;
	*address = (struct ifaddr){.info = info};
	error = fib__ifaddr_bring(router, link, address);
	if (!error)
		error = fib_locals_add(router->locals, &info.local, info.ifindex);
	if (error && error != -EEXIST) {
		fib__ifaddr_undo(router, link, address);
		free_object(router, address, sizeof(*address));
		return error;
	}
	*place = address;
	router->address_count++;
	if (info.local.family == AF_INET && (link->flags & FIB_LINK_UP))
		fib__hops_update(router, link, AF_INET, HOPS_REVIVE);
	return 0;
}

static int remove_address(struct fib_router *router, struct link *link, struct fib_ifaddr info)
{
	struct ifaddr **place = find(link, &info, false);
	if (!*place)
		return -EADDRNOTAVAIL;
	remove_at(router, link, place);
	if (info.local.family == AF_INET6 && (!is_mirror(router) || (link->flags & FIB_LINK_UP)))
		forget_source6(router, &info.local);
	return 0;
}

static int change_address(struct fib_router *router, const struct fib_ifaddr *given,
			  int (*apply)(struct fib_router *, struct link *, struct fib_ifaddr))
{
	if (!router || !given)
		return -EINVAL;
	const uint8_t family = given->local.family;
	if (!is_family(family) || !prefix_fits(&given->local, family) ||
	    (given->peer.family && given->peer.family != family) ||
	    (given->flags & ~(uint32_t)(FIB_IFADDR_NO_PREFIX_ROUTE | FIB_IFADDR_SECONDARY)))
		return -EINVAL;
	struct fib_ifaddr info = *given;
	info.local = address_of(&given->local);
	info.local.len = given->local.len;
	info.peer = address_equal(&given->peer, &given->local) ? address_from(0, NULL)
							       : address_of(&given->peer);
	info.flags &= is_mirror(router) ? UINT32_MAX : FIB_IFADDR_NO_PREFIX_ROUTE;
	fib__change_begin(router);
	struct link *link = link_find(router, info.ifindex);
	return fib__change_end(router, link ? apply(router, link, info) : -ENODEV);
}

int fib_router_add_address(struct fib_router *router, const struct fib_ifaddr *address)
{
	return change_address(router, address, add_address);
}

int fib_router_remove_address(struct fib_router *router, const struct fib_ifaddr *address)
{
	return change_address(router, address, remove_address);
}
