/* SPDX-License-Identifier: MIT */
/* An object is replaced in place, so that its routes follow at once. */
#include "router/nexthop/object.h"

#include "router/nexthop/buckets.h"
#include "router/nexthop/choices.h"
#include "router/nexthop/describe.h"

/* Take a member out of a group, which goes with the last. */
static void shrink(struct fib_router *router, struct nexthop_path *path)
{
	struct nexthop *group = path->nexthop;
	if (fib__nexthop_width(group) == 1) {
		fib__object_remove(router, group);
		return;
	}
	const struct fib_nexthop old = fib__object_before(router, group);
	fib__path_attach(path, NULL);
	fib__buckets_adopt(group->paths);
	fib__nexthop_balance(router, group);
	fib__object_notify(router, &old, group);
}

void fib__object_remove(struct fib_router *router, struct nexthop *object)
{
	struct adjacency *own = object->kind == FIB_NEXTHOP_GROUP ? NULL : object_adjacency(object);
	struct nexthop_path *path, *next;
	if (own)
		cds_list_for_each_entry_safe (path, next, &own->paths, in_adjacency)
			if (path->nexthop != object)
				shrink(router, path);
	const struct fib_nexthop old = fib__object_before(router, object);
	fib__set_remove(&router->objects, &object->node);
	fib__nexthop_orphan(router, object);
	for (size_t i = 0; i < object->paths->count; i++)
		fib__path_attach(&object->paths->at[i], NULL);
	fib__nexthop_balance(router, object);
	fib__object_notify(router, &old, NULL);
	if (own)
		fib__adjacency_retire(router, own);
	fib__nexthop_put(router, object);
}

size_t fib__objects_sweep(struct fib_router *router, bool all)
{
	const size_t before = router->objects.count;
	size_t position = 0;
	for (struct set_node *node; (node = fib__set_next(&router->objects, &position));) {
		struct nexthop *object = CONTAINER_OF(node, struct nexthop, node);
		if (all || object->stale)
			fib__object_remove(router, object);
	}
	return before - router->objects.count;
}

static int check_group(const struct fib_router *router, const struct fib_nexthop *group)
{
	if (!group->members || !group->member_count || (group->buckets && !group->bucket_count))
		return -EINVAL;
	if (group->member_count > FIB_MAX_PATHS || group->bucket_count > FIB_MAX_BUCKETS)
		return -ENOSPC;
	for (size_t i = 0; i < group->member_count; i++) {
		const struct nexthop *member = object_find(router, group->members[i].id);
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

int fib__object_normalise(const struct fib_router *router, struct fib_nexthop *spec)
{
	struct fib_path *path = &spec->path;
	if (spec->kind == FIB_NEXTHOP_GROUP)
		return check_group(router, spec);
	if (spec->bucket_count)
		return -EINVAL;
	if (!spec->family)
		spec->family = path->gateway.family;
	if (spec->kind == FIB_NEXTHOP_UNSUPPORTED) {
		const uint32_t ifindex = link_find(router, path->ifindex) ? path->ifindex : 0;
		*path = (struct fib_path){.ifindex = ifindex, .weight = 1, .user = path->user};
		return 0;
	}
	if (spec->kind == FIB_NEXTHOP_BLACKHOLE) {
		if (path->gateway.family || path->encap.type)
			return -EINVAL;
		path->ifindex = FIB_LOOPBACK;
	}
	if (!is_family(spec->family) || !path->ifindex ||
	    (path->gateway.family && path->gateway.family != spec->family))
		return -EINVAL;
	path->weight = 1;
	return fib__path_normalise(path, spec->family);
}

/* A group stays a group, and the reverse. A blackhole has no other member beside it. */
static bool can_become(const struct nexthop *old, const struct fib_nexthop *spec)
{
	const struct nexthop_path *path;
	if ((old->kind == FIB_NEXTHOP_GROUP) != (spec->kind == FIB_NEXTHOP_GROUP))
		return false;
	if (spec->kind != FIB_NEXTHOP_BLACKHOLE)
		return true;
	cds_list_for_each_entry (path, &object_adjacency(old)->paths, in_adjacency)
		if (fib__nexthop_width(path->nexthop) > 1)
			return false;
	return true;
}

/* Whether @spec may take the id of @old, which it cannot replace, by removing it. */
static bool can_evict(const struct nexthop *old, const struct fib_nexthop *spec)
{
	if (!old->stale || spec->kind != FIB_NEXTHOP_GROUP)
		return old->stale;
	for (size_t i = 0; i < spec->member_count; i++)
		if (spec->members[i].id == old->id)
			return false;
	return old->kind != FIB_NEXTHOP_GROUP;
}

static uint32_t weight_of(const struct fib_member *member)
{
	return member->weight ? member->weight : 1;
}

static bool has_members(const struct path_set *paths, const struct fib_nexthop *spec)
{
	size_t count = 0;
	for (size_t i = 0; i < paths->count; i++) {
		const struct nexthop_path *path = &paths->at[i];
		if (!path->adjacency)
			continue;
		if (count == spec->member_count ||
		    path->adjacency->owner->id != spec->members[count].id ||
		    path->weight != weight_of(&spec->members[count]))
			return false;
		count++;
	}
	return count == spec->member_count;
}

static bool has_buckets(const struct path_set *paths, const struct fib_nexthop *spec)
{
	if (paths->bucket_count != spec->bucket_count || !spec->bucket_count)
		return paths->bucket_count == spec->bucket_count;
	for (size_t i = 0; spec->buckets && i < paths->bucket_count; i++)
		if (fib__bucket_owner(paths, i) != spec->buckets[i])
			return false;
	return buckets_of(paths)->idle_timer == spec->idle_timer &&
	       buckets_of(paths)->unbalanced_timer == spec->unbalanced_timer;
}

static bool is_unchanged(const struct nexthop *object, const struct fib_nexthop *spec)
{
	if (object->kind != spec->kind || object->protocol != spec->protocol)
		return false;
	if (object->kind == FIB_NEXTHOP_GROUP)
		return has_members(object->paths, spec) && has_buckets(object->paths, spec);
	return object->family == spec->family &&
	       fib__adjacency_is_of(object_adjacency(object), &spec->path);
}

/* A next hop for @spec that nothing knows yet. */
static int build(struct fib_router *router, const struct fib_nexthop *spec, struct nexthop **out)
{
	const bool is_group = spec->kind == FIB_NEXTHOP_GROUP;
	const struct nexthop model = {.node.key = spec->id,
				      .id = spec->id,
				      .kind = spec->kind,
				      .family = is_group ? 0 : spec->family,
				      .protocol = spec->protocol};
	struct nexthop *object = fib__nexthop_new(router, &model, is_group ? spec->member_count : 1,
						  spec->bucket_count);
	if (!object)
		return -ENOMEM;
	for (size_t i = 0; is_group && i < spec->member_count; i++) {
		struct nexthop_path *path = &object->paths->at[i];
		const struct fib_member *member = &spec->members[i];
		path->weight = weight_of(member);
		fib__path_attach(path, object_adjacency(object_find(router, member->id)));
	}
	const int error = is_group ? 0 : fib__path_fill(router, &object->paths->at[0], &spec->path);
	if (error) {
		fib__nexthop_put(router, object);
		return error;
	}
	if (!is_group) {
		fib__adjacency_follow_as_object(router, object_adjacency(object));
		object_adjacency(object)->is_released = true;
	}
	*out = object;
	return 0;
}

/* Move the paths of @fresh into @object, where its routes find them. */
static void move_paths(struct fib_router *router, struct nexthop *object, struct nexthop *fresh)
{
	struct path_set *old = object->paths;
	for (size_t i = 0; i < fresh->paths->count; i++)
		fresh->paths->at[i].nexthop = object;
	object->kind = fresh->kind;
	object->family = fresh->family;
	object->protocol = fresh->protocol;
	object->stale = false;
	if (object->kind != FIB_NEXTHOP_GROUP) {
		struct adjacency *from = old->at[0].adjacency, *to = object_adjacency(fresh);
		to->owner = object;
		struct nexthop_path *path, *next;
		cds_list_for_each_entry_safe (path, next, &from->paths, in_adjacency) {
			if (path->nexthop == object)
				continue;
			fib__path_attach(path, to);
			fib__nexthop_balance(router, path->nexthop);
		}
	}
	/* Pairs with FOLLOW() in fib__pick_adjacency(). */
	PUBLISH(object->paths, fresh->paths);
	fib__nexthop_balance(router, object);
}

static void replace(struct fib_router *router, struct nexthop *object, struct nexthop *fresh,
		    bool is_same)
{
	const struct fib_nexthop old = fib__object_before(router, object);
	struct path_set *old_paths = object->paths;
	move_paths(router, object, fresh);
	if (!is_same)
		fib__object_notify(router, &old, object);
	fib__paths_retire(router, old_paths);
	free_object(router, fresh, sizeof(*fresh));
}

/* @evicted, unless NULL, has the id of @fresh. */
static void add(struct fib_router *router, struct nexthop *evicted, struct nexthop *fresh)
{
	if (evicted)
		fib__object_remove(router, evicted);
	fib__nexthop_balance(router, fresh);
	fib__set_insert(&router->objects, &fresh->node);
	fib__object_notify(router, NULL, fresh);
}

int fib__object_put(struct fib_router *router, const struct fib_nexthop *spec, unsigned int flags)
{
	struct nexthop *old = object_find(router, spec->id);
	if (old && !(flags & OBJECT_MAY_REPLACE) && !old->stale)
		return -EEXIST;
	if (!old && router->objects.count == FIB_MAX_NEXTHOPS)
		return -ENOSPC;
	const bool replaces = old && !(flags & OBJECT_UNSUITED) && can_become(old, spec);
	if (old && !replaces && !can_evict(old, spec))
		return -EINVAL;
	const bool is_same = replaces && is_unchanged(old, spec);
	/* The caller's own word is released with each replacement, but an attached one can stay. */
	if (is_same && (old->kind == FIB_NEXTHOP_GROUP || object_adjacency(old)->is_attached)) {
		old->stale = false;
		return 0;
	}
	int error = fib__may_grow(router);
	if (!error && !replaces)
		error = fib__set_reserve(&router->objects, &router->heap);
	struct nexthop *fresh;
	if (!error)
		error = build(router, spec, &fresh);
	if (error)
		return error;
	if (spec->bucket_count &&
	    fib__buckets_fill(router, fresh->paths, spec, replaces ? old->paths : NULL)) {
		fib__nexthop_put(router, fresh);
		return -EINVAL;
	}
	if (replaces)
		replace(router, old, fresh, is_same);
	else
		add(router, old, fresh);
	return 0;
}

int fib__object_set_buckets(struct fib_router *router, uint32_t id, uint32_t first,
			    const uint32_t *members, size_t n)
{
	struct nexthop *group = object_find(router, id);
	if (!group)
		return -ENOENT;
	const struct fib_nexthop old = fib__object_before(router, group);
	const int moved = fib__buckets_set(router, group->paths, first, members, n);
	if (moved <= 0)
		return moved;
	fib__choices_renew(router, group);
	fib__object_notify(router, &old, group);
	return 0;
}
