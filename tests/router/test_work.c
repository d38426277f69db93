/* SPDX-License-Identifier: MIT */
/*
 * A change costs what it touches. This program links the static library and wraps the calls by
 * which a router reads its tables and walks its own objects, so that it can count steps instead of
 * time.
 */
#include <errno.h>
#include <unistd.h>

#include "router/fixture.h"
#include "support/allocator.h"
#include "support/random.h"

#define FIRST_LINK 100

static size_t steps, table_lookups;
static size_t reclaims, emptied; /* calls to fib_reclaim(), and those that left nothing waiting */
static void (*during_lookup)(void);

/* NOLINTBEGIN(*-identifier-naming, bugprone-macro-parentheses) */
#define WRAP(type, name, parameters, arguments, tally)                                             \
	type __real_##name parameters;                                                             \
	type __wrap_##name parameters;                                                             \
	type __wrap_##name parameters                                                              \
	{                                                                                          \
		type result = __real_##name arguments;                                             \
		tally;                                                                             \
		return result;                                                                     \
	}

static void note_lookup(void)
{
	table_lookups++;
	if (during_lookup)
		during_lookup();
}

/* clang-format off */
WRAP(ssize_t, fib_list,
     (const struct fib_table *t, struct fib_cursor *cursor, struct fib_route *out, size_t n),
     (t, cursor, out, n), steps += 1 + (size_t)result)
WRAP(int, fib_add, (struct fib_table *t, const struct fib_route *route), (t, route), steps++)
WRAP(size_t, fib_reclaim, (struct fib_table *t), (t), (reclaims++, emptied += !result))
WRAP(uint32_t, fib_lookup4_rcu, (const struct fib_table *t, struct in_addr dst), (t, dst),
     note_lookup())
WRAP(void *, fib__treap_next, (const void *treap, const void *node), (treap, node), steps++)
WRAP(void *, fib__set_next, (const void *set, size_t *position), (set, position), steps++)
WRAP(void *, fib__attrs_next, (const void *router, size_t *position), (router, position), steps++)
/* clang-format on */
/* NOLINTEND(*-identifier-naming, bugprone-macro-parentheses) */

static struct fib_router *new_router(const struct fib_allocator *allocator)
{
	const struct fib_router_opts opts = {sizeof(opts), .allocator = allocator};
	struct fib_router *router;
	assert_int_equal(fib_router_create(&router, &opts), 0);
	add_link(router, FIRST_LINK);
	return router;
}

static void put(struct fib_router *router, enum fib_verb verb, struct fib_rt route,
		struct fib_path path)
{
	route.paths = &path;
	route.path_count = !route.nexthop_id;
	assert_int_equal(fib_router_route(router, verb, &route), 0);
}

enum crowd {
	BY_LINK,
	BY_GATEWAY,
	BY_ROUTER_ON_EACH_LINK,
	BY_FALLING_METRIC,
	BY_MIXED_METRIC,
	CROWDS
};

static void change_crowd(struct fib_router *router, enum fib_verb verb, enum crowd crowd,
			 uint32_t i)
{
	struct fib_rt route = {.dst = prefix_of(crowd == BY_GATEWAY ? "192.0.2.0/24" : "fe80::/64"),
			       .protocol = 9};
	struct fib_path path = {.ifindex = FIRST_LINK + (crowd == BY_GATEWAY ? 0 : i)};
	if (crowd == BY_GATEWAY)
		path = (struct fib_path){.gateway = nth_host(AF_INET, i),
					 .ifindex = FIRST_LINK,
					 .flags = FIB_PATH_ONLINK};
	if (crowd == BY_ROUTER_ON_EACH_LINK)
		path.gateway = prefix_of("fe80::1");
	if (crowd == BY_FALLING_METRIC)
		route.metric = i ? 100000 - i : 1;
	if (crowd == BY_MIXED_METRIC)
		route.metric = 1 + i * 2654435761U;
	put(router, verb, route, path);
}

/* The steps to add @count routes, add them again in a resync, and delete them, newest first. */
static size_t steps_for_crowd(enum crowd crowd, uint32_t count)
{
	struct fib_router *router = new_router(NULL);
	for (uint32_t i = 0; i < count; i++)
		add_link(router, FIRST_LINK + i);
	steps = 0;
	for (int pass = 0; pass < 2; pass++) {
		fib_router_mark_stale(router, FIB_KIND_ROUTES);
		for (uint32_t i = 0; i < count; i++)
			change_crowd(router, FIB_VERB_APPEND, crowd, i);
	}
	assert_int_equal(stats_of(router).routes, count);
	for (uint32_t i = count; i-- > 0;)
		change_crowd(router, FIB_VERB_DELETE, crowd, i);
	const size_t taken = steps;
	fib_router_destroy(router);
	return taken;
}

static void ten_times_the_routes_of_a_prefix_take_under_twenty_times_the_steps(void **state)
{
	(void)state;
	for (enum crowd crowd = 0; crowd < CROWDS; crowd++)
		assert_in_range(steps_for_crowd(crowd, 4000), 4000,
				20 * steps_for_crowd(crowd, 400));
}

static void a_link_or_an_object_goes_in_as_many_steps_as_it_has_routes(void **state)
{
	struct fib_router *router = new_router(NULL);
	(void)state;
	for (uint32_t i = 1; i <= 3000; i++) {
		const struct fib_nexthop object = {
			.id = i, .family = AF_INET, .path.ifindex = FIRST_LINK + i};
		const struct fib_path path = object.path;
		add_link(router, path.ifindex);
		assert_int_equal(fib_router_add_nexthop(router, &object), 0);
		for (uint32_t far = 0; far < 2; far++) {
			put(router, FIB_VERB_ADD,
			    (struct fib_rt){.dst = nth_host(AF_INET, far << 20 | i),
					    .nexthop_id = i},
			    path);
			put(router, FIB_VERB_ADD,
			    (struct fib_rt){.dst = nth_host(AF_INET6, far << 20 | i)}, path);
		}
	}
	steps = 0;
	assert_int_equal(fib_router_remove_nexthop(router, 1000), 0);
	assert_int_equal(fib_router_remove_link(router, FIRST_LINK + 2000), 0);
	assert_in_range(steps, 6, 6 * 4);
	assert_int_equal(stats_of(router).routes, 4 * 3000 - 6);
	fib_router_destroy(router);
}

static void a_link_goes_in_as_many_steps_as_it_has_addresses(void **state)
{
	struct fib_router *router = new_router(NULL);
	const uint32_t count = 3000;
	(void)state;
	steps = 0;
	for (uint32_t i = 1; i <= count; i++) {
		struct fib_ifaddr address = {
			.local = nth_host(i % 2 ? AF_INET : AF_INET6, 4 * i + 1),
			.ifindex = FIRST_LINK};
		/* Some share one subnet, and the others have their own. */
		address.local.len = (uint8_t)(address.local.len - (i % 3 ? 2 : 16));
		assert_int_equal(fib_router_add_address(router, &address), 0);
	}
	assert_int_equal(fib_router_remove_link(router, FIRST_LINK), 0);
	assert_in_range(steps, count, 25 * count);
	assert_int_equal(stats_of(router).routes, 0);
	fib_router_destroy(router);
}

/* VRF @i has one member, and all have the same addresses and routes. */
static void add_tenant(struct fib_router *router, uint32_t i)
{
	const uint32_t vrf = FIRST_LINK + 1 + 2 * i, member = vrf + 1;
	assert_int_equal(
		configure_link(router, vrf, (struct fib_link_config){.vrf_table = 1000 + i}), 0);
	add_link(router, member);
	assert_int_equal(configure_link(router, member, (struct fib_link_config){.vrf = vrf}), 0);
	for (int v6 = 0; v6 < 2; v6++) {
		const uint8_t family = v6 ? AF_INET6 : AF_INET;
		struct fib_ifaddr address = {.local = nth_host(family, 1), .ifindex = member};
		address.local.len = v6 ? 64 : 24;
		assert_int_equal(fib_router_add_address(router, &address), 0);
		put(router, FIB_VERB_ADD,
		    (struct fib_rt){
			    .dst.family = family, .source = address.local, .table = 1000 + i},
		    (struct fib_path){.gateway = nth_host(family, 2)});
	}
}

static void use_tenant(const struct fib_router *router, uint32_t i)
{
	const uint32_t member = FIRST_LINK + 2 + 2 * i;
	for (int v6 = 0; v6 < 2; v6++) {
		struct fib_flow flow = flow_to(v6 ? "3fff::1" : "203.0.113.1");
		struct fib_decision way;
		flow.src = flow.dst;
		flow.iif = member;
		assert_int_equal(fib_router_lookup(router, &flow, &way), 0);
		assert_true(way.ifindex == member && way.table == 1000 + i && way.source_family);
		assert_int_equal(fib_router_check_source(router, &flow, &way, FIB_RPF_STRICT), 0);
	}
}

/* The steps and the table lookups to set up, use and remove @count tenants. */
static size_t work_for_tenants(uint32_t count, size_t *bytes)
{
	struct fib_router *router = new_router(NULL);
	steps = table_lookups = 0;
	for (uint32_t i = 0; i < count; i++)
		add_tenant(router, i);
	assert_int_equal(fib_router_barrier(router), 0);
	*bytes = (size_t)stats_of(router).bytes;
	for (uint32_t i = 0; i < count; i++) {
		const struct fib_ifaddr address = {
			.local = {nth_host(AF_INET6, 1).addr, 64, AF_INET6},
			.ifindex = FIRST_LINK + 2 + 2 * i};
		use_tenant(router, i);
		assert_int_equal(fib_router_remove_address(router, &address), 0);
		assert_int_equal(fib_router_remove_link(router, address.ifindex - 1), 0);
		assert_int_equal(fib_router_remove_link(router, address.ifindex), 0);
	}
	assert_int_equal(stats_of(router).routes, 0);
	const size_t work = steps + table_lookups;
	fib_router_destroy(router);
	return work;
}

static void each_of_4096_vrfs_costs_what_each_of_64_does(void **state)
{
	size_t few_bytes, many_bytes;
	(void)state;
	const size_t few = work_for_tenants(64, &few_bytes);
	assert_in_range(work_for_tenants(4096, &many_bytes), 4096, 64 * few * 5 / 4);
	/* Each has two tables. */
	assert_in_range(many_bytes, 4096, 4096 * (2 * 16384 + 8192));
}

static void a_batch_of_source_checks_makes_no_single_lookup(void **state)
{
	struct fib_router *router = new_router(NULL);
	const struct fib_path paths[] = {{.ifindex = FIRST_LINK}, {.ifindex = FIRST_LINK + 1}};
	const struct fib_rt route = {
		.dst = prefix_of("100.0.0.0/24"), .paths = paths, .path_count = 2};
	struct fib_flow flows[96];
	int results[ARRAY_SIZE(flows)];
	(void)state;
	add_link(router, FIRST_LINK + 1);
	add_link(router, FIRST_LINK + 2);
	assert_int_equal(fib_router_route(router, FIB_VERB_ADD, &route), 0);
	for (uint32_t i = 0; i < ARRAY_SIZE(flows); i++)
		flows[i] = (struct fib_flow){.family = AF_INET,
					     .iif = FIRST_LINK + i % 3,
					     .src.v4 = nth_host(AF_INET, i).addr.v4};
	table_lookups = 0;
	fib_router_check_source_batch(router, flows, NULL, FIB_RPF_STRICT, results,
				      ARRAY_SIZE(flows));
	assert_int_equal(table_lookups, 0);
	for (size_t i = 0; i < ARRAY_SIZE(flows); i++)
		assert_int_equal(results[i], i % 3 < 2 ? 0 : -EXDEV);
	fib_router_destroy(router);
}

enum { FIRST_TABLE = 1000, UNUSED_TABLE = 999 };

static struct {
	struct fib_router *router;
	uint32_t tables, from;
} race;

static void change_in(uint32_t table, enum fib_verb verb, uint32_t host)
{
	put(race.router, verb, (struct fib_rt){.dst = nth_host(AF_INET, host), .table = table},
	    (struct fib_path){.ifindex = FIRST_LINK});
}

/* Each of @tables rules looks up a table, and only the last table has host 1. */
static void open_race(uint32_t tables)
{
	race.router = new_router(NULL);
	race.tables = tables;
	for (uint32_t table = FIRST_TABLE; table < FIRST_TABLE + tables; table++) {
		const struct fib_policy rule = {.family = AF_INET,
						.flags = FIB_POLICY_PRIORITY,
						.priority = table,
						.table = table};
		assert_int_equal(fib_router_add_policy(race.router, &rule), 0);
		change_in(table, FIB_VERB_ADD, table + 1 < FIRST_TABLE + tables ? 2 : 1);
	}
	table_lookups = 0;
}

static void change_the_unused_table(void)
{
	if (table_lookups < 1000)
		change_in(UNUSED_TABLE, table_lookups % 2 ? FIB_VERB_ADD : FIB_VERB_DELETE, 1);
}

static void a_change_to_a_table_that_a_flow_does_not_consult_restarts_no_lookup(void **state)
{
	const struct fib_flow flow = flow_to("100.0.0.1");
	struct fib_decision way;
	(void)state;
	open_race(200);
	during_lookup = change_the_unused_table;
	fib_router_lookup(race.router, &flow, &way);
	fib_router_lookup_batch(race.router, &flow, &way, 1);
	during_lookup = NULL;
	assert_int_equal(way.error, 0);
	/* Each call may try one table before it resolves in full. A restart would take 200 more. */
	assert_in_range(table_lookups, 2 * 200, 2 * 201);
	fib_router_destroy(race.router);
}

static void repeat_the_link(void)
{
	if (table_lookups < 1000) {
		add_link(race.router, FIRST_LINK);
		assert_int_equal(fib_router_set_altnames(race.router, FIRST_LINK, NULL, 0), 0);
		assert_int_equal(fib_router_expire(race.router, 1), 0);
	}
}

static void a_feed_that_polls_and_finds_no_change_restarts_no_lookup(void **state)
{
	const struct fib_flow flow = flow_to("100.0.0.1");
	struct fib_decision way;
	(void)state;
	open_race(2);
	during_lookup = repeat_the_link;
	fib_router_lookup_mtu(race.router, &flow, 0, &way);
	during_lookup = NULL;
	assert_int_equal(way.error, 0);
	assert_int_equal(table_lookups, 2);
	fib_router_destroy(race.router);
}

/* Just after the lookup has missed in a table, the route moves there from the last. */
static void move_the_route(void)
{
	if (table_lookups != race.from + 1)
		return;
	change_in(FIRST_TABLE + race.from, FIB_VERB_ADD, 1);
	change_in(FIRST_TABLE + race.tables - 1, FIB_VERB_DELETE, 1);
}

static void a_route_that_moves_to_a_table_already_consulted_is_found(void **state)
{
	static const uint32_t moves[][2] = {{2, 0},	{255, 253}, {256, 254},
					    {257, 255}, {300, 0},   {300, 298}};
	const struct fib_flow flow = flow_to("100.0.0.1");
	struct fib_decision way;
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(moves); i++) {
		open_race(moves[i][0]);
		race.from = moves[i][1];
		during_lookup = move_the_route;
		/* This call resolves in full. test_forward.c has the same for bursts. */
		fib_router_lookup_mtu(race.router, &flow, 0, &way);
		during_lookup = NULL;
		assert_int_equal(way.table, FIRST_TABLE + race.from);
		fib_router_destroy(race.router);
	}
}

static void any_change_frees_what_is_due_in_every_table_and_visits_no_other(void **state)
{
	struct test_allocator memory;
	(void)state;
	test_allocator_init(&memory);
	race.router = new_router(&memory.allocator);
	for (uint32_t table = FIRST_TABLE; table < FIRST_TABLE + 500; table++)
		change_in(table, FIB_VERB_ADD, 1);
	assert_int_equal(fib_router_barrier(race.router), 0);

	/* The reader keeps three tables from freeing anything in their own changes. */
	reclaims = emptied = 0;
	fib_router_read_lock(race.router);
	for (uint32_t host = 2; host < 6000; host++)
		change_in(FIRST_TABLE + host % 3, FIB_VERB_ADD, host * 2000);
	for (uint32_t host = 2; host < 6000; host++)
		change_in(FIRST_TABLE + host % 3, FIB_VERB_DELETE, host * 2000);
	const size_t held = memory.live_bytes;
	fib_router_read_unlock(race.router);
	assert_int_equal(emptied, 0);
	assert_in_range(reclaims, 0, 3);
	reclaims = 0;

	/* Changes that touch no table free it all, as grace periods pass. */
	size_t changes = 0;
	for (; emptied < 3; changes++) {
		assert_in_range(changes, 0, 6000);
		usleep(10000);
		add_link(race.router, FIRST_LINK);
	}
	assert_in_range(reclaims, 3, 3 * changes);
	assert_true(memory.live_bytes < held);
	reclaims = 0;
	add_link(race.router, FIRST_LINK);
	assert_int_equal(reclaims, 0);
	fib_router_destroy(race.router);
}

static void small_tables_come_down_to_their_routes_without_a_call(void **state)
{
	enum { TABLES = 100, ROUTES = 500, MOST = TABLES * (ROUTES * 256 + 16384) };
	struct fib_router *router = new_router(NULL);
	struct fib_router_stats stats = {.size = sizeof(stats), .bytes = UINT64_MAX};
	struct rng rng = rng_seeded(1);
	(void)state;
	for (uint32_t i = 0; i < TABLES * ROUTES; i++) {
		struct fib_rt route = {.dst = {.family = AF_INET6, .len = 48},
				       .table = FIRST_TABLE + i / ROUTES};
		route.dst.addr.v6.s6_addr32[0] =
			htonl(0x2a000000 + i % ROUTES * 2048 + rng_below(&rng, 2048));
		route.dst.addr.v6.s6_addr16[2] = (uint16_t)rng_next(&rng);
		put(router, FIB_VERB_ADD, route,
		    (struct fib_path){.ifindex = FIRST_LINK, .user = rng_below(&rng, 6)});
	}
	for (int waits = 0; stats.bytes > MOST && waits < 3000; waits++) {
		usleep(10000);
		assert_int_equal(fib_router_read_stats(router, &stats), 0);
	}
	assert_in_range(stats.bytes, 0, MOST);
	fib_router_destroy(router);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			ten_times_the_routes_of_a_prefix_take_under_twenty_times_the_steps),
		cmocka_unit_test(a_link_or_an_object_goes_in_as_many_steps_as_it_has_routes),
		cmocka_unit_test(a_link_goes_in_as_many_steps_as_it_has_addresses),
		cmocka_unit_test(
			a_change_to_a_table_that_a_flow_does_not_consult_restarts_no_lookup),
		cmocka_unit_test(each_of_4096_vrfs_costs_what_each_of_64_does),
		cmocka_unit_test(a_batch_of_source_checks_makes_no_single_lookup),
		cmocka_unit_test(a_feed_that_polls_and_finds_no_change_restarts_no_lookup),
		cmocka_unit_test(a_route_that_moves_to_a_table_already_consulted_is_found),
		cmocka_unit_test(any_change_frees_what_is_due_in_every_table_and_visits_no_other),
		cmocka_unit_test(small_tables_come_down_to_their_routes_without_a_call),
	};
	return RUN_TESTS(tests);
}
