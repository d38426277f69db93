/* SPDX-License-Identifier: MIT */
/*
 * The router's forwarding call gives most packets an adjacency. The others are looked up as whole
 * flows, which tells what error to send and whether they leaked.
 *
 * fibrouter builds no encapsulation, so it does not ask for FIB_ROUTER_ENCAP. A flow that takes an
 * encapsulated path then fails with -EOPNOTSUPP, and one that takes a plain sibling does not.
 */
#include "fibrouter/decide.h"

#include <errno.h>

static struct verdict refusal(enum counter fate, enum icmp_error error)
{
	return (struct verdict){.fate = fate, .error = error};
}

static struct verdict verdict_of_error(const struct fib_flow *flow, int error)
{
	switch (error) {
	case -ENETUNREACH:
		return refusal(NO_ROUTE, ERROR_NO_ROUTE);
	case -EHOSTUNREACH: /* an unreachable route, reported as Linux does */
		return refusal(REJECTED, flow->family == AF_INET ? ERROR_NO_HOST : ERROR_NO_ROUTE);
	case -EACCES:
		return refusal(REJECTED, ERROR_PROHIBITED);
	case -EOPNOTSUPP:
		return refusal(UNSUPPORTED, ERROR_NONE);
	default: /* a blackhole */
		return refusal(REJECTED, ERROR_NONE);
	}
}

/* @gateway has no meaning if @gateway_family is 0. */
static struct verdict verdict_to(const struct fib_flow *flow, uint32_t ifindex, uint32_t mtu,
				 uint32_t gateway_family, const union fib_address *gateway)
{
	const union fib_address *next = gateway_family ? gateway : &flow->dst;
	struct verdict verdict = {
		.fate = FORWARDED,
		.ifindex = ifindex,
		.mtu = mtu,
		.next_family = gateway_family ? (uint8_t)gateway_family : flow->family,
		.next_hop.v6 = IN6ADDR_ANY_INIT,
	};
	if (verdict.next_family == AF_INET)
		verdict.next_hop.v4 = next->v4;
	else
		verdict.next_hop.v6 = next->v6;
	return verdict;
}

static struct verdict verdict_of(const struct fib_flow *flow, const struct fib_decision *decision)
{
	if (decision->error)
		return verdict_of_error(flow, decision->error);
	if (decision->type != FIB_TYPE_UNICAST)
		return (struct verdict){.fate = FOR_HOST};
	return verdict_to(flow, decision->ifindex, decision->mtu, decision->gateway_family,
			  &decision->gateway);
}

/* As in Linux, a lookup in the VRF that a route leads to fails silently. */
static struct verdict follow_leak(const struct fib_router *router, struct fib_flow flow,
				  struct fib_decision decision)
{
	fib_router_follow_leaks(router, &flow, &decision);

	struct verdict verdict = verdict_of(&flow, &decision);
	verdict.leaked = true;
	if (verdict.fate == FOR_HOST)
		verdict.ifindex = flow.oif;
	verdict.error = ERROR_NONE;
	return verdict;
}

static struct verdict decide_flow(const struct fib_router *router, const struct fib_flow *flow)
{
	struct fib_decision decision;

	fib_router_lookup(router, flow, &decision);

	const struct verdict verdict = verdict_of(flow, &decision);
	if (verdict.fate == FOR_HOST)
		return verdict; /* the kernel checks the sources of its own packets */

	const int source_error = fib_router_check_source(router, flow, &decision, FIB_RPF_LINK);
	if (source_error == -EINVAL)
		return refusal(MARTIAN, ERROR_NONE);
	if (verdict.fate != FORWARDED)
		return verdict;
	if (source_error)
		return refusal(REVERSE_PATH, ERROR_NONE);
	return decision.flags & FIB_DECISION_TO_VRF ? follow_leak(router, *flow, decision)
						    : verdict;
}

/* The flows of one family among a batch. */
struct family_burst {
	size_t count;
	const struct fib_flow *flows[BATCH];
	uint32_t iifs[BATCH], mtus[BATCH], results[BATCH];
};

static void describe(void *ctx, size_t i, struct fib_flow *flow)
{
	*flow = *((const struct family_burst *)ctx)->flows[i];
}

static void forward_family(const struct fib_router *router, uint8_t family,
			   struct family_burst *packets)
{
	const struct fib_burst burst = {.iifs = packets->iifs,
					.flags = FIB_BURST_CHECK_SOURCE,
					.rpf = FIB_RPF_LINK,
					.mtus = packets->mtus,
					.describe = describe,
					.ctx = packets};
	const struct fib_flow *const *flows = packets->flows;
	const size_t count = packets->count;

	if (family == AF_INET) {
		struct in_addr dst[BATCH], src[BATCH];
		for (size_t i = 0; i < count; i++) {
			dst[i] = flows[i]->dst.v4;
			src[i] = flows[i]->src.v4;
		}
		fib_router_forward4(router, dst, src, &burst, packets->results, count);
		return;
	}
	struct in6_addr dst[BATCH], src[BATCH];
	for (size_t i = 0; i < count; i++) {
		dst[i] = flows[i]->dst.v6;
		src[i] = flows[i]->src.v6;
	}
	fib_router_forward6(router, dst, src, &burst, packets->results, count);
}

static struct verdict verdict_at(const struct fib_router *router,
				 const struct adjacency *adjacencies,
				 const struct family_burst *packets, size_t i)
{
	const struct fib_flow *flow = packets->flows[i];
	const bool is_ip4 = flow->family == AF_INET;

	/* A link-local source may not leak, even back to its own link. */
	if (packets->results[i] < FIB_FIRST_ADJACENCY ||
	    (!is_ip4 && IN6_IS_ADDR_LINKLOCAL(&flow->src.v6)))
		return decide_flow(router, flow);

	const struct adjacency *way = &adjacencies[packets->results[i]];
	const uint32_t mtu =
		atomic_load_explicit(is_ip4 ? &way->mtu4 : &way->mtu6, memory_order_relaxed);
	return verdict_to(flow, way->ifindex, packets->mtus[i] ? packets->mtus[i] : mtu,
			  way->gateway_family, &way->gateway);
}

void decide(const struct fib_router *router, const struct adjacency *adjacencies,
	    const struct fib_flow *flows, struct verdict *out, size_t n)
{
	struct family_burst bursts[2];

	bursts[0].count = bursts[1].count = 0;
	for (const struct fib_flow *flow = flows; flow < flows + n; flow++) {
		struct family_burst *packets = &bursts[flow->family == AF_INET6];
		packets->iifs[packets->count] = flow->iif;
		packets->flows[packets->count++] = flow;
	}
	for (struct family_burst *packets = bursts; packets < bursts + 2; packets++) {
		if (packets->count)
			forward_family(router, packets->flows[0]->family, packets);
		for (size_t i = 0; i < packets->count; i++)
			out[packets->flows[i] - flows] =
				verdict_at(router, adjacencies, packets, i);
	}
}
