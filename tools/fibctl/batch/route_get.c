/* SPDX-License-Identifier: MIT */
/* `ip route get`: reading the question, and printing the answer. */
#include <string.h>

#include "fibctl/batch/decide.h"
#include "fibctl/batch/device.h"
#include "fibctl/batch/encap.h"
#include "fibctl/batch/explain.h"
#include "fibctl/batch/metrics.h"
#include "fibctl/batch/route.h"
#include "fibctl/batch/source.h"

#define NO_UID UINT32_MAX

struct question {
	struct script *script;
	struct fib_flow flow;
	struct fib_prefix dst, src;
	struct outcome outcome;
	bool fibmatch;
	int error;
};

/* As in ip, a length is ignored, and "10.1" is 10.1.0.0. */
static struct fib_prefix take_host(struct script *s)
{
	const char *word = peek_word(s);
	struct fib_prefix host = {0};
	char padded[16];

	snprintf(padded, sizeof(padded), "%.11s/32", word);
	if (s->family != AF_INET6 && strlen(word) <= 11 &&
	    fib_parse_prefix(&host, padded, strlen(padded), 0, NULL) == 0 &&
	    host.family == AF_INET) {
		take_word(s);
		s->family = AF_INET;
		return host;
	}
	host = strchr(word, '/') ? take_prefix(s) : take_address(s);
	host.len = (uint8_t)family_bits(host.family);
	return host;
}

static void read_word(struct script *s, struct question *q)
{
	struct fib_flow *flow = &q->flow;

	if (accept_word(s, "fibmatch"))
		q->fibmatch = true;
	else if (accept_word(s, "from"))
		q->src = take_host(s);
	else if (accept_word(s, "iif"))
		flow->iif = take_device(s, &q->error);
	else if (accept_word(s, "oif dev vrf"))
		flow->oif = take_device(s, &q->error);
	else if (accept_word(s, "tos dsfield"))
		flow->tos = take_tos(s);
	else if (accept_word(s, "mark"))
		flow->mark = take_number(s, 0, UINT32_MAX);
	else if (accept_word(s, "uid"))
		flow->uid = take_number(s, 0, NO_UID - 1);
	else if (accept_word(s, "ipproto"))
		flow->ip_protocol = (uint8_t)take_named(s, ip_protocol_names, UINT8_MAX);
	else if (accept_word(s, "flowlabel"))
		flow->label = take_number(s, 0, 0xfffff);
	else if (accept_word(s, "sport"))
		flow->sport = (uint16_t)take_number(s, 0, UINT16_MAX);
	else if (accept_word(s, "dport"))
		flow->dport = (uint16_t)take_number(s, 0, UINT16_MAX);
	else if (!q->dst.family && (accept_word(s, "to") || at_prefix(s)))
		q->dst = take_host(s);
	else
		refuse_word(s, "route get");
}

static struct fib_prefix address_in(uint8_t family, const union fib_address *address)
{
	return (struct fib_prefix){.addr.v6 = address->v6, family == AF_INET ? 32 : 128, family};
}

static bool has_encap(const struct fib_path *path, const struct fib_encap *encap)
{
	if (!encap)
		return !path->encap.type;
	return path->encap.type == encap->type && path->encap.size == encap->size &&
	       (!encap->size || memcmp(path->encap.data, encap->data, encap->size) == 0);
}

/* The path of @route that @decision took, or else an empty one. */
static const struct fib_path *path_taken(const struct fib_decision *decision,
					 const struct fib_rt *route)
{
	static const struct fib_path none;
	const struct fib_prefix gateway = address_in(decision->gateway_family, &decision->gateway);

	for (size_t i = 0; route->paths && i < route->path_count; i++) {
		const struct fib_path *path = &route->paths[i];
		const bool is_direct =
			!path->gateway.family || (path->flags & FIB_PATH_OWN_GATEWAY);

		if (path->ifindex == decision->ifindex && has_encap(path, decision->encap) &&
		    (is_direct ? !gateway.family : same_address(&path->gateway, &gateway)))
			return path;
	}
	return &none;
}

/* A script's paths have MTUs only if they joined an IPv6 route with different ones. */
static uint32_t route_mtu(const struct fib_rt *route, const struct fib_path *taken)
{
	return taken->mtu || (route->paths && route->paths[0].mtu) ? taken->mtu : route->mtu;
}

static struct fib_prefix source_of(const struct question *q, const struct fib_rt *route,
				   const struct fib_path *taken)
{
	const struct script *s = q->script;
	const struct fib_decision *decision = &q->outcome.decision;
	const struct fib_prefix anywhere = {.len = 32, .family = AF_INET};
	const uint32_t vrf = fib_router_vrf_of(s->router, q->flow.oif);
	const bool is_ipv4 = q->dst.family == AF_INET, is_local = decision->type == FIB_TYPE_LOCAL;

	/* An IPv4 flow that leaks out of its VRF keeps a source from inside. */
	if (is_ipv4 && !is_local && vrf && vrf != fib_router_vrf_of(s->router, decision->ifindex))
		return choose_source(s, vrf, &anywhere, FIB_RT_LINK);
	if (decision->source_family)
		return address_in(decision->source_family, &decision->source);
	if (is_ipv4 && is_local && !q->dst.addr.v4.s_addr)
		return choose_source(s, q->flow.oif ? q->flow.oif : FIB_LOOPBACK, &anywhere,
				     FIB_RT_HOST);
	if (is_ipv4 && is_local)
		return q->dst;
	if (!is_ipv4)
		return choose_source(s, decision->ifindex, &q->dst, 0);
	return choose_source(s, decision->ifindex,
			     taken->gateway.family == AF_INET ? &taken->gateway : &anywhere,
			     route->scope);
}

/* What stays in this host goes to the loopback, or to the VRF of the route's link. */
static uint32_t link_taken(const struct question *q)
{
	const struct fib_decision *decision = &q->outcome.decision;
	const uint32_t vrf = fib_router_vrf_of(q->script->router, decision->ifindex);
	const bool is_ipv6 = q->dst.family == AF_INET6;
	const bool to_host = decision->type == FIB_TYPE_LOCAL ||
			     (is_ipv6 ? decision->type == FIB_TYPE_ANYCAST
				      : q->flow.iif && decision->type == FIB_TYPE_BROADCAST);

	if (!to_host || q->outcome.forwards_broadcast)
		return decision->ifindex;
	return vrf && !(is_ipv6 && IN6_IS_ADDR_LINKLOCAL(&q->dst.addr.v6)) ? vrf : FIB_LOOPBACK;
}

static void print_way(const struct question *q, const struct fib_rt *route,
		      const struct fib_path *taken)
{
	const struct script *s = q->script;
	const struct fib_decision *decision = &q->outcome.decision;
	const struct fib_prefix gateway = address_in(decision->gateway_family, &decision->gateway);

	if (decision->type != FIB_TYPE_UNICAST)
		fprintf(s->out, "%s ", name_of(type_names, decision->type).text);
	fprintf(s->out, "%s ", address_word(&q->dst).text);
	if (q->dst.family == AF_INET6 || q->src.addr.v4.s_addr)
		fprintf(s->out, "from %s ", q->src.family ? address_word(&q->src).text : "::");
	print_encap(s, taken);
	if (route->tos)
		fprintf(s->out, "tos %s ", tos_word(route->tos).text);
	print_gateway(s, q->dst.family, &gateway);
	fprintf(s->out, "dev %s ", device_word(s, link_taken(q)).text);
	if (route->table != FIB_RT_MAIN)
		fprintf(s->out, "table %s ", name_of(table_names, route->table).text);
}

static void print_source(const struct script *s, const struct fib_prefix *source)
{
	if (source->family)
		fprintf(s->out, "src %s ", address_word(source).text);
}

struct realms {
	uint32_t of_rule, of_route;
};

static int note_realms(void *ctx, const struct fib_step *step)
{
	struct realms *realms = ctx;

	if (step->verdict == FIB_VERDICT_ANSWERED && step->policy)
		realms->of_rule = step->policy->realms;
	if (step->verdict == FIB_VERDICT_CHOSEN)
		realms->of_route = step->route->path_count ? step->route->paths->realms : 0;
	return 0;
}

/* The two halves of @realms, or where one is 0 that of @other. */
static uint32_t fill_realms(uint32_t realms, uint32_t other)
{
	return realms | (realms >> 16 ? 0 : other & 0xffff0000) |
	       (realms & 0xffff ? 0 : other & 0xffff);
}

/* The path's, then the rule's. A packet that comes in is also from the realm of the way back. */
static uint32_t realms_of(const struct question *q, const struct fib_path *taken)
{
	const struct script *s = q->script;
	const struct fib_decision *decision = &q->outcome.decision;
	struct realms out = {0}, back = {0};

	if (decision->table && decision->type == FIB_TYPE_UNICAST)
		fib_router_explain(s->router, &q->flow, note_realms, &out);
	if (q->flow.iif) {
		const struct fib_flow flow = reverse_flow(s, &q->flow, decision->ifindex);

		if (fib_router_explain(s->router, &flow, note_realms, &back))
			back = (struct realms){0};
	}
	return fill_realms(fill_realms(taken->realms, out.of_rule),
			   (back.of_route ? back.of_route : back.of_rule) << 16 |
				   back.of_rule >> 16);
}

static const char *cache_flags(const struct question *q)
{
	const struct fib_decision *decision = &q->outcome.decision;

	if (decision->type == FIB_TYPE_BROADCAST && !q->outcome.forwards_broadcast)
		return "<local,brd> ";
	if (decision->type == FIB_TYPE_LOCAL || (!q->flow.iif && decision->ifindex == FIB_LOOPBACK))
		return "<local> ";
	return q->outcome.is_redirected ? "<redirect> " : "";
}

/* Only once the source is chosen can Linux see that it must not leave the host. */
static bool leaks_loopback(const struct question *q, const struct fib_prefix *source)
{
	const uint32_t ifindex = link_taken(q);

	return q->dst.family == AF_INET && !q->flow.iif && ifindex != FIB_LOOPBACK &&
	       ntohl(source->addr.v4.s_addr) >> 24 == IN_LOOPBACKNET &&
	       !link_state(q->script, ifindex).config.vrf_table &&
	       !link_conf(q->script, ifindex, CONF_ROUTE_LOCALNET);
}

static void print_details4(const struct question *q, const struct fib_path *taken)
{
	const struct script *s = q->script;

	if (q->flow.mark)
		fprintf(s->out, q->flow.mark >= 16 ? "mark 0x%x " : "mark %u ", q->flow.mark);
	print_realms(s, realms_of(q, taken));
	if (!q->flow.iif)
		fprintf(s->out, "uid %u ", q->flow.uid);
	fprintf(s->out, "\n    cache %s", cache_flags(q));
}

static int print_answer(void *ctx, const struct fib_rt *route)
{
	struct question *q = ctx;
	const struct script *s = q->script;
	const struct fib_path *taken = path_taken(&q->outcome.decision, route);
	const bool is_ipv6 = q->dst.family == AF_INET6;
	const bool needs_source = is_ipv6 ? !q->flow.iif || route->source.family
					  : !q->flow.iif && !q->src.addr.v4.s_addr;
	const struct fib_prefix source =
		needs_source ? source_of(q, route, taken) : (struct fib_prefix){0};

	if (leaks_loopback(q, needs_source ? &source : &q->src)) {
		q->outcome.remark =
			"a source in 127.0.0.0/8 needs route_localnet on the output link";
		return -EINVAL;
	}
	if (q->fibmatch) {
		if (q->outcome.decision.table)
			print_route(s, route, 0, is_ipv6 ? q->flow.iif : 0);
		return q->outcome.decision.table ? 0 : -EHOSTUNREACH;
	}
	print_way(q, route, taken);
	if (is_ipv6 && route->protocol != PROTOCOL_BOOT)
		fprintf(s->out, "proto %s ", name_of(protocol_names, route->protocol).text);
	print_source(s, &source);
	if (is_ipv6)
		fprintf(s->out, "metric %u ", route->metric);
	else
		print_details4(q, taken);
	if (is_ipv6 || q->dst.addr.v4.s_addr != INADDR_BROADCAST)
		print_metrics(s, route, route_mtu(route, taken));
	if (q->flow.iif)
		fprintf(s->out, "iif %s ", device_word(s, q->flow.iif).text);
	if (is_ipv6)
		fprintf(s->out, "pref %s", preference_name(route->preference));
	fputc('\n', s->out);
	return 0;
}

static void complete_flow(struct question *q)
{
	struct fib_flow *flow = &q->flow;

	flow->family = q->dst.family;
	flow->dst.v6 = q->dst.addr.v6;
	flow->src.v6 = q->src.addr.v6;
	if (flow->iif)
		flow->oif = 0;
	if (flow->iif ? flow->family == AF_INET : flow->uid == NO_UID)
		flow->uid = 0;
	if (flow->family == AF_INET && !flow->ip_protocol)
		flow->ip_protocol = IPPROTO_UDP;
}

int route_get(struct script *s)
{
	struct question q = {.script = s, .flow.uid = NO_UID};

	while (more_words(s))
		read_word(s, &q);
	if (!q.dst.family)
		return complain(s, "'route get' needs an address");
	if (q.dst.family == AF_INET ? IN_MULTICAST(ntohl(q.dst.addr.v4.s_addr))
				    : IN6_IS_ADDR_MULTICAST(&q.dst.addr.v6))
		return complain(s, "'%s' is not supported in 'route get': it is multicast",
				address_word(&q.dst).text);
	if (has_complaint(s) || q.error)
		return q.error;
	complete_flow(&q);

	int error = decide_flow(s, &q.flow, &q.outcome);
	if (!error && q.outcome.decision.table)
		error = fib_router_match(s->router, &q.flow, print_answer, &q);
	else if (!error)
		error = print_answer(&q,
				     &(struct fib_rt){.table = FIB_RT_MAIN, .scope = FIB_RT_LINK});
	if (s->explains && q.outcome.was_looked_up)
		explain_lookup(s, &q.flow);
	if (s->explains && q.outcome.remark)
		fprintf(s->out, "  note: %s\n", q.outcome.remark);
	return error;
}
