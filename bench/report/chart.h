/* SPDX-License-Identifier: MIT */
/* Charts as gnuplot scripts, which write SVG to standard output. */
#ifndef BENCH_CHART_H
#define BENCH_CHART_H

#include "report/report.h"

#include <stdio.h>

/*
 * A chart shows rows of one unit. In a sheet with an axis they also share a label, and each series
 * is a curve. In any other each label is a group of points, with one for each series.
 */
bool chart_shares(const struct sheet *sheet, const struct row *a, const struct row *b);

/* The chart that @first is in. Return: false, with nothing written, if it would show too little. */
bool chart_write_script(FILE *out, const struct sheet *sheet, const struct row *first);

#endif
