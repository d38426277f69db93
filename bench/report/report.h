/* SPDX-License-Identifier: MIT */
/*
 * The one data model of results. A report holds facts about the run, and sheets. A sheet is one
 * experiment on one input, and holds rows and notes. A row is one figure:
 *
 *   label ("batch of 64, hot") [at x (10,000 routes)] for series ("flat") = value, MAD, unit,
 * target
 *
 * A table has a line for each label and x, and a column for each series. A chart has a curve or a
 * colour for each series. Every text is valid UTF-8 without control characters.
 */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "common/cli.h"
#include "measure/samples.h"

enum unit { UNIT_NS, UNIT_BYTES, UNIT_COUNT, UNIT_RATE, UNIT_RATIO, UNITS };

enum bound { BOUND_NONE, BOUND_AT_LEAST, BOUND_AT_MOST };

struct target {
	enum bound bound;
	double limit;
};

struct row {
	char *label, *series;
	double x; /* only in a sheet that has an axis */
	enum unit unit;
	struct figure figure;
	struct target target;
};

struct sheet {
	struct sheet *next;
	char *experiment, *title, *input;
	char *axis; /* what x counts, or "" */
	struct row *rows;
	size_t row_count;
	char **notes;
	size_t note_count;
	char *label; /* of the rows to come */
	double x;
};

struct fact {
	char *name, *text;
};

struct report {
	struct fact *facts;
	size_t fact_count;
	struct sheet *sheets, *last;
};

#define NO_TARGET ((struct target){BOUND_NONE, 0})

static inline struct target at_least(double limit)
{
	return (struct target){BOUND_AT_LEAST, limit};
}

static inline struct target at_most(double limit)
{
	return (struct target){BOUND_AT_MOST, limit};
}

static inline struct target target_if(bool applies, struct target target)
{
	return applies ? target : NO_TARGET;
}

CLI_PRINTF(3) void report_fact(struct report *report, const char *name, const char *format, ...);
struct sheet *report_sheet(struct report *report, const char *experiment, const char *title,
			   const char *input, const char *axis);
void report_free(struct report *report);

/* Set the label and the x of the rows to come. */
CLI_PRINTF(2) void sheet_label(struct sheet *sheet, const char *format, ...);
void sheet_at(struct sheet *sheet, double x);

/* Add a row, unless @figure has no value. */
void sheet_put(struct sheet *sheet, const char *series, enum unit unit, struct figure figure,
	       struct target target);

/* Add the ratio of two series, as the series "@over/@under". */
void sheet_put_ratio(struct sheet *sheet, const char *over, const char *under, struct figure figure,
		     struct target target);

/* Add a note, unless the sheet has it. */
CLI_PRINTF(2) void sheet_note(struct sheet *sheet, const char *format, ...);

/* The row of @series on the line of @line, or NULL. */
const struct row *sheet_find(const struct sheet *sheet, const struct row *line, const char *series);

bool row_meets_target(const struct row *row);

/* Whether @row is a ratio whose rounds differ so much that it says nothing. */
bool row_is_noise(const struct row *row);

/* "ns", "bytes", "count", "per second" or "ratio". */
const char *unit_name(enum unit unit);

#endif
