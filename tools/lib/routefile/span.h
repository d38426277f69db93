/* SPDX-License-Identifier: MIT */
/* Pieces of a line, and the ways to cut one into words and fields. */
#ifndef TOOLS_ROUTEFILE_SPAN_H
#define TOOLS_ROUTEFILE_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <libfib/text.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct span {
	const char *at;
	size_t length;
};

/* The arguments of "%.*s", cut to a length that suits a message. */
#define SPAN_ARGS(s) (int)((s).length < 80 ? (s).length : 80), (s).at

static inline struct span span_of(const char *text)
{
	return (struct span){text, strlen(text)};
}

static inline struct span span_from(struct span s, size_t start)
{
	return (struct span){s.at + start, s.length - start};
}

static inline bool span_starts(struct span s, const char *start)
{
	return s.length >= strlen(start) && memcmp(s.at, start, strlen(start)) == 0;
}

static inline bool span_has(struct span s, char c)
{
	return memchr(s.at, c, s.length) != NULL;
}

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

/* A separator other than a blank. */
static inline bool is_delimiter(char c)
{
	return c == ',' || c == ';' || c == '|';
}

/* Without blanks at either end. No-break spaces and byte-order marks count as blanks. */
struct span span_trim(struct span s);

/* Whether @s is one of the space-separated @words, in any letter case. */
bool span_among(struct span s, const char *words);

/* Whether @s is all digits, and fits. */
bool span_number(struct span s, uint32_t *value);

/* "24" for "24.0" or "24,00", as a spreadsheet may save it. Anything else stays as it is. */
struct span span_without_zero_fraction(struct span s);

/* As span_number(), with a fraction of zero allowed, but not "1.000", which may be a thousand. */
bool span_whole_number(struct span s, uint32_t *value);

static inline bool span_address(struct span s, struct fib_prefix *address)
{
	return fib_parse_address(address, s.at, s.length, NULL) == 0;
}

/* Whether @word was probably meant as an address or prefix, valid or not. */
bool span_resembles_address(struct span word);

/*
 * Take the next word off @rest, without its quotes. A word ends at any separator; @separator,
 * unless NULL, gets which: a delimiter, else a tab, else a space, or NUL at the end.
 */
struct span span_word(struct span *rest, char *separator);

struct field {
	struct span text; /* if @quoted, the inside of the quotes, where a quote is doubled */
	bool quoted;
	bool malformed; /* it opens a quote that does not close at its end */
};

/* Take the next CSV field off @rest. A @separator of ' ' stands for any run of blanks. */
struct field span_field(struct span *rest, char separator);

#endif
