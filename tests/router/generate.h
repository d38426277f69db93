/* SPDX-License-Identifier: MIT */
/*
 * Random commands for a router with the links of cases/setup.txt. They draw on few prefixes, links
 * and ids, so that they often meet, and they keep clear of docs/linux-differences.md.
 */
#ifndef ROUTER_GENERATE_H
#define ROUTER_GENERATE_H

#include "fibctl/batch/script.h"
#include "support/random.h"

struct command {
	char text[400];
	uint8_t family; /* to run it with; 0 for a group */
};

/* What commands use beyond plain routes, rules, next hops and links. Not every kernel has all. */
enum feature {
	WITH_VRFS = 1, /* "red" and "blue", of tables 10 and 20, which no rule names */
	WITH_MPLS = 2,
	WITH_TUNNELS = 4,
	WITH_RESILIENT = 8,
	WITH_SETTINGS = 16, /* sysctl lines, MTUs, groups of links and changes of addresses */
	WITH_ALL = 31,
};

/* Whether it takes several calls, so that it can fail and yet do some of its work. */
bool is_compound(const struct command *command);

/* Return: as script_run(); a complaint fails the test. */
int run_command(struct script *s, const struct command *command);

#define CHECKED_FLOWS 128

/* All that a router lists, and its decisions for a fixed set of random flows. */
struct answers {
	char *listing;
	struct fib_decision decisions[CHECKED_FLOWS];
};

void answers_take(struct script *s, struct answers *answers);

/* Free @before. After an @error, fail unless the answers are still the same. */
void answers_check(struct script *s, struct answers *before, int error);

/* As run_command(), and a command that fails must change no answer. */
int run_checked(struct script *s, const struct command *command);

/* A change to a route, a rule, a next hop, an address or a link. */
struct command random_change(struct rng *rng, uint8_t family);
struct command random_change_with(struct rng *rng, uint8_t family, unsigned int features);

struct command random_listing(struct rng *rng, uint8_t family);

/* What follows "route get". */
struct command random_question(struct rng *rng, uint8_t family);
struct command random_question_with(struct rng *rng, uint8_t family, unsigned int features);

struct fib_flow random_flow(struct rng *rng, uint8_t family);

#endif
