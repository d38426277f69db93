/* SPDX-License-Identifier: MIT */
/* Gateways are looked up as flows are, but under the writers' lock. */
#include "router/check/gateway.h"

#include "router/lookup/resolve.h"
#include "router/registry/addresses.h"

static struct fib_flow flow_to(const struct fib_prefix *address, uint32_t oif)
{
	return (struct fib_flow){
		.family = address->family, .dst.v6 = address_of(address).addr.v6, .oif = oif};
}

/* What an IPv4 address is to this host, as the table @id has it. */
static enum fib_type ipv4_type(const struct fib_router *router, const struct fib_prefix *address,
			       uint32_t id)
{
	const uint32_t host = ntohl(address->addr.v4.s_addr);
	if (host >> 24 == 0 || host == INADDR_BROADCAST)
		return FIB_TYPE_BROADCAST;
	if (IN_MULTICAST(host))
		return FIB_TYPE_MULTICAST;
	const struct fib_flow flow = flow_to(address, 0);
	const struct flow_query query = {.router = router, .flow = &flow};
	struct resolution answer;
	if (!fib__consult(&query, table_find(router, AF_INET, id), &answer) || answer.error)
		return FIB_TYPE_UNICAST;
	return answer.type;
}

static bool is_own6(const struct fib_router *router, const struct fib_prefix *address,
		    uint32_t ifindex)
{
	const struct link *link = link_find(router, ifindex);
	return link && fib__addresses_is_own6(router, link, address);
}

bool fib__is_own_address(const struct fib_router *router, const struct fib_prefix *source,
			 uint32_t table, uint32_t ifindex)
{
	if (source->family == AF_INET6)
		return is_own6(router, source, ifindex);
	return ipv4_type(router, source, FIB_RT_LOCAL) == FIB_TYPE_LOCAL ||
	       (table != FIB_RT_MAIN && ipv4_type(router, source, table) == FIB_TYPE_LOCAL);
}

static int check_link(const struct fib_router *router, uint32_t ifindex)
{
	const struct link *link = link_find(router, ifindex);
	if (!link)
		return -ENODEV;
	return link->flags & FIB_LINK_UP ? 0 : -ENETDOWN;
}

static int check_link6(const struct fib_router *router, uint32_t ifindex)
{
	const struct link *link = link_find(router, ifindex);
	return link && (link->flags & FIB_LINK_NO_IPV6) ? -EACCES : check_link(router, ifindex);
}

static int check_gateway4(const struct fib_router *router, const struct path_use *use,
			  struct fib_path *path)
{
	if (path->flags & FIB_PATH_ONLINK) {
		const int error =
			use->scope >= FIB_RT_LINK ? -EINVAL : check_link(router, path->ifindex);
		if (error)
			return error;
		const uint32_t table =
			vrf_table_or(link_find(router, path->ifindex)->vrf, FIB_RT_LOCAL);
		return ipv4_type(router, &path->gateway, table) == FIB_TYPE_UNICAST ? 0 : -EINVAL;
	}
	const struct fib_flow flow = flow_to(&path->gateway, path->ifindex);
	const struct flow_query query = {.router = router,
					 .flow = &flow,
					 .for_gateway = true,
					 .min_scope = (uint8_t)MAX(use->scope + 1, FIB_RT_LINK)};
	struct resolution answer;
	const struct router_table *own =
		use->table == FIB_RT_MAIN ? NULL : table_find(router, AF_INET, use->table);
	if ((!fib__consult(&query, own, &answer) || answer.error) && fib__resolve(&query, &answer))
		return answer.error;
	if (answer.type != FIB_TYPE_UNICAST && answer.type != FIB_TYPE_LOCAL)
		return -EINVAL;
	if (answer.attrs->scope == FIB_RT_HOST)
		path->flags |= FIB_PATH_OWN_GATEWAY;
	path->ifindex = answer.adjacency->spec.ifindex;
	/* The route to an own address stays while its link is down. */
	return check_link(router, path->ifindex);
}

static bool is_direct(const struct resolution *answer, uint32_t ifindex)
{
	return !answer->error && !answer->adjacency->spec.gateway.family &&
	       (!ifindex || answer->adjacency->spec.ifindex == ifindex);
}

static int find_neighbour6(const struct fib_router *router, const struct path_use *use,
			   struct fib_path *path)
{
	struct fib_flow flow = flow_to(&path->gateway, path->ifindex);
	struct flow_query query = {.router = router, .flow = &flow, .for_gateway = true};
	struct resolution answer;
	const struct router_table *own = table_find(router, AF_INET6, use->table);
	if (!(fib__consult(&query, own, &answer) && is_direct(&answer, path->ifindex))) {
		/* The rules see no input link, not even "lo", and as in Linux suppress nothing. */
		flow.iif = UINT32_MAX;
		query.for_gateway = false;
		query.is_unsuppressed = true;
		fib__resolve(&query, &answer);
		if (!is_direct(&answer, path->ifindex))
			return -EHOSTUNREACH;
	}
	path->ifindex = answer.adjacency->spec.ifindex;
	return 0;
}

static int check_gateway6(const struct fib_router *router, const struct path_use *use,
			  struct fib_path *path)
{
	const struct in6_addr *gateway = &path->gateway.addr.v6;
	const bool link_local = IN6_IS_ADDR_LINKLOCAL(gateway);
	int error = 0;
	if (path->ifindex && !link_find(router, path->ifindex))
		return -ENODEV;
	if (path->flags & FIB_PATH_ONLINK)
		error = check_link(router, path->ifindex);
	if (error)
		return error;
	if (IN6_IS_ADDR_MULTICAST(gateway) || IN6_IS_ADDR_UNSPECIFIED(gateway) ||
	    is_own6(router, &path->gateway, path->ifindex))
		return -EINVAL;
	if (!link_local && !(path->flags & FIB_PATH_ONLINK))
		error = find_neighbour6(router, use, path);
	if (error)
		return error;
	if (path->ifindex <= FIB_LOOPBACK || is_own6(router, &path->gateway, path->ifindex))
		return -EINVAL;
	return check_link6(router, path->ifindex);
}

static int check_direct(const struct fib_router *router, const struct path_use *use,
			const struct fib_path *path)
{
	const bool onlink = path->flags & FIB_PATH_ONLINK;
	if (use->family == AF_INET && onlink && !use->to_host)
		return -EINVAL;
	if (use->family == AF_INET6)
		return check_link6(router, path->ifindex);
	const int error = check_link(router, path->ifindex);
	return error == -ENETDOWN && use->to_host ? 0 : error;
}

int fib__check_path(const struct fib_router *router, const struct path_use *use,
		    struct fib_path *path)
{
	path->flags &= FIB_PATH_ONLINK | FIB_PATH_MTU_UNLOCKED | PATH_HAS_ROUTE_MTU;
	if (!path->gateway.family)
		return check_direct(router, use, path);
	return path->gateway.family == AF_INET ? check_gateway4(router, use, path)
					       : check_gateway6(router, use, path);
}
