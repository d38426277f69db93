/* SPDX-License-Identifier: MIT */
/*
 * A table and its model, changed together and compared. Any difference fails the running test.
 * With FIB_TEST_TRACE=1 it prints every change, and verifies the whole table after each.
 */
#ifndef TABLE_RIG_H
#define TABLE_RIG_H

#include <errno.h>
#include <stdlib.h>

#include <libfib/inspect.h>

#include "support/allocator.h"
#include "support/prefix.h"
#include "support/test.h"
#include "table/lookup.h"
#include "table/model.h"

struct rig {
	struct fib_opts opts; /* for the next rig_reopen() */
	struct fib_table *table;
	struct model model;
	struct test_allocator allocator;
	struct rng rng;
	struct fib_prefix everything; /* the family's /0 */
	unsigned int width;
	bool is_traced, has_hook;
	size_t releases;
	uint64_t released_digest;
};

/* A rig with an empty table on the test allocator. */
struct rig *rig_create(const struct fib_opts *variant, uint64_t seed);

/* These two check that the old table released every route and freed every byte. */
void rig_destroy(struct rig *rig);
void rig_reopen(struct rig *rig);

/* A release hook for rig->opts. */
void rig_release(void *ctx, const struct fib_route *route);

/* Change both, compare the results, and check the addresses around the route. */
int rig_apply(struct rig *rig, enum fib_op op, const struct fib_route *r);

/* The same with no check of addresses. */
int rig_apply_unchecked(struct rig *rig, enum fib_op op, const struct fib_route *r);
int rig_add_bulk(struct rig *rig, const struct fib_route *r, size_t n);
void rig_apply_many(struct rig *rig, struct fib_change *changes, size_t n);
void rig_mark_stale(struct rig *rig);
size_t rig_sweep(struct rig *rig);
void rig_flush(struct rig *rig);

/* One of the routes, of which there must be some. */
struct fib_route rig_any_route(struct rig *rig);

/* The table's bytes, once nothing awaits a grace period. */
uint64_t rig_settled_bytes(struct rig *rig);

/* Shorthand for a test's own examples: "DST" or "DST from SRC", and a next hop. */
struct fib_route route_of(const char *text, uint32_t nexthop);
void rig_add(struct rig *rig, const char *text, uint32_t nexthop);
void rig_remove(struct rig *rig, const char *text);

/* The text for the rig's family. */
const char *rig_pick(const struct rig *rig, const char *v4, const char *v6);

/* Checks, from check.c. Those of addresses go through every lookup call. */

struct probe {
	struct fib_prefix dst, src;
};

void assert_same_route(const struct fib_route *got, const struct fib_route *expected);
void check_probes(struct rig *rig, const struct probe *probes, size_t n);
void check_around(struct rig *rig, const struct fib_route *r);

/* "DST" or "DST from SRC" gives @nexthop. */
void check_answer(struct rig *rig, const char *text, uint32_t nexthop);

/* fib_match() and fib_match_if(); @src may be NULL. */
void check_match(struct rig *rig, const struct fib_prefix *dst, const struct fib_prefix *src);

/* The rest of a listing, in pages of random size. Return: its length. */
size_t check_list(struct rig *rig, struct fib_cursor cursor);

void check_invariants(const struct fib_table *t);

/* Invariants, counts, the whole listing, and addresses around up to a thousand routes. */
void check_all(struct rig *rig);

#endif
