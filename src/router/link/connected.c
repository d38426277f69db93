/* SPDX-License-Identifier: MIT */
/*
 * Several addresses can bring one route. Each has a claim in its link's treap for every route that
 * it would bring if the link were up and forwarding, and the route goes with the last claim.
 */
#include "router/link/connected.h"

#include "router/route/request.h"
#include "router/route/verbs.h"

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

struct brought_routes {
	struct treap_node claims[ROLES];
	struct fib_prefix source; /* IPv4: the primary address of the subnet */
	uint8_t claimed;	  /* a bit for each role */
	uint8_t added;		  /* a bit for each route that the change under way has added */
};

struct brought_route {
	struct fib_rt route;
	struct fib_path path;
};

static bool describe4(const struct fib_ifaddr *info, uint32_t flags, enum role role,
		      struct fib_rt *route)
{
	const struct fib_prefix subnet = fib__subnet_of(info);
	const bool has_subnet = !(info->flags & FIB_IFADDR_SECONDARY) &&
				ntohl(subnet.addr.v4.s_addr) >> 24 != 0 &&
				(subnet.len < 32 || !address_equal(&subnet, &info->local));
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
	const struct fib_prefix subnet = fib__subnet_of(info);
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
static bool describe(const struct link_address *address, uint32_t flags, enum role role,
		     struct brought_route *out)
{
	const struct fib_ifaddr *info = &address->info;
	out->path = (struct fib_path){.ifindex = info->ifindex};
	out->route = (struct fib_rt){.dst = address_of(&info->local),
				     .source = address->routes->source,
				     .table = FIB_RT_LOCAL,
				     .protocol = PROTOCOL_KERNEL,
				     .paths = &out->path,
				     .path_count = 1};
	return info->local.family == AF_INET ? describe4(info, flags, role, &out->route)
					     : describe6(info, flags, role, &out->route);
}

static int add_route(struct fib_router *router, const struct fib_rt *route)
{
	struct route_request request;
	struct route_change change;
	int error = fib__request_open(router, route, &request);
	if (!error)
		error = fib__request_bind(router, &request);
	if (!error) {
		request.attrs.of_address = true;
		fib__change_open(&change, router, &request.prefix, false);
		error = fib__route_add(&change, FIB_VERB_APPEND, &request.attrs);
	}
	return fib__request_close(router, &request, error);
}

/* Add the routes of @roles, noting which were not there yet. */
static int add_routes(struct fib_router *router, const struct link_address *address, uint32_t flags,
		      unsigned int roles)
{
	struct brought_route brought;
	address->routes->added = 0;
	for (enum role role = 0; role < ROLES; role++) {
		if (!(roles >> role & 1) || !describe(address, flags, role, &brought))
			continue;
		const int error = add_route(router, &brought.route);
		if (!error)
			address->routes->added |= (uint8_t)(1 << role);
		else if (error != -EEXIST)
			return error;
	}
	return 0;
}

static void remove_routes(struct fib_router *router, const struct link_address *address,
			  uint32_t flags, unsigned int roles)
{
	struct brought_route brought;
	for (enum role role = 0; role < ROLES; role++)
		if ((roles >> role & 1) && describe(address, flags, role, &brought))
			fib__route_delete(router, &brought.route, false);
}

static struct treap *claims_of(struct link *link, const struct link_address *address)
{
	return &link->brought_routes[address->info.local.family == AF_INET6];
}

static void claim(struct link *link, const struct link_address *address)
{
	struct brought_routes *routes = address->routes;
	struct brought_route brought;
	for (enum role role = 0; role < ROLES; role++) {
		if (!describe(address, FIB_LINK_UP | FIB_LINK_FORWARDING6, role, &brought))
			continue;
		const struct fib_rt *route = &brought.route;
		const uint64_t rest = (uint64_t)route->source.addr.v4.s_addr << 32 |
				      (uint64_t)route->type << 8 | route->dst.len;
		fib__treap_insert(claims_of(link, address), &routes->claims[role],
				  address_key(&route->dst, rest));
		routes->claimed |= (uint8_t)(1 << role);
	}
}

/* Return: a bit for each role whose route is left without a claim. */
static unsigned int drop_claims(struct link *link, const struct link_address *address)
{
	struct treap *claims = claims_of(link, address);
	unsigned int unclaimed = 0;
	for (enum role role = 0; role < ROLES; role++) {
		const struct treap_node *node = &address->routes->claims[role];
		if (!(address->routes->claimed >> role & 1))
			continue;
		fib__treap_remove(claims, node);
		if (!fib__treap_within(claims, node->key, node->key))
			unclaimed |= 1U << role;
	}
	address->routes->claimed = 0;
	return unclaimed;
}

void fib__connected_free(struct fib_router *router, struct link *link, struct link_address *address)
{
	if (!address->routes)
		return;
	drop_claims(link, address);
	free_object(router, address->routes, sizeof(*address->routes));
	address->routes = NULL;
}

void fib__connected_undo(struct fib_router *router, struct link *link, struct link_address *address)
{
	if (address->routes)
		remove_routes(router, address, link->flags, address->routes->added);
	fib__connected_free(router, link, address);
}

void fib__connected_remove(struct fib_router *router, struct link *link,
			   struct link_address *address)
{
	if (address->routes)
		remove_routes(router, address, link->flags, drop_claims(link, address));
	fib__connected_free(router, link, address);
}

static struct fib_prefix primary_of(const struct link *link, const struct fib_ifaddr *info)
{
	if (info->local.family == AF_INET6)
		return address_from(0, NULL);
	const struct fib_prefix subnet = fib__subnet_of(info);
	if (info->flags & FIB_IFADDR_SECONDARY)
		info = &fib__addresses_in_subnet(link, &subnet, NULL)->info;
	return address_of(&info->local);
}

int fib__connected_add(struct fib_router *router, struct link *link, struct link_address *address)
{
	address->routes = new_object(router, sizeof(*address->routes));
	if (!address->routes)
		return -ENOMEM;
	*address->routes = (struct brought_routes){.source = primary_of(link, &address->info)};
	claim(link, address);
	const int error = add_routes(router, address, link->flags, ALL_ROLES);
	if (error)
		fib__connected_undo(router, link, address);
	return error;
}

/* The roles that depend on forwarding. */
static unsigned int anycast_roles(const struct link_address *address)
{
	return address->info.local.family == AF_INET6 ? 1U << ROLE_EDGE : 0;
}

static void undo_through(struct fib_router *router, struct link *link, uint32_t flags,
			 const struct link_address *last)
{
	const struct link_address *address;
	cds_list_for_each_entry (address, &link->addresses, on_link) {
		if (address->routes)
			remove_routes(router, address, flags, address->routes->added);
		if (address == last)
			return;
	}
}

int fib__connected_prepare(struct fib_router *router, struct link *link, uint32_t flags)
{
	const uint32_t gained = flags & ~link->flags;
	const struct link_address *address;
	if (!(gained & (FIB_LINK_UP | FIB_LINK_FORWARDING6)))
		return 0;
	cds_list_for_each_entry (address, &link->addresses, on_link) {
		const unsigned int roles =
			gained & FIB_LINK_UP ? ALL_ROLES : anycast_roles(address);
		const int error = address->routes ? add_routes(router, address, flags, roles) : 0;
		if (error) {
			undo_through(router, link, flags, address);
			return error;
		}
	}
	return 0;
}

/* A link that goes down loses its routes with their paths, so this concerns forwarding alone. */
void fib__connected_settle(struct fib_router *router, struct link *link, uint32_t old_flags)
{
	const struct link_address *address;
	if (!(old_flags & ~link->flags & FIB_LINK_FORWARDING6))
		return;
	cds_list_for_each_entry (address, &link->addresses, on_link)
		if (address->routes)
			remove_routes(router, address, old_flags, anycast_roles(address));
}
