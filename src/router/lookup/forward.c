/* SPDX-License-Identifier: MIT */
/* The forwarding calls: a burst, full resolution for what it leaves, and the check of sources. */
#include "router/lookup/burst_sources.h"
#include "router/lookup/resolve.h"

/* Routes that lead from VRF to VRF more often than this are taken for a loop. */
#define MAX_LEAKS 8

#define CHECK_FLOWS 16

struct packet_burst {
	struct burst burst;
	const struct fib_burst *given;
	size_t first; /* the number of its first packet among the caller's */
	bool v6;
};

static struct fib_flow flow_of(const struct packet_burst *packets, size_t i)
{
	const struct burst *burst = &packets->burst;
	const bool v6 = packets->v6;
	struct fib_flow flow = {0};
	if (packets->given->describe)
		packets->given->describe(packets->given->ctx, packets->first + i, &flow);
	flow.dst = flow.src = (union fib_address){.v6 = in6addr_any};
	memcpy(&flow.dst, nth_address(burst->dst, i, v6), address_bytes(v6));
	if (burst->src)
		memcpy(&flow.src, nth_address(burst->src, i, v6), address_bytes(v6));
	flow.family = v6 ? AF_INET6 : AF_INET;
	flow.flags = burst->hashes ? FIB_FLOW_HASHED : 0;
	flow.hash = burst->hashes ? burst->hashes[i] : 0;
	flow.mark = burst->marks ? burst->marks[i] : 0;
	flow.iif = burst_iif(burst, i);
	flow.oif = 0;
	return flow;
}

static const struct fib_flow *flow_of_packet(const struct burst *burst, size_t i,
					     struct fib_flow *room)
{
	*room = flow_of(CONTAINER_OF(burst, const struct packet_burst, burst), i);
	return room;
}

static bool leaks(const struct fib_decision *decision)
{
	return decision->type == FIB_TYPE_UNICAST && (decision->flags & FIB_DECISION_TO_VRF);
}

int fib_router_follow_leaks(const struct fib_router *router, struct fib_flow *flow,
			    struct fib_decision *decision)
{
	for (int leaked = 0; leaks(decision) && leaked < MAX_LEAKS; leaked++) {
		/* As in Linux, the VRF looks the flow up as if this host had sent it there. */
		flow->iif = 0;
		flow->oif = decision->ifindex;
		flow->flags &= (uint8_t)~FIB_FLOW_VRF;
		fib_router_lookup(router, flow, decision);
	}
	if (leaks(decision))
		*decision = (struct fib_decision){.error = -ELOOP, .type = FIB_TYPE_BLACKHOLE};
	return decision->error;
}

static void resolve_packet(const struct packet_burst *packets, size_t i, uint32_t *mtus)
{
	const struct fib_router *router = packets->burst.router;
	struct fib_flow flow = flow_of(packets, i);
	struct flow_query query = {.router = router, .flow = &flow};
	struct resolution answer;
	struct fib_decision decision;
	fib__decide(&query, &answer, &decision);
	fib_router_follow_leaks(router, &flow, &decision);
	packets->burst.results[i] =
		decision.type == FIB_TYPE_UNICAST ? decision.adjacency : decision.type;
	if (mtus)
		mtus[i] = decision.mtu;
}

static NOINLINE void resolve_rest(const struct packet_burst *packets, uint32_t *mtus)
{
	const struct burst *burst = &packets->burst;
	for (uint64_t set = mtus ? burst->with_mtu : 0; set;) {
		const unsigned int i = take_bit(&set);
		if (!is_adjacency(burst->results[i]))
			continue;
		struct fib_decision decision;
		fill_decision(attrs_at(burst->router, burst->values[i]),
			      adjacency_at(burst->router, burst->results[i]),
			      packets->v6 ? MTU_IPV6_FORWARDED : MTU_IPV4, &decision);
		mtus[i] = decision.mtu;
	}
	for (uint64_t set = burst->unresolved; set;)
		resolve_packet(packets, take_bit(&set), mtus);
}

/* Check the sources in @doubtful as whole flows, a few at a time. */
static NOINLINE void check_flows(const struct packet_burst *packets, uint64_t doubtful)
{
	const struct fib_router *router = packets->burst.router;
	struct fib_flow flows[CHECK_FLOWS];
	struct fib_decision decisions[CHECK_FLOWS];
	uint8_t places[CHECK_FLOWS];
	int errors[CHECK_FLOWS];
	while (doubtful) {
		size_t count = 0;
		for (; doubtful && count < CHECK_FLOWS; count++) {
			places[count] = (uint8_t)take_bit(&doubtful);
			flows[count] = flow_of(packets, places[count]);
		}
		fib_router_lookup_batch(router, flows, decisions, count);
		fib_router_check_source_batch(router, flows, decisions, packets->given->rpf, errors,
					      count);
		for (size_t at = 0; at < count; at++)
			if (errors[at])
				packets->burst.results[places[at]] = FIB_BAD_SOURCE;
	}
}

static NOINLINE void check_sources(const struct packet_burst *packets)
{
	const struct burst *burst = &packets->burst;
	uint64_t doubtful = fib__burst_doubtful_sources(burst, packets->v6, packets->given->rpf);
	for (uint64_t set = doubtful; set;) {
		const unsigned int i = take_bit(&set);
		const uint32_t result = burst->results[i];
		/* A packet that is dropped anyway keeps its reason. */
		if (result == FIB_TYPE_NONE || result == FIB_TYPE_UNSUPPORTED || is_reject(result))
			doubtful &= ~(UINT64_C(1) << i);
	}
	if (doubtful)
		check_flows(packets, doubtful);
}

ALWAYS_INLINE void forward(const struct fib_router *router, bool v6, const void *dst,
			   const void *src, const struct fib_burst *given, uint32_t *out, size_t n)
{
	static const struct fib_burst bare;
	struct packet_burst packets;
	struct burst *burst = &packets.burst;
	given = given ? given : &bare;
	packets.given = given;
	packets.v6 = v6;
	burst->router = router;
	burst->iif = given->iif;
	burst->flow_of = flow_of_packet;
	read_section_enter(router->flavor);
	for (size_t first = 0; first < n; first += CHUNK) {
		uint32_t *mtus = given->mtus ? given->mtus + first : NULL;
		packets.first = first;
		burst->count = MIN(n - first, (size_t)CHUNK);
		burst->dst = nth_address(dst, first, v6);
		burst->src = src ? nth_address(src, first, v6) : NULL;
		burst->marks = given->marks ? given->marks + first : NULL;
		burst->iifs = given->iifs ? given->iifs + first : NULL;
		burst->hashes = given->hashes ? given->hashes + first : NULL;
		burst->results = out + first;
		if (mtus)
			memset(mtus, 0, burst->count * sizeof(*mtus));
		burst_select(burst, v6);
		if (unlikely(burst->unresolved | burst->with_mtu))
			resolve_rest(&packets, mtus);
		if (given->flags & FIB_BURST_CHECK_SOURCE)
			check_sources(&packets);
	}
	read_section_leave(router->flavor);
}

void fib_router_forward4(const struct fib_router *router, const struct in_addr *dst,
			 const struct in_addr *src, const struct fib_burst *burst, uint32_t *out,
			 size_t n)
{
	forward(router, false, dst, src, burst, out, n);
}

void fib_router_forward6(const struct fib_router *router, const struct in6_addr *dst,
			 const struct in6_addr *src, const struct fib_burst *burst, uint32_t *out,
			 size_t n)
{
	forward(router, true, dst, src, burst, out, n);
}
