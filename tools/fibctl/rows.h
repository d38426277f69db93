/* SPDX-License-Identifier: MIT */
/* The rows of standard input, counted as paste and wc count them, whatever bytes they hold. */
#ifndef TOOLS_CTL_ROWS_H
#define TOOLS_CTL_ROWS_H

#include "routefile/span.h"

struct row_handler {
	/* @row has no line end, and lasts until the next call of @flush. @number counts from 1. */
	void (*take)(void *ctx, struct span row, uint64_t number);
	/* Comes before each read, which may wait for the answers so far. */
	void (*flush)(void *ctx);
	void *ctx;
	bool show_progress;
};

/* Return: false after reporting that the input could not be read to its end. */
bool rows_read(const struct row_handler *handler);

#endif
