/* SPDX-License-Identifier: MIT */
/* A report as aligned text. */
#include "report/formats.h"
#include "report/grid.h"
#include "report/pen.h"

#include <stdlib.h>

struct widths {
	int value, spread, target;
};

static void write_cell(struct pen *pen, const struct widths *widths, const char *value,
		       const char *spread, const char *target)
{
	write_right(pen, value, widths->value + 2);
	write_right(pen, spread, widths->spread + (widths->spread > 0));
	pen->owed += widths->target > 0;
	write_left(pen, target, widths->target);
}

static struct widths column_widths(const struct sheet *sheet, const struct grid *grid,
				   const char *series, bool with_targets)
{
	struct widths widths = {text_width(series), 0, 0};

	for (size_t i = 0; i < grid->line_count; i++) {
		struct cell cell = cell_of(sheet_find(sheet, grid->lines[i], series), with_targets);

		widen(&widths.value, text_width(cell.value));
		widen(&widths.spread, text_width(cell.spread));
		widen(&widths.target, text_width(cell.target));
	}
	return widths;
}

static void write_grid(FILE *out, const struct sheet *sheet, const struct grid *grid,
		       bool with_targets)
{
	struct widths *widths = cli_need(calloc(grid->column_count, sizeof(*widths)));
	int label_width = 0, x_width = *sheet->axis ? 9 : 0;
	struct pen pen = {out, 2};

	for (size_t i = 0; i < grid->line_count; i++)
		widen(&label_width, text_width(grid->lines[i]->label));
	widen(&x_width, text_width(sheet->axis));
	write_right(&pen, sheet->axis, label_width + x_width);
	for (size_t c = 0; c < grid->column_count; c++) {
		widths[c] = column_widths(sheet, grid, grid->columns[c]->series, with_targets);
		write_cell(&pen, &widths[c], grid->columns[c]->series, "", "");
	}
	for (size_t i = 0; i < grid->line_count; i++) {
		const struct row *line = grid->lines[i];
		char x[CELL_SIZE] = "";

		if (*sheet->axis)
			snprintf(x, sizeof(x), "%.8g", line->x);
		fputc('\n', out);
		pen.owed = 2;
		write_left(&pen, line->label, label_width);
		write_right(&pen, x, x_width);
		for (size_t c = 0; c < grid->column_count; c++) {
			struct cell cell = cell_of(
				sheet_find(sheet, line, grid->columns[c]->series), with_targets);

			write_cell(&pen, &widths[c], cell.value, cell.spread, cell.target);
		}
	}
	fputc('\n', out);
	free(widths);
}

void table_write_facts(FILE *out, const struct report *report)
{
	for (size_t i = 0; i < report->fact_count; i++)
		fprintf(out, "%-8s %s\n", report->facts[i].name, report->facts[i].text);
}

void table_write_sheet(FILE *out, const struct sheet *sheet, bool with_targets)
{
	if (!sheet->row_count && !sheet->note_count)
		return;

	struct grid grid = grid_of(sheet);

	fprintf(out, "\n%s: %s\n", sheet->title, sheet->input);
	if (grid.column_count)
		write_grid(out, sheet, &grid, with_targets);
	for (size_t i = 0; i < sheet->note_count; i++)
		fprintf(out, "  * %s\n", sheet->notes[i]);
	grid_free(&grid);
}

void table_write_targets_met(FILE *out, const struct report *report)
{
	size_t targets = 0, met = 0;

	for (const struct sheet *sheet = report->sheets; sheet; sheet = sheet->next) {
		for (size_t i = 0; i < sheet->row_count; i++) {
			if (sheet->rows[i].target.bound == BOUND_NONE ||
			    row_is_noise(&sheet->rows[i]))
				continue;
			targets++;
			met += row_meets_target(&sheet->rows[i]);
		}
	}
	if (targets)
		fprintf(out, "\n%zu of %zu targets met.\n", met, targets);
}
