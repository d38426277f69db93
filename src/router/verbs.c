/* SPDX-License-Identifier: MIT */
/*
 * What add, append, prepend, replace, change and delete do to the aliases of a prefix. Aliases of
 * one tos and metric are peers. A stale peer is no obstacle: the first one gives its place to the
 * next route that arrives, so that peers end in the order in which they were added again.
 */
#include "router/nexthop.h"
#include "router/routes.h"

/* What a new route finds at its site. */
struct peers {
	size_t aliases;
	bool any_fresh;
	uint32_t next_age;
	struct alias first, first_stale;
	struct alias first_alike; /* that, like the new route, can or cannot join others */
	struct alias twin;	  /* a fresh peer that the new route duplicates */
};

/* Whether an IPv6 route merges with its peers into one of many paths. */
static bool can_join(const struct record *record)
{
	const struct nexthop *nexthop = record->nexthop;
	if (record->family != AF_INET6 || !nexthop || nexthop->id ||
	    record->protocol == PROTOCOL_RA)
		return false;
	for (size_t i = 0; i < nexthop->paths->count; i++)
		if (nexthop->paths->at[i].hop)
			return nexthop->paths->at[i].hop->spec.gateway.family != 0;
	return false;
}

/* Whether @path has the link and the gateway that @wanted names. */
static bool path_agrees(const struct fib_path *path, const struct fib_path *wanted, bool exactly)
{
	return number_agrees(path->ifindex, wanted->ifindex, exactly) &&
	       ((!wanted->gateway.family && !exactly) ||
		address_equal(&wanted->gateway, &path->gateway));
}

static bool has_options(const struct fib_path *path, const struct fib_path *wanted)
{
	return path->flags == (wanted->flags & FIB_PATH_ONLINK) &&
	       (!wanted->weight || wanted->weight == path->weight);
}

static bool has_path(const struct nexthop *nexthop, const struct fib_path *wanted, bool exactly)
{
	for (size_t i = 0; i < nexthop->paths->count; i++) {
		const struct hop *hop = nexthop->paths->at[i].hop;
		if (hop && path_agrees(&hop->spec, wanted, exactly))
			return true;
	}
	return false;
}

/* A mirror is told of a whole set each time it grows, so only one with nothing new is a twin. */
static bool is_twin(const struct fib_router *router, const struct record *peer,
		    const struct record *model)
{
	const struct nexthop *a = peer->nexthop, *b = model->nexthop;
	if (model->family == AF_INET)
		return fib__records_agree(peer, model);
	if (a == b || !a || !b || a->id || b->id)
		return a == b;
	size_t known = 0;
	for (size_t i = 0; i < b->paths->count; i++)
		known += has_path(a, &b->paths->at[i].hop->spec, true);
	return is_mirror(router) ? known == b->paths->count : known > 0;
}

/* The walk is in lookup order, and Linux's list is by age. */
static void keep_older(struct alias *kept, struct alias alias)
{
	if (!kept->record || alias.record->age < kept->record->age)
		*kept = alias;
}

static struct peers find_peers(const struct fib_router *router, const struct site *site,
			       const struct record *model)
{
	struct peers peers = {0};
	struct alias_walk walk;
	struct alias alias;
	for (fib__aliases_start(&walk, site); fib__aliases_next(router, &walk, &alias);) {
		const struct record *peer = alias.record;
		peers.aliases++;
		if (peer->tos != model->tos || peer->metric != model->metric)
			continue;
		keep_older(&peers.first, alias);
		if (model->family == AF_INET6)
			peers.next_age = MAX(peers.next_age, peer->age + 1);
		if (peer->stale) {
			keep_older(&peers.first_stale, alias);
			continue;
		}
		peers.any_fresh = true;
		if (can_join(peer) == can_join(model))
			keep_older(&peers.first_alike, alias);
		if (is_twin(router, peer, model))
			keep_older(&peers.twin, alias);
	}
	return peers;
}

/* Lookups break ties between IPv6 peers by interface, if they know that there are any. */
static void mark_tied(const struct fib_router *router, const struct site *site)
{
	struct alias_walk walk;
	struct alias alias;
	struct record *previous = NULL;
	for (fib__aliases_start(&walk, site); fib__aliases_next(router, &walk, &alias);) {
		if (previous && previous->metric == alias.record->metric)
			PUBLISH(previous->tied, true);
		previous = alias.record;
	}
}

/* Put @old back with its own paths, less those that @minus names, and those of @plus. */
static int respell(struct fib_router *router, const struct site *site, struct alias old,
		   const struct nexthop *plus, const struct fib_rt *minus)
{
	const struct nexthop *base = old.record->nexthop;
	const size_t room = base->paths->count + (plus ? plus->paths->count : 0);
	struct fib_path *paths = new_object(router, room * sizeof(*paths));
	if (!paths)
		return -ENOMEM;
	size_t count = fib__nexthop_read(base, HOP_SEVERED, paths);
	/* Linux shows the weight of a lone path only once another joins it. */
	for (size_t i = 0; plus && i < plus->paths->count; i++) {
		const struct fib_path *spec = &plus->paths->at[i].hop->spec;
		if (!has_path(base, spec, true))
			paths[count++] = *spec;
		else if (path_agrees(&paths[0], spec, true))
			paths[0].weight = spec->weight;
	}
	for (size_t i = 0; minus && i < minus->path_count; i++) {
		size_t at = 0;
		while (at < count && !path_agrees(&paths[at], &minus->paths[i], false))
			at++;
		if (at < count)
			memmove(&paths[at], &paths[at + 1], (--count - at) * sizeof(*paths));
	}
	struct record model = *old.record;
	model.tied = false;
	const struct spelling spelling = {paths, count, AF_INET6, base->to_host};
	int error = count > FIB_MAX_PATHS ? -ENOSPC
					  : fib__nexthop_spell(router, &spelling, &model.nexthop);
	free_object(router, paths, room * sizeof(*paths));
	if (error)
		return error;
	error = fib__alias_put(router, site, &model, old, PLACE_LAST);
	if (!error && minus)
		mark_tied(router, site);
	fib__nexthop_put(router, model.nexthop);
	return error;
}

/* IPv6 exceptions belong to the route, whereas those of IPv4 and of objects belong to the hop. */
static void drop_exceptions(struct fib_router *router, const struct site *site,
			    const struct nexthop *nexthop)
{
	if (site->dst.family == AF_INET6 && nexthop && !nexthop->id)
		fib__exceptions_drop_route(router, nexthop, &site->dst);
}

static int replace(struct fib_router *router, const struct site *site, struct record *model,
		   struct alias old)
{
	struct nexthop *was = old.record->nexthop;
	if (model->metric == old.record->metric)
		model->age = old.record->age;
	if (was)
		was->refs++;
	const bool is_refresh = old.record->stale;
	const int error = fib__alias_put(router, site, model, old, PLACE_LAST);
	if (!error && !is_refresh)
		drop_exceptions(router, site, was);
	fib__nexthop_put(router, was);
	return error;
}

static int replace_peer(struct fib_router *router, const struct site *site, struct record *model,
			const struct peers *peers)
{
	/* Linux repeats each route of a next-hop object that changes, as a replacement. */
	if (is_mirror(router) && peers->twin.record &&
	    fib__records_agree(peers->twin.record, model))
		return 0;
	if (model->family == AF_INET6)
		return replace(router, site, model,
			       peers->first_alike.record ? peers->first_alike : peers->first);
	if (peers->twin.record)
		return peers->twin.rank == peers->first.rank ? 0 : -EEXIST;
	return replace(router, site, model, peers->first);
}

static int insert(struct fib_router *router, const struct site *site, enum fib_verb verb,
		  struct record *model, const struct peers *peers)
{
	const bool prepends = verb == FIB_VERB_PREPEND && model->family == AF_INET;
	if (verb >= FIB_VERB_REPLACE && peers->first.record)
		return replace_peer(router, site, model, peers);
	if (verb == FIB_VERB_CHANGE)
		return -ENOENT;
	if (peers->twin.record || (verb == FIB_VERB_ADD && peers->any_fresh))
		return -EEXIST;
	if (peers->first_alike.record && can_join(model))
		return respell(router, site, peers->first_alike, model->nexthop, NULL);
	if (peers->first_stale.record && !prepends)
		return replace(router, site, model, peers->first_stale);
	const enum placement placement = prepends ? PLACE_FIRST : PLACE_LAST;
	return fib__alias_put(router, site, model, (struct alias){0},
			      peers->aliases ? placement : PLACE_ALONE);
}

/* Ranks can move when an alias is added, so it is found again by its record. */
static void remove_record(struct fib_router *router, const struct site *site,
			  const struct record *record)
{
	struct alias_walk walk;
	struct alias alias;
	for (fib__aliases_start(&walk, site); fib__aliases_next(router, &walk, &alias);) {
		if (alias.record == record) {
			fib__alias_remove(router, site, alias);
			return;
		}
	}
}

static int swap(struct fib_router *router, const struct site *site, struct record *model,
		const struct peers *peers, struct alias old)
{
	const bool is_peer = old.record->tos == model->tos && old.record->metric == model->metric;
	if (is_peer && peers->twin.record && peers->twin.rank != old.rank) {
		const struct record *gone = old.record;
		const int error = replace(router, site, model, peers->twin);
		if (!error)
			remove_record(router, site, gone);
		return error;
	}
	if (is_peer || !peers->first.record)
		return replace(router, site, model, old);
	const int error = replace_peer(router, site, model, peers);
	if (!error)
		remove_record(router, site, old.record);
	return error;
}

int fib__route_insert(struct fib_router *router, const struct site *site, enum fib_verb verb,
		      struct record *model, struct alias old)
{
	const struct peers peers = find_peers(router, site, model);
	model->age = peers.next_age;
	const int error = old.record ? swap(router, site, model, &peers, old)
				     : insert(router, site, verb, model, &peers);
	if (!error && peers.next_age)
		mark_tied(router, site);
	return error;
}

static bool paths_agree(const struct record *record, const struct fib_rt *route, bool exactly)
{
	const struct nexthop *nexthop = record->nexthop;
	const struct fib_path *wanted = route->paths;
	if (route->nexthop_id)
		return nexthop && nexthop->id == route->nexthop_id;
	if (!route->path_count)
		return !exactly || !nexthop;
	if (!nexthop)
		return record->type == FIB_TYPE_UNSUPPORTED ||
		       (record->family == AF_INET6 && !wanted->gateway.family &&
			wanted->ifindex == FIB_LOOPBACK);
	if (nexthop->id)
		return false;
	if (record->family == AF_INET6)
		return has_path(nexthop, wanted, exactly);
	const size_t count = nexthop->paths->count;
	if (exactly ? route->path_count != count
		    : route->path_count > 1 && route->path_count < count)
		return false;
	for (size_t i = 0; i < MIN(route->path_count, count); i++) {
		const struct hop *hop = nexthop->paths->at[i].hop;
		if (!hop || !path_agrees(&hop->spec, &wanted[i], exactly) ||
		    (exactly && !has_options(&hop->spec, &wanted[i])))
			return false;
	}
	return true;
}

static bool agrees(const struct record *record, const struct fib_rt *route)
{
	const bool exactly = route->flags & FIB_RT_EXACT;
	if (!number_agrees(record->metric, route->metric, exactly) ||
	    !paths_agree(record, route, exactly))
		return false;
	/* Linux keeps the attributes of each path of an IPv6 route, and we those of the first. */
	if (exactly && can_join(record))
		return true;
	/* It also calls a route a blackhole for as long as its next-hop object is one. */
	const bool by_object = exactly && route->nexthop_id && route->type == FIB_TYPE_BLACKHOLE;
	if ((!by_object && !number_agrees(record->type, route->type, false)) ||
	    !number_agrees(record->protocol, route->protocol, exactly))
		return false;
	if (record->family == AF_INET6)
		return true;
	const struct fib_prefix source = address_from(record->source_family, &record->source);
	return route->tos == record->tos && number_agrees(record->mtu, route->mtu, exactly) &&
	       (!(route->flags & FIB_RT_SCOPED) || route->scope == record->scope) &&
	       ((!route->source.family && !exactly) || address_equal(&route->source, &source));
}

struct alias fib__route_select(const struct fib_router *router, const struct site *site,
			       const struct fib_rt *route)
{
	struct alias_walk walk;
	struct alias alias, found = {0};
	for (fib__aliases_start(&walk, site); fib__aliases_next(router, &walk, &alias);) {
		if (found.record && found.record->metric != alias.record->metric)
			break;
		if (agrees(alias.record, route))
			keep_older(&found, alias);
		if (found.record && found.record->age == 0)
			break;
	}
	return found;
}

int fib__route_delete(struct fib_router *router, const struct site *site,
		      const struct fib_rt *route)
{
	const struct alias alias = fib__route_select(router, site, route);
	if (!alias.record)
		return -ESRCH;
	const struct nexthop *nexthop = alias.record->nexthop;
	if (can_join(alias.record) && route->path_count && route->paths[0].gateway.family) {
		size_t named = 0;
		for (size_t i = 0; i < route->path_count; i++)
			named += has_path(nexthop, &route->paths[i], false);
		if (named < route->path_count && !is_mirror(router))
			return -ESRCH;
		if (named < fib__nexthop_width(nexthop))
			return respell(router, site, alias, NULL, route);
	}
	drop_exceptions(router, site, nexthop);
	fib__alias_remove(router, site, alias);
	return 0;
}
