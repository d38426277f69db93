/* SPDX-License-Identifier: MIT */
/* The calls that change routes: checking a route, and turning it into a site and a record. */
#include "router/nexthop.h"
#include "router/routes.h"

#define IPV6_DEFAULT_METRIC 1024
#define ECN_BITS	    0x03
#define STACK_PATHS	    4

static bool is_type(enum fib_type type)
{
	return (unsigned int)type <= FIB_TYPE_THROW || type == FIB_TYPE_UNSUPPORTED;
}

/* Check what every verb reads. @site gets the prefixes, but no table. */
static int read_key(const struct fib_rt *route, struct site *site)
{
	const uint8_t family = route->dst.family;
	if (!is_family(family) || !prefix_fits(&route->dst, family) || !is_type(route->type) ||
	    (route->path_count && !route->paths) ||
	    (route->flags & ~(uint32_t)(FIB_RT_SCOPED | FIB_RT_EXACT)))
		return -EINVAL;
	if (route->path_count > FIB_MAX_PATHS)
		return -ENOSPC;
	*site = (struct site){.dst = prefix_around(&route->dst, route->dst.len)};
	if (family == AF_INET)
		return route->src.len || (route->tos & ECN_BITS) ||
				       !address_equal(&site->dst, &route->dst)
			       ? -EINVAL
			       : 0;
	if (route->tos || (route->src.len && !prefix_fits(&route->src, family)))
		return -EINVAL;
	if (route->src.len)
		site->src = prefix_around(&route->src, route->src.len);
	return 0;
}

static uint32_t table_of(const struct fib_rt *route)
{
	return route->table ? route->table : FIB_RT_MAIN;
}

static uint8_t scope_of(const struct fib_rt *route, enum fib_type type)
{
	if (route->dst.family == AF_INET6)
		return FIB_RT_UNIVERSE;
	if (route->flags & FIB_RT_SCOPED)
		return route->scope;
	if (type == FIB_TYPE_LOCAL)
		return FIB_RT_HOST;
	if (type == FIB_TYPE_UNICAST)
		return route->nexthop_id || route->path_count > 1 ||
				       (route->path_count && route->paths[0].gateway.family)
			       ? FIB_RT_UNIVERSE
			       : FIB_RT_LINK;
	return type <= FIB_TYPE_MULTICAST ? FIB_RT_LINK : FIB_RT_UNIVERSE;
}

static int32_t error_of(enum fib_type type)
{
	switch (type) {
	case FIB_TYPE_BLACKHOLE:
		return -EINVAL;
	case FIB_TYPE_UNREACHABLE:
		return -EHOSTUNREACH;
	case FIB_TYPE_PROHIBIT:
		return -EACCES;
	case FIB_TYPE_THROW:
		return -ENETUNREACH;
	case FIB_TYPE_UNSUPPORTED:
		return -EOPNOTSUPP;
	default:
		return 0;
	}
}

static enum span span_of(const struct fib_prefix *dst)
{
	if (dst->len == 0)
		return SPAN_DEFAULT;
	if (dst->family == AF_INET6 && address_is_scoped(&dst->addr.v6))
		return SPAN_SCOPED;
	return dst->family == AF_INET && dst->len == 32 ? SPAN_HOST : SPAN_OTHER;
}

/* All but the next hop. */
static int read_record(const struct fib_rt *route, const struct site *site, bool trusted,
		       struct record *model)
{
	const uint8_t family = site->dst.family;
	const enum fib_type type = route->type ? route->type : FIB_TYPE_UNICAST;
	if ((route->source.family && route->source.family != family) ||
	    route->preference < FIB_PREF_LOW || route->preference > FIB_PREF_HIGH)
		return -EINVAL;
	*model = (struct record){
		.table = table_of(route),
		.mtu = route->mtu,
		.type = (uint8_t)type,
		.tos = route->tos,
		.span = (uint8_t)span_of(&site->dst),
		.source_family = route->source.family,
		.family = family,
		.scope = scope_of(route, type),
		.protocol = route->protocol,
		.source.v6 = address_of(&route->source).addr.v6,
		.error = error_of(type),
		.metric = route->metric,
		.has_src = site->src.len > 0,
		.preference = (int8_t)(family == AF_INET6 ? route->preference : 0),
	};
	if (family == AF_INET6 && !model->metric && !trusted)
		model->metric = IPV6_DEFAULT_METRIC;
	if (model->scope > FIB_RT_HOST ||
	    (family == AF_INET && type == FIB_TYPE_LOCAL && model->scope != FIB_RT_HOST) ||
	    (family == AF_INET && type >= FIB_TYPE_BROADCAST && type <= FIB_TYPE_ANYCAST &&
	     model->scope < FIB_RT_LINK))
		return -EINVAL;
	return 0;
}

static int use_object(const struct fib_router *router, const struct fib_rt *route, bool trusted,
		      struct record *model)
{
	struct nexthop *object = fib__object_find(router, route->nexthop_id);
	if (!object || (!trusted && (route->path_count || route->src.len)))
		return -EINVAL;
	for (size_t i = 0; i < object->paths->count && !trusted; i++) {
		const struct hop *hop = object->paths->at[i].hop;
		if (hop && model->family == AF_INET6 && hop->owner->family == AF_INET)
			return -EINVAL;
		if (hop && model->scope == FIB_RT_HOST &&
		    (hop->spec.gateway.family || object->kind == FIB_NEXTHOP_GROUP))
			return -EINVAL;
	}
	object->refs++;
	model->nexthop = object;
	return 0;
}

static int check_paths(const struct fib_router *router, const struct path_use *use,
		       struct fib_path *paths, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const bool is_ipv6_set = use->family == AF_INET6 && count > 1 && !use->trusted;
		if (is_ipv6_set && !paths[i].gateway.family)
			return -EINVAL;
		const int error = fib__check_path(router, use, &paths[i]);
		if (error)
			return error;
		for (size_t j = 0; j < i && is_ipv6_set; j++)
			if (paths[i].ifindex == paths[j].ifindex &&
			    address_equal(&paths[i].gateway, &paths[j].gateway))
				return -EEXIST;
	}
	return 0;
}

static int use_paths(struct fib_router *router, const struct fib_rt *route, bool trusted,
		     struct record *model)
{
	const bool to_host = model->family == AF_INET ? model->scope == FIB_RT_HOST
						      : model->type == FIB_TYPE_LOCAL ||
								model->type == FIB_TYPE_ANYCAST;
	const struct path_use use = {model->family, model->scope, model->table, to_host, trusted};
	const size_t count = route->path_count, size = count * sizeof(struct fib_path);
	if (!count)
		return -ENODEV;
	if (model->scope == FIB_RT_HOST && (count > 1 || route->paths[0].gateway.family))
		return -EINVAL;
	struct fib_path few[STACK_PATHS];
	struct fib_path *paths = count <= STACK_PATHS ? few : new_object(router, size);
	if (!paths)
		return -ENOMEM;
	memcpy(paths, route->paths, size);
	int error = check_paths(router, &use, paths, count);
	const struct spelling spelling = {paths, count, model->family, to_host};
	if (!error)
		error = fib__nexthop_spell(router, &spelling, &model->nexthop);
	if (paths != few)
		free_object(router, paths, size);
	return error;
}

/* On success @model holds a reference to its next hop, if it has one. */
static int read_nexthop(struct fib_router *router, const struct fib_rt *route, bool trusted,
			struct record *model)
{
	if (route->nexthop_id)
		return use_object(router, route, trusted, model);
	if (!is_reject(model->type))
		return model->type == FIB_TYPE_UNSUPPORTED && !route->path_count
			       ? 0
			       : use_paths(router, route, trusted, model);
	/* IPv6 ignores the path of a route that rejects, if its link exists. */
	if (!route->path_count || trusted)
		return 0;
	if (model->family == AF_INET)
		return -EINVAL;
	return route->paths[0].ifindex && !link_find(router, route->paths[0].ifindex) ? -ENODEV : 0;
}

static int check_source(const struct fib_router *router, const struct fib_rt *route,
			const struct record *model)
{
	if (!route->source.family || (model->family == AF_INET && is_reject(model->type)))
		return 0;
	if (model->family == AF_INET && model->type == FIB_TYPE_LOCAL &&
	    address_equal(&route->source, &route->dst))
		return 0;
	const struct hop *hop = model->nexthop ? model->nexthop->paths->at[0].hop : NULL;
	const uint32_t ifindex = hop ? hop->spec.ifindex : FIB_LOOPBACK;
	return fib__is_own_address(router, &route->source, model->table, ifindex) ? 0 : -EINVAL;
}

/* @old, unless NULL, describes the route that this one is to replace. */
static int add_route(struct fib_router *router, enum fib_verb verb, const struct fib_rt *route,
		     bool of_address, const struct fib_rt *old)
{
	const bool trusted = of_address || is_mirror(router);
	struct site site;
	struct record model;
	int error = read_key(route, &site);
	if (!error)
		error = read_record(route, &site, trusted, &model);
	if (!error)
		error = fib__may_grow(router);
	if (!error)
		error = read_nexthop(router, route, trusted, &model);
	if (error)
		return error;
	model.of_address = of_address;
	if (!trusted)
		error = check_source(router, route, &model);
	if (!error)
		error = fib__table_get(router, model.family, model.table, &site.table);
	if (!error) {
		fib__load_reveal(router, &site);
		const struct alias victim =
			old ? fib__route_select(router, &site, old) : (struct alias){0};
		error = fib__route_insert(router, &site, verb, &model, victim);
	}
	fib__table_put(router, site.table);
	fib__nexthop_put(router, model.nexthop);
	return error;
}

int fib__route_change(struct fib_router *router, enum fib_verb verb, const struct fib_rt *route,
		      bool of_address)
{
	if ((unsigned int)verb > FIB_VERB_DELETE)
		return -EINVAL;
	if (verb != FIB_VERB_DELETE)
		return add_route(router, verb, route, of_address, NULL);
	struct site site;
	const int error = read_key(route, &site);
	if (error)
		return error;
	if (route->nexthop_id && !is_mirror(router) && !fib__object_find(router, route->nexthop_id))
		return -EINVAL;
	site.table = fib__table_find(router, site.dst.family, table_of(route));
	return fib__route_delete(router, &site, route);
}

static int finish(struct fib_router *router, int result)
{
	fib__heap_poll(&router->heap);
	return router_unlock(router, result);
}

int fib_router_route(struct fib_router *router, enum fib_verb verb, const struct fib_rt *route)
{
	if (!router || !route)
		return -EINVAL;
	fib__load_commit(router_lock(router));
	return finish(router, fib__route_change(router, verb, route, false));
}

int fib_router_swap_route(struct fib_router *router, const struct fib_rt *old,
			  const struct fib_rt *route)
{
	struct site from, to;
	if (!router || !old || !route)
		return -EINVAL;
	int error = read_key(old, &from);
	if (!error)
		error = read_key(route, &to);
	if (error)
		return error;
	if (table_of(old) != table_of(route) || from.dst.family != to.dst.family ||
	    !prefix_equal(&from.dst, &to.dst) || !prefix_equal(&from.src, &to.src))
		return -EINVAL;
	fib__load_commit(router_lock(router));
	return finish(router, add_route(router, FIB_VERB_REPLACE, route, false, old));
}

ssize_t fib_router_apply(struct fib_router *router, struct fib_rt_change *changes, size_t n)
{
	if (!router || (n && !changes))
		return -EINVAL;
	ssize_t failed = 0;
	fib__load_commit(router_lock(router));
	for (struct fib_rt_change *change = changes; n--; change++) {
		change->result = fib__route_change(router, change->verb, &change->route, false);
		failed += change->result != 0;
		fib__heap_poll(&router->heap);
	}
	router_unlock(router, 0);
	return failed;
}
