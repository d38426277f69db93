/* SPDX-License-Identifier: MIT */
/* Text inside HTML and SVG. */
#ifndef BENCH_MARKUP_H
#define BENCH_MARKUP_H

#include <stdio.h>
#include <string.h>

/* @before and @after are markup, and @text is escaped. */
static inline void write_text(FILE *out, const char *before, const char *text, const char *after)
{
	fputs(before, out);
	for (; *text; text++)
		if (strchr("<>&\"'", *text))
			fprintf(out, "&#%d;", *text);
		else
			fputc(*text, out);
	fputs(after, out);
}

#endif
