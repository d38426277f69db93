/* SPDX-License-Identifier: MIT */
/*
 * The public lookups. They ask the local and main tables first, a batch at a time, and decide the
 * usual flow on the spot: default rules, no local route, and a plain live route in main. All other
 * flows go on to fib__decide().
 */
#include "router/lookup/fast_path.h"

#include "router/lookup/multipath.h"
#include "router/lookup/resolve.h"

/* Return: the flow's route, or NULL. */
static NOINLINE const struct route_attrs *
decide_in_full(const struct fib_router *router, const struct fib_flow *flow,
	       const struct known_value *known, size_t known_count, struct fib_decision *out)
{
	struct flow_query query = {
		.router = router, .flow = flow, .known = known, .known_count = known_count};
	struct resolution answer;
	fib__decide(&query, &answer, out);
	return answer.attrs;
}

/* What holds for all flows of one family, for as long as the epoch does. */
struct batch_context {
	const struct fib_router *router;
	const struct attrs_slots *slots;
	bool main_is_last;
};

/* To be taken after the values, so that the slots are new enough to hold them. */
ALWAYS_INLINE struct batch_context context_of(const struct fib_router *router,
					      const struct family_state *family)
{
	const struct router_table *last = family->standard[TABLE_DEFAULT];
	return (struct batch_context){router, FOLLOW(router->slots),
				      !last || !FOLLOW(last->routes)};
}

/* Return: whether @main, the main table's value, was enough to decide. */
ALWAYS_INLINE bool decide_plain(const struct batch_context *context, bool v6,
				const struct fib_flow *flow, uint32_t main,
				struct fib_decision *out, const struct route_attrs **route)
{
	if (unlikely(flow->oif | (flow->flags & FIB_FLOW_VRF)))
		return false;
	if (main == FIB_MISS) {
		*route = NULL;
		*out = (struct fib_decision){.error = -ENETUNREACH};
		return context->main_is_last;
	}
	const struct route_attrs *attrs = FOLLOW(context->slots->at[main].attrs);
	if (unlikely(attrs->type != FIB_TYPE_UNICAST || attrs->tos))
		return false;
	if (v6 && unlikely(FOLLOW(attrs->has_peer) || flow->dst.v6.s6_addr[0] >= 0xfe ||
			   flow->dst.v6.s6_addr[0] == 0))
		return false;
	const struct adjacency *adjacency = FOLLOW(attrs->nexthop->only);
	if (!adjacency)
		adjacency = fib__pick_adjacency(context->router, attrs->nexthop, flow);
	if (unlikely(!adjacency || adjacency->decision.error))
		return false;
	fill_decision(attrs, adjacency, mtu_use_of(v6, flow), out);
	*route = attrs;
	return true;
}

/* Return: whether the flow was a usual one, and is decided. */
ALWAYS_INLINE bool decide_one(const struct fib_router *router, bool v6, const struct fib_flow *flow,
			      struct fib_decision *out)
{
	const uint32_t epoch = FOLLOW(router->epoch);
	const struct family_state *family = &router->families[v6];
	const struct router_table *local = family->standard[TABLE_LOCAL];
	const uint32_t local_version = FOLLOW(local->version);
	if (unlikely(!FOLLOW(family->shortcut) || best_value(local, flow) != FIB_MISS))
		return false;
	const uint32_t main = best_value(family->standard[TABLE_MAIN], flow);
	const struct batch_context context = context_of(router, family);
	const struct route_attrs *route;
	return decide_plain(&context, v6, flow, main, out, &route) &&
	       local_version == FOLLOW(local->version) && epoch == FOLLOW(router->epoch);
}

int fib_router_lookup(const struct fib_router *router, const struct fib_flow *flow,
		      struct fib_decision *out)
{
	read_section_enter(router->flavor);
	const bool is_decided =
		flow->family == AF_INET
			? decide_one(router, false, flow, out)
			: flow->family == AF_INET6 && decide_one(router, true, flow, out);
	if (unlikely(!is_decided))
		decide_in_full(router, flow, NULL, 0, out);
	read_section_leave(router->flavor);
	return out->error;
}

/* The flows of one family among a chunk. */
struct family_lanes {
	size_t count;
	uint8_t index[CHUNK];
	union {
		struct in_addr v4[CHUNK];
		struct in6_addr v6[CHUNK];
	} dst;
};

static void values_with_sources(const struct fib_table *routes, const struct fib_flow *flows,
				const struct family_lanes *lanes, uint32_t *values)
{
	struct in6_addr src[CHUNK];
	for (size_t i = 0; i < lanes->count; i++)
		src[i] = flows[lanes->index[i]].src.v6;
	fib_lookup6_from_batch(routes, lanes->dst.v6, src, values, lanes->count);
	for (size_t i = 0; i < lanes->count; i++)
		if (!has_source(&flows[lanes->index[i]]))
			values[i] = fib_lookup6_rcu(routes, &lanes->dst.v6[i]);
}

ALWAYS_INLINE void best_values(const struct router_table *table, bool v6,
			       const struct fib_flow *flows, const struct family_lanes *lanes,
			       uint32_t values[CHUNK])
{
	const struct fib_table *routes = FOLLOW(table->routes);
	if (!routes)
		memset(values, 0xff, CHUNK * sizeof(*values));
	else if (!v6)
		fib_lookup4_batch(routes, lanes->dst.v4, values, lanes->count);
	else if (likely(!FOLLOW(table->source_routes)))
		fib_lookup6_batch(routes, lanes->dst.v6, values, lanes->count);
	else
		values_with_sources(routes, flows, lanes, values);
}

/* Return: false if the local table changed meanwhile, which leaves the decisions in doubt. */
ALWAYS_INLINE bool decide_lanes(const struct fib_router *router, bool v6,
				const struct fib_flow *flows, const struct family_lanes *lanes,
				struct fib_decision *out, const struct route_attrs **routes)
{
	const struct family_state *family = &router->families[v6];
	const bool shortcut = FOLLOW(family->shortcut);
	/* Main's version moves with each route of a feed, so usual flows do not read it. */
	const size_t known_count = shortcut ? TABLE_MAIN : TABLE_MAIN + 1;
	struct known_value known[TABLE_MAIN + 1];
	uint32_t local[CHUNK], main[CHUNK];
	for (size_t i = 0; i < known_count; i++)
		known[i] = (struct known_value){.table = family->standard[i],
						.version = FOLLOW(family->standard[i]->version)};
	best_values(family->standard[TABLE_LOCAL], v6, flows, lanes, local);
	best_values(family->standard[TABLE_MAIN], v6, flows, lanes, main);
	const struct batch_context context = context_of(router, family);
	for (size_t i = 0; i < lanes->count; i++) {
		const size_t at = lanes->index[i];
		if (likely(shortcut && local[i] == FIB_MISS &&
			   decide_plain(&context, v6, &flows[at], main[i], &out[at], &routes[at])))
			continue;
		known[TABLE_LOCAL].value = local[i];
		known[TABLE_MAIN].value = main[i];
		routes[at] = decide_in_full(router, &flows[at], known, known_count, &out[at]);
	}
	return !shortcut || known[TABLE_LOCAL].version == FOLLOW(known[TABLE_LOCAL].table->version);
}

/* Decide those of @n flows that are of one family. Return: their number, or 0 to try again. */
ALWAYS_INLINE size_t decide_family(const struct fib_router *router, bool v6,
				   const struct fib_flow *flows, struct fib_decision *out,
				   const struct route_attrs **routes, size_t n)
{
	struct family_lanes lanes;
	size_t count = 0;
	for (size_t i = 0; i < n; i++) {
		lanes.index[count] = (uint8_t)i;
		if (v6)
			lanes.dst.v6[count] = flows[i].dst.v6;
		else
			lanes.dst.v4[count] = flows[i].dst.v4;
		count += flows[i].family == (v6 ? AF_INET6 : AF_INET);
	}
	lanes.count = count;
	return count && decide_lanes(router, v6, flows, &lanes, out, routes) ? count : 0;
}

void fib__decide_chunk(const struct fib_router *router, const struct fib_flow *flows,
		       struct fib_decision *out, const struct route_attrs **routes, size_t n)
{
	const uint32_t epoch = FOLLOW(router->epoch);
	size_t done = 0;
	bool v6 = flows[0].family == AF_INET6;
	for (int pass = 0; pass < 2 && done < n; pass++, v6 = !v6)
		done += v6 ? decide_family(router, true, flows, out, routes, n)
			   : decide_family(router, false, flows, out, routes, n);
	if (unlikely(epoch != FOLLOW(router->epoch) || done < n))
		for (size_t i = 0; i < n; i++)
			routes[i] = decide_in_full(router, &flows[i], NULL, 0, &out[i]);
}

void fib_router_lookup_batch(const struct fib_router *router, const struct fib_flow *flows,
			     struct fib_decision *out, size_t n)
{
	const struct route_attrs *routes[CHUNK];
	read_section_enter(router->flavor);
	for (size_t done = 0; done < n; done += CHUNK)
		fib__decide_chunk(router, flows + done, out + done, routes, MIN(CHUNK, n - done));
	read_section_leave(router->flavor);
}

uint32_t fib_router_vrf_of(const struct fib_router *router, uint32_t ifindex)
{
	read_section_enter(router->flavor);
	const struct link *link = link_find(router, ifindex);
	const struct link *vrf = link ? FOLLOW(link->vrf) : NULL;
	const uint32_t index = vrf ? vrf->node.key : 0;
	read_section_leave(router->flavor);
	return index;
}

void fib_router_read_lock(const struct fib_router *router)
{
	read_section_enter(router->flavor);
}

void fib_router_read_unlock(const struct fib_router *router)
{
	read_section_leave(router->flavor);
}
