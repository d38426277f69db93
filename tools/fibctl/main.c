/* SPDX-License-Identifier: MIT */
/* fibctl: choosing the subcommand. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "common/cli.h"
#include "fibctl/commands.h"

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{"lookup", lookup_main, "find the route of each address, or annotate a log"},
	{"dump", dump_main, "list all routes, or those inside or covering a prefix"},
	{"diff", diff_main, "list the addresses that two tables route differently"},
	{"aggregate", aggregate_main, "list the smallest table that routes the same"},
	{"stats", stats_main, "show a table's shape and memory, and what Linux would need"},
	{"dot", dot_main, "draw the LPC-trie or the radix tree, for Graphviz"},
	{"snapshot", snapshot_main, "print this host's routing state, as a script for batch"},
	{"batch", batch_main, "try ip route, rule and nexthop commands on a router of its own"},
};

#define COMMAND_COUNT (sizeof(commands) / sizeof(commands[0]))

static void print_help(FILE *to)
{
	fputs("Usage: fibctl COMMAND [OPTION]... FILE [ARGUMENT]...\n"
	      "Load a route file into libfib, and look inside the table.\n\nCommands:\n",
	      to);
	for (size_t i = 0; i < COMMAND_COUNT; i++)
		fprintf(to, "  %-11s%s\n", commands[i].name, commands[i].summary);
	fputs("\nFILE is a list of prefixes or ranges, CSV, JSON, pfx2as, a registry's "
	      "delegations,\n"
	      "an MRT RIB dump, or the output of bgpdump -m, ip route or route -n. It may be\n"
	      "compressed, and - is standard input.\n"
	      "--kernel in its place reads the routes of this network namespace.\n"
	      "\nExamples:\n"
	      "  fibctl lookup routes.txt 192.0.2.1 2001:db8::1\n"
	      "  ip route | fibctl lookup - 192.0.2.1\n"
	      "  fibctl dump --label origin-as --inside 192.0.2.0/24 rib.mrt.gz\n"
	      "  fibctl diff before.txt after.txt\n"
	      "  fibctl stats --engine lpc routes.txt\n"
	      "  fibctl dot routes.txt | dot -Tsvg >trie.svg\n"
	      "\nExit status: 0 if something was found, 1 if nothing was, 2 for trouble.\n"
	      "diff gives 0 for no difference and 1 for some.\n"
	      "See also fibctl COMMAND --help, fibctl --version and man fibctl.\n",
	      to);
}

static int run(const char *name, int argc, char **argv)
{
	/* getopt names the program by its first argument. */
	argv[0] = program_invocation_short_name;
	for (size_t i = 0; i < COMMAND_COUNT; i++) {
		if (strcmp(commands[i].name, name) == 0)
			return commands[i].run(argc, argv);
	}
	cli_die("'%s' is not a command; see fibctl --help", name);
}

int main(int argc, char **argv)
{
	static char help_option[] = "--help";

	cli_start();
	if (argc < 2) {
		print_help(stderr);
		return CLI_TROUBLE;
	}

	const char *name = argv[1];
	if (strcmp(name, "--version") == 0 || strcmp(name, "-V") == 0) {
		cli_print_version();
		return cli_finish(CLI_OK);
	}
	if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
		if (argc == 2) {
			print_help(stdout);
			return cli_finish(CLI_OK);
		}
		name = argv[2];
		argv[2] = help_option;
	}
	return cli_finish(run(name, argc - 1, argv + 1));
}
