/* SPDX-License-Identifier: MIT */
/* A script's router, and cutting a line into the words of a command. */
#include "fibctl/batch/script.h"

#include <stdlib.h>
#include <string.h>

#include "fibctl/batch/words.h"
#include "routefile/span.h"

int script_open(struct script **out, const struct fib_router_opts *opts)
{
	struct script *s = cli_need(calloc(1, sizeof(*s)));
	const int error = fib_router_create(&s->router, opts);

	if (error) {
		free(s);
		return error;
	}
	s->out = stdout;
	s->device_count = FIB_LOOPBACK + 1;
	s->devices = cli_need(calloc(s->device_count, sizeof(*s->devices)));
	s->devices[FIB_LOOPBACK].kind = DEVICE_LOOPBACK;
	*out = s;
	return 0;
}

void script_close(struct script *s)
{
	fib_router_destroy(s->router);
	free(s->devices);
	free(s);
}

static size_t word_length(struct span rest)
{
	size_t length = 0;

	while (length < rest.length && rest.at[length] != '#' && !is_blank(rest.at[length]) &&
	       !span_starts(span_from(rest, length), "\xc2\xa0"))
		length++;
	return length;
}

/* As in ip, # starts a comment anywhere, and a word may be in quotes. */
static void split(struct script *s, char *line)
{
	struct span rest = span_trim(span_of(line));

	while (rest.length && rest.at[0] != '#') {
		char *word = line + (rest.at - line);
		size_t length = word_length(rest);

		rest = span_trim(span_from(rest, length));
		if (rest.length && rest.at[0] == '#')
			rest.length = 0;
		if (length > 2 && (word[0] == '"' || word[0] == '\'') &&
		    word[length - 1] == word[0]) {
			word++;
			length -= 2;
		}
		word[length] = '\0';
		if (s->word_count == SCRIPT_MAX_WORDS) {
			complain(s, "a command has at most %d words", SCRIPT_MAX_WORDS);
			return;
		}
		s->words[s->word_count++] = word;
	}
}

static int run_object(struct script *s)
{
	if (accept_word(s, "r/oute"))
		return route_command(s);
	if (accept_word(s, "ru/le"))
		return rule_command(s);
	if (accept_word(s, "nex/thop"))
		return nexthop_command(s);
	if (accept_word(s, "a/ddress"))
		return address_command(s);
	if (accept_word(s, "l/ink"))
		return link_command(s);
	if (accept_word(s, "sysctl"))
		return sysctl_command(s);
	return complain(s, "'%.64s' is not route, rule, nexthop, address, link or sysctl",
			peek_word(s));
}

int script_run(struct script *s, uint8_t family, char *line)
{
	s->family = family;
	s->word_count = s->next_word = 0;
	s->complaint[0] = '\0';
	split(s, line);
	if (!s->word_count)
		return 0;
	/* Lines are often pasted from a shell. */
	accept_word(s, "ip");
	if (accept_word(s, "-4"))
		s->family = AF_INET;
	else if (accept_word(s, "-6"))
		s->family = AF_INET6;

	const int error = run_object(s);
	return has_complaint(s) ? -EINVAL : error;
}
