/* SPDX-License-Identifier: MIT */
/* The burst is turned round and selected again. A route's choices list the links of its paths. */
#include "router/lookup/burst_sources.h"

#include "router/lookup/multipath.h"
#include "router/lookup/source_check.h"

/*
 * Return: the packets that need the route to their source. Any unicast route will do for those in
 * @lenient. Of the others, those that do not pass are in @doubtful.
 */
static uint64_t plan_burst(const struct burst *burst, bool v6, enum fib_rpf mode, uint64_t *lenient,
			   uint64_t *doubtful)
{
	const struct link *in = NULL;
	uint64_t left = 0;
	for (size_t i = 0; i < burst->count; i++) {
		const uint32_t iif = burst_iif(burst, i);
		if (!in || in->node.key != iif)
			in = link_find(burst->router, iif);
		const uint32_t way = burst->results[i];
		struct source_check check = {
			.in = in,
			.may_redirect = is_adjacency(way) &&
					adjacency_at(burst->router, way)->decision.ifindex == iif};
		int result = -ENODEV;
		if (in && plan_check(burst->router, v6, nth_address(burst->src, i, v6), mode,
				     FOLLOW(in->flags), &check, &result)) {
			left |= UINT64_C(1) << i;
			*lenient |= (uint64_t)(check.filter != FILTER_STRICT) << i;
		}
		*doubtful |= (uint64_t)(result != 0) << i;
	}
	return left;
}

/* The packets of @back whose route is plain, and has a path on their link unless @lenient. */
static uint64_t plainly_passing(const struct burst *back, uint64_t lenient)
{
	const struct number_slots *slots = FOLLOW(back->router->values.slots);
	uint64_t routed = 0, on_link = lenient;
	for (size_t i = back->count; i-- > 0;) {
		const bool is_routed = is_adjacency(back->results[i]);
		const struct choices *choices =
			choices_at(slots, is_routed ? back->values[i] : FIB_MISS);
		routed = routed << 1 | is_routed;
		on_link |= (uint64_t)choices_have_link(choices, burst_iif(back, i)) << i;
	}
	return routed & on_link;
}

/* The packets that go into a VRF from outside any, so that their way back is sought in that VRF. */
static uint64_t entering_vrfs(const struct burst *burst)
{
	uint64_t entering = 0;
	for (size_t i = 0; i < burst->count; i++) {
		const uint32_t way = burst->results[i];
		const struct link *out =
			is_adjacency(way) ? adjacency_at(burst->router, way)->link : NULL;
		if (!out || !FOLLOW(out->vrf))
			continue;
		const struct link *in = link_find(burst->router, burst_iif(burst, i));
		entering |= (uint64_t)(!in || !FOLLOW(in->vrf)) << i;
	}
	return entering;
}

/* A burst turned round. Those whose way back needs their whole flow are left to the caller. */
struct way_back {
	struct burst burst;
	uint64_t *unknown;
};

static const struct fib_flow *unknown_flow(const struct burst *burst, size_t i,
					   struct fib_flow *room)
{
	*CONTAINER_OF(burst, const struct way_back, burst)->unknown |= UINT64_C(1) << i;
	*room = (struct fib_flow){0};
	return room;
}

uint64_t fib__burst_doubtful_sources(const struct burst *burst, bool v6, enum fib_rpf mode)
{
	static const uint32_t any_hashes[CHUNK];
	const struct fib_router *router = burst->router;
	const uint32_t epoch = FOLLOW(router->epoch);
	const uint64_t all = first_bits(burst->count);
	uint64_t lenient = 0, doubtful = 0;
	if (!burst->src)
		return all;
	uint64_t left =
		mode == FIB_RPF_STRICT ? all : plan_burst(burst, v6, mode, &lenient, &doubtful);
	/* Those that took full resolution may have leaked. */
	if (FOLLOW(router->vrf_count))
		doubtful |= entering_vrfs(burst) | burst->unresolved;
	/* The way back has the rules of the way in, unless they go by its link or its mark. */
	if (left && !burst->marks && !FOLLOW(router->families[v6].named_rules)) {
		uint32_t results[CHUNK];
		uint64_t unknown = 0;
		struct way_back back;
		memcpy(&back.burst, burst, offsetof(struct burst, results));
		back.burst.dst = burst->src;
		back.burst.src = burst->dst;
		back.burst.hashes = any_hashes;
		back.burst.flow_of = unknown_flow;
		back.burst.results = results;
		back.unknown = &unknown;
		burst_select(&back.burst, v6);
		left &= unknown | ~plainly_passing(&back.burst, lenient);
	}
	return epoch == FOLLOW(router->epoch) ? doubtful | left : all;
}
