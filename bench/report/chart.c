/* SPDX-License-Identifier: MIT */
/* Writing gnuplot scripts. Text goes in only through write_quoted(). */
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
	bool is_linear;
	double lowest, highest;
};

/*
 * Between single quotes gnuplot expands nothing: no escape, macro or backquoted command. It does
 * take the label of a tic for a format.
 */
static void write_quoted(FILE *out, const char *text, bool is_format)
{
	fputc('\'', out);
	/* A typographic apostrophe, since gnuplot misreads a doubled quote in some places. */
	for (; *text; text++)
		if (*text == '\'')
			fputs("’", out);
		else if (*text == '%' && is_format)
			fputs("%%", out);
		else
			fputc(*text, out);
	fputc('\'', out);
}

static void write_string(FILE *out, const char *before, const char *text, const char *after)
{
	fputs(before, out);
	write_quoted(out, text, false);
	fputs(after, out);
}

/* A contender looks the same in every chart. The colours suit colour-blind readers (Okabe-Ito). */
static const struct style {
	const char *series, *colour;
	int point;
} styles[] = {
	{"", "#cc79a7", 7},	    {"", "#56b4e9", 5},	      {"", "#777777", 9},
	{"flat", COLOUR_LIBFIB, 7}, {"lpc", "#009e73", 9},    {"radix", "#e69f00", 11},
	{"dpdk", COLOUR_DPDK, 5},   {"linux", "#000000", 13}, {"resizable", COLOUR_LIBFIB, 7},
};

#define STYLES (sizeof(styles) / sizeof(*styles))

/* @strangers counts the series so far that have no style of their own. */
static void write_style(FILE *out, const char *series, size_t *strangers)
{
	const struct style *style = styles;

	while (style < styles + STYLES && strcmp(series, style->series) != 0)
		style++;
	if (style == styles + STYLES)
		style = &styles[(*strangers)++ % STYLES];
	fprintf(out, " linecolor rgb '%s' pointtype %d pointsize 0.6 linewidth 1.5", style->colour,
		style->point);
}

/* The next round number above @tic on an axis that spans @factor: about eight fit on it. */
static double next_tic(double tic, double factor, enum unit unit)
{
	if (unit == UNIT_BYTES)
		return tic * (factor > 1 << 14 ? 32 : factor > 1 << 7 ? 4 : 2);

	double decade = pow(10, floor(log10(tic) + 1e-9));
	long digit = lround(tic / decade);

	if (factor > 500 || digit >= (factor > 20 ? 5 : 7))
		return 10 * decade;
	if (factor > 20)
		return (digit < 2 ? 2 : 5) * decade;
	return (double)(digit + (digit < 3 ? 1 : 2)) * decade;
}

/* The numbers on it read as those in the tables do. */
static void write_value_axis(FILE *out, const struct chart *chart, char axis)
{
	double low = chart->lowest / 1.5, high = 1.5 * chart->highest;
	double tic = chart->unit == UNIT_BYTES ? 1 : 1e-3;
	char text[CELL_SIZE];

	fprintf(out, "set logscale %c\nset %crange [%g:%g]\nset %ctics ('' 1e-9", axis, axis, low,
		high, axis);
	while (tic < fmin(high, 1e18)) {
		format_round(text, tic, chart->unit);
		if (tic >= low)
			fprintf(out, ", '%s' %g", text, tic);
		tic = next_tic(tic, high / low, chart->unit);
	}
	fputs(")\n", out);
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

		double value = row->figure.value, mad = row->figure.mad;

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
	write_string(out, "set xlabel ", chart->sheet.axis, "\n");
	if (least > 0 && most > 16 * least)
		fprintf(out, "set logscale x\nset xrange [%g:%g]\n", least / 1.3, most * 1.3);
	else
		fprintf(out, "set xrange [%g:%g]\n%s", least - (most - least) / 10 - 0.1,
			most + (most - least) / 10 + 0.1, most - least < 16 ? "set xtics 1\n" : "");
	fputs("set format x '%.0s%c'\nset grid xtics ytics\n", out);
	if (chart->is_linear)
		fprintf(out, "set yrange [0:%g]\nset format y '%%g%s'\n", 1.1 * chart->highest,
			chart->unit == UNIT_NS ? " ns" : "");
	else
		write_value_axis(out, chart, 'y');
}

static void write_group_frame(FILE *out, const struct chart *chart)
{
	size_t lines = chart->grid.line_count;

	fprintf(out, "set yrange [%g:-0.5]\nset grid xtics\nset ytics scale 0 (",
		(double)lines - 0.5);
	for (size_t i = 0; i < lines; i++) {
		fputs(i ? ", " : "", out);
		write_quoted(out, chart->grid.lines[i]->label, true);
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
	size_t strangers = 0;

	fprintf(out,
		"set encoding utf8\n"
		"set terminal svg size %d,%zu noenhanced font 'sans-serif,12' background 'white'\n"
		"set key outside right top Left reverse samplen 1\nset tics nomirror\n"
		"set errorbars 0.5\n",
		curves ? 640 : 860, curves ? 380 : 130 + 24 * grid->line_count);
	write_string(out, "set title ", curves ? chart->sheet.rows->label : chart->sheet.title, "");
	write_string(out, " . \"\\n\" . ", chart->sheet.input, "\n");
	if (curves)
		write_curve_frame(out, chart);
	else
		write_group_frame(out, chart);
	for (size_t c = 0; c < grid->column_count; c++)
		write_data(out, chart, c);
	for (size_t c = 0; c < grid->column_count; c++) {
		fprintf(out, "%s $series%zu using %s", c ? "," : "plot", c,
			curves ? "1:2:3:4 with yerrorlines" : "2:1:3:4 with xerrorbars");
		write_style(out, grid->columns[c]->series, &strangers);
		write_string(out, " title ", grid->columns[c]->series, "");
	}
	fputc('\n', out);
}

bool chart_shares(const struct sheet *sheet, const struct row *a, const struct row *b)
{
	return a->unit == b->unit && (!*sheet->axis || !strcmp(a->label, b->label));
}

static bool is_shown(const struct chart_choice *choice, const struct row *row)
{
	const char *const *series = choice->look.series;

	/* A log axis has no place for what is not positive. */
	if (!chart_shares(choice->sheet, choice->first, row) || row->figure.value <= 0 ||
	    row_is_noise(row))
		return false;
	while (series && *series && strcmp(*series, row->series) != 0)
		series++;
	return !series || *series;
}

bool chart_write_script(FILE *out, const struct chart_choice *choice)
{
	const struct sheet *sheet = choice->sheet;
	struct chart chart = {*sheet, .unit = choice->first->unit, choice->look.is_linear,
			      .lowest = INFINITY};

	chart.sheet.rows = cli_need(calloc(sheet->row_count, sizeof(struct row)));
	chart.sheet.row_count = 0;
	for (const struct row *row = sheet->rows; row < sheet->rows + sheet->row_count; row++) {
		if (!is_shown(choice, row))
			continue;
		chart.sheet.rows[chart.sheet.row_count++] = *row;
		chart.lowest = fmin(chart.lowest, row->figure.value);
		chart.highest = fmax(chart.highest, row->figure.value + row->figure.mad);
	}
	chart.grid = grid_of(&chart.sheet);

	bool worthwhile = (*sheet->axis ? chart.grid.line_count : chart.sheet.row_count) > 1;

	if (worthwhile)
		write_chart(out, &chart);
	grid_free(&chart.grid);
	free(chart.sheet.rows);
	return worthwhile;
}
