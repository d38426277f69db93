/* SPDX-License-Identifier: MIT */
/* `ip route`: the verbs that change a route. */
#include "fibctl/batch/route.h"

#include <stdlib.h>
#include <string.h>

#include "fibctl/batch/encap.h"
#include "fibctl/batch/inert.h"
#include "fibctl/batch/metrics.h"

#define MAX_WEIGHT 256

struct request {
	struct fib_rt route;
	struct fib_path single; /* what is given outside any "nexthop" */
	struct fib_path *paths;
	size_t path_count;
	struct metrics metrics;
	bool has_dst;
	int error;
};

static bool read_path_word(struct script *s, struct fib_path *path, int *error)
{
	if (accept_word(s, "via"))
		path->gateway = take_gateway(s);
	else if (accept_word(s, "dev oif"))
		path->ifindex = take_device(s, error);
	else if (accept_word(s, "onlink"))
		path->flags |= FIB_PATH_ONLINK;
	else if (accept_word(s, "encap"))
		take_encap(s, path, error);
	else if (accept_word(s, "realm/s"))
		path->realms = take_realms(s);
	else
		return false;
	return true;
}

static bool is_given(const struct fib_path *path)
{
	return path->gateway.family || path->ifindex || path->flags || path->encap.type ||
	       path->realms;
}

/* After the first "nexthop", the rest of the line is paths. */
static void read_paths(struct script *s, struct request *request)
{
	request->paths = cli_need(calloc(s->word_count, sizeof(*request->paths)));
	request->path_count = 1;
	while (more_words(s)) {
		struct fib_path *path = &request->paths[request->path_count - 1];

		if (accept_word(s, "nexthop"))
			request->path_count++;
		else if (accept_word(s, "weight"))
			path->weight = take_number(s, 1, MAX_WEIGHT);
		else if (!read_path_word(s, path, &request->error) && !accept_inert(s, INERT_ROUTE))
			refuse_word(s, "route ... nexthop");
	}
	if (request->path_count > FIB_MAX_PATHS)
		complain(s, "a route has at most %d next hops", FIB_MAX_PATHS);
	if (is_given(&request->single))
		complain(s, "with 'nexthop', give 'via', 'dev', 'onlink', 'encap' and 'realm' "
			    "after it");
}

static enum fib_preference take_preference(struct script *s)
{
	for (enum fib_preference pref = FIB_PREF_LOW; pref <= FIB_PREF_HIGH; pref++)
		if (accept_word(s, preference_name(pref)))
			return pref;
	complain(s, "'pref' takes low, medium or high, not '%.64s'", peek_word(s));
	return FIB_PREF_MEDIUM;
}

/* "30", or "30sec" as ip lists it. */
static uint32_t take_seconds(struct script *s)
{
	const char *word = take_word(s), *unit = strstr(word, "sec");

	return parse_number(s, word, unit && !unit[3] ? (size_t)(unit - word) : strlen(word), 0,
			    UINT32_MAX);
}

static bool read_attribute(struct script *s, struct request *request)
{
	struct fib_rt *route = &request->route;

	if (accept_word(s, "from")) {
		route->src = take_prefix(s);
	} else if (accept_word(s, "src")) {
		route->source = take_address(s);
	} else if (accept_word(s, "tos dsfield")) {
		route->tos = take_tos(s);
	} else if (accept_word(s, "table")) {
		route->table = take_named(s, table_names, UINT32_MAX);
	} else if (accept_word(s, "metric priority preference")) {
		route->metric = take_number(s, 0, UINT32_MAX);
	} else if (accept_word(s, "proto/col")) {
		route->protocol = (uint8_t)take_named(s, protocol_names, UINT8_MAX);
	} else if (accept_word(s, "scope")) {
		route->scope = (uint8_t)take_named(s, scope_names, UINT8_MAX);
		route->flags |= FIB_RT_SCOPED;
	} else if (accept_word(s, "vrf")) {
		route->table = take_vrf_table(s, &request->error);
	} else if (accept_word(s, "expires")) {
		route->expires = SCRIPT_NOW + (uint64_t)take_seconds(s);
	} else if (accept_word(s, "nhid")) {
		route->nexthop_id = take_number(s, 0, UINT32_MAX);
	} else if (accept_word(s, "pref")) {
		route->preference = take_preference(s);
	} else {
		return accept_metric(s, &request->metrics) ||
		       (!at_prefix(s) && accept_inert(s, INERT_ROUTE));
	}
	return true;
}

static void read_destination(struct script *s, struct request *request)
{
	uint32_t type;

	if (request->has_dst) {
		refuse_word(s, "route");
		return;
	}
	accept_word(s, "to");
	if (accept_named(s, type_names, &type))
		request->route.type = type;
	if (!at_prefix(s))
		refuse_word(s, "route");
	request->route.dst = take_prefix(s);
	request->has_dst = true;
}

static void read_request(struct script *s, struct request *request)
{
	while (more_words(s)) {
		if (accept_word(s, "nexthop"))
			read_paths(s, request);
		else if (!read_path_word(s, &request->single, &request->error) &&
			 !read_attribute(s, request))
			read_destination(s, request);
	}
	if (!request->has_dst)
		complain(s, "the route has no destination");
	request->route.dst.family = s->family ? s->family : AF_INET;
	if (request->route.dst.family == AF_INET && request->route.src.len)
		complain(s, "'from' is not supported in an IPv4 route; use a rule");
	set_metrics(s, &request->route, &request->metrics);
}

/* Linux has no lifetimes in IPv4, and no realms in IPv6. It ignores them there. */
static void drop_what_the_family_lacks(struct request *request)
{
	if (request->route.dst.family == AF_INET) {
		request->route.expires = 0;
		return;
	}
	request->single.realms = 0;
	for (size_t i = 0; i < request->path_count; i++)
		request->paths[i].realms = 0;
}

/* Linux deletes the paths of an IPv6 route one by one, and goes on after one that is missing. */
static int delete_paths(struct script *s, const struct fib_rt *route)
{
	struct fib_rt one = *route;
	int last_error = 0;

	one.path_count = 1;
	for (; one.paths < route->paths + route->path_count; one.paths++) {
		const int error = fib_router_route(s->router, FIB_VERB_DELETE, &one);

		last_error = error ? error : last_error;
	}
	return last_error;
}

static int submit(struct script *s, enum fib_verb verb, const struct fib_rt *route)
{
	if (route->nexthop_id && route->path_count && route->paths->encap.type)
		return -EINVAL;
	if (verb == FIB_VERB_DELETE && route->dst.family == AF_INET6 && route->path_count > 1)
		return delete_paths(s, route);

	const int error = fib_router_route(s->router, verb, route);
	if (!error && route->expires == SCRIPT_NOW)
		fib_router_expire(s->router, SCRIPT_NOW);
	return error;
}

static int change_route(struct script *s, enum fib_verb verb)
{
	struct request request = {.route.protocol = verb == FIB_VERB_DELETE ? 0 : PROTOCOL_BOOT};
	struct fib_rt *route = &request.route;

	read_request(s, &request);
	drop_what_the_family_lacks(&request);
	if (request.paths) {
		route->paths = request.paths;
		route->path_count = request.path_count;
	} else if (is_given(&request.single)) {
		route->paths = &request.single;
		route->path_count = 1;
	}
	if (!route->table && route->type >= FIB_TYPE_LOCAL && route->type <= FIB_TYPE_ANYCAST)
		route->table = FIB_RT_LOCAL;
	if (!request.error && !has_complaint(s))
		request.error = submit(s, verb, route);
	free(request.paths);
	return request.error;
}

int route_command(struct script *s)
{
	if (accept_word(s, "a/dd"))
		return change_route(s, FIB_VERB_ADD);
	if (accept_word(s, "ap/pend"))
		return change_route(s, FIB_VERB_APPEND);
	if (accept_word(s, "p/repend"))
		return change_route(s, FIB_VERB_PREPEND);
	if (accept_word(s, "r/eplace"))
		return change_route(s, FIB_VERB_REPLACE);
	if (accept_word(s, "c/hange chg"))
		return change_route(s, FIB_VERB_CHANGE);
	if (accept_word(s, "d/elete"))
		return change_route(s, FIB_VERB_DELETE);
	if (accept_word(s, "g/et"))
		return route_get(s);
	if (accept_word(s, "f/lush"))
		return route_flush(s);
	if (accept_word(s, "s/how l/ist ls/t") || !more_words(s))
		return route_show(s);
	return refuse_word(s, "route");
}
