/* SPDX-License-Identifier: MIT */
/* A report as one HTML page, with charts that gnuplot draws. */
#include "common/progress.h"
#include "report/chart.h"
#include "report/formats.h"
#include "report/grid.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct page {
	FILE *out;
	const char *folder;
	unsigned int charts;
};

static FILE *create_file(const char *folder, const char *name)
{
	char *path;

	if (asprintf(&path, "%s/%s", folder, name) < 0)
		cli_die("out of memory");

	FILE *file = fopen(path, "we");

	if (!file)
		cli_die("%s: %s", path, strerror(errno));
	free(path);
	return file;
}

static FILE *create_scratch(void)
{
	FILE *file = tmpfile();

	if (!file)
		cli_die("cannot make a temporary file: %s", strerror(errno));
	return file;
}

/* No shell is involved, and no path appears in a script. */
static void run_gnuplot(FILE *script, FILE *svg)
{
	char program[] = "gnuplot", no_rc_file[] = "--default-settings";
	char *argv[] = {program, no_rc_file, NULL};
	posix_spawn_file_actions_t actions;
	int status = 0;
	pid_t child;

	if (fflush(script) || fseek(script, 0, SEEK_SET))
		cli_die("cannot write a temporary file: %s", strerror(errno));
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, fileno(svg), STDOUT_FILENO);

	int error = posix_spawnp(&child, program, &actions, NULL, argv, environ);

	posix_spawn_file_actions_destroy(&actions);
	if (error)
		cli_die("--plot needs gnuplot: %s", strerror(error));
	if (waitpid(child, &status, 0) < 0 || status)
		cli_die("gnuplot failed");
}

void page_prepare(const char *folder)
{
	FILE *nothing = create_scratch();

	run_gnuplot(nothing, nothing);
	fclose(nothing);
	if ((mkdir(folder, 0777) && errno != EEXIST) || access(folder, W_OK))
		cli_die("%s: %s", folder, strerror(errno));
}

static void write_text(FILE *out, const char *before, const char *text, const char *after)
{
	fputs(before, out);
	for (; *text; text++)
		if (strchr("<>&\"'", *text))
			fprintf(out, "&#%d;", *text);
		else
			fputc(*text, out);
	fputs(after, out);
}

static void write_chart(struct page *page, const struct sheet *sheet, const struct row *first)
{
	FILE *script = create_scratch();
	char name[32];

	if (chart_write_script(script, sheet, first)) {
		snprintf(name, sizeof(name), "chart-%03u.svg", ++page->charts);
		progress_show("drawing charts", page->charts, 0);

		FILE *svg = create_file(page->folder, name);

		run_gnuplot(script, svg);
		fclose(svg);
		write_text(page->out, "<img src=\"", name, "\"");
		write_text(page->out, " alt=\"", *sheet->axis ? first->label : sheet->title,
			   "\">\n");
	}
	fclose(script);
}

static void write_charts(struct page *page, const struct sheet *sheet)
{
	for (const struct row *row = sheet->rows; row < sheet->rows + sheet->row_count; row++) {
		const struct row *first = sheet->rows;

		while (!chart_shares(sheet, first, row))
			first++;
		if (first == row)
			write_chart(page, sheet, row);
	}
}

static void write_table(FILE *out, const struct sheet *sheet)
{
	struct grid grid = grid_of(sheet);

	write_text(out, "<details><summary>Figures</summary><table>\n<tr><td><th>", sheet->axis,
		   "");
	for (size_t c = 0; c < grid.column_count; c++)
		write_text(out, "<th>", grid.columns[c]->series, "");
	for (size_t i = 0; i < grid.line_count; i++) {
		write_text(out, "\n<tr><th>", grid.lines[i]->label, "<td>");
		if (*sheet->axis)
			fprintf(out, "%.8g", grid.lines[i]->x);
		for (size_t c = 0; c < grid.column_count; c++) {
			struct cell cell =
				cell_of(sheet_find(sheet, grid.lines[i], grid.columns[c]->series));

			fprintf(out, "<td>%s <small>%s %s</small>", cell.value, cell.spread,
				cell.target);
		}
	}
	fputs("\n</table></details>\n", out);
	grid_free(&grid);
}

static void write_heading(FILE *out, const struct sheet *sheet, const char *after)
{
	write_text(out, "", sheet->title, ": ");
	write_text(out, "", sheet->input, after);
}

static void write_front(FILE *out, const struct report *report)
{
	unsigned int number = 0;

	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	      "<title>fibbench</title>\n"
	      "<style>body{font:15px sans-serif;margin:2em} "
	      "img{max-width:100%;vertical-align:top}\n"
	      "th,td{padding:.1em .7em;text-align:left} small,.note{color:#666}</style>\n"
	      "<h1>fibbench</h1>\n<table>\n",
	      out);
	for (size_t i = 0; i < report->fact_count; i++) {
		write_text(out, "<tr><th>", report->facts[i].name, "");
		write_text(out, "<td>", report->facts[i].text, "\n");
	}
	fputs("</table>\n<ol>\n", out);
	for (const struct sheet *sheet = report->sheets; sheet; sheet = sheet->next) {
		fprintf(out, "<li><a href=\"#sheet%u\">", ++number);
		write_heading(out, sheet, "</a>\n");
	}
	fputs("</ol>\n", out);
}

void page_write(const char *folder, const struct report *report)
{
	struct page page = {create_file(folder, "index.html"), folder, 0};
	unsigned int number = 0;

	write_front(page.out, report);
	for (const struct sheet *sheet = report->sheets; sheet; sheet = sheet->next) {
		fprintf(page.out, "<h2 id=\"sheet%u\">", ++number);
		write_heading(page.out, sheet, "</h2>\n");
		write_charts(&page, sheet);
		write_table(page.out, sheet);
		for (size_t i = 0; i < sheet->note_count; i++)
			write_text(page.out, "<p class=\"note\">", sheet->notes[i], "</p>\n");
	}
	if (ferror(page.out) | fclose(page.out))
		cli_die("%s/index.html: %s", folder, strerror(errno));
}
