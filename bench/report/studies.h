/* SPDX-License-Identifier: MIT */
/* The published studies that experiments repeat, and the charts that answer their questions. */
#ifndef BENCH_STUDIES_H
#define BENCH_STUDIES_H

#include "report/chart.h"

#define STUDIES		  3
#define ANSWERS_PER_STUDY 2

struct answer {
	const char *name; /* part of the chart's file name; NULL for none */
	const char *label;
	struct chart_look look;
};

struct study {
	const char *experiment, *question, *finding;
	const char *input;  /* sheets whose input holds this are preferred */
	const char *series; /* a chart without this one would not answer */
	struct answer answers[ANSWERS_PER_STUDY];
};

extern const struct study studies[STUDIES];

/* The chart for @family, "IPv4" or "IPv6". Its sheet is NULL if @report has none. */
struct chart_choice study_chart(const struct report *report, const struct study *study,
				const struct answer *answer, const char *family);

#endif
