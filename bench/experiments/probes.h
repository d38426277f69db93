/* SPDX-License-Identifier: MIT */
/* The calls of the table API, each wrapped so that it can be timed over and over. */
#ifndef BENCH_PROBES_H
#define BENCH_PROBES_H

#include "contenders/contender.h"

#include <libfib/text.h>

/* A run makes this many calls where it can, so that reading the clock counts for little. */
#define RUN_CALLS 64

/* A table that holds @workload, as it does again after every run of a probe. */
struct subject {
	struct contender *engine;
	const struct workload *workload;
	const struct traffic *traffic;

	/* What the next run works on: routes that are present, and addresses from @address on. */
	struct fib_route routes[RUN_CALLS];
	size_t route_count, next_route, address;

	struct fib_change changes[RUN_CALLS];
	struct fib_table *spares[RUN_CALLS];
	char texts[RUN_CALLS][FIB_TEXT_SIZE];
};

/* Return: the number of calls that it made. */
typedef size_t probe_fn(struct subject *subject);

struct probe {
	const char *name;
	int family; /* or 0 for both */
	probe_fn *before, *run, *after;
};

/* It ends with a probe that has no name. */
extern const struct probe probes[];

/* Move on to other routes and addresses. */
void subject_advance(struct subject *subject);

#endif
