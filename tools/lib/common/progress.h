/* SPDX-License-Identifier: MIT */
/* One line of progress on standard error, if that is a terminal. Threads: one at a time. */
#ifndef TOOLS_COMMON_PROGRESS_H
#define TOOLS_COMMON_PROGRESS_H

#include <stdint.h>

/*
 * Show "@task 42%", or the count @done if @total is 0. It redraws ten times a second at most, and
 * not at all in the first tenth, so quick commands stay silent.
 */
void progress_show(const char *task, uint64_t done, uint64_t total);

/* Erase the line. Call it before printing results; cli_warn() and cli_finish() do. */
void progress_clear(void);

#endif
