/* SPDX-License-Identifier: MIT */
/* A report as CSV (RFC 4180), one row a line. */
#include "report/formats.h"

#include <string.h>

static void write_text(FILE *out, const char *text)
{
	fputc('"', out);
	/* A spreadsheet would run it as a formula. */
	if (*text && strchr("=+-@", *text))
		fputc('\'', out);
	for (; *text; text++) {
		if (*text == '"')
			fputc('"', out);
		fputc(*text, out);
	}
	fputs("\",", out);
}

static void write_number_if(FILE *out, bool present, double number)
{
	if (present)
		fprintf(out, "%.10g", number);
	fputc(',', out);
}

static void write_row(FILE *out, const struct sheet *sheet, const struct row *row)
{
	write_text(out, sheet->experiment);
	write_text(out, sheet->title);
	write_text(out, sheet->input);
	write_text(out, row->label);
	write_text(out, sheet->axis);
	write_number_if(out, *sheet->axis, row->x);
	write_text(out, row->series);
	write_text(out, unit_name(row->unit));
	fprintf(out, "%.10g,%.4g,", row->figure.value, row->figure.mad);
	write_number_if(out, row->target.bound == BOUND_AT_LEAST, row->target.limit);
	write_number_if(out, row->target.bound == BOUND_AT_MOST, row->target.limit);
	if (row->target.bound != BOUND_NONE)
		fputs(row_meets_target(row) ? "true" : "false", out);
	fputc('\n', out);
}

void csv_write(FILE *out, const struct report *report)
{
	fputs("experiment,title,input,label,axis,x,series,unit,value,mad,at_least,at_most,met\n",
	      out);
	for (const struct sheet *sheet = report->sheets; sheet; sheet = sheet->next)
		for (size_t i = 0; i < sheet->row_count; i++)
			write_row(out, sheet, &sheet->rows[i]);
}
