/* SPDX-License-Identifier: MIT */
/* A mirror of a fresh namespace, driven as a host's event loop drives it, and checks on it. */
#ifndef NETLINK_TEST_FIXTURE_H
#define NETLINK_TEST_FIXTURE_H

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libfib/netlink.h>

#include "listing.h"
#include "network.h"
#include "support/allocator.h"
#include "support/prefix.h"
#include "support/test.h"

#define PATIENCE_MS 30000 /* for what should take a moment; only a failure waits it out */
#define TINY_BUFFER 4096  /* a handful of notifications */

struct fixture {
	struct fib_mirror_opts opts; /* a test may change these two before open_mirror() */
	struct fib_router_opts router_opts;
	struct test_allocator memory;
	struct fib_mirror *mirror;
	struct fib_router *router;
	char reports[FIB_MIRROR_DISCONNECTED + 1][512]; /* the last of each event */
};

int fixture_set_up(void **state);
int fixture_tear_down(void **state);
#define MIRROR_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_set_up, fixture_tear_down)

/* Close the mirror, if there is one, and open another. Return: the fixture. */
struct fixture *open_mirror(struct fixture *f);

struct fib_mirror_stats stats_of(const struct fixture *f);
int64_t now_ms(void);

/* One turn of an event loop. Return: whether the descriptor became readable within @timeout_ms. */
bool turn(struct fixture *f, int timeout_ms);

/* Turn until @condition holds, and fail if it takes too long. */
#define TURN_UNTIL(f, condition)                                                                   \
	for (const int64_t give_up = now_ms() + PATIENCE_MS; !(condition); turn(f, 20))            \
	assert_true(now_ms() < give_up)

/* "via 192.0.2.1 dev 10", "dev 10", or the error as "EINVAL". It lasts until the next call. */
const char *decide(const struct fixture *f, const char *address);
const char *decide_flow(const struct fixture *f, const struct fib_flow *flow);
struct fib_flow flow_to(struct fib_prefix address);
struct fib_flow flow_in(uint32_t iif, const char *src, const char *dst);

/* As decide(), for a packet from afar that came in by @iif. */
const char *forward(const struct fixture *f, uint32_t iif, const char *dst);

/* Whether a line of list_router() is exactly @line. */
bool has_line(const struct fixture *f, const char *line);
#define assert_line(f, line) assert_true(has_line(f, line) || print_router(f))
bool print_router(const struct fixture *f); /* returns false */

/* Whether the routes are those that ip lists, and all else is what a new mirror reads. */
bool equals_kernel(const struct fixture *f, bool says_why);

/* Synchronise, and fail unless the mirror then equals the kernel. */
void assert_equals_kernel(struct fixture *f);

void sync_mirror(struct fixture *f);

/* Make changes with ip, and see that the mirror comes level without a repair. */
void follow(struct fixture *f, const char *lines);

#define assert_reported(f, event, words) assert_non_null(strstr((f)->reports[event], words))

#endif
