/* SPDX-License-Identifier: MIT */
/* fib_router_load(), which takes a mirror's first dump, against fib_router_apply(). */
#include "fixture.h"

#define ROUTES 3000

static const struct fib_path paths[] = {{.ifindex = V0}, {.ifindex = V1}, {.ifindex = V2}};
static struct fib_rt_change changes[ROUTES];

static struct fib_router *new_router(const struct fib_allocator *allocator)
{
	const struct fib_router_opts opts = {
		.size = sizeof(opts), .flags = FIB_ROUTER_MIRROR, .allocator = allocator};
	struct fib_router *router;
	assert_int_equal(fib_router_create(&router, &opts), 0);
	for (uint32_t n = 0; n < LINKS; n++) {
		const struct fib_link link = {V0 + n, FIB_LINK_UP, 1500,
					      .name = {'v', (char)('0' + n)}};
		assert_int_equal(fib_router_set_link(router, &link), 0);
	}
	return router;
}

/* As a dump lists them: by table, with peers together. A disturbed one @repeats a few. */
static void make_changes(struct rng *rng, bool repeats)
{
	for (uint32_t i = 0; i < ROUTES; i++) {
		const bool is_peer = i % 1000 && rng_one_in(rng, 10);
		const bool is_repeat = repeats && i % 1000 > 990;
		changes[i] = (struct fib_rt_change){
			.route = {.dst = numbered_prefix(i < 2000 ? AF_INET : AF_INET6,
							 is_repeat ? i - 500 : i),
				  .table = 1 + i / 1000,
				  .paths = &paths[rng_below(rng, LINKS)],
				  .path_count = 1},
			.verb = is_peer ? FIB_VERB_APPEND : FIB_VERB_REPLACE};
		if (is_peer && !is_repeat)
			changes[i].route.dst = changes[i - 1].route.dst;
		else
			changes[i].verb = FIB_VERB_REPLACE;
	}
}

/* It destroys @loaded. */
static void assert_as_applied(struct fib_router *loaded, uint32_t removed_link)
{
	struct fib_router *applied = new_router(NULL);
	struct fib_router_stats stats[] = {{.size = sizeof(stats[0])}, {.size = sizeof(stats[0])}};
	fib_router_apply(applied, changes, ROUTES);
	fib_router_remove_link(applied, removed_link);
	char *got = list_router(loaded, FIB_KIND_ALL),
	     *expected = list_router(applied, FIB_KIND_ALL);
	assert_true(listings_agree(got, expected, true));
	assert_int_equal(fib_router_read_stats(loaded, &stats[0]), 0);
	assert_int_equal(fib_router_read_stats(applied, &stats[1]), 0);
	assert_int_equal(stats[0].routes, stats[1].routes);
	free(got);
	free(expected);
	fib_router_destroy(applied);
	fib_router_destroy(loaded);
}

static void it_ends_as_applying_does(void **state)
{
	struct rng rng = rng_seeded(1);
	(void)state;
	for (int round = 0; round < 4; round++) {
		struct fib_router *router = new_router(NULL);
		const uint32_t removed_link = round < 2 ? 0 : V1;
		make_changes(&rng, round % 2);
		for (size_t at = 0; at < ROUTES; at += 30)
			assert_true(fib_router_load(router, changes + at, 30) >= 0);
		/* Any other change stores what is held first. */
		if (removed_link)
			assert_int_equal(fib_router_remove_link(router, removed_link), 0);
		assert_int_equal(fib_router_end_load(router), 0);
		assert_as_applied(router, removed_link);
	}
}

static void no_route_is_lost_silently_for_want_of_memory(void **state)
{
	struct rng rng = rng_seeded(2);
	struct test_allocator memory;
	(void)state;
	test_allocator_init(&memory);
	make_changes(&rng, false);
	for (size_t i = 0, failures = 1; failures; i++) {
		struct fib_router *router = new_router(&memory.allocator);
		(i % 2 ? test_allocator_fail_from : test_allocator_fail_once)(&memory, i / 2);
		fib_router_load(router, changes, ROUTES);
		bool says_so = fib_router_end_load(router) != 0;
		failures = test_allocator_heal(&memory);
		for (size_t at = 0; at < ROUTES; at++)
			says_so |= changes[at].result == -ENOMEM;
		if (says_so)
			fib_router_destroy(router);
		else
			assert_as_applied(router, 0);
		assert_int_equal(memory.live_blocks, 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_ends_as_applying_does),
		cmocka_unit_test(no_route_is_lost_silently_for_want_of_memory),
	};
	return RUN_TESTS(tests);
}
