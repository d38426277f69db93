/* SPDX-License-Identifier: MIT */
/* Cutting a line into words and fields. */
#include "routefile/span.h"

#include <ctype.h>
#include <strings.h>

#define NO_BREAK_SPACE "\xc2\xa0"

/* The bytes of the blank that starts @s, or 0. */
static inline size_t leading_blank(struct span s)
{
	if (s.length == 0 || (unsigned char)*s.at < 0x80)
		return s.length && is_blank(*s.at);
	if (span_starts(s, NO_BREAK_SPACE))
		return 2;
	return span_starts(s, BYTE_ORDER_MARK) ? 3 : 0;
}

static inline struct span skip_blanks(struct span s)
{
	for (size_t n; (n = leading_blank(s)) != 0;)
		s = span_from(s, n);
	return s;
}

struct span span_trim(struct span s)
{
	for (s = skip_blanks(s); s.length;) {
		if (is_blank(s.at[s.length - 1]))
			s.length--;
		else if (s.length >= 2 && span_starts(span_from(s, s.length - 2), NO_BREAK_SPACE))
			s.length -= 2;
		else
			break;
	}
	return s;
}

bool span_among(struct span s, const char *words)
{
	while (*words) {
		const size_t length = (size_t)(strchrnul(words, ' ') - words);

		if (length == s.length && strncasecmp(words, s.at, length) == 0)
			return true;
		words += length + (words[length] == ' ');
	}
	return false;
}

bool span_number(struct span s, uint32_t *value)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < s.length; i++) {
		sum = sum * 10 + (unsigned char)s.at[i] - '0';
		if (!is_digit(s.at[i]) || sum > UINT32_MAX)
			return false;
	}
	*value = (uint32_t)sum;
	return s.length > 0;
}

struct span span_without_zero_fraction(struct span s)
{
	size_t digits = 0, end = s.length;

	while (digits < s.length && is_digit(s.at[digits]))
		digits++;
	while (end > digits + 1 && s.at[end - 1] == '0')
		end--;
	if (digits && end == digits + 1 && end < s.length &&
	    (s.at[digits] == '.' || s.at[digits] == ','))
		s.length = digits;
	return s;
}

bool span_whole_number(struct span s, uint32_t *value)
{
	const struct span whole = span_without_zero_fraction(s);

	return s.length - whole.length != strlen(".000") && span_number(whole, value);
}

static bool ends_in_length(struct span word)
{
	const char *slash = memchr(word.at, '/', word.length);
	uint32_t length;

	return slash && span_number(span_from(word, (size_t)(slash - word.at) + 1), &length) &&
	       length < 1000;
}

bool span_resembles_address(struct span word)
{
	size_t digits = 0, hex_letters = 0, others = 0, dots = 0, colons = 0, slashes = 0;

	for (size_t i = 0; i < word.length; i++) {
		const char c = word.at[i];

		if (is_digit(c))
			digits++;
		else if (isxdigit((unsigned char)c))
			hex_letters++;
		else if (c == '.')
			dots++;
		else if (c == ':')
			colons++;
		else if (c == '/')
			slashes++;
		else
			others++;
	}
	if (ends_in_length(word) || (dots == 3 && is_digit(*word.at)))
		return true;
	if (memmem(word.at, word.length, "::", 2))
		return others <= 2 + digits;
	/* A time of day has two colons and a date two slashes. */
	if (colons > 2 || (colons && slashes == 1))
		return digits + hex_letters > 2 * others;
	return digits > hex_letters + others &&
	       (dots > 1 || slashes == 1 || (dots && is_digit(*word.at)));
}

struct span span_word(struct span *rest, char *separator)
{
	struct span s = skip_blanks(*rest);
	const bool quoted = s.length && (*s.at == '"' || *s.at == '\'');
	const char *close = quoted ? memchr(s.at + 1, *s.at, s.length - 1) : NULL;
	struct span word = {s.at, 0};

	if (close) {
		word = span_trim((struct span){s.at + 1, (size_t)(close - s.at) - 1});
		s = span_from(s, (size_t)(close - s.at) + 1);
	} else {
		for (; s.length && !leading_blank(s) && !is_delimiter(*s.at); s = span_from(s, 1))
			word.length++;
	}

	char found = s.length ? ' ' : '\0';
	*rest = skip_blanks(s);
	if (rest->length && is_delimiter(*rest->at) && !(rest->at > s.at && *s.at == '\t')) {
		found = *rest->at;
		*rest = skip_blanks(span_from(*rest, 1));
	} else if (rest->at > s.at && memchr(s.at, '\t', (size_t)(rest->at - s.at))) {
		found = '\t';
	}
	if (separator)
		*separator = found;
	return word;
}

/* The bytes of the @separator that starts @s, or 0. */
static size_t leading_separator(struct span s, char separator)
{
	return separator == ' ' ? leading_blank(s) : s.length && *s.at == separator;
}

/* Return: the index of the quote that closes the one at 0, or @s.length. */
static size_t closing_quote(struct span s)
{
	for (size_t i = 1; i < s.length; i++) {
		if (s.at[i] != '"')
			continue;
		if (i + 1 == s.length || s.at[i + 1] != '"')
			return i;
		i++;
	}
	return s.length;
}

struct field span_field(struct span *rest, char separator)
{
	struct span s = *rest;

	while (leading_blank(s) && !(*s.at == '\t' && separator == '\t'))
		s = span_from(s, leading_blank(s));

	const bool opens = span_starts(s, "\"");
	const size_t close = opens ? closing_quote(s) : 0;
	size_t end = close;
	while (end < s.length && !leading_separator(span_from(s, end), separator))
		end++;
	*rest = span_from(s, end + leading_separator(span_from(s, end), separator));

	const struct span text = span_trim((struct span){s.at, end});
	if (opens && text.length == close + 1)
		return (struct field){.text = {s.at + 1, close - 1}, .quoted = true};
	return (struct field){.text = text, .malformed = opens};
}
