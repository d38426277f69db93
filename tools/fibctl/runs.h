/* SPDX-License-Identifier: MIT */
/*
 * A table as what it does to each address: runs of neighbouring addresses that get one label.
 * Two tables route alike exactly when their runs are equal. Every call dies on failure.
 */
#ifndef TOOLS_CTL_RUNS_H
#define TOOLS_CTL_RUNS_H

#include "common/range.h"
#include "fibctl/source.h"

#define NO_ROUTE FIB_MISS

/* A run starts after the one before it, or at zero. */
struct run {
	struct point last;
	uint32_t label; /* or NO_ROUTE */
};

/* They cover the whole address space, and no two neighbours have the same label. */
struct runs {
	struct run *of;
	size_t count;
};

/*
 * Load @source. Labels are numbered in @labels, which starts zeroed and holds no routes, so that
 * the runs of several tables can share it. The caller frees each family's runs.of.
 */
void runs_load(struct runs runs[FAMILIES], const struct source *source, struct routefile *labels);

#endif
