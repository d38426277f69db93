/* SPDX-License-Identifier: MIT */
/* From a struct nexthop to a struct fib_nexthop. */
#include "router/nexthop/describe.h"

#include "router/nexthop/buckets.h"
#include "router/nexthop/nexthop.h"

/* @members has room for the paths of a group. */
static struct fib_nexthop describe(const struct nexthop *object, struct fib_member *members)
{
	const struct path_set *paths = object->paths;
	struct fib_nexthop info = {.id = object->id,
				   .kind = object->kind,
				   .family = object->family,
				   .protocol = object->protocol,
				   .bucket_count = paths->bucket_count};
	if (object->kind != FIB_NEXTHOP_GROUP) {
		info.path = fib__path_show(&paths->at[0], PATH_PUBLIC_OPTIONS);
		if (object->kind == FIB_NEXTHOP_BLACKHOLE)
			info.path.ifindex = 0;
		if (paths->at[0].adjacency->decision.error == -EOPNOTSUPP)
			info.kind = FIB_NEXTHOP_UNSUPPORTED;
		return info;
	}
	for (size_t i = 0; i < paths->count; i++)
		if (paths->at[i].adjacency)
			members[info.member_count++] = (struct fib_member){
				paths->at[i].adjacency->owner->id, paths->at[i].weight};
	info.members = members;
	if (paths->bucket_count) {
		info.idle_timer = buckets_of(paths)->idle_timer;
		info.unbalanced_timer = buckets_of(paths)->unbalanced_timer;
	}
	return info;
}

int fib__object_visit(struct fib_router *router, const struct nexthop *object,
		      fib_nexthop_fn *visit, void *ctx)
{
	const struct path_set *paths = object->paths;
	const size_t size =
		paths->count * sizeof(struct fib_member) + paths->bucket_count * sizeof(uint32_t);
	struct fib_member only;
	struct fib_member *members =
		object->kind == FIB_NEXTHOP_GROUP ? new_object(router, size) : &only;
	if (!members)
		return -ENOMEM;
	struct fib_nexthop info = describe(object, members);
	uint32_t *buckets = (uint32_t *)(members + paths->count);
	for (size_t i = 0; i < paths->bucket_count; i++)
		buckets[i] = fib__bucket_owner(paths, i);
	info.buckets = paths->bucket_count ? buckets : NULL;
	const int result = visit(ctx, &info);
	if (members != &only)
		free_object(router, members, size);
	return result;
}

struct fib_nexthop fib__object_before(const struct fib_router *router, const struct nexthop *object)
{
	return router->opts.nexthop_changed ? describe(object, router->change_room->members[BEFORE])
					    : (struct fib_nexthop){0};
}

void fib__object_notify(const struct fib_router *router, const struct fib_nexthop *old,
			const struct nexthop *now)
{
	if (!router->opts.nexthop_changed)
		return;
	struct fib_nexthop info;
	if (now)
		info = describe(now, router->change_room->members[AFTER]);
	router->opts.nexthop_changed(router->opts.changed_ctx, old, now ? &info : NULL);
}
