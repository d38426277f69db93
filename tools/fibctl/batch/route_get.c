/* SPDX-License-Identifier: MIT */
/*
 * `ip route get`. The router finds the route. What Linux does around that is here: checking the
 * source of an IPv4 flow, and choosing one for a flow that has none.
 */
#include "fibctl/batch/route.h"

#define NO_UID UINT32_MAX

struct question {
	struct script *script;
	struct fib_flow flow;
	struct fib_prefix dst, src;
	struct fib_decision decision;
	bool fibmatch;
	int error;
};

static void read_word(struct script *s, struct question *q)
{
	struct fib_flow *flow = &q->flow;

	if (accept_word(s, "fibmatch"))
		q->fibmatch = true;
	else if (accept_word(s, "from"))
		q->src = take_address(s);
	else if (accept_word(s, "iif"))
		flow->iif = take_device(s, &q->error);
	else if (accept_word(s, "oif dev"))
		flow->oif = take_device(s, &q->error);
	else if (accept_word(s, "tos dsfield"))
		flow->tos = take_tos(s);
	else if (accept_word(s, "mark"))
		flow->mark = take_number(s, 0, UINT32_MAX);
	else if (accept_word(s, "uid"))
		flow->uid = take_number(s, 0, NO_UID - 1);
	else if (accept_word(s, "ipproto"))
		flow->ip_protocol = (uint8_t)take_named(s, ip_protocol_names, UINT8_MAX);
	else if (accept_word(s, "sport"))
		flow->sport = (uint16_t)take_number(s, 0, UINT16_MAX);
	else if (accept_word(s, "dport"))
		flow->dport = (uint16_t)take_number(s, 0, UINT16_MAX);
	else if (!q->dst.family && (accept_word(s, "to") || at_prefix(s)))
		q->dst = take_address(s);
	else
		refuse_word(s, "route get");
}

static bool is_special(const struct fib_prefix *address)
{
	const uint32_t host = ntohl(address->addr.v4.s_addr);

	return !host || host == INADDR_BROADCAST || IN_MULTICAST(host);
}

static bool is_loopback(const struct fib_prefix *address)
{
	return ntohl(address->addr.v4.s_addr) >> 24 == IN_LOOPBACKNET;
}

static int is_local_route_of(void *address, const struct fib_rt *route)
{
	return route->type == FIB_TYPE_LOCAL && covers(&route->dst, address);
}

static bool is_local(const struct script *s, struct fib_prefix address)
{
	return fib_locals_lookup4(fib_router_locals(s->router), address.addr.v4) ||
	       fib_router_each_route(s->router, AF_INET, FIB_RT_LOCAL, is_local_route_of,
				     &address) > 0;
}

static int decide_output4(struct question *q)
{
	const struct script *s = q->script;
	struct fib_link out = {.ifindex = q->flow.oif, .flags = FIB_LINK_UP};

	if (q->src.addr.v4.s_addr && is_special(&q->src))
		return -EINVAL;
	if (out.ifindex)
		fib_router_get_link(s->router, &out);
	if ((q->src.addr.v4.s_addr && !is_local(s, q->src)) || !(out.flags & FIB_LINK_UP))
		return -ENETUNREACH;
	if (fib_router_lookup(s->router, &q->flow, &q->decision) && q->flow.oif) {
		/* Linux takes it that the destination is on the link that was asked for. */
		q->decision =
			(struct fib_decision){.type = FIB_TYPE_UNICAST, .ifindex = out.ifindex};
		if (q->fibmatch)
			return -EHOSTUNREACH;
	}
	if (!q->decision.error && is_loopback(&q->src) && q->decision.type != FIB_TYPE_LOCAL &&
	    q->decision.ifindex != FIB_LOOPBACK)
		return -EINVAL;
	return q->decision.error;
}

static int decide_input4(struct question *q)
{
	const struct script *s = q->script;
	const bool forwards = s->devices[q->flow.iif].conf & CONF_FORWARDING4;

	q->flow.oif = q->flow.uid = 0;
	if (is_special(&q->src) || is_loopback(&q->src) || is_loopback(&q->dst))
		return -EINVAL;

	const int error = fib_router_lookup(s->router, &q->flow, &q->decision);
	const bool is_ours =
		q->decision.type == FIB_TYPE_LOCAL || q->decision.type == FIB_TYPE_BROADCAST;
	if (!forwards && !is_ours)
		return -EHOSTUNREACH;
	if (error)
		return error;
	return is_local(s, q->src) || (!is_ours && q->decision.type != FIB_TYPE_UNICAST) ? -EINVAL
											 : 0;
}

static struct fib_prefix address_in(uint8_t family, const union fib_address *address)
{
	return (struct fib_prefix){.addr.v6 = address->v6, family == AF_INET ? 32 : 128, family};
}

/* The path of @route that the decision took, or NULL. */
static const struct fib_path *path_taken(const struct question *q, const struct fib_rt *route)
{
	const struct fib_decision *decision = &q->decision;
	const struct fib_prefix gateway = address_in(decision->gateway_family, &decision->gateway);

	for (size_t i = 0; route->paths && i < route->path_count; i++) {
		const struct fib_path *path = &route->paths[i];
		const bool is_direct =
			!path->gateway.family || (path->flags & FIB_PATH_OWN_GATEWAY);

		if (path->ifindex == decision->ifindex &&
		    (is_direct ? !gateway.family : covers(&path->gateway, &gateway)))
			return path;
	}
	return NULL;
}

/* A script's paths have MTUs only if they joined an IPv6 route with different ones. */
static uint32_t route_mtu(const struct question *q, const struct fib_rt *route)
{
	const struct fib_path *taken = path_taken(q, route);

	return taken && route->paths && (taken->mtu || route->paths[0].mtu) ? taken->mtu
									    : route->mtu;
}

static struct fib_prefix source_of(const struct question *q, const struct fib_rt *route)
{
	const struct fib_decision *decision = &q->decision;
	const struct fib_path *taken = path_taken(q, route);
	const bool by_gateway = taken && taken->gateway.family == AF_INET;
	const uint8_t scope = route->scope;

	if (decision->source_family)
		return address_in(decision->source_family, &decision->source);
	if (q->dst.family == AF_INET && decision->type == FIB_TYPE_LOCAL)
		return q->dst;
	if (q->dst.family == AF_INET && !by_gateway)
		return choose_source(q->script, decision->ifindex,
				     &(struct fib_prefix){.len = 32, .family = AF_INET}, scope);
	return choose_source(q->script, decision->ifindex, by_gateway ? &taken->gateway : &q->dst,
			     scope);
}

static void print_way(const struct question *q, const struct fib_rt *route)
{
	const struct script *s = q->script;
	const struct fib_decision *decision = &q->decision;
	const struct fib_prefix gateway = address_in(decision->gateway_family, &decision->gateway);
	const bool is_ipv6 = q->dst.family == AF_INET6;
	const bool to_host = decision->type == FIB_TYPE_LOCAL ||
			     (is_ipv6 ? decision->type == FIB_TYPE_ANYCAST
				      : q->flow.iif && decision->type == FIB_TYPE_BROADCAST);

	if (decision->type != FIB_TYPE_UNICAST)
		fprintf(s->out, "%s ", name_of(type_names, decision->type).text);
	fprintf(s->out, "%s ", address_word(&q->dst).text);
	if (q->src.family || is_ipv6)
		fprintf(s->out, "from %s ", q->src.family ? address_word(&q->src).text : "::");
	if (route->tos)
		fprintf(s->out, "tos %s ", tos_word(route->tos).text);
	print_gateway(s, q->dst.family, &gateway);
	fprintf(s->out, "dev %s ", device_word(s, to_host ? FIB_LOOPBACK : decision->ifindex).text);
	if (route->table != FIB_RT_MAIN)
		fprintf(s->out, "table %s ", name_of(table_names, route->table).text);
}

static void print_source(const struct question *q, const struct fib_rt *route)
{
	const struct fib_prefix source = source_of(q, route);

	if (source.family)
		fprintf(q->script->out, "src %s ", address_word(&source).text);
}

static void print_answer4(const struct question *q, const struct fib_rt *route)
{
	FILE *out = q->script->out;

	if (!q->src.addr.v4.s_addr)
		print_source(q, route);
	if (q->flow.mark)
		fprintf(out, q->flow.mark >= 16 ? "mark 0x%x " : "mark %u ", q->flow.mark);
	if (!q->flow.iif)
		fprintf(out, "uid %u ", q->flow.uid);
	fputs("\n    cache ", out);
	if (route->type == FIB_TYPE_LOCAL || route->type == FIB_TYPE_BROADCAST)
		fputs(route->type == FIB_TYPE_LOCAL ? "<local> " : "<local,brd> ", out);
}

static int print_answer(void *ctx, const struct fib_rt *route)
{
	const struct question *q = ctx;
	const struct script *s = q->script;

	if (q->fibmatch) {
		print_route(s, route, 0, q->dst.family == AF_INET6 ? q->flow.iif : 0);
		return 0;
	}
	print_way(q, route);
	if (q->dst.family == AF_INET) {
		print_answer4(q, route);
	} else {
		if (route->protocol != PROTOCOL_BOOT)
			fprintf(s->out, "proto %s ", name_of(protocol_names, route->protocol).text);
		if (!q->flow.iif || route->source.family)
			print_source(q, route);
		fprintf(s->out, "metric %u ", route->metric);
	}
	if (route_mtu(q, route))
		fprintf(s->out, "mtu %u ", route_mtu(q, route));
	if (q->flow.iif)
		fprintf(s->out, "iif %s ", device_word(s, q->flow.iif).text);
	if (q->dst.family == AF_INET6)
		fprintf(s->out, "pref %s", preference_name(route->preference));
	fputc('\n', s->out);
	return 0;
}

int route_get(struct script *s)
{
	struct question q = {.script = s, .flow.uid = NO_UID};

	while (more_words(s))
		read_word(s, &q);
	if (!q.dst.family)
		return complain(s, "'route get' needs an address");
	if (q.dst.family == AF_INET ? is_special(&q.dst) : IN6_IS_ADDR_MULTICAST(&q.dst.addr.v6))
		return complain(s, "'%s' is not supported in 'route get': it is not unicast",
				address_word(&q.dst).text);
	if (has_complaint(s) || q.error)
		return q.error;
	if (q.flow.uid == NO_UID && !q.flow.iif)
		q.flow.uid = 0;
	q.flow.family = q.dst.family;
	q.flow.dst.v6 = q.dst.addr.v6;
	q.flow.src.v6 = q.src.addr.v6;
	if (q.dst.family == AF_INET) {
		q.flow.ip_protocol = q.flow.ip_protocol ? q.flow.ip_protocol : IPPROTO_UDP;
		q.error = q.flow.iif ? decide_input4(&q) : decide_output4(&q);
	} else {
		q.flow.oif = q.flow.iif ? 0 : q.flow.oif;
		q.error = fib_router_lookup(s->router, &q.flow, &q.decision);
	}
	if (q.error)
		return q.error;
	if (q.decision.table)
		return fib_router_match(s->router, &q.flow, print_answer, &q);
	return print_answer(&q, &(struct fib_rt){.table = FIB_RT_MAIN, .scope = FIB_RT_LINK});
}
