/* SPDX-License-Identifier: MIT */
/* Parsing the command line. */
#include "harness/options.h"

#include "measure/team.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
	OPT_ROUTES = 256,
	OPT_KERNEL,
	OPT_UPDATES,
	OPT_FAMILY,
	OPT_NEXTHOPS,
	OPT_SIZE,
	OPT_MAX_ROUTES,
	OPT_SHAPE,
	OPT_ENGINE,
	OPT_SIMD,
	OPT_PEERS,
	OPT_CALL,
	OPT_TRAFFIC,
	OPT_BATCH,
	OPT_THREADS,
	OPT_ROUNDS,
	OPT_SLICE,
	OPT_QUICK,
	OPT_SUMMARY,
	OPT_FULL,
	OPT_TARGETS,
	OPT_JSON,
	OPT_CSV,
	OPT_PLOT,
	OPT_VERSION,
};

static const struct option long_options[] = {
	{"routes", required_argument, NULL, OPT_ROUTES},
	{"kernel", no_argument, NULL, OPT_KERNEL},
	{"updates", required_argument, NULL, OPT_UPDATES},
	{"family", required_argument, NULL, OPT_FAMILY},
	{"nexthops", required_argument, NULL, OPT_NEXTHOPS},
	{"size", required_argument, NULL, OPT_SIZE},
	{"max-routes", required_argument, NULL, OPT_MAX_ROUTES},
	{"shape", required_argument, NULL, OPT_SHAPE},
	{"engine", required_argument, NULL, OPT_ENGINE},
	{"simd", required_argument, NULL, OPT_SIMD},
	{"peers", required_argument, NULL, OPT_PEERS},
	{"call", required_argument, NULL, OPT_CALL},
	{"traffic", required_argument, NULL, OPT_TRAFFIC},
	{"batch", required_argument, NULL, OPT_BATCH},
	{"threads", required_argument, NULL, OPT_THREADS},
	{"rounds", required_argument, NULL, OPT_ROUNDS},
	{"slice", required_argument, NULL, OPT_SLICE},
	{"quick", no_argument, NULL, OPT_QUICK},
	{"summary", no_argument, NULL, OPT_SUMMARY},
	{"full", no_argument, NULL, OPT_FULL},
	{"targets", no_argument, NULL, OPT_TARGETS},
	{"json", no_argument, NULL, OPT_JSON},
	{"csv", no_argument, NULL, OPT_CSV},
	{"plot", required_argument, NULL, OPT_PLOT},
	{"help", no_argument, NULL, 'h'},
	{"version", no_argument, NULL, OPT_VERSION},
	{0},
};

void options_describe(FILE *out)
{
	fputs("Input:\n"
	      "  --routes FILE     a table, as text or MRT; may be repeated (a synthetic full "
	      "view)\n"
	      "  --kernel          the main table of this network namespace, which is only read\n"
	      "  --updates FILE    announcements and withdrawals; may be repeated (synthetic "
	      "ones)\n"
	      "  --family LIST     4, 6 (both); -4 and -6 do the same\n"
	      "  --nexthops N      draw next hops from N, or 'file' for a file's labels (1000)\n"
	      "  --size N          routes in the synthetic view (as many as the Internet has)\n"
	      "  --max-routes N    the largest table that an experiment makes up (2000000)\n"
	      "  --shape TEXT      in size, sweep, shapes, threads: only tables named so\n"
	      "Contenders:\n"
	      "  --engine LIST     flat, lpc, radix (all)\n"
	      "  --simd PATH       auto, portable, avx2 or avx512, for flat's batches (auto)\n"
	      "  --peers LIST      dpdk, linux, or none (all)\n"
	      "Timing:\n"
	      "  --call LIST       reader, batch, single, locking, latency (all)\n"
	      "  --traffic LIST    random, routed, hot (all)\n"
	      "  --batch N         addresses in a batch (64; in lookups and bursts, 4 to 64)\n"
	      "  --threads N       readers in lookups (1); the most in threads (one a core)\n"
	      "  --rounds N        rounds of each measurement (9; 3 of a whole load; 12 in "
	      "threads)\n"
	      "  --slice MS        how long lookups are timed in each round (10)\n"
	      "  --quick           tiny tables and short rounds: a check, whose times mean little\n"
	      "Output:\n"
	      "  --summary         one screen beside DPDK (if no experiment is named)\n"
	      "  --full            a table of every figure (if one is)\n"
	      "  --targets         mark the project's own targets in the tables\n"
	      "  --json, --csv     every figure, for programs\n"
	      "  --plot DIR        also write DIR/index.html with charts; needs gnuplot\n"
	      "  --help, --version\n",
	      out);
}

static unsigned int parse_member(const char *option, const char *text, size_t length,
				 const char *const *names)
{
	char choices[128] = "";
	size_t count = 0, used = 0;

	for (; names[count]; count++) {
		if (strlen(names[count]) == length && !strncasecmp(text, names[count], length))
			return 1U << count;
		used += (size_t)snprintf(choices + used, sizeof(choices) - used, "%s, ",
					 names[count]);
	}
	if (length == 3 && !strncasecmp(text, "all", length))
		return (1U << count) - 1;
	cli_die("%s takes %sor all, not '%.*s'", option, choices, (int)length, text);
}

/* A list of @names, with commas between. */
static unsigned int parse_set(const char *option, const char *text, const char *const *names)
{
	unsigned int set = 0;

	do {
		size_t length = strcspn(text += strspn(text, " "), ",");

		set |= parse_member(option, text, length, names);
		text += length;
	} while (*text++);
	return set;
}

static void add_path(struct paths *paths, const char *option, const char *path)
{
	if (paths->count == MAX_FILES)
		cli_die("%s may be given %d times at most", option, MAX_FILES);
	paths->at[paths->count++] = path;
}

static void set_format(struct options *options, enum format format)
{
	if (options->format != FORMAT_DEFAULT && options->format != format)
		cli_die("--summary, --full, --json and --csv exclude each other; 'fibbench show' "
			"converts a saved run");
	options->format = format;
}

static void parse_input_option(struct options *options, int option, const char *value)
{
	static const char *const families[] = {"4", "6", NULL};

	switch (option) {
	case OPT_ROUTES:
		add_path(&options->routes, "--routes", value);
		break;
	case OPT_KERNEL:
		options->kernel = true;
		break;
	case OPT_UPDATES:
		add_path(&options->updates, "--updates", value);
		break;
	case '4':
	case '6':
		options->families |= option == '4' ? 1 : 2;
		break;
	case OPT_FAMILY:
		value += strncasecmp(value, "ipv", 3) ? 0 : 3;
		options->families |= parse_set("--family", value, families);
		break;
	case OPT_NEXTHOPS:
		options->nexthops =
			strcasecmp(value, "file")
				? (uint32_t)cli_number("--nexthops", value, 2, INT32_MAX)
				: 0;
		break;
	case OPT_SIZE:
		options->view_routes = (size_t)cli_number("--size", value, 1, MAX_MADE_ROUTES);
		break;
	case OPT_MAX_ROUTES:
		options->max_routes =
			(size_t)cli_number("--max-routes", value, 100, MAX_MADE_ROUTES);
		break;
	case OPT_SHAPE:
		options->shape = value;
		break;
	default:
		cli_die("try 'fibbench --help'");
	}
}

static void parse_option(struct options *options, int option, const char *value)
{
	/* In the order of enum fib_engine, so that a bit's number is its engine. */
	static const char *const engines[] = {"default", "flat", "lpc", "radix", NULL};
	static const char *const peers[] = {"dpdk", "linux", "none", NULL};

	switch (option) {
	case OPT_ENGINE:
		options->engines |= parse_set("--engine", value, engines);
		break;
	case OPT_SIMD:
		options->simd = cli_simd("--simd", value);
		break;
	case OPT_PEERS:
		options->peers |= parse_set("--peers", value, peers);
		break;
	case OPT_CALL:
		options->calls |= parse_set("--call", value, call_names);
		break;
	case OPT_TRAFFIC:
		options->traffic |= parse_set("--traffic", value, traffic_names);
		break;
	case OPT_BATCH:
		options->batch = (size_t)cli_number("--batch", value, 1, MAX_BATCH);
		options->batch_given = true;
		break;
	case OPT_THREADS:
		options->threads = (unsigned int)cli_number("--threads", value, 1, MAX_THREADS);
		break;
	case OPT_ROUNDS:
		options->pace.rounds = (size_t)cli_number("--rounds", value, 1, MAX_ROUNDS);
		options->rounds_given = true;
		break;
	case OPT_SLICE:
		options->pace.slice_ns = 1e6 * cli_real("--slice", value, 0.01, 60000);
		break;
	case OPT_QUICK:
		options->quick = true;
		break;
	case OPT_TARGETS:
		options->targets = true;
		break;
	case OPT_SUMMARY:
	case OPT_FULL:
		set_format(options, option == OPT_FULL ? FORMAT_TABLE : FORMAT_SUMMARY);
		break;
	case OPT_JSON:
	case OPT_CSV:
		set_format(options, option == OPT_JSON ? FORMAT_JSON : FORMAT_CSV);
		break;
	case OPT_PLOT:
		options->plot = value;
		break;
	case 'h':
		options->help = true;
		break;
	case OPT_VERSION:
		cli_print_version();
		exit(cli_finish(CLI_OK));
	default:
		parse_input_option(options, option, value);
	}
}

static void fill_in_defaults(struct options *options)
{
	unsigned int *sets[] = {&options->families, &options->engines, &options->peers,
				&options->calls, &options->traffic};

	for (size_t i = 0; i < sizeof(sets) / sizeof(*sets); i++)
		if (!*sets[i])
			*sets[i] = ~0U;
	if (in_set(options->engines, FIB_ENGINE_DEFAULT))
		options->engines |= 1U << FIB_ENGINE_FLAT;
	if (options->format == FORMAT_DEFAULT)
		options->format =
			options->word_count || options->targets ? FORMAT_TABLE : FORMAT_SUMMARY;
	options->glance = !options->word_count && !has_real_routes(options);
	if (!options->pace.rounds && options->quick)
		options->pace.rounds = 3;
	if (!options->pace.rounds)
		options->pace.rounds = options->glance ? 5 : 9;
	if (options->pace.slice_ns == 0)
		options->pace.slice_ns = options->quick ? 1e4 : 1e7;
	if (!options->max_routes)
		options->max_routes = options->quick ? 1000 : 2000000;
	if (!options->view_routes && options->quick)
		options->view_routes = 2000;
}

void options_parse(struct options *options, int argc, char **argv)
{
	int option;

	*options = (struct options){.nexthops = USUAL_NEXTHOPS, .batch = 64, .shape = ""};
	while ((option = getopt_long(argc, argv, "46h", long_options, NULL)) != -1)
		parse_option(options, option, optarg);
	options->words = argv + optind;
	options->word_count = (size_t)(argc - optind);
	if (has_real_routes(options) && options->view_routes)
		cli_die("--size is for the synthetic view, so it does not go with --routes or "
			"--kernel");
	if (!has_real_routes(options) && !options->nexthops)
		cli_die("--nexthops file needs --routes or --kernel");
	if (options->targets && options->format == FORMAT_SUMMARY)
		cli_die("--targets marks the full tables, so it does not go with --summary");
	fill_in_defaults(options);
}
