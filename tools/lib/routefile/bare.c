/* SPDX-License-Identifier: MIT */
/*
 * Lines that start with a bare address, where no header says what follows. The address is a host
 * only if nothing else in the line could give its extent. An extent is read only if it cannot well
 * be anything else. All the rest is refused, and left to the options.
 */
#include "routefile/extent.h"

#define UNCLEAR ROUTEFILE_EXTENT_AUTO

/* The line's first two words. */
struct pair {
	struct span address, word;
	struct span rest;
};

/* Whether two addresses make a range, rather than a host and its gateway, or a list of hosts. */
static bool is_range(const struct text *t, const struct pair *pair, const struct fib_prefix *first,
		     const struct fib_prefix *last)
{
	const struct range range = {point_of(first), range_of(last).last};
	const unsigned int block = first->len - 8U, region = first->family == AF_INET ? 8 : 16;
	struct fib_prefix third;

	if (point_below(range.last, range.first) || t->gateway_seen ||
	    span_address(line_cut(pair->rest).head, &third))
		return false;
	/* No gateway is the last address of a /24 or /120. */
	if (point_equal(range.last, point_last(range.last, block)))
		return true;
	/* Hosts share a gateway, and may lie far from it. */
	if (t->second_column == ROUTEFILE_EXTENT_RANGE)
		return !point_equal(range.last, t->last) ||
		       point_equal(range.first, point_of(&t->held.route.dst));
	return !point_below(point_last(range.first, region), range.last);
}

static enum routefile_extent judge_address(const struct text *t, const struct pair *pair,
					   const struct fib_prefix *first,
					   const struct fib_prefix *second)
{
	const bool among_ranges = t->second_column == ROUTEFILE_EXTENT_RANGE;

	/* A host's netmask, or the end of a range of everything or of the reserved addresses. */
	if (span_among(pair->word, "255.255.255.255")) {
		const uint32_t start = be32toh(first->addr.v4.s_addr);

		if (among_ranges)
			return ROUTEFILE_EXTENT_RANGE;
		return start == 0 || start >> 24 >= 224 ? UNCLEAR : ROUTEFILE_EXTENT_LENGTH;
	}
	if (extent_is_length(pair->address, pair->word, 0))
		return among_ranges ? UNCLEAR : ROUTEFILE_EXTENT_LENGTH;
	if (span_starts(pair->word, "255.") && !among_ranges)
		return ROUTEFILE_EXTENT_LENGTH;
	return is_range(t, pair, first, second) ? ROUTEFILE_EXTENT_RANGE : UNCLEAR;
}

static enum routefile_extent judge_number(const struct text *t, const struct pair *pair)
{
	const unsigned int flags = t->reader->opts.mask_host_bits ? FIB_PARSE_MASK_HOST_BITS : 0;
	/* After prefixes with a slash, or under a name that we do not know, it may be a label. */
	const bool may_be_label = (t->slash_seen && !pair->rest.length) ||
				  (t->layout.count == 2 && t->layout.position[COLUMN_LABEL] == 1);

	return extent_is_length(pair->address, pair->word, flags) && !may_be_label &&
			       t->second_column != ROUTEFILE_EXTENT_RANGE
		       ? ROUTEFILE_EXTENT_LENGTH
		       : UNCLEAR;
}

/* "192.0.2.1 - 20" may be short for a range that ends at 192.0.2.20. */
static bool ends_in_an_octet(const struct fib_prefix *first, const struct pair *pair)
{
	struct span rest = pair->rest;
	uint32_t last;

	return first->family == AF_INET && span_among(pair->word, "- to") &&
	       span_number(span_word(&rest, NULL), &last) && last <= UINT8_MAX &&
	       last > first->addr.v6.s6_addr[3];
}

/* With UNCLEAR, @pair->word is the word that makes it so. */
static enum routefile_extent judge(const struct text *t, struct pair *pair)
{
	const struct layout *layout = &t->layout;
	struct fib_prefix first, second;

	if (t->reader->opts.extent)
		return t->reader->opts.extent;
	if (t->second_column == ROUTEFILE_EXTENT_LENGTH ||
	    (span_starts(pair->word, "/") && pair->word.length > 1 && is_digit(pair->word.at[1])))
		return ROUTEFILE_EXTENT_LENGTH;
	/* "10 8" is 10/8. Anything else that is no address fails as a host, with its cause. */
	if (!span_address(pair->address, &first))
		return extent_is_length(pair->address, pair->word, 0) ? ROUTEFILE_EXTENT_LENGTH
								      : ROUTEFILE_EXTENT_HOST;
	if (layout->count == 2 && layout->position[COLUMN_LABEL] == 1 && !layout->doubtful[1] &&
	    !span_starts(pair->word, "255."))
		return ROUTEFILE_EXTENT_HOST;
	if (span_address(pair->word, &second)) {
		if (second.family == first.family)
			return judge_address(t, pair, &first, &second);
	} else if (extent_resembles(pair->word)) {
		return judge_number(t, pair);
	}
	if (extent_suits(pair->address, pair->word) || ends_in_an_octet(&first, pair))
		return UNCLEAR;
	for (struct span rest = pair->rest; rest.length && !span_starts(pair->word, "#");) {
		pair->word = span_word(&rest, NULL);
		if (extent_suits(pair->address, pair->word))
			return UNCLEAR;
	}
	return ROUTEFILE_EXTENT_HOST;
}

/* If @line starts "a - b", "a- b" or "a -b", make that its head. */
static void join_dashed(struct line *line)
{
	struct line joined = *line;
	struct span last = span_word(&joined.rest, &joined.separator);
	struct fib_prefix address;

	if (!line->head.length || !last.length || span_starts(line->all, "\""))
		return;
	if (line->head.at[line->head.length - 1] != '-') {
		if (*last.at != '-')
			return;
		last = last.length > 1 ? span_from(last, 1)
				       : span_word(&joined.rest, &joined.separator);
	}
	if (!span_address(last, &address) && !span_resembles_address(last))
		return;
	joined.head.length = (size_t)(last.at + last.length - line->head.at);
	*line = joined;
}

/* Where commas do not set cells apart, a length of "24,0" or a count of "1,024" is one word. */
static void join_comma(struct pair *pair, char *separator, bool is_count)
{
	struct span after = pair->rest;
	char next;
	const struct span digits = span_word(&after, &next);
	uint32_t value;

	if (*separator != ',' || digits.at != pair->word.at + pair->word.length + 1 ||
	    !span_number(digits, &value) || (value && !is_count))
		return;
	pair->word.length += digits.length + 1;
	pair->rest = after;
	*separator = next;
}

int bare_hold(struct text *t, enum fib_op op, struct line *line)
{
	join_dashed(line);
	if (span_has(line->head, '-') || span_among(line->head, "default"))
		return extent_hold_written(t, op, line->head);

	char separator;
	struct pair pair = {.address = line->head, .rest = line->rest};

	pair.word = span_word(&pair.rest, &separator);
	if (line->separator != ',')
		join_comma(&pair, &separator, t->reader->opts.extent == ROUTEFILE_EXTENT_COUNT);

	const enum routefile_extent extent = judge(t, &pair);
	if (extent == UNCLEAR)
		return extent_refuse(t, pair.address, pair.word);
	if (extent == ROUTEFILE_EXTENT_HOST) {
		if (line->rest.length && !t->labelled_host && !t->slash_seen)
			t->labelled_host = t->reader->place;
		return text_hold_written(t, op, line->head);
	}
	if (t->labelled_host && extent == ROUTEFILE_EXTENT_LENGTH) {
		const uint64_t here = t->reader->place;

		t->reader->place = t->labelled_host;
		return reader_fail(t->reader,
				   "the second column is no prefix length, but on line %llu it is; "
				   "mend it, or write every prefix as address/length",
				   (unsigned long long)here);
	}
	t->second_column = extent;
	line->rest = pair.rest;
	line->separator = separator;
	return extent_hold(t, op, pair.address, extent, pair.word);
}
