/* SPDX-License-Identifier: MIT */
/* `ip route show` and `flush`: selecting routes, and putting them in the kernel's order. */
#include <stdlib.h>
#include <string.h>

#include "fibctl/batch/metrics.h"
#include "fibctl/batch/route.h"
#include "fibctl/batch/route_list.h"

enum prefix_test { ANY_PREFIX, EXACT, ROOT, MATCH };

struct selection {
	const struct script *script;
	enum prefix_test test;
	struct fib_rt like; /* its destination, table, type, and those of @fields */
	struct fib_path path;
	unsigned int fields;
	bool hides_own; /* "vrf" leaves out the local and broadcast routes */
	int error;

	struct route_list routes;
};

static void read_prefix_test(struct script *s, struct selection *selection)
{
	accept_word(s, "to");
	if (accept_word(s, "root"))
		selection->test = ROOT;
	else if (accept_word(s, "match"))
		selection->test = MATCH;
	else if (accept_word(s, "exact") || at_prefix(s))
		selection->test = EXACT;
	else
		refuse_word(s, "route show");
	if (accept_word(s, "all any"))
		selection->test = ANY_PREFIX;
	else
		selection->like.dst = take_prefix(s);
}

static void read_selector(struct script *s, struct selection *selection)
{
	struct fib_rt *like = &selection->like;
	uint32_t type = 0;

	if (accept_word(s, "table")) {
		like->table = accept_word(s, "all") ? 0 : take_named(s, table_names, UINT32_MAX);
	} else if (accept_word(s, "vrf")) {
		like->table = take_vrf_table(s, &selection->error);
		selection->hides_own = true;
	} else if (accept_word(s, "src")) {
		like->source = take_prefix(s);
		selection->fields |= like->source.len == family_bits(s->family) ? FIELD_SOURCE : 0;
	} else if (accept_word(s, "realm/s")) {
		selection->path.realms = take_realms(s);
		selection->fields |= FIELD_REALMS;
	} else if (accept_word(s, "dev oif")) {
		selection->path.ifindex = take_device(s, &selection->error);
		selection->fields |= FIELD_DEV;
	} else if (accept_word(s, "via")) {
		selection->path.gateway = take_address(s);
		selection->fields |= FIELD_VIA;
	} else if (accept_word(s, "proto/col")) {
		like->protocol = (uint8_t)take_named(s, protocol_names, UINT8_MAX);
		selection->fields |= FIELD_PROTOCOL;
	} else if (accept_word(s, "scope")) {
		like->scope = (uint8_t)take_named(s, scope_names, UINT8_MAX);
		selection->fields |= FIELD_SCOPE;
	} else if (accept_word(s, "metric priority preference")) {
		like->metric = take_number(s, 0, UINT32_MAX);
		selection->fields |= FIELD_METRIC;
	} else if (accept_word(s, "type")) {
		if (!accept_named(s, type_names, &type))
			refuse_word(s, "route show type");
		like->type = type;
	} else {
		read_prefix_test(s, selection);
	}
}

/* As in ip, a route of many paths has neither a gateway nor a device to be selected by. */
static bool has_path(const struct selection *selection, const struct fib_rt *route)
{
	const struct fib_path *wanted = &selection->path;
	const bool is_single = shows_one_path(selection->script, route);

	if ((selection->fields & FIELD_VIA) &&
	    (!is_single || !covers(&wanted->gateway, &route->paths[0].gateway)))
		return false;
	if ((selection->fields & FIELD_REALMS) &&
	    (is_single ? route->paths[0].realms : 0) != wanted->realms)
		return false;
	if (!(selection->fields & FIELD_DEV))
		return true;
	if (is_single)
		return route->paths[0].ifindex == wanted->ifindex;
	return !route->path_count && route->dst.family == AF_INET6 &&
	       wanted->ifindex == FIB_LOOPBACK;
}

static bool has_source(const struct fib_rt *route, const struct fib_prefix *wanted)
{
	return route->source.family == wanted->family &&
	       common_bits(&route->source, wanted) >= wanted->len;
}

static bool is_selected(const struct selection *selection, const struct fib_rt *route)
{
	const struct fib_rt *like = &selection->like;
	const enum prefix_test test = selection->test;
	const unsigned int fields = selection->fields;

	return ((test != EXACT && test != ROOT) || covers(&like->dst, &route->dst)) &&
	       ((test != EXACT && test != MATCH) || covers(&route->dst, &like->dst)) &&
	       (!like->type || like->type == shown_type(selection->script, route)) &&
	       (!(fields & FIELD_PROTOCOL) || like->protocol == route->protocol) &&
	       (!(fields & FIELD_SCOPE) || like->scope == route->scope) &&
	       (!(fields & FIELD_METRIC) || like->metric == route->metric) &&
	       (!like->source.len || has_source(route, &like->source)) &&
	       (!selection->hides_own || like->type ||
		(route->type != FIB_TYPE_LOCAL && route->type != FIB_TYPE_BROADCAST)) &&
	       has_path(selection, route);
}

static int collect(void *ctx, const struct fib_rt *route)
{
	struct selection *selection = ctx;

	if (is_selected(selection, route))
		route_list_add(&selection->routes, route);
	return 0;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* IPv4 lists a prefix after the longer ones at its address, and IPv6 after all that it covers. */
static int compare_prefixes(const struct fib_prefix *a, const struct fib_prefix *b, uint8_t family)
{
	const int by_address = memcmp(&a->addr, &b->addr, family == AF_INET ? 4 : 16);

	if (!by_address || (family == AF_INET6 && (covers(a, b) || covers(b, a))))
		return COMPARE(b->len, a->len);
	return by_address;
}

/* Source-specific routes come before all that their destination covers. */
static int compare_nested(const struct fib_rt *a, const struct fib_rt *b)
{
	if (a->src.len && a->dst.len < b->dst.len && covers(&a->dst, &b->dst))
		return -1;
	return b->src.len && b->dst.len < a->dst.len && covers(&b->dst, &a->dst);
}

static int kernel_order(const void *left, const void *right)
{
	const struct listed_route *x = left, *y = right;
	const struct fib_rt *a = &x->route, *b = &y->route;
	int order = COMPARE(a->dst.family, b->dst.family);

	if (!order)
		order = COMPARE(a->table % 256, b->table % 256);
	if (!order)
		order = COMPARE(b->table, a->table);
	if (!order)
		order = compare_nested(a, b);
	if (!order)
		order = compare_prefixes(&a->dst, &b->dst, a->dst.family);
	if (!order)
		order = compare_prefixes(&a->src, &b->src, AF_INET6);
	return order ? order : COMPARE(x->position, y->position);
}

typedef int selected_fn(struct script *s, const struct fib_rt *route, unsigned int fields);

static int for_selected(struct script *s, selected_fn *act)
{
	struct selection selection = {.script = s, .like.table = FIB_RT_MAIN};

	while (more_words(s))
		read_selector(s, &selection);
	if (has_complaint(s) || selection.error)
		return selection.error;
	if (selection.like.table) {
		selection.fields |= FIELD_TABLE;
		s->family = s->family ? s->family : AF_INET;
	}

	int error = fib_router_each_route(s->router, s->family, selection.like.table, collect,
					  &selection);
	const struct route_list *list = &selection.routes;

	if (list->count)
		qsort(list->at, list->count, sizeof(*list->at), kernel_order);
	for (size_t i = 0; i < list->count && !error; i++)
		error = act(s, &list->at[i].route, selection.fields);
	route_list_clear(&selection.routes);
	return error;
}

static int show_one(struct script *s, const struct fib_rt *route, unsigned int fields)
{
	print_route(s, route, fields, 0);
	return 0;
}

int route_show(struct script *s)
{
	return for_selected(s, show_one);
}

static int flush_one(struct script *s, const struct fib_rt *route, unsigned int fields)
{
	struct fib_rt exact = *route;

	(void)fields;
	exact.flags |= FIB_RT_EXACT;
	return fib_router_route(s->router, FIB_VERB_DELETE, &exact);
}

int route_flush(struct script *s)
{
	if (!more_words(s))
		return refuse_word(s, "route flush");
	if (!accept_word(s, "cache"))
		return for_selected(s, flush_one);
	if (more_words(s))
		return refuse_word(s, "route flush cache");
	fib_router_forget_mtus(s->router);
	return 0;
}
