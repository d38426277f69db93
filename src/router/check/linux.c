/* SPDX-License-Identifier: MIT */
/* The intake of a router that is its own master: it refuses what Linux refuses. */
#include "router/check/gateway.h"
#include "router/check/intake.h"
#include "router/link/address.h"
#include "router/nexthop/object.h"
#include "router/route/match.h"

#define IPV6_DEFAULT_METRIC 1024

static int check_use_of_object(const struct fib_router *router, const struct route_request *request)
{
	const struct fib_rt *route = request->given;
	const struct nexthop *object = object_find(router, route->nexthop_id);
	if (!object || route->path_count || route->src.len)
		return -EINVAL;
	for (size_t i = 0; i < object->paths->count; i++) {
		const struct adjacency *adjacency = object->paths->at[i].adjacency;
		if (adjacency && request->attrs.family == AF_INET6 &&
		    adjacency->owner->family == AF_INET)
			return -EINVAL;
		if (adjacency && request->attrs.scope == FIB_RT_HOST &&
		    (adjacency->spec.gateway.family || object->kind == FIB_NEXTHOP_GROUP))
			return -EINVAL;
	}
	return 0;
}

static int check_paths(const struct fib_router *router, const struct route_request *request)
{
	const struct route_attrs *attrs = &request->attrs;
	const struct path_use use = {attrs->family, attrs->scope, attrs->table,
				     request->inline_paths.to_host};
	const size_t count = request->inline_paths.count;
	const bool is_ipv6_set = attrs->family == AF_INET6 && count > 1;
	struct fib_path *paths = request->paths;
	for (size_t i = 0; i < count; i++) {
		if (is_ipv6_set && !paths[i].gateway.family)
			return -EINVAL;
		const int error = fib__check_path(router, &use, &paths[i]);
		if (error)
			return error;
		if (attrs->family == AF_INET6 &&
		    (link_find(router, paths[i].ifindex)->flags & FIB_LINK_DORMANT))
			paths[i].flags |= PATH_IGNORES_DORMANCY;
		for (size_t j = 0; j < i && is_ipv6_set; j++)
			if (fib__path_agrees(&paths[i], &paths[j], true))
				return -EEXIST;
	}
	return 0;
}

static int check_nexthop(const struct fib_router *router, const struct route_request *request)
{
	const struct fib_rt *route = request->given;
	if (route->nexthop_id)
		return check_use_of_object(router, request);
	if (!is_reject(route->type) || !route->path_count)
		return check_paths(router, request);
	/* IPv6 ignores the path of a route that rejects, if its link exists. */
	if (request->attrs.family == AF_INET)
		return -EINVAL;
	return route->paths[0].ifindex && !link_find(router, route->paths[0].ifindex) ? -ENODEV : 0;
}

static uint32_t first_link(const struct fib_router *router, const struct route_request *request)
{
	if (request->given->nexthop_id)
		return fib__nexthop_first(object_find(router, request->given->nexthop_id))->ifindex;
	return request->inline_paths.count ? request->paths[0].ifindex : FIB_LOOPBACK;
}

static int check_source(const struct fib_router *router, const struct route_request *request)
{
	const struct fib_rt *route = request->given;
	const bool is_ipv4 = request->attrs.family == AF_INET;
	if (!route->source.family || (is_ipv4 && is_reject(route->type)) ||
	    (is_ipv4 && route->type == FIB_TYPE_LOCAL &&
	     address_equal(&route->source, &route->dst)))
		return 0;
	return fib__is_own_address(router, &route->source, request->attrs.table,
				   first_link(router, request))
		       ? 0
		       : -EINVAL;
}

static int check_route(const struct fib_router *router, struct route_request *request)
{
	if (request->attrs.family == AF_INET6 && !request->attrs.metric)
		request->attrs.metric = IPV6_DEFAULT_METRIC;
	const int error = check_nexthop(router, request);
	return error ? error : check_source(router, request);
}

static int check_delete(const struct fib_router *router, const struct fib_rt *route)
{
	return route->nexthop_id && !object_find(router, route->nexthop_id) ? -EINVAL : 0;
}

static int check_object(const struct fib_router *router, struct fib_nexthop *spec)
{
	if (spec->kind == FIB_NEXTHOP_BLACKHOLE && spec->path.ifindex)
		return -EINVAL;
	const int error = fib__object_normalise(router, spec);
	if (error || spec->kind == FIB_NEXTHOP_GROUP || spec->kind == FIB_NEXTHOP_UNSUPPORTED)
		return error;
	const struct link *link = link_find(router, spec->path.ifindex);
	if (link && !(link->flags & FIB_LINK_CARRIER))
		return -ENETDOWN;
	const struct path_use use = {.family = spec->family,
				     .table = vrf_table_or(link ? link->vrf : NULL, 0)};
	return fib__check_path(router, &use, &spec->path);
}

static bool is_ipv4(const struct fib_router *router, const struct fib_nexthop *spec)
{
	if (spec->kind != FIB_NEXTHOP_GROUP)
		return spec->family == AF_INET;
	for (size_t i = 0; i < spec->member_count; i++)
		if (object_find(router, spec->members[i].id)->family == AF_INET)
			return true;
	return false;
}

/* Whether @spec suits the routes of @user: the object that it replaces, or a group of it. */
static bool suits_routes_of(const struct fib_router *router, const struct nexthop *user,
			    const struct fib_nexthop *spec)
{
	const bool refuses_ipv6 = is_ipv4(router, spec);
	const bool refuses_host = user->kind == FIB_NEXTHOP_GROUP || spec->path.gateway.family;
	return !((refuses_ipv6 && user->ipv6_users) || (refuses_host && user->host_users));
}

static bool suits_routes(const struct fib_router *router, const struct fib_nexthop *spec)
{
	const struct nexthop *old = object_find(router, spec->id);
	const struct nexthop_path *path;
	if (!old)
		return true;
	if (old->kind == FIB_NEXTHOP_GROUP)
		return (old->stale || old->paths->bucket_count == spec->bucket_count) &&
		       suits_routes_of(router, old, spec);
	cds_list_for_each_entry (path, &object_adjacency(old)->paths, in_adjacency)
		if (!suits_routes_of(router, path->nexthop, spec))
			return false;
	return true;
}

const struct intake fib__linux_intake = {
	.check_route = check_route,
	.check_delete = check_delete,
	.check_object = check_object,
	.suits_routes = suits_routes,
	.add_address = fib__address_add,
	.replace_address = fib__address_replace,
};
