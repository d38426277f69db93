/* SPDX-License-Identifier: MIT */
/* Rounds of torture, on each engine and family in turn, for FIB_TORTURE_SECONDS. */
#include <inttypes.h>
#include <stdio.h>

#include <libfib/text.h>

#include "torture/torture.h"

enum { READERS = 2 };

/* The flat engine has the most ways to go wrong. */
static const enum fib_engine engines[] = {FIB_ENGINE_FLAT, FIB_ENGINE_LPC, FIB_ENGINE_FLAT,
					  FIB_ENGINE_RADIX};

static struct {
	uint64_t changes, answers, raced, listings;
} totals;

void fault(const struct round *round, const char *format, ...)
{
	va_list arguments;
	fprintf(stderr,
		"round %" PRIu64 " (%s, %s, IPv%d, sources mode %d, %u writers): ", round->seed,
		fib_engine_name(round->opts.engine), fib_simd_name(round->opts.simd),
		round->opts.family == AF_INET ? 4 : 6, round->opts.sources, round->writer_count);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
	abort();
}

bool *released_flag(struct round *round, uint32_t nexthop)
{
	uint32_t index = nexthop - FIRST_UNIQUE;
	return index < ARRAY_SIZE(round->released) ? &round->released[index] : NULL;
}

static void release(void *ctx, const struct fib_route *route)
{
	bool *is_released = released_flag(ctx, route->nexthop);
	if (is_released && *is_released)
		fault(ctx, "next hop %u was released twice", route->nexthop);
	if (is_released)
		*is_released = true;
}

static void open_table(struct round *round, struct rng *rng)
{
	struct fib_opts *opts = &round->opts;
	opts->size = sizeof(*opts);
	opts->family = round->seed % 2 ? AF_INET6 : AF_INET;
	opts->engine = engines[round->seed / 2 % ARRAY_SIZE(engines)];
	opts->sources = (enum fib_sources)rng_below(rng, 2);
	opts->release = rng_one_in(rng, 2) ? release : NULL;
	opts->release_ctx = round;
	opts->simd = (enum fib_simd)rng_between(rng, FIB_SIMD_PORTABLE, FIB_SIMD_AVX512);
	int error;
	while ((error = fib_create(&round->table, opts)) == -ENOTSUP)
		opts->simd--;
	if (error)
		fault(round, "no table: %d", error);
}

static void start(struct round *round, pthread_t *thread, void *(*run)(void *), void *arg)
{
	if (pthread_create(thread, NULL, run, arg) != 0)
		fault(round, "no thread");
}

static void race(struct round *round, struct rng *rng)
{
	struct reader readers[READERS + 1];
	pthread_t reading[READERS + 1], writing[MAX_WRITERS];
	const unsigned int writer_count = round->writer_count;
	for (size_t i = 0; i <= READERS; i++) {
		readers[i] = (struct reader){.round = round, .rng = {rng_next(rng)}};
		start(round, &reading[i], i < READERS ? run_reader : run_walker, &readers[i]);
	}
	for (size_t i = 0; i < writer_count; i++)
		start(round, &writing[i], run_writer, &round->writers[i]);
	for (size_t i = 0; i < writer_count; i++)
		pthread_join(writing[i], NULL);
	round->is_over = true;
	for (size_t i = 0; i <= READERS; i++) {
		pthread_join(reading[i], NULL);
		*(i < READERS ? &totals.answers : &totals.listings) += readers[i].checked;
		totals.raced += readers[i].raced;
	}
}

static void run_round(uint64_t seed)
{
	struct rng rng = rng_seeded(~seed);
	struct test_allocator allocator;
	struct round *round = calloc(1, sizeof(*round));
	assert_non_null(round);
	test_allocator_init(&allocator);
	round->seed = seed;
	round->writer_count = rng_one_in(&rng, 3) ? MAX_WRITERS : 1;
	round->opts.allocator = rng_one_in(&rng, 4) ? NULL : &allocator.allocator;
	open_table(round, &rng);
	for (unsigned int i = 0; i < round->writer_count; i++)
		writer_init(&round->writers[i], round, i);

	race(round, &rng);

	size_t routes = 0;
	for (unsigned int i = 0; i < round->writer_count; i++) {
		routes += round->writers[i].rig->model.count;
		totals.changes += round->writers[i].changes;
		rig_destroy(round->writers[i].rig);
	}
	if (fib_verify(round->table) || fib_count(round->table) != routes)
		fault(round, "the table ends with the wrong routes, or broken");
	fib_destroy(round->table);
	if (allocator.live_bytes)
		fault(round, "%zu bytes leaked", (size_t)allocator.live_bytes);
	free(round);
}

int main(void)
{
	int64_t end = now_ms() + 1000 * (int64_t)env_number("FIB_TORTURE_SECONDS", 3);
	uint64_t first = env_number("FIB_TORTURE_ROUND", 0), rounds = 0;
	while (rounds < 2 * ARRAY_SIZE(engines) || now_ms() < end)
		run_round(first + rounds++);
	printf("%" PRIu64 " rounds, %" PRIu64 " changes, %" PRIu64 " listings, %" PRIu64
	       " answers, of which %" PRIu64 " raced a change to their address\n",
	       rounds, totals.changes, totals.listings, totals.answers, totals.raced);
	return totals.answers && totals.listings ? EXIT_SUCCESS : EXIT_FAILURE;
}
