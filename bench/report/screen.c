/* SPDX-License-Identifier: MIT */
/* A summary as text, with two tables of routes side by side. */
#include "report/pen.h"
#include "report/summary.h"

enum { VALUE_WIDTH = 9, VERDICT_WIDTH = 12 };

struct block {
	const struct digest *digests;
	size_t count;
	int name_width;
};

static void write_cells(struct pen *pen, const char *ours, const char *theirs, const char *verdict)
{
	write_right(pen, ours, VALUE_WIDTH);
	write_right(pen, theirs, VALUE_WIDTH);
	pen->owed += 2;
	write_left(pen, verdict, VERDICT_WIDTH);
}

static void write_heading(struct pen *pen, const struct block *block)
{
	for (size_t i = 0; i < block->count; i++)
		fprintf(pen->out, "%s%s", i ? "; " : "", block->digests[i].input);
	fputs("\n\n", pen->out);
	write_left(pen, "", block->name_width);
	for (size_t i = 0; i < block->count; i++)
		write_cells(pen, block->digests[i].family, "", "");
	end_line(pen);
	write_left(pen, "", block->name_width);
	for (size_t i = 0; i < block->count; i++)
		write_cells(pen, "libfib", block->digests[i].cases ? "DPDK" : "", "");
	end_line(pen);
}

static void write_line(struct pen *pen, const struct block *block, const char *name)
{
	write_left(pen, name, block->name_width);
	for (size_t i = 0; i < block->count; i++) {
		const struct comparison *line = digest_find(&block->digests[i], name);
		char verdict[CELL_SIZE] = "";

		if (line)
			format_verdict(verdict, line);
		write_cells(pen, cell_of(line ? line->ours : NULL, false).value,
			    cell_of(line ? line->theirs : NULL, false).value, verdict);
	}
	end_line(pen);
}

static void write_losses(FILE *out, const struct digest *digest)
{
	if (!digest->cases)
		return;
	fprintf(out, "%s: DPDK wins %zu of %zu cases", digest->family, digest->losses,
		digest->cases);
	if (digest->losses)
		fprintf(out, ", by up to %.1fx (%s)", digest->worst.factor,
			digest->worst.ours->label);
	fputs(".\n", out);
}

static void write_block(FILE *out, const struct digest *digests, size_t count)
{
	struct block block = {digests, count, 0};
	struct pen pen = {out, 0};

	for (size_t d = 0; d < count; d++)
		for (size_t i = 0; i < digests[d].line_count; i++)
			widen(&block.name_width, text_width(digests[d].lines[i].name));
	write_heading(&pen, &block);
	for (size_t d = 0; d < count; d++)
		for (size_t i = 0; i < digests[d].line_count; i++)
			if (!d || !digest_find(digests, digests[d].lines[i].name))
				write_line(&pen, &block, digests[d].lines[i].name);
	end_line(&pen);
	for (size_t d = 0; d < count; d++)
		write_losses(out, &digests[d]);
}

void screen_write(FILE *out, const struct summary *summary)
{
	fprintf(out, "%s\n", summary->title);
	for (size_t first = 0; first < summary->count; first += SIDE_BY_SIDE) {
		const size_t left = summary->count - first;

		fputs(first ? "\n" : "", out);
		write_block(out, &summary->digests[first],
			    left < SIDE_BY_SIDE ? left : SIDE_BY_SIDE);
	}
	if (summary->without_dpdk)
		fprintf(out, "%s\n", summary->without_dpdk);
	if (summary->has_means)
		fputs(MEANS_NOTE "\n", out);
	fputs(summary->is_quick ? "This was a quick check, so the times mean little.\n"
				: "--full prints every case, and --help lists more experiments.\n",
	      out);
}
