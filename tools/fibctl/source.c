/* SPDX-License-Identifier: MIT */
/* The shared options, and the one place where routes are fetched. */
#include "fibctl/source.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libfib/text.h>

#include "common/cli.h"
#include "common/progress.h"
#include "kernel/rules.h"
#include "routefile/span.h"

#define MAX_OPTIONS 32

enum shared_option {
	OPTION_ENGINE = OPTION_FROM + 1,
	OPTION_KERNEL,
	OPTION_LINUX_SOURCES,
	OPTION_LABEL,
	OPTION_PEER,
	OPTION_COLUMN,
	OPTION_EXTENT,
	OPTION_TABLE,
	OPTION_MASK_HOST_BITS,
	OPTION_ALLOW_TRUNCATED,
	OPTION_VERSION,
};

static const struct option shared_options[] = {
	{"engine", required_argument, NULL, OPTION_ENGINE},
	{"kernel", no_argument, NULL, OPTION_KERNEL},
	{"linux-sources", no_argument, NULL, OPTION_LINUX_SOURCES},
	{"label", required_argument, NULL, OPTION_LABEL},
	{"peer", required_argument, NULL, OPTION_PEER},
	{"column", required_argument, NULL, OPTION_COLUMN},
	{"extent", required_argument, NULL, OPTION_EXTENT},
	{"table", required_argument, NULL, OPTION_TABLE},
	{"mask-host-bits", no_argument, NULL, OPTION_MASK_HOST_BITS},
	{"allow-truncated", no_argument, NULL, OPTION_ALLOW_TRUNCATED},
	{"quiet", no_argument, NULL, 'q'},
	{"help", no_argument, NULL, 'h'},
	{"version", no_argument, NULL, OPTION_VERSION},
};

static const char shared_help[] =
	"\nOptions for loading FILE (- is standard input):\n"
	"  --kernel            in place of FILE: the routes of this network namespace\n"
	"  --engine E          flat, lpc or radix\n"
	"  -4, -6              take one address family only\n"
	"  --label KIND        label BGP routes by next-hop (the default) or origin-as\n"
	"  --peer PEER         take one BGP peer's routes, by address or AS number\n"
	"  --column NAME       take labels from this column of a file with a header\n"
	"  --extent KIND       what follows a bare address: its length, the end of its range,\n"
	"                      a count or a wildcard mask; or host, if that is only a label\n"
	"  --table TABLE       take this routing table instead of main\n"
	"  --mask-host-bits    read 192.0.2.77/24 as 192.0.2.0/24\n"
	"  --allow-truncated   use what comes before the cut in a cut-off file\n"
	"  --linux-sources     let source routes hide plain ones, as Linux does\n"
	"  -q, --quiet         show neither warnings nor progress\n";

static enum routefile_label parse_label(const char *text)
{
	if (span_among(span_of(text), "next-hop nexthop"))
		return ROUTEFILE_NEXT_HOP;
	if (span_among(span_of(text), "origin-as origin asn"))
		return ROUTEFILE_ORIGIN_AS;
	cli_die("--label takes next-hop or origin-as, not '%s'; --column picks a column", text);
}

static enum routefile_extent parse_extent(const char *text)
{
	static const char *const names[] = {
		[ROUTEFILE_EXTENT_HOST] = "host",	  [ROUTEFILE_EXTENT_LENGTH] = "length",
		[ROUTEFILE_EXTENT_RANGE] = "range",	  [ROUTEFILE_EXTENT_COUNT] = "count",
		[ROUTEFILE_EXTENT_WILDCARD] = "wildcard",
	};

	for (size_t i = ROUTEFILE_EXTENT_HOST; i < sizeof(names) / sizeof(names[0]); i++) {
		if (span_among(span_of(text), names[i]))
			return (enum routefile_extent)i;
	}
	cli_die("--extent takes host, length, range, count or wildcard, not '%s'", text);
}

/* Return: false if @option is the command's own. */
static bool take_shared(struct source *source, int option, const char *help)
{
	const char *cause;

	switch (option) {
	case OPTION_FROM:
		if (fib_parse_address(&source->from, optarg, strlen(optarg), &cause) < 0)
			cli_die("--from '%s': %s", optarg, cause);
		break;
	case OPTION_ENGINE:
		source->engine = cli_engine("--engine", optarg);
		break;
	case OPTION_KERNEL:
		source->is_kernel = true;
		source->sources = FIB_SOURCES_LINUX;
		break;
	case OPTION_LINUX_SOURCES:
		source->sources = FIB_SOURCES_LINUX;
		break;
	case OPTION_LABEL:
		source->reading.label = parse_label(optarg);
		break;
	case OPTION_PEER:
		source->reading.peer = optarg;
		break;
	case OPTION_COLUMN:
		source->reading.column = optarg;
		break;
	case OPTION_EXTENT:
		source->reading.extent = parse_extent(optarg);
		break;
	case OPTION_TABLE:
		source->reading.table = optarg;
		break;
	case OPTION_MASK_HOST_BITS:
		source->reading.mask_host_bits = true;
		break;
	case OPTION_ALLOW_TRUNCATED:
		source->reading.allow_truncated = true;
		break;
	case '4':
	case '6':
		source->family = option == '4' ? AF_INET : AF_INET6;
		break;
	case 'q':
		source->quiet = true;
		break;
	case 'h':
		printf("%s%s", help, shared_help);
		exit(cli_finish(CLI_OK));
	case OPTION_VERSION:
		cli_print_version();
		exit(cli_finish(CLI_OK));
	case '?':
		cli_die("--help lists the command's options");
	default:
		return false;
	}
	return true;
}

static void take_file(struct source *source, int argc, char **argv)
{
	const struct routefile_opts *reading = &source->reading;

	if (source->is_kernel &&
	    (reading->label || reading->peer || reading->column || reading->extent))
		cli_die("--label, --peer, --column and --extent are for files, so they "
			"do not go with --kernel");
	if (source->is_kernel)
		return;
	if (optind == argc)
		cli_die("no route file is given; - is standard input");
	source->path = argv[optind++];
}

int source_getopt(struct source *source, int argc, char **argv, const struct option *own,
		  const char *help)
{
	struct option all[MAX_OPTIONS] = {0};
	size_t count = sizeof(shared_options) / sizeof(shared_options[0]);
	int option;

	memcpy(all, shared_options, sizeof(shared_options));
	for (; own->name; own++) {
		assert(count + 1 < MAX_OPTIONS);
		all[count++] = *own;
	}
	while ((option = getopt_long(argc, argv, "46hq", all, NULL)) != -1) {
		if (!take_shared(source, option, help))
			return option;
	}
	take_file(source, argc, argv);
	return -1;
}

void source_no_more_operands(int argc, char **argv)
{
	if (optind < argc)
		cli_die("'%s' is one argument too many; see --help", argv[optind]);
}

struct fib_prefix source_prefix_option(const char *option, const char *text)
{
	struct fib_prefix prefix;
	const char *cause;

	if (fib_parse_prefix(&prefix, text, strlen(text), 0, &cause) < 0)
		cli_die("%s '%s': %s", option, text, cause);
	return prefix;
}

struct fib_mirror *source_load(const struct source *source, struct routefile *file)
{
	struct routefile_opts opts = source->reading;
	char error[ROUTEFILE_ERROR_SIZE];

	if (source->is_kernel) {
		struct fib_mirror *kernel = kernel_open(file, opts.table, source->quiet);

		if (source_heeds_rules(source))
			kernel_warn_of_rules(kernel, source->family);
		return kernel;
	}
	if (!source->quiet) {
		opts.warn = cli_warn;
		opts.progress = progress_show;
	}
	if (routefile_read(file, source->path, &opts, error) < 0)
		cli_die("%s", error);
	return NULL;
}
