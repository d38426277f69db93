/* SPDX-License-Identifier: MIT */
/*
 * The reverse-path check. Flows are turned round and looked up as a batch. A decision names only
 * the path that the hash chose, so the strict check goes on to the other paths of its route.
 */
#include "router/lookup/fast_path.h"
#include "router/lookup/multipath.h"
#include "router/lookup/resolve.h"
#include "router/lookup/source_check.h"

/* The stack holds this many reversed flows and their decisions. */
#define CHECK_CHUNK 32

static void reverse(const struct fib_flow *flow, const struct link *in, uint32_t link_flags,
		    const struct fib_decision *forward, struct fib_flow *back)
{
	const struct link *vrf = FOLLOW(in->vrf);
	const bool is_forwarded = forward && !forward->error && forward->type == FIB_TYPE_UNICAST;
	const bool names_vrf = flow->flags & FIB_FLOW_VRF;
	const uint32_t link_vrf = vrf ? vrf->node.key : 0;
	*back = (struct fib_flow){
		.dst = flow->src,
		.src = flow->dst,
		.family = flow->family,
		.tos = flow->tos,
		.ip_protocol = flow->ip_protocol,
		/* Any path of the route will do, so none is worth a hash. */
		.flags = FIB_FLOW_HASHED | (names_vrf || vrf ? FIB_FLOW_VRF : 0),
		.iif = is_forwarded ? forward->ifindex : FIB_LOOPBACK,
		.mark = link_flags & FIB_LINK_SRC_VALID_MARK ? flow->mark : 0,
		.sport = flow->dport,
		.dport = flow->sport,
		.vrf = names_vrf ? flow->vrf : link_vrf,
	};
	if (flow->family == AF_INET6 && address_is_scoped(&flow->src.v6))
		back->oif = flow->iif;
}

/* A VRF as the input link stands for all its members. */
static bool has_path_on(const struct nexthop *nexthop, const struct link *in)
{
	const struct path_set *paths = FOLLOW(nexthop->paths);
	for (size_t i = 0; i < paths->count; i++) {
		const struct adjacency *adjacency = FOLLOW(paths->at[i].adjacency);
		const struct link *link = adjacency ? adjacency->link : NULL;
		if (link == in || (link && link_is_vrf(in) && FOLLOW(link->vrf) == in))
			return true;
	}
	return false;
}

/* IPv6 routes that tie are told apart by the flow's link, so the one on @in is as good as any. */
static bool has_peer_on(const struct fib_router *router, const struct fib_flow *back,
			const struct route_attrs *best, const struct link *in)
{
	struct fib_flow bound = *back;
	struct resolution peer;
	bound.oif = in->node.key;
	return fib__consult(&(struct flow_query){.router = router, .flow = &bound},
			    table_find(router, AF_INET6, best->table), &peer) &&
	       peer.attrs->type == FIB_TYPE_UNICAST && peer.adjacency->link == in;
}

static int judge(const struct fib_router *router, const struct source_check *check,
		 const struct fib_flow *back, const struct fib_decision *way,
		 const struct route_attrs *route)
{
	if (way->error == -ENODEV)
		return -ENODEV;
	/* An encapsulated path is a way back, whether or not the caller can send by it. */
	if (!route || route->error || way->type == FIB_TYPE_BLACKHOLE)
		return check->filter == FILTER_NONE ? 0 : -EXDEV;
	const bool is_local = route->type == FIB_TYPE_LOCAL;
	if (is_local ? !check->accepts_local : route->type != FIB_TYPE_UNICAST)
		return -EINVAL;
	if (check->filter != FILTER_STRICT || way->ifindex == check->in->node.key ||
	    has_path_on(route->nexthop, check->in) ||
	    (is_local && check->in->node.key == FIB_LOOPBACK))
		return 0;
	/* The last peer is not marked, but wins only by a path on the link that rules see. */
	const bool may_tie = back->family == AF_INET6 && has_source(back) &&
			     (FOLLOW(route->has_peer) ||
			      fib__first_adjacency(FOLLOW(route->nexthop->paths), back->iif, 0));
	return may_tie && has_peer_on(router, back, route, check->in) ? 0 : -EXDEV;
}

static void check_chunk(const struct fib_router *router, const struct fib_flow *flows,
			const struct fib_decision *forward, enum fib_rpf mode, int *out, size_t n)
{
	struct source_check checks[CHECK_CHUNK];
	struct fib_flow back[CHECK_CHUNK];
	struct fib_decision ways[CHECK_CHUNK];
	const struct route_attrs *routes[CHECK_CHUNK];
	const struct link *in = NULL;
	size_t count = 0;
	for (size_t i = 0; i < n; i++) {
		if (!in || in->node.key != flows[i].iif)
			in = link_find(router, flows[i].iif);
		if (!in || !is_family(flows[i].family)) {
			out[i] = in ? -EAFNOSUPPORT : -ENODEV;
			continue;
		}
		const uint32_t flags = FOLLOW(in->flags);
		const struct fib_decision *way = forward ? &forward[i] : NULL;
		checks[count] = (struct source_check){
			.in = in,
			.index = (uint8_t)i,
			.may_redirect = way && way->type == FIB_TYPE_UNICAST &&
					way->ifindex == flows[i].iif};
		if (plan_check(router, flows[i].family == AF_INET6, &flows[i].src, mode, flags,
			       &checks[count], &out[i]))
			reverse(&flows[i], in, flags, way, &back[count++]);
	}
	if (count)
		fib__decide_chunk(router, back, ways, routes, count);
	for (size_t i = 0; i < count; i++)
		out[checks[i].index] = judge(router, &checks[i], &back[i], &ways[i], routes[i]);
}

/* Return: whether no link or next hop changed meanwhile. */
static bool try_chunk(const struct fib_router *router, const struct fib_flow *flows,
		      const struct fib_decision *forward, enum fib_rpf mode, int *out, size_t n)
{
	const uint32_t epoch = FOLLOW(router->epoch);
	check_chunk(router, flows, forward, mode, out, n);
	return epoch == FOLLOW(router->epoch);
}

void fib_router_check_source_batch(const struct fib_router *router, const struct fib_flow *flows,
				   const struct fib_decision *forward, enum fib_rpf mode, int *out,
				   size_t n)
{
	size_t width = CHECK_CHUNK;
	read_section_enter(router->flavor);
	for (size_t done = 0; done < n;) {
		const size_t count = MIN(width, n - done);
		/* Single flows slip between the changes of a busy writer. */
		if (try_chunk(router, flows + done, forward ? forward + done : NULL, mode,
			      out + done, count)) {
			done += count;
			width = MIN(2 * width, (size_t)CHECK_CHUNK);
		} else {
			width = 1;
		}
	}
	read_section_leave(router->flavor);
}

int fib_router_check_source(const struct fib_router *router, const struct fib_flow *flow,
			    const struct fib_decision *forward, enum fib_rpf mode)
{
	int result;
	fib_router_check_source_batch(router, flow, forward, mode, &result, 1);
	return result;
}
