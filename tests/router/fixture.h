/* SPDX-License-Identifier: MIT */
/* Routers for tests, built and read through scripts in ip's syntax. */
#ifndef ROUTER_FIXTURE_H
#define ROUTER_FIXTURE_H

#include "fibctl/batch/run.h"
#include "support/prefix.h"
#include "support/test.h"

/* ethN has 10.0.N.1/24 and fd00:N::1/64, and is the link that ETH(N) numbers. */
#define ETH(n) (3 + 2 * (uint32_t)(n))

/* A script on a router with the links of cases/setup.txt. @opts.size is filled in. */
struct script *fixture_open(struct fib_router_opts opts);

/* A test whose state is such a script. */
int fixture_set_up(void **state);
int fixture_tear_down(void **state);
#define FIXTURE_TEST(name) cmocka_unit_test_setup_teardown(name, fixture_set_up, fixture_tear_down)

/* The text of a file of cases/, to be freed. */
char *fixture_read(const char *name);

/* Run @text as `fibctl batch --annotate` does. Return: its output, to be freed. */
char *fixture_annotate(struct script *s, uint8_t family, const char *text);

/* Run one command. Return: as script_run(); a complaint fails the test. */
CLI_PRINTF(2) int ip_try(struct script *s, const char *format, ...);
#define IP(s, ...) assert_int_equal(ip_try(s, __VA_ARGS__), 0)

/* All that the router holds, as text to be freed. */
char *fixture_dump(struct script *s);

/* Add or change the link "v@ifindex", which is up. */
void add_link(struct fib_router *router, uint32_t ifindex);

/* The same, with a configuration. Return: as fib_router_configure_link(). */
int configure_link(struct fib_router *router, uint32_t ifindex, struct fib_link_config config);

/* A router with "lo" alone. @opts.size is filled in. */
struct fib_router *bare_router(struct fib_router_opts opts);

/* The @n-th host of 100.0.0.0/8 or of 2001:db8::/96. */
struct fib_prefix nth_host(uint8_t family, uint32_t n);

struct fib_flow flow_to(const char *dst);
struct fib_decision decide(const struct fib_router *router, const char *dst);
bool same_decision(const struct fib_decision *a, const struct fib_decision *b);
struct fib_router_stats stats_of(const struct fib_router *router);

#endif
