/* SPDX-License-Identifier: MIT */
/* The local-address table, against a bitmap. */
#include <errno.h>
#include <pthread.h>

#include <libfib/local.h>

#include "support/allocator.h"
#include "support/prefix.h"
#include "support/test.h"

#define ADDRESSES  3000
#define INTERFACES 5

static struct fib_prefix address_at(uint32_t n)
{
	struct fib_prefix address = prefix_of("::");
	if (n % 2)
		address.family = AF_INET;
	/* The families share their leading bytes, and 0 is an address too. */
	address.addr.v4.s_addr = htonl(n / 2);
	return address;
}

static uint32_t look_up(const struct fib_locals *locals, uint32_t n)
{
	const struct fib_prefix address = address_at(n);
	return n % 2 ? fib_locals_lookup4(locals, address.addr.v4)
		     : fib_locals_lookup6(locals, &address.addr.v6);
}

static void assert_interfaces(const struct fib_locals *locals, uint32_t n, unsigned int wanted)
{
	const struct fib_prefix address = address_at(n);
	uint32_t found[INTERFACES];
	unsigned int bits = 0;
	const size_t count = fib_locals_interfaces(locals, &address, found, INTERFACES);
	assert_int_equal(count, __builtin_popcount(wanted));
	for (size_t i = 0; i < count; i++)
		bits |= 1U << found[i];
	assert_int_equal(bits, wanted);
	assert_true(wanted ? wanted >> look_up(locals, n) & 1 : look_up(locals, n) == 0);
}

static void answers_match_the_model_even_when_memory_fails(void **state)
{
	static uint8_t model[ADDRESSES];
	struct test_allocator memory;
	struct fib_locals *locals;
	struct rng rng = rng_seeded(1);
	(void)state;
	test_allocator_init(&memory);
	const struct fib_locals_opts opts = {sizeof(opts), &memory.allocator, NULL};
	assert_int_equal(fib_locals_create(&locals, &opts), 0);
	assert_true(memory.live_bytes <= 440);
	for (uint32_t step = 0; step < 200000; step++) {
		const uint32_t n = rng_below(&rng, ADDRESSES),
			       ifindex = rng_between(&rng, 1, INTERFACES);
		const struct fib_prefix address = address_at(n);
		const bool adds = rng_below(&rng, 100) < (step / 50000 % 2 ? 1 : 80);
		const bool is_there = model[n] >> ifindex & 1;
		if (rng_one_in(&rng, 2))
			test_allocator_fail_from(&memory, 0);
		const int error =
			(adds ? fib_locals_add : fib_locals_remove)(locals, &address, ifindex);
		if (test_allocator_heal(&memory) && adds)
			assert_int_equal(error, -ENOMEM);
		else if (adds == is_there)
			assert_int_equal(error, adds ? -EEXIST : -ENOENT);
		else
			assert_int_equal(error, 0);
		model[n] ^= (uint8_t)(!error << ifindex);
		assert_interfaces(locals, n, model[n]);
	}
	for (uint32_t n = 0; n < ADDRESSES; n++)
		assert_interfaces(locals, n, model[n]);
	assert_int_equal(fib_locals_memory(locals), memory.live_bytes);
	fib_locals_destroy(locals);
	assert_int_equal(memory.live_blocks, 0);
}

static void the_limit_is_exact_and_bad_arguments_are_refused(void **state)
{
	struct fib_prefix address = address_at(1);
	struct fib_locals *locals;
	(void)state;
	assert_int_equal(fib_locals_create(&locals, NULL), 0);
	assert_int_equal(fib_locals_add(locals, &address, 0), -EINVAL);
	assert_int_equal(fib_locals_add(locals, &address, UINT32_MAX), -EINVAL);
	assert_int_equal(fib_locals_add(locals, &(struct fib_prefix){0}, 1), -EINVAL);
	for (uint32_t i = 0; i <= FIB_MAX_LOCALS; i++) {
		address.addr.v4.s_addr = i;
		assert_int_equal(fib_locals_add(locals, &address, 1),
				 i < FIB_MAX_LOCALS ? 0 : -ENOSPC);
	}
	fib_locals_destroy(locals);
}

struct race {
	struct fib_locals *locals;
	atomic_bool done;
	atomic_size_t rounds, wrong;
};

/* Addresses 0 and 1 are always on interface 1 or 2, and on no other. */
static void *read_locals(void *arg)
{
	struct race *race = arg;
	for (uint32_t n = 0; !race->done; n ^= 1, race->rounds++) {
		const struct fib_prefix address = address_at(n);
		uint32_t found[3];
		const size_t count = fib_locals_interfaces(race->locals, &address, found, 3);
		race->wrong += look_up(race->locals, n) - 1 > 1 || count - 1 > 1 ||
			       (count == 2 && found[0] + found[1] != 3) ||
			       look_up(race->locals, 100000 + n);
	}
	return NULL;
}

static void readers_never_miss_an_address_that_moves_while_the_table_resizes(void **state)
{
	struct race race = {0};
	pthread_t reader;
	(void)state;
	assert_int_equal(fib_locals_create(&race.locals, NULL), 0);
	const struct fib_prefix moving[] = {address_at(0), address_at(1)};
	for (int i = 0; i < 2; i++)
		assert_int_equal(fib_locals_add(race.locals, &moving[i], 1), 0);
	assert_int_equal(pthread_create(&reader, NULL, read_locals, &race), 0);
	for (uint32_t i = 0; i < 200000 || race.rounds < 1000; i++) {
		const struct fib_prefix other = address_at(2 + i % 500);
		const uint32_t from = 1 + i / 2 % 2;
		race.wrong +=
			fib_locals_add(race.locals, &moving[i % 2], 3 - from) ||
			fib_locals_remove(race.locals, &moving[i % 2], from) ||
			(i / 500 % 2 ? fib_locals_remove : fib_locals_add)(race.locals, &other, 1);
	}
	race.done = true;
	pthread_join(reader, NULL);
	assert_int_equal(race.wrong, 0);
	fib_locals_destroy(race.locals);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(answers_match_the_model_even_when_memory_fails),
		cmocka_unit_test(the_limit_is_exact_and_bad_arguments_are_refused),
		cmocka_unit_test(readers_never_miss_an_address_that_moves_while_the_table_resizes),
	};
	return RUN_TESTS(tests);
}
