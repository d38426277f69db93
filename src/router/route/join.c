/* SPDX-License-Identifier: MIT */
/* Next hops are shared, so the route is replaced by one that has another. */
#include "router/route/join.h"

#include "router/nexthop/inline_paths.h"
#include "router/route/attrs.h"
#include "router/route/install.h"
#include "router/route/match.h"
#include "router/route/request.h"

static bool is_chosen(const struct path_choice *choice, size_t i)
{
	return choice && choice->bits[i / 64] >> i % 64 & 1;
}

void fib__paths_choose(const struct nexthop *nexthop, const struct fib_rt *wanted,
		       struct path_choice *choice)
{
	*choice = (struct path_choice){0};
	for (size_t named = 0; named < wanted->path_count; named++) {
		for (size_t i = 0; i < nexthop->paths->count; i++) {
			const struct adjacency *adjacency = nexthop->paths->at[i].adjacency;
			if (!adjacency || is_chosen(choice, i) ||
			    !fib__path_agrees(&adjacency->spec, &wanted->paths[named],
					      wanted->flags & FIB_RT_EXACT))
				continue;
			choice->bits[i / 64] |= (uint64_t)1 << i % 64;
			choice->count++;
			break;
		}
	}
}

/* Return: how many paths were copied, which are all but those of @left_out. */
static size_t copy_paths(const struct nexthop *nexthop, const struct path_choice *left_out,
			 struct fib_path *out)
{
	size_t count = 0;
	for (size_t i = 0; i < nexthop->paths->count; i++)
		if (nexthop->paths->at[i].adjacency && !is_chosen(left_out, i))
			out[count++] =
				fib__path_read(&nexthop->paths->at[i], PATH_OPTIONS | PATH_DOWN);
	return count;
}

static int reinstall(struct fib_router *router, struct route_list *list, struct ranked_route route,
		     struct route_attrs model, struct inline_paths paths)
{
	if (paths.count > FIB_MAX_PATHS)
		return -ENOSPC;
	paths.family = AF_INET6;
	paths.to_host = model.nexthop->to_host;
	model.has_peer = false;
	int error = fib__inline_paths_get(router, &paths, &model.nexthop);
	if (error)
		return error;
	error = fib__route_install(router, list, &model, route, RANK_LAST);
	if (!error)
		fib__apply_reported_state(router, model.nexthop, &paths);
	fib__nexthop_put(router, model.nexthop);
	return error;
}

/* A set lasts as long as its last path. Return: its extras, in @room if it has any. */
static struct route_extras *joint_extras(const struct route_attrs *set,
					 const struct route_attrs *added, struct route_extras *room)
{
	const uint64_t expires = extras_of(added)->expires;
	*room = *extras_of(set);
	room->expires = room->expires && expires ? MAX(room->expires, expires) : 0;
	return room->expires || room->metrics_size ? room : NULL;
}

int fib__route_join(struct fib_router *router, struct route_list *list, struct ranked_route route,
		    const struct route_attrs *model, bool is_report)
{
	const struct nexthop *base = route.attrs->nexthop, *added = model->nexthop;
	const size_t size = (base->paths->count + added->paths->count) * sizeof(struct fib_path);
	struct fib_path *paths = new_object(router, size);
	if (!paths)
		return -ENOMEM;
	const size_t kept = copy_paths(base, NULL, paths);
	size_t count = kept;
	for (size_t i = 0; i < added->paths->count; i++) {
		const struct fib_path *spec = &added->paths->at[i].adjacency->spec;
		if (!fib__nexthop_has_path(base, spec, true))
			paths[count++] = *spec;
		/* Linux shows the weight of a lone path only once another joins it. */
		else if (fib__path_agrees(&paths[0], spec, true))
			paths[0].weight = spec->weight;
	}
	struct route_extras extras;
	struct route_attrs joint = *route.attrs;
	joint.extras = joint_extras(route.attrs, model, &extras);
	/* Each path keeps the MTU of the route that it came as. */
	if (model->mtu != joint.mtu || model->mtu_is_unlocked || joint.mtu_is_unlocked) {
		fib__paths_take_mtu(paths, kept, &joint);
		fib__paths_take_mtu(paths + kept, count - kept, model);
		joint.mtu = 0;
		joint.mtu_is_unlocked = false;
	}
	const int error = reinstall(router, list, route, joint,
				    (struct inline_paths){paths, count, .is_report = is_report});
	free_object(router, paths, size);
	return error;
}

int fib__route_trim(struct fib_router *router, struct route_list *list, struct ranked_route route,
		    const struct path_choice *choice, bool is_report)
{
	const size_t size = route.attrs->nexthop->paths->count * sizeof(struct fib_path);
	struct fib_path *paths = new_object(router, size);
	if (!paths)
		return -ENOMEM;
	const size_t count = copy_paths(route.attrs->nexthop, choice, paths);
	const int error = reinstall(router, list, route, *route.attrs,
				    (struct inline_paths){paths, count, .is_report = is_report});
	free_object(router, paths, size);
	return error;
}
