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
	/* IPv6 takes a link back when it has a carrier, and IPv4 as soon as it is up. */
	if (event <= LINK_CAME_UP && adjacency->owner->family == AF_INET6)
		return (adjacency->state & PATH_DOWN) &&
		       !(adjacency->link->flags & FIB_LINK_CARRIER);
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
	fib__adjacency_follow_link(adjacency, is_down_after(adjacency, event));
	if (event == LINK_REMOVED) {
		fib__nexthop_unshare(router, owner);
		fib__path_attach(
			CONTAINER_OF(adjacency->paths.next, struct nexthop_path, in_adjacency),
			NULL);
		fib__adjacency_retire(router, adjacency);
	}
	fib__nexthop_balance(owner);
	/* An IPv4 route does not outlive any of its links. */
	if ((event >= LINK_WENT_DOWN && is_all_down(owner)) ||
	    (event == LINK_REMOVED && owner->family == AF_INET))
		fib__nexthop_orphan(router, owner);
}

static void update_object(const struct fib_router *router, struct adjacency *adjacency)
{
	const bool was_live = adjacency_is_live(adjacency);
	const struct nexthop_path *path;
	fib__adjacency_follow_as_object(router, adjacency);
	if (adjacency_is_live(adjacency) == was_live)
		return;
	cds_list_for_each_entry (path, &adjacency->paths, in_adjacency)
		fib__nexthop_balance(path->nexthop);
}

void fib__paths_follow_link(struct fib_router *router, struct link *link, int family,
			    enum link_event event)
{
	struct adjacency *adjacency, *next;
	/* Any path that stays down sets it again. */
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
