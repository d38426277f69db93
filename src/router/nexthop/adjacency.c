/* SPDX-License-Identifier: MIT */
/* Making adjacencies, and changing them in place. */
#include "router/nexthop/adjacency.h"

#include "router/registry/addresses.h"
#include "router/registry/numbering.h"

_Static_assert(sizeof(struct adjacency) <= 288, "more would take the next size of object");

int fib__path_normalise(struct fib_path *path, uint8_t family)
{
	const uint8_t gateway_family = path->gateway.family;
	if ((gateway_family && gateway_family != family && gateway_family != AF_INET6) ||
	    (path->flags & ~(uint32_t)PATH_PUBLIC) ||
	    (path->source.family && !is_family(path->source.family)) ||
	    path->weight > FIB_MAX_WEIGHT || path->reserved || !encap_is_valid(&path->encap))
		return -EINVAL;
	if (!path->mtu)
		path->flags &= ~(uint32_t)FIB_PATH_MTU_UNLOCKED;
	path->gateway = address_of(&path->gateway);
	path->source = address_of(&path->source);
	path->weight = path->weight ? path->weight : 1;
	if (gateway_family == AF_INET && !path->gateway.addr.v4.s_addr)
		path->gateway = address_from(0, NULL);
	if (path->gateway.family != AF_INET)
		path->flags &= ~(uint32_t)FIB_PATH_OWN_GATEWAY;
	return 0;
}

bool fib__adjacency_is_of(const struct adjacency *adjacency, const struct fib_path *spec)
{
	const struct fib_path *own = &adjacency->spec;
	return own->ifindex == spec->ifindex && own->weight == spec->weight &&
	       own->mtu == spec->mtu && own->flags == (spec->flags & PATH_OPTIONS) &&
	       own->user == spec->user && own->realms == spec->realms &&
	       address_equal(&own->gateway, &spec->gateway) &&
	       address_equal(&own->source, &spec->source) && encap_equal(&own->encap, &spec->encap);
}

bool fib__adjacency_has_carrier(const struct adjacency *adjacency)
{
	const uint32_t flags = adjacency->link->flags;
	return (flags & FIB_LINK_CARRIER) &&
	       (!(flags & FIB_LINK_DORMANT) || adjacency->owner->family == AF_INET ||
		(adjacency->spec.flags & PATH_IGNORES_DORMANCY));
}

bool fib__adjacency_needs_carrier(const struct adjacency *adjacency)
{
	return adjacency->link->flags &
	       (adjacency->owner->family == AF_INET ? FIB_LINK_IGNORE_LINKDOWN4
						    : FIB_LINK_IGNORE_LINKDOWN6);
}

static void announce(const struct adjacency *adjacency)
{
	const struct fib_router_opts *opts = &adjacency->router->opts;
	const struct fib_decision *decision = &adjacency->decision;
	const struct fib_adjacency shown = {
		.gateway = address_from(decision->gateway_family, &decision->gateway),
		.ifindex = decision->ifindex,
		.mtu4 = adjacency->mtu[MTU_IPV4],
		.mtu6 = adjacency->mtu[MTU_IPV6_FORWARDED],
		.nexthop_id = decision->nexthop_id,
		.user = decision->user,
		.encap = decision->encap};
	if (opts->adjacency_changed && decision->adjacency)
		opts->adjacency_changed(opts->changed_ctx, decision->adjacency, &shown);
}

static void follow_mtu(struct adjacency *adjacency)
{
	const struct link *link = adjacency->link;
	const uint32_t own = adjacency->spec.mtu, mtu4 = link ? link->mtu : 0;
	const uint32_t mtu6 = link && link->mtu6 ? link->mtu6 : mtu4;
	const bool is_locked = own && !(adjacency->spec.flags & FIB_PATH_MTU_UNLOCKED);
	const uint32_t mtus[MTU_USES] = {[MTU_IPV4] = own ? own : mtu4,
					 [MTU_IPV6] = own ? own : mtu6,
					 [MTU_IPV6_FORWARDED] =
						 is_locked ? own : lower_mtu(own, mtu6)};
	if (adjacency->has_mtus && memcmp(adjacency->mtu, mtus, sizeof(mtus)) == 0)
		return;
	for (enum mtu_use use = 0; use < MTU_USES; use++)
		PUBLISH(adjacency->mtu[use], mtus[use]);
	adjacency->has_mtus = true;
	announce(adjacency);
}

void fib__adjacency_follow_link(struct adjacency *adjacency, bool is_down)
{
	struct link *link = adjacency->link;
	const struct nexthop *owner = adjacency->owner;
	uint32_t state = 0;
	if (is_down)
		state = PATH_DOWN | FIB_PATH_DEAD | FIB_PATH_LINKDOWN;
	else if (link && !fib__adjacency_has_carrier(adjacency) && !owner->to_host && !owner->id)
		state = FIB_PATH_LINKDOWN |
			(fib__adjacency_needs_carrier(adjacency) ? FIB_PATH_DEAD : 0);
	if (link && is_down)
		link->has_down_paths = true;
	PUBLISH(adjacency->state, state);
	follow_mtu(adjacency);
}

void fib__adjacency_follow_as_object(const struct fib_router *router, struct adjacency *adjacency)
{
	fib__adjacency_follow_link(adjacency, (router->flags & FIB_ROUTER_KEEP_NEXTHOPS) &&
						      adjacency->link &&
						      !(adjacency->link->flags & FIB_LINK_CARRIER));
}

static struct fib_decision decision_of(const struct fib_router *router,
				       const struct adjacency *adjacency)
{
	const struct nexthop *owner = adjacency->owner;
	const struct fib_path *spec = &adjacency->spec;
	if (owner->kind == FIB_NEXTHOP_BLACKHOLE)
		return (struct fib_decision){.error = -EINVAL, .type = FIB_TYPE_BLACKHOLE};
	if (owner->kind == FIB_NEXTHOP_UNSUPPORTED ||
	    (spec->encap.type && !(router->flags & FIB_ROUTER_ENCAP)))
		return (struct fib_decision){.error = -EOPNOTSUPP, .type = FIB_TYPE_UNSUPPORTED};
	const struct fib_prefix gateway =
		spec->flags & FIB_PATH_OWN_GATEWAY ? address_from(0, NULL) : spec->gateway;
	const bool to_vrf = adjacency->link && link_is_vrf(adjacency->link) && !owner->to_host;
	return (struct fib_decision){.gateway_family = gateway.family,
				     .source_family = spec->source.family,
				     .ifindex = spec->ifindex,
				     .nexthop_id = owner->id,
				     .user = spec->user,
				     .gateway.v6 = gateway.addr.v6,
				     .source.v6 = spec->source.addr.v6,
				     .encap = spec->encap.type ? &spec->encap : NULL,
				     .flags = to_vrf ? FIB_DECISION_TO_VRF : 0};
}

static void attach_word(struct fib_router *router, struct adjacency *adjacency)
{
	struct fib_path shown = adjacency->spec;
	shown.flags &= PATH_PUBLIC;
	adjacency->decision.user =
		router->opts.attach(router->opts.release_ctx, &shown, adjacency->owner->id);
	adjacency->is_attached = adjacency->is_released = true;
}

static size_t size_for(const struct fib_path *spec)
{
	return sizeof(struct adjacency) + spec->encap.size;
}

/* Only one that a packet can end at has an index. Return: 0, -ENOMEM or -ENOSPC. */
static int take_index(struct fib_router *router, struct adjacency *adjacency)
{
	struct fib_decision *decision = &adjacency->decision;
	if (decision->error || (decision->flags & FIB_DECISION_TO_VRF))
		return 0;
	const int error = fib__number_reserve(router, &router->adjacencies,
					      router->opts.adjacency_limit - FIB_FIRST_ADJACENCY);
	if (!error)
		decision->adjacency =
			FIB_FIRST_ADJACENCY + fib__number_take(&router->adjacencies, adjacency);
	return error;
}

static void list_on_link(struct adjacency *adjacency)
{
	struct link *link = adjacency->link;
	const bool is_multipath =
		adjacency->owner->family == AF_INET && adjacency->owner->paths->count > 1;
	cds_list_add(&adjacency->on_link,
		     &link->adjacencies[is_multipath ? ADJACENCIES_MULTIPATH : ADJACENCIES_PLAIN]);
	if (is_multipath)
		adjacency->own_address = fib__addresses_source_for(link, &adjacency->spec.gateway);
}

int fib__adjacency_new(struct fib_router *router, struct nexthop *owner,
		       const struct fib_path *spec, struct adjacency **out)
{
	struct adjacency *adjacency = new_object(router, size_for(spec));
	if (!adjacency)
		return -ENOMEM;
	if (++router->last_serial == 0)
		router->last_serial++;
	/* A blackhole is shown on the loopback, but does not go down with it. */
	struct link *link =
		owner->kind == FIB_NEXTHOP_BLACKHOLE ? NULL : link_find(router, spec->ifindex);
	*adjacency = (struct adjacency){.serial = router->last_serial,
					.spec = *spec,
					.link = link,
					.owner = owner,
					.router = router};
	adjacency->spec.flags &= PATH_OPTIONS;
	adjacency->spec.encap.data =
		spec->encap.size ? memcpy(adjacency->encap_data, spec->encap.data, spec->encap.size)
				 : NULL;
	adjacency->decision = decision_of(router, adjacency);
	const int error = take_index(router, adjacency);
	if (error) {
		free_object(router, adjacency, size_for(spec));
		return error;
	}
	router->unsupported_count += adjacency->decision.error == -EOPNOTSUPP;
	if (router->opts.attach && !spec->user && !adjacency->decision.error)
		attach_word(router, adjacency);
	CDS_INIT_LIST_HEAD(&adjacency->paths);
	if (link)
		list_on_link(adjacency);
	*out = adjacency;
	return 0;
}

static void release_adjacency(struct deferred *deferred)
{
	struct adjacency *adjacency = CONTAINER_OF(deferred, struct adjacency, release);
	struct fib_router *router = adjacency->router;
	const uint32_t index = adjacency->decision.adjacency;
	if (index && router->opts.adjacency_changed)
		router->opts.adjacency_changed(router->opts.changed_ctx, index, NULL);
	if (index)
		fib__number_give_back(&router->adjacencies, index - FIB_FIRST_ADJACENCY);
	if (adjacency->is_released && router->opts.release)
		router->opts.release(router->opts.release_ctx, adjacency_word(adjacency));
	free_object(router, adjacency, size_for(&adjacency->spec));
}

void fib__adjacency_retire(struct fib_router *router, struct adjacency *adjacency)
{
	if (adjacency->link)
		cds_list_del(&adjacency->on_link);
	router->unsupported_count -= adjacency->decision.error == -EOPNOTSUPP;
	fib__defer(&router->heap, &adjacency->release, release_adjacency);
}
