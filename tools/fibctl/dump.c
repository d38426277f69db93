/* SPDX-License-Identifier: MIT */
/* fibctl dump: routes in address order, in a form that fibctl reads back. */
#include <stdio.h>

#include "common/cli.h"
#include "fibctl/commands.h"
#include "fibctl/output.h"
#include "fibctl/render.h"
#include "fibctl/tables.h"

#define PAGE 256

static const char help[] =
	"Usage: fibctl dump [OPTION]... FILE\n"
	"List the routes in address order, as prefix<TAB>label. A route with a source or\n"
	"a metric has them in a third column. The exit status is 1 if none is listed.\n"
	"\nExamples:\n"
	"  fibctl dump --label origin-as rib.mrt.gz\n"
	"  fibctl dump --covering 192.0.2.1 routes.txt\n"
	"\nOptions:\n"
	"  --inside PREFIX     list the routes that equal PREFIX or lie inside it\n"
	"  --covering PREFIX   list the routes that equal PREFIX or cover it\n"
	"  --json              print one JSON object a line\n";

static const struct option options[] = {
	{"inside", required_argument, NULL, 'i'},
	{"covering", required_argument, NULL, 'c'},
	{"json", no_argument, NULL, 'j'},
	{0},
};

/* Return: whether it listed any. */
static bool list(const struct tables *tables, int index, struct fib_cursor cursor, bool json)
{
	struct fib_route page[PAGE];
	bool any = false;
	ssize_t count;

	if (cursor.scope != FIB_SCOPE_ALL && family_index(cursor.prefix.family) != index)
		return false;
	while (!ferror(stdout) && (count = fib_list(tables->of[index], &cursor, page, PAGE)) > 0) {
		for (const struct fib_route *route = page; route < page + count; route++) {
			const char *label = tables_label(tables, route);

			if (json)
				render_print_json(render_json_route(json_object(), route, label),
						  0);
			else
				output_route(route, label);
		}
		any = true;
	}
	return any;
}

int dump_main(int argc, char **argv)
{
	struct source source = {0};
	struct fib_cursor cursor = {0};
	struct tables tables;
	bool json = false, any = false;

	for (int option; (option = source_getopt(&source, argc, argv, options, help)) != -1;) {
		if (option == 'j') {
			json = true;
			continue;
		}
		if (cursor.scope != FIB_SCOPE_ALL)
			cli_die("give one --inside or --covering at most");
		cursor.scope = option == 'i' ? FIB_SCOPE_INSIDE : FIB_SCOPE_COVERING;
		cursor.prefix =
			source_prefix_option(option == 'i' ? "--inside" : "--covering", optarg);
	}
	source_no_more_operands(argc, argv);
	tables_load(&tables, &source, VALUES_ARE_LABELS, NULL);
	for (int index = 0; index < FAMILIES; index++)
		any |= list(&tables, index, cursor, json);
	output_flush();
	tables_free(&tables);
	return any ? CLI_OK : CLI_NOTHING_FOUND;
}
