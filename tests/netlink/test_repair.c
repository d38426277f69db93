/* SPDX-License-Identifier: MIT */
/* Repairs: after overruns, disturbed dumps and refusals, and what readers see meanwhile. */
#include "fixture.h"

#define MANY 6000 /* routes, so that a dump takes several turns */

static struct fixture *open_with_tiny_buffer(struct fixture *f)
{
	f->opts.receive_buffer = TINY_BUFFER;
	return open_mirror(f);
}

/* Fill the socket, so that what the kernel does next goes unheard. */
static void flood(void)
{
	network_apply_range(AF_INET, FIB_OP_ADD, 100000, 100, 1);
	network_apply_range(AF_INET, FIB_OP_REMOVE, 100000, 100, 1);
}

static void turn_until_dump(struct fixture *f)
{
	const uint64_t dumps = stats_of(f).dumps;
	TURN_UNTIL(f, stats_of(f).dumps > dumps);
}

static bool is_routed(const struct fixture *f, int family, uint32_t number)
{
	const struct fib_flow flow = flow_to(numbered_prefix(family, number));
	struct fib_decision decision;
	return fib_router_lookup(f->router, &flow, &decision) == 0;
}

static void what_goes_during_an_overrun_is_swept(void **state)
{
	ip("nexthop add id 1 dev v0\nnexthop add id 2 dev v1\nnexthop add id 3 group 1/2\n"
	   "route add 10.0.0.0/8 dev v0\nroute add 11.0.0.0/8 dev v0\nroute append 11.0.0.0/8 dev "
	   "v1\n"
	   "route add 12.0.0.0/8 nhid 3\nrule add pref 5 lookup 7\nrule add pref 5 lookup 8");
	struct fixture *f = open_with_tiny_buffer(*state);
	flood();
	ip("route del 10.0.0.0/8\nroute del 11.0.0.0/8 dev v0\nroute append 11.0.0.0/8 dev v0\n"
	   "nexthop del id 3\nnexthop add id 3 dev v1\nroute add 13.0.0.0/8 nhid 3\n"
	   "rule del pref 5 lookup 7\nrule add pref 5 lookup 7\n"
	   "link del v2\nlink set p0 down\nlink set p0 name v2\nlink set v2 up\n"
	   "address del 192.0.3.9/24 dev v1\nroute add 14.0.0.0/8 dev v1");
	TURN_UNTIL(f, stats_of(f).overruns && stats_of(f).synced);
	assert_string_equal(decide(f, "10.0.0.1"), "ENETUNREACH");
	assert_string_equal(decide(f, "14.0.0.1"), "dev 11");
	assert_true(stats_of(f).swept > 0);
	assert_equals_kernel(f);
	assert_int_equal(stats_of(f).refused, 0);
}

/* An add makes an IPv6 dump resume by count, so it skips as many routes as went behind it. */
static void routes_that_stay_are_never_missed(void **state)
{
	static const int families[] = {AF_INET, AF_INET6};
	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		network_apply_range(families[i], FIB_OP_ADD, 0, MANY, 1);
	struct fixture *f = open_with_tiny_buffer(*state);
	flood();
	turn_until_dump(f);
	const uint32_t first_staying = MANY / 4, each_turn = 20;
	const int64_t until = now_ms() + PATIENCE_MS;
	for (uint32_t gone = 0; !stats_of(f).synced; gone += each_turn) {
		turn(f, 1);
		for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
			if (gone < first_staying) {
				network_apply_range(families[i], FIB_OP_REMOVE, gone, each_turn, 1);
				network_apply_range(families[i], FIB_OP_ADD, MANY + gone, 1, 1);
			}
			for (uint32_t number = first_staying; number < MANY; number += 7)
				assert_true(is_routed(f, families[i], number));
		}
		assert_true(now_ms() < until);
	}
	assert_true(stats_of(f).interrupted > 0);
	assert_equals_kernel(f);
}

static uint64_t addresses_in(const struct fixture *f)
{
	struct fib_router_stats stats = {.size = sizeof(stats)};
	assert_int_equal(fib_router_read_stats(f->router, &stats), 0);
	return stats.addresses;
}

static void a_flagged_dump_is_made_again(void **state)
{
	char *lines;
	size_t size;
	FILE *out = open_memstream(&lines, &size);
	for (int i = 0; i < 2000; i++)
		fprintf(out, "address add 10.0.%d.%d/32 dev v1\n", i / 250, i % 250 + 1);
	fclose(out);
	ip("%s", lines);
	free(lines);
	struct fixture *f = open_with_tiny_buffer(*state);
	flood();
	turn_until_dump(f);
	const struct fib_mirror_stats before = stats_of(f);
	const uint64_t addresses = addresses_in(f);
	TURN_UNTIL(f, stats_of(f).messages > before.messages + 100);
	/* The dump resumes by position, so it now skips an address. */
	ip("address del 10.0.0.1/32 dev v1");
	TURN_UNTIL(f, stats_of(f).synced || addresses_in(f) < addresses - 1);
	assert_int_equal(addresses_in(f), addresses - 1);
	assert_true(stats_of(f).interrupted > before.interrupted);
	assert_true(stats_of(f).dumps > before.dumps);
	assert_equals_kernel(f);
}

static void a_kernel_that_never_rests_is_still_swept_and_later_checked(void **state)
{
	network_apply_range(AF_INET, FIB_OP_ADD, 0, MANY, 1);
	struct fixture *f = open_with_tiny_buffer(*state);
	flood();
	network_apply_range(AF_INET, FIB_OP_REMOVE, 7, 1, 1);
	turn_until_dump(f);
	const int64_t until = now_ms() + PATIENCE_MS;
	for (uint64_t dumps = 0; !stats_of(f).synced; turn(f, 1)) {
		if (dumps != stats_of(f).dumps)
			network_apply_range(AF_INET, FIB_OP_ADD, MANY + (uint32_t)dumps, 1, 1);
		dumps = stats_of(f).dumps;
		assert_true(now_ms() < until);
	}
	assert_false(is_routed(f, AF_INET, 7));
	assert_int_equal(stats_of(f).interrupted, 3);
	turn_until_dump(f);
	TURN_UNTIL(f, stats_of(f).synced);
	assert_true(equals_kernel(f, true));
}

static void sync_gives_up_in_time(void **state)
{
	network_apply_range(AF_INET, FIB_OP_ADD, 0, MANY, 1);
	struct fixture *f = open_with_tiny_buffer(*state);
	flood();
	assert_int_equal(fib_mirror_sync(f->mirror, 0), -ETIMEDOUT);
	assert_false(stats_of(f).synced);
	assert_int_equal(fib_mirror_sync(f->mirror, -1), 0);
	assert_true(stats_of(f).synced);
}

static const char furniture[] =
	"address add 10.9.0.1/24 dev v2\n"
	"nexthop add id 1 via 192.0.2.1 dev v0\nnexthop add id 2 group 1\n"
	"route add 10.0.0.0/8 nhid 2 table 7\n"
	"route add 2001:db8:a::/48 from 2001:db8:f::/48 via 2001:db8::1\n"
	"route append 2001:db8:a::/48 from 2001:db8:f::/48 via 2001:db8::2\n"
	"rule add pref 5 iif v1 lookup 7";

static void open_reports_each_failed_allocation(void **state)
{
	struct fixture *f = *state;
	ip(furniture);
	size_t refusals = 0;
	for (size_t successes = 0;; successes++) {
		test_allocator_fail_once(&f->memory, successes);
		const int error = fib_mirror_open(&f->mirror, &f->opts);
		const bool failed = test_allocator_heal(&f->memory);
		f->router = fib_mirror_router(f->mirror);
		if (error)
			assert_int_equal(error, -ENOMEM);
		else
			assert_equals_kernel(f);
		fib_mirror_close(f->mirror);
		f->mirror = NULL;
		assert_int_equal(f->memory.live_blocks, 0);
		refusals += error != 0;
		if (!failed)
			break;
	}
	assert_true(refusals > 3);
}

static void a_change_that_finds_no_memory_is_made_good(void **state)
{
	struct fixture *f = *state;
	uint64_t refusals = 0;
	for (size_t successes = 0, failures = 1; failures; successes++) {
		open_mirror(f);
		ip(furniture);
		network_apply_range(AF_INET, FIB_OP_ADD, 0, 20, 300);
		test_allocator_fail_from(&f->memory, successes);
		const int error = fib_mirror_sync(f->mirror, PATIENCE_MS);
		failures = test_allocator_heal(&f->memory);
		assert_int_equal(error, stats_of(f).refused ? -ENOMEM : 0);
		refusals += error != 0;
		assert_equals_kernel(f);
		ip("address del 10.9.0.1/24 dev v2\nnexthop del id 1\nrule del pref 5\n"
		   "route del 2001:db8:a::/48 from 2001:db8:f::/48");
		network_apply_range(AF_INET, FIB_OP_REMOVE, 0, 20, 300);
	}
	assert_true(refusals > 0);
}

static void a_repair_without_memory_sweeps_nothing_and_is_retried(void **state)
{
	network_apply_range(AF_INET, FIB_OP_ADD, 0, 100, 1);
	struct fixture *f = open_with_tiny_buffer(*state);
	network_apply_range(AF_INET6, FIB_OP_ADD, 0, MANY, 1);
	test_allocator_fail_from(&f->memory, 0);
	assert_int_equal(fib_mirror_sync(f->mirror, PATIENCE_MS), -ENOMEM);
	turn_until_dump(f);
	turn_until_dump(f);
	assert_false(stats_of(f).synced);
	for (uint32_t number = 0; number < 100; number++)
		assert_true(is_routed(f, AF_INET, number));
	test_allocator_heal(&f->memory);
	TURN_UNTIL(f, stats_of(f).synced);
	assert_true(equals_kernel(f, true));
}

static void past_the_route_limit_it_says_so_and_recovers(void **state)
{
	struct fixture *f = *state;
	f->router_opts.max_routes = 100;
	open_mirror(f);
	network_apply_range(AF_INET, FIB_OP_ADD, 0, 200, 1);
	assert_int_equal(fib_mirror_sync(f->mirror, PATIENCE_MS), -ENOSPC);
	assert_non_null(strstr(f->reports[FIB_MIRROR_REFUSED], "cannot take route 16.0."));
	assert_false(stats_of(f).synced);
	struct fib_mirror *second;
	assert_int_equal(fib_mirror_open(&second, &f->opts), -ENOSPC);
	network_apply_range(AF_INET, FIB_OP_REMOVE, 0, 150, 1);
	TURN_UNTIL(f, stats_of(f).synced);
	assert_true(equals_kernel(f, true));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		MIRROR_TEST(what_goes_during_an_overrun_is_swept),
		MIRROR_TEST(routes_that_stay_are_never_missed),
		MIRROR_TEST(a_flagged_dump_is_made_again),
		MIRROR_TEST(a_kernel_that_never_rests_is_still_swept_and_later_checked),
		MIRROR_TEST(sync_gives_up_in_time),
		MIRROR_TEST(open_reports_each_failed_allocation),
		MIRROR_TEST(a_change_that_finds_no_memory_is_made_good),
		MIRROR_TEST(a_repair_without_memory_sweeps_nothing_and_is_retried),
		MIRROR_TEST(past_the_route_limit_it_says_so_and_recovers),
	};
	network_require();
	return RUN_TESTS(tests);
}
