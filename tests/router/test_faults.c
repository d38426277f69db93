/* SPDX-License-Identifier: MIT */
/*
 * Running out of memory. Most of a router's objects come from a pool, where an allocator cannot
 * refuse them one by one, so this program links the static library and wraps the pool's entry too.
 */
#include <errno.h>
#include <stdlib.h>

#include "router/fixture.h"
#include "router/generate.h"
#include "router/shadow.h"
#include "support/allocator.h"

static struct test_allocator memory;
static struct shadow shadow;

void *__real_fib__alloc(void *heap, int kind, size_t size); /* NOLINT(*-identifier-naming) */
void *__wrap_fib__alloc(void *heap, int kind, size_t size); /* NOLINT(*-identifier-naming) */

/* Each object counts as a call to the allocator, which decides whether it fails. */
void *__wrap_fib__alloc(void *heap, int kind, size_t size) /* NOLINT(*-identifier-naming) */
{
	const struct fib_allocator *allocator = &memory.allocator;
	void *token = allocator->alloc(allocator->ctx, 8, 8);
	if (!token)
		return NULL;
	allocator->free(allocator->ctx, token, 8, 8);
	return __real_fib__alloc(heap, kind, size);
}

static struct script *open_failing(enum fib_engine engine)
{
	test_allocator_init(&memory);
	struct fib_router_opts opts = shadow_start(
		&shadow, (struct fib_router_opts){
				 .engine = engine, .hash_seed = 1, .allocator = &memory.allocator});
	return fixture_open(opts);
}

static void close_failing(struct script *s)
{
	assert_int_equal(fib_router_barrier(s->router), 0);
	assert_int_equal(fib_router_reclaim(s->router), 0);
	assert_int_equal(stats_of(s->router).bytes, memory.live_bytes);
	test_allocator_fail_from(&memory, 0);
	script_close(s);
	test_allocator_heal(&memory);
	assert_int_equal(memory.live_blocks, 0);
	assert_int_equal(shadow.words.count, 0);
}

static void assert_same(struct script *a, struct script *b, struct rng *rng)
{
	char *x = fixture_dump(a), *y = fixture_dump(b);
	assert_string_equal(x, y);
	free(x);
	free(y);
	shadow_check(&shadow, a->router);
	for (int i = 0; i < 8; i++) {
		const struct fib_flow flow = random_flow(rng, i % 2 ? AF_INET : AF_INET6);
		struct fib_decision ours, wanted;
		fib_router_lookup(a->router, &flow, &ours);
		fib_router_lookup(b->router, &flow, &wanted);
		wanted.user = ours.user;
		assert_true(same_decision(&ours, &wanted));
	}
}

/* Run @change on both, on @s with each allocation failing in turn. Return: the failures seen. */
static size_t fail_in_turn(struct script *s, struct script *spared, const struct command *change,
			   struct rng *rng)
{
	for (size_t n = 0;; n++) {
		(rng_one_in(rng, 2) ? test_allocator_fail_once : test_allocator_fail_from)(&memory,
											   n);
		const int error = run_command(s, change);
		const bool failed = test_allocator_heal(&memory) && error == -ENOMEM;
		if (!failed)
			assert_int_equal(error, run_command(spared, change));
		assert_same(s, spared, rng);
		if (!failed)
			return n;
	}
}

static void a_change_that_runs_out_of_memory_changes_nothing(void **state)
{
	size_t failures = 0;
	(void)state;
	for (uint32_t seed = 0; seed < env_number("FIB_FAULT_SCRIPTS", 6); seed++) {
		struct rng rng = rng_seeded(seed);
		struct script *s = open_failing(FIB_ENGINE_FLAT + seed % 3);
		struct script *spared = fixture_open((struct fib_router_opts){.hash_seed = 1});
		for (int step = 0; step < 150; step++) {
			const struct command change = random_change_with(
				&rng, seed % 2 ? AF_INET : AF_INET6, seed < 2 ? 0 : WITH_ALL);
			if (!is_compound(&change))
				failures += fail_in_turn(s, spared, &change, &rng);
		}
		close_failing(s);
		script_close(spared);
	}
	assert_true(failures > 500);
}

static void rare_changes_run_out_of_memory_as_cleanly(void **state)
{
	static const struct command changes[] = {
		{"link add wan type dummy", 0},
		{"link set wan name lan", 0},
		{"addr add 192.0.2.1/24 brd 192.0.2.254 dev lan", 0},
		{"addr add fd09::1 peer fd0a::1/64 dev lan", 0},
		{"link set lan up", 0},
		{"sysctl net.ipv6.conf.lan.forwarding=0", 0},
		{"sysctl net.ipv6.conf.lan.forwarding=1", 0},
		{"route add default nexthop dev eth0 nexthop dev eth1 nexthop dev eth2 "
		 "nexthop dev eth3 nexthop dev lan",
		 0},
		{"nexthop add id 1 dev lan", 0},
		{"nexthop add id 2 group 1", 0},
		{"route show table all", 0},
		{"route get fibmatch 203.0.113.1", 0},
		{"nexthop add id 3 group 1 type resilient buckets 200", 0},
		{"nexthop show", 0},
		{"link property add dev lan altname a1 altname a2", 0},
		{"sysctl net.ipv4.conf.lan.promote_secondaries=1", 0},
		{"addr add 192.0.2.2/24 dev lan", 0},
		{"addr add 192.0.2.3/24 brd 192.0.2.253 dev lan", 0},
		{"addr del 192.0.2.1/24 dev lan", 0},
		{"addr change 192.0.2.2/24 dev lan metric 9", 0},
		{"sysctl net.ipv6.conf.eth1.keep_addr_on_down=1", 0},
		{"link add red type vrf table 10", 0},
		{"link set eth0 master red", 0},
		{"link set eth1 master red", 0},
		{"link set lan master red", 0},
		{"link del red", 0},
		{"addr show", 0},
	};
	struct rng rng = rng_seeded(1);
	struct script *s = open_failing(FIB_ENGINE_DEFAULT);
	struct script *spared = fixture_open((struct fib_router_opts){.hash_seed = 1});
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(changes); i++)
		fail_in_turn(s, spared, &changes[i], &rng);
	/* Each goes straight after the first, until the ranks must be spread out again. */
	for (int metric = 40; metric > 0; metric--) {
		struct command change = {"", 0};
		snprintf(change.text, sizeof(change.text), "route add default dev eth0 metric %d",
			 metric);
		fail_in_turn(s, spared, &change, &rng);
	}
	const struct fib_flow flow = flow_to("10.0.0.7");
	test_allocator_fail_from(&memory, 0);
	assert_int_equal(fib_router_learn_mtu(s->router, &flow, 1400, 0), -ENOMEM);
	test_allocator_heal(&memory);
	close_failing(s);
	script_close(spared);
}

/* Those that shrink an IPv6 set, release a VRF's members or promote an address are changes. */
static bool is_plain_removal(const struct command *change, bool may_promote)
{
	const char *text = change->text;
	if (change->family == AF_INET6 ? strstr(text, " via ") != NULL
				       : may_promote && strstr(text, "addr del"))
		return false;
	return (strstr(text, " del ") && !strstr(text, "link del")) || strstr(text, " down") ||
	       strstr(text, "disable_ipv6=1");
}

static void every_removal_works_with_no_memory(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < 12; seed++) {
		struct rng rng = rng_seeded(seed);
		struct script *s = open_failing(FIB_ENGINE_FLAT + seed % 3);
		struct script *spared = fixture_open((struct fib_router_opts){.hash_seed = 1});
		for (int step = 0; step < 300; step++) {
			const struct command change = random_change_with(
				&rng, seed % 2 ? AF_INET : AF_INET6, seed < 6 ? 0 : WITH_ALL);
			if (is_plain_removal(&change, seed >= 6))
				test_allocator_fail_from(&memory, 0);
			const int error = run_command(s, &change);
			test_allocator_heal(&memory);
			assert_int_equal(error, run_command(spared, &change));
		}
		assert_same(s, spared, &rng);
		test_allocator_fail_from(&memory, 0);
		IP(s, "link del eth1");
		fib_router_mark_stale(s->router, FIB_KIND_ALL);
		fib_router_sweep(s->router, FIB_KIND_ALL);
		test_allocator_heal(&memory);
		const struct fib_router_stats left = stats_of(s->router);
		assert_true(left.links == 1 && !left.addresses && !left.nexthops);
		assert_true(!left.routes && !left.tables && !left.policies);
		close_failing(s);
		script_close(spared);
	}
}

static void a_router_that_cannot_be_made_leaves_nothing(void **state)
{
	const struct fib_router_opts opts = {sizeof(opts), .allocator = &memory.allocator};
	struct fib_router *router = NULL;
	(void)state;
	test_allocator_init(&memory);
	for (size_t n = 0; !router; n++) {
		assert_int_equal(memory.live_blocks, 0);
		test_allocator_fail_once(&memory, n);
		const int error = fib_router_create(&router, &opts);
		assert_int_equal(error, test_allocator_heal(&memory) ? -ENOMEM : 0);
	}
	assert_in_range(memory.live_bytes, 1, 16 * 1024);
	fib_router_destroy(router);
	assert_int_equal(memory.live_blocks, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_change_that_runs_out_of_memory_changes_nothing),
		cmocka_unit_test(rare_changes_run_out_of_memory_as_cleanly),
		cmocka_unit_test(every_removal_works_with_no_memory),
		cmocka_unit_test(a_router_that_cannot_be_made_leaves_nothing),
	};
	return RUN_TESTS(tests);
}
