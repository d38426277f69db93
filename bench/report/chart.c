/* SPDX-License-Identifier: MIT */
/* Writing gnuplot scripts. Text goes in only through write_string(). */
#include "report/chart.h"

#include "report/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The rows of one chart, as a sheet of their own. */
struct chart {
	struct sheet sheet;
	struct grid grid;
	enum unit unit;
	double lowest, highest;
};

/* Between single quotes gnuplot expands nothing: no escape, macro or backquoted command. */
static void write_string(FILE *out, const char *before, const char *text, const char *after)
{
	fprintf(out, "%s'", before);
	/* A typographic apostrophe, since gnuplot misreads a doubled quote in some places. */
	for (; *text; text++)
		if (*text == '\'')
			fputs("’", out);
		else
			fputc(*text, out);
	fprintf(out, "'%s", after);
}

/* A contender looks the same in every chart. The colours suit colour-blind readers (Okabe-Ito). */
static void write_style(FILE *out, const char *series, size_t column)
{
	static const char *const regulars[] = {"flat", "lpc", "radix", "dpdk", "linux"};
	static const char *const colours[] = {"#0072b2", "#009e73", "#e69f00", "#d55e00",
					      "#000000", "#cc79a7", "#56b4e9", "#999999"};
	static const int points[] = {7, 9, 11, 5, 13, 6, 4, 8};
	size_t style = (column + 5) % 8;

	for (size_t i = 0; i < sizeof(regulars) / sizeof(*regulars); i++)
		if (!strcmp(series, regulars[i]))
			style = i;
	fprintf(out, " linecolor rgb '%s' pointtype %d pointsize 0.6 linewidth 1.5", colours[style],
		points[style]);
}

static void write_value_axis(FILE *out, const struct chart *chart, char axis)
{
	static const char *const labels[UNITS] = {"time", "bytes", "", "per second", "ratio"};
	static const char *const formats[UNITS] = {"%.3s %cs", "%.3s %cB", "%.3s%c", "%.3s %c",
						   "%h"};
	bool narrow = chart->highest < 8 * chart->lowest;

	fprintf(out, "set %clabel '%s'\n", axis, labels[chart->unit]);
	/* Within less than a decade a log axis would have one number on it, or none. */
	if (narrow)
		fprintf(out, "set %crange [0:%g]\n", axis, 1.15 * chart->highest);
	else
		fprintf(out, "set logscale %c\nset %crange [%g:%g]\n", axis, axis,
			chart->lowest / 1.5, 1.5 * chart->highest);
	fprintf(out, "set format %c '%s'\n", axis, formats[chart->unit]);
}

/* In seconds, so that gnuplot's own prefixes apply. */
static double plotted(const struct chart *chart, double value)
{
	return chart->unit == UNIT_NS ? value / 1e9 : value;
}

/* Each point is: place, value, and the two ends of its bar. */
static void write_data(FILE *out, const struct chart *chart, size_t column)
{
	const struct grid *grid = &chart->grid;
	double nudge = 0.7 * (((double)column + 0.5) / (double)grid->column_count - 0.5);

	fprintf(out, "$series%zu << END\n", column);
	for (size_t i = 0; i < grid->line_count; i++) {
		const struct row *row =
			sheet_find(&chart->sheet, grid->lines[i], grid->columns[column]->series);

		if (!row)
			continue;

		double value = plotted(chart, row->figure.value);
		double mad = plotted(chart, row->figure.mad);

		fprintf(out, "%g %g %g %g\n", *chart->sheet.axis ? row->x : (double)i + nudge,
			value, fmax(value - mad, chart->lowest / 1.5), value + mad);
	}
	fputs("END\n", out);
}

static void write_curve_frame(FILE *out, const struct chart *chart)
{
	double least = INFINITY, most = 0;

	for (size_t i = 0; i < chart->grid.line_count; i++) {
		least = fmin(least, chart->grid.lines[i]->x);
		most = fmax(most, chart->grid.lines[i]->x);
	}
	write_string(out, "set title ", chart->sheet.rows->label, "\n");
	write_string(out, "set xlabel ", chart->sheet.axis, "\n");
	if (least > 0 && most > 16 * least)
		fprintf(out, "set logscale x\nset xrange [%g:%g]\n", least / 1.3, most * 1.3);
	else
		fprintf(out, "set xrange [%g:%g]\n%s", least - (most - least) / 10 - 0.1,
			most + (most - least) / 10 + 0.1, most - least < 16 ? "set xtics 1\n" : "");
	fputs("set format x '%.0s%c'\nset grid xtics ytics\n", out);
	write_value_axis(out, chart, 'y');
}

static void write_group_frame(FILE *out, const struct chart *chart)
{
	size_t lines = chart->grid.line_count;

	fprintf(out, "set yrange [%g:-0.5]\nset grid xtics\nset ytics scale 0 (",
		(double)lines - 0.5);
	for (size_t i = 0; i < lines; i++) {
		write_string(out, i ? ", " : "", chart->grid.lines[i]->label, "");
		fprintf(out, " %zu", i);
	}
	fputs(")\n", out);
	for (size_t i = 1; i < lines; i += 2)
		fprintf(out,
			"set object rectangle from graph 0, first %g to graph 1, first %g behind "
			"fillcolor rgb '#f0f0f0' fillstyle solid noborder\n",
			(double)i - 0.5, (double)i + 0.5);
	write_value_axis(out, chart, 'x');
}

static void write_chart(FILE *out, const struct chart *chart)
{
	const struct grid *grid = &chart->grid;
	bool curves = *chart->sheet.axis;

	fprintf(out,
		"set encoding utf8\n"
		"set terminal svg size %d,%zu noenhanced font 'sans-serif,12' background 'white'\n"
		"set key below center horizontal samplen 1\nset tics nomirror\n"
		"set errorbars 0.5\n",
		curves ? 520 : 780, curves ? 380 : 130 + 24 * grid->line_count);
	if (curves)
		write_curve_frame(out, chart);
	else
		write_group_frame(out, chart);
	for (size_t c = 0; c < grid->column_count; c++)
		write_data(out, chart, c);
	for (size_t c = 0; c < grid->column_count; c++) {
		fprintf(out, "%s $series%zu using %s", c ? "," : "plot", c,
			curves ? "1:2:3:4 with yerrorlines" : "2:1:3:4 with xerrorbars");
		write_style(out, grid->columns[c]->series, c);
		write_string(out, " title ", grid->columns[c]->series, "");
	}
	fputc('\n', out);
}

bool chart_shares(const struct sheet *sheet, const struct row *a, const struct row *b)
{
	return a->unit == b->unit && (!*sheet->axis || !strcmp(a->label, b->label));
}

bool chart_write_script(FILE *out, const struct sheet *sheet, const struct row *first)
{
	struct chart chart = {*sheet, .unit = first->unit, .lowest = INFINITY};

	chart.sheet.rows = cli_need(calloc(sheet->row_count, sizeof(struct row)));
	chart.sheet.row_count = 0;
	for (const struct row *row = sheet->rows; row < sheet->rows + sheet->row_count; row++) {
		/* A log axis has no place for the others. */
		if (!chart_shares(sheet, first, row) || row->figure.value <= 0)
			continue;
		chart.sheet.rows[chart.sheet.row_count++] = *row;
		chart.lowest = fmin(chart.lowest, plotted(&chart, row->figure.value));
		chart.highest =
			fmax(chart.highest, plotted(&chart, row->figure.value + row->figure.mad));
	}
	chart.grid = grid_of(&chart.sheet);

	bool worthwhile = (*sheet->axis ? chart.grid.line_count : chart.sheet.row_count) > 1;

	if (worthwhile)
		write_chart(out, &chart);
	grid_free(&chart.grid);
	free(chart.sheet.rows);
	return worthwhile;
}
