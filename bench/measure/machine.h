/* SPDX-License-Identifier: MIT */
/* What the machine says of itself. */
#ifndef BENCH_MACHINE_H
#define BENCH_MACHINE_H

#include <stdbool.h>

#define MACHINE_FIELD_SIZE 128

struct report;

/* Find the line "@name: value" in the file @path. An empty @name takes the first line whole. */
bool machine_field(char value[MACHINE_FIELD_SIZE], const char *path, const char *name);

/* Add the processor, system, clock and build to the facts of @report. */
void machine_describe(struct report *report);

#endif
