/* SPDX-License-Identifier: MIT */
/* The neighbour tables: a model, and the life of an entry that a reader holds. */
#include <string.h>

#include "fibrouter/neighbours.h"
#include "support/random.h"
#include "support/test.h"

enum { PORTS = 3, KEYS = PORTS * 2 * 20 };

struct fixture {
	struct neighbours *neighbours;
	struct fib_table *lock; /* any table's read section covers the neighbours' */
};

static int set_up(void **state)
{
	static struct fixture f;
	const struct fib_opts opts = {.size = sizeof(opts), .family = AF_INET};

	f.neighbours = neighbours_create(PORTS);
	*state = &f;
	return fib_create(&f.lock, &opts);
}

static int tear_down(void **state)
{
	struct fixture *f = *state;

	neighbours_destroy(f->neighbours);
	fib_destroy(f->lock);
	return 0;
}

/* The same leading bytes recur on each port and in each family. */
static struct neighbour_key key_of(uint32_t n)
{
	struct neighbour_key key = {.family = n % 2 ? AF_INET6 : AF_INET, .port = n / 2 % PORTS};

	key.address.v6.s6_addr[3] = (uint8_t)(n / 2 / PORTS);
	return key;
}

static void set(const struct fixture *f, uint32_t n, uint32_t value)
{
	const struct neighbour_key key = key_of(n);
	struct neighbour entry = {.stale = value % 2};

	memcpy(entry.mac, &value, sizeof(value));
	assert_int_equal(neighbours_set(f->neighbours, &key, &entry), 0);
}

/* Return: 0 if it is missing. */
static uint32_t get(const struct fixture *f, uint32_t n)
{
	const struct neighbour_key key = key_of(n);
	uint32_t value = 0;

	fib_read_lock(f->lock);
	const struct neighbour *entry = neighbours_find(f->neighbours, &key);
	if (entry)
		memcpy(&value, entry->mac, sizeof(value));
	fib_read_unlock(f->lock);
	assert_int_equal(neighbours_need(f->neighbours, &key), value == 0 || value % 2);
	return value;
}

/* There are more changes than entries, so it also shows that entries come back. */
static void neighbours_match_a_model_under_churn(void **state)
{
	const struct fixture *f = *state;
	struct rng rng = rng_seeded(1);
	uint32_t model[KEYS] = {0};

	for (uint32_t step = 1; step < MAX_NEIGHBOURS * 5 / 4; step++) {
		const uint32_t n = rng_below(&rng, KEYS), probe = rng_below(&rng, KEYS);
		const struct neighbour_key key = key_of(n);

		model[n] = rng_one_in(&rng, 10) ? 0 : step;
		if (model[n])
			set(f, n, step);
		else
			neighbours_remove(f->neighbours, &key);
		assert_int_equal(get(f, probe), model[probe]);
	}
}

static void an_entry_stays_while_a_reader_has_it(void **state)
{
	const struct fixture *f = *state;
	const struct neighbour_key key = key_of(0);
	const uint32_t first = 1;

	set(f, 0, first);
	fib_read_lock(f->lock);
	const struct neighbour *entry = neighbours_find(f->neighbours, &key);
	for (uint32_t value = 2; value < 5000; value++) {
		set(f, 0, value);
		assert_memory_equal(entry->mac, &first, sizeof(first));
	}
	fib_read_unlock(f->lock);
}

static void a_sweep_keeps_what_was_listed_again(void **state)
{
	const struct fixture *f = *state;

	for (uint32_t n = 0; n < KEYS; n++)
		set(f, n, 7);
	neighbours_mark(f->neighbours);
	for (uint32_t n = 0; n < KEYS; n += 5)
		set(f, n, 8);
	assert_int_equal(get(f, 1), 7);
	neighbours_sweep(f->neighbours);
	for (uint32_t n = 0; n < KEYS; n++)
		assert_int_equal(get(f, n), n % 5 ? 0 : 8);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(neighbours_match_a_model_under_churn, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(an_entry_stays_while_a_reader_has_it, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(a_sweep_keeps_what_was_listed_again, set_up,
						tear_down),
	};

	return RUN_TESTS(tests);
}
