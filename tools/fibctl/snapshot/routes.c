/* SPDX-License-Identifier: MIT */
/*
 * The routes of one identity are written together, since their order counts. The model may have
 * some already, which its addresses brought.
 */
#include "fibctl/snapshot/routes.h"

#include <stdlib.h>
#include <time.h>

#include "fibctl/batch/device.h"
#include "fibctl/batch/nexthop.h"
#include "fibctl/batch/route.h"
#include "fibctl/batch/route_list.h"

#define DUMMY_ADDRESS "192.0.0.8" /* RFC 7600 */

struct pass;
typedef void equals_fn(struct pass *pass, const struct route_list *equals);

/* One walk over a router's routes, an identity at a time. */
struct pass {
	struct writer *writer;
	equals_fn *visit;
	struct route_list equals;
	struct route_list surplus; /* out: routes to delete from the model, once the walk is over */
	bool has_killed;	   /* out: it took routes from the model */
};

static bool same_identity(const struct fib_rt *a, const struct fib_rt *b)
{
	return a->table == b->table && a->metric == b->metric && a->tos == b->tos &&
	       same_prefix(&a->dst, &b->dst) && a->src.len == b->src.len &&
	       covers(&a->src, &b->src);
}

struct search {
	const struct fib_rt *key;
	struct route_list found;
};

static int collect_equal(void *ctx, const struct fib_rt *route)
{
	struct search *search = ctx;

	if (same_identity(route, search->key))
		route_list_add(&search->found, route);
	return 0;
}

static struct route_list routes_like(const struct fib_router *router, const struct fib_rt *key)
{
	struct search search = {key, {0}};

	check_listing(fib_router_each_route_of(router, key, collect_equal, &search));
	return search.found;
}

/* A mirror's clock is CLOCK_MONOTONIC in milliseconds. */
static uint64_t on_script_clock(uint64_t expires)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);

	const uint64_t now = (uint64_t)time.tv_sec * 1000 + (uint64_t)time.tv_nsec / 1000000;
	return SCRIPT_NOW + (expires >= now + 1000 ? (expires - now) / 1000 : 1);
}

static void say_route(struct writer *w, const char *verb, const struct fib_rt *route)
{
	const bool needs_family = route->dst.family == AF_INET6 && !route->dst.len;

	say(w, "%sroute %s ", needs_family ? "-6 " : "", verb);
	print_route(w->model, route, 0, 0);
}

/* Whether two routes are the same but for their lifetimes. */
static bool is_same(struct writer *w, struct fib_rt a, struct fib_rt b)
{
	a.expires = b.expires = 0;
	print_route(w->model, &a, 0, 0);

	char *first = take_text(w);
	print_route(w->model, &b, 0, 0);
	return says_the_same(w, first);
}

static const struct fib_rt *find_same(struct writer *w, const struct route_list *list,
				      const struct fib_rt *route)
{
	for (size_t i = 0; i < list->count; i++) {
		const struct fib_rt *other = &list->at[i].route;

		if (other->path_count == route->path_count &&
		    (!route->path_count || other->paths->ifindex == route->paths->ifindex) &&
		    is_same(w, *other, *route))
			return other;
	}
	return NULL;
}

static int route_to_gateway(struct writer *w, const char *verb, const struct fib_path *path,
			    uint32_t table)
{
	say(w, "route %s %s dev %s table %u metric 1 # only for the gateway check", verb,
	    address_word(&path->gateway).text, device_word(w->model, path->ifindex).text, table);
	return attempt(w);
}

/*
 * End a command that adds @paths. Linux checks a gateway only once, so the route that led to it may
 * be long gone. The script then has one for the moment.
 */
static void require_with_gateways(struct writer *w, const struct fib_path *paths, size_t count,
				  uint32_t table)
{
	char *command = take_text(w);

	say(w, "%s", command);
	if (attempt(w) != 0) {
		bool is_added[FIB_MAX_PATHS];

		for (size_t i = 0; i < count; i++)
			is_added[i] = paths[i].gateway.family &&
				      route_to_gateway(w, "add", &paths[i], table) == 0;
		say(w, "%s", command);
		require(w);
		for (size_t i = 0; i < count; i++)
			if (is_added[i])
				route_to_gateway(w, "del", &paths[i], table);
	}
	free(command);
}

static void add_route(struct writer *w, const char *verb, struct fib_rt route)
{
	if (route.expires)
		route.expires = on_script_clock(route.expires);
	if (route.type == FIB_TYPE_UNSUPPORTED) {
		say_route(w, verb, &route);
		report_omission(w, UNSUPPORTED);
	}
	say_route(w, verb, &route);
	require_with_gateways(w, route.paths, route.nexthop_id ? 0 : route.path_count, route.table);
}

static void delete_route(struct writer *w, const struct fib_rt *route)
{
	say_route(w, "del", route);
	require(w);
}

/* Only an address can bring an IPv6 route of metric 0, so no command can put those in order. */
static bool is_beyond_commands(const struct fib_rt *route)
{
	return route->dst.family == AF_INET6 && !route->metric;
}

static void write_equals(struct writer *w, const struct route_list *wanted)
{
	if (is_beyond_commands(&wanted->at->route))
		return;

	struct route_list there = routes_like(w->model->router, &wanted->at->route);
	size_t kept = 0;

	while (kept < there.count && kept < wanted->count &&
	       is_same(w, there.at[kept].route, wanted->at[kept].route))
		kept++;
	for (size_t i = there.count; i-- > kept;)
		delete_route(w, &there.at[i].route);
	for (size_t i = kept; i < wanted->count; i++)
		add_route(w, i ? "append" : "add", wanted->at[i].route);
	route_list_clear(&there);
}

static int take_route(void *ctx, const struct fib_rt *route)
{
	struct pass *pass = ctx;

	if (pass->equals.count && !same_identity(route, &pass->equals.at->route)) {
		pass->visit(pass, &pass->equals);
		route_list_clear(&pass->equals);
	}
	route_list_add(&pass->equals, route);
	return 0;
}

static struct pass walk(struct writer *w, const struct fib_router *router, uint32_t table,
			equals_fn *visit)
{
	struct pass pass = {.writer = w, .visit = visit};

	check_listing(fib_router_each_route(router, 0, table, take_route, &pass));
	if (pass.equals.count)
		visit(&pass, &pass.equals);
	route_list_clear(&pass.equals);
	return pass;
}

/* Whether the routes need no next-hop object, and no route to a gateway. */
static bool are_direct(const struct route_list *list)
{
	for (const struct listed_route *at = list->at; at < list->at + list->count; at++) {
		if (at->route.nexthop_id)
			return false;
		for (size_t i = 0; i < at->route.path_count; i++)
			if (at->route.paths[i].gateway.family)
				return false;
	}
	return true;
}

static void write_if_direct(struct pass *pass, const struct route_list *equals)
{
	if (are_direct(equals))
		write_equals(pass->writer, equals);
}

static void write_unless_direct(struct pass *pass, const struct route_list *equals)
{
	if (!are_direct(equals))
		write_equals(pass->writer, equals);
}

static void say_nexthop(struct writer *w, const struct fib_nexthop *nexthop)
{
	say(w, "%snexthop add ", nexthop->family == AF_INET6 ? "-6 " : "");
	print_nexthop(w->model, nexthop);
}

static int write_single(void *ctx, const struct fib_nexthop *nexthop)
{
	struct writer *w = ctx;
	const uint32_t vrf = fib_router_vrf_of(w->kernel, nexthop->path.ifindex);

	if (nexthop->kind == FIB_NEXTHOP_GROUP)
		return 0;
	if (nexthop->kind == FIB_NEXTHOP_UNSUPPORTED) {
		say_nexthop(w, nexthop);
		report_omission(w, UNSUPPORTED);
	}
	say_nexthop(w, nexthop);
	require_with_gateways(w, &nexthop->path, 1,
			      vrf ? link_state(w->model, vrf).config.vrf_table : FIB_RT_MAIN);
	return 0;
}

static int write_group(void *w, const struct fib_nexthop *nexthop)
{
	if (nexthop->kind == FIB_NEXTHOP_GROUP) {
		say_nexthop(w, nexthop);
		require(w);
	}
	return 0;
}

void write_routes(struct writer *w)
{
	/* A route's source may be local by a route of this table alone. */
	walk(w, w->kernel, FIB_RT_LOCAL, write_if_direct);
	walk(w, w->kernel, 0, write_if_direct);
	check_listing(fib_router_each_nexthop(w->kernel, 0, write_single, w));
	check_listing(fib_router_each_nexthop(w->kernel, 0, write_group, w));
	walk(w, w->kernel, 0, write_unless_direct);
}

static size_t dead_paths(const struct fib_rt *route)
{
	size_t count = 0;

	for (size_t i = 0; i < route->path_count; i++)
		count += (route->paths[i].flags & FIB_PATH_DEAD) != 0;
	return count;
}

static bool has_dead_paths(const struct route_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		if (dead_paths(&list->at[i].route))
			return true;
	return false;
}

static int is_ipv4(void *ctx, const struct fib_ifaddr *address)
{
	(void)ctx;
	return address->local.family == AF_INET;
}

/* An IPv4 path also dies with its link's last address. That takes other routes along. */
static void kill_paths(struct pass *pass, const struct fib_rt *wanted, const struct fib_rt *there)
{
	struct writer *w = pass->writer;

	for (size_t i = 0; i < wanted->path_count; i++) {
		const uint32_t ifindex = wanted->paths[i].ifindex;

		if (!(wanted->paths[i].flags & ~there->paths[i].flags & FIB_PATH_DEAD) ||
		    fib_router_each_address(w->kernel, ifindex, is_ipv4, NULL))
			continue;
		for (int step = 0; step < 2; step++) {
			say(w, "address %s " DUMMY_ADDRESS " dev %s # only to leave its paths dead",
			    step ? "del" : "add", device_word(w->model, ifindex).text);
			require(w);
		}
		pass->has_killed = true;
	}
}

static void kill_dead_paths(struct pass *pass, const struct route_list *equals)
{
	if (equals->at->route.dst.family != AF_INET || !has_dead_paths(equals))
		return;

	struct route_list there = routes_like(pass->writer->model->router, &equals->at->route);
	for (size_t i = 0; i < equals->count; i++) {
		const struct fib_rt *same = find_same(pass->writer, &there, &equals->at[i].route);

		if (same)
			kill_paths(pass, &equals->at[i].route, same);
	}
	route_list_clear(&there);
}

static void find_surplus(struct pass *pass, const struct route_list *equals)
{
	struct route_list wanted = {0};

	for (size_t i = 0; i < equals->count; i++) {
		const struct fib_rt *route = &equals->at[i].route;

		if (route->protocol != PROTOCOL_KERNEL)
			continue;
		if (!wanted.count)
			wanted = routes_like(pass->writer->kernel, route);
		if (!find_same(pass->writer, &wanted, route))
			route_list_add(&pass->surplus, route);
	}
	route_list_clear(&wanted);
}

/* The other routes are as their commands made them, and a command that failed was reported. */
static void check_equals(struct pass *pass, const struct route_list *equals)
{
	struct writer *w = pass->writer;

	if (!is_beyond_commands(&equals->at->route) && !has_dead_paths(equals))
		return;

	struct route_list there = routes_like(w->model->router, &equals->at->route);
	for (size_t i = 0; i < equals->count; i++) {
		const struct fib_rt *route = &equals->at[i].route,
				    *same = find_same(w, &there, route);

		if (same && dead_paths(same) == dead_paths(route))
			continue;
		say_route(w, "add", route);
		report_omission(w, same ? "other paths are dead" : "no command leaves it there");
	}
	route_list_clear(&there);
}

void finish_routes(struct writer *w)
{
	if (walk(w, w->kernel, 0, kill_dead_paths).has_killed) {
		walk(w, w->kernel, 0, write_if_direct);
		walk(w, w->kernel, 0, write_unless_direct);
	}

	struct route_list surplus = walk(w, w->model->router, 0, find_surplus).surplus;
	for (size_t i = 0; i < surplus.count; i++)
		delete_route(w, &surplus.at[i].route);
	route_list_clear(&surplus);
	walk(w, w->kernel, 0, check_equals);
}
