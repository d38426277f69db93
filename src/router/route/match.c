/* SPDX-License-Identifier: MIT */
/* Each search has a test of one route, and a choice of the groups that are worth testing. */
#include "router/route/match.h"

#include "router/nexthop/adjacency.h"
#include "router/route/attrs.h"

bool fib__path_agrees(const struct fib_path *path, const struct fib_path *wanted, bool exactly)
{
	return number_agrees(path->ifindex, wanted->ifindex, exactly) &&
	       ((!wanted->gateway.family && !exactly) ||
		address_equal(&wanted->gateway, &path->gateway)) &&
	       (!exactly || encap_equal(&path->encap, &wanted->encap));
}

/* Only an IPv4 delete compares these whenever it names them. */
static bool carries(const struct fib_path *path, const struct fib_path *wanted, bool exactly)
{
	return (!wanted->encap.type || encap_equal(&path->encap, &wanted->encap)) &&
	       number_agrees(path->realms, wanted->realms, exactly);
}

static bool has_options(const struct fib_path *path, const struct fib_path *wanted)
{
	return !((path->flags ^ wanted->flags) & FIB_PATH_ONLINK) &&
	       (!wanted->weight || wanted->weight == path->weight);
}

bool fib__nexthop_has_path(const struct nexthop *nexthop, const struct fib_path *wanted,
			   bool exactly)
{
	for (size_t i = 0; i < nexthop->paths->count; i++) {
		const struct adjacency *adjacency = nexthop->paths->at[i].adjacency;
		if (adjacency && !adjacency->is_leaving &&
		    fib__path_agrees(&adjacency->spec, wanted, exactly))
			return true;
	}
	return false;
}

static bool paths_agree(const struct route_attrs *attrs, const struct fib_rt *route, bool exactly)
{
	const struct nexthop *nexthop = attrs->nexthop;
	const struct fib_path *wanted = route->paths;
	if (route->nexthop_id)
		return nexthop && nexthop->id == route->nexthop_id;
	if (!route->path_count)
		return !exactly || !nexthop;
	if (!nexthop)
		return attrs->type == FIB_TYPE_UNSUPPORTED ||
		       (attrs->family == AF_INET6 && !wanted->gateway.family &&
			wanted->ifindex == FIB_LOOPBACK);
	if (nexthop->id)
		return false;
	if (attrs->family == AF_INET6)
		return fib__nexthop_has_path(nexthop, wanted, exactly);
	const size_t count = nexthop->paths->count;
	if (exactly ? route->path_count != count
		    : route->path_count > 1 && route->path_count < count)
		return false;
	for (size_t i = 0; i < MIN(route->path_count, count); i++) {
		const struct adjacency *adjacency = nexthop->paths->at[i].adjacency;
		if (!adjacency || adjacency->is_leaving ||
		    !fib__path_agrees(&adjacency->spec, &wanted[i], exactly) ||
		    !carries(&adjacency->spec, &wanted[i], exactly) ||
		    (exactly && !has_options(&adjacency->spec, &wanted[i])))
			return false;
	}
	return true;
}

static bool agrees(const struct route_attrs *attrs, const void *wanted)
{
	const struct fib_rt *route = wanted;
	const bool exactly = route->flags & FIB_RT_EXACT;
	if (!number_agrees(attrs->metric, route->metric, exactly) ||
	    !paths_agree(attrs, route, exactly))
		return false;
	/* Linux keeps the attributes of each path of an IPv6 route, and we those of the first. */
	if (exactly && fib__attrs_can_join(attrs))
		return true;
	/* It also calls a route a blackhole for as long as its next-hop object is one. */
	const bool by_object = exactly && route->nexthop_id && route->type == FIB_TYPE_BLACKHOLE;
	if ((!by_object && !number_agrees(attrs->type, route->type, false)) ||
	    !number_agrees(attrs->protocol, route->protocol, exactly))
		return false;
	if (attrs->family == AF_INET6)
		return true;
	const struct fib_prefix source = address_from(attrs->source_family, &attrs->source);
	const struct route_extras *extras = extras_of(attrs);
	if ((exactly || route->metrics_size) && !bytes_equal(extras->metrics, extras->metrics_size,
							     route->metrics, route->metrics_size))
		return false;
	if (exactly && route->mtu &&
	    attrs->mtu_is_unlocked != !!(route->flags & FIB_RT_MTU_UNLOCKED))
		return false;
	return route->tos == attrs->tos && number_agrees(attrs->mtu, route->mtu, exactly) &&
	       (!(route->flags & FIB_RT_SCOPED) || route->scope == attrs->scope) &&
	       ((!route->source.family && !exactly) || address_equal(&route->source, &source));
}

struct ranked_route fib__route_select(const struct route_list *list, const struct fib_rt *route)
{
	struct route_filter filter = {.group = route->nexthop_id ? GROUP_OBJECT : GROUP_ALL,
				      .value = route->nexthop_id,
				      .tos = route->tos,
				      .any_metric =
					      !route->metric && !(route->flags & FIB_RT_EXACT),
				      .metric = route->metric,
				      .accepts = agrees,
				      .ctx = route};
	if (route->nexthop_id || !route->path_count || !list->index)
		return fib__list_first(list, &filter);
	/* Some routes without a next hop agree with a path too. */
	filter.group = GROUP_LINK;
	const struct ranked_route without_nexthop = fib__list_first(list, &filter);
	fib__filter_by_path(&filter, &route->paths[0]);
	return fib__listed_first(without_nexthop, fib__list_first(list, &filter));
}

struct duplicate_test {
	const struct route_attrs *model;
	bool needs_all_paths;
};

static bool is_duplicate(const struct route_attrs *peer, const void *ctx)
{
	const struct duplicate_test *test = ctx;
	const struct nexthop *a = peer->nexthop, *b = test->model->nexthop;
	if (peer->stale)
		return false;
	if (peer->family == AF_INET)
		return fib__attrs_agree(peer, test->model);
	if (a == b || !a || !b || a->id || b->id)
		return a == b;
	size_t known = 0;
	for (size_t i = 0; i < b->paths->count; i++)
		known += fib__nexthop_has_path(a, &b->paths->at[i].adjacency->spec, true);
	return test->needs_all_paths ? known == b->paths->count : known > 0;
}

struct ranked_route fib__route_find_duplicate(const struct fib_router *router,
					      const struct route_list *list,
					      const struct route_attrs *model, bool is_report)
{
	const struct duplicate_test test = {model, is_report};
	const struct nexthop *nexthop = model->nexthop;
	struct route_filter filter = {.group = GROUP_LINK,
				      .tos = model->tos,
				      .metric = model->metric,
				      .accepts = is_duplicate,
				      .ctx = &test};
	if (model->family == AF_INET) {
		filter.group = GROUP_CONTENT;
		filter.value = fib__attrs_hash(router, model);
	} else if (nexthop && nexthop->id) {
		filter.group = GROUP_OBJECT;
		filter.value = nexthop->id;
	} else if (nexthop && list->index) {
		struct ranked_route first = {0};
		for (size_t i = 0; i < nexthop->paths->count; i++) {
			fib__filter_by_path(&filter, &nexthop->paths->at[i].adjacency->spec);
			first = fib__listed_first(first, fib__list_first(list, &filter));
			/* The sets that have all the paths are among those that have the first. */
			if (is_report)
				break;
		}
		return first;
	}
	return fib__list_first(list, &filter);
}
