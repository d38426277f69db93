/* SPDX-License-Identifier: MIT */
/* IPv4 checks a flow's addresses, and answers some without a route. IPv6 only looks it up. */
#include "fibctl/batch/decide.h"

#include <errno.h>

#include "common/range.h"
#include "fibctl/batch/device.h"

static bool is_group(struct in_addr address)
{
	return address.s_addr == INADDR_BROADCAST || IN_MULTICAST(ntohl(address.s_addr));
}

static bool is_loopback(struct in_addr address)
{
	return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
}

static int refuse(struct outcome *outcome, int error, const char *remark)
{
	outcome->remark = remark;
	return error;
}

static int answer(struct outcome *outcome, enum fib_type type, uint32_t ifindex, const char *remark)
{
	outcome->decision = (struct fib_decision){.type = (uint8_t)type, .ifindex = ifindex};
	outcome->remark = remark;
	return 0;
}

static int look_up(const struct script *s, const struct fib_flow *flow, struct outcome *outcome)
{
	outcome->was_looked_up = true;
	return fib_router_lookup(s->router, flow, &outcome->decision);
}

static int link_of_local_route(void *address, const struct fib_rt *route)
{
	return route->type == FIB_TYPE_LOCAL && route->path_count && covers(&route->dst, address)
		       ? (int)route->paths->ifindex
		       : 0;
}

/* The link that has @address, or a route for it in table local; 0 if it is not this host's. */
static uint32_t owner_of(const struct script *s, struct in_addr address)
{
	struct fib_prefix host = {.addr.v4 = address, 32, AF_INET};
	const uint32_t ifindex = fib_locals_lookup4(fib_router_locals(s->router), address);
	const int by_route = ifindex ? 0
				     : fib_router_each_route(s->router, AF_INET, FIB_RT_LOCAL,
							     link_of_local_route, &host);

	return by_route > 0 ? (uint32_t)by_route : ifindex;
}

static int decide_output(const struct script *s, const struct fib_flow *flow,
			 struct outcome *outcome)
{
	const struct in_addr src = flow->src.v4, dst = flow->dst.v4;
	const uint32_t owner = src.s_addr ? owner_of(s, src) : 0;
	struct fib_decision *decision = &outcome->decision;

	if (is_group(src))
		return refuse(outcome, -EINVAL, "the source is not a unicast address");
	if (src.s_addr && !owner)
		return refuse(outcome, -ENETUNREACH,
			      "the source is not this host's; for a forwarded packet, give iif");
	if (flow->oif && !(link_state(s, flow->oif).link.flags & FIB_LINK_UP))
		return refuse(outcome, -ENETUNREACH, "the output link is down");
	if (is_group(dst) && (flow->oif || owner))
		return answer(outcome, FIB_TYPE_BROADCAST, flow->oif ? flow->oif : owner,
			      "a broadcast needs no route if its link or source is given");
	if (!dst.s_addr)
		return answer(outcome, FIB_TYPE_LOCAL, FIB_LOOPBACK, "0.0.0.0 is this host");

	const int error = look_up(s, flow, outcome);
	if (error && flow->oif && !fib_router_vrf_of(s->router, flow->oif))
		return answer(outcome, FIB_TYPE_UNICAST, flow->oif,
			      "the destination is taken to be on the link that was asked for");
	if (!error && is_group(dst))
		*decision = (struct fib_decision){.type = FIB_TYPE_BROADCAST,
						  .table = decision->table,
						  .ifindex = decision->ifindex,
						  .source_family = decision->source_family,
						  .source = decision->source};
	return error;
}

struct fib_flow reverse_flow(const struct script *s, const struct fib_flow *flow, uint32_t ifindex)
{
	return (struct fib_flow){
		.family = flow->family,
		.dst = flow->src,
		.src = flow->dst,
		.sport = flow->dport,
		.dport = flow->sport,
		.ip_protocol = flow->ip_protocol,
		.tos = flow->tos,
		.mark = link_conf(s, flow->iif, CONF_SRC_VALID_MARK) ? flow->mark : 0,
		.iif = ifindex,
		.flags = FIB_FLOW_VRF,
		.vrf = fib_router_vrf_of(s->router, flow->iif),
	};
}

static bool leaves_by(const struct script *s, const struct fib_decision *way, uint32_t ifindex)
{
	return way->ifindex == ifindex || fib_router_vrf_of(s->router, way->ifindex) == ifindex;
}

/* Whether the sender is a neighbour on the link that the packet came in by. */
static bool is_from_neighbour(const struct script *s, const struct fib_flow *flow)
{
	struct fib_flow back = reverse_flow(s, flow, flow->iif);
	struct fib_decision way;

	if (!fib_router_lookup(s->router, &back, &way) && !leaves_by(s, &way, flow->iif)) {
		back.oif = flow->iif;
		fib_router_lookup(s->router, &back, &way);
	}
	return !way.error && leaves_by(s, &way, flow->iif) && !way.gateway_family;
}

static int check_source(const struct script *s, const struct fib_flow *flow,
			const struct fib_decision *forward, struct outcome *outcome)
{
	struct fib_flow checked = *flow;

	/* No answer would come from a broadcast address. */
	if (!forward && outcome->decision.type == FIB_TYPE_BROADCAST)
		checked.dst.v4.s_addr = 0;

	const int error = fib_router_check_source(s->router, &checked, forward, FIB_RPF_LINK);
	if (error == -EXDEV)
		return refuse(outcome, -EINVAL,
			      "rp_filter finds no fitting route back to the source");
	return error ? refuse(outcome, error, "the source is a local or broadcast address") : 0;
}

static int decide_input(const struct script *s, const struct fib_flow *flow,
			struct outcome *outcome)
{
	const struct in_addr src = flow->src.v4, dst = flow->dst.v4;
	const struct fib_decision *decision = &outcome->decision;

	if (is_group(src))
		return refuse(outcome, -EINVAL, "the source is not a unicast address");
	if (is_group(dst) || (!dst.s_addr && !src.s_addr)) {
		answer(outcome, FIB_TYPE_BROADCAST, FIB_LOOPBACK, "a broadcast needs no route");
		return src.s_addr ? check_source(s, flow, NULL, outcome) : 0;
	}
	if (!src.s_addr || !dst.s_addr)
		return refuse(outcome, -EINVAL, "a packet that comes in needs both addresses");
	if ((is_loopback(src) || is_loopback(dst)) && !link_conf(s, flow->iif, CONF_ROUTE_LOCALNET))
		return refuse(outcome, -EINVAL,
			      "127.0.0.0/8 needs route_localnet on the input link");

	int error = look_up(s, flow, outcome);
	const bool is_broadcast = decision->type == FIB_TYPE_BROADCAST;
	if (is_broadcast && link_conf(s, flow->iif, CONF_BC_FORWARDING))
		outcome->forwards_broadcast = true;
	else if (is_broadcast || decision->type == FIB_TYPE_LOCAL)
		return check_source(s, flow, NULL, outcome);
	else if (!link_conf(s, flow->iif, CONF_FORWARDING4))
		return refuse(outcome, -EHOSTUNREACH, "forwarding is off on the input link");
	if (error || (decision->type != FIB_TYPE_UNICAST && !is_broadcast))
		return error ? error : refuse(outcome, -EINVAL, "only a unicast route forwards");
	error = check_source(s, flow, decision, outcome);
	outcome->is_redirected = !error && decision->ifindex == flow->iif &&
				 link_conf(s, flow->iif, CONF_SEND_REDIRECTS) &&
				 is_from_neighbour(s, flow);
	return error;
}

int decide_flow(const struct script *s, const struct fib_flow *flow, struct outcome *outcome)
{
	*outcome = (struct outcome){0};
	if (flow->family == AF_INET6)
		return look_up(s, flow, outcome);
	return flow->iif ? decide_input(s, flow, outcome) : decide_output(s, flow, outcome);
}
