/* SPDX-License-Identifier: MIT */
/* The set of inline next hops, by content. */
#include "router/nexthop/inline_paths.h"

#include "base/hash.h"
#include "router/registry/addresses.h"

/* A mirror is told of paths that died of what it never saw, such as the loss of an address. */
static bool is_reported_down(const struct adjacency *adjacency, const struct fib_path *spec)
{
	if (!adjacency->link || adjacency->owner->to_host)
		return false;
	if (!(adjacency->link->flags & FIB_LINK_UP) || (spec->flags & PATH_DOWN))
		return true;
	/* A lone path would have taken its route along. */
	if (!(spec->flags & FIB_PATH_DEAD) || adjacency->owner->paths->count == 1)
		return false;
	/* With an address on the link, only loss of carrier can have killed it. */
	if (adjacency->owner->family == AF_INET && fib__addresses_have_fresh_ipv4(adjacency->link))
		return false;
	if (adjacency->owner->family == AF_INET6 && (adjacency->link->flags & FIB_LINK_NO_IPV6))
		return true;
	if (fib__adjacency_has_carrier(adjacency))
		return adjacency->owner->family == AF_INET;
	return !fib__adjacency_needs_carrier(adjacency) || (adjacency->state & PATH_DOWN);
}

static bool has_paths(const struct set_node *node, const void *wanted)
{
	const struct nexthop *nexthop = CONTAINER_OF(node, const struct nexthop, node);
	const struct inline_paths *given = wanted;
	if (nexthop->paths->count != given->count || nexthop->family != given->family ||
	    nexthop->to_host != given->to_host)
		return false;
	for (size_t i = 0; i < given->count; i++) {
		const struct adjacency *adjacency = nexthop->paths->at[i].adjacency;
		if (adjacency->is_leaving || !fib__adjacency_is_of(adjacency, &given->paths[i]))
			return false;
	}
	return true;
}

static uint32_t hash_paths(uint64_t hash, const struct inline_paths *given)
{
	for (size_t i = 0; i < given->count; i++) {
		const struct fib_path *path = &given->paths[i];
		hash = hash_bytes(hash, &path->gateway.addr, sizeof(path->gateway.addr));
		hash = hash_word(hash, (uint64_t)path->ifindex << 32 | path->weight);
		hash = hash_word(hash, path->user + path->mtu + ((uint64_t)path->realms << 32));
		if (path->encap.size)
			hash = hash_bytes(hash, path->encap.data, path->encap.size & ~3U);
		if (path->source.family)
			hash = hash_bytes(hash, &path->source.addr, sizeof(path->source.addr));
	}
	return hash_finish(hash);
}

void fib__apply_reported_state(struct fib_router *router, struct nexthop *nexthop,
			       const struct inline_paths *given)
{
	for (size_t i = 0; given->is_report && i < given->count; i++) {
		struct adjacency *adjacency = nexthop->paths->at[i].adjacency;
		const bool is_down = is_reported_down(adjacency, &given->paths[i]);
		if (is_down == !(adjacency->state & PATH_DOWN)) {
			fib__adjacency_follow_link(adjacency, is_down);
			fib__nexthop_balance(router, nexthop);
		}
	}
}

int fib__inline_paths_get(struct fib_router *router, const struct inline_paths *given,
			  struct nexthop **out)
{
	const uint32_t key = hash_paths(router->seed, given);
	struct set_node *node = fib__set_find(&router->inline_nexthops, key, has_paths, given);
	if (node) {
		*out = CONTAINER_OF(node, struct nexthop, node);
		(*out)->refs++;
		return 0;
	}
	if (fib__set_reserve(&router->inline_nexthops, &router->heap))
		return -ENOMEM;
	const struct nexthop model = {
		.node.key = key, .family = given->family, .to_host = given->to_host};
	struct nexthop *nexthop = fib__nexthop_new(router, &model, given->count, 0);
	if (!nexthop)
		return -ENOMEM;
	for (size_t i = 0; i < given->count; i++) {
		const struct fib_path *spec = &given->paths[i];
		const int error = fib__path_fill(router, &nexthop->paths->at[i], spec);
		if (error) {
			fib__nexthop_put(router, nexthop);
			return error;
		}
		struct adjacency *adjacency = nexthop->paths->at[i].adjacency;
		fib__adjacency_follow_link(adjacency, given->is_report
							      ? is_reported_down(adjacency, spec)
							      : spec->flags & PATH_DOWN);
	}
	fib__nexthop_balance(router, nexthop);
	fib__set_insert(&router->inline_nexthops, &nexthop->node);
	nexthop->is_shared = true;
	*out = nexthop;
	return 0;
}
