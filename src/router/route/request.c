/* SPDX-License-Identifier: MIT */
/* What is checked here holds for every router. check/ has what Linux adds to it. */
#include "router/route/request.h"

#include "base/options.h"
#include "router/nexthop/object.h"
#include "router/registry/tables.h"

#define ECN_BITS    0x03
#define ROUTE_FLAGS (FIB_RT_SCOPED | FIB_RT_EXACT | FIB_RT_MTU_UNLOCKED)

static bool is_type(enum fib_type type)
{
	return (unsigned int)type <= FIB_TYPE_THROW || type == FIB_TYPE_UNSUPPORTED;
}

int fib__route_read_prefix(const struct fib_rt *route, struct prefix_ref *prefix)
{
	const uint8_t family = route->dst.family;
	if (!is_family(family) || !prefix_fits(&route->dst, family) || !is_type(route->type) ||
	    (route->path_count && !route->paths) || (route->metrics_size && !route->metrics) ||
	    (route->flags & ~(uint32_t)ROUTE_FLAGS) || !RESERVED_IS_ZERO(route))
		return -EINVAL;
	if (route->path_count > FIB_MAX_PATHS)
		return -ENOSPC;
	for (size_t i = 0; i < route->path_count; i++)
		if (!encap_is_valid(&route->paths[i].encap))
			return -EINVAL;
	*prefix = (struct prefix_ref){.dst = prefix_around(&route->dst, route->dst.len)};
	if (family == AF_INET)
		return route->src.len || route->expires || (route->tos & ECN_BITS) ||
				       prefix_has_host_bits(&route->dst)
			       ? -EINVAL
			       : 0;
	if (route->tos || (route->src.len && !prefix_fits(&route->src, family)))
		return -EINVAL;
	if (route->src.len)
		prefix->src = prefix_around(&route->src, route->src.len);
	return 0;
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
static int read_attrs(const struct fib_rt *route, const struct prefix_ref *prefix,
		      struct route_attrs *model)
{
	const uint8_t family = prefix->dst.family;
	const enum fib_type type = route->type ? route->type : FIB_TYPE_UNICAST;
	if ((route->source.family && route->source.family != family) ||
	    route->preference < FIB_PREF_LOW || route->preference > FIB_PREF_HIGH)
		return -EINVAL;
	*model = (struct route_attrs){
		.table = table_id_of(route),
		.mtu = route->mtu,
		.type = (uint8_t)type,
		.tos = route->tos,
		.span = (uint8_t)span_of(&prefix->dst),
		.source_family = route->source.family,
		.family = family,
		.scope = scope_of(route, type),
		.protocol = route->protocol,
		.source.v6 = address_of(&route->source).addr.v6,
		.mtu_is_unlocked = route->mtu && (route->flags & FIB_RT_MTU_UNLOCKED),
		.error = error_of(type),
		.metric = route->metric,
		.has_src = prefix->src.len > 0,
		.preference = (int8_t)(family == AF_INET6 ? route->preference : 0),
	};
	if (model->scope > FIB_RT_HOST ||
	    (family == AF_INET && type == FIB_TYPE_LOCAL && model->scope != FIB_RT_HOST) ||
	    (family == AF_INET && type >= FIB_TYPE_BROADCAST && type <= FIB_TYPE_ANYCAST &&
	     model->scope < FIB_RT_LINK))
		return -EINVAL;
	return 0;
}

static bool needs_paths(const struct fib_rt *route)
{
	return !route->nexthop_id && !is_reject(route->type) &&
	       (route->type != FIB_TYPE_UNSUPPORTED || route->path_count);
}

void fib__paths_take_mtu(struct fib_path *paths, size_t count, const struct route_attrs *attrs)
{
	for (size_t i = 0; attrs->mtu && i < count; i++) {
		paths[i].mtu = attrs->mtu;
		paths[i].flags &= ~(uint32_t)FIB_PATH_MTU_UNLOCKED;
		paths[i].flags |=
			PATH_HAS_ROUTE_MTU | (attrs->mtu_is_unlocked ? FIB_PATH_MTU_UNLOCKED : 0);
	}
}

/* Each path of an IPv6 route follows its own link's MTU. One that was read back has its own. */
static void move_mtu_to_paths(struct route_request *request)
{
	const size_t count = request->inline_paths.count;
	bool is_read_back = false;
	for (size_t i = 0; i < count; i++) {
		if (request->paths[i].flags & FIB_PATH_MTU_UNLOCKED) {
			request->paths[i].flags |= PATH_HAS_ROUTE_MTU;
			is_read_back = true;
		}
	}
	if (!request->attrs.mtu_is_unlocked || (count < 2 && !is_read_back))
		return;
	if (!is_read_back)
		fib__paths_take_mtu(request->paths, count, &request->attrs);
	request->attrs.mtu = 0;
	request->attrs.mtu_is_unlocked = false;
}

static int read_paths(struct fib_router *router, struct route_request *request)
{
	const struct fib_rt *route = request->given;
	const struct route_attrs *attrs = &request->attrs;
	const size_t count = route->path_count;
	if (!count)
		return -ENODEV;
	if (attrs->scope == FIB_RT_HOST && (count > 1 || route->paths[0].gateway.family))
		return -EINVAL;
	if (count > STACK_PATHS)
		request->paths = new_object(router, count * sizeof(struct fib_path));
	if (!request->paths)
		return -ENOMEM;
	request->inline_paths = (struct inline_paths){
		.paths = request->paths,
		.count = count,
		.family = attrs->family,
		.to_host = attrs->family == AF_INET ? attrs->scope == FIB_RT_HOST
						    : attrs->type == FIB_TYPE_LOCAL ||
							      attrs->type == FIB_TYPE_ANYCAST,
	};
	int error = 0;
	for (size_t i = 0; i < count && !error; i++) {
		request->paths[i] = route->paths[i];
		error = fib__path_normalise(&request->paths[i], attrs->family);
	}
	if (!error && attrs->family == AF_INET6)
		move_mtu_to_paths(request);
	return error;
}

int fib__request_open(struct fib_router *router, const struct fib_rt *route,
		      struct route_request *request)
{
	request->given = route;
	request->prefix.table = NULL;
	request->attrs.nexthop = NULL;
	request->paths = request->few;
	request->inline_paths = (struct inline_paths){0};
	int error = fib__route_read_prefix(route, &request->prefix);
	if (!error)
		error = read_attrs(route, &request->prefix, &request->attrs);
	if (!error && (route->expires || route->metrics_size)) {
		request->extras = (struct route_extras){.expires = route->expires,
							.metrics = route->metrics,
							.metrics_size = route->metrics_size};
		request->attrs.extras = &request->extras;
	}
	if (!error)
		error = fib__may_grow(router);
	return error || !needs_paths(route) ? error : read_paths(router, request);
}

int fib__request_bind(struct fib_router *router, struct route_request *request)
{
	struct route_attrs *attrs = &request->attrs;
	if (request->given->nexthop_id) {
		attrs->nexthop = object_find(router, request->given->nexthop_id);
		attrs->nexthop->refs++;
	} else if (request->inline_paths.count) {
		const int error =
			fib__inline_paths_get(router, &request->inline_paths, &attrs->nexthop);
		if (error)
			return error;
	}
	return fib__table_get(router, attrs->family, attrs->table, &request->prefix.table);
}

int fib__request_close(struct fib_router *router, struct route_request *request, int result)
{
	if (!result)
		fib__apply_reported_state(router, request->attrs.nexthop, &request->inline_paths);
	fib__table_put(router, request->prefix.table);
	fib__nexthop_put(router, request->attrs.nexthop);
	if (request->paths != request->few)
		free_object(router, request->paths,
			    request->inline_paths.count * sizeof(struct fib_path));
	return result;
}
