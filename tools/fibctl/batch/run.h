/* SPDX-License-Identifier: MIT */
/* Running a whole file of commands, and reporting how each went. */
#ifndef TOOLS_BATCH_RUN_H
#define TOOLS_BATCH_RUN_H

#include "fibctl/batch/script.h"
#include "routefile/input.h"

struct run_opts {
	const char *name; /* of the file, for messages */
	FILE *out, *errors;
	uint8_t family;
	bool annotate; /* print the script with its answers, and go on after a failure */
	bool force;    /* go on after a failure */
};

/* These are also the exit statuses. */
enum run_result {
	RUN_OK,
	RUN_FAILED,    /* the kernel would have refused a command */
	RUN_UNREADABLE /* it stopped at a line, for the reason in the script's complaint */
};

/* Afterwards @in->line is the number of the last line that was read. */
enum run_result run_input(struct script *s, struct input *in, const struct run_opts *opts);

#endif
