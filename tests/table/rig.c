/* SPDX-License-Identifier: MIT */
/* Making a rig, and changing its table and its model together. */
#include "table/rig.h"

#include <stdio.h>
#include <string.h>

void rig_release(void *ctx, const struct fib_route *route)
{
	struct rig *rig = ctx;
	rig->releases++;
	rig->released_digest += route_digest(route);
}

static void open_table(struct rig *rig)
{
	model_init(&rig->model, rig->opts.sources, rig->opts.max_routes);
	rig->has_hook = rig->opts.release;
	rig->releases = 0;
	rig->released_digest = 0;
	assert_int_equal(fib_create(&rig->table, &rig->opts), 0);
}

static void close_table(struct rig *rig)
{
	fib_destroy(rig->table);
	rig->table = NULL;
	assert_int_equal(rig->allocator.live_bytes, 0);
	if (rig->has_hook) {
		model_flush(&rig->model);
		assert_int_equal(rig->released_digest, rig->model.dropped_digest);
	}
	model_destroy(&rig->model);
}

struct rig *rig_create(const struct fib_opts *variant, uint64_t seed)
{
	struct rig *rig = calloc(1, sizeof(*rig));
	assert_non_null(rig);
	test_allocator_init(&rig->allocator);
	rig->opts = *variant;
	rig->opts.size = sizeof(rig->opts);
	rig->opts.allocator = &rig->allocator.allocator;
	rig->opts.release_ctx = rig;
	rig->rng = rng_seeded(seed);
	rig->everything.family = (uint8_t)variant->family;
	rig->width = family_width(variant->family);
	rig->is_traced = env_number("FIB_TEST_TRACE", 0);
	open_table(rig);
	return rig;
}

void rig_destroy(struct rig *rig)
{
	close_table(rig);
	free(rig);
}

void rig_reopen(struct rig *rig)
{
	if (rig->is_traced)
		fputs("new table\n", stderr);
	close_table(rig);
	open_table(rig);
}

static void trace(const struct rig *rig, const char *verb, const struct fib_route *r)
{
	if (rig->is_traced)
		fprintf(stderr, "%s %s from %s metric %u = %u\n", verb, prefix_text(&r->dst).text,
			prefix_text(&r->src).text, r->metric, r->nexthop);
}

static void end_change(const struct rig *rig)
{
	assert_int_equal(fib_count(rig->table), rig->model.count);
	if (rig->is_traced)
		check_invariants(rig->table);
}

static const struct {
	const char *verb;
	int (*call)(struct fib_table *t, const struct fib_route *r);
} ops[] = {
	[FIB_OP_ADD] = {"add", fib_add},
	[FIB_OP_REPLACE] = {"replace", fib_replace},
	[FIB_OP_REMOVE] = {"remove", fib_remove},
};

/* -ENOMEM is right only if the allocator has refused something since @failures was read. */
static bool ran_out(const struct rig *rig, size_t failures, int result)
{
	return result == -ENOMEM && rig->allocator.failures > failures;
}

static void follow(struct rig *rig, const struct fib_change *change, size_t failures)
{
	if (change->op == FIB_OP_REMOVE || !ran_out(rig, failures, change->result))
		assert_int_equal(change->result,
				 model_apply(&rig->model, change->op, &change->route));
}

int rig_apply_unchecked(struct rig *rig, enum fib_op op, const struct fib_route *r)
{
	size_t failures = rig->allocator.failures;
	trace(rig, ops[op].verb, r);
	struct fib_change change = {*r, op, ops[op].call(rig->table, r)};
	follow(rig, &change, failures);
	end_change(rig);
	return change.result;
}

int rig_apply(struct rig *rig, enum fib_op op, const struct fib_route *r)
{
	int result = rig_apply_unchecked(rig, op, r);
	check_around(rig, r);
	return result;
}

void rig_apply_many(struct rig *rig, struct fib_change *changes, size_t n)
{
	size_t failures = rig->allocator.failures;
	for (size_t i = 0; i < n; i++) {
		trace(rig, ops[changes[i].op].verb, &changes[i].route);
		changes[i].result = 1;
	}
	ssize_t failed = fib_apply(rig->table, changes, n);
	for (size_t i = 0; i < n; i++) {
		follow(rig, &changes[i], failures);
		failed -= changes[i].result != 0;
	}
	assert_int_equal(failed, 0);
	end_change(rig);
}

int rig_add_bulk(struct rig *rig, const struct fib_route *r, size_t n)
{
	size_t failures = rig->allocator.failures;
	size_t failed = SIZE_MAX, expected_failed = n;
	for (size_t i = 0; i < n; i++)
		trace(rig, "bulk", &r[i]);
	int result = fib_add_bulk(rig->table, r, n, &failed);
	if (!ran_out(rig, failures, result))
		assert_int_equal(result, model_add_bulk(&rig->model, r, n, &expected_failed));
	if (result)
		assert_int_equal(failed, expected_failed);
	end_change(rig);
	return result;
}

void rig_mark_stale(struct rig *rig)
{
	fib_mark_stale(rig->table);
	model_mark_stale(&rig->model);
}

size_t rig_sweep(struct rig *rig)
{
	size_t swept = model_sweep(&rig->model);
	assert_int_equal(fib_sweep(rig->table), swept);
	end_change(rig);
	return swept;
}

void rig_flush(struct rig *rig)
{
	fib_flush(rig->table);
	model_flush(&rig->model);
	end_change(rig);
}

struct fib_route rig_any_route(struct rig *rig)
{
	return rig->model.entries[rng_below(&rig->rng, (uint32_t)rig->model.count)]->route;
}

uint64_t rig_settled_bytes(struct rig *rig)
{
	struct fib_memory memory;
	assert_int_equal(fib_barrier(rig->table), 0);
	assert_int_equal(fib_read_memory(rig->table, &memory), 0);
	return memory.total;
}

struct fib_route route_of(const char *text, uint32_t nexthop)
{
	char dst[64], src[64] = "::/0";
	assert_true(sscanf(text, "%63s from %63s", dst, src) >= 1);
	return (struct fib_route){prefix_of(dst), prefix_of(src), 0, nexthop};
}

void rig_add(struct rig *rig, const char *text, uint32_t nexthop)
{
	struct fib_route r = route_of(text, nexthop);
	assert_int_equal(rig_apply(rig, FIB_OP_ADD, &r), 0);
}

void rig_remove(struct rig *rig, const char *text)
{
	struct fib_route r = route_of(text, 0);
	assert_int_equal(rig_apply(rig, FIB_OP_REMOVE, &r), 0);
}

const char *rig_pick(const struct rig *rig, const char *v4, const char *v6)
{
	return rig->opts.family == AF_INET ? v4 : v6;
}
