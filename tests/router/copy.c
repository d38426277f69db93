/* SPDX-License-Identifier: MIT */
/* Resynchronising a mirror with another router, as a feed does from the kernel's dumps. */
#include "router/copy.h"

struct link_copy {
	struct fib_router *mirror;
	const struct fib_router *source;
	bool takes_members; /* which come after their VRFs */
};

static int copy_link(void *ctx, const struct fib_link *link)
{
	const struct link_copy *copy = ctx;
	struct fib_link_config config;
	const int error = fib_router_get_link_config(copy->source, link->ifindex, &config);
	return error || !config.vrf == copy->takes_members
		       ? error
		       : fib_router_configure_link(copy->mirror, link, &config);
}

static int copy_address(void *mirror, const struct fib_ifaddr *address)
{
	return fib_router_add_address(mirror, address);
}

static int copy_single(void *mirror, const struct fib_nexthop *nexthop)
{
	return nexthop->kind == FIB_NEXTHOP_GROUP ? 0 : fib_router_add_nexthop(mirror, nexthop);
}

static int copy_group(void *mirror, const struct fib_nexthop *nexthop)
{
	return nexthop->kind == FIB_NEXTHOP_GROUP ? fib_router_add_nexthop(mirror, nexthop) : 0;
}

static int copy_route(void *mirror, const struct fib_rt *route)
{
	return fib_router_route(mirror, FIB_VERB_APPEND, route);
}

static int copy_policy(void *mirror, const struct fib_policy *policy)
{
	return fib_router_add_policy(mirror, policy);
}

int copy_router(struct fib_router *mirror, const struct fib_router *source)
{
	fib_router_mark_stale(mirror, FIB_KIND_ALL);
	int error =
		fib_router_each_link(source, copy_link, &(struct link_copy){mirror, source, false});
	if (!error)
		error = fib_router_each_link(source, copy_link,
					     &(struct link_copy){mirror, source, true});
	if (!error)
		error = fib_router_each_address(source, 0, copy_address, mirror);
	if (!error)
		error = fib_router_each_nexthop(source, 0, copy_single, mirror);
	if (!error)
		error = fib_router_each_nexthop(source, 0, copy_group, mirror);
	if (!error)
		error = fib_router_each_route(source, 0, 0, copy_route, mirror);
	if (!error)
		error = fib_router_each_policy(source, 0, copy_policy, mirror);
	fib_router_sweep(mirror, FIB_KIND_ALL);
	return error;
}
