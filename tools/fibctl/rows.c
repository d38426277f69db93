/* SPDX-License-Identifier: MIT */
/* The rows of standard input. */
#include "fibctl/rows.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "common/cli.h"
#include "common/progress.h"
#include "routefile/input.h"

#define MAX_ROW	  ((size_t)16 << 20)
#define PIPE_SIZE (1 << 20)

/* A carriage return may stand inside a log's line, so it ends rows only where no line feed does. */
static char row_end(const struct input *in)
{
	const struct span window = input_window(in);

	if (span_has(window, '\n'))
		return '\n';
	return span_has(window, '\r') ? '\r' : '\0';
}

static void take_rows(struct input *in, char end, const struct row_handler *handler)
{
	while (in->start < in->end) {
		struct span row = input_window(in);
		const char *stop = end ? memchr(row.at, end, row.length) : NULL;

		if (!stop && !in->ended)
			return;
		if (stop)
			row.length = (size_t)(stop - row.at);
		in->start += row.length + (stop != NULL);
		/* The line feed of a CRLF that two reads cut in two. */
		if (in->after_cr && end == '\n' && !row.length) {
			in->after_cr = false;
			continue;
		}
		in->after_cr = end == '\r';
		row.length -= row.length && row.at[row.length - 1] == '\r';
		handler->take(handler->ctx, row, ++in->line);
	}
}

bool rows_read(const struct row_handler *handler)
{
	struct input in;
	const char *error = input_open_plain(&in, STDIN_FILENO) < 0 ? in.error : NULL;
	char end = '\0';

	/* The answers to one read overfill the usual pipe. Only speed depends on this. */
	(void)fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_SIZE);
	while (!error && !in.ended && !ferror(stdout)) {
		if (input_window(&in).length > MAX_ROW) {
			error = "the line is longer than 16 MiB";
			break;
		}
		if (input_need(&in, input_window(&in).length + 1) < 0)
			error = in.error;
		if (end != '\n')
			end = row_end(&in);
		take_rows(&in, end, handler);
		handler->flush(handler->ctx);
		fflush(stdout);
		if (handler->show_progress)
			progress_show("lines answered:", in.line, 0);
	}
	if (error)
		cli_warn("(standard input):%" PRIu64 ": %s", in.line + 1, error);
	input_close(&in);
	return !error;
}
