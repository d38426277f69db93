/* SPDX-License-Identifier: MIT */
/* Lookups avoid a link from the first step on. What takes time for each route comes later. */
#include "router/link/link.h"

#include "base/options.h"
#include "router/link/address.h"
#include "router/link/naming.h"
#include "router/link/vrf.h"
#include "router/lookup/path_mtu.h"
#include "router/nexthop/link_events.h"
#include "router/registry/names.h"
#include "router/route/amend.h"
#include "router/route/install.h"
#include "router/rule/by_link.h"

#define LINK_FLAGS (2 * FIB_LINK_SRC_VALID_MARK - 1)

_Static_assert(sizeof(struct link) <= 192, "more would take the next size of object");

bool fib__link_is_valid(const struct fib_link *link, const struct fib_link_config *config)
{
	return link->ifindex && link->ifindex <= FIB_MAX_IFINDEX &&
	       !(link->flags & ~(uint32_t)LINK_FLAGS) && link->name[0] && name_fits(link->name) &&
	       (!config || RESERVED_IS_ZERO(config));
}

struct link *fib__link_next(const struct fib_router *router, size_t *position)
{
	struct set_node *node = fib__set_next(&router->links, position);
	return node ? CONTAINER_OF(node, struct link, node) : NULL;
}

struct link_spec fib__link_read(const struct link *link)
{
	struct link_spec spec = {
		.link = {.ifindex = link->node.key, .flags = link->flags, .mtu = link->mtu},
		.config = {.mtu6 = link->mtu6, .group = link->group}};
	memcpy(spec.link.name, link->name->text, FIB_NAME_SIZE);
	if (link_is_vrf(link))
		spec.config.vrf_table = vrf_table_or(link, 0);
	else if (link->vrf)
		spec.config.vrf = link->vrf->node.key;
	return spec;
}

struct link_spec fib__link_spec(const struct fib_router *router, const struct fib_link *link,
				const struct fib_link_config *config)
{
	const struct link *old = link_find(router, link->ifindex);
	struct link_spec spec = {.link = *link};
	if (!(link->flags & FIB_LINK_UP))
		spec.link.flags &= ~(uint32_t)FIB_LINK_CARRIER;
	if (config) {
		spec.config = *config;
	} else if (old) {
		spec.config = fib__link_read(old).config;
		spec.config.mtu6 = link->mtu == old->mtu ? old->mtu6 : 0;
	}
	return spec;
}

bool fib__link_refresh(const struct fib_router *router, const struct link_spec *spec)
{
	struct link *link = link_find(router, spec->link.ifindex);
	if (!link)
		return false;
	const struct fib_link_config config = fib__link_read(link).config;
	if (link->flags != spec->link.flags || link->mtu != spec->link.mtu ||
	    link->name->link != link || strcmp(link->name->text, spec->link.name) != 0 ||
	    memcmp(&config, &spec->config, sizeof(config)) != 0)
		return false;
	link->stale = false;
	return true;
}

void fib__link_notify(const struct fib_router *router, const struct fib_link *old,
		      const struct link *now)
{
	if (!router->opts.link_changed)
		return;
	const struct link_spec spec = now ? fib__link_read(now) : (struct link_spec){0};
	router->opts.link_changed(router->opts.changed_ctx, old, now ? &spec.link : NULL);
}

/* Bring the paths on @link in line with its flags and MTUs. */
static void update_paths(struct fib_router *router, struct link *link, uint32_t old_flags)
{
	const uint32_t lost = old_flags & ~link->flags, gained = link->flags & ~old_flags;
	enum link_event event = LINK_CHANGED;
	if (lost & FIB_LINK_UP)
		event = LINK_WENT_DOWN;
	else if (gained & FIB_LINK_UP)
		event = LINK_CAME_UP;
	if ((lost & (FIB_LINK_UP | FIB_LINK_CARRIER)) &&
	    !(router->flags & FIB_ROUTER_KEEP_NEXTHOPS))
		fib__objects_remove_on(router, link);
	fib__paths_follow_link(router, link, 0, event);
	if (gained & FIB_LINK_NO_IPV6)
		fib__paths_follow_link(router, link, AF_INET6, LINK_WENT_DOWN);
	advance_epoch(router);
}

static void take_state(struct fib_router *router, struct link *link, const struct link_spec *spec)
{
	const uint32_t flags = spec->link.flags, old_flags = link->flags;
	const uint32_t old_mtu = link->mtu, old_mtu6 = link->mtu6 ? link->mtu6 : old_mtu;
	if (flags == old_flags && spec->link.mtu == old_mtu && spec->config.mtu6 == link->mtu6)
		return;
	PUBLISH(link->flags, flags);
	link->mtu = spec->link.mtu;
	link->mtu6 = spec->config.mtu6;
	update_paths(router, link, old_flags);
	if (link->mtu < old_mtu)
		fib__exceptions_clamp(router, link);
	if (link->mtu != old_mtu && link->mtu >= MIN_MTU6 && old_mtu >= MIN_MTU6)
		fib__routes_follow_mtu(router, link, old_mtu6);
	fib__connected_settle(router, link, old_flags);
	if (!(old_flags & ~flags & FIB_LINK_UP) && !(flags & ~old_flags & FIB_LINK_NO_IPV6))
		return;
	fib__addresses_follow_down(router, link, flags);
	if (link->node.key == FIB_LOOPBACK)
		fib__routes_uninstall_users(router, &router->ipv6_rejects);
}

static int new_link(struct fib_router *router, const struct link_spec *spec, bool brings_rule,
		    struct link **out)
{
	int error = router->links.count == FIB_MAX_LINKS ? -ENOSPC : fib__may_grow(router);
	if (error)
		return error;
	if (fib__set_reserve(&router->links, &router->heap))
		return -ENOMEM;
	struct link *link = new_object(router, sizeof(*link));
	if (!link)
		return -ENOMEM;
	*link = (struct link){.node.key = spec->link.ifindex};
	CDS_INIT_LIST_HEAD(&link->members);
	CDS_INIT_LIST_HEAD(&link->addresses);
	for (size_t list = 0; list < ADJACENCY_LISTS; list++)
		CDS_INIT_LIST_HEAD(&link->adjacencies[list]);
	if (spec->config.vrf_table)
		error = fib__vrf_open(router, link, spec->config.vrf_table, brings_rule);
	if (error)
		free_object(router, link, sizeof(*link));
	else
		*out = link;
	return error;
}

static int prepare(struct fib_router *router, struct link *link, struct link_state state)
{
	return state.vrf == link->vrf ? fib__connected_prepare(router, link, state)
				      : fib__vrf_prepare_move(router, link, state);
}

int fib__link_set(struct fib_router *router, const struct link_spec *spec, bool brings_rule)
{
	struct link *link = link_find(router, spec->link.ifindex), *vrf;
	const bool is_new = !link;
	const struct fib_link old = link ? fib__link_read(link).link : spec->link;
	struct link_name *name = NULL;
	int error = fib__vrf_find(router, spec->link.ifindex, link, &spec->config, &vrf);
	if (!error)
		error = fib__name_get(router, spec->link.name, &name);
	if (!error && name_is_taken(name, link))
		error = -EEXIST;
	if (!error)
		error = is_new ? new_link(router, spec, brings_rule, &link)
			       : prepare(router, link, (struct link_state){spec->link.flags, vrf});
	if (error) {
		fib__name_put(router, name);
		return error;
	}
	fib__link_take_name(router, link, name);
	PUBLISH(link->group, spec->config.group);
	link->stale = false;
	if (vrf != link->vrf && !link_is_vrf(link))
		fib__vrf_move(router, link, vrf, spec->link.flags);
	take_state(router, link, spec);
	/* Last, so that no lookup finds a new link outside its VRF or without its filter. */
	if (is_new)
		fib__set_insert(&router->links, &link->node);
	fib__link_notify(router, is_new ? NULL : &old, link);
	return 0;
}

/* All leave, or none. */
static int release_members(struct fib_router *router, struct link *vrf)
{
	struct link *member, *undone, *next;
	cds_list_for_each_entry (member, &vrf->members, members) {
		const int error = fib__vrf_prepare_move(router, member,
							(struct link_state){member->flags, NULL});
		if (!error)
			continue;
		cds_list_for_each_entry (undone, &vrf->members, members) {
			if (undone == member)
				break;
			fib__vrf_cancel_move(router, undone,
					     (struct link_state){undone->flags, NULL});
		}
		return error;
	}
	cds_list_for_each_entry_safe (member, next, &vrf->members, members) {
		const struct fib_link old = fib__link_read(member).link;
		fib__vrf_move(router, member, NULL, member->flags);
		fib__link_notify(router, &old, member);
	}
	return 0;
}

int fib__link_remove(struct fib_router *router, struct link *link)
{
	const struct fib_link old = fib__link_read(link).link;
	const int error = link_is_vrf(link) ? release_members(router, link) : 0;
	if (error)
		return error;
	fib__objects_remove_on(router, link);
	fib__paths_follow_link(router, link, 0, LINK_REMOVED);
	advance_epoch(router);
	fib__addresses_sweep(router, link, SWEEP_ALL);
	fib__routes_uninstall_orphans(router);
	fib__routes_drop_paths_on(router, link);
	fib__set_remove(&router->links, &link->node);
	fib__by_link_forget(router, link);
	fib__vrf_close(router, link);
	fib__link_drop_names(router, link);
	retire_object(router, link, sizeof(*link));
	fib__link_notify(router, &old, NULL);
	return 0;
}
