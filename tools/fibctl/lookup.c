/* SPDX-License-Identifier: MIT */
/* fibctl lookup: taking addresses from the arguments or from standard input. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include <libfib/text.h>

#include "common/cli.h"
#include "common/progress.h"
#include "fibctl/answers.h"
#include "fibctl/commands.h"
#include "routefile/input.h"

static const char help[] =
	"Usage: fibctl lookup [OPTION]... FILE [ADDRESS]...\n"
	"Print address<TAB>prefix<TAB>label, with - for no match or no label. With no\n"
	"ADDRESS, read one a line from standard input, with or without a source after it.\n"
	"The exit status is 1 if no address has a route.\n"
	"\nExamples:\n"
	"  fibctl lookup routes.txt 192.0.2.1 2001:db8::1\n"
	"  cut -d' ' -f1 access.log | fibctl lookup --label origin-as rib.mrt.gz\n"
	"  ip -6 route | fibctl lookup --from 2001:db8:f::1 - 2001:db8:a::1\n"
	"\nOptions:\n"
	"  --from ADDRESS      the source of the lookups, for source-specific IPv6 routes\n"
	"  --explain           show each lookup's path through the engine's tree\n"
	"  --json              print one JSON object a line\n";

static const struct option options[] = {
	{"from", required_argument, NULL, 'f'},
	{"explain", no_argument, NULL, 'e'},
	{"json", no_argument, NULL, 'j'},
	{0},
};

struct lookup {
	struct source source;
	struct fib_prefix from;
	struct answers answers;
	bool failed;
};

/* Parse "ADDRESS", "ADDRESS SOURCE" or "ADDRESS from SOURCE". Return: NULL, or what is wrong. */
static const char *parse_query(struct query *query, struct span text, const struct fib_prefix *from)
{
	const char *cause = NULL;

	query->text = text;
	query->src = *from;
	if (fib_parse_address(&query->dst, text.at, text.length, NULL) < 0) {
		query->text = span_word(&text, NULL);
		if (fib_parse_address(&query->dst, query->text.at, query->text.length, &cause) < 0)
			return cause;

		struct span source = span_word(&text, NULL);
		const bool announced = span_among(source, "from");
		if (announced)
			source = span_word(&text, NULL);
		if (text.length ||
		    ((source.length || announced) &&
		     fib_parse_address(&query->src, source.at, source.length, NULL) < 0))
			return "only a source address may follow the address";
	}
	if (query->dst.family == AF_INET6 && query->src.family == AF_INET)
		return "an IPv6 address cannot have an IPv4 source";
	return NULL;
}

static void parse_argument(struct lookup *lookup, struct query *query, const char *text)
{
	const char *cause = parse_query(query, span_of(text), &lookup->from);

	if (cause)
		cli_die("'%s': %s", text, cause);
}

/* A bad line is reported, and the rest are still answered, as grep does with a bad file. */
static void take_line(struct lookup *lookup, struct span line, uint64_t number)
{
	const char *cause = parse_query(answers_next(&lookup->answers), line, &lookup->from);

	if (!cause) {
		answers_commit(&lookup->answers);
		return;
	}
	line = span_trim(line);
	if (!line.length || *line.at == '#')
		return;
	answers_flush(&lookup->answers);
	fflush(stdout);
	cli_warn("(standard input):%" PRIu64 ": '%.*s': %s", number, SPAN_ARGS(line), cause);
	lookup->failed = true;
}

static void answer_stream(struct lookup *lookup)
{
	/* A pipe's reader may be printing to the same terminal. */
	const bool show_progress = !lookup->source.quiet && lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0;
	struct input input;
	struct span line;
	int result = input_open_plain(&input, STDIN_FILENO);

	while (result == 0 && (result = input_line(&input, &line)) == 1) {
		do
			take_line(lookup, line, input.line);
		while ((result = input_buffered_line(&input, &line)) == 1);
		/* Before the next read, which moves the lines and may wait for these answers. */
		answers_flush(&lookup->answers);
		if (fflush(stdout) != 0 || ferror(stdout))
			break;
		if (show_progress)
			progress_show("lines answered:", input.line, 0);
	}
	if (result < 0) {
		cli_warn("(standard input):%" PRIu64 ": %s", input.line, input.error);
		lookup->failed = true;
	}
	input_close(&input);
}

static void parse_options(struct lookup *lookup, int argc, char **argv)
{
	struct source *source = &lookup->source;
	const char *cause;

	for (int option; (option = source_getopt(source, argc, argv, options, help)) != -1;) {
		if (option == 'e')
			lookup->answers.explain = source->reading.keep_changes = true;
		else if (option == 'j')
			lookup->answers.json = true;
		else if (fib_parse_address(&lookup->from, optarg, strlen(optarg), &cause) < 0)
			cli_die("--from '%s': %s", optarg, cause);
	}
	if (optind == argc && source->path && strcmp(source->path, "-") == 0)
		cli_die("standard input cannot hold both the routes and the addresses");
	/* A mistyped address should not cost a load, nor half an answer. */
	for (int i = optind; i < argc; i++)
		parse_argument(lookup, &(struct query){0}, argv[i]);
}

int lookup_main(int argc, char **argv)
{
	static char output[128 * 1024];
	struct tables tables;
	struct lookup lookup = {0};

	parse_options(&lookup, argc, argv);
	setvbuf(stdout, output, _IOFBF, sizeof(output));
	tables_load(&tables, &lookup.source, VALUES_ARE_ROUTES, NULL);
	lookup.answers.tables = &tables;
	if (optind == argc)
		answer_stream(&lookup);
	for (int i = optind; i < argc; i++) {
		parse_argument(&lookup, answers_next(&lookup.answers), argv[i]);
		answers_commit(&lookup.answers);
	}
	answers_flush(&lookup.answers);
	tables_free(&tables);
	if (lookup.failed)
		return CLI_TROUBLE;
	return lookup.answers.any_found ? CLI_OK : CLI_NOTHING_FOUND;
}
