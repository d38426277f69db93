/* SPDX-License-Identifier: MIT */
/* Putting a command together, trying it on the model, and printing it. */
#include "fibctl/snapshot/writer.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define NAMED_OMISSIONS 10

void writer_open(struct writer *w, const struct fib_router *kernel)
{
	const struct fib_router_opts opts = {sizeof(opts), .engine = FIB_ENGINE_LPC,
					     .sources = FIB_SOURCES_LINUX};

	*w = (struct writer){.kernel = kernel};

	const int error = script_open(&w->model, &opts);
	if (error)
		cli_die("cannot make a router: %s", strerror(-error));
	w->model->out = cli_need(open_memstream(&w->text, &w->size));
	w->model->prints_commands = true;
}

void writer_close(struct writer *w)
{
	if (w->omissions > NAMED_OMISSIONS)
		cli_warn("the script's comments name %zu more", w->omissions - NAMED_OMISSIONS);
	fclose(w->model->out);
	free(w->text);
	script_close(w->model);
}

void say(struct writer *w, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vfprintf(w->model->out, format, arguments);
	va_end(arguments);
}

char *take_text(struct writer *w)
{
	if (fflush(w->model->out) != 0)
		cli_need(NULL);

	size_t length = w->size;
	while (length && (w->text[length - 1] == ' ' || w->text[length - 1] == '\n'))
		length--;

	char *text = cli_need(strndup(w->text, length));
	rewind(w->model->out);
	return text;
}

bool says_the_same(struct writer *w, char *earlier)
{
	char *text = take_text(w);
	const bool is_same = strcmp(text, earlier) == 0;

	free(text);
	free(earlier);
	return is_same;
}

static int run(struct writer *w, const char *command)
{
	char *words = cli_need(strdup(command));
	const int error = script_run(w->model, 0, words);

	if (!error)
		puts(command);
	free(words);
	return error;
}

int attempt(struct writer *w)
{
	char *command = take_text(w);
	const int error = run(w, command);

	free(command);
	return error;
}

static void report(struct writer *w, const char *command, const char *cause)
{
	printf("# Not reproduced (%s): %s\n", cause, command);
	if (w->omissions++ < NAMED_OMISSIONS)
		cli_warn("not reproduced (%s): %.200s", cause, command);
}

void require(struct writer *w)
{
	char *command = take_text(w);
	const int error = run(w, command);

	if (error)
		report(w, command, *w->model->complaint ? w->model->complaint : strerror(-error));
	free(command);
}

void report_omission(struct writer *w, const char *cause)
{
	char *command = take_text(w);

	report(w, command, cause);
	free(command);
}

void check_listing(int error)
{
	if (error)
		cli_die("cannot list the routing state: %s", strerror(-error));
}
