/* SPDX-License-Identifier: MIT */
/* A script's router, and cutting a line into the words of a command. */
#include "fibctl/batch/script.h"

#include <stdlib.h>
#include <string.h>

#include "fibctl/batch/device.h"
#include "fibctl/batch/words.h"
#include "routefile/span.h"

int script_open(struct script **out, const struct fib_router_opts *opts)
{
	struct script *s = cli_need(calloc(1, sizeof(*s)));
	struct fib_router_opts with_encap = *opts;

	with_encap.flags |= FIB_ROUTER_ENCAP;

	const int error = fib_router_create(&s->router, &with_encap);
	if (error) {
		free(s);
		return error;
	}
	s->out = stdout;
	s->conf_all.of[CONF_SEND_REDIRECTS] = s->conf_default.of[CONF_SEND_REDIRECTS] = 1;
	s->next_ifindex = FIB_LOOPBACK + 1;
	s->devices = cli_grow(NULL, s->device_count++, sizeof(*s->devices));
	s->devices[0] = link_template(s, device_kind_named("loopback")).device;
	s->devices[0].ifindex = FIB_LOOPBACK;
	*out = s;
	return 0;
}

void script_close(struct script *s)
{
	fib_router_destroy(s->router);
	free(s->devices);
	free(s->notes);
	free(s);
}

static bool starts_blank(struct span rest)
{
	return !rest.length || is_blank(*rest.at) || span_starts(rest, "\xc2\xa0");
}

/* A quote closes only where a blank follows, so any interface name can stand between two. */
static size_t word_length(struct span rest)
{
	const bool is_quoted = *rest.at == '"' || *rest.at == '\'';
	size_t length = 0;

	for (size_t i = 1; is_quoted && i < rest.length; i++)
		if (rest.at[i] == *rest.at && starts_blank(span_from(rest, i + 1)))
			return i + 1;
	while (!starts_blank(span_from(rest, length)) && rest.at[length] != '#')
		length++;
	return length;
}

/* As in ip, a word may be in quotes, and # starts a comment anywhere else. */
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
	if (accept_word(s, "tun/nel"))
		return tunnel_command(s);
	if (accept_word(s, "tunt/ap"))
		return tuntap_command(s);
	if (accept_word(s, "n/eighbour n/eighbor"))
		return neighbour_command(s);
	if (accept_word(s, "sysctl"))
		return sysctl_command(s);
	return complain(s,
			"'%.64s' is not route, rule, nexthop, address, link, tunnel, tuntap, "
			"neighbour or sysctl",
			peek_word(s));
}

int script_run(struct script *s, uint8_t family, char *line)
{
	s->family = family;
	s->word_count = s->next_word = s->room_used = 0;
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
