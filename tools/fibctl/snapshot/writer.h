/* SPDX-License-Identifier: MIT */
/*
 * A snapshot runs each command on a router of its own before it prints it. So the script cannot
 * fail, and each step need only say what that model still lacks.
 */
#ifndef TOOLS_SNAPSHOT_WRITER_H
#define TOOLS_SNAPSHOT_WRITER_H

#include "fibctl/batch/script.h"

#define UNSUPPORTED "libfib cannot represent it, so its flows fail"

struct writer {
	const struct fib_router *kernel;
	struct script *model; /* whose output is the command that is being put together */
	char *text;
	size_t size;
	size_t omissions;
};

void writer_open(struct writer *w, const struct fib_router *kernel);
void writer_close(struct writer *w);

/* Add words to the command. batch's printers, given the model, do the same. */
CLI_PRINTF(2) void say(struct writer *w, const char *format, ...);

/* Take what has been said, to be freed, and start afresh. */
char *take_text(struct writer *w);

/* Take what has been said, and compare it with @earlier, which this frees. */
bool says_the_same(struct writer *w, char *earlier);

/* End the command, and print it if the model takes it. Return: as script_run(). */
int attempt(struct writer *w);

/* The same, but a failure is reported. */
void require(struct writer *w);

/* Report, in the script too, that it falls short for @cause in what has been said. Start afresh. */
void report_omission(struct writer *w, const char *cause);

/* Die if a listing failed. */
void check_listing(int error);

#endif
