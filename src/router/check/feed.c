/* SPDX-License-Identifier: MIT */
/* The intake of a mirror: a route or an object needs only links and objects that exist. */
#include "router/check/intake.h"
#include "router/link/address.h"
#include "router/nexthop/object.h"
#include "router/registry/addresses.h"

/* @family is that of the route, or 0 for an object. */
static int check_path(const struct fib_router *router, uint8_t family, struct fib_path *path)
{
	const struct link *link = link_find(router, path->ifindex);
	if (!link)
		return -ENODEV;
	/* Linux does not say in a route's message that it took the gateway for its own. */
	if (path->gateway.family == AF_INET && !(path->flags & FIB_PATH_ONLINK) &&
	    fib__addresses_find_local(link, &path->gateway))
		path->flags |= FIB_PATH_OWN_GATEWAY;
	if (family == AF_INET6 && (link->flags & FIB_LINK_DORMANT) &&
	    !(path->flags & FIB_PATH_LINKDOWN))
		path->flags |= PATH_IGNORES_DORMANCY;
	return 0;
}

static int check_route(const struct fib_router *router, struct route_request *request)
{
	const uint32_t id = request->given->nexthop_id;
	int error = id && !object_find(router, id) ? -EINVAL : 0;
	request->inline_paths.is_report = true;
	for (size_t i = 0; i < request->inline_paths.count && !error; i++)
		error = check_path(router, request->attrs.family, &request->paths[i]);
	return error;
}

static int check_delete(const struct fib_router *router, const struct fib_rt *route)
{
	(void)router;
	(void)route;
	return 0;
}

static int check_object(const struct fib_router *router, struct fib_nexthop *spec)
{
	const int error = fib__object_normalise(router, spec);
	return error || spec->kind != FIB_NEXTHOP_PATH ? error : check_path(router, 0, &spec->path);
}

static bool suits_routes(const struct fib_router *router, const struct fib_nexthop *spec)
{
	(void)router;
	(void)spec;
	return true;
}

const struct intake fib__feed_intake = {
	.is_report = true,
	.check_route = check_route,
	.check_delete = check_delete,
	.check_object = check_object,
	.suits_routes = suits_routes,
	.add_address = fib__address_report,
	.replace_address = fib__address_report,
};
