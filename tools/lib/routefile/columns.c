/* SPDX-License-Identifier: MIT */
/* Tables whose header line names their columns. */
#include <ctype.h>
#include <stdio.h>

#include "routefile/text.h"

#define MAX_COLUMNS 1024
#define NAME_SIZE   48

/* In order of preference within each kind, as letters and digits alone. */
static const struct {
	enum column column;
	const char *names;
} known[] = {
	{COLUMN_PREFIX, "prefix prefixes cidr ipprefix ipv4prefix ipv6prefix dstprefix pfx nlri"},
	{COLUMN_PREFIX, "network subnet route destination dest dst net netblock iprange"},
	{COLUMN_PREFIX, "address addr ip ipaddress networkaddress"},
	{COLUMN_LENGTH, "length len prefixlength prefixlen plen masklen masklength bits"},
	{COLUMN_LENGTH, "mask netmask subnetmask genmask"},
	{COLUMN_LABEL, "label"},
	{COLUMN_LABEL, "nexthop nh gateway gw via"},
	{COLUMN_LABEL, "originas asn as origin value"},
	{COLUMN_LABEL, "name description comment country interface iface dev"},
	{COLUMN_METRIC, "metric"},
	{COLUMN_FROM, "from srcprefix sourceprefix"},
};

#define KNOWN_COUNT ((int)(sizeof(known) / sizeof(known[0])))
#define UNKNOWN	    KNOWN_COUNT
#define CHOSEN	    (-1)

#define ACTION_NAMES "action op operation event type kind change update aw"

static struct span simplify(char name[NAME_SIZE], struct span text)
{
	size_t length = 0;

	for (size_t i = 0; i < text.length && length < NAME_SIZE - 1; i++) {
		const unsigned char c = (unsigned char)text.at[i];
		if (isalnum(c) || c >= 0x80)
			name[length++] = (char)c;
	}
	name[length] = '\0';
	return (struct span){name, length};
}

/* Return: the row of known[] that has the name @text, CHOSEN or UNKNOWN. */
static int rank_name(const struct text *t, struct span text)
{
	char name[NAME_SIZE], chosen[NAME_SIZE];
	const struct span simple = simplify(name, text);
	int rank = 0;

	if (t->reader->opts.column &&
	    span_among(simple, simplify(chosen, span_of(t->reader->opts.column)).at))
		return CHOSEN;
	while (rank < KNOWN_COUNT && !span_among(simple, known[rank].names))
		rank++;
	return rank;
}

static enum column column_of(int rank)
{
	return rank == CHOSEN || rank == UNKNOWN ? COLUMN_LABEL : known[rank].column;
}

static bool parse_with(const struct text *t, struct span line, char separator,
		       struct layout *layout)
{
	int best[COLUMN_KINDS], named = 0, unknown = 0;
	char name[NAME_SIZE];

	*layout = (struct layout){.line = t->reader->place, .separator = separator};
	for (int kind = 0; kind < COLUMN_KINDS; kind++) {
		layout->position[kind] = -1;
		best[kind] = UNKNOWN + 1;
	}
	for (int i = 0; line.length && i < MAX_COLUMNS; i++) {
		const struct span text = span_field(&line, separator).text;
		const int rank = rank_name(t, text);
		const enum column column = column_of(rank);
		const bool action = i == 0 && span_among(simplify(name, text), ACTION_NAMES);

		if (!text.length)
			continue;
		named++;
		unknown += rank == UNKNOWN && !action;
		layout->count = i + 1;
		layout->starts_with_action |= action;
		if (rank >= best[column])
			continue;
		best[column] = rank;
		layout->position[column] = i;
		if (column == COLUMN_LABEL)
			snprintf(layout->label_name, sizeof(layout->label_name), "%.*s",
				 SPAN_ARGS(text));
	}
	layout->unused = named;
	for (int kind = 0; kind < COLUMN_KINDS; kind++)
		layout->unused -= layout->position[kind] >= 0;
	/* "Route table of May" is a title, although its first word is a name. */
	return layout->position[COLUMN_PREFIX] >= 0 && (separator == ' ' ? !unknown : named > 0);
}

bool columns_parse_header(const struct text *t, struct span line, struct layout *layout)
{
	for (const char *separator = "\t,;|"; *separator; separator++) {
		if (span_has(line, *separator) && parse_with(t, line, *separator, layout))
			return true;
	}
	/* One name of several words, such as "IP prefix", or several names. */
	return parse_with(t, line, ',', layout) || parse_with(t, line, ' ', layout);
}

bool columns_hold_prefix(const struct layout *layout, struct span line)
{
	for (int i = 0; i < layout->position[COLUMN_PREFIX]; i++)
		span_field(&line, layout->separator);

	const struct span prefix = span_field(&line, layout->separator).text;
	return span_resembles_address(prefix) || span_among(prefix, "default");
}

bool columns_adopt(struct text *t, const struct line *line)
{
	struct layout *layout = &t->layout;
	const int *position = layout->position;
	const char *chosen = t->reader->opts.column;

	if (!layout->line || (layout->starts_with_action && span_among(line->head, "A W")))
		return false;

	if (!columns_hold_prefix(layout, line->all))
		return false;
	t->reader->column_found = chosen && rank_name(t, span_of(layout->label_name)) == CHOSEN;
	/* A prefix and a label read the same without a header, however the rows are aligned. */
	if (position[COLUMN_PREFIX] == 0 &&
	    (layout->count == 1 || (position[COLUMN_LABEL] == layout->count - 1 &&
				    !layout->unused && position[COLUMN_LENGTH] < 0 &&
				    position[COLUMN_METRIC] < 0 && position[COLUMN_FROM] < 0)))
		return false;
	if (layout->unused && !chosen)
		reader_warn(
			t->reader,
			"labels come from %s%s (fibctl --column picks another); unused columns: %d",
			*layout->label_name ? "the column " : "no column", layout->label_name,
			layout->unused);
	layout->in_use = true;
	return true;
}

static int split_row(struct text *t, struct span line, struct field fields[COLUMN_KINDS])
{
	const struct layout *layout = &t->layout;
	const char separator = layout->separator;

	while (line.length && line.at[line.length - 1] == separator)
		line.length--;
	for (int i = 0; i < layout->count && line.length; i++) {
		const struct span from_here = line;
		struct field field = span_field(&line, separator);

		if (field.malformed && line.length == 0 && !span_has(span_from(field.text, 1), '"'))
			return reader_fail(t->reader,
					   "a quote is not closed; a field cannot span lines");
		/* A label in the last column may hold the separator. */
		if (i == layout->count - 1 && i == layout->position[COLUMN_LABEL] && line.length) {
			field = (struct field){.text = span_trim(from_here)};
			line.length = 0;
		}
		for (int kind = 0; kind < COLUMN_KINDS; kind++) {
			if (layout->position[kind] == i)
				fields[kind] = field;
		}
	}
	if (line.length)
		return reader_fail(t->reader, "the row has more columns than the header's %d",
				   layout->count);
	return 0;
}

int columns_read(struct text *t, struct span line)
{
	struct field fields[COLUMN_KINDS];

	for (int kind = 0; kind < COLUMN_KINDS; kind++)
		fields[kind] = (struct field){.text = {line.at, 0}};

	int error = split_row(t, line, fields);
	if (error)
		return error;

	const struct span prefix = span_trim(fields[COLUMN_PREFIX].text);
	const bool slash = span_has(prefix, '/');
	/* Files that were joined repeat their header. */
	if (!slash && column_of(rank_name(t, prefix)) == COLUMN_PREFIX)
		return 0;
	if (!slash && t->layout.position[COLUMN_LENGTH] >= 0)
		error = plain_hold_pair(t, FIB_OP_ADD, prefix, fields[COLUMN_LENGTH].text);
	else
		error = text_hold_written(t, FIB_OP_ADD, prefix);
	if (!error && fields[COLUMN_FROM].text.length)
		error = text_set_source(t, fields[COLUMN_FROM].text);
	if (!error && fields[COLUMN_METRIC].text.length)
		error = text_set_metric(t, fields[COLUMN_METRIC].text);
	return error ? error : text_append_field(t, fields[COLUMN_LABEL]);
}
