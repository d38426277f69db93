/* SPDX-License-Identifier: MIT */
/* fibctl aggregate: the smallest table that routes as a given one does. */
#include <stdlib.h>

#include "common/cli.h"
#include "fibctl/commands.h"
#include "fibctl/ortc.h"
#include "fibctl/output.h"

static const char help[] =
	"Usage: fibctl aggregate [OPTION]... FILE\n"
	"List the smallest table that gives every address the same label, as dump would.\n"
	"An address with no route keeps none. The exit status is 1 if there are no routes.\n"
	"\nExamples:\n"
	"  fibctl aggregate blocklist.txt\n"
	"  fibctl aggregate --peer AS64496 rib.mrt.gz\n"
	"\nOptions:\n"
	"  --from ADDRESS      the packets' source, for source-specific IPv6 routes\n";

static const struct option options[] = {
	{"from", required_argument, NULL, OPTION_FROM},
	{0},
};

static void print_route(void *labels, const struct fib_prefix *prefix, uint32_t label)
{
	output_route(&(struct fib_route){.dst = *prefix}, routefile_label(labels, label));
}

int aggregate_main(int argc, char **argv)
{
	struct source source = {0};
	struct routefile labels = {0};
	struct runs runs[FAMILIES];
	bool any = false;

	source_getopt(&source, argc, argv, options, help);
	source_no_more_operands(argc, argv);
	runs_load(runs, &source, &labels);
	for (int index = 0; index < FAMILIES; index++) {
		any |= runs[index].count > 1 || runs[index].of[0].label != NO_ROUTE;
		ortc(&runs[index], family_at(index), print_route, &labels);
		free(runs[index].of);
	}
	output_flush();
	routefile_free(&labels);
	return any ? CLI_OK : CLI_NOTHING_FOUND;
}
