/* SPDX-License-Identifier: MIT */
/* fibctl batch: its options and its files. */
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "fibctl/batch/run.h"
#include "fibctl/commands.h"

static const char help[] =
	"Usage: fibctl batch [OPTION]... FILE\n"
	"Run ip -batch commands (route, rule, nexthop, address, link) on a router that\n"
	"starts with only lo, and print what ip prints. It needs no privileges, and the\n"
	"machine's network is not touched. FILE may be - for standard input.\n"
	"\nExamples:\n"
	"  printf '%s\\n' 'link add eth0 up type dummy' 'addr add 192.0.2.1/24 dev eth0' \\\n"
	"      'route add default via 192.0.2.9' 'route get 198.51.100.7' | fibctl batch -\n"
	"  fibctl snapshot >host.txt\n"
	"  printf '%s\\n' 'link set eth0 down' 'route get 198.51.100.7' |\n"
	"      fibctl batch --init host.txt --explain -\n"
	"\nOptions:\n"
	"  -4, -6              the family of every command, as for ip\n"
	"  --init FILE         run FILE first, silently and with no family\n"
	"  --annotate          print the script, with each answer on \"#= \" lines\n"
	"  --explain           show the rules, tables and routes that each route get tried\n"
	"  --force             go on after a command fails, as --annotate does\n"
	"  --engine E          flat (the default), lpc or radix\n"
	"  -h, --help          show this help\n"
	"\nExit status: 0, 1 if a command failed (not with --annotate), or 2 for a line that\n"
	"is not understood.\n";

static const struct option options[] = {
	{"init", required_argument, NULL, 'i'},
	{"annotate", no_argument, NULL, 'a'},
	{"force", no_argument, NULL, 'f'},
	{"engine", required_argument, NULL, 'e'},
	{"explain", no_argument, NULL, 'x'},
	{"help", no_argument, NULL, 'h'},
	{0},
};

static enum run_result run_file(struct script *s, const struct run_opts *opts)
{
	const bool is_stdin = strcmp(opts->name, "-") == 0;
	const int fd = is_stdin ? STDIN_FILENO : open(opts->name, O_RDONLY | O_CLOEXEC);
	struct input in;

	if (fd < 0)
		cli_die("%s: %s", opts->name, strerror(errno));

	const int error = is_stdin ? input_open_plain(&in, fd) : input_open_compressed(&in, fd);
	if (error)
		cli_die("%s: %s", opts->name, in.error ? in.error : strerror(-error));
	/* Answers keep up with a program that feeds commands through a pipe. */
	if (is_stdin && lseek(fd, 0, SEEK_CUR) < 0)
		setvbuf(opts->out, NULL, _IOLBF, 0);

	const enum run_result result = run_input(s, &in, opts);
	fflush(opts->out);
	if (result == RUN_UNREADABLE)
		cli_warn("%s:%" PRIu64 ": %s", opts->name, in.line, s->complaint);
	input_close(&in);
	if (!is_stdin)
		close(fd);
	return result;
}

static bool run_init(struct script *s, const char *name)
{
	const struct run_opts opts = {name, fopen("/dev/null", "we"), stderr, 0, false, false};

	if (!opts.out)
		cli_die("/dev/null: %s", strerror(errno));

	const enum run_result result = run_file(s, &opts);
	fclose(opts.out);
	return result == RUN_OK;
}

int batch_main(int argc, char **argv)
{
	/* A fixed seed, so that a script picks the same path of many each time. */
	struct fib_router_opts router = {sizeof(router), .sources = FIB_SOURCES_LINUX,
					 .hash_seed = 1};
	struct run_opts opts = {.out = stdout, .errors = stderr};
	const char *init = NULL;
	bool explains = false;
	struct script *s;

	for (int option; (option = getopt_long_only(argc, argv, "46h", options, NULL)) != -1;) {
		if (option == '4' || option == '6')
			opts.family = option == '4' ? AF_INET : AF_INET6;
		else if (option == 'i' && !init)
			init = optarg;
		else if (option == 'i')
			cli_die("give one --init at most");
		else if (option == 'a')
			opts.annotate = true;
		else if (option == 'x')
			explains = true;
		else if (option == 'f')
			opts.force = true;
		else if (option == 'e')
			router.engine = cli_engine("--engine", optarg);
		else if (option == 'h')
			return fputs(help, stdout) < 0 ? CLI_TROUBLE : CLI_OK;
		else
			cli_die("see fibctl batch --help");
	}
	if (argc - optind != 1)
		cli_die("batch takes one FILE; see fibctl batch --help");
	opts.name = argv[optind];

	const int error = script_open(&s, &router);
	if (error)
		cli_die("cannot make a router: %s", strerror(-error));
	s->explains = explains;

	const enum run_result result =
		init && !run_init(s, init) ? RUN_UNREADABLE : run_file(s, &opts);
	script_close(s);
	return (int)result;
}
