/* SPDX-License-Identifier: MIT */
/* Reading the words of a command: keywords, numbers, addresses and names. */
#include "fibctl/batch/words.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>
#include <strings.h>

#include <libfib/text.h>

int complain(struct script *s, const char *format, ...)
{
	va_list arguments;

	if (has_complaint(s))
		return -EINVAL;
	va_start(arguments, format);
	vsnprintf(s->complaint, sizeof(s->complaint), format, arguments);
	va_end(arguments);
	return -EINVAL;
}

int refuse_word(struct script *s, const char *command)
{
	if (!more_words(s))
		return complain(s, "'%s' is not complete", command);
	return complain(s, "'%.64s' is not supported in '%s'", peek_word(s), command);
}

const char *peek_word(const struct script *s)
{
	return more_words(s) ? s->words[s->next_word] : "";
}

static bool is_keyword(const char *word, const char *keyword, size_t length)
{
	const char *slash = memchr(keyword, '/', length);
	const size_t stem = slash ? (size_t)(slash - keyword) : length;
	const size_t given = strlen(word);

	if (given < stem || strncasecmp(word, keyword, stem) != 0)
		return false;
	if (!slash)
		return given == stem;
	return given < length && strncasecmp(word + stem, slash + 1, given - stem) == 0;
}

bool accept_word(struct script *s, const char *keywords)
{
	const char *word = peek_word(s);

	while (*word && *keywords) {
		const size_t length = strcspn(keywords, " ");

		if (tolower((unsigned char)*word) == *keywords &&
		    is_keyword(word, keywords, length)) {
			s->next_word++;
			return true;
		}
		keywords += length + (keywords[length] == ' ');
	}
	return false;
}

static bool is_wildcard(const char *word)
{
	return !strcasecmp(word, "default") || !strcasecmp(word, "all") || !strcasecmp(word, "any");
}

bool at_prefix(const struct script *s)
{
	const char *word = peek_word(s);

	return isdigit((unsigned char)*word) || strchr(word, ':') || is_wildcard(word);
}

const char *take_word(struct script *s)
{
	if (more_words(s))
		return s->words[s->next_word++];
	complain(s, "'%.64s' needs a value", s->words[s->word_count - 1]);
	return "";
}

char *take_room(struct script *s, size_t size)
{
	if (size > SCRIPT_ROOM - s->room_used) {
		complain(s, "a command's encapsulations have at most %d bytes", SCRIPT_ROOM);
		return NULL;
	}
	s->room_used += size;
	return memset(s->room + s->room_used - size, 0, size);
}

/* The keyword before the word that was read last. */
static const char *last_keyword(const struct script *s)
{
	const size_t place = s->next_word > 1 ? s->next_word - 2 : 0;

	return s->words[place - (place && strcmp(s->words[place], "lock") == 0)];
}

uint32_t parse_number(struct script *s, const char *text, size_t length, uint32_t min, uint32_t max)
{
	const bool is_hex = length > 2 && strncasecmp(text, "0x", 2) == 0;
	uint64_t value = 0;
	size_t i = is_hex ? 2 : 0;

	for (; i < length && value <= max; i++) {
		const int c = tolower((unsigned char)text[i]);

		if (!(is_hex ? isxdigit(c) : isdigit(c)))
			break;
		value = value * (is_hex ? 16 : 10) +
			(unsigned int)(c > '9' ? c - 'a' + 10 : c - '0');
	}
	if (!length || i < length || value < min || value > max)
		complain(s, "'%.64s' takes a number from %u to %u, not '%.*s'", last_keyword(s),
			 min, max, (int)(length < 64 ? length : 64), text);
	else if (!is_hex && length > 1 && text[0] == '0' && value > 7)
		complain(s, "'%.64s' has a leading zero, which ip reads as octal", text);
	return has_complaint(s) ? 0 : (uint32_t)value;
}

uint32_t take_number(struct script *s, uint32_t min, uint32_t max)
{
	const char *word = take_word(s);

	return parse_number(s, word, strlen(word), min, max);
}

struct fib_range take_range(struct script *s, uint32_t max)
{
	const char *word = take_word(s);
	const char *dash = strchr(word, '-');
	const uint32_t first = parse_number(s, word, strcspn(word, "-"), 0, max);

	return (struct fib_range){first, dash ? parse_number(s, dash + 1, strlen(dash + 1), 0, max)
					      : first};
}

static struct fib_prefix parse_prefix(struct script *s, const char *word, bool is_address)
{
	struct fib_prefix prefix = {0}, whole;
	const char *cause = NULL;
	const int error = is_address ? fib_parse_address(&prefix, word, strlen(word), &cause)
				     : fib_parse_prefix(&prefix, word, strlen(word),
							FIB_PARSE_MASK_HOST_BITS, &cause);

	if (error) {
		complain(s, "'%.64s' is not %s: %s", word, is_address ? "an address" : "a prefix",
			 cause);
		return (struct fib_prefix){0};
	}
	if (fib_parse_address(&whole, word, strcspn(word, "/"), NULL) == 0)
		prefix.addr = whole.addr;
	return prefix;
}

static struct fib_prefix take_of_family(struct script *s, bool is_address)
{
	const char *word = take_word(s);
	const struct fib_prefix prefix = parse_prefix(s, word, is_address);

	if (s->family && prefix.family && prefix.family != s->family)
		complain(s, "'%.64s' is not IPv%d, as the command is", word,
			 s->family == AF_INET ? 4 : 6);
	else if (prefix.family)
		s->family = prefix.family;
	return prefix;
}

struct fib_prefix take_prefix(struct script *s)
{
	if (!is_wildcard(peek_word(s)))
		return take_of_family(s, false);
	s->next_word++;
	return (struct fib_prefix){0};
}

struct fib_prefix take_address(struct script *s)
{
	return take_of_family(s, true);
}

struct fib_prefix take_gateway(struct script *s)
{
	const uint8_t family = s->family;

	if (accept_word(s, "inet"))
		s->family = AF_INET;
	else if (accept_word(s, "inet6"))
		s->family = AF_INET6;

	const struct fib_prefix gateway = take_address(s);
	if (family)
		s->family = family;
	return gateway;
}

void take_name(struct script *s, char name[FIB_NAME_SIZE])
{
	const char *word = take_word(s);

	memset(name, 0, FIB_NAME_SIZE);
	for (const char *at = word; *at; at++)
		if (isspace((unsigned char)*at) || *at == '/' || *at == ':')
			complain(s, "'%.64s' has a character that no interface name has", word);
	if (strlen(word) >= FIB_NAME_SIZE)
		complain(s, "'%.64s' is longer than an interface name's %d characters", word,
			 FIB_NAME_SIZE - 1);
	else
		memcpy(name, word, strlen(word) + 1);
}

uint32_t take_device(struct script *s, int *error)
{
	struct fib_link link = {0};

	take_name(s, link.name);
	if (fib_router_get_link(s->router, &link))
		*error = -ENODEV;
	return link.ifindex;
}

uint32_t take_vrf_table(struct script *s, int *error)
{
	struct fib_link_config config = {0};
	const uint32_t ifindex = take_device(s, error);

	if (ifindex && !fib_router_get_link_config(s->router, ifindex, &config) &&
	    !config.vrf_table)
		*error = -EINVAL;
	return config.vrf_table;
}
