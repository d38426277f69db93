/* SPDX-License-Identifier: MIT */
/*
 * Readers against a writer. Most writers here always make before they break, so that a reader which
 * finds no way has seen a state that never was. FIB_RACE_MS sets how long each runs.
 */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "router/copy.h"
#include "router/fixture.h"
#include "router/generate.h"

#define READERS 2
#define FLOWS	16
#define ALIVE	0x600dU

enum { ADJACENCIES = 1 << 18 };

struct race {
	struct script *script, *source;
	struct rng rng;
	bool may_fail; /* the flows are random, and need not have a way */
	uint32_t iif;  /* not 0: the flows come in by it, and pass a strict check in its VRF */
	atomic_bool done;
	atomic_size_t rounds, wrong;
	atomic_size_t steps; /* odd while the writer makes one */
	size_t words, released;
	atomic_bool is_announced[ADJACENCIES];
};

static bool is_wrong(const struct race *race, const struct fib_decision *way)
{
	if (way->error)
		return !race->may_fail;
	/* The first attribute starts with its length. */
	if (way->encap && *(const uint16_t *)way->encap->data > way->encap->size)
		return true;
	return !way->ifindex || (way->user && *(const uint32_t *)(uintptr_t)way->user != ALIVE);
}

static size_t count_refused(const struct race *race, const struct fib_flow flows[FLOWS])
{
	int verdicts[FLOWS];
	size_t refused = 0;
	fib_router_check_source_batch(race->script->router, flows, NULL, FIB_RPF_STRICT, verdicts,
				      FLOWS);
	for (size_t i = 0; i < FLOWS; i++)
		refused += verdicts[i] && !race->may_fail;
	return refused;
}

/* A burst of the flows that have the family of the first, every other one. */
static void forward_flows(struct race *race, const struct fib_flow *flows)
{
	const struct fib_router *router = race->script->router;
	struct in_addr dst4[FLOWS / 2];
	struct in6_addr dst6[FLOWS / 2];
	uint32_t hashes[FLOWS / 2], iifs[FLOWS / 2], results[FLOWS / 2];
	const struct fib_burst burst = {.hashes = hashes, .iifs = iifs};
	const size_t steps = race->steps;
	for (size_t i = 0; i < FLOWS / 2; i++) {
		dst4[i] = flows[2 * i].dst.v4;
		dst6[i] = flows[2 * i].dst.v6;
		hashes[i] = flows[2 * i].label;
		iifs[i] = flows[2 * i].iif ? flows[2 * i].iif : ETH(i % 4);
	}
	if (flows->family == AF_INET)
		fib_router_forward4(router, dst4, NULL, &burst, results, FLOWS / 2);
	else
		fib_router_forward6(router, dst6, NULL, &burst, results, FLOWS / 2);
	for (size_t i = 0; i < FLOWS / 2; i++) {
		struct fib_flow flow = {flows[2 * i].dst, flows->family, .flags = FIB_FLOW_HASHED,
					.iif = iifs[i], .hash = hashes[i]};
		struct fib_decision way;
		/* This call resolves in full. Unless a change overlaps the two, they must agree. */
		fib_router_lookup_mtu(router, &flow, 0, &way);
		fib_router_follow_leaks(router, &flow, &way);
		if (steps % 2 == 0 && steps == race->steps &&
		    results[i] != (way.type == FIB_TYPE_UNICAST ? way.adjacency : way.type))
			race->wrong++;
		if (results[i] < FIB_FIRST_ADJACENCY ? !race->may_fail
						     : !race->is_announced[results[i]])
			race->wrong++;
	}
}

static void *read_router(void *arg)
{
	struct race *race = arg;
	const struct fib_router *router = race->script->router;
	struct rng rng = rng_seeded(race->rounds);
	struct fib_flow flows[FLOWS];
	struct fib_decision ways[FLOWS + 2];
	for (size_t i = 0; i < FLOWS; i++) {
		flows[i] = flow_to(i % 2 ? "192.0.2.1" : "2001:db8::1");
		flows[i].iif = race->iif;
		flows[i].src = race->iif ? flows[i].dst : flows[i].src;
	}
	for (size_t i = 0; !race->done; i = (i + 1) % FLOWS, race->rounds++) {
		if (race->may_fail)
			flows[i] = random_flow(&rng, flows[i].family);
		flows[i].label = flows[i].src.v4.s_addr += htonl(1);
		if (race->iif || race->may_fail)
			race->wrong += count_refused(race, flows);
		fib_router_read_lock(router);
		fib_router_lookup_batch(router, flows, ways, FLOWS);
		fib_router_lookup(router, &flows[i], &ways[FLOWS]);
		fib_router_lookup_mtu(router, &flows[i], 0, &ways[FLOWS + 1]);
		for (size_t j = 0; j < ARRAY_SIZE(ways); j++)
			if (is_wrong(race, &ways[j]))
				race->wrong++;
		forward_flows(race, flows + i % 2);
		fib_router_read_unlock(router);
	}
	return NULL;
}

static uint64_t milliseconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static void release_word(void *ctx, uint64_t user)
{
	struct race *race = ctx;
	volatile uint32_t *word = (uint32_t *)(uintptr_t)user;
	if (!word)
		return;
	*word = 0;
	free((void *)word);
	race->released++;
}

static void note_adjacency(void *ctx, uint32_t index, const struct fib_adjacency *now)
{
	((struct race *)ctx)->is_announced[index] = now != NULL;
}

/* The first step runs before the readers start. */
static void run_race(struct race *race, uint32_t flags, void (*step)(struct race *, uint32_t))
{
	pthread_t readers[READERS];
	race->rng = rng_seeded(1);
	race->script = fixture_open((struct fib_router_opts){.flags = flags,
							     .release = release_word,
							     .release_ctx = race,
							     .adjacency_changed = note_adjacency,
							     .changed_ctx = race,
							     .adjacency_limit = ADJACENCIES});
	step(race, 0);
	for (size_t i = 0; i < READERS; i++)
		assert_int_equal(pthread_create(&readers[i], NULL, read_router, race), 0);
	const uint64_t end = milliseconds() + env_number("FIB_RACE_MS", 300);
	for (uint32_t n = 1; milliseconds() < end || race->rounds < 100; n++) {
		race->steps++;
		step(race, n);
		race->steps++;
		/* Now and then, readers get a whole round between two changes. */
		for (size_t rounds = race->rounds;
		     n % 64 == 0 && race->rounds < rounds + 2 * READERS;)
			sched_yield();
	}
	race->done = true;
	for (size_t i = 0; i < READERS; i++)
		pthread_join(readers[i], NULL);
	script_close(race->script);
	assert_int_equal(race->wrong, 0);
	assert_int_equal(race->released, race->words);
}

/* Run a command for both families. */
#define BOTH(s, ...)                                                                               \
	do {                                                                                       \
		IP(s, "-4 " __VA_ARGS__);                                                          \
		IP(s, "-6 " __VA_ARGS__);                                                          \
	} while (0)

static void replace_objects(struct race *race, uint32_t n)
{
	for (uint32_t id = 1; id <= 3; id++) {
		uint32_t *word = malloc(sizeof(*word));
		assert_non_null(word);
		*word = ALIVE;
		const struct fib_nexthop nexthop = {
			id, .family = AF_INET6,
			.path = {.ifindex = ETH((n + id) % 4), .user = (uintptr_t)word}};
		assert_int_equal(fib_router_replace_nexthop(race->script->router, &nexthop), 0);
		race->words++;
	}
	IP(race->script, "nexthop replace id 9 group %s", n % 3 ? "1/2,5/3" : "3/1");
	BOTH(race->script, "route replace default nhid %u", n % 5 ? 9 : 1);
	IP(race->script, "nexthop del id %u", 2 + n % 2);
}

static void next_hops_are_released_only_after_their_readers(void **state)
{
	(void)state;
	run_race(&(struct race){0}, 0, replace_objects);
}

static void move_between_tables(struct race *race, uint32_t n)
{
	static const char *const tables[] = {"main", "local", "101", "main", "102", "local"};
	const char *to = tables[n % ARRAY_SIZE(tables)],
		   *from = tables[(n - 1) % ARRAY_SIZE(tables)];
	const uint32_t priority = 100 + 50 * (n % 2);
	BOTH(race->script, "route add default dev eth%u table %s", n % 4, to);
	if (to[0] == '1')
		BOTH(race->script, "rule add pref %u table %s", priority, to);
	if (n && from[0] == '1')
		BOTH(race->script, "rule del table %s", from);
	if (n)
		BOTH(race->script, "route del default table %s", from);
}

static void a_route_that_moves_between_tables_and_rules_is_never_missed(void **state)
{
	(void)state;
	run_race(&(struct race){0}, 0, move_between_tables);
}

static void flap_links(struct race *race, uint32_t n)
{
	struct script *s = race->script;
	if (n == 0) {
		IP(s, "sysctl net.ipv4.conf.all.ignore_routes_with_linkdown=1");
		IP(s, "sysctl net.ipv6.conf.all.ignore_routes_with_linkdown=1");
		IP(s, "route add 192.0.2.0/24 nexthop via 10.0.0.2 nexthop via 10.0.1.2");
		IP(s, "route add 2001:db8::/32 nexthop via fd00::2 nexthop via fd00:1::2");
		BOTH(s, "route add default dev eth2");
	}
	IP(s, "link set peer%u up", n % 3);
	IP(s, "link set peer%u down", (n + 1) % 3);
	IP(s, "link set peer%u down", (n + 2) % 3);
}

static void traffic_always_finds_the_one_link_that_is_up(void **state)
{
	(void)state;
	run_race(&(struct race){0}, 0, flap_links);
}

/* The main table has no route, so a flow that slips out of its VRF finds no way. */
static void churn_around_a_vrf(struct race *race, uint32_t n)
{
	struct script *s = race->script;
	if (n == 0) {
		IP(s, "link add red up type vrf table 10");
		IP(s, "link add pink up type vrf table 10");
		IP(s, "link set eth0 master red");
		IP(s, "-6 nexthop add id 1 dev eth0");
	}
	IP(s, "-6 nexthop replace id 2 encap ip id %u dst 192.0.2.9 dev eth1", 1 + n % 100);
	IP(s, "-6 nexthop replace id 3 dev eth2");
	IP(s, "nexthop replace id 9 group %s type resilient buckets 16", n % 2 ? "1/2/3" : "3,4/1");
	BOTH(s, "route replace default nhid 9 table 10");
	IP(s, "link add blue up type vrf table 20");
	IP(s, "link set eth2 master blue");
	IP(s, "link set eth1 master %s", n % 2 ? "pink" : "blue");
	IP(s, "link del blue");
}

static void a_tenant_is_served_while_other_links_move_between_vrfs(void **state)
{
	(void)state;
	run_race(&(struct race){.iif = ETH(0)}, 0, churn_around_a_vrf);
}

static void swap_and_resync(struct race *race, uint32_t n)
{
	const struct fib_path path = {.ifindex = ETH(n % 4)};
	const struct fib_rt old = {.dst = prefix_of("192.0.2.0/24")};
	const struct fib_rt route = {
		.dst = old.dst, .metric = n % 3, .paths = &path, .path_count = 1};
	assert_int_equal(fib_router_swap_route(race->source->router, &old, &route), 0);
	IP(race->source, "route replace 2001:db8::/32 dev eth%u", n % 4);
	assert_int_equal(copy_router(race->script->router, race->source->router), 0);
	assert_int_equal(fib_router_swap_route(race->script->router, &old,
					       &(struct fib_rt){old.dst, .metric = 1,
								.paths = &path, .path_count = 1}),
			 0);
}

static void swaps_and_resyncs_leave_no_gap(void **state)
{
	run_race(&(struct race){.source = *state}, FIB_ROUTER_MIRROR, swap_and_resync);
}

static void change_anything(struct race *race, uint32_t n)
{
	const uint8_t family = n % 2 ? AF_INET : AF_INET6;
	const struct command change = random_change_with(&race->rng, family, WITH_ALL);
	const struct fib_flow flow = random_flow(&race->rng, family);
	run_command(race->script, &change);
	fib_router_learn_mtu(race->script->router, &flow, 1300 + n % 100, 0);
	if (n % 500 == 0)
		fib_router_forget_mtus(race->script->router);
}

static void any_change_is_safe_under_readers(void **state)
{
	(void)state;
	run_race(&(struct race){.may_fail = true}, 0, change_anything);
}

static void a_writer_inside_a_read_section_never_waits(void **state)
{
	struct script *s = *state;
	struct race race = {.script = s, .rng = rng_seeded(2)};
	fib_router_read_lock(s->router);
	for (uint32_t n = 0; n < 2000; n++)
		change_anything(&race, n);
	assert_true(fib_router_reclaim(s->router) > 0);
	assert_int_equal(fib_router_barrier(s->router), -EDEADLK);
	fib_router_read_unlock(s->router);
	assert_int_equal(fib_router_barrier(s->router), 0);
	assert_int_equal(fib_router_reclaim(s->router), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(next_hops_are_released_only_after_their_readers),
		cmocka_unit_test(a_route_that_moves_between_tables_and_rules_is_never_missed),
		cmocka_unit_test(traffic_always_finds_the_one_link_that_is_up),
		cmocka_unit_test(a_tenant_is_served_while_other_links_move_between_vrfs),
		FIXTURE_TEST(swaps_and_resyncs_leave_no_gap),
		cmocka_unit_test(any_change_is_safe_under_readers),
		FIXTURE_TEST(a_writer_inside_a_read_section_never_waits),
	};
	return RUN_TESTS(tests);
}
