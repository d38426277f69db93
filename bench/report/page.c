/* SPDX-License-Identifier: MIT */
/* A report as one HTML page, with charts that gnuplot draws. */
#include "common/progress.h"
#include "report/formats.h"
#include "report/markup.h"
#include "report/studies.h"
#include "report/summary.h"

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
	bool with_targets;
	unsigned int charts; /* drawn so far */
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

static void close_file(FILE *file, const char *folder, const char *name)
{
	if (ferror(file) | fclose(file))
		cli_die("%s/%s: %s", folder, name, strerror(errno));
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

/* Into the file @name, unless it would show too little. */
static void write_chart(struct page *page, const struct chart_choice *choice, const char *name)
{
	FILE *script = create_scratch();

	if (chart_write_script(script, choice)) {
		progress_show("drawing charts", ++page->charts, 0);

		FILE *svg = create_file(page->folder, name);

		run_gnuplot(script, svg);
		close_file(svg, page->folder, name);
		write_text(page->out, "<img loading=\"lazy\" src=\"", name, "\"");
		write_text(page->out, " alt=\"",
			   *choice->sheet->axis ? choice->first->label : choice->sheet->title,
			   "\">\n");
	}
	fclose(script);
}

static void write_charts(struct page *page, const struct sheet *sheet)
{
	for (const struct row *row = sheet->rows; row < sheet->rows + sheet->row_count; row++) {
		const struct row *first = sheet->rows;
		char name[32];

		while (!chart_shares(sheet, first, row))
			first++;
		if (first != row)
			continue;
		snprintf(name, sizeof(name), "chart-%03u.svg", page->charts + 1);
		write_chart(page, &(struct chart_choice){sheet, .first = row}, name);
	}
}

static void write_table(FILE *out, const struct sheet *sheet, bool with_targets)
{
	struct grid grid = grid_of(sheet);

	write_text(out, "<table>\n<tr><td><th>", sheet->axis, "");
	for (size_t c = 0; c < grid.column_count; c++)
		write_text(out, "<th>", grid.columns[c]->series, "");
	for (size_t i = 0; i < grid.line_count; i++) {
		write_text(out, "\n<tr><th>", grid.lines[i]->label, "<td>");
		if (*sheet->axis)
			fprintf(out, "%.8g", grid.lines[i]->x);
		for (size_t c = 0; c < grid.column_count; c++) {
			struct cell cell =
				cell_of(sheet_find(sheet, grid.lines[i], grid.columns[c]->series),
					with_targets);

			fprintf(out, "<td>%s <small>%s %s</small>", cell.value, cell.spread,
				cell.target);
		}
	}
	fputs("\n</table>\n", out);
	grid_free(&grid);
}

static void write_front(FILE *out, const struct report *report)
{
	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	      "<title>fibbench</title>\n"
	      "<style>body{font:15px sans-serif;margin:2em} "
	      "img{max-width:100%;vertical-align:top}\n"
	      "details details{margin-left:1.5em} summary{cursor:pointer;padding:.2em 0}\n"
	      "th,td{padding:.1em .7em;text-align:left} small,.note{color:#666}</style>\n"
	      "<h1>fibbench</h1>\n<table>\n",
	      out);
	for (size_t i = 0; i < report->fact_count; i++) {
		write_text(out, "<tr><th>", report->facts[i].name, "");
		write_text(out, "<td>", report->facts[i].text, "\n");
	}
	fputs("</table>\n", out);
}

static void write_summary(struct page *page, const struct report *report)
{
	static const char name[] = "summary.svg";
	struct summary summary = summary_of(report);

	if (summary.count) {
		FILE *svg = create_file(page->folder, name);

		bars_write(svg, &summary);
		close_file(svg, page->folder, name);
		page->charts++;
		write_text(page->out, "<h2>At a glance</h2>\n<img src=\"", name, "\"");
		write_text(page->out, " alt=\"", summary.title, "\">\n");
	}
	summary_free(&summary);
}

static void write_study(struct page *page, const struct report *report, const struct study *study)
{
	static const char *const families[] = {"IPv4", "IPv6"};
	bool has_heading = false;

	for (size_t a = 0; a < ANSWERS_PER_STUDY && study->answers[a].name; a++) {
		for (size_t f = 0; f < 2; f++) {
			const struct chart_choice choice =
				study_chart(report, study, &study->answers[a], families[f]);
			char name[64];

			if (!choice.sheet)
				continue;
			if (!has_heading) {
				write_text(page->out, "<h2>", study->question, "</h2>\n");
				write_text(page->out, "<p>", study->finding, "</p>\n");
			}
			has_heading = true;
			snprintf(name, sizeof(name), "%s-%s-%s.svg", study->experiment,
				 study->answers[a].name, families[f]);
			write_chart(page, &choice, name);
		}
	}
}

/* A page with no chart so far starts with the fold open, so that it shows something. */
static void start_fold(const struct page *page)
{
	fprintf(page->out, "<details%s><summary>", page->charts ? "" : " open");
}

static void write_sheet(struct page *page, const struct sheet *sheet)
{
	start_fold(page);
	write_text(page->out, "", sheet->title, ": ");
	write_text(page->out, "", sheet->input, "</summary>\n");
	write_charts(page, sheet);
	write_table(page->out, sheet, page->with_targets);
	for (size_t i = 0; i < sheet->note_count; i++)
		write_text(page->out, "<p class=\"note\">", sheet->notes[i], "</p>\n");
	fputs("</details>\n", page->out);
}

/* Return: the first sheet of the next experiment. */
static const struct sheet *write_experiment(struct page *page, const struct sheet *sheet)
{
	const char *experiment = sheet->experiment;

	start_fold(page);
	write_text(page->out, "<strong>", experiment, "</strong></summary>\n");
	for (; sheet && !strcmp(sheet->experiment, experiment); sheet = sheet->next)
		write_sheet(page, sheet);
	fputs("</details>\n", page->out);
	return sheet;
}

void page_write(const char *folder, const struct report *report, bool with_targets)
{
	static const char name[] = "index.html";
	struct page page = {create_file(folder, name), folder, with_targets, 0};

	write_front(page.out, report);
	write_summary(&page, report);
	for (size_t i = 0; i < STUDIES; i++)
		write_study(&page, report, &studies[i]);
	fputs("<h2>Every figure</h2>\n", page.out);
	for (const struct sheet *sheet = report->sheets; sheet;)
		sheet = write_experiment(&page, sheet);
	close_file(page.out, folder, name);
}
