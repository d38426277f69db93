/* SPDX-License-Identifier: MIT */
/* How far a bare address extends. */
#include "routefile/extent.h"

#include <ctype.h>

/* Longer than any valid "address/netmask", so that what is cut here is refused later. */
#define PAIR_SIZE 200

static struct span join(char pair[PAIR_SIZE], struct span address, struct span length)
{
	if (span_starts(length, "/"))
		length = span_from(length, 1);
	address.length = address.length < PAIR_SIZE / 2 ? address.length : PAIR_SIZE / 2;
	length.length = length.length < PAIR_SIZE / 4 ? length.length : PAIR_SIZE / 4;

	char *at = mempcpy(pair, address.at, address.length);
	*at++ = '/';
	at = mempcpy(at, length.at, length.length);
	return (struct span){pair, (size_t)(at - pair)};
}

/* These set the last point of the range that starts at @first. Return: NULL, or what is wrong. */
static const char *end_at_address(struct point *last, const struct fib_prefix *first,
				  struct span word)
{
	struct fib_prefix address;

	if (!span_address(word, &address) || address.family != first->family)
		return "the range does not end in an address of its family";
	*last = range_of(&address).last;
	return point_below(*last, point_of(first)) ? "the range ends before it starts" : NULL;
}

static const char *end_after_count(struct point *last, const struct fib_prefix *first,
				   struct span word)
{
	const struct point start = range_of(first).last;
	uint32_t count;

	if (!span_whole_number(word, &count) || !count)
		return "the count is not a number from 1 to 4294967295, in digits alone";
	*last = start;
	if (first->family == AF_INET) {
		last->high += (uint64_t)(count - 1) << 32;
	} else {
		last->low += count - 1;
		last->high += last->low < start.low;
	}
	return point_below(*last, start) ? "the count runs past the last address" : NULL;
}

static const char *end_by_wildcard(struct point *last, const struct fib_prefix *first,
				   struct span word)
{
	struct fib_prefix mask;

	if (!span_address(word, &mask) || mask.family != AF_INET || first->family != AF_INET)
		return "a wildcard mask and its address are written as IPv4 addresses";

	const uint32_t bits = be32toh(mask.addr.v4.s_addr);
	if (bits & (bits + 1))
		return "the wildcard mask is not a run of zeros followed by ones";
	if (mask.addr.v4.s_addr & first->addr.v4.s_addr)
		return "the address has bits set under its wildcard mask";
	*last = point_last(point_of(first), 32 - (unsigned int)__builtin_popcount(bits));
	return NULL;
}

static const char *find_end(struct point *last, const struct fib_prefix *first,
			    enum routefile_extent extent, struct span word)
{
	if (extent == ROUTEFILE_EXTENT_RANGE)
		return end_at_address(last, first, word);
	if (extent == ROUTEFILE_EXTENT_COUNT)
		return end_after_count(last, first, word);
	return end_by_wildcard(last, first, word);
}

int extent_hold(struct text *t, enum fib_op op, struct span address, enum routefile_extent extent,
		struct span word)
{
	char pair[PAIR_SIZE];
	struct fib_prefix first;
	struct point last;
	const char *cause;

	if (!(address.length && is_digit(*address.at)) && !span_resembles_address(address))
		return text_hold_written(t, op, address);
	if (extent == ROUTEFILE_EXTENT_LENGTH)
		return text_hold_written(t, op, join(pair, address, word));
	if (fib_parse_address(&first, address.at, address.length, &cause) < 0)
		return reader_fail(t->reader, "'%.*s': %s", SPAN_ARGS(address), cause);
	cause = find_end(&last, &first, extent, word);
	if (cause)
		return reader_fail(t->reader, "'%.*s' and '%.*s': %s", SPAN_ARGS(address),
				   SPAN_ARGS(word), cause);

	const int error = text_hold(t, op, &first);
	t->held.is_range = true;
	t->last = last;
	return error;
}

int extent_hold_written(struct text *t, enum fib_op op, struct span text)
{
	const char *dash = memchr(text.at, '-', text.length);

	if (!dash || span_has(text, '/') || !span_resembles_address(text))
		return text_hold_written(t, op, text);

	const size_t before = (size_t)(dash - text.at);
	struct fib_prefix first;
	if (!span_address(span_trim((struct span){text.at, before}), &first))
		return text_hold_written(t, op, text);
	return extent_hold(t, op, span_trim((struct span){text.at, before}), ROUTEFILE_EXTENT_RANGE,
			   span_trim(span_from(text, before + 1)));
}

bool extent_is_length(struct span address, struct span word, unsigned int parse_flags)
{
	char pair[PAIR_SIZE];
	struct fib_prefix prefix;
	const struct span joined = join(pair, address, span_without_zero_fraction(word));

	return fib_parse_prefix(&prefix, joined.at, joined.length, parse_flags, NULL) == 0;
}

bool extent_resembles(struct span word)
{
	struct fib_prefix address;
	size_t digits = 0, others = 0;

	for (size_t i = 0; i < word.length; i++) {
		digits += is_digit(word.at[i]);
		others += !is_digit(word.at[i]) && word.at[i] != '.' && word.at[i] != ',' &&
			  (i || (*word.at != '/' && *word.at != '+'));
	}
	return (digits && !others) || span_starts(word, "0x") || span_among(word, "/") ||
	       span_address(word, &address);
}

/* "24" for "len=24", "len:24", "(24)" and the like. */
static struct span undressed(struct span word)
{
	struct fib_prefix address;
	size_t name = 0;

	while (word.length && *word.at && strchr("([<\\", *word.at))
		word = span_from(word, 1);
	while (word.length && word.at[word.length - 1] && strchr(")]>", word.at[word.length - 1]))
		word.length--;
	while (name < word.length &&
	       (isalpha((unsigned char)word.at[name]) || word.at[name] == '_'))
		name++;
	if (name < word.length && (word.at[name] == '=' || word.at[name] == ':') &&
	    !span_address(word, &address))
		return span_from(word, name + 1);
	return word;
}

/* "ffffff00", as ifconfig has it on some systems. */
static bool is_hex_netmask(struct span word)
{
	size_t digits = 0;

	while (digits < word.length && isxdigit((unsigned char)word.at[digits]))
		digits++;
	return digits == 8 && word.length == 8 && span_among((struct span){word.at, 2}, "ff");
}

bool extent_suits(struct span address, struct span word)
{
	struct fib_prefix first;
	struct point last;
	uint32_t count;

	word = undressed(word);
	if (!span_address(address, &first) || !(extent_resembles(word) || is_hex_netmask(word)))
		return false;
	if (is_hex_netmask(word) || span_starts(word, "/") || span_starts(word, "255.") ||
	    span_starts(word, "0x"))
		return true;
	if (!span_whole_number(word, &count))
		return !end_at_address(&last, &first, word) ||
		       (!end_by_wildcard(&last, &first, word) && !span_among(word, "0.0.0.0"));
	if (count < first.len && extent_is_length(address, word, 0))
		return true;
	/* Blocks are handed out in powers of two, or in /24s. */
	return count > 1 && (count % 256 == 0 || (count & (count - 1)) == 0) &&
	       point_alignment(point_of(&first)) + (unsigned int)__builtin_ctz(count) <= first.len;
}

int extent_refuse(struct text *t, struct span address, struct span word)
{
	return reader_fail(
		t->reader,
		"'%.*s' has no length, and '%.*s' may give its extent. If the next column "
		"is a length or netmask, use fibctl --extent length; the last address of "
		"a range, --extent range; a count, --extent count; a wildcard mask, "
		"--extent wildcard. If the address is one host, use --extent host",
		SPAN_ARGS(address), SPAN_ARGS(word));
}
