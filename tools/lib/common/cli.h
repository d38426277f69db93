/* SPDX-License-Identifier: MIT */
/* What the command-line programs share: messages, exit statuses and strict option values. */
#ifndef TOOLS_COMMON_CLI_H
#define TOOLS_COMMON_CLI_H

#include <libfib/fib.h>

#define CLI_PRINTF(n) __attribute__((format(printf, n, (n) + 1)))

/* As grep's. */
enum cli_status { CLI_OK, CLI_NOTHING_FOUND, CLI_TROUBLE };

/* Let a closed pipe end the program quietly, even if its parent ignored SIGPIPE. */
void cli_start(void);

/* Flush standard output. Return: @status, or CLI_TROUBLE after reporting a write error. */
int cli_finish(int status);

/* Print "program: message" to standard error. Control characters are shown as '?'. */
CLI_PRINTF(1) void cli_warn(const char *format, ...);

/* As cli_warn(), then exit with CLI_TROUBLE. */
CLI_PRINTF(1) _Noreturn void cli_die(const char *format, ...);

/* Return @pointer, the result of an allocation, or die if it is NULL. */
__attribute__((returns_nonnull)) void *cli_need(void *pointer);

/* Return @array, which holds @count items and has grown only by this call, with room for one more.
 */
__attribute__((returns_nonnull)) void *cli_grow(void *array, size_t count, size_t item_size);

/* Print "program (libfib) version". */
void cli_print_version(void);

/* These return the value of @option, such as "--threads", or die saying what it takes. */
uint64_t cli_number(const char *option, const char *text, uint64_t min, uint64_t max);
double cli_real(const char *option, const char *text, double min, double max);
enum fib_engine cli_engine(const char *option, const char *text);
enum fib_simd cli_simd(const char *option, const char *text);

#endif
