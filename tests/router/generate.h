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

struct command random_listing(struct rng *rng, uint8_t family);

/* What follows "route get". */
struct command random_question(struct rng *rng, uint8_t family);

struct fib_flow random_flow(struct rng *rng, uint8_t family);

#endif
