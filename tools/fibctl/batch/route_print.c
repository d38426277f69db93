/* SPDX-License-Identifier: MIT */
/* A route as ip prints it, trailing blanks and all, or as the words of a command that adds it. */
#include "fibctl/batch/route.h"

#include <inttypes.h>

#include "fibctl/batch/encap.h"
#include "fibctl/batch/metrics.h"

const char *preference_name(enum fib_preference preference)
{
	if (preference == FIB_PREF_MEDIUM)
		return "medium";
	return preference == FIB_PREF_LOW ? "low" : "high";
}

void print_gateway(const struct script *s, uint8_t family, const struct fib_prefix *gateway)
{
	if (gateway->family)
		fprintf(s->out, "via %s%s ", gateway->family == family ? "" : "inet6 ",
			address_word(gateway).text);
}

static void print_flags(const struct script *s, uint32_t flags)
{
	if (s->prints_commands)
		flags &= FIB_PATH_ONLINK;
	fprintf(s->out, "%s%s%s", flags & FIB_PATH_DEAD ? "dead " : "",
		flags & FIB_PATH_ONLINK ? "onlink " : "",
		flags & FIB_PATH_LINKDOWN ? "linkdown " : "");
}

static int is_blackhole(void *ctx, const struct fib_nexthop *nexthop)
{
	const struct script *s = ctx;

	if (nexthop->kind == FIB_NEXTHOP_GROUP && nexthop->member_count == 1)
		return fib_router_each_nexthop(s->router, nexthop->members[0].id, is_blackhole,
					       ctx);
	return nexthop->kind == FIB_NEXTHOP_BLACKHOLE;
}

static int is_group(void *ctx, const struct fib_nexthop *nexthop)
{
	(void)ctx;
	return nexthop->kind == FIB_NEXTHOP_GROUP;
}

bool shows_one_path(const struct script *s, const struct fib_rt *route)
{
	/* IPv6 lists even a group of one as a group. */
	if (route->nexthop_id && route->dst.family == AF_INET6 &&
	    fib_router_each_nexthop(s->router, route->nexthop_id, is_group, NULL) > 0)
		return false;
	return route->path_count == 1;
}

enum fib_type shown_type(const struct script *s, const struct fib_rt *route)
{
	if (route->nexthop_id &&
	    fib_router_each_nexthop(s->router, route->nexthop_id, is_blackhole, (void *)s) > 0)
		return FIB_TYPE_BLACKHOLE;
	return route->type;
}

static void print_key(const struct script *s, const struct fib_rt *route,
		      const struct fib_path *single)
{
	const enum fib_type type = s->prints_commands ? route->type : shown_type(s, route);

	if (type != FIB_TYPE_UNICAST)
		fprintf(s->out, "%s ", name_of(type_names, type).text);
	fprintf(s->out, "%s ", prefix_word(&route->dst, "default").text);
	if (route->src.len)
		fprintf(s->out, "from %s ", prefix_word(&route->src, "").text);
	if (route->nexthop_id)
		fprintf(s->out, "nhid %u ", route->nexthop_id);
	if (single)
		print_encap(s, single);
	if (route->tos)
		fprintf(s->out, "tos %s ", tos_word(route->tos).text);
}

/* A command for an IPv4 route without a gateway would get another scope if it named none. */
static bool needs_scope(const struct script *s, const struct fib_rt *route)
{
	return route->scope != FIB_RT_UNIVERSE ||
	       (s->prints_commands && route->dst.family == AF_INET &&
		route->type < FIB_TYPE_BLACKHOLE &&
		(route->type != FIB_TYPE_UNICAST ||
		 (!route->nexthop_id && route->path_count == 1 && !route->paths->gateway.family)));
}

static void print_attributes(const struct script *s, const struct fib_rt *route,
			     unsigned int omitted)
{
	if (route->table != FIB_RT_MAIN && !(omitted & FIELD_TABLE))
		fprintf(s->out, "table %s ", name_of(table_names, route->table).text);
	if (route->protocol != PROTOCOL_BOOT && !(omitted & FIELD_PROTOCOL))
		fprintf(s->out, "proto %s ", name_of(protocol_names, route->protocol).text);
	if (needs_scope(s, route) && !(omitted & FIELD_SCOPE))
		fprintf(s->out, "scope %s ", name_of(scope_names, route->scope).text);
	if (route->source.family && !(omitted & FIELD_SOURCE))
		fprintf(s->out, "src %s ", address_word(&route->source).text);
	if ((route->metric || route->dst.family == AF_INET6) && !(omitted & FIELD_METRIC))
		fprintf(s->out, "metric %u ", route->metric);
}

/* An IPv4 route of many paths is marked once none has a carrier. */
static uint32_t flags_of_all(const struct fib_rt *route)
{
	uint32_t flags = route->path_count && route->dst.family == AF_INET ? FIB_PATH_LINKDOWN : 0;

	for (size_t i = 0; i < route->path_count; i++)
		flags &= route->paths[i].flags;
	return flags;
}

static void print_paths(const struct script *s, const struct fib_rt *route)
{
	for (size_t i = 0; i < route->path_count; i++) {
		const struct fib_path *path = &route->paths[i];

		fputs(s->prints_commands ? " nexthop " : "\n\tnexthop ", s->out);
		print_encap(s, path);
		print_gateway(s, route->dst.family, &path->gateway);
		print_realms(s, path->realms);
		fprintf(s->out, "dev %s weight %u ", device_word(s, path->ifindex).text,
			path->weight);
		print_flags(s, path->flags);
	}
}

void print_route(const struct script *s, const struct fib_rt *route, unsigned int omitted,
		 uint32_t iif)
{
	static const struct fib_path loopback = {.ifindex = FIB_LOOPBACK};
	const uint8_t family = route->dst.family;
	const bool shows_paths = !s->prints_commands || !route->nexthop_id;
	const struct fib_path *single =
		shows_paths && shows_one_path(s, route) ? route->paths : NULL;

	if (!route->path_count && family == AF_INET6 && !s->prints_commands)
		single = &loopback;
	print_key(s, route, single);
	if (single && !(omitted & FIELD_VIA))
		print_gateway(s, family, &single->gateway);
	if (single && !(omitted & FIELD_DEV))
		fprintf(s->out, "dev %s ", device_word(s, single->ifindex).text);
	print_attributes(s, route, omitted);
	print_flags(s, single ? single->flags : flags_of_all(route));
	if (single && !(omitted & FIELD_REALMS))
		print_realms(s, single->realms);
	if (route->expires)
		fprintf(s->out, "expires %" PRIu64 "%s ", route->expires - SCRIPT_NOW,
			s->prints_commands ? "" : "sec");
	print_metrics(s, route, route->mtu);
	if (iif)
		fprintf(s->out, "iif %s ", device_word(s, iif).text);
	if (family == AF_INET6)
		fprintf(s->out, "pref %s", preference_name(route->preference));
	if (shows_paths && !single)
		print_paths(s, route);
	fputc('\n', s->out);
}
