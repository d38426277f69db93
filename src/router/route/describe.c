/* SPDX-License-Identifier: MIT */
/* From a prefix, attributes and a next hop back to a struct fib_rt. */
#include "router/route/describe.h"

#include "router/route/attrs.h"
#include "router/route/request.h"

static struct shown_paths show_paths(const struct nexthop *nexthop, struct fib_path *room)
{
	struct shown_paths shown = {.paths = room};
	for (size_t i = 0; nexthop && i < nexthop->paths->count; i++) {
		const struct adjacency *adjacency = nexthop->paths->at[i].adjacency;
		if (!adjacency)
			continue;
		/* An IPv6 route whose paths have their own MTUs shows the first, as in Linux. */
		if (!shown.count && (adjacency->spec.flags & PATH_HAS_ROUTE_MTU)) {
			shown.route_mtu = adjacency->spec.mtu;
			shown.mtu_is_unlocked = adjacency->spec.flags & FIB_PATH_MTU_UNLOCKED;
		}
		shown.is_unsupported |= adjacency->spec.encap.type && adjacency->decision.error;
		room[shown.count++] = fib__path_show(&nexthop->paths->at[i], PATH_PUBLIC);
	}
	return shown;
}

/* All but the prefix. */
static struct fib_rt describe(const struct route_attrs *attrs, const struct shown_paths *shown)
{
	const struct route_extras *extras = extras_of(attrs);
	const bool is_unlocked = attrs->mtu ? attrs->mtu_is_unlocked : shown->mtu_is_unlocked;
	return (struct fib_rt){
		.source = address_from(attrs->source_family, &attrs->source),
		.table = attrs->table,
		.metric = attrs->metric,
		.mtu = attrs->mtu ? attrs->mtu : shown->route_mtu,
		.flags = FIB_RT_SCOPED | (is_unlocked ? FIB_RT_MTU_UNLOCKED : 0),
		.type = shown->is_unsupported && !attrs->error ? FIB_TYPE_UNSUPPORTED : attrs->type,
		.preference = attrs->preference,
		.tos = attrs->tos,
		.scope = attrs->scope,
		.protocol = attrs->protocol,
		.nexthop_id = attrs->nexthop ? attrs->nexthop->id : 0,
		.paths = shown->paths,
		.path_count = shown->count,
		.expires = extras->expires,
		.metrics = extras->metrics,
		.metrics_size = extras->metrics_size,
	};
}

static struct fib_rt *with_prefix(struct fib_rt *route, const struct fib_prefix *dst,
				  const struct fib_prefix *src)
{
	route->dst = *dst;
	route->src = src->len ? *src : address_from(0, NULL);
	return route;
}

int fib__route_visit(struct fib_router *router, const struct fib_route *entry, uint32_t table,
		     fib_rt_fn *visit, void *ctx)
{
	const struct route_attrs *attrs = attrs_at(router, entry->nexthop);
	const size_t count = attrs->nexthop ? attrs->nexthop->paths->count : 0;
	struct fib_path few[STACK_PATHS];
	struct fib_path *room =
		count <= STACK_PATHS ? few : new_object(router, count * sizeof(*room));
	if (!room)
		return -ENOMEM;
	const struct shown_paths shown = show_paths(attrs->nexthop, room);
	struct fib_rt route = describe(attrs, &shown);
	route.table = table;
	const int result = visit(ctx, with_prefix(&route, &entry->dst, &entry->src));
	if (room != few)
		free_object(router, room, count * sizeof(*room));
	return result;
}

/* The paths of an object change without its routes, and have a callback of their own. */
static struct shown_paths show_inline(const struct fib_router *router,
				      const struct nexthop *nexthop, size_t moment)
{
	return show_paths(nexthop && !nexthop->id ? nexthop : NULL,
			  router->change_room->paths[moment]);
}

static struct fib_rt describe_at(const struct fib_router *router, const struct route_attrs *attrs,
				 size_t moment)
{
	if (!attrs)
		return (struct fib_rt){0};
	const struct shown_paths shown = show_inline(router, attrs->nexthop, moment);
	return describe(attrs, &shown);
}

void fib__route_notify_change(const struct fib_router *router, const struct prefix_ref *prefix,
			      const struct route_attrs *old, const struct route_attrs *now)
{
	if (old && now && fib__attrs_agree(old, now))
		return;
	struct fib_rt before = describe_at(router, old, BEFORE);
	struct fib_rt after = describe_at(router, now, AFTER);
	router->opts.route_changed(router->opts.changed_ctx,
				   old ? with_prefix(&before, &prefix->dst, &prefix->src) : NULL,
				   now ? with_prefix(&after, &prefix->dst, &prefix->src) : NULL);
}

struct shown_paths fib__paths_before(const struct fib_router *router, const struct nexthop *nexthop)
{
	return router->opts.route_changed ? show_inline(router, nexthop, BEFORE)
					  : (struct shown_paths){0};
}

void fib__routes_notify(const struct fib_router *router, const struct route_attrs *attrs,
			const struct route_attrs *old, const struct shown_paths *paths)
{
	if (!router->opts.route_changed)
		return;
	struct fib_rt before = describe(old, paths), after = describe_at(router, attrs, AFTER);
	struct prefix_ref prefix;
	for (size_t position = 0; fib__bag_next(attrs, &position, &prefix);)
		router->opts.route_changed(router->opts.changed_ctx,
					   with_prefix(&before, &prefix.dst, &prefix.src),
					   with_prefix(&after, &prefix.dst, &prefix.src));
}
