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

struct pass {
	struct writer *writer;
	bool takes_direct; /* the routes that need no others, or else the rest */
	struct route_list equals;
	bool has_killed;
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

static bool is_direct(const struct fib_rt *route)
{
	for (size_t i = 0; i < route->path_count; i++)
		if (route->paths[i].gateway.family)
			return false;
	return !route->nexthop_id;
}

static void end_identity(struct pass *pass)
{
	bool are_direct = true;

	for (size_t i = 0; i < pass->equals.count; i++)
		are_direct &= is_direct(&pass->equals.at[i].route);
	if (pass->equals.count && are_direct == pass->takes_direct)
		write_equals(pass->writer, &pass->equals);
	route_list_clear(&pass->equals);
}

static int take_route(void *ctx, const struct fib_rt *route)
{
	struct pass *pass = ctx;

	if (pass->equals.count && !same_identity(route, &pass->equals.at->route))
		end_identity(pass);
	if (!is_beyond_commands(route))
		route_list_add(&pass->equals, route);
	return 0;
}

static void write_pass(struct writer *w, bool takes_direct, uint32_t table)
{
	struct pass pass = {.writer = w, .takes_direct = takes_direct};

	check_listing(fib_router_each_route(w->kernel, 0, table, take_route, &pass));
	end_identity(&pass);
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
	write_pass(w, true, FIB_RT_LOCAL);
	write_pass(w, true, 0);
	check_listing(fib_router_each_nexthop(w->kernel, 0, write_single, w));
	check_listing(fib_router_each_nexthop(w->kernel, 0, write_group, w));
	write_pass(w, false, 0);
}

static size_t dead_paths(const struct fib_rt *route)
{
	size_t count = 0;

	for (size_t i = 0; i < route->path_count; i++)
		count += (route->paths[i].flags & FIB_PATH_DEAD) != 0;
	return count;
}

static int collect_surplus(void *ctx, const struct fib_rt *route)
{
	struct pass *pass = ctx;

	if (route->protocol != PROTOCOL_KERNEL)
		return 0;

	struct route_list wanted = routes_like(pass->writer->kernel, route);
	if (!find_same(pass->writer, &wanted, route))
		route_list_add(&pass->equals, route);
	route_list_clear(&wanted);
	return 0;
}

static int check_route(void *ctx, const struct fib_rt *route)
{
	struct writer *w = ctx;

	if (!is_beyond_commands(route) && !dead_paths(route))
		return 0;

	struct route_list there = routes_like(w->model->router, route);
	const struct fib_rt *same = find_same(w, &there, route);
	if (!same || dead_paths(same) != dead_paths(route)) {
		say_route(w, "add", route);
		report_omission(w, same ? "a path is dead in the kernel alone"
					: "no command makes it");
	}
	route_list_clear(&there);
	return 0;
}

static int is_ipv4(void *ctx, const struct fib_ifaddr *address)
{
	(void)ctx;
	return address->local.family == AF_INET;
}

/* An IPv4 path also dies with its link's last address. That takes other routes along. */
static int kill_paths(void *ctx, const struct fib_rt *route)
{
	struct pass *pass = ctx;
	struct writer *w = pass->writer;

	if (!dead_paths(route))
		return 0;

	struct route_list there = routes_like(w->model->router, route);
	const struct fib_rt *same = find_same(w, &there, route);
	for (size_t i = 0; same && i < route->path_count; i++) {
		const uint32_t ifindex = route->paths[i].ifindex;

		if (!(route->paths[i].flags & ~same->paths[i].flags & FIB_PATH_DEAD) ||
		    fib_router_each_address(w->kernel, ifindex, is_ipv4, NULL))
			continue;
		for (int step = 0; step < 2; step++) {
			say(w, "address %s 192.0.0.8 dev %s # only to leave its paths dead",
			    step ? "del" : "add", device_word(w->model, ifindex).text);
			require(w);
		}
		pass->has_killed = true;
	}
	route_list_clear(&there);
	return 0;
}

void finish_routes(struct writer *w)
{
	struct pass surplus = {.writer = w}, killing = {.writer = w};

	check_listing(fib_router_each_route(w->kernel, AF_INET, 0, kill_paths, &killing));
	if (killing.has_killed) {
		write_pass(w, true, 0);
		write_pass(w, false, 0);
	}
	check_listing(fib_router_each_route(w->model->router, 0, 0, collect_surplus, &surplus));
	for (size_t i = 0; i < surplus.equals.count; i++)
		delete_route(w, &surplus.equals.at[i].route);
	route_list_clear(&surplus.equals);
	check_listing(fib_router_each_route(w->kernel, 0, 0, check_route, w));
}
