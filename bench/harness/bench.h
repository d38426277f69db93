/* SPDX-License-Identifier: MIT */
/* What an experiment is given: the options, a report to fill, and contenders that are set up. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "harness/options.h"

struct bench {
	struct options options;
	struct report report;
	const char *experiment;
	const struct sheet *shown; /* the last sheet that is on the terminal */
};

/* Start a sheet. The one before it must be complete, for it is shown now. @axis may be "". */
struct sheet *bench_sheet(struct bench *bench, const char *title, const char *input,
			  const char *axis);

/* The same, for a sheet without an axis on @workload. */
struct sheet *bench_sheet_on(struct bench *bench, const char *title,
			     const struct workload *workload);

/* The same, for a @workload whose number of next hops is part of its name. */
struct sheet *bench_sheet_with_nexthops(struct bench *bench, const char *title,
					const struct workload *workload, const char *axis);

/* If the output is a table, show the sheets that have not been shown. */
void bench_show(struct bench *bench);

/* @usual, unless the user has set the number of rounds or is in a hurry. */
size_t bench_rounds(const struct bench *bench, size_t usual);

/* The most threads that an experiment should use. */
unsigned int bench_threads(const struct bench *bench);

/* How many next hops the tables that an experiment makes up should have. */
uint32_t bench_nexthops(const struct bench *bench);

/* Millions of addresses, so that no cache holds the answers to them all. */
struct traffic bench_traffic(const struct bench *bench, const struct workload *workload,
			     enum traffic_kind kind);

/* Whether --shape lets a table through. */
bool bench_wants_shape(const struct bench *bench, const char *name);

/* A table of libfib's, not yet created. */
struct contender bench_engine(const struct bench *bench, enum fib_engine engine);

/* The first engine that the user asked for: the one that is compared with the peers. */
enum fib_engine bench_first_engine(const struct bench *bench);

/* An empty contender called @name, on that engine and ready for @workload. */
struct contender bench_table(const struct bench *bench, const char *name,
			     const struct contender_ops *ops, const struct workload *workload);

#define MAX_CONTENDERS 6

/* Who enters beside the first engine. */
enum entrants {
	WITH_ENGINES = 1,
	WITH_RWLOCK = 2,
	WITH_DPDK = 4,
	WITH_LINUX = 8,
};

struct lineup {
	struct contender at[MAX_CONTENDERS]; /* engines first */
	size_t count;
};

/* Give each entrant an empty table. Notes in @sheet say how, or why one is left out. */
void lineup_open(struct lineup *lineup, const struct bench *bench, struct sheet *sheet,
		 const struct workload *workload, unsigned int entrants);
void lineup_close(struct lineup *lineup);

/* Load the routes of @workload into each, or make its changes in each. */
void lineup_load(struct lineup *lineup, const struct workload *workload);
void lineup_update(struct lineup *lineup, const struct workload *workload);

/* The place of the contender called @name, or -1. */
int lineup_find(const struct lineup *lineup, const char *name);

/* Whose answers count: DPDK's, or else those of a second table if there is one. */
const struct contender *lineup_judge(const struct lineup *lineup);

/* Run @heat with each as its contender, at the user's pace, and put their times in @ns. */
void lineup_race(const struct lineup *lineup, const struct bench *bench, struct sheet *sheet,
		 struct heat heat, struct samples *ns);

/* Compare the answers of all on a sample of routed traffic. */
void lineup_check(const struct lineup *lineup, const struct workload *workload);

/* Add a time for each contender. Then add DPDK's over the first's, held to @target if it is flat.
 */
void lineup_put(const struct lineup *lineup, struct sheet *sheet, const struct samples *ns,
		struct target target);

/* Add the bytes that each holds. */
void lineup_put_memory(const struct lineup *lineup, struct sheet *sheet);

#endif
