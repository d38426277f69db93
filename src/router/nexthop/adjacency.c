/* SPDX-License-Identifier: MIT */
/* Making adjacencies, and changing them in place. */
#include "router/nexthop/adjacency.h"

#include "router/registry/addresses.h"

int fib__path_normalise(struct fib_path *path, uint8_t family)
{
	const uint8_t gateway_family = path->gateway.family;
	if ((gateway_family && gateway_family != family && gateway_family != AF_INET6) ||
	    (path->flags & ~(uint32_t)PATH_PUBLIC) ||
	    (path->source.family && !is_family(path->source.family)) ||
	    path->weight > FIB_MAX_WEIGHT || path->reserved)
		return -EINVAL;
	path->gateway = address_of(&path->gateway);
	path->source = address_of(&path->source);
	path->weight = path->weight ? path->weight : 1;
	if (gateway_family == AF_INET && !path->gateway.addr.v4.s_addr)
		path->gateway = address_from(0, NULL);
	if (path->gateway.family != AF_INET)
		path->flags &= ~(uint32_t)FIB_PATH_OWN_GATEWAY;
	return 0;
}

bool fib__adjacency_needs_carrier(const struct adjacency *adjacency)
{
	return adjacency->link->flags &
	       (adjacency->owner->family == AF_INET ? FIB_LINK_IGNORE_LINKDOWN4
						    : FIB_LINK_IGNORE_LINKDOWN6);
}

void fib__adjacency_follow_link(struct adjacency *adjacency, bool is_down)
{
	struct link *link = adjacency->link;
	const struct nexthop *owner = adjacency->owner;
	uint32_t state = 0;
	if (is_down)
		state = PATH_DOWN | FIB_PATH_DEAD | FIB_PATH_LINKDOWN;
	else if (link && !(link->flags & FIB_LINK_CARRIER) && !owner->to_host && !owner->id)
		state = FIB_PATH_LINKDOWN |
			(fib__adjacency_needs_carrier(adjacency) ? FIB_PATH_DEAD : 0);
	if (link && is_down)
		link->has_down_paths = true;
	PUBLISH(adjacency->state, state);
	PUBLISH(adjacency->mtu, adjacency->spec.mtu || !link ? adjacency->spec.mtu : link->mtu);
}

void fib__adjacency_follow_as_object(const struct fib_router *router, struct adjacency *adjacency)
{
	fib__adjacency_follow_link(adjacency, (router->flags & FIB_ROUTER_KEEP_NEXTHOPS) &&
						      adjacency->link &&
						      !(adjacency->link->flags & FIB_LINK_CARRIER));
}

static struct fib_decision decision_of(const struct nexthop *owner, const struct fib_path *spec)
{
	if (owner->kind == FIB_NEXTHOP_BLACKHOLE)
		return (struct fib_decision){.error = -EINVAL, .type = FIB_TYPE_BLACKHOLE};
	if (owner->kind == FIB_NEXTHOP_UNSUPPORTED)
		return (struct fib_decision){.error = -EOPNOTSUPP, .type = FIB_TYPE_UNSUPPORTED};
	const struct fib_prefix gateway =
		spec->flags & FIB_PATH_OWN_GATEWAY ? address_from(0, NULL) : spec->gateway;
	return (struct fib_decision){.gateway_family = gateway.family,
				     .source_family = spec->source.family,
				     .ifindex = spec->ifindex,
				     .nexthop_id = owner->id,
				     .user = spec->user,
				     .gateway.v6 = gateway.addr.v6,
				     .source.v6 = spec->source.addr.v6};
}

struct adjacency *fib__adjacency_new(struct fib_router *router, struct nexthop *owner,
				     const struct fib_path *spec)
{
	struct adjacency *adjacency = new_object(router, sizeof(*adjacency));
	if (!adjacency)
		return NULL;
	if (++router->last_serial == 0)
		router->last_serial++;
	/* A blackhole is shown on the loopback, but does not go down with it. */
	struct link *link =
		owner->kind == FIB_NEXTHOP_BLACKHOLE ? NULL : link_find(router, spec->ifindex);
	*adjacency = (struct adjacency){.decision = decision_of(owner, spec),
					.serial = router->last_serial,
					.spec = *spec,
					.link = link,
					.owner = owner};
	adjacency->spec.flags &= PATH_OPTIONS;
	CDS_INIT_LIST_HEAD(&adjacency->paths);
	if (!link)
		return adjacency;
	const bool is_multipath = owner->family == AF_INET && owner->paths->count > 1;
	cds_list_add(&adjacency->on_link,
		     &link->adjacencies[is_multipath ? ADJACENCIES_MULTIPATH : ADJACENCIES_PLAIN]);
	if (is_multipath)
		adjacency->own_address = fib__addresses_source_for(link, &spec->gateway);
	return adjacency;
}

static void release_adjacency(struct deferred *deferred)
{
	struct adjacency *adjacency = CONTAINER_OF(deferred, struct adjacency, release);
	struct fib_router *router = adjacency->router;
	router->opts.release(router->opts.release_ctx, adjacency->spec.user);
	free_object(router, adjacency, sizeof(*adjacency));
}

void fib__adjacency_retire(struct fib_router *router, struct adjacency *adjacency)
{
	if (adjacency->link)
		cds_list_del(&adjacency->on_link);
	if (adjacency->router && router->opts.release)
		fib__defer(&router->heap, &adjacency->release, release_adjacency);
	else
		retire_object(router, adjacency, sizeof(*adjacency));
}
