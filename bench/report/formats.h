/* SPDX-License-Identifier: MIT */
/* The forms that a report takes. Each call dies with the cause if it cannot finish. */
#ifndef BENCH_FORMATS_H
#define BENCH_FORMATS_H

#include "report/report.h"

#include <stdio.h>

/* In three parts, so that each sheet can be shown as soon as it is complete. */
void table_write_facts(FILE *out, const struct report *report);
void table_write_sheet(FILE *out, const struct sheet *sheet, bool with_targets);
void table_write_targets_met(FILE *out, const struct report *report);

void csv_write(FILE *out, const struct report *report);

void json_write(FILE *out, const struct report *report);
void json_read(struct report *report, const char *path);

/* Check that gnuplot runs and make @folder, so that a long run does not end in vain. */
void page_prepare(const char *folder);

/* Write index.html and its charts into @folder. */
void page_write(const char *folder, const struct report *report, bool with_targets);

/* Fill @out with the rows that two saved runs share, side by side. */
void report_compare(struct report *out, const char *old_path, const char *new_path);

#endif
