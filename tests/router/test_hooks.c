/* SPDX-License-Identifier: MIT */
/* The callbacks for changes, and the words that a caller attaches to paths. */
#include <errno.h>

#include "router/copy.h"
#include "router/fixture.h"
#include "router/generate.h"
#include "router/shadow.h"

static struct shadow shadow;

/* The shadow's words end in the object's id and the link's index. */
static void check_words(const struct fib_router *router, struct rng *rng)
{
	for (int i = 0; i < 4; i++) {
		const struct fib_flow flow = random_flow(rng, i % 2 ? AF_INET : AF_INET6);
		struct fib_decision way;
		if (fib_router_lookup(router, &flow, &way) == 0)
			assert_int_equal((uint32_t)way.user, way.nexthop_id << 16 | way.ifindex);
	}
}

static void callbacks_tell_of_every_change_in_random_scripts(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < env_number("FIB_HOOK_SCRIPTS", 12); seed++) {
		struct rng rng = rng_seeded(seed);
		struct script *s = fixture_open(shadow_start(&shadow, (struct fib_router_opts){0}));
		for (int step = 0; step < 400; step++) {
			const struct command change =
				random_change_with(&rng, seed % 2 ? AF_INET : AF_INET6, WITH_ALL);
			const size_t calls = shadow.calls;
			if (run_command(s, &change) && !is_compound(&change))
				assert_int_equal(shadow.calls, calls);
			shadow_check(&shadow, s->router);
			check_words(s->router, &rng);
		}
		for (int i = 0; i < 4; i++) {
			IP(s, "link del eth%d", i);
			shadow_check(&shadow, s->router);
		}
		script_close(s);
		assert_int_equal(shadow.words.count, 0);
	}
}

static void a_resync_tells_only_of_what_it_changes(void **state)
{
	struct script *source = *state;
	struct fib_router *mirror = bare_router(shadow_start(
		&shadow, (struct fib_router_opts){.flags = FIB_ROUTER_MIRROR | FIB_ROUTER_ENCAP}));
	struct rng rng = rng_seeded(1);
	size_t resyncs = 0;
	for (int step = 1; step <= 600; step++) {
		const struct command change =
			random_change_with(&rng, step % 2 ? AF_INET : AF_INET6, WITH_ALL);
		run_command(source, &change);
		if (step % 20)
			continue;
		const int error = copy_router(mirror, source->router);
		shadow_check(&shadow, mirror);
		check_words(mirror, &rng);
		/* An IPv6 replace can leave duplicates, which a mirror refuses. */
		if (error == -EEXIST)
			continue;
		const struct shadow before = shadow;
		assert_int_equal(copy_router(mirror, source->router), 0);
		assert_int_equal(shadow.calls, before.calls);
		assert_int_equal(shadow.last_word, before.last_word);
		resyncs++;
	}
	assert_true(resyncs > 10);
	fib_router_destroy(mirror);
	assert_int_equal(shadow.words.count, 0);
}

static void loaded_and_expired_routes_are_told_of_once(void **state)
{
	struct fib_router *mirror = bare_router(
		shadow_start(&shadow, (struct fib_router_opts){.flags = FIB_ROUTER_MIRROR}));
	const struct fib_path path = {.ifindex = 2};
	struct fib_rt_change changes[100];
	(void)state;
	add_link(mirror, 2);
	for (uint32_t i = 0; i < ARRAY_SIZE(changes); i++)
		changes[i] = (struct fib_rt_change){.route = {nth_host(AF_INET6, i / 2),
							      .metric = i % 2, .paths = &path,
							      .path_count = 1, .expires = i % 10}};
	assert_int_equal(fib_router_load(mirror, changes, ARRAY_SIZE(changes)), 0);
	assert_int_equal(fib_router_end_load(mirror), 0);
	shadow_check(&shadow, mirror);
	assert_int_equal(shadow.calls, 1 + 100);
	assert_int_equal(shadow.last_word, 1);
	assert_int_equal(fib_router_expire(mirror, 0), 1);
	assert_int_equal(fib_router_expire(mirror, 3), 4);
	assert_int_equal(stats_of(mirror).routes, 70);
	assert_int_equal(fib_router_expire(mirror, UINT64_MAX), 0);
	shadow_check(&shadow, mirror);
	assert_int_equal(shadow.calls, 1 + 100 + 90);
	fib_router_destroy(mirror);
}

static int count_route(void *count, const struct fib_rt *route)
{
	(void)route;
	++*(size_t *)count;
	return 0;
}

struct reader {
	struct fib_router *router;
	size_t listed;
	uint32_t ifindex;
};

static void read_back(void *ctx, const struct fib_rt *old, const struct fib_rt *now)
{
	struct reader *reader = ctx;
	reader->listed = 0;
	assert_int_equal(fib_router_each_route_of(reader->router, old ? old : now, count_route,
						  &reader->listed),
			 0);
	reader->ifindex = decide(reader->router, "2001:db8::").ifindex;
}

static void a_callback_sees_its_change_in_lookups_and_listings(void **state)
{
	struct reader reader = {0};
	(void)state;
	reader.router = bare_router(
		(struct fib_router_opts){.route_changed = read_back, .changed_ctx = &reader});
	for (uint32_t i = 0; i < 20; i++) {
		const struct fib_path path = {.ifindex = 2 + i, .user = 7};
		const struct fib_rt route = {nth_host(AF_INET6, 0), .metric = 100 - i,
					     .paths = &path, .path_count = 1};
		add_link(reader.router, 2 + i);
		assert_int_equal(fib_router_route(reader.router, FIB_VERB_ADD, &route), 0);
		assert_true(reader.listed == i + 1 && reader.ifindex == 2 + i);
	}
	for (uint32_t i = 20; i-- > 0;) {
		assert_int_equal(fib_router_remove_link(reader.router, 2 + i), 0);
		assert_true(reader.listed == i && reader.ifindex == (i ? 1 + i : 0));
	}
	fib_router_destroy(reader.router);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(callbacks_tell_of_every_change_in_random_scripts),
		FIXTURE_TEST(a_resync_tells_only_of_what_it_changes),
		cmocka_unit_test(loaded_and_expired_routes_are_told_of_once),
		cmocka_unit_test(a_callback_sees_its_change_in_lookups_and_listings),
	};
	return RUN_TESTS(tests);
}
