/* SPDX-License-Identifier: MIT */
/* The flow hash, and selection by hash threshold (RFC 2992) or by bucket. */
#include "router/lookup/multipath.h"

#include "base/hash.h"

uint32_t fib_hash_flow(const struct fib_flow *flow, enum fib_hash_fields fields, uint32_t seed)
{
	uint64_t hash = hash_word(0, seed);
	uint64_t rest = 0;
	if (flow->family == AF_INET6) {
		hash = hash_bytes(hash, &flow->dst.v6, sizeof(flow->dst.v6));
		hash = hash_bytes(hash, &flow->src.v6, sizeof(flow->src.v6));
		rest = (uint64_t)flow->ip_protocol << 32 | flow->label;
	} else {
		hash = hash_word(hash, (uint64_t)flow->dst.v4.s_addr << 32 | flow->src.v4.s_addr);
	}
	if (fields == FIB_HASH_L4)
		rest = (uint64_t)flow->ip_protocol << 32 | (uint32_t)flow->sport << 16 |
		       flow->dport;
	return hash_finish(hash_word(hash, rest));
}

const struct adjacency *fib__first_adjacency(const struct path_set *paths, uint32_t ifindex,
					     uint32_t unwanted)
{
	for (size_t i = 0; i < paths->count; i++) {
		const struct adjacency *adjacency = FOLLOW(paths->at[i].adjacency);
		if (adjacency && !(FOLLOW(adjacency->state) & unwanted) &&
		    (!ifindex || adjacency->spec.ifindex == ifindex))
			return adjacency;
	}
	return NULL;
}

ALWAYS_INLINE const struct adjacency *live_adjacency(const struct nexthop_path *path)
{
	const struct adjacency *adjacency = FOLLOW(path->adjacency);
	return adjacency && !(FOLLOW(adjacency->state) & FIB_PATH_DEAD) ? adjacency : NULL;
}

uint32_t fib__flow_hash(const struct fib_router *router, const struct fib_flow *flow)
{
	const enum fib_hash_fields fields =
		router->flags & FIB_ROUTER_HASH_PORTS ? FIB_HASH_L4 : FIB_HASH_L3;
	return flow->flags & FIB_FLOW_HASHED ? flow->hash
					     : fib_hash_flow(flow, fields, router->hash_seed);
}

const struct adjacency *fib__pick_by_hash(const struct path_set *paths, uint32_t hash)
{
	if (unlikely(paths->bucket_count)) {
		const size_t bucket = choice_for(hash, paths->bucket_count);
		const struct adjacency *owner =
			live_adjacency(&paths->at[FOLLOW(buckets_of(paths)->owners[bucket])]);
		/* While its owner is dead, a bucket goes by the ranges of the live paths. */
		if (likely(owner))
			return owner;
	}
	const struct nexthop_path *path = paths->at;
	for (size_t n = paths->count; n > 1; n -= n / 2)
		path += FOLLOW(path[n / 2 - 1].bound) <= hash >> 1 ? n / 2 : 0;
	const struct adjacency *adjacency = live_adjacency(path);
	if (likely(adjacency))
		return adjacency;
	/* All are dead, or the writer is sharing the hashes out again. */
	return fib__first_adjacency(paths, 0, FIB_PATH_DEAD);
}

/* The first live adjacency that this host sends to from @source, or NULL. */
static const struct adjacency *pick_by_source(const struct path_set *paths, in_addr_t source)
{
	for (size_t i = 0; i < paths->count; i++) {
		const struct adjacency *adjacency = live_adjacency(&paths->at[i]);
		if (adjacency && FOLLOW(adjacency->own_address) == source)
			return adjacency;
	}
	return NULL;
}

const struct adjacency *fib__pick_adjacency(const struct fib_router *router,
					    const struct nexthop *nexthop,
					    const struct fib_flow *flow)
{
	const struct path_set *paths = FOLLOW(nexthop->paths);
	const struct adjacency *hashed = fib__pick_by_hash(paths, fib__flow_hash(router, flow));
	if (likely(flow->iif || flow->family != AF_INET || !flow->src.v4.s_addr) || nexthop->id ||
	    !hashed)
		return hashed;
	/* The host's own IPv4 flow leaves by a path that has its source, whatever the hash. */
	if (FOLLOW(hashed->own_address) == flow->src.v4.s_addr ||
	    !fib_locals_lookup4(router->locals, flow->src.v4))
		return hashed;
	const struct adjacency *own = pick_by_source(paths, flow->src.v4.s_addr);
	return own ? own : hashed;
}
