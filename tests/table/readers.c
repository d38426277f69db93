/* SPDX-License-Identifier: MIT */
/* Readers racing a writer, in the patterns that have caught other tables out. */
#include <pthread.h>
#include <sched.h>

#include "table/suite.h"

#define READERS 2
#define BATCH	40

/* An address, and the lowest and highest next hop that it may ever have. */
struct watch {
	struct fib_prefix address;
	uint32_t low, high;
};

struct race {
	const struct fib_table *table;
	struct watch watches[2];
	pthread_t readers[READERS];
	atomic_bool is_over;
	atomic_size_t rounds, wrong_answers;
};

static void *read_until_over(void *arg)
{
	struct race *race = arg;
	struct fib_prefix dst[BATCH];
	uint32_t out[BATCH];
	for (size_t i = 0; i < BATCH; i++)
		dst[i] = race->watches[i % 2].address;
	size_t calls = dst->family == AF_INET ? CALL_FROM : LOOKUP_CALLS;
	for (size_t round = 0; !race->is_over; round++, race->rounds++) {
		lookup_by((enum lookup_call)(round % calls), race->table, dst, dst, out, BATCH);
		for (size_t i = 0; i < BATCH; i++)
			if (out[i] < race->watches[i % 2].low || out[i] > race->watches[i % 2].high)
				race->wrong_answers++;
		/* Leave the writer most of a small machine. */
		if (round % 256 == 0)
			sched_yield();
	}
	return NULL;
}

/* Nothing may assert until finish_race(), which would leave the readers running. */
static void start_race(struct race *race, const struct rig *rig, struct watch a, struct watch b)
{
	*race = (struct race){.table = rig->table, .watches = {a, b}};
	for (size_t i = 0; i < READERS; i++)
		assert_int_equal(pthread_create(&race->readers[i], NULL, read_until_over, race), 0);
	while (!race->rounds)
		sched_yield();
}

static void finish_race(struct race *race, int errors)
{
	race->is_over = true;
	for (size_t i = 0; i < READERS; i++)
		pthread_join(race->readers[i], NULL);
	assert_int_equal(errors, 0);
	assert_int_equal(race->wrong_answers, 0);
	check_invariants(race->table);
}

static struct watch watch(const char *address, uint32_t low, uint32_t high)
{
	return (struct watch){prefix_of(address), low, high};
}

static void flapping_route_never_disturbs_its_neighbour(void **state)
{
	struct rig *rig = *state;
	struct fib_route inner = route_of(rig_pick(rig, "192.0.2.64/26", "2001:db8::40/122"), 2);
	struct race race;
	int errors = 0;
	rig_add(rig, rig_pick(rig, "192.0.2.0/24", "2001:db8::/48"), 1);
	start_race(&race, rig, watch(rig_pick(rig, "192.0.2.9", "2001:db8::9"), 1, 1),
		   watch(rig_pick(rig, "192.0.2.65", "2001:db8::41"), 1, 2));
	for (int round = 0; round < 30000; round++) {
		errors |= fib_add(rig->table, &inner);
		errors |= fib_remove(rig->table, &inner);
	}
	finish_race(&race, errors);
}

static void race_make_before_break(struct rig *rig, const char *cover, const char *inner,
				   size_t hosts)
{
	struct fib_route routes[] = {route_of(cover, 1), route_of(inner, 2)};
	struct watch always = watch(rig_pick(rig, "10.1.2.9", "2001:db8:1:2::9"), 1, 2);
	struct race race;
	rig_reopen(rig);
	/* Neighbours give the reader nodes to pass on its way down and back. */
	rig_add(rig, rig_pick(rig, "10.1.3.0/24", "2001:db8:1:3::/64"), 3);
	rig_add(rig, rig_pick(rig, "10.1.2.128/25", "2001:db8:1:2:8000::/65"), 4);
	if (hosts) {
		/* The inner route is there first, so that the hash of host routes has it. */
		struct fib_route *others = draw_new_routes(
			rig, (struct style){LAYOUT_HOSTS, VALUES_TINY, false}, hosts);
		rig_apply(rig, FIB_OP_ADD, &routes[1]);
		assert_int_equal(rig_add_bulk(rig, others, hosts), 0);
		rig_apply(rig, FIB_OP_REMOVE, &routes[1]);
		free(others);
	}
	int errors = fib_add(rig->table, &routes[0]);
	start_race(&race, rig, always, always);
	for (int i = 1; i < (hosts ? 20000 : 60000); i++) {
		errors |= fib_add(rig->table, &routes[i % 2]);
		errors |= fib_remove(rig->table, &routes[1 - i % 2]);
	}
	finish_race(&race, errors);
}

static void make_before_break_never_misses(void **state)
{
	struct rig *rig = *state;
	const char *inner = rig_pick(rig, "10.1.2.0/24", "2001:db8:1:2::/64");
	race_make_before_break(rig, rig_pick(rig, "10.1.0.0/16", "2001:db8::/32"), inner, 0);
	race_make_before_break(rig, rig_pick(rig, "0.0.0.0/0", "::/0"), inner, 0);
	inner = rig_pick(rig, "10.1.2.9/32", "2001:db8:1:2::9/128");
	race_make_before_break(rig, rig_pick(rig, "10.1.2.8/30", "2001:db8:1:2::/64"), inner, 40);
	race_make_before_break(rig, rig_pick(rig, "0.0.0.0/0", "::/0"), inner, 40);
}

/* Routes 0 to @count - 1 of @block come and go, under a cover that stays. */
static void race_growth(struct rig *rig, const char *block, unsigned int len, uint32_t count)
{
	struct fib_route cover = route_of(block, 1);
	struct fib_prefix edges[PREFIX_EDGES];
	struct watch inside = {nth_route(&cover.dst, len, 1000, 0).dst, 1, 1002};
	struct race race;
	inside.address.len = (uint8_t)rig->width;
	prefix_edges(&cover.dst, edges);
	rig_apply(rig, FIB_OP_ADD, &cover);
	int errors = 0;
	start_race(&race, rig, inside, (struct watch){edges[2], 1, 1});
	for (uint32_t i = 0; i < 2 * count; i++) {
		struct fib_route r = nth_route(&cover.dst, len, i % count, 2 + i);
		errors |= i < count ? fib_add(rig->table, &r) : fib_remove(rig->table, &r);
	}
	finish_race(&race, errors);
	check_all(rig);
}

static void readers_outlive_growth_to_a_full_table_and_back(void **state)
{
	struct rig *rig = *state;
	if (rig->opts.family == AF_INET)
		race_growth(rig, "10.0.0.0/8", 32, 1000000);
	else
		race_growth(rig, "2001:db8::/32", 64, 200000);
}

struct writer {
	struct fib_table *table;
	const struct fib_route *routes;
	size_t count, successes;
	pthread_t thread;
};

static void *add_all(void *arg)
{
	struct writer *writer = arg;
	for (size_t i = 0; i < writer->count; i++)
		writer->successes += fib_add(writer->table, &writer->routes[i]) == 0;
	return NULL;
}

/* The section that is held throughout would hang a writer that waited for a grace period. */
static void writers_take_turns_and_never_wait_for_readers(void **state)
{
	struct rig *rig = *state;
	size_t count = 10000, successes = 0;
	struct fib_route *routes =
		draw_new_routes(rig, (struct style){LAYOUT_MIXED, VALUES_ANY, true}, count);
	struct writer writers[3];
	fib_read_lock(rig->table);
	for (size_t i = 0; i < ARRAY_SIZE(writers); i++) {
		writers[i] = (struct writer){.table = rig->table, .routes = routes, .count = count};
		assert_int_equal(pthread_create(&writers[i].thread, NULL, add_all, &writers[i]), 0);
	}
	for (size_t i = 0; i < ARRAY_SIZE(writers); i++) {
		pthread_join(writers[i].thread, NULL);
		successes += writers[i].successes;
	}
	fib_read_unlock(rig->table);
	assert_int_equal(successes, count);
	model_add_bulk(&rig->model, routes, count, &count);
	free(routes);
	check_all(rig);
}

DEFINE_GROUP(readers, RIG_TEST(flapping_route_never_disturbs_its_neighbour),
	     RIG_TEST(make_before_break_never_misses),
	     RIG_TEST(readers_outlive_growth_to_a_full_table_and_back),
	     RIG_TEST(writers_take_turns_and_never_wait_for_readers));
