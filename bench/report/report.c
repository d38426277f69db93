/* SPDX-License-Identifier: MIT */
/* Building a report. All text comes in through clean_text(). */
#include "report/report.h"

#include <jansson.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A file name may hold any bytes, and neither JSON nor a terminal takes them all. */
static char *clean_text(const char *text)
{
	char *copy = cli_need(strdup(text));
	json_t *utf8 = json_string(text);

	for (char *c = copy; *c; c++)
		if ((unsigned char)*c < ' ' || *c == 0x7f || (!utf8 && (unsigned char)*c > 0x7f))
			*c = '?';
	json_decref(utf8);
	return copy;
}

__attribute__((format(printf, 1, 0))) static char *format_text(const char *format, va_list args)
{
	char *raw, *text;

	if (vasprintf(&raw, format, args) < 0)
		cli_die("out of memory");
	text = clean_text(raw);
	free(raw);
	return text;
}

/* Make room for one more item. The capacity is the next power of two, so it needs no field. */
static void *grow(void *items, size_t count, size_t size)
{
	if (count & (count - 1))
		return items;
	return cli_need(reallocarray(items, count ? 2 * count : 1, size));
}

void report_fact(struct report *report, const char *name, const char *format, ...)
{
	va_list args;

	report->facts = grow(report->facts, report->fact_count, sizeof(*report->facts));
	va_start(args, format);
	report->facts[report->fact_count++] =
		(struct fact){clean_text(name), format_text(format, args)};
	va_end(args);
}

struct sheet *report_sheet(struct report *report, const char *experiment, const char *title,
			   const char *input, const char *axis)
{
	struct sheet *sheet = cli_need(calloc(1, sizeof(*sheet)));

	sheet->experiment = clean_text(experiment);
	sheet->title = clean_text(title);
	sheet->input = clean_text(input);
	sheet->axis = clean_text(axis);
	*(report->last ? &report->last->next : &report->sheets) = sheet;
	report->last = sheet;
	return sheet;
}

static void sheet_free(struct sheet *sheet)
{
	for (size_t i = 0; i < sheet->row_count; i++) {
		free(sheet->rows[i].label);
		free(sheet->rows[i].series);
	}
	for (size_t i = 0; i < sheet->note_count; i++)
		free(sheet->notes[i]);
	free(sheet->rows);
	free(sheet->notes);
	free(sheet->experiment);
	free(sheet->title);
	free(sheet->input);
	free(sheet->axis);
	free(sheet->label);
	free(sheet);
}

void report_free(struct report *report)
{
	for (struct sheet *sheet = report->sheets, *next; sheet; sheet = next) {
		next = sheet->next;
		sheet_free(sheet);
	}
	for (size_t i = 0; i < report->fact_count; i++) {
		free(report->facts[i].name);
		free(report->facts[i].text);
	}
	free(report->facts);
	*report = (struct report){0};
}

void sheet_label(struct sheet *sheet, const char *format, ...)
{
	va_list args;

	free(sheet->label);
	va_start(args, format);
	sheet->label = format_text(format, args);
	va_end(args);
}

void sheet_at(struct sheet *sheet, double x)
{
	sheet->x = x;
}

void sheet_put(struct sheet *sheet, const char *series, enum unit unit, struct figure figure,
	       struct target target)
{
	if (!isfinite(figure.value))
		return;
	sheet->rows = grow(sheet->rows, sheet->row_count, sizeof(*sheet->rows));
	sheet->rows[sheet->row_count++] = (struct row){
		clean_text(sheet->label), clean_text(series), sheet->x, unit, figure, target,
	};
}

void sheet_put_ratio(struct sheet *sheet, const char *over, const char *under, struct figure figure,
		     struct target target)
{
	char series[128];

	snprintf(series, sizeof(series), "%s/%s", over, under);
	sheet_put(sheet, series, UNIT_RATIO, figure, target);
}

void sheet_note(struct sheet *sheet, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *note = format_text(format, args);
	va_end(args);

	for (size_t i = 0; i < sheet->note_count; i++) {
		if (!strcmp(sheet->notes[i], note)) {
			free(note);
			return;
		}
	}
	sheet->notes = grow(sheet->notes, sheet->note_count, sizeof(*sheet->notes));
	sheet->notes[sheet->note_count++] = note;
}

const struct row *sheet_find(const struct sheet *sheet, const struct row *line, const char *series)
{
	for (size_t i = 0; i < sheet->row_count; i++) {
		const struct row *row = &sheet->rows[i];

		if (row->x == line->x && !strcmp(row->label, line->label) &&
		    !strcmp(row->series, series))
			return row;
	}
	return NULL;
}

bool row_meets_target(const struct row *row)
{
	if (row->target.bound == BOUND_AT_LEAST)
		return row->figure.value >= row->target.limit;
	return row->target.bound == BOUND_NONE || row->figure.value <= row->target.limit;
}

/* With a deviation of half the median, the middle rounds alone are a factor of three apart. */
bool row_is_noise(const struct row *row)
{
	return row->unit == UNIT_RATIO && row->figure.mad > fabs(row->figure.value) / 2;
}

const char *unit_name(enum unit unit)
{
	static const char *const names[UNITS] = {"ns", "bytes", "count", "per second", "ratio"};

	return names[unit];
}
