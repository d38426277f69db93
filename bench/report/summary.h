/* SPDX-License-Identifier: MIT */
/* The few figures of the default experiments that say how libfib compares with DPDK. */
#ifndef BENCH_SUMMARY_H
#define BENCH_SUMMARY_H

#include "report/grid.h"

#include <stdio.h>

#define SIDE_BY_SIDE 2 /* tables of routes */
#define MEANS_NOTE   "Lookups are per address, and means over random, routed and hot traffic."

enum part { PART_LOOKUPS, PART_LOAD, PART_UPDATES, PART_MEMORY, PARTS };

enum verdict { VERDICT_NONE, VERDICT_NOISE, VERDICT_LEVEL, VERDICT_WIN, VERDICT_LOSS };

/* One figure of libfib's beside DPDK's. */
struct comparison {
	char name[CELL_SIZE];
	const struct row *ours, *theirs; /* @theirs is NULL without DPDK */
	enum verdict verdict;
	double factor;	  /* the larger figure over the smaller */
	bool is_headline; /* one of the few that the picture shows */
};

/* What was measured on one table of routes. */
struct digest {
	const char *input, *family;
	const struct sheet *sheets[PARTS];
	struct comparison *lines;
	size_t line_count;
	size_t cases, losses; /* among all the times in the sheets, which the means may hide */
	struct comparison worst;
};

/* It points into its report. */
struct summary {
	struct digest *digests;
	size_t count;
	char title[160];
	const char *without_dpdk; /* the note that says why it is left out, or NULL */
	bool has_means, is_quick;
};

/* Its count is 0 if @report has none of the default experiments. */
struct summary summary_of(const struct report *report);
void summary_free(struct summary *summary);

/* The line called @name, or NULL. */
const struct comparison *digest_find(const struct digest *digest, const char *name);

/* "3.8x faster", "1.2x larger", "level", "noise", or "" without DPDK. */
void format_verdict(char text[CELL_SIZE], const struct comparison *comparison);

/* Two tables of routes fit one screen of 24 lines and 80 columns. */
void screen_write(FILE *out, const struct summary *summary);

/* The headlines as pairs of bars, in SVG. */
void bars_write(FILE *out, const struct summary *summary);

#endif
