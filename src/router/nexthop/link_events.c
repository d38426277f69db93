/* SPDX-License-Identifier: MIT */
/* Each call walks the adjacencies of one link. None needs memory, or time for each route. */
#include "router/nexthop/link_events.h"

#include "router/nexthop/object.h"
#include "router/registry/addresses.h"

static bool is_all_down(const struct nexthop *nexthop)
{
	for (size_t i = 0; i < nexthop->paths->count; i++) {
		const struct adjacency *adjacency = nexthop->paths->at[i].adjacency;
		if (adjacency && !(adjacency->state & PATH_DOWN))
			return false;
	}
	return true;
}

static bool is_down_after(const struct adjacency *adjacency, enum link_event event)
{
	/* IPv6 takes a link back when it is fully in use, and IPv4 as soon as it is up. */
	const uint32_t use = FIB_LINK_CARRIER | FIB_LINK_DORMANT | FIB_LINK_NO_IPV6;
	if (event <= LINK_CAME_UP && adjacency->owner->family == AF_INET6)
		return (adjacency->state & PATH_DOWN) &&
		       (adjacency->link->flags & use) != FIB_LINK_CARRIER;
	if (event == LINK_CHANGED)
		return adjacency->state & PATH_DOWN;
	if (event == LINK_WENT_DOWN)
		return !adjacency->owner->to_host || adjacency->owner->family == AF_INET6;
	return event != LINK_CAME_UP;
}

static void update_inline(struct fib_router *router, struct adjacency *adjacency,
			  enum link_event event)
{
	struct nexthop *owner = adjacency->owner;
	if (!(adjacency->link->flags & FIB_LINK_DORMANT))
		adjacency->spec.flags &= ~(uint32_t)PATH_IGNORES_DORMANCY;
	fib__adjacency_follow_link(adjacency, is_down_after(adjacency, event));
	fib__nexthop_balance(router, owner);
	/* An IPv4 route does not outlive any of its links. */
	if ((event >= LINK_WENT_DOWN && is_all_down(owner)) ||
	    (event == LINK_REMOVED && owner->family == AF_INET))
		fib__nexthop_orphan(router, owner);
}

static void update_object(struct fib_router *router, struct adjacency *adjacency)
{
	const bool was_live = adjacency_is_live(adjacency);
	const struct nexthop_path *path;
	fib__adjacency_follow_as_object(router, adjacency);
	if (adjacency_is_live(adjacency) == was_live)
		return;
	cds_list_for_each_entry (path, &adjacency->paths, in_adjacency)
		fib__nexthop_balance(router, path->nexthop);
}

void fib__paths_follow_link(struct fib_router *router, struct link *link, int family,
			    enum link_event event)
{
	struct adjacency *adjacency, *next;
	/* Any path that stays down sets it again. */
	if (family != AF_INET6)
		link->has_down_paths = false;
	for (size_t list = 0; list < ADJACENCY_LISTS; list++) {
		cds_list_for_each_entry_safe (adjacency, next, &link->adjacencies[list], on_link) {
			if (adjacency->owner->id)
				update_object(router, adjacency);
			else if (!family || adjacency->owner->family == family)
				update_inline(router, adjacency, event);
		}
	}
}

void fib__paths_mark_leaving(const struct link *link, bool is_leaving)
{
	struct adjacency *adjacency;
	for (size_t list = 0; list < ADJACENCY_LISTS; list++)
		cds_list_for_each_entry (adjacency, &link->adjacencies[list], on_link)
			adjacency->is_leaving = is_leaving && !adjacency->owner->id;
}

static void update_leaving(struct fib_router *router, struct link *link, enum link_event event)
{
	struct adjacency *adjacency;
	for (size_t list = 0; list < ADJACENCY_LISTS; list++)
		cds_list_for_each_entry (adjacency, &link->adjacencies[list], on_link)
			if (adjacency->is_leaving && !adjacency->owner->is_orphan)
				update_inline(router, adjacency, event);
}

void fib__paths_leave_vrf(struct fib_router *router, struct link *link)
{
	update_leaving(router, link, LINK_FLUSHED);
	if (link->flags & FIB_LINK_UP)
		update_leaving(router, link, LINK_CAME_UP);
	fib__paths_mark_leaving(link, false);
}

void fib__paths_follow_addresses(const struct link *link)
{
	struct adjacency *adjacency;
	cds_list_for_each_entry (adjacency, &link->adjacencies[ADJACENCIES_MULTIPATH], on_link)
		PUBLISH(adjacency->own_address,
			fib__addresses_source_for(link, &adjacency->spec.gateway));
}

void fib__objects_remove_on(struct fib_router *router, struct link *link)
{
	struct adjacency *adjacency, *next;
	cds_list_for_each_entry_safe (adjacency, next, &link->adjacencies[ADJACENCIES_PLAIN],
				      on_link)
		if (adjacency->owner->id)
			fib__object_remove(router, adjacency->owner);
}
