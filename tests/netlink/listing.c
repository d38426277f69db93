/* SPDX-License-Identifier: MIT */
/* Listing a router's contents and the kernel's routes. */
#include "listing.h"

#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jansson.h>
#include <libfib/text.h>

#include "session.h"
#include "support/prefix.h"
#include "support/test.h"

#define DST "\"dst\":\""

struct text {
	FILE *out;
	char *bytes;
	size_t size;
};

static void text_start(struct text *text)
{
	text->out = open_memstream(&text->bytes, &text->size);
	if (!text->out)
		abort();
}

/* By what precedes the bar, and then by where they stood. */
static int compare_lines(const void *a, const void *b)
{
	const char *left = *(char *const *)a, *right = *(char *const *)b;
	const int order = strncmp(left, right, strcspn(left, "|") + 1);
	return order ? order : (left > right) - (left < right);
}

static char *text_sorted(struct text *text)
{
	struct text sorted;
	size_t count = 0;
	fclose(text->out);
	char **lines = malloc((text->size / 8 + 1) * sizeof(*lines)), *rest = text->bytes;
	while (rest && *rest)
		lines[count++] = strsep(&rest, "\n");
	qsort(lines, count, sizeof(*lines), compare_lines);
	text_start(&sorted);
	for (size_t i = 0; i < count; i++)
		fprintf(sorted.out, "%s\n", lines[i]);
	fclose(sorted.out);
	free(lines);
	free(text->bytes);
	return sorted.bytes;
}

static void put_number(FILE *out, const char *name, uint32_t value)
{
	if (value)
		fprintf(out, " %s %u", name, value);
}

static void put_host(FILE *out, const char *name, const struct fib_prefix *address)
{
	char text[FIB_TEXT_SIZE];
	if (address->family && fib_format_address(text, address) > 0)
		fprintf(out, " %s %s", name, text);
}

static void put_prefix(FILE *out, const char *name, const struct fib_prefix *prefix)
{
	if (prefix->len)
		fprintf(out, " %s %s", name, prefix_text(prefix).text);
}

static void put_way(FILE *out, const struct fib_path *path, bool is_weighted)
{
	put_host(out, "via", &path->gateway);
	put_number(out, "dev", path->ifindex);
	put_number(out, "weight", is_weighted ? path->weight : 0);
	put_number(out, "encap", path->encap.type);
	fputs(path->flags & FIB_PATH_ONLINK ? " onlink" : "", out);
	fputs(path->flags & FIB_PATH_DEAD ? " dead" : "", out);
}

static int list_route(void *out, const struct fib_rt *route)
{
	const bool rejects = route->type >= FIB_TYPE_BLACKHOLE && route->type <= FIB_TYPE_THROW;
	fprintf(out, "route %s", prefix_text(&route->dst).text);
	put_prefix(out, "from", &route->src);
	put_number(out, "table", route->table);
	put_number(out, "tos", route->tos);
	put_number(out, "metric", route->metric);
	/* A route on an object is shown as a blackhole while the object is one. */
	fprintf(out, " |");
	put_number(out, "type", route->nexthop_id ? 0 : route->type);
	put_number(out, "proto", route->protocol);
	put_number(out, "scope", route->scope);
	put_number(out, "mtu", route->mtu);
	put_host(out, "src", &route->source);
	if (route->preference)
		fprintf(out, " pref %d", route->preference);
	put_number(out, "nhid", route->nexthop_id);
	for (size_t i = 0; i < route->path_count && !route->nexthop_id && !rejects; i++) {
		struct fib_path path = route->paths[i];
		/* Linux overlooks that carrier is lost already when such a path is added. */
		if (path.gateway.family && path.gateway.family != route->dst.family)
			path.flags &= ~(uint32_t)FIB_PATH_DEAD;
		if (route->type == FIB_TYPE_UNSUPPORTED)
			path.encap.type = 0;
		put_way(out, &path, route->path_count > 1);
	}
	return fputc('\n', out) < 0;
}

struct link_listing {
	FILE *out;
	const struct fib_router *router;
};

static int list_link(void *ctx, const struct fib_link *link)
{
	const struct link_listing *listing = ctx;
	FILE *out = listing->out;
	struct fib_link_config config;
	if (fib_router_get_link_config(listing->router, link->ifindex, &config))
		return 1;
	fprintf(out, "link %u | %s flags %u mtu %u", link->ifindex, link->name, link->flags,
		link->mtu);
	put_number(out, "mtu6", config.mtu6);
	put_number(out, "table", config.vrf_table);
	put_number(out, "vrf", config.vrf);
	put_number(out, "group", config.group);
	return fputc('\n', out) < 0;
}

static int list_address(void *out, const struct fib_ifaddr *address)
{
	fprintf(out, "address %s dev %u", prefix_text(&address->local).text, address->ifindex);
	put_host(out, "peer", &address->peer);
	fprintf(out, " |");
	put_number(out, "scope", address->scope);
	put_number(out, "metric", address->metric);
	put_number(out, "flags", address->flags);
	return fputc('\n', out) < 0;
}

static int list_nexthop(void *out, const struct fib_nexthop *nexthop)
{
	fprintf(out, "nexthop %u | kind %d", nexthop->id, nexthop->kind);
	if (nexthop->kind == FIB_NEXTHOP_PATH)
		put_way(out, &nexthop->path, false);
	for (size_t i = 0; i < nexthop->member_count; i++)
		fprintf(out, " %u*%u", nexthop->members[i].id, nexthop->members[i].weight);
	for (size_t i = 0; i < nexthop->bucket_count; i++)
		fprintf(out, "%s %u", i ? "" : " buckets", nexthop->buckets[i]);
	return fputc('\n', out) < 0;
}

static void put_range(FILE *out, const char *name, struct fib_range range)
{
	if (range.last)
		fprintf(out, " %s %u-%u", name, range.first, range.last);
}

static int list_policy(void *out, const struct fib_policy *rule)
{
	fprintf(out, "rule%d %u |%s", rule->family == AF_INET ? 4 : 6, rule->priority,
		rule->flags & FIB_POLICY_INVERT ? " not" : "");
	put_prefix(out, "from", &rule->from);
	put_prefix(out, "to", &rule->to);
	fprintf(out, "%s%s%s%s", rule->iif[0] ? " iif " : "", rule->iif,
		rule->oif[0] ? " oif " : "", rule->oif);
	put_number(out, "mark", rule->mark);
	put_number(out, "mask", rule->mark_mask);
	put_number(out, "tos", rule->tos);
	put_number(out, "ipproto", rule->ip_protocol);
	put_range(out, "sport", rule->sports);
	put_range(out, "dport", rule->dports);
	if (rule->flags & FIB_POLICY_UIDS)
		fprintf(out, " uid %u-%u", rule->uids.first, rule->uids.last);
	fputs(rule->flags & FIB_POLICY_L3MDEV ? " l3mdev" : "", out);
	put_number(out, "action", rule->action);
	put_number(out, "table", rule->table);
	put_number(out, "goto", rule->target);
	if (rule->flags & FIB_POLICY_SUPPRESS)
		fprintf(out, " suppress %u", rule->suppress_length);
	return fputc('\n', out) < 0;
}

char *list_router(const struct fib_router *router, unsigned int kinds)
{
	struct text text;
	text_start(&text);
	struct link_listing links = {text.out, router};
	if (((kinds & FIB_KIND_LINKS) && fib_router_each_link(router, list_link, &links)) ||
	    ((kinds & FIB_KIND_ADDRESSES) &&
	     fib_router_each_address(router, 0, list_address, text.out)) ||
	    ((kinds & FIB_KIND_NEXTHOPS) &&
	     fib_router_each_nexthop(router, 0, list_nexthop, text.out)) ||
	    ((kinds & FIB_KIND_ROUTES) &&
	     fib_router_each_route(router, 0, 0, list_route, text.out)) ||
	    ((kinds & FIB_KIND_POLICIES) &&
	     fib_router_each_policy(router, 0, list_policy, text.out)))
		abort();
	return text_sorted(&text);
}

static const char *string_at(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));
	return text ? text : "";
}

/* ip prints some numbers as strings. */
static uint32_t number_at(const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);
	return (uint32_t)(json_is_integer(value) ? json_integer_value(value)
						 : strtoll(string_at(object, key), NULL, 0));
}

static struct fib_prefix prefix_at(const json_t *object, const char *key)
{
	const char *text = string_at(object, key);
	return *text && strcmp(text, "default") != 0 ? prefix_of(text) : (struct fib_prefix){0};
}

/* Asking the kernel for each of a million routes would be slow. */
struct last_link {
	char name[IF_NAMESIZE];
	uint32_t ifindex;
};

static const char *const encap_names[] = {"", "mpls", "ip", "ila", "ip6", "seg6"};

static struct fib_path read_path(const json_t *object, struct last_link *last)
{
	const json_t *via = json_object_get(object, "via"),
		     *flags = json_object_get(object, "flags");
	if (strcmp(last->name, string_at(object, "dev")) != 0) {
		snprintf(last->name, sizeof(last->name), "%s", string_at(object, "dev"));
		last->ifindex = if_nametoindex(last->name);
	}
	struct fib_path path = {.ifindex = last->ifindex, .weight = number_at(object, "weight")};
	/* iproute2 6.1 gives the type alone, and 6.15 an object that has it. */
	const json_t *encap = json_object_get(object, "encap");
	const char *encap_name =
		json_is_object(encap) ? string_at(encap, "encap_type") : string_at(object, "encap");
	for (size_t type = 1; type < ARRAY_SIZE(encap_names); type++)
		if (strcmp(encap_name, encap_names[type]) == 0)
			path.encap.type = (uint16_t)type;
	path.gateway = via ? prefix_at(via, "host") : prefix_at(object, "gateway");
	for (size_t i = 0; i < json_array_size(flags); i++) {
		const char *flag = json_string_value(json_array_get(flags, i));
		path.flags |= strcmp(flag, "onlink") == 0 ? FIB_PATH_ONLINK : 0;
		path.flags |= strcmp(flag, "dead") == 0 ? FIB_PATH_DEAD : 0;
	}
	return path;
}

static void list_kernel_route(FILE *out, const json_t *object, uint8_t family, bool takes_encap,
			      struct last_link *last)
{
	static struct fib_path paths[FIB_MAX_PATHS];
	const json_t *hops = json_object_get(object, "nexthops");
	const char *preference = string_at(object, "pref");
	struct fib_rt route = {
		.dst = prefix_at(object, "dst"),
		.src = prefix_at(object, "from"),
		.source = prefix_at(object, "prefsrc"),
		.table = number_at(object, "table"),
		.metric = number_at(object, "metric"),
		.mtu = number_at(json_array_get(json_object_get(object, "metrics"), 0), "mtu"),
		.type = (enum fib_type)number_at(object, "type"),
		.preference = (strcmp(preference, "high") == 0) - (strcmp(preference, "low") == 0),
		.tos = (uint8_t)number_at(object, "tos"),
		.scope = (uint8_t)number_at(object, "scope"),
		.protocol = (uint8_t)number_at(object, "protocol"),
		.nexthop_id = number_at(object, "nhid"),
		.paths = paths,
		.path_count = hops ? json_array_size(hops) : 1,
	};
	route.dst.family = family;
	for (size_t i = 0; i < route.path_count; i++) {
		const json_t *hop = hops ? json_array_get(hops, i) : object;
		paths[i] = read_path(hop, last);
		if (paths[i].encap.type && !takes_encap)
			route.type = FIB_TYPE_UNSUPPORTED;
	}
	list_route(out, &route);
}

/* The array is read an element at a time, since a full view would take gigabytes as one value. */
static void list_family(FILE *out, uint8_t family, bool takes_encap)
{
	struct last_link last = {0};
	char *json = routes_as_json(family);
	const char *end = json + strlen(json);
	for (const char *at = json; (at = strchr(at, '{'));) {
		json_error_t error;
		json_t *route = json_loadb(at, (size_t)(end - at), JSON_DISABLE_EOF_CHECK, &error);
		if (!route)
			abort();
		/* An encapsulation has a "dst" too, in the same object. The route's comes first. */
		const char *dst =
			(char *)memmem(at, (size_t)error.position, DST, strlen(DST)) + strlen(DST);
		json_object_set_new(route, "dst", json_stringn(dst, strcspn(dst, "\"")));
		list_kernel_route(out, route, family, takes_encap, &last);
		json_decref(route);
		at += error.position;
	}
	free(json);
}

char *list_kernel_routes(bool takes_encap)
{
	struct text text;
	text_start(&text);
	list_family(text.out, AF_INET, takes_encap);
	list_family(text.out, AF_INET6, takes_encap);
	return text_sorted(&text);
}

bool listings_agree(const char *mirrored, const char *expected, bool says_why)
{
	size_t line = 0, at = 0;
	for (; mirrored[at] && mirrored[at] == expected[at]; at++)
		if (mirrored[at] == '\n')
			line = at + 1;
	if (mirrored[at] == expected[at])
		return true;
	if (says_why)
		fprintf(stderr, "the mirror goes on:\n%.300s\n\nbut should go on:\n%.300s\n",
			mirrored + line, expected + line);
	return false;
}
