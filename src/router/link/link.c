/* SPDX-License-Identifier: MIT */
/* Lookups avoid a link from the first step on. What takes time for each route comes later. */
#include "router/link/link.h"

#include "router/link/address.h"
#include "router/link/connected.h"
#include "router/lookup/path_mtu.h"
#include "router/nexthop/link_events.h"
#include "router/registry/names.h"
#include "router/route/install.h"

#define LINK_FLAGS                                                                                 \
	(FIB_LINK_UP | FIB_LINK_CARRIER | FIB_LINK_IGNORE_LINKDOWN4 | FIB_LINK_IGNORE_LINKDOWN6 |  \
	 FIB_LINK_FORWARDING6)

bool fib__link_is_valid(const struct fib_link *spec)
{
	return spec->ifindex && spec->ifindex <= FIB_MAX_IFINDEX &&
	       !(spec->flags & ~(uint32_t)LINK_FLAGS) && spec->name[0] &&
	       strnlen(spec->name, FIB_NAME_SIZE) < FIB_NAME_SIZE;
}

struct link *fib__link_next(const struct fib_router *router, size_t *position)
{
	struct set_node *node = fib__set_next(&router->links, position);
	return node ? CONTAINER_OF(node, struct link, node) : NULL;
}

static void drop_name(struct fib_router *router, struct link *link)
{
	if (link->name && link->name->link == link)
		link->name->link = NULL;
	fib__name_put(router, link->name);
}

static void take_name(struct fib_router *router, struct link *link, struct link_name *name)
{
	drop_name(router, link);
	link->name = name;
	name->link = link;
	PUBLISH(link->name_id, name->id);
}

static void take_state(struct fib_router *router, struct link *link, uint32_t flags, uint32_t mtu)
{
	const uint32_t old_flags = link->flags, lost = old_flags & ~flags;
	const bool shrinks = mtu < link->mtu;
	enum link_event event = LINK_CHANGED;
	if (lost & FIB_LINK_UP)
		event = LINK_WENT_DOWN;
	else if (flags & ~old_flags & FIB_LINK_UP)
		event = LINK_CAME_UP;
	link->flags = flags;
	link->mtu = mtu;
	if ((lost & (FIB_LINK_UP | FIB_LINK_CARRIER)) &&
	    !(router->flags & FIB_ROUTER_KEEP_NEXTHOPS))
		fib__objects_remove_on(router, link);
	fib__paths_follow_link(router, link, 0, event);
	advance_epoch(router);
	if (shrinks)
		fib__exceptions_clamp(router, link);
	fib__connected_settle(router, link, old_flags);
	if (event != LINK_WENT_DOWN)
		return;
	fib__addresses_sweep(router, link, SWEEP_FOR_LINK_DOWN);
	if (link->node.key == FIB_LOOPBACK)
		fib__routes_uninstall_users(router, &router->ipv6_rejects);
}

static int new_link(struct fib_router *router, uint32_t ifindex, struct link **out)
{
	if (router->links.count == FIB_MAX_LINKS)
		return -ENOSPC;
	const int error = fib__may_grow(router);
	if (error)
		return error;
	if (fib__set_reserve(&router->links, &router->heap))
		return -ENOMEM;
	*out = new_object(router, sizeof(**out));
	if (!*out)
		return -ENOMEM;
	**out = (struct link){.node.key = ifindex};
	CDS_INIT_LIST_HEAD(&(*out)->addresses);
	for (size_t list = 0; list < ADJACENCY_LISTS; list++)
		CDS_INIT_LIST_HEAD(&(*out)->adjacencies[list]);
	return 0;
}

int fib__link_set(struct fib_router *router, const struct fib_link *spec)
{
	char text[FIB_NAME_SIZE] = {0};
	memcpy(text, spec->name, strlen(spec->name));
	uint32_t flags = spec->flags;
	if (!(flags & FIB_LINK_UP))
		flags &= ~(uint32_t)FIB_LINK_CARRIER;
	struct link *link = link_find(router, spec->ifindex);
	const bool is_new = !link;
	struct link_name *name;
	int error = fib__name_get(router, text, &name);
	if (error)
		return error;
	/* While resynchronising, a name may arrive at one link before it has left another. */
	if (name->link && name->link != link && !name->link->stale)
		error = -EEXIST;
	else if (is_new)
		error = new_link(router, spec->ifindex, &link);
	else
		error = fib__connected_prepare(router, link, flags);
	if (error) {
		fib__name_put(router, name);
		return error;
	}
	take_name(router, link, name);
	link->stale = false;
	if (is_new)
		fib__set_insert(&router->links, &link->node);
	if (flags != link->flags || spec->mtu != link->mtu)
		take_state(router, link, flags, spec->mtu);
	return 0;
}

void fib__link_remove(struct fib_router *router, struct link *link)
{
	fib__objects_remove_on(router, link);
	fib__paths_follow_link(router, link, 0, LINK_REMOVED);
	advance_epoch(router);
	fib__addresses_sweep(router, link, SWEEP_ALL);
	fib__set_remove(&router->links, &link->node);
	drop_name(router, link);
	retire_object(router, link, sizeof(*link));
}
