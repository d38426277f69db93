/* SPDX-License-Identifier: MIT */
/* Where a command's routes come from, and the options that all such commands take. */
#ifndef TOOLS_CTL_SOURCE_H
#define TOOLS_CTL_SOURCE_H

#include <getopt.h>

#include "fibctl/family.h"
#include "kernel/routes.h"

/* The value of --from, for the commands that list it among their own options. */
#define OPTION_FROM 256

struct source {
	const char *path; /* NULL with --kernel */
	bool is_kernel;
	struct routefile_opts reading;
	int family; /* AF_UNSPEC for both */
	enum fib_engine engine;
	enum fib_sources sources;
	struct fib_prefix from; /* the packets' source, or zero */
	bool quiet;
};

/*
 * Return the next of a command's @own options, whose values must be letters, having dealt with the
 * shared ones on the way. @help is the command's part of --help. At the end it returns -1, with the
 * file taken and optind at the operand after it.
 */
int source_getopt(struct source *source, int argc, char **argv, const struct option *own,
		  const char *help);

/* Die if there are operands after the file. */
void source_no_more_operands(int argc, char **argv);

/* The value of @option as a prefix, or die. */
struct fib_prefix source_prefix_option(const char *option, const char *text);

/* Whether to say where the kernel's rules overrule the table that was read. */
static inline bool source_heeds_rules(const struct source *source)
{
	return source->is_kernel && !source->reading.table && !source->quiet;
}

/* Fill @file with the routes, or die. Return: for kernel_close(); NULL without --kernel. */
struct fib_mirror *source_load(const struct source *source, struct routefile *file);

#endif
