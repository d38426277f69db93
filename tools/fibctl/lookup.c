/* SPDX-License-Identifier: MIT */
/* fibctl lookup: taking addresses from the arguments or from standard input. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include <libfib/text.h>

#include "common/cli.h"
#include "fibctl/answers.h"
#include "fibctl/commands.h"
#include "fibctl/fields.h"
#include "fibctl/output.h"
#include "fibctl/rows.h"

#define MAX_FIELDS	 64
#define NAMED_DIVERSIONS 10

static const char help[] =
	"Usage: fibctl lookup [OPTION]... FILE [ADDRESS]...\n"
	"Print address<TAB>prefix<TAB>label, with - for no match or no label. With no\n"
	"ADDRESS, read one a line from standard input, with or without a source after it.\n"
	"The exit status is 1 if no address has a route.\n"
	"\nExamples:\n"
	"  fibctl lookup routes.txt 192.0.2.1 2001:db8::1\n"
	"  fibctl lookup --field 1 --label origin-as rib.mrt.gz <access.log\n"
	"  fibctl lookup --field 4 --field 5 --separator , sites.csv <flows.csv\n"
	"  ip -6 route | fibctl lookup --from 2001:db8:f::1 - 2001:db8:a::1\n"
	"\nOptions:\n"
	"  --field N           print each line whole, then the prefix and label for the\n"
	"                      address in its field N, from 1; may be repeated\n"
	"  --separator C       what separates fields: a character, or tab; else any blanks\n"
	"  --from ADDRESS      the source of the lookups, for source-specific IPv6 routes\n"
	"  --explain           show each lookup's path through the engine's tree\n"
	"  --json              print one JSON object a line\n";

static const struct option options[] = {
	{"field", required_argument, NULL, 'f'},
	{"separator", required_argument, NULL, 's'},
	{"from", required_argument, NULL, OPTION_FROM},
	{"explain", no_argument, NULL, 'e'},
	{"json", no_argument, NULL, 'j'},
	{0},
};

struct field_choice {
	uint32_t number;
	bool any_good;
	uint64_t bad_rows, first_bad_row;
	char first_bad[81];
};

struct lookup {
	struct source source;
	struct field_choice fields[MAX_FIELDS];
	size_t field_count;
	char separator;
	struct answers answers;
	bool failed;
};

static void flush(void *ctx)
{
	struct lookup *lookup = ctx;

	answers_flush(&lookup->answers);
	output_flush();
}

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
	const char *cause = parse_query(query, span_of(text), &lookup->source.from);

	if (cause)
		cli_die("'%s': %s", text, cause);
}

/* A bad row is reported, and answered as a miss, so that the answers stay in step with the rows. */
static void take_address_row(void *ctx, struct span row, uint64_t number)
{
	struct lookup *lookup = ctx;
	struct query *query = answers_next(&lookup->answers);
	const char *cause = parse_query(query, row, &lookup->source.from);

	if (cause) {
		row = span_trim(row);
		*query = (struct query){.text = fields_find(row, 1, '\t')};
	}
	answers_commit(&lookup->answers);
	if (!cause || !row.length || *row.at == '#')
		return;
	flush(lookup);
	fflush(stdout);
	cli_warn("(standard input):%" PRIu64 ": '%.*s': %s", number, SPAN_ARGS(row), cause);
	lookup->failed = true;
}

static void take_log_row(void *ctx, struct span row, uint64_t number)
{
	struct lookup *lookup = ctx;

	for (size_t i = 0; i < lookup->field_count; i++) {
		struct field_choice *field = &lookup->fields[i];
		struct query *query = answers_next(&lookup->answers);
		const struct span text = fields_find(row, field->number, lookup->separator);

		query->text = (struct span){row.at, i == 0 ? row.length : 0};
		query->src = lookup->source.from;
		query->row_goes_on = i + 1 < lookup->field_count;
		if (fields_parse_address(&query->dst, text)) {
			field->any_good = true;
		} else {
			query->dst.family = AF_UNSPEC;
			if (span_trim(row).length && !field->bad_rows++) {
				field->first_bad_row = number;
				snprintf(field->first_bad, sizeof(field->first_bad), "%.*s",
					 SPAN_ARGS(text));
			}
		}
		answers_commit(&lookup->answers);
	}
}

/* Logs have headers and odd lines, so only a field that never holds an address is an error. */
static void report_bad_fields(struct lookup *lookup)
{
	for (size_t i = 0; i < lookup->field_count; i++) {
		const struct field_choice *field = &lookup->fields[i];

		if (!field->bad_rows || (field->any_good && lookup->source.quiet))
			continue;
		cli_warn("(standard input):%" PRIu64 ": field %" PRIu32 ", '%s', is no address; "
			 "such lines: %" PRIu64 "%s",
			 field->first_bad_row, field->number, field->first_bad, field->bad_rows,
			 field->any_good ? "" : ", which is all; check --field and --separator");
		lookup->failed |= !field->any_good;
	}
}

static void answer_stream(struct lookup *lookup)
{
	const struct row_handler handler = {
		.take = lookup->field_count ? take_log_row : take_address_row,
		.flush = flush,
		.ctx = lookup,
		/* A pipe's reader may be printing to the same terminal. */
		.show_progress = !lookup->source.quiet && lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0,
	};

	if (!rows_read(&handler))
		lookup->failed = true;
	report_bad_fields(lookup);
}

static char parse_separator(const char *text)
{
	if (span_among(span_of(text), "tab \\t"))
		return '\t';
	if (strlen(text) != 1 || strchr("\"\r\n", *text))
		cli_die("--separator takes one character or the word tab, not '%s'", text);
	return *text;
}

static void parse_options(struct lookup *lookup, int argc, char **argv)
{
	struct source *source = &lookup->source;
	struct answers *answers = &lookup->answers;

	for (int option; (option = source_getopt(source, argc, argv, options, help)) != -1;) {
		if (option == 'e')
			answers->explain = source->reading.keep_changes = true;
		else if (option == 'j')
			answers->json = true;
		else if (option == 's')
			lookup->separator = parse_separator(optarg);
		else if (lookup->field_count == MAX_FIELDS)
			cli_die("give --field %d times at most", MAX_FIELDS);
		else
			lookup->fields[lookup->field_count++].number =
				(uint32_t)cli_number("--field", optarg, 1, UINT32_MAX);
	}
	if (lookup->field_count && (answers->json || answers->explain || optind < argc))
		cli_die("--field annotates standard input, so it does not go with --json, "
			"--explain or an ADDRESS");
	if (lookup->separator != ANY_BLANKS && !lookup->field_count)
		cli_die("--separator goes with --field");
	if (optind == argc && source->path && strcmp(source->path, "-") == 0)
		cli_die("standard input cannot hold both the routes and the addresses");
	/* A mistyped address should not cost a load, nor half an answer. */
	for (int i = optind; i < argc; i++)
		parse_argument(lookup, &(struct query){0}, argv[i]);
	answers->several_a_row = lookup->field_count > 1;
	answers->rule_warnings = source_heeds_rules(source) ? NAMED_DIVERSIONS : 0;
}

int lookup_main(int argc, char **argv)
{
	struct tables tables;
	struct lookup lookup = {.separator = ANY_BLANKS};

	parse_options(&lookup, argc, argv);
	tables_load(&tables, &lookup.source, VALUES_ARE_ROUTES, NULL);
	lookup.answers.tables = &tables;
	if (optind == argc)
		answer_stream(&lookup);
	for (int i = optind; i < argc; i++) {
		parse_argument(&lookup, answers_next(&lookup.answers), argv[i]);
		answers_commit(&lookup.answers);
	}
	flush(&lookup);
	tables_free(&tables);
	if (lookup.failed)
		return CLI_TROUBLE;
	return lookup.answers.any_found ? CLI_OK : CLI_NOTHING_FOUND;
}
