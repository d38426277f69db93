/* SPDX-License-Identifier: MIT */
/* Two saved runs side by side, as a report of its own. */
#include "report/formats.h"

#include <string.h>

static bool same_subject(const struct sheet *a, const struct sheet *b)
{
	return !strcmp(a->experiment, b->experiment) && !strcmp(a->title, b->title) &&
	       !strcmp(a->input, b->input);
}

/* The deviation of a ratio is taken as the sum of the relative deviations of its terms. */
static struct figure ratio_of(struct figure over, struct figure under)
{
	double value = over.value / under.value;

	return (struct figure){value, value * (over.mad / over.value + under.mad / under.value)};
}

static size_t compare_sheets(struct report *out, const struct sheet *old, const struct sheet *new)
{
	struct sheet *sheet = NULL;
	size_t shared = 0;

	for (const struct row *row = new->rows; row < new->rows + new->row_count; row++) {
		const struct row *before = sheet_find(old, row, row->series);

		if (!before || before->unit != row->unit)
			continue;
		if (!shared++)
			sheet = report_sheet(out, new->experiment, new->title, new->input,
					     new->axis);
		sheet_label(sheet, "%s: %s", row->label, row->series);
		sheet_at(sheet, row->x);
		sheet_put(sheet, "old", row->unit, before->figure, NO_TARGET);
		sheet_put(sheet, "new", row->unit, row->figure, row->target);
		if (before->figure.value > 0 && row->figure.value > 0)
			sheet_put_ratio(sheet, "new", "old", ratio_of(row->figure, before->figure),
					NO_TARGET);
	}
	return shared;
}

static size_t count_rows(const struct report *report)
{
	size_t rows = 0;

	for (const struct sheet *sheet = report->sheets; sheet; sheet = sheet->next)
		rows += sheet->row_count;
	return rows;
}

static void merge_facts(struct report *out, const struct report *old, const struct report *new)
{
	for (const struct fact *fact = new->facts; fact < new->facts + new->fact_count; fact++) {
		const char *was = fact->text;

		for (size_t i = 0; i < old->fact_count; i++)
			if (!strcmp(old->facts[i].name, fact->name))
				was = old->facts[i].text;
		if (strcmp(was, fact->text) != 0)
			report_fact(out, fact->name, "%s (old: %s)", fact->text, was);
		else
			report_fact(out, fact->name, "%s", fact->text);
	}
}

void report_compare(struct report *out, const char *old_path, const char *new_path)
{
	struct report old = {0}, new = {0};
	size_t shared = 0;

	json_read(&old, old_path);
	json_read(&new, new_path);
	for (const struct sheet *sheet = new.sheets; sheet; sheet = sheet->next) {
		const struct sheet *before = old.sheets;

		while (before && !same_subject(before, sheet))
			before = before->next;
		shared += before ? compare_sheets(out, before, sheet) : 0;
	}
	if (!shared)
		cli_die("%s and %s share no experiment on the same input", old_path, new_path);
	report_fact(out, "old", "%s, %zu figures", old_path, count_rows(&old));
	report_fact(out, "new", "%s, %zu figures", new_path, count_rows(&new));
	report_fact(out, "shared", "%zu figures", shared);
	merge_facts(out, &old, &new);
	report_free(&old);
	report_free(&new);
}
