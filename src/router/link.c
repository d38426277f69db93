/* SPDX-License-Identifier: MIT */
/* Links and their names, and what follows when one changes state or goes away. */
#include "base/hash.h"
#include "router/links.h"
#include "router/nexthop.h"
#include "router/routes.h"

#define LINK_FLAGS                                                                                 \
	(FIB_LINK_UP | FIB_LINK_CARRIER | FIB_LINK_IGNORE_LINKDOWN4 | FIB_LINK_IGNORE_LINKDOWN6 |  \
	 FIB_LINK_FORWARDING6)

static uint32_t hash_name(const struct fib_router *router, const char text[FIB_NAME_SIZE])
{
	return hash_finish(hash_bytes(router->seed, text, FIB_NAME_SIZE));
}

static bool is_named(const struct set_node *node, const void *text)
{
	return strcmp(CONTAINER_OF(node, const struct name, node)->text, text) == 0;
}

struct name *fib__name_find(const struct fib_router *router, const char text[FIB_NAME_SIZE])
{
	struct set_node *node =
		fib__set_find(&router->names, hash_name(router, text), is_named, text);
	return node ? CONTAINER_OF(node, struct name, node) : NULL;
}

int fib__name_get(struct fib_router *router, const char text[FIB_NAME_SIZE], struct name **out)
{
	struct name *name = fib__name_find(router, text);
	if (!name) {
		if (fib__set_reserve(&router->names, &router->heap))
			return -ENOMEM;
		name = new_object(router, sizeof(*name));
		if (!name)
			return -ENOMEM;
		if (++router->last_name_id == 0)
			router->last_name_id++;
		*name = (struct name){.node.key = hash_name(router, text),
				      .id = router->last_name_id};
		memcpy(name->text, text, FIB_NAME_SIZE);
		fib__set_insert(&router->names, &name->node);
	}
	name->refs++;
	*out = name;
	return 0;
}

void fib__name_put(struct fib_router *router, struct name *name)
{
	if (!name || --name->refs)
		return;
	fib__set_remove(&router->names, &name->node);
	free_object(router, name, sizeof(*name));
}

static void drop_name(struct fib_router *router, struct link *link)
{
	if (link->name && link->name->link == link)
		link->name->link = NULL;
	fib__name_put(router, link->name);
}

static void take_name(struct fib_router *router, struct link *link, struct name *name)
{
	drop_name(router, link);
	link->name = name;
	name->link = link;
	PUBLISH(link->name_id, name->id);
}

static bool is_ipv6_reject(const struct record *record, const void *ctx)
{
	(void)ctx;
	return record->family == AF_INET6 && is_reject(record->type) && !record->nexthop;
}

/* Lookups avoid the link from the first step on. What takes time for each route comes later. */
static void take_state(struct fib_router *router, struct link *link, uint32_t flags, uint32_t mtu)
{
	const uint32_t old_flags = link->flags, lost = old_flags & ~flags;
	const bool shrinks = mtu < link->mtu;
	enum hop_event event = HOPS_REFRESH;
	if (lost & FIB_LINK_UP)
		event = HOPS_SEVER;
	else if (flags & ~old_flags & FIB_LINK_UP)
		event = HOPS_REVIVE;
	link->flags = flags;
	link->mtu = mtu;
	if ((lost & (FIB_LINK_UP | FIB_LINK_CARRIER)) &&
	    !(router->flags & FIB_ROUTER_KEEP_NEXTHOPS))
		fib__objects_remove_on(router, link);
	fib__hops_update(router, link, 0, event);
	advance_epoch(router);
	if (shrinks)
		fib__exceptions_clamp(router, link);
	fib__ifaddrs_settle(router, link, old_flags);
	if (event != HOPS_SEVER)
		return;
	/* A mirror is told which addresses go, since Linux can be set to keep them. */
	if (!is_mirror(router))
		fib__ifaddrs_remove(router, link, AF_INET6, false);
	if (link->node.key == FIB_LOOPBACK)
		fib__routes_sweep(router, is_ipv6_reject, NULL);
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
	struct name *name;
	int error = fib__name_get(router, text, &name);
	if (error)
		return error;
	/* While resynchronising, a name may arrive at one link before it has left another. */
	if (name->link && name->link != link && !name->link->stale)
		error = -EEXIST;
	else if (is_new)
		error = new_link(router, spec->ifindex, &link);
	else
		error = fib__ifaddrs_prepare(router, link, flags);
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
	fib__hops_update(router, link, 0, HOPS_UNLINK);
	advance_epoch(router);
	fib__ifaddrs_remove(router, link, 0, false);
	fib__set_remove(&router->links, &link->node);
	drop_name(router, link);
	retire_object(router, link, sizeof(*link));
}

int fib_router_set_link(struct fib_router *router, const struct fib_link *link)
{
	if (!router || !link || !link->ifindex || link->ifindex > FIB_MAX_IFINDEX ||
	    (link->flags & ~(uint32_t)LINK_FLAGS) || !link->name[0] ||
	    strnlen(link->name, FIB_NAME_SIZE) == FIB_NAME_SIZE)
		return -EINVAL;
	fib__change_begin(router);
	return fib__change_end(router, fib__link_set(router, link));
}

int fib_router_remove_link(struct fib_router *router, uint32_t ifindex)
{
	if (!router)
		return -EINVAL;
	if (ifindex == FIB_LOOPBACK)
		return -EOPNOTSUPP;
	fib__change_begin(router);
	struct link *link = link_find(router, ifindex);
	if (link)
		fib__link_remove(router, link);
	return fib__change_end(router, link ? 0 : -ENODEV);
}
