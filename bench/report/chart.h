/* SPDX-License-Identifier: MIT */
/* Charts as gnuplot scripts, which write SVG to standard output. */
#ifndef BENCH_CHART_H
#define BENCH_CHART_H

#include "report/report.h"

#include <stdio.h>

#define COLOUR_LIBFIB "#0072b2"
#define COLOUR_DPDK   "#d55e00"

/* All zero for every series, on a log axis. */
struct chart_look {
	const char *const *series; /* ends with NULL */
	bool is_linear;		   /* from zero; for curves of times or counts */
};

/* The chart that the row @first is in. */
struct chart_choice {
	const struct sheet *sheet;
	const struct row *first;
	struct chart_look look;
};

/*
 * A chart shows rows of one unit. In a sheet with an axis they also share a label, and each series
 * is a curve. In any other each label is a group of points, with one for each series.
 */
bool chart_shares(const struct sheet *sheet, const struct row *a, const struct row *b);

/* Return: false, with nothing written, if it would show too little. */
bool chart_write_script(FILE *out, const struct chart_choice *choice);

#endif
