/* SPDX-License-Identifier: MIT */
/*
 * A summary as a picture. Each table of routes is a panel, and each headline a pair of bars on a
 * linear scale of its own, so that nanoseconds, seconds and bytes fit together.
 */
#include "report/chart.h"
#include "report/markup.h"
#include "report/summary.h"

#include <math.h>

/* In pixels. */
enum {
	MARGIN = 16,
	NAME_WIDTH = 124,
	BAR_LENGTH = 124,
	BAR_HEIGHT = 14,
	VERDICT_START = 194, /* from the start of the bars */
	PANEL_WIDTH = 440,
	LINE_HEIGHT = 40,
	TOP = 68,
	PANEL_TOP = 30,
	BOTTOM = 30,
};

#define GREY "fill=\"#555\" font-size=\"12\""

static void write_label(FILE *out, double x, size_t y, const char *attributes, const char *text)
{
	fprintf(out, "<text x=\"%.0f\" y=\"%zu\" %s", x, y, attributes);
	write_text(out, ">", text, "</text>\n");
}

static void write_bar(FILE *out, double x, size_t y, double length, bool is_ours, const char *text)
{
	fprintf(out, "<rect x=\"%.0f\" y=\"%zu\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>\n", x,
		y, length, BAR_HEIGHT, is_ours ? COLOUR_LIBFIB : COLOUR_DPDK);
	write_label(out, x + length + 5, y + BAR_HEIGHT - 3, GREY, text);
}

/* In the winner's colour. */
static const char *verdict_style(enum verdict verdict)
{
	if (verdict == VERDICT_WIN)
		return "font-weight=\"bold\" fill=\"" COLOUR_LIBFIB "\"";
	return verdict == VERDICT_LOSS ? "font-weight=\"bold\" fill=\"" COLOUR_DPDK "\"" : "";
}

static void write_pair(FILE *out, size_t y, const struct comparison *line)
{
	const struct row *rows[] = {line->ours, line->theirs};
	const double longest =
		fmax(line->ours->figure.value, line->theirs ? line->theirs->figure.value : 0);
	const size_t middle = y + BAR_HEIGHT + 5;
	char verdict[CELL_SIZE];

	write_label(out, 0, middle, "", line->name);
	for (size_t i = 0; i < 2 && rows[i]; i++)
		write_bar(out, NAME_WIDTH, y + i * (BAR_HEIGHT + 1),
			  fmax(1, BAR_LENGTH * rows[i]->figure.value / longest), !i,
			  cell_of(rows[i], false).value);
	format_verdict(verdict, line);
	write_label(out, NAME_WIDTH + VERDICT_START, middle, verdict_style(line->verdict), verdict);
}

static void write_panel(FILE *out, size_t x, size_t y, const struct digest *digest)
{
	size_t top = PANEL_TOP;

	fprintf(out, "<g transform=\"translate(%zu %zu)\">\n", x, y);
	write_label(out, 0, 14, "font-weight=\"bold\"", digest->input);
	for (size_t i = 0; i < digest->line_count; i++) {
		if (!digest->lines[i].is_headline)
			continue;
		write_pair(out, top, &digest->lines[i]);
		top += LINE_HEIGHT;
	}
	fputs("</g>\n", out);
}

static size_t panel_height(const struct summary *summary)
{
	size_t most = 0;

	for (size_t d = 0; d < summary->count; d++) {
		size_t headlines = 0;

		for (size_t i = 0; i < summary->digests[d].line_count; i++)
			headlines += summary->digests[d].lines[i].is_headline;
		most = headlines > most ? headlines : most;
	}
	return PANEL_TOP + most * LINE_HEIGHT;
}

void bars_write(FILE *out, const struct summary *summary)
{
	const size_t panel = panel_height(summary);
	const size_t height =
		TOP + (summary->count + SIDE_BY_SIDE - 1) / SIDE_BY_SIDE * panel + BOTTOM;

	fprintf(out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%1$d\" height=\"%2$zu\" "
		"viewBox=\"0 0 %1$d %2$zu\" font-family=\"sans-serif\" font-size=\"14\">\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
		SIDE_BY_SIDE * PANEL_WIDTH + MARGIN / 2, height);
	write_label(out, MARGIN, 26, "font-size=\"16\" font-weight=\"bold\"", summary->title);
	write_bar(out, MARGIN, 38, BAR_HEIGHT, true, "libfib");
	write_bar(out, MARGIN + 70, 38, BAR_HEIGHT, false, "DPDK");
	write_label(out, MARGIN + 150, 49, GREY,
		    summary->is_quick ? "Shorter is better, but these times are of a quick check."
				      : "Shorter is better.");
	for (size_t i = 0; i < summary->count; i++)
		write_panel(out, MARGIN + i % SIDE_BY_SIDE * PANEL_WIDTH,
			    TOP + i / SIDE_BY_SIDE * panel, &summary->digests[i]);
	if (summary->has_means)
		write_label(out, MARGIN, height - 12, GREY, MEANS_NOTE);
	fputs("</svg>\n", out);
}
