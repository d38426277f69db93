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

/* All that decides which routes an address brings. */
struct route_origin {
	const struct fib_ifaddr *info;
	struct fib_prefix source;
	struct link_state link;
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
	const bool is_in_use = !(info->flags & FIB_IFADDR_TENTATIVE);
	if (role == ROLE_LOCAL) {
		route->type = FIB_TYPE_LOCAL;
		return is_in_use;
	}
	if (role == ROLE_EDGE) {
		route->type = FIB_TYPE_ANYCAST;
		route->dst = address_of(&subnet);
		return is_in_use && (flags & FIB_LINK_FORWARDING6) && subnet.len < 127 &&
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

/* Return: whether there is a route in @role. */
static bool describe(const struct route_origin *origin, enum role role, struct brought_route *out)
{
	const struct fib_ifaddr *info = origin->info;
	out->path = (struct fib_path){.ifindex = info->ifindex};
	out->route = (struct fib_rt){.dst = address_of(&info->local),
				     .source = origin->source,
				     .table = FIB_RT_LOCAL,
				     .protocol = PROTOCOL_KERNEL,
				     .paths = &out->path,
				     .path_count = 1};
	const bool exists = info->local.family == AF_INET
				    ? describe4(info, origin->link.flags, role, &out->route)
				    : describe6(info, origin->link.flags, role, &out->route);
	out->route.table = vrf_table_or(origin->link.vrf, out->route.table);
	return exists;
}

static struct link_state state_of(const struct link *link)
{
	return (struct link_state){link->flags, link->vrf};
}

static struct route_origin origin_of(const struct link_address *address, struct link_state state)
{
	return (struct route_origin){&address->info, address->routes->source, state};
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

/* @flags are those of each delete. */
static void remove_routes(struct fib_router *router, struct route_origin origin, unsigned int roles,
			  uint32_t flags)
{
	struct brought_route brought;
	for (enum role role = 0; role < ROLES; role++) {
		if (!(roles >> role & 1) || !describe(&origin, role, &brought))
			continue;
		brought.route.flags = flags;
		fib__route_delete(router, &brought.route, false);
	}
}

static void remove_added(struct fib_router *router, struct brought_routes *routes,
			 struct route_origin origin)
{
	remove_routes(router, origin, routes->added, FIB_RT_EXACT);
	routes->added = 0;
}

/* Add the routes of @roles, all or none, noting which were not there yet. */
static int add_routes(struct fib_router *router, struct brought_routes *routes,
		      struct route_origin origin, unsigned int roles)
{
	struct brought_route brought;
	routes->added = 0;
	for (enum role role = 0; role < ROLES; role++) {
		if (!(roles >> role & 1) || !describe(&origin, role, &brought))
			continue;
		const int error = add_route(router, &brought.route);
		if (!error) {
			routes->added |= (uint8_t)(1 << role);
		} else if (error != -EEXIST) {
			remove_added(router, routes, origin);
			return error;
		}
	}
	return 0;
}

static struct treap *claims_of(struct link *link, const struct link_address *address)
{
	return &link->brought_routes[address->info.local.family == AF_INET6];
}

static void claim(struct link *link, const struct link_address *address)
{
	struct brought_routes *routes = address->routes;
	const struct route_origin origin = origin_of(
		address, (struct link_state){.flags = FIB_LINK_UP | FIB_LINK_FORWARDING6});
	struct brought_route brought;
	for (enum role role = 0; role < ROLES; role++) {
		if (!describe(&origin, role, &brought))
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
		remove_added(router, address->routes, origin_of(address, state_of(link)));
	fib__connected_free(router, link, address);
}

void fib__connected_remove(struct fib_router *router, struct link *link,
			   struct link_address *address)
{
	if (address->routes)
		remove_routes(router, origin_of(address, state_of(link)),
			      drop_claims(link, address), 0);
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
	const int error =
		add_routes(router, address->routes, origin_of(address, state_of(link)), ALL_ROLES);
	if (error)
		fib__connected_free(router, link, address);
	return error;
}

/* Make @to, whose routes have been added, the address's origin, and remove those that it lacks. */
static void change_origin(struct fib_router *router, struct link *link,
			  struct link_address *address, struct route_origin to)
{
	const struct route_origin from = origin_of(address, to.link);
	const unsigned int unclaimed = drop_claims(link, address);
	unsigned int gone = 0;
	for (enum role role = 0; role < ROLES; role++) {
		struct brought_route old, now;
		if (!describe(&from, role, &old))
			continue;
		if (!describe(&to, role, &now) || !address_equal(&from.source, &to.source))
			gone |= unclaimed & 1U << role;
		else if (old.route.metric != now.route.metric)
			gone |= 1U << role;
	}
	remove_routes(router, from, gone, FIB_RT_EXACT);
	address->info = *to.info;
	address->routes->source = to.source;
	claim(link, address);
}

int fib__connected_change(struct fib_router *router, struct link *link,
			  struct link_address *address, const struct fib_ifaddr *info)
{
	const struct route_origin to = {info, address->routes->source, state_of(link)};
	/* A kept address of a link that is down has no local route, and gets none here. */
	const bool is_idle = info->local.family == AF_INET6 && !(link->flags & FIB_LINK_UP);
	const int error = add_routes(router, address->routes, to, is_idle ? 0 : ALL_ROLES);
	if (!error)
		change_origin(router, link, address, to);
	return error;
}

/* The origin of @address once @heir is the primary of its subnet. It points into @room. */
static struct route_origin promoted(const struct link *link, const struct link_address *address,
				    const struct link_address *heir, struct fib_ifaddr *room)
{
	*room = address->info;
	if (address == heir)
		room->flags &= ~(uint32_t)FIB_IFADDR_SECONDARY;
	return (struct route_origin){room, address_of(&heir->info.local), state_of(link)};
}

int fib__connected_promote(struct fib_router *router, struct link *link,
			   const struct link_address *primary)
{
	const struct fib_prefix subnet = fib__subnet_of(&primary->info);
	struct link_address *heir = fib__addresses_in_subnet(link, &subnet, primary), *end = heir;
	struct fib_ifaddr info;
	int error = 0;
	for (; end && !error; end = fib__addresses_in_subnet(link, &subnet, end))
		error = add_routes(router, end->routes, promoted(link, end, heir, &info),
				   ALL_ROLES);
	for (struct link_address *at = heir; at != end;
	     at = fib__addresses_in_subnet(link, &subnet, at)) {
		if (error)
			remove_added(router, at->routes, promoted(link, at, heir, &info));
		else
			change_origin(router, link, at, promoted(link, at, heir, &info));
	}
	/* As in Linux, the other subnets' addresses now come first as sources. */
	for (struct link_address *at = heir; at && !error;
	     at = fib__addresses_in_subnet(link, &subnet, at)) {
		cds_list_del(&at->on_link);
		cds_list_add_tail(&at->on_link, &link->addresses);
	}
	return error;
}

/* The roles that depend on forwarding. */
static unsigned int anycast_roles(const struct link_address *address)
{
	return address->info.local.family == AF_INET6 ? 1U << ROLE_EDGE : 0;
}

/* The roles in which @address may gain a route when @link gets into @state. */
static unsigned int gained_roles(const struct link *link, const struct link_address *address,
				 struct link_state state)
{
	if (state.vrf == link->vrf)
		return state.flags & ~link->flags & FIB_LINK_UP ? ALL_ROLES
								: anycast_roles(address);
	return (state.flags & FIB_LINK_UP) &&
			       fib__address_outlasts_down(&address->info, state.flags)
		       ? ALL_ROLES
		       : 0;
}

static bool may_gain_routes(const struct link *link, struct link_state state)
{
	return state.vrf != link->vrf ||
	       (state.flags & ~link->flags & (FIB_LINK_UP | FIB_LINK_FORWARDING6));
}

/* @end may be NULL. */
static void cancel_until(struct fib_router *router, const struct link *link,
			 struct link_state state, const struct link_address *end)
{
	const struct link_address *address;
	cds_list_for_each_entry (address, &link->addresses, on_link) {
		if (address == end)
			return;
		if (address->routes)
			remove_added(router, address->routes, origin_of(address, state));
	}
}

int fib__connected_prepare(struct fib_router *router, const struct link *link,
			   struct link_state state)
{
	const struct link_address *address;
	if (!may_gain_routes(link, state))
		return 0;
	cds_list_for_each_entry (address, &link->addresses, on_link) {
		if (!address->routes)
			continue;
		const int error = add_routes(router, address->routes, origin_of(address, state),
					     gained_roles(link, address, state));
		if (error) {
			cancel_until(router, link, state, address);
			return error;
		}
	}
	return 0;
}

void fib__connected_cancel(struct fib_router *router, const struct link *link,
			   struct link_state state)
{
	if (may_gain_routes(link, state))
		cancel_until(router, link, state, NULL);
}

/* A link that goes down loses its routes with their paths, so this concerns forwarding alone. */
void fib__connected_settle(struct fib_router *router, const struct link *link, uint32_t old_flags)
{
	const struct link_state old = {old_flags, link->vrf};
	const struct link_address *address;
	if (!(old_flags & ~link->flags & FIB_LINK_FORWARDING6))
		return;
	cds_list_for_each_entry (address, &link->addresses, on_link)
		if (address->routes)
			remove_routes(router, origin_of(address, old), anycast_roles(address), 0);
}
