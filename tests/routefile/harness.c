/* SPDX-License-Identifier: MIT */
/* Reading a file from memory, and checking the outcome as text. */
#include "harness.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libfib/text.h>

static char warned[8192];

__attribute__((format(printf, 1, 2))) static void note_warning(const char *format, ...)
{
	char line[ROUTEFILE_ERROR_SIZE];
	const size_t used = strlen(warned);
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	assert_true(snprintf(warned + used, sizeof(warned) - used, "%s\n", line) > 0);
}

static void print_route(FILE *to, const struct fib_route *route, const char *label)
{
	char text[FIB_TEXT_SIZE];

	assert_true(fib_format_prefix(text, &route->dst) > 0);
	fputs(text, to);
	if (route->src.len && fib_format_prefix(text, &route->src) > 0)
		fprintf(to, " from %s", text);
	if (route->metric)
		fprintf(to, " metric %" PRIu32, route->metric);
	fprintf(to, "%s%s\n", *label ? "=" : "", label);
}

const char *outcome(const void *data, size_t size, struct routefile_opts opts)
{
	static char *text;
	static size_t length;
	char error[ROUTEFILE_ERROR_SIZE];
	struct routefile file;

	free(text);
	FILE *to = open_memstream(&text, &length);
	assert_non_null(to);
	warned[0] = '\0';
	opts.warn = note_warning;
	if (routefile_parse(&file, "f", data, size, &opts, error) < 0)
		fprintf(to, "error: %s", error);
	for (size_t i = 0; i < file.route_count; i++)
		print_route(to, &file.routes[i], routefile_label(&file, file.routes[i].nexthop));
	routefile_free(&file);
	fclose(to);
	return text;
}

const char *warnings(void)
{
	return warned;
}

void assert_contains(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("'%s' is not in '%.2000s'", part, text);
}

void assert_routes(const char *text, const char *routes)
{
	assert_string_equal(outcome(text, strlen(text), DEFAULTS), routes);
	assert_string_equal(warnings(), "");
}

void assert_refused(const char *text, const char *place, const char *cause)
{
	const char *result = outcome(text, strlen(text), DEFAULTS);
	char start[64];

	snprintf(start, sizeof(start), "error: %s: ", place);
	if (strncmp(result, start, strlen(start)) != 0 || !strstr(result, cause))
		fail_msg("'%.200s' gave '%s'", text, result);
}
