/* SPDX-License-Identifier: MIT */
/* Next-hop objects and groups: the next hops that routes name by id. */
#include "router/nexthop.h"

struct nexthop *fib__object_find(const struct fib_router *router, uint32_t id)
{
	struct set_node *node = fib__set_find(&router->objects, id, NULL, NULL);
	return node ? CONTAINER_OF(node, struct nexthop, node) : NULL;
}

static struct hop *hop_of(const struct nexthop *single)
{
	return single->paths->at[0].hop;
}

void fib__object_remove(struct fib_router *router, struct nexthop *object)
{
	fib__set_remove(&router->objects, &object->node);
	object->doomed = true;
	router->needs_sweep |= object->refs > 1;
	if (object->kind == FIB_NEXTHOP_GROUP) {
		for (size_t i = 0; i < object->paths->count; i++)
			fib__path_attach(&object->paths->at[i], NULL);
		fib__nexthop_balance(object);
	} else {
		struct hop *hop = hop_of(object);
		while (hop->paths) {
			struct path *path = CONTAINER_OF(hop->paths, struct path, of_hop);
			struct nexthop *user = path->nexthop;
			fib__path_attach(path, NULL);
			fib__nexthop_balance(user);
			if (user != object && fib__nexthop_width(user) == 0)
				fib__object_remove(router, user);
		}
		fib__hop_retire(router, hop);
	}
	fib__nexthop_put(router, object);
}

void fib__objects_remove_on(struct fib_router *router, struct link *link)
{
	for (struct chain *at = link->hops, *next; at; at = next) {
		struct nexthop *owner = CONTAINER_OF(at, struct hop, on_link)->owner;
		next = at->next;
		if (owner->id)
			fib__object_remove(router, owner);
	}
}

static int check_group(const struct fib_router *router, const struct fib_nexthop *group)
{
	if (!group->members || !group->member_count)
		return -EINVAL;
	if (group->member_count > FIB_MAX_PATHS)
		return -ENOSPC;
	for (size_t i = 0; i < group->member_count; i++) {
		const struct nexthop *member = fib__object_find(router, group->members[i].id);
		if (!member || member->kind == FIB_NEXTHOP_GROUP ||
		    group->members[i].weight > FIB_MAX_WEIGHT ||
		    (member->kind == FIB_NEXTHOP_BLACKHOLE && group->member_count > 1))
			return -EINVAL;
		for (size_t j = 0; j < i; j++)
			if (group->members[j].id == member->id)
				return -EINVAL;
	}
	return 0;
}

static int check_single(const struct fib_router *router, struct fib_nexthop *single)
{
	struct fib_path *path = &single->path;
	if (!single->family)
		single->family = path->gateway.family;
	if (single->kind == FIB_NEXTHOP_UNSUPPORTED) {
		const uint32_t ifindex = link_find(router, path->ifindex) ? path->ifindex : 0;
		*path = (struct fib_path){.ifindex = ifindex, .weight = 1, .user = path->user};
		return 0;
	}
	if (single->kind == FIB_NEXTHOP_BLACKHOLE) {
		if (path->gateway.family || (path->ifindex && !is_mirror(router)))
			return -EINVAL;
		path->ifindex = FIB_LOOPBACK;
	}
	if (!is_family(single->family) || !path->ifindex ||
	    (path->gateway.family && path->gateway.family != single->family))
		return -EINVAL;
	const struct link *link = link_find(router, path->ifindex);
	if (link && !(link->flags & FIB_LINK_CARRIER) && !is_mirror(router))
		return -ENETDOWN;
	const struct path_use use = {.family = single->family, .trusted = is_mirror(router)};
	path->weight = 1;
	return fib__check_path(router, &use, path);
}

static bool is_ipv4(const struct fib_router *router, const struct fib_nexthop *spec)
{
	if (spec->kind != FIB_NEXTHOP_GROUP)
		return spec->family == AF_INET;
	for (size_t i = 0; i < spec->member_count; i++)
		if (fib__object_find(router, spec->members[i].id)->family == AF_INET)
			return true;
	return false;
}

/* Whether @spec suits the routes of @user: the object that it replaces, or a group of it. */
static bool suits_routes(const struct fib_router *router, const struct nexthop *user,
			 const struct fib_nexthop *spec)
{
	const bool refuses_ipv6 = is_ipv4(router, spec);
	const bool refuses_host = user->kind == FIB_NEXTHOP_GROUP || spec->path.gateway.family;
	return is_mirror(router) ||
	       !((refuses_ipv6 && user->ipv6_records) || (refuses_host && user->host_records));
}

static int check_replacement(const struct fib_router *router, const struct nexthop *old,
			     const struct fib_nexthop *spec)
{
	if ((old->kind == FIB_NEXTHOP_GROUP) != (spec->kind == FIB_NEXTHOP_GROUP))
		return -EINVAL;
	if (old->kind == FIB_NEXTHOP_GROUP)
		return suits_routes(router, old, spec) ? 0 : -EINVAL;
	for (const struct chain *at = hop_of(old)->paths; at; at = at->next) {
		const struct nexthop *user = CONTAINER_OF(at, const struct path, of_hop)->nexthop;
		if (!suits_routes(router, user, spec) ||
		    (spec->kind == FIB_NEXTHOP_BLACKHOLE && fib__nexthop_width(user) > 1))
			return -EINVAL;
	}
	return 0;
}

/* A next hop for @spec that nothing knows yet. */
static struct nexthop *build(struct fib_router *router, const struct fib_nexthop *spec)
{
	const bool is_group = spec->kind == FIB_NEXTHOP_GROUP;
	const struct nexthop model = {.node.key = spec->id,
				      .id = spec->id,
				      .kind = spec->kind,
				      .family = is_group ? 0 : spec->family,
				      .protocol = spec->protocol};
	struct nexthop *object =
		fib__nexthop_new(router, &model, is_group ? spec->member_count : 1);
	if (!object)
		return NULL;
	if (is_group) {
		for (size_t i = 0; i < spec->member_count; i++) {
			struct path *path = &object->paths->at[i];
			const struct fib_member *member = &spec->members[i];
			path->weight = member->weight ? member->weight : 1;
			fib__path_attach(path, hop_of(fib__object_find(router, member->id)));
		}
	} else if (fib__path_fill(router, &object->paths->at[0], &spec->path) == 0) {
		hop_of(object)->router = router;
	} else {
		fib__nexthop_put(router, object);
		return NULL;
	}
	fib__nexthop_balance(object);
	return object;
}

/* Move the paths of @fresh into @object, where its routes find them, and free the rest. */
static void transplant(struct fib_router *router, struct nexthop *object, struct nexthop *fresh)
{
	struct paths *old = object->paths;
	for (size_t i = 0; i < fresh->paths->count; i++)
		fresh->paths->at[i].nexthop = object;
	object->kind = fresh->kind;
	object->family = fresh->family;
	object->protocol = fresh->protocol;
	object->stale = false;
	if (object->kind != FIB_NEXTHOP_GROUP) {
		struct hop *from = old->at[0].hop, *to = hop_of(fresh);
		to->owner = object;
		for (struct chain *at = from->paths, *next; at; at = next) {
			struct path *path = CONTAINER_OF(at, struct path, of_hop);
			next = at->next;
			if (path->nexthop == object)
				continue;
			fib__path_attach(path, to);
			fib__nexthop_balance(path->nexthop);
		}
	}
	/* Pairs with FOLLOW() in pick_hop(). */
	PUBLISH(object->paths, fresh->paths);
	PUBLISH(object->only, fresh->only);
	fib__paths_retire(router, old);
	free_object(router, fresh, sizeof(*fresh));
}

static int put_object(struct fib_router *router, struct fib_nexthop spec, bool may_replace)
{
	int error = spec.kind == FIB_NEXTHOP_GROUP ? check_group(router, &spec)
						   : check_single(router, &spec);
	if (error)
		return error;
	struct nexthop *old = fib__object_find(router, spec.id);
	if (old && !may_replace && !old->stale)
		return -EEXIST;
	if (old)
		error = check_replacement(router, old, &spec);
	else if (router->objects.count == FIB_MAX_NEXTHOPS)
		error = -ENOSPC;
	/* The id of a stale object may have passed to one of another kind. */
	const bool evicts = old && old->stale && error == -EINVAL &&
			    (spec.kind != FIB_NEXTHOP_GROUP || old->kind != FIB_NEXTHOP_GROUP);
	if (error && !evicts)
		return error;
	error = fib__may_grow(router);
	if (!error && (!old || evicts))
		error = fib__set_reserve(&router->objects, &router->heap);
	if (error)
		return error;
	struct nexthop *fresh = build(router, &spec);
	if (!fresh)
		return -ENOMEM;
	if (old && !evicts) {
		transplant(router, old, fresh);
		return 0;
	}
	fib__set_insert(&router->objects, &fresh->node);
	if (old)
		fib__object_remove(router, old);
	return 0;
}

static int change_object(struct fib_router *router, const struct fib_nexthop *spec,
			 bool may_replace)
{
	if (!router || !spec || !spec->id || (unsigned int)spec->kind > FIB_NEXTHOP_UNSUPPORTED)
		return -EINVAL;
	fib__change_begin(router);
	return fib__change_end(router, put_object(router, *spec, may_replace));
}

int fib_router_add_nexthop(struct fib_router *router, const struct fib_nexthop *nexthop)
{
	return change_object(router, nexthop, false);
}

int fib_router_replace_nexthop(struct fib_router *router, const struct fib_nexthop *nexthop)
{
	return change_object(router, nexthop, true);
}

int fib_router_remove_nexthop(struct fib_router *router, uint32_t id)
{
	if (!router || !id)
		return -EINVAL;
	fib__change_begin(router);
	struct nexthop *object = fib__object_find(router, id);
	if (object)
		fib__object_remove(router, object);
	return fib__change_end(router, object ? 0 : -ENOENT);
}
