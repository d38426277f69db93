/* SPDX-License-Identifier: MIT */
/*
 * Next hops: their paths, the share of the hashes that each live path owns, and how hops follow
 * their links. All that a link can do to them happens in place, so it needs no memory and no time
 * for each route.
 */
#include "router/nexthop.h"

#include "base/hash.h"

static size_t paths_size(size_t count)
{
	return sizeof(struct paths) + count * sizeof(struct path);
}

static bool is_live(const struct hop *hop)
{
	return hop && !(hop->state & FIB_PATH_DEAD);
}

void fib__nexthop_balance(struct nexthop *nexthop)
{
	struct paths *paths = nexthop->paths;
	struct hop *last = NULL;
	uint64_t total = 0, sum = 0;
	size_t live = 0;
	for (size_t i = 0; i < paths->count; i++) {
		if (is_live(paths->at[i].hop)) {
			last = paths->at[i].hop;
			total += paths->at[i].weight;
			live++;
		}
	}
	/* A dead path repeats the bound before it, so that bounds stay sorted. */
	for (size_t i = 0; total && i < paths->count; i++) {
		if (is_live(paths->at[i].hop))
			sum += paths->at[i].weight;
		PUBLISH(paths->at[i].bound, (uint32_t)(((sum << 31) + total / 2) / total));
	}
	PUBLISH(nexthop->only, live == 1 ? last : NULL);
}

size_t fib__nexthop_width(const struct nexthop *nexthop)
{
	size_t width = 0;
	for (size_t i = 0; i < nexthop->paths->count; i++)
		width += nexthop->paths->at[i].hop != NULL;
	return width;
}

size_t fib__nexthop_read(const struct nexthop *nexthop, uint32_t states, struct fib_path *out)
{
	size_t count = 0;
	for (size_t i = 0; i < nexthop->paths->count; i++) {
		const struct path *path = &nexthop->paths->at[i];
		if (!path->hop)
			continue;
		out[count] = path->hop->spec;
		out[count].weight = path->weight;
		out[count++].flags |= path->hop->state & states;
	}
	return count;
}

static bool needs_carrier(const struct hop *hop)
{
	return hop->link->flags & (hop->owner->family == AF_INET ? FIB_LINK_IGNORE_LINKDOWN4
								 : FIB_LINK_IGNORE_LINKDOWN6);
}

static bool has_ipv4_address(const struct link *link)
{
	const struct ifaddr *at = link->addresses;
	while (at && (at->info.local.family != AF_INET || at->stale))
		at = at->next;
	return at;
}

/* A mirror is told of paths that died of what it never saw, such as the loss of an address. */
static bool is_told_severed(const struct hop *hop, const struct fib_path *spec)
{
	if (!hop->link || hop->owner->to_host)
		return false;
	if (!(hop->link->flags & FIB_LINK_UP) || (spec->flags & HOP_SEVERED))
		return true;
	/* A lone path would have taken its route along. */
	if (!(spec->flags & FIB_PATH_DEAD) || hop->owner->paths->count == 1)
		return false;
	/* Then it is dead by carrier alone, even if news of the link's state is lagging. */
	if (hop->owner->family == AF_INET && has_ipv4_address(hop->link))
		return false;
	if (hop->link->flags & FIB_LINK_CARRIER)
		return hop->owner->family == AF_INET;
	return !needs_carrier(hop) || (hop->state & HOP_SEVERED);
}

static bool is_kept_dead(const struct fib_router *router, const struct hop *hop)
{
	return (router->flags & FIB_ROUTER_KEEP_NEXTHOPS) && hop->link &&
	       hop->owner->kind != FIB_NEXTHOP_BLACKHOLE && !(hop->link->flags & FIB_LINK_CARRIER);
}

static void follow_link(struct hop *hop, bool severed)
{
	const struct link *link = hop->link;
	const struct nexthop *owner = hop->owner;
	uint32_t state = 0;
	if (severed)
		state = HOP_SEVERED | FIB_PATH_DEAD | FIB_PATH_LINKDOWN;
	else if (link && !(link->flags & FIB_LINK_CARRIER) && !owner->to_host && !owner->id)
		state = FIB_PATH_LINKDOWN | (needs_carrier(hop) ? FIB_PATH_DEAD : 0);
	PUBLISH(hop->state, state);
	PUBLISH(hop->mtu, hop->spec.mtu || !link ? hop->spec.mtu : link->mtu);
}

static struct fib_decision decision_of(const struct nexthop *owner, const struct fib_path *spec)
{
	if (owner->kind == FIB_NEXTHOP_BLACKHOLE)
		return (struct fib_decision){.error = -EINVAL, .type = FIB_TYPE_BLACKHOLE};
	if (owner->kind == FIB_NEXTHOP_UNSUPPORTED)
		return (struct fib_decision){.error = -EOPNOTSUPP, .type = FIB_TYPE_UNSUPPORTED};
	return (struct fib_decision){.gateway_family = spec->gateway.family,
				     .source_family = spec->source.family,
				     .ifindex = spec->ifindex,
				     .nexthop_id = owner->id,
				     .user = spec->user,
				     .gateway.v6 = spec->gateway.addr.v6,
				     .source.v6 = spec->source.addr.v6};
}

int fib__path_fill(struct fib_router *router, struct path *path, const struct fib_path *spec)
{
	struct nexthop *owner = path->nexthop;
	struct hop *hop = new_object(router, sizeof(*hop));
	if (!hop)
		return -ENOMEM;
	if (++router->last_serial == 0)
		router->last_serial++;
	*hop = (struct hop){.decision = decision_of(owner, spec),
			    .serial = router->last_serial,
			    .spec = *spec,
			    .link = link_find(router, spec->ifindex),
			    .owner = owner};
	hop->spec.flags &= FIB_PATH_ONLINK;
	if (hop->link)
		chain_add(&hop->link->hops, &hop->on_link);
	const bool severed =
		is_mirror(router) ? is_told_severed(hop, spec) : spec->flags & HOP_SEVERED;
	follow_link(hop, owner->id ? is_kept_dead(router, hop) : severed);
	path->weight = spec->weight;
	fib__path_attach(path, hop);
	return 0;
}

void fib__path_attach(struct path *path, struct hop *hop)
{
	if (path->hop)
		chain_remove(&path->of_hop);
	if (hop)
		chain_add(&hop->paths, &path->of_hop);
	PUBLISH(path->hop, hop);
}

static void release_hop(struct deferred *deferred)
{
	struct hop *hop = CONTAINER_OF(deferred, struct hop, release);
	struct fib_router *router = hop->router;
	router->opts.release(router->opts.release_ctx, hop->spec.user);
	free_object(router, hop, sizeof(*hop));
}

/* Only the hops of objects that readers could reach have @router set. */
void fib__hop_retire(struct fib_router *router, struct hop *hop)
{
	if (hop->link)
		chain_remove(&hop->on_link);
	if (hop->router && router->opts.release)
		fib__defer(&router->heap, &hop->release, release_hop);
	else
		retire_object(router, hop, sizeof(*hop));
}

struct paths *fib__paths_new(struct fib_router *router, struct nexthop *nexthop, size_t count)
{
	struct paths *paths = new_object(router, paths_size(count));
	if (!paths)
		return NULL;
	paths->count = count;
	for (size_t i = 0; i < count; i++)
		paths->at[i] = (struct path){.nexthop = nexthop};
	return paths;
}

/* The paths keep their hops, for readers that are on their way through. */
void fib__paths_retire(struct fib_router *router, struct paths *paths)
{
	for (size_t i = 0; i < paths->count; i++) {
		struct path *path = &paths->at[i];
		if (!path->hop)
			continue;
		chain_remove(&path->of_hop);
		if (path->hop->owner == path->nexthop)
			fib__hop_retire(router, path->hop);
	}
	retire_object(router, paths, paths_size(paths->count));
}

struct nexthop *fib__nexthop_new(struct fib_router *router, const struct nexthop *model,
				 size_t count)
{
	struct nexthop *nexthop = new_object(router, sizeof(*nexthop));
	if (!nexthop)
		return NULL;
	*nexthop = *model;
	nexthop->refs = 1;
	nexthop->paths = fib__paths_new(router, nexthop, count);
	if (nexthop->paths)
		return nexthop;
	free_object(router, nexthop, sizeof(*nexthop));
	return NULL;
}

static void unlist(struct fib_router *router, struct nexthop *nexthop)
{
	if (nexthop->listed)
		fib__set_remove(&router->spelled, &nexthop->node);
	nexthop->listed = false;
}

void fib__nexthop_put(struct fib_router *router, struct nexthop *nexthop)
{
	if (!nexthop || --nexthop->refs)
		return;
	unlist(router, nexthop);
	fib__paths_retire(router, nexthop->paths);
	retire_object(router, nexthop, sizeof(*nexthop));
}

static bool is_spelled(const struct set_node *node, const void *wanted)
{
	const struct nexthop *nexthop = CONTAINER_OF(node, const struct nexthop, node);
	const struct spelling *spelling = wanted;
	if (nexthop->paths->count != spelling->count || nexthop->family != spelling->family ||
	    nexthop->to_host != spelling->to_host)
		return false;
	for (size_t i = 0; i < spelling->count; i++) {
		const struct fib_path *a = &nexthop->paths->at[i].hop->spec;
		const struct fib_path *b = &spelling->paths[i];
		if (a->ifindex != b->ifindex || a->weight != b->weight || a->mtu != b->mtu ||
		    a->flags != (b->flags & FIB_PATH_ONLINK) || a->user != b->user ||
		    !address_equal(&a->gateway, &b->gateway) ||
		    !address_equal(&a->source, &b->source))
			return false;
	}
	return true;
}

static uint32_t hash_spelling(uint64_t hash, const struct spelling *spelling)
{
	for (size_t i = 0; i < spelling->count; i++) {
		const struct fib_path *path = &spelling->paths[i];
		hash = hash_bytes(hash, &path->gateway.addr, sizeof(path->gateway.addr));
		hash = hash_word(hash, (uint64_t)path->ifindex << 32 | path->weight);
		hash = hash_word(hash, path->user + path->mtu);
		if (path->source.family)
			hash = hash_bytes(hash, &path->source.addr, sizeof(path->source.addr));
	}
	return hash_finish(hash);
}

static void believe(struct nexthop *nexthop, const struct spelling *spelling)
{
	for (size_t i = 0; i < spelling->count; i++) {
		struct hop *hop = nexthop->paths->at[i].hop;
		const bool severed = is_told_severed(hop, &spelling->paths[i]);
		if (severed == !(hop->state & HOP_SEVERED)) {
			follow_link(hop, severed);
			fib__nexthop_balance(nexthop);
		}
	}
}

int fib__nexthop_spell(struct fib_router *router, const struct spelling *spelling,
		       struct nexthop **out)
{
	const uint32_t key = hash_spelling(router->seed, spelling);
	struct set_node *node = fib__set_find(&router->spelled, key, is_spelled, spelling);
	if (node) {
		*out = CONTAINER_OF(node, struct nexthop, node);
		(*out)->refs++;
		if (is_mirror(router))
			believe(*out, spelling);
		return 0;
	}
	if (fib__set_reserve(&router->spelled, &router->heap))
		return -ENOMEM;
	const struct nexthop model = {
		.node.key = key, .family = spelling->family, .to_host = spelling->to_host};
	struct nexthop *nexthop = fib__nexthop_new(router, &model, spelling->count);
	if (!nexthop)
		return -ENOMEM;
	for (size_t i = 0; i < spelling->count; i++) {
		if (fib__path_fill(router, &nexthop->paths->at[i], &spelling->paths[i])) {
			fib__nexthop_put(router, nexthop);
			return -ENOMEM;
		}
	}
	fib__nexthop_balance(nexthop);
	fib__set_insert(&router->spelled, &nexthop->node);
	nexthop->listed = true;
	*out = nexthop;
	return 0;
}

static bool is_all_severed(const struct nexthop *nexthop)
{
	for (size_t i = 0; i < nexthop->paths->count; i++) {
		const struct hop *hop = nexthop->paths->at[i].hop;
		if (hop && !(hop->state & HOP_SEVERED))
			return false;
	}
	return true;
}

static bool severs(const struct hop *hop, enum hop_event event)
{
	/* IPv6 takes a link back when it has a carrier, and IPv4 as soon as it is up. */
	if (event <= HOPS_REVIVE && hop->owner->family == AF_INET6)
		return (hop->state & HOP_SEVERED) && !(hop->link->flags & FIB_LINK_CARRIER);
	if (event == HOPS_REFRESH)
		return hop->state & HOP_SEVERED;
	if (event == HOPS_SEVER)
		return !hop->owner->to_host || hop->owner->family == AF_INET6;
	return event != HOPS_REVIVE;
}

static void update_hop(struct fib_router *router, struct hop *hop, enum hop_event event)
{
	struct nexthop *owner = hop->owner;
	follow_link(hop, severs(hop, event));
	if (event == HOPS_UNLINK) {
		unlist(router, owner);
		fib__path_attach(CONTAINER_OF(hop->paths, struct path, of_hop), NULL);
		fib__hop_retire(router, hop);
	}
	fib__nexthop_balance(owner);
	/* An IPv4 route does not outlive any of its links. */
	if ((event >= HOPS_SEVER && is_all_severed(owner)) ||
	    (event == HOPS_UNLINK && owner->family == AF_INET)) {
		unlist(router, owner);
		owner->doomed = true;
		router->needs_sweep = true;
	}
}

static void update_object_hop(const struct fib_router *router, struct hop *hop)
{
	const bool was_live = is_live(hop);
	follow_link(hop, is_kept_dead(router, hop));
	for (struct chain *at = hop->paths; at && is_live(hop) != was_live; at = at->next)
		fib__nexthop_balance(CONTAINER_OF(at, struct path, of_hop)->nexthop);
}

void fib__hops_update(struct fib_router *router, struct link *link, int family,
		      enum hop_event event)
{
	for (struct chain *at = link->hops, *next; at; at = next) {
		struct hop *hop = CONTAINER_OF(at, struct hop, on_link);
		next = at->next;
		if (hop->owner->id)
			update_object_hop(router, hop);
		else if (!family || hop->owner->family == family)
			update_hop(router, hop, event);
	}
}
