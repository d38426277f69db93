/* SPDX-License-Identifier: MIT */
/* The tables that the user asked for: one workload for each family of each source. */
#ifndef BENCH_INPUTS_H
#define BENCH_INPUTS_H

#include "harness/options.h"

struct inputs {
	struct workload *at; /* shuffled, with local routes, next hops and changes */
	size_t count;
};

/* Where they came from goes into the facts of @report. Die on a bad file. */
void inputs_read(struct inputs *inputs, const struct options *options, struct report *report);
void inputs_free(struct inputs *inputs);

#endif
