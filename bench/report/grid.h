/* SPDX-License-Identifier: MIT */
/* A sheet laid out in lines and columns of text, for the terminal and for HTML alike. */
#ifndef BENCH_GRID_H
#define BENCH_GRID_H

#include "report/report.h"

#define CELL_SIZE 48

/* Each line and column is known by the first row in it. */
struct grid {
	const struct row **lines; /* those of one label stand together */
	size_t line_count;
	const struct row **columns; /* series that hold only ratios come last */
	size_t column_count;
};

struct cell {
	char value[CELL_SIZE];	/* "2.41 ns", or "noise" */
	char spread[CELL_SIZE]; /* "±3%", or "" */
	char target[CELL_SIZE]; /* "≥2x ok", "≥2x MISSED", or "" */
};

struct grid grid_of(const struct sheet *sheet);
void grid_free(struct grid *grid);

/* A round number, such as a target, without trailing zeros: "1.5 µs". */
void format_round(char text[CELL_SIZE], double value, enum unit unit);

/* A NULL @row gives an empty cell. */
struct cell cell_of(const struct row *row, bool with_target);

#endif
