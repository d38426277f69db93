/* SPDX-License-Identifier: MIT */
/*
 * A stale peer is no obstacle: the first one gives its place to the next route that arrives, so
 * that peers end in the order in which they were added again.
 */
#include "router/route/verbs.h"

#include "router/lookup/path_mtu.h"
#include "router/route/attrs.h"
#include "router/route/install.h"
#include "router/route/join.h"
#include "router/route/match.h"
#include "router/route/request.h"

/* What a new route finds among those of its tos and metric. */
struct route_peers {
	bool any_fresh;
	struct ranked_route first, first_stale;
	struct ranked_route first_alike; /* that, like the new route, can or cannot join others */
	struct ranked_route duplicate;
};

void fib__change_open(struct route_change *change, struct fib_router *router,
		      const struct prefix_ref *prefix, bool is_report)
{
	change->router = router;
	change->is_report = is_report;
	fib__list_open(router, prefix, &change->list);
}

static struct ranked_route first_peer(const struct route_list *list,
				      const struct route_attrs *model, enum route_group group)
{
	const struct route_filter filter = {
		.group = group, .tos = model->tos, .metric = model->metric};
	return fib__list_first(list, &filter);
}

/* One more than the age of the youngest peer, which is the last of its preference. */
static uint32_t next_age(const struct route_list *list, const struct route_attrs *model)
{
	struct route_attrs last = {.metric = model->metric, .age = UINT32_MAX};
	uint32_t age = 0;
	for (last.preference = FIB_PREF_LOW; last.preference <= FIB_PREF_HIGH; last.preference++) {
		const struct route_attrs *peer = fib__list_gap(list, &last, RANK_LAST).before.attrs;
		if (peer && peer->metric == model->metric)
			age = MAX(age, peer->age + 1);
	}
	return age;
}

/* It also gives @model its age. */
static struct route_peers find_peers(const struct route_change *change, struct route_attrs *model)
{
	const struct route_list *list = &change->list;
	model->age = 0;
	if (!list->count)
		return (struct route_peers){0};
	const struct ranked_route joinable = first_peer(list, model, GROUP_JOINABLE);
	const struct ranked_route plain = first_peer(list, model, GROUP_PLAIN);
	struct route_peers peers = {
		.any_fresh = joinable.attrs || plain.attrs,
		.first_stale = first_peer(list, model, GROUP_STALE),
		.first_alike = fib__attrs_can_join(model) ? joinable : plain,
	};
	peers.first = fib__listed_first(peers.first_stale, fib__listed_first(joinable, plain));
	if (peers.any_fresh)
		peers.duplicate =
			fib__route_find_duplicate(change->router, list, model, change->is_report);
	if (peers.first.attrs && model->family == AF_INET6)
		model->age = next_age(list, model);
	return peers;
}

/* IPv6 exceptions belong to the route. Those of IPv4 and of objects belong to the adjacency. */
static void drop_exceptions(const struct route_change *change, const struct nexthop *nexthop)
{
	const struct fib_prefix *dst = &change->list.prefix.dst;
	if (dst->family == AF_INET6 && nexthop && !nexthop->id)
		fib__exceptions_drop_route(change->router, nexthop, dst);
}

static int replace(struct route_change *change, struct route_attrs *model, struct ranked_route old)
{
	struct nexthop *was = old.attrs->nexthop;
	if (model->metric == old.attrs->metric)
		model->age = old.attrs->age;
	if (was)
		was->refs++;
	const bool is_refresh = old.attrs->stale;
	const int error = fib__route_install(change->router, &change->list, model, old, RANK_LAST);
	if (!error && !is_refresh)
		drop_exceptions(change, was);
	fib__nexthop_put(change->router, was);
	return error;
}

static int replace_peer(struct route_change *change, struct route_attrs *model,
			const struct route_peers *peers)
{
	const struct ranked_route duplicate = peers->duplicate;
	/* Linux repeats each route of a next-hop object that changes, as a replacement. */
	if (change->is_report && duplicate.attrs && fib__attrs_agree(duplicate.attrs, model))
		return 0;
	if (model->family == AF_INET6)
		return replace(change, model,
			       peers->first_alike.attrs ? peers->first_alike : peers->first);
	if (duplicate.attrs)
		return duplicate.rank == peers->first.rank ? 0 : -EEXIST;
	return replace(change, model, peers->first);
}

int fib__route_add(struct route_change *change, enum fib_verb verb, struct route_attrs *model)
{
	const struct route_peers peers = find_peers(change, model);
	const bool prepends = verb == FIB_VERB_PREPEND && model->family == AF_INET;
	if (verb >= FIB_VERB_REPLACE && peers.first.attrs)
		return replace_peer(change, model, &peers);
	if (verb == FIB_VERB_CHANGE)
		return -ENOENT;
	if (peers.duplicate.attrs || (verb == FIB_VERB_ADD && peers.any_fresh))
		return -EEXIST;
	if (peers.first_alike.attrs && fib__attrs_can_join(model))
		return fib__route_join(change->router, &change->list, peers.first_alike, model,
				       change->is_report);
	if (peers.first_stale.attrs && !prepends)
		return replace(change, model, peers.first_stale);
	return fib__route_install(change->router, &change->list, model, (struct ranked_route){0},
				  prepends ? RANK_FIRST : RANK_LAST);
}

int fib__route_swap(struct route_change *change, const struct fib_rt *old,
		    struct route_attrs *model)
{
	struct route_list *list = &change->list;
	const struct ranked_route gone = fib__route_select(list, old);
	if (!gone.attrs)
		return fib__route_add(change, FIB_VERB_REPLACE, model);
	const struct route_peers peers = find_peers(change, model);
	const bool is_peer = gone.attrs->tos == model->tos && gone.attrs->metric == model->metric;
	const bool repeats_another = peers.duplicate.attrs && peers.duplicate.rank != gone.rank;
	if (is_peer ? !repeats_another : !peers.first.attrs)
		return replace(change, model, gone);
	const int error = is_peer ? replace(change, model, peers.duplicate)
				  : replace_peer(change, model, &peers);
	/* Ranks can move when a route is added, so the old one is found again. */
	if (!error)
		fib__route_uninstall(change->router, list,
				     fib__list_find(change->router, list, gone.attrs));
	return error;
}

int fib__route_delete(struct fib_router *router, const struct fib_rt *route, bool is_report)
{
	struct route_change change;
	struct prefix_ref prefix;
	const int error = fib__route_read_prefix(route, &prefix);
	if (error)
		return error;
	prefix.table = table_find(router, prefix.dst.family, table_id_of(route));
	fib__change_open(&change, router, &prefix, is_report);
	const struct ranked_route found = fib__route_select(&change.list, route);
	if (!found.attrs)
		return -ESRCH;
	const struct nexthop *nexthop = found.attrs->nexthop;
	if (fib__attrs_can_join(found.attrs) && route->path_count &&
	    route->paths[0].gateway.family) {
		struct path_choice named;
		fib__paths_choose(nexthop, route, &named);
		if (named.count < route->path_count && !is_report)
			return -ESRCH;
		if (named.count < fib__nexthop_width(nexthop))
			return fib__route_trim(router, &change.list, found, &named, is_report);
	}
	drop_exceptions(&change, nexthop);
	fib__route_uninstall(router, &change.list, found);
	return 0;
}
