/* SPDX-License-Identifier: MIT */
/* Lines that start with a prefix, or with an address and a length, and end with a label. */
#include <stdio.h>

#include "routefile/text.h"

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

int plain_hold_pair(struct text *t, enum fib_op op, struct span address, struct span length)
{
	char pair[PAIR_SIZE];

	if (!span_resembles_address(address) && !(address.length && is_digit(*address.at)))
		return text_hold_written(t, op, address);
	return text_hold_written(t, op, join(pair, address, length));
}

/* Whether @word, after a bare address, is its length rather than the start of a host's label. */
static bool is_length(const struct text *t, struct span address, struct span word, bool more)
{
	char pair[PAIR_SIZE];
	struct fib_prefix prefix;
	size_t digits = 0;

	if (t->length_column || span_starts(word, "255.") ||
	    (span_starts(word, "/") && word.length > 1 && is_digit(word.at[1])))
		return true;
	/* A header has named two columns, and neither is a length. */
	if (t->layout.count == 2)
		return false;

	const struct span joined = join(pair, address, word);
	if (fib_parse_prefix(&prefix, joined.at, joined.length, 0, NULL) == 0)
		return more || !t->slash_seen;
	/* A damaged length, such as 33 or 24.0, must not turn the row into a host. */
	while (digits < word.length && is_digit(word.at[digits]))
		digits++;
	return more && !t->slash_seen && digits >= 1 && digits <= 3 &&
	       fib_parse_address(&prefix, word.at, word.length, NULL) < 0;
}

/* Hold the route of a line whose first word has no length, and take what it used off @line. */
static int hold_bare(struct text *t, enum fib_op op, struct line *line)
{
	struct span rest = line->rest;
	char separator;
	const struct span word = span_word(&rest, &separator);
	struct span further = rest;

	if (span_among(word, "-") && span_resembles_address(span_word(&further, NULL)))
		return reader_fail(t->reader,
				   "an address range is not a route; write it as prefixes");
	if (span_among(line->head, "default") || !is_length(t, line->head, word, rest.length > 0)) {
		if (word.length && !t->labelled_host && !t->slash_seen)
			t->labelled_host = t->reader->place;
		return text_hold_written(t, op, line->head);
	}
	if (t->labelled_host && !t->length_column) {
		const uint64_t here = t->reader->place;

		t->reader->place = t->labelled_host;
		return reader_fail(t->reader,
				   "the second column is no prefix length, but on line %llu it is; "
				   "mend it, or write every prefix as address/length",
				   (unsigned long long)here);
	}
	t->length_column = true;
	line->rest = rest;
	line->separator = separator;
	return plain_hold_pair(t, op, line->head, word);
}

/* Take off the last column of "fibctl dump", which holds the source and the metric. */
static int take_key_column(struct text *t, struct span *label)
{
	const char *tab = memrchr(label->at, '\t', label->length);
	struct span rest = span_from(*label, tab ? (size_t)(tab - label->at) + 1 : label->length);

	if (!span_starts(rest, "from ") && !span_starts(rest, "metric "))
		return 0;
	*label = span_trim((struct span){label->at, (size_t)(tab - label->at)});
	if (span_among(*label, "-"))
		label->length = 0;
	while (rest.length) {
		const bool from = span_among(span_word(&rest, NULL), "from");
		const struct span value = span_word(&rest, NULL);
		const int error = from ? text_set_source(t, value) : text_set_metric(t, value);

		if (error)
			return error;
	}
	return 0;
}

/* Quotes belong to the label, unless the line is CSV or a spreadsheet had a reason to add them. */
static bool quotes_are_syntax(const struct line *line, struct span inside)
{
	if (is_delimiter(line->separator) || span_starts(line->all, "\""))
		return true;
	return line->separator == '\t' &&
	       (span_has(inside, ',') || span_has(inside, '"') || span_has(inside, '\t'));
}

static int read_label(struct text *t, const struct line *line)
{
	struct span label = line->rest;
	const bool csv = is_delimiter(line->separator);

	if (line->separator == ' ' && (span_among(label, "#") || span_starts(label, "# ")))
		return 0;
	/* Spreadsheets pad their rows with empty cells. */
	while (csv && label.length && label.at[label.length - 1] == line->separator)
		label = span_trim((struct span){label.at, label.length - 1});

	const int error = line->separator == '\t' ? take_key_column(t, &label) : 0;
	if (error || !span_starts(label, "\""))
		return error ? error : text_append(t, label);

	struct span after = label;
	const struct field field = span_field(&after, line->separator);
	if (field.quoted && !after.length && quotes_are_syntax(line, field.text))
		return text_append_field(t, field);
	if (csv && !span_has(span_from(label, 1), '"'))
		return reader_fail(t->reader, "a quote is not closed; a label cannot span lines");
	return text_append(t, label);
}

int plain_read(struct text *t, enum fib_op op, const struct line *line)
{
	struct line left = *line;
	const bool slash = span_has(line->head, '/');
	const int error = slash ? text_hold_written(t, op, line->head) : hold_bare(t, op, &left);

	t->slash_seen |= slash;
	return error || !left.rest.length ? error : read_label(t, &left);
}
