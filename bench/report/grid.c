/* SPDX-License-Identifier: MIT */
/* Finding a sheet's lines and columns, and writing figures for people. */
#include "report/grid.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void add_line(struct grid *grid, const struct row *row)
{
	size_t place = grid->line_count;

	for (size_t i = 0; i < grid->line_count; i++) {
		if (strcmp(grid->lines[i]->label, row->label) != 0)
			continue;
		if (grid->lines[i]->x == row->x)
			return;
		place = i + 1;
	}
	for (size_t i = grid->line_count++; i > place; i--)
		grid->lines[i] = grid->lines[i - 1];
	grid->lines[place] = row;
}

static void add_column(struct grid *grid, const struct row *row)
{
	for (size_t i = 0; i < grid->column_count; i++)
		if (!strcmp(grid->columns[i]->series, row->series))
			return;
	grid->columns[grid->column_count++] = row;
}

struct grid grid_of(const struct sheet *sheet)
{
	struct grid grid = {
		.lines = cli_need(calloc(sheet->row_count + 1, sizeof(struct row *))),
		.columns = cli_need(calloc(sheet->row_count + 1, sizeof(struct row *))),
	};

	for (size_t i = 0; i < sheet->row_count; i++) {
		add_line(&grid, &sheet->rows[i]);
		if (sheet->rows[i].unit != UNIT_RATIO)
			add_column(&grid, &sheet->rows[i]);
	}
	for (size_t i = 0; i < sheet->row_count; i++)
		add_column(&grid, &sheet->rows[i]);
	return grid;
}

void grid_free(struct grid *grid)
{
	free(grid->lines);
	free(grid->columns);
}

/* Three significant digits, in the largest multiple of @unit that fits. */
static void format_value(char text[CELL_SIZE], double value, enum unit unit, bool terse)
{
	static const struct {
		double step;
		const char *suffixes[5];
	} scales[UNITS] = {
		[UNIT_NS] = {1000, {" ns", " µs", " ms", " s"}},
		[UNIT_BYTES] = {1024, {" B", " KiB", " MiB", " GiB"}},
		[UNIT_COUNT] = {1, {""}},
		[UNIT_RATE] = {1000, {"/s", " k/s", " M/s", " G/s"}},
		[UNIT_RATIO] = {1, {"x"}},
	};
	const char *const *suffix = scales[unit].suffixes;

	for (; fabs(value) >= scales[unit].step && suffix[1]; suffix++)
		value /= scales[unit].step;
	if (terse || (unit == UNIT_COUNT && value == floor(value)))
		snprintf(text, CELL_SIZE, "%.10g%s", value, *suffix);
	else
		snprintf(text, CELL_SIZE, "%.*f%s", (fabs(value) < 100) + (fabs(value) < 10), value,
			 *suffix);
}

void format_round(char text[CELL_SIZE], double value, enum unit unit)
{
	format_value(text, value, unit, true);
}

struct cell cell_of(const struct row *row, bool with_target)
{
	struct cell cell = {"", "", ""};
	char limit[CELL_SIZE];

	if (!row)
		return cell;
	if (row_is_noise(row))
		return (struct cell){"noise", "", ""};
	format_value(cell.value, row->figure.value, row->unit, false);
	if (row->figure.mad > 0 && row->figure.value != 0)
		snprintf(cell.spread, CELL_SIZE, "±%.0f%%",
			 fmin(999, 100 * row->figure.mad / fabs(row->figure.value)));
	if (!with_target || row->target.bound == BOUND_NONE)
		return cell;
	format_round(limit, row->target.limit, row->unit);
	snprintf(cell.target, CELL_SIZE, "%s%.24s %s",
		 row->target.bound == BOUND_AT_LEAST ? "≥" : "≤", limit,
		 row_meets_target(row) ? "ok" : "MISSED");
	return cell;
}
