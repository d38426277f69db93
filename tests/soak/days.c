/* SPDX-License-Identifier: MIT */
/*
 * A real day of updates, FIB_DAYS times in a row, each update with a new next hop. Memory must stay
 * flat. Lookup time is printed beside that of a twin, freshly loaded with the same routes, which
 * also checks the answers.
 */
#include <inttypes.h>
#include <time.h>

#include "table/real_routes.h"
#include "table/rig.h"

enum { NEXTHOPS = 1000, ADDRESSES = 1 << 20, BATCH = 64, TIMINGS = 9, DAYS_PER_REPORT = 10 };

struct traffic {
	struct in_addr v4[ADDRESSES];
	struct in6_addr v6[ADDRESSES];
	uint32_t answers[2][ADDRESSES];
};

static double thread_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double time_lookups(const struct fib_table *t, int family, const struct traffic *traffic,
			   uint32_t *answers)
{
	double start = thread_ns();
	for (size_t i = 0; i < ADDRESSES; i += BATCH) {
		if (family == AF_INET)
			fib_lookup4_batch(t, &traffic->v4[i], &answers[i], BATCH);
		else
			fib_lookup6_batch(t, &traffic->v6[i], &answers[i], BATCH);
	}
	return (thread_ns() - start) / ADDRESSES;
}

static struct fib_table *load(const struct fib_route *routes, size_t n)
{
	struct fib_opts opts = {.size = sizeof(opts), .family = routes->dst.family};
	struct fib_table *t;
	assert_int_equal(fib_create(&t, &opts), 0);
	assert_int_equal(fib_add_bulk(t, routes, n, NULL), 0);
	return t;
}

static uint64_t settled_bytes(struct fib_table *t)
{
	struct fib_memory memory;
	assert_int_equal(fib_barrier(t), 0);
	assert_int_equal(fib_read_memory(t, &memory), 0);
	return memory.total;
}

static void report(struct fib_table *t, uint64_t day, struct rng *rng)
{
	size_t n = fib_count(t);
	struct fib_route *routes = calloc(n, sizeof(*routes));
	struct traffic *traffic = calloc(1, sizeof(*traffic));
	assert_true(routes && traffic);
	assert_int_equal(fib_list(t, &(struct fib_cursor){0}, routes, n), n);
	for (size_t i = 0; i < ADDRESSES; i++) {
		const struct fib_prefix *dst = &routes[rng_below(rng, (uint32_t)n)].dst;
		struct fib_prefix address = prefix_random_in(rng, dst, family_width(dst->family));
		traffic->v4[i] = address.addr.v4;
		traffic->v6[i] = address.addr.v6;
	}

	struct fib_table *tables[] = {t, load(routes, n)};
	double best[] = {1e9, 1e9};
	for (size_t i = 0; i < 2 * TIMINGS; i++) {
		double ns = time_lookups(tables[i % 2], routes->dst.family, traffic,
					 traffic->answers[i % 2]);
		best[i % 2] = ns < best[i % 2] ? ns : best[i % 2];
	}
	assert_memory_equal(traffic->answers[0], traffic->answers[1], sizeof(traffic->answers[0]));
	check_invariants(t);
	print_message("day %3" PRIu64 ": %zu routes, %" PRIu64 " KiB (twin %" PRIu64
		      "), %.2f ns a lookup (twin %.2f)\n",
		      day, n, settled_bytes(t) / 1024, settled_bytes(tables[1]) / 1024, best[0],
		      best[1]);
	fib_destroy(tables[1]);
	free(traffic);
	free(routes);
}

static void replay(const char *table_name, const char *updates_name)
{
	struct routefile table, updates;
	struct rng rng = rng_seeded(1);
	real_routes_or_skip(&table, table_name, false);
	real_routes_or_skip(&updates, updates_name, true);
	for (size_t i = 0; i < table.route_count; i++)
		table.routes[i].nexthop = rng_below(&rng, NEXTHOPS);
	struct fib_table *t = load(table.routes, table.route_count);

	uint64_t days = env_number("FIB_DAYS", 100), first_bytes = 0, most_bytes = 0;
	for (uint64_t day = 1; day <= days; day++) {
		for (size_t i = 0; i < updates.change_count; i++) {
			struct fib_change *change = &updates.changes[i];
			change->route.nexthop = rng_below(&rng, NEXTHOPS);
			fib_apply(t, change, 1);
			assert_true(!change->result ||
				    (change->op == FIB_OP_REMOVE && change->result == -ENOENT));
		}
		uint64_t bytes = settled_bytes(t);
		first_bytes = day == 1 ? bytes : first_bytes;
		most_bytes = bytes > most_bytes ? bytes : most_bytes;
		if (day == 1 || day % DAYS_PER_REPORT == 0)
			report(t, day, &rng);
	}
	print_message("at most %" PRIu64 " KiB at the end of a day\n", most_bytes / 1024);
	assert_in_range(most_bytes, 0, first_bytes + first_bytes / 10);
	fib_destroy(t);
	routefile_free(&table);
	routefile_free(&updates);
}

static void ipv4_memory_stays_flat(void **state)
{
	(void)state;
	replay("tables/ris-20260511-v4.txt.xz", "updates/ris-20260511-v4.txt.xz");
}

static void ipv6_memory_stays_flat(void **state)
{
	(void)state;
	replay("tables/ris-20260511-v6.txt.xz", "updates/ris-20260511-v6.txt.xz");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ipv4_memory_stays_flat),
		cmocka_unit_test(ipv6_memory_stays_flat),
	};
	return RUN_TESTS(tests);
}
