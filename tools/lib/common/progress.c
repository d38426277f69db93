/* SPDX-License-Identifier: MIT */
/* One line of progress on a terminal. */
#include "common/progress.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define REDRAW_MS  100
#define ERASE_LINE "\r\033[K"

static bool drawn;

static bool redraw_is_due(void)
{
	static int64_t due_ms;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	const int64_t now_ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
	if (now_ms < due_ms)
		return false;
	const bool first = due_ms == 0;
	due_ms = now_ms + REDRAW_MS;
	return !first;
}

void progress_show(const char *task, uint64_t done, uint64_t total)
{
	if (!redraw_is_due() || !isatty(STDERR_FILENO))
		return;
	/* The task is cut so that the line does not wrap, which would defeat the erasing. */
	if (total)
		fprintf(stderr, ERASE_LINE "%.64s %.0f%%", task,
			100 * (double)done / (double)total);
	else
		fprintf(stderr, ERASE_LINE "%.56s %" PRIu64, task, done);
	drawn = true;
}

void progress_clear(void)
{
	if (drawn)
		fputs(ERASE_LINE, stderr);
	drawn = false;
}
