/* SPDX-License-Identifier: MIT */
/* The routes that an address brings: local, connected, broadcast and anycast. A mirror has none. */
#include "router/links.h"
#include "router/routes.h"

#define IPV6_CONNECTED_METRIC 256

/* The routes that an address can bring. */
enum role {
	ROLE_LOCAL,
	ROLE_CONNECTED,
	ROLE_EDGE,  /* IPv4: the subnet's top address; IPv6: its lowest, the routers' anycast */
	ROLE_EXTRA, /* IPv4: the broadcast address that was given; IPv6: the peer */
	ROLES
};

#define ALL_ROLES ((1U << ROLES) - 1)

struct brought {
	struct fib_rt route;
	struct fib_path path;
};

static struct fib_prefix subnet_of(const struct fib_ifaddr *info)
{
	const bool by_peer = info->peer.family == AF_INET;
	return prefix_around(by_peer ? &info->peer : &info->local, info->local.len);
}

bool fib__in_same_subnet(const struct fib_ifaddr *a, const struct fib_ifaddr *b)
{
	if (a->local.family != b->local.family || a->local.len != b->local.len)
		return false;
	const struct fib_prefix x = subnet_of(a), y = subnet_of(b);
	return address_equal(&x, &y);
}

/* The oldest IPv4 address of its subnet on the link. */
static const struct fib_ifaddr *primary_of(const struct link *link, const struct fib_ifaddr *info)
{
	if (!(info->flags & FIB_IFADDR_SECONDARY))
		return info;
	for (const struct ifaddr *at = link->addresses; at; at = at->next)
		if (fib__in_same_subnet(&at->info, info))
			return &at->info;
	return info;
}

static bool describe4(const struct link *link, const struct fib_ifaddr *info, uint32_t flags,
		      enum role role, struct fib_rt *route)
{
	const struct fib_prefix subnet = subnet_of(info);
	const bool has_subnet = !(info->flags & FIB_IFADDR_SECONDARY) &&
				ntohl(subnet.addr.v4.s_addr) >> 24 != 0 &&
				(subnet.len < 32 || !address_equal(&subnet, &info->local));
	route->source = address_of(&primary_of(link, info)->local);
	route->type = role == ROLE_LOCAL ? FIB_TYPE_LOCAL : FIB_TYPE_BROADCAST;
	if (role == ROLE_LOCAL || !(flags & FIB_LINK_UP))
		return role == ROLE_LOCAL;
	if (role == ROLE_EXTRA) {
		route->dst.addr.v4 = info->broadcast;
		return info->broadcast.s_addr && info->broadcast.s_addr != INADDR_BROADCAST;
	}
	if (role == ROLE_EDGE) {
		if (!has_subnet || subnet.len >= 31)
			return false;
		route->dst.addr.v4.s_addr = subnet.addr.v4.s_addr | htonl(UINT32_MAX >> subnet.len);
		return true;
	}
	/* All of a subnet on the loopback is local. */
	const bool is_loopback = info->ifindex == FIB_LOOPBACK;
	route->dst = subnet;
	route->metric = info->metric;
	route->type = is_loopback ? FIB_TYPE_LOCAL : FIB_TYPE_UNICAST;
	route->table = is_loopback ? FIB_RT_LOCAL : FIB_RT_MAIN;
	return has_subnet && !(info->flags & FIB_IFADDR_NO_PREFIX_ROUTE);
}

static bool describe6(const struct fib_ifaddr *info, uint32_t flags, enum role role,
		      struct fib_rt *route)
{
	const struct fib_prefix subnet = subnet_of(info);
	if (role == ROLE_LOCAL) {
		route->type = FIB_TYPE_LOCAL;
		return true;
	}
	if (role == ROLE_EDGE) {
		route->type = FIB_TYPE_ANYCAST;
		route->dst = address_of(&subnet);
		return (flags & FIB_LINK_FORWARDING6) && subnet.len < 127 &&
		       !address_is_zero(&subnet);
	}
	if (!(flags & FIB_LINK_UP))
		return false;
	route->type = FIB_TYPE_UNICAST;
	route->table = FIB_RT_MAIN;
	route->metric = info->metric ? info->metric : IPV6_CONNECTED_METRIC;
	route->dst = role == ROLE_EXTRA ? address_of(&info->peer) : subnet;
	if (role == ROLE_EXTRA)
		return info->peer.family;
	return !(info->flags & FIB_IFADDR_NO_PREFIX_ROUTE) &&
	       !IN6_IS_ADDR_LOOPBACK(&subnet.addr.v6);
}

/* Return: whether the address brings a route in @role while its link has @flags. */
static bool describe(const struct link *link, const struct fib_ifaddr *info, uint32_t flags,
		     enum role role, struct brought *out)
{
	out->path = (struct fib_path){.ifindex = info->ifindex};
	out->route = (struct fib_rt){.dst = address_of(&info->local),
				     .table = FIB_RT_LOCAL,
				     .protocol = PROTOCOL_KERNEL,
				     .paths = &out->path,
				     .path_count = 1};
	return info->local.family == AF_INET ? describe4(link, info, flags, role, &out->route)
					     : describe6(info, flags, role, &out->route);
}

static void unbring(struct fib_router *router, const struct link *link, struct ifaddr *address,
		    uint32_t flags)
{
	struct brought brought;
	for (enum role role = ROLES; role-- > 0;)
		if ((address->added_routes >> role & 1) &&
		    describe(link, &address->info, flags, role, &brought))
			fib__route_change(router, FIB_VERB_DELETE, &brought.route, true);
}

/* Add the routes that an address brings, noting which were not there yet. */
static int bring(struct fib_router *router, const struct link *link, struct ifaddr *address,
		 uint32_t flags, unsigned int roles)
{
	struct brought brought;
	address->added_routes = 0;
	for (enum role role = 0; role < ROLES && !is_mirror(router); role++) {
		if (!(roles >> role & 1) || !describe(link, &address->info, flags, role, &brought))
			continue;
		const int error = fib__route_change(router, FIB_VERB_APPEND, &brought.route, true);
		if (!error)
			address->added_routes |= (uint8_t)(1 << role);
		else if (error != -EEXIST)
			return error;
	}
	return 0;
}

int fib__ifaddrs_prepare(struct fib_router *router, struct link *link, uint32_t flags)
{
	const uint32_t gained = flags & ~link->flags;
	if (!(gained & (FIB_LINK_UP | FIB_LINK_FORWARDING6)))
		return 0;
	for (struct ifaddr *at = link->addresses; at; at = at->next) {
		unsigned int roles = at->info.local.family == AF_INET6 ? 1U << ROLE_EDGE : 0;
		if (gained & FIB_LINK_UP)
			roles = ALL_ROLES;
		const int error = bring(router, link, at, flags, roles);
		if (!error)
			continue;
		for (struct ifaddr *done = link->addresses; done != at->next; done = done->next)
			unbring(router, link, done, flags);
		return error;
	}
	return 0;
}

/* A link that goes down loses its routes by their hops, so this concerns forwarding alone. */
void fib__ifaddrs_settle(struct fib_router *router, struct link *link, uint32_t old_flags)
{
	if (is_mirror(router) || !(old_flags & ~link->flags & FIB_LINK_FORWARDING6))
		return;
	for (struct ifaddr *at = link->addresses; at; at = at->next) {
		at->added_routes = at->info.local.family == AF_INET6 ? 1U << ROLE_EDGE : 0;
		unbring(router, link, at, old_flags);
	}
}

/* Whether one of the link's addresses brings @route too. */
static bool is_still_brought(const struct link *link, const struct fib_rt *route)
{
	struct brought other;
	for (const struct ifaddr *at = link->addresses; at; at = at->next) {
		if (at->info.local.family != route->dst.family)
			continue;
		for (enum role role = 0; role < ROLES; role++)
			if (describe(link, &at->info, link->flags, role, &other) &&
			    other.route.type == route->type &&
			    prefix_equal(&other.route.dst, &route->dst) &&
			    address_equal(&other.route.source, &route->source))
				return true;
	}
	return false;
}

int fib__ifaddr_bring(struct fib_router *router, const struct link *link, struct ifaddr *address)
{
	return bring(router, link, address, link->flags, ALL_ROLES);
}

void fib__ifaddr_undo(struct fib_router *router, const struct link *link, struct ifaddr *address)
{
	unbring(router, link, address, link->flags);
}

void fib__ifaddr_withdraw(struct fib_router *router, const struct link *link,
			  const struct fib_ifaddr *info)
{
	struct brought brought;
	for (enum role role = 0; role < ROLES && !is_mirror(router); role++)
		if (describe(link, info, link->flags, role, &brought) &&
		    !is_still_brought(link, &brought.route))
			fib__route_change(router, FIB_VERB_DELETE, &brought.route, true);
}
