/* SPDX-License-Identifier: MIT */
/*
 * A lookup and a source check for the whole batch, and more lookups for the flows that leak.
 *
 * fibrouter builds no encapsulation, so it does not ask for FIB_ROUTER_ENCAP. A flow that takes an
 * encapsulated path then fails with -EOPNOTSUPP, and one that takes a plain sibling does not.
 */
#include "fibrouter/decide.h"

#include <errno.h>

enum { MAX_LEAKS = 8 }; /* a longer chain of VRFs is taken for a loop */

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

static struct verdict verdict_of(const struct fib_flow *flow, const struct fib_decision *decision)
{
	if (decision->error)
		return verdict_of_error(flow, decision->error);

	const union fib_address *next = decision->gateway_family ? &decision->gateway : &flow->dst;
	struct verdict verdict = {
		.fate = decision->type == FIB_TYPE_UNICAST ? FORWARDED : FOR_HOST,
		.ifindex = decision->ifindex,
		.mtu = decision->mtu,
		.next_family = decision->gateway_family ? decision->gateway_family : flow->family,
		.next_hop.v6 = IN6ADDR_ANY_INIT,
	};
	if (verdict.next_family == AF_INET)
		verdict.next_hop.v4 = next->v4;
	else
		verdict.next_hop.v6 = next->v6;
	return verdict;
}

static bool leaks(const struct fib_decision *decision)
{
	return decision->type == FIB_TYPE_UNICAST && (decision->flags & FIB_DECISION_TO_VRF);
}

/* As in Linux, the VRF looks the flow up as if this host had sent it there, and fails silently. */
static struct verdict follow_leak(const struct fib_router *router, struct fib_flow flow,
				  struct fib_decision decision)
{
	flow.iif = 0;
	for (int i = 0; i < MAX_LEAKS && leaks(&decision); i++) {
		flow.oif = decision.ifindex;
		fib_router_lookup(router, &flow, &decision);
	}
	struct verdict verdict =
		leaks(&decision) ? refusal(REJECTED, ERROR_NONE) : verdict_of(&flow, &decision);
	verdict.leaked = true;
	if (verdict.fate == FOR_HOST)
		verdict.ifindex = flow.oif;
	verdict.error = ERROR_NONE;
	return verdict;
}

void decide(const struct fib_router *router, const struct fib_flow *flows, struct verdict *out,
	    size_t n)
{
	struct fib_decision decisions[BATCH];
	int source_errors[BATCH];

	fib_router_lookup_batch(router, flows, decisions, n);
	fib_router_check_source_batch(router, flows, decisions, FIB_RPF_LINK, source_errors, n);
	for (size_t i = 0; i < n; i++) {
		out[i] = verdict_of(&flows[i], &decisions[i]);
		if (out[i].fate == FOR_HOST)
			continue; /* the kernel checks the sources of its own packets */
		if (source_errors[i] == -EINVAL)
			out[i] = refusal(MARTIAN, ERROR_NONE);
		else if (source_errors[i] && out[i].fate == FORWARDED)
			out[i] = refusal(REVERSE_PATH, ERROR_NONE);
		else if (leaks(&decisions[i]))
			out[i] = follow_leak(router, flows[i], decisions[i]);
	}
}
