/* SPDX-License-Identifier: MIT */
/* A report as JSON, and back. */
#include "report/formats.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#define FORMAT_VERSION 1

/* Laying out a sheet takes time that grows with the square of its rows. */
#define MAX_SHEET_ROWS 2000

static json_t *real_if(bool present, double value)
{
	return present ? cli_need(json_real(value)) : NULL;
}

static json_t *pack_row(const struct sheet *sheet, const struct row *row)
{
	enum bound bound = row->target.bound;

	return json_pack("{ss so* ss ss sf sf so* so* so*}", "label", row->label, "x",
			 real_if(*sheet->axis, row->x), "series", row->series, "unit",
			 unit_name(row->unit), "value", row->figure.value, "mad", row->figure.mad,
			 "at_least", real_if(bound == BOUND_AT_LEAST, row->target.limit), "at_most",
			 real_if(bound == BOUND_AT_MOST, row->target.limit), "met",
			 bound == BOUND_NONE ? NULL : json_boolean(row_meets_target(row)));
}

static void append(json_t *array, json_t *item)
{
	if (json_array_append_new(array, item))
		cli_die("out of memory");
}

static json_t *pack_sheet(const struct sheet *sheet)
{
	json_t *rows = json_array(), *notes = json_array();

	for (size_t i = 0; i < sheet->row_count; i++)
		append(rows, pack_row(sheet, &sheet->rows[i]));
	for (size_t i = 0; i < sheet->note_count; i++)
		append(notes, json_string(sheet->notes[i]));
	return json_pack("{ss ss ss ss so so}", "experiment", sheet->experiment, "title",
			 sheet->title, "input", sheet->input, "axis", sheet->axis, "rows", rows,
			 "notes", notes);
}

void json_write(FILE *out, const struct report *report)
{
	json_t *facts = json_object(), *sheets = json_array();

	for (size_t i = 0; i < report->fact_count; i++)
		if (json_object_set_new(facts, report->facts[i].name,
					json_string(report->facts[i].text)))
			cli_die("out of memory");
	for (const struct sheet *sheet = report->sheets; sheet; sheet = sheet->next)
		append(sheets, pack_sheet(sheet));

	json_t *root = cli_need(json_pack("{si so so}", "fibbench", FORMAT_VERSION, "facts", facts,
					  "sheets", sheets));

	json_dumpf(root, out, JSON_INDENT(1) | JSON_REAL_PRECISION(10));
	fputc('\n', out);
	json_decref(root);
}

static void unpack(const char *path, json_t *value, const char *format, ...)
{
	json_error_t error;
	va_list args;

	va_start(args, format);
	if (json_vunpack_ex(value, &error, 0, format, args))
		cli_die("%s: not a run saved by fibbench --json: %s", path, error.text);
	va_end(args);
}

static json_t *need_type(const char *path, json_t *value, json_type type, const char *name)
{
	if (json_typeof(value) != type)
		cli_die("%s: not a run saved by fibbench --json: \"%s\" has the wrong type", path,
			name);
	return value;
}

static enum unit unit_named(const char *path, const char *name)
{
	for (enum unit unit = 0; unit < UNITS; unit++)
		if (!strcmp(name, unit_name(unit)))
			return unit;
	cli_die("%s: unknown unit \"%s\"", path, name);
}

static void unpack_row(struct sheet *sheet, const char *path, json_t *row)
{
	const char *label, *series, *unit;
	double x = 0, least = NAN, most = NAN;
	struct figure figure;

	unpack(path, row, "{ss s?F ss ss sF sF s?F s?F}", "label", &label, "x", &x, "series",
	       &series, "unit", &unit, "value", &figure.value, "mad", &figure.mad, "at_least",
	       &least, "at_most", &most);
	sheet_label(sheet, "%s", label);
	sheet_at(sheet, x);
	sheet_put(sheet, series, unit_named(path, unit), figure,
		  isnan(least) ? target_if(!isnan(most), at_most(most)) : at_least(least));
}

static void unpack_sheet(struct report *report, const char *path, json_t *packed)
{
	const char *experiment, *title, *input, *axis, *note;
	json_t *rows, *notes;

	unpack(path, packed, "{ss ss ss ss so so}", "experiment", &experiment, "title", &title,
	       "input", &input, "axis", &axis, "rows", &rows, "notes", &notes);
	need_type(path, rows, JSON_ARRAY, "rows");
	need_type(path, notes, JSON_ARRAY, "notes");
	if (json_array_size(rows) + json_array_size(notes) > MAX_SHEET_ROWS)
		cli_die("%s: a sheet has more than %d rows and notes", path, MAX_SHEET_ROWS);

	struct sheet *sheet = report_sheet(report, experiment, title, input, axis);

	for (size_t i = 0; i < json_array_size(rows); i++)
		unpack_row(sheet, path, json_array_get(rows, i));
	for (size_t i = 0; i < json_array_size(notes); i++) {
		unpack(path, json_array_get(notes, i), "s", &note);
		sheet_note(sheet, "%s", note);
	}
}

void json_read(struct report *report, const char *path)
{
	json_error_t error;
	json_t *root = json_load_file(path, 0, &error), *facts, *sheets, *value;
	const char *name, *text;
	int version;

	if (!root && error.line < 1)
		cli_die("%s", error.text);
	if (!root)
		cli_die("%s:%d: not a run saved by fibbench --json: %s", path, error.line,
			error.text);
	unpack(path, root, "{si}", "fibbench", &version);
	if (version != FORMAT_VERSION)
		cli_die("%s: saved in format %d, and this fibbench reads %d", path, version,
			FORMAT_VERSION);
	unpack(path, root, "{so so}", "facts", &facts, "sheets", &sheets);
	need_type(path, facts, JSON_OBJECT, "facts");
	need_type(path, sheets, JSON_ARRAY, "sheets");
	json_object_foreach(facts, name, value)
	{
		unpack(path, value, "s", &text);
		report_fact(report, name, "%s", text);
	}
	for (size_t i = 0; i < json_array_size(sheets); i++)
		unpack_sheet(report, path, json_array_get(sheets, i));
	json_decref(root);
}
