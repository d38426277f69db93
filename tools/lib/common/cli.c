/* SPDX-License-Identifier: MIT */
/* Messages, exit statuses and strict option values. */
#include "common/cli.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libfib/text.h>

#include "common/progress.h"

void cli_start(void)
{
	signal(SIGPIPE, SIG_DFL);
}

int cli_finish(int status)
{
	progress_clear();
	if (fflush(stdout) == 0 && !ferror(stdout))
		return status;
	cli_warn("cannot write the output: %s", strerror(errno));
	return CLI_TROUBLE;
}

__attribute__((format(printf, 1, 0))) static void report(const char *format, va_list args)
{
	char message[8192];

	vsnprintf(message, sizeof(message), format, args);
	/* Messages quote files, whose bytes must not drive the terminal. */
	for (char *at = message; *at; at++) {
		if (iscntrl((unsigned char)*at) && *at != '\n' && *at != '\t')
			*at = '?';
	}
	progress_clear();
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, message);
}

void cli_warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	report(format, args);
	va_end(args);
}

void cli_die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	report(format, args);
	va_end(args);
	exit(CLI_TROUBLE);
}

void *cli_need(void *pointer)
{
	if (!pointer)
		cli_die("out of memory");
	return pointer;
}

void *cli_grow(void *array, size_t count, size_t item_size)
{
	const bool is_full = (count & (count + 1)) == 0;

	return cli_need(is_full ? reallocarray(array, 2 * count + 1, item_size) : array);
}

void cli_print_version(void)
{
	printf("%s (libfib) %s\n", program_invocation_short_name, fib_version());
}

uint64_t cli_number(const char *option, const char *text, uint64_t min, uint64_t max)
{
	char *end;

	errno = 0;
	const unsigned long long value = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || errno || value < min || value > max)
		cli_die("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option,
			min, max, text);
	return value;
}

double cli_real(const char *option, const char *text, double min, double max)
{
	char *end;
	const double value = strtod(text, &end);

	if (end == text || *end || !(value >= min && value <= max))
		cli_die("%s takes a number from %g to %g, not '%s'", option, min, max, text);
	return value;
}

enum fib_engine cli_engine(const char *option, const char *text)
{
	enum fib_engine engine;

	if (fib_parse_engine(&engine, text) < 0)
		cli_die("%s takes flat, lpc or radix, not '%s'", option, text);
	return engine;
}

enum fib_simd cli_simd(const char *option, const char *text)
{
	enum fib_simd simd;

	if (fib_parse_simd(&simd, text) < 0)
		cli_die("%s takes auto, portable, avx2 or avx512, not '%s'", option, text);
	return simd;
}
