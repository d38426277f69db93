/* SPDX-License-Identifier: MIT */
/* Which of an experiment's many charts answer the question of its study. */
#include "report/studies.h"

#include <string.h>

/* The same tree with and without the lock, and the kernel of today. */
static const char *const lock_series[] = {"radix", "radix+rwlock", "linux", NULL};

const struct study studies[STUDIES] = {
	{
		"size",
		"Does a lookup slow down as the table grows?",
		"Vincent Bernat measured Linux in 2017. IPv4 took 50 ns at depth 6 with 500,000 "
		"routes, and IPv6 450 ns at depth 40 with 40,000.",
		.input = "an even sample",
		.answers = {{"time", "time per lookup", {.is_linear = false}},
			    {"depth", "maximum depth", {.is_linear = true}}},
	},
	{
		"threads",
		"Do readers slow one another down?",
		"Michal Kubeček measured Linux 4.4. Behind a reader-writer lock, a lookup went "
		"from 1,402 ns on one thread to 23,185 ns on 24. Under RCU it stayed near 190 ns. "
		"Here radix is under RCU.",
		.input = ", 1000 routes",
		.series = "radix+rwlock",
		.answers = {{"time", "single, time per lookup", {lock_series, .is_linear = true}}},
	},
	{
		"addresses",
		"What do many local addresses cost?",
		"Jesper Dangaard Brouer measured Linux in 2026. Its 256 fixed buckets lost 26% at "
		"5,000 addresses. Here libfib's table is the resizable one.",
		.input = "",
		.answers = {{"hit", "time per hit", {.is_linear = true}},
			    {"miss", "time per miss", {.is_linear = true}}},
	},
};

static const struct row *find_curve(const struct sheet *sheet, const char *label,
				    const char *series)
{
	for (const struct row *row = sheet->rows; row < sheet->rows + sheet->row_count; row++)
		if (!strcmp(row->label, label) && (!series || !strcmp(row->series, series)))
			return row;
	return NULL;
}

struct chart_choice study_chart(const struct report *report, const struct study *study,
				const struct answer *answer, const char *family)
{
	struct chart_choice choice = {.look = answer->look};

	for (const struct sheet *sheet = report->sheets; sheet; sheet = sheet->next) {
		if (strcmp(sheet->experiment, study->experiment) != 0 || !*sheet->axis ||
		    strncmp(sheet->input, family, strlen(family)) != 0)
			continue;

		const struct row *first = find_curve(sheet, answer->label, study->series);

		if (first && (!choice.sheet || (strstr(sheet->input, study->input) &&
						!strstr(choice.sheet->input, study->input)))) {
			choice.sheet = sheet;
			choice.first = first;
		}
	}
	return choice;
}
