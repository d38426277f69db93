/* SPDX-License-Identifier: MIT */
/* Writing UTF-8 text in columns. */
#ifndef BENCH_PEN_H
#define BENCH_PEN_H

#include <stdio.h>

/* Spaces are owed until some text follows them, so that no line ends in any. */
struct pen {
	FILE *out;
	int owed;
};

int text_width(const char *text);

static inline void widen(int *width, int needed)
{
	if (*width < needed)
		*width = needed;
}

void write_left(struct pen *pen, const char *text, int width);
void write_right(struct pen *pen, const char *text, int width);
void end_line(struct pen *pen);

#endif
