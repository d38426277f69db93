/* SPDX-License-Identifier: MIT */
/* Writing UTF-8 text in columns. */
#include "report/pen.h"

int text_width(const char *text)
{
	int width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

void write_left(struct pen *pen, const char *text, int width)
{
	if (*text) {
		fprintf(pen->out, "%*s%s", pen->owed, "", text);
		pen->owed = 0;
	}
	pen->owed += width - text_width(text);
}

void write_right(struct pen *pen, const char *text, int width)
{
	pen->owed += width - text_width(text);
	write_left(pen, text, text_width(text));
}

void end_line(struct pen *pen)
{
	fputc('\n', pen->out);
	pen->owed = 0;
}
