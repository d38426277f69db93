/* SPDX-License-Identifier: MIT */
/* Lines that start with a prefix, or with an address and its extent, and end with a label. */
#include <ctype.h>

#include "routefile/text.h"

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

/* Whether @label is nothing but addresses, prefixes and ranges, and not addresses alone. */
static bool is_list(struct span label)
{
	bool any_extent = false;

	while (label.length) {
		const struct span word = span_word(&label, NULL);
		struct span start = {word.at, 0};
		struct fib_prefix address;

		while (start.length < word.length && word.at[start.length] != '/' &&
		       word.at[start.length] != '-')
			start.length++;
		if (start.length && !span_address(start, &address))
			return false;
		any_extent |= start.length && start.length + 1 < word.length;
	}
	return any_extent;
}

/* Refuse a label that shows the line to be something else than one route. */
static int check_label(struct text *t, const struct line *line, bool slash)
{
	struct fib_prefix gateway;

	if (t->layout.line || !(isxdigit((unsigned char)*line->rest.at) ||
				span_has(line->rest, '.') || span_has(line->rest, ':')))
		return 0;
	if (line->separator != '\t' && is_list(line->rest))
		return reader_fail(
			t->reader,
			"the line holds several prefixes; put each on a line of its own, "
			"or if the rest is a label, put a tab before it");
	if (!slash || t->gateway_seen || !span_address(line_cut(line->rest).head, &gateway))
		return 0;
	t->gateway_seen = true;
	if (t->second_column != ROUTEFILE_EXTENT_RANGE || t->reader->opts.extent)
		return 0;
	return reader_fail(
		t->reader,
		"here the second column is a gateway, but above it was read as the end of "
		"a range; use fibctl --extent host or --extent range");
}

int plain_read(struct text *t, enum fib_op op, const struct line *line)
{
	struct line left = *line;
	const bool slash = span_has(line->head, '/');
	int error = slash ? text_hold_written(t, op, line->head) : bare_hold(t, op, &left);

	t->slash_seen |= slash;
	if (error || !left.rest.length)
		return error;
	error = check_label(t, &left, slash);
	return error ? error : read_label(t, &left);
}
