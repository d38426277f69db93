/* SPDX-License-Identifier: MIT */
/* Running a whole file of commands, and reporting how each went. */
#include "fibctl/batch/run.h"

#include <inttypes.h>
#include <stdlib.h>

#include "fibctl/batch/names.h"

#define NAMED(error)                                                                               \
	{                                                                                          \
#error, error                                                                      \
	}

static const struct named errno_names[] = {
	NAMED(EACCES),	     NAMED(EADDRNOTAVAIL), NAMED(EAGAIN), NAMED(EBUSY),	 NAMED(EEXIST),
	NAMED(EHOSTUNREACH), NAMED(EINVAL),	   NAMED(ELOOP),  NAMED(EMLINK), NAMED(ENETDOWN),
	NAMED(ENETUNREACH),  NAMED(ENODEV),	   NAMED(ENOENT), NAMED(ENOMEM), NAMED(ENOSPC),
	NAMED(EOPNOTSUPP),   NAMED(EPERM),	   NAMED(ERANGE), NAMED(ESRCH),	 {0},
};

/* Each line of @text after "#= ", with its blanks squeezed and trimmed. */
static void print_annotations(FILE *out, char *text)
{
	char *lines = NULL;

	for (char *line = strtok_r(text, "\n", &lines); line; line = strtok_r(NULL, "\n", &lines)) {
		char *words = NULL;

		fputs("#=", out);
		for (char *word = strtok_r(line, " \t", &words); word;
		     word = strtok_r(NULL, " \t", &words))
			fprintf(out, " %s", word);
		fputc('\n', out);
	}
}

static int run_annotated(struct script *s, char *command, const struct run_opts *opts)
{
	char *text = NULL;
	size_t size;

	s->out = cli_need(open_memstream(&text, &size));

	const int error = script_run(s, opts->family, command);
	fclose(s->out);
	s->out = opts->out;
	print_annotations(opts->out, cli_need(text));
	if (error && !has_complaint(s))
		fprintf(opts->out, "#= error %s\n", name_of(errno_names, (uint32_t)-error).text);
	free(text);
	return error;
}

/* Join lines that end in a backslash. Return: 1, 0 at the end, or -EINVAL with a complaint. */
static int read_command(struct script *s, struct input *in, const struct run_opts *opts,
			char *command)
{
	struct span line;
	size_t length = 0;
	int status;

	while ((status = input_line(in, &line)) > 0) {
		if (opts->annotate && span_starts(span_trim(line), "#="))
			continue;
		if (span_has(line, '\0'))
			return complain(s, "the line has a NUL byte, so this is not text");
		if (line.length >= INPUT_MAX_LINE - length)
			return complain(s, "a command has at most %zu bytes", INPUT_MAX_LINE - 1);
		if (opts->annotate)
			fprintf(opts->out, "%.*s\n", (int)line.length, line.at);
		while (line.length && is_blank(line.at[line.length - 1]))
			line.length--;
		memcpy(command + length, line.at, line.length);
		length += line.length;
		command[length] = '\0';
		if (!line.length || command[length - 1] != '\\' || span_has(line, '#'))
			return 1;
		length--;
	}
	if (status < 0)
		complain(s, "%s", in->error ? in->error : strerror(-status));
	else if (length)
		complain(s, "the last line ends in a backslash");
	return has_complaint(s) ? -EINVAL : 0;
}

enum run_result run_input(struct script *s, struct input *in, const struct run_opts *opts)
{
	char *command = cli_need(malloc(INPUT_MAX_LINE));
	enum run_result result = RUN_OK;

	s->out = opts->out;
	s->complaint[0] = '\0';
	while (!ferror(opts->out) && read_command(s, in, opts, command) > 0) {
		const int error = opts->annotate ? run_annotated(s, command, opts)
						 : script_run(s, opts->family, command);

		if (has_complaint(s))
			break;
		if (!error || opts->annotate)
			continue;
		result = RUN_FAILED;
		fflush(opts->out);
		fprintf(opts->errors, "RTNETLINK answers: %s\nCommand failed %s:%" PRIu64 "\n",
			strerror(-error), opts->name, in->line);
		if (!opts->force)
			break;
	}
	free(command);
	return has_complaint(s) ? RUN_UNREADABLE : result;
}
