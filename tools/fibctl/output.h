/* SPDX-License-Identifier: MIT */
/* Tab-separated rows for standard output. They are gathered here, as stdio costs a call a piece. */
#ifndef TOOLS_CTL_OUTPUT_H
#define TOOLS_CTL_OUTPUT_H

#include <libfib/fib.h>

#include "routefile/span.h"

void output_char(char c);
void output_span(struct span text);
void output_prefix(const struct fib_prefix *prefix);

/* A label that others may follow in its row: a tab in it becomes a space, and "" becomes "-". */
void output_cell(const char *label);

/* A row of dump's format. */
void output_route(const struct fib_route *route, const char *label);

/* Pass what has been gathered to stdout. Call it before printing there by other means. */
void output_flush(void);

#endif
