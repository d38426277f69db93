/* SPDX-License-Identifier: MIT */
/* The lookups of whole flows. The usual ones go as a burst, and the others to fib__decide(). */
#include "router/lookup/fast_path.h"

#include "router/lookup/link_rules.h"
#include "router/lookup/local_filter.h"
#include "router/lookup/multipath.h"
#include "router/lookup/resolve.h"

/* Return: the flow's route, or NULL. */
static NOINLINE const struct route_attrs *decide_in_full(const struct fib_router *router,
							 const struct fib_flow *flow,
							 struct fib_decision *out)
{
	struct flow_query query = {.router = router, .flow = flow};
	struct resolution answer;
	fib__decide(&query, &answer, out);
	return answer.attrs;
}

/* The flows of one family among a chunk, as a burst. */
struct flow_burst {
	struct burst burst;
	const struct fib_flow *flows;
	uint8_t places[CHUNK]; /* of each among @flows */
	uint32_t marks[CHUNK], iifs[CHUNK], hashes[CHUNK], results[CHUNK];
	struct in6_addr dst[CHUNK], src[CHUNK]; /* or as many IPv4 addresses */
};

static const struct fib_flow *flow_at(const struct burst *burst, size_t i, struct fib_flow *room)
{
	const struct flow_burst *whole = CONTAINER_OF(burst, const struct flow_burst, burst);
	(void)room;
	return &whole->flows[whole->places[i]];
}

/* A link that has the same rules as @flow, which names its VRF or its way out; 0 if none has. */
static uint32_t stand_in_for(const struct fib_router *router, const struct fib_flow *flow)
{
	if (flow->oif || FOLLOW(router->families[flow->family == AF_INET6].named_rules))
		return 0;
	const struct link *vrf = link_find(router, flow->vrf);
	return !flow->vrf ? FIB_LOOPBACK : vrf && link_is_vrf(vrf) ? flow->vrf : 0;
}

/* Return: a bit for each of the @n flows that is in the burst. */
ALWAYS_INLINE uint64_t gather_flows(struct flow_burst *whole, const struct fib_router *router,
				    bool v6, const struct fib_flow *flows, size_t n)
{
	uint64_t taken = 0;
	size_t count = 0;
	uint8_t flags = FIB_FLOW_HASHED;
	for (size_t i = 0; i < n; i++) {
		const struct fib_flow *flow = &flows[i];
		uint32_t iif = flow->iif;
		if (flow->family != (v6 ? AF_INET6 : AF_INET))
			continue;
		if (unlikely(flow->oif | (flow->flags & FIB_FLOW_VRF)) &&
		    !(iif = stand_in_for(router, flow)))
			continue;
		memcpy((char *)whole->dst + count * address_bytes(v6), &flow->dst,
		       address_bytes(v6));
		memcpy((char *)whole->src + count * address_bytes(v6), &flow->src,
		       address_bytes(v6));
		whole->marks[count] = flow->mark;
		whole->hashes[count] = flow->hash;
		whole->iifs[count] = iif;
		whole->places[count++] = (uint8_t)i;
		flags &= flow->flags;
		taken |= UINT64_C(1) << i;
	}
	/* Field by field, which leaves the values unwritten. */
	whole->flows = flows;
	whole->burst.router = router;
	whole->burst.count = count;
	whole->burst.dst = whole->dst;
	whole->burst.src = whole->src;
	whole->burst.marks = whole->marks;
	whole->burst.iifs = whole->iifs;
	whole->burst.hashes = flags ? whole->hashes : NULL;
	whole->burst.flow_of = flow_at;
	whole->burst.results = whole->results;
	return taken;
}

/* The host's own IPv4 flow may have its path chosen by its source. */
ALWAYS_INLINE bool may_follow_source(bool v6, const struct fib_flow *flow,
				     const struct route_attrs *attrs)
{
	return !v6 && unlikely(!flow->iif) && flow->src.v4.s_addr && !FOLLOW(attrs->nexthop->only);
}

/* Return: a bit for each of the @n flows that this decided. */
ALWAYS_INLINE uint64_t decide_family(const struct fib_router *router, bool v6,
				     const struct fib_flow *flows, struct fib_decision *out,
				     const struct route_attrs **routes, size_t n)
{
	struct flow_burst whole;
	uint64_t decided = gather_flows(&whole, router, v6, flows, n);
	if (!decided)
		return 0;
	burst_select(&whole.burst, v6);
	const struct number_slots *values = FOLLOW(router->values.slots);
	const struct number_slots *adjacencies = FOLLOW(router->adjacencies.slots);
	for (size_t i = 0; i < whole.burst.count; i++) {
		const size_t at = whole.places[i];
		const uint32_t result = whole.results[i];
		if (result == FIB_TYPE_NONE) {
			routes[at] = NULL;
			out[at] = (struct fib_decision){.error = -ENETUNREACH};
			continue;
		}
		routes[at] = is_adjacency(result) ? numbered(values, whole.burst.values[i]) : NULL;
		if (likely(routes[at] && !may_follow_source(v6, &flows[at], routes[at])))
			fill_decision(routes[at],
				      numbered(adjacencies, result - FIB_FIRST_ADJACENCY),
				      mtu_use_of(v6, &flows[at]), &out[at]);
		else
			decided &= ~(UINT64_C(1) << at);
	}
	return decided;
}

void fib__decide_chunk(const struct fib_router *router, const struct fib_flow *flows,
		       struct fib_decision *out, const struct route_attrs **routes, size_t n)
{
	const uint32_t epoch = FOLLOW(router->epoch);
	uint64_t left = first_bits(n);
	bool v6 = flows[0].family == AF_INET6;
	for (int pass = 0; pass < 2 && left; pass++, v6 = !v6)
		left &= ~(v6 ? decide_family(router, true, flows, out, routes, n)
			     : decide_family(router, false, flows, out, routes, n));
	for (left = epoch == FOLLOW(router->epoch) ? left : first_bits(n); left;) {
		const unsigned int i = take_bit(&left);
		routes[i] = decide_in_full(router, &flows[i], &out[i]);
	}
}

/* One flow is too few for a burst. Return: whether a plain route of the leading table decided. */
ALWAYS_INLINE bool decide_by_lead(const struct fib_router *router, bool v6,
				  const struct fib_flow *flow, struct fib_decision *out)
{
	const struct family_state *family = &router->families[v6];
	const struct router_table *local = family->standard[TABLE_LOCAL];
	const uint32_t epoch = FOLLOW(router->epoch), local_version = FOLLOW(local->version);
	const struct link_rules *rules =
		rules_of_link(router, v6,
			      FOLLOW(family->ruled_links)
				      ? link_find(router, flow->iif ? flow->iif : FIB_LOOPBACK)
				      : NULL);
	if (unlikely(flow->oif | (flow->flags & FIB_FLOW_VRF) || rules->lead == NO_LEAD ||
		     rules->guards ||
		     may_be_local(screen_of(router, v6), v6, flow->dst.v6.s6_addr)))
		return false;
	const struct link_rule *lead = &rules->at[rules->lead];
	const uint32_t value = best_value(lead->table, flow);
	if (unlikely(value == FIB_MISS)) {
		*out = (struct fib_decision){.error = -ENETUNREACH};
		if (!lead_is_last(rules))
			return false;
	} else {
		const struct route_attrs *attrs = attrs_at(router, value);
		if (unlikely(!attrs_are_plain(attrs) || may_suppress(lead, attrs)))
			return false;
		const struct adjacency *adjacency = FOLLOW(attrs->nexthop->only);
		if (!adjacency)
			adjacency = fib__pick_adjacency(router, attrs->nexthop, flow);
		if (unlikely(!adjacency || adjacency->decision.error))
			return false;
		fill_decision(attrs, adjacency, mtu_use_of(v6, flow), out);
	}
	return local_version == FOLLOW(local->version) && epoch == FOLLOW(router->epoch);
}

int fib_router_lookup(const struct fib_router *router, const struct fib_flow *flow,
		      struct fib_decision *out)
{
	read_section_enter(router->flavor);
	const bool is_decided =
		flow->family == AF_INET
			? decide_by_lead(router, false, flow, out)
			: flow->family == AF_INET6 && decide_by_lead(router, true, flow, out);
	if (unlikely(!is_decided))
		decide_in_full(router, flow, out);
	read_section_leave(router->flavor);
	return out->error;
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
