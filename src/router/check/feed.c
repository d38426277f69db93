/* SPDX-License-Identifier: MIT */
/* The intake of a mirror: a route or an object needs only links and objects that exist. */
#include "locals/locals.h"
#include "router/check/intake.h"
#include "router/link/address.h"
#include "router/nexthop/object.h"

static int check_path(const struct fib_router *router, struct fib_path *path)
{
	if (!link_find(router, path->ifindex))
		return -ENODEV;
	/* Linux does not say in a route's message that it took the gateway for its own. */
	if (path->gateway.family == AF_INET &&
	    fib__locals_has(router->locals, &path->gateway, path->ifindex))
		path->flags |= FIB_PATH_OWN_GATEWAY;
	return 0;
}

static int check_route(const struct fib_router *router, struct route_request *request)
{
	const uint32_t id = request->given->nexthop_id;
	int error = id && !fib__object_find(router, id) ? -EINVAL : 0;
	request->inline_paths.is_report = true;
	for (size_t i = 0; i < request->inline_paths.count && !error; i++)
		error = check_path(router, &request->paths[i]);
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
	return error || spec->kind != FIB_NEXTHOP_PATH ? error : check_path(router, &spec->path);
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
};
