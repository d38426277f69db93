/* SPDX-License-Identifier: MIT */
/* The names of columns. */
#include "routefile/header.h"

#include <ctype.h>
#include <stdio.h>

#define NAME_SIZE      48
#define MAX_NAME_WORDS 4

/* What a name says. Where several could fill one column, the earlier is preferred. */
enum meaning {
	CHOSEN,
	PREFIX,
	NETWORK,
	ADDRESS,
	FIRST,
	LAST,
	LENGTH,
	NETMASK,
	WILDCARD,
	COUNT,
	LABEL,
	GATEWAY,
	ORIGIN,
	NAME,
	METRIC,
	FROM,
	UNKNOWN,
	UNNAMED,
};

/* As letters and digits alone. */
static const char *const known[UNKNOWN] = {
	[CHOSEN] = "",
	[PREFIX] = ("prefix prefixes cidr ipprefix ipv4prefix ipv6prefix dstprefix pfx nlri "
		    "addressprefix cidrblock"),
	[NETWORK] = "network subnet route destination dest dst net netblock iprange",
	[ADDRESS] = "address addr ip ipaddress networkaddress",
	[FIRST] =
		("start startip ipstart startaddress startipaddress rangestart iprangestart first "
		 "firstip ipfirst firstaddress begin beginip ipbegin ipfrom fromip"),
	[LAST] = ("end endip ipend endaddress endipaddress rangeend iprangeend last lastip iplast "
		  "lastaddress stop to ipto toip"),
	[LENGTH] = "length len prefixlength prefixlen plen masklen masklength bits",
	[NETMASK] = "mask netmask subnetmask genmask",
	[WILDCARD] = "wildcard wildcardmask inversemask hostmask",
	[COUNT] = "count size addresses addresscount numaddresses",
	[LABEL] = "label",
	[GATEWAY] = "nexthop nh gateway gw via",
	[ORIGIN] = "originas asn as origin value",
	[NAME] = "name description comment country interface iface dev",
	[METRIC] = "metric",
	[FROM] = "from srcprefix sourceprefix",
};

static const enum routefile_extent extents[COUNT + 1] = {
	[LAST] = ROUTEFILE_EXTENT_RANGE,     [LENGTH] = ROUTEFILE_EXTENT_LENGTH,
	[NETMASK] = ROUTEFILE_EXTENT_LENGTH, [WILDCARD] = ROUTEFILE_EXTENT_WILDCARD,
	[COUNT] = ROUTEFILE_EXTENT_COUNT,
};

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

static bool is_named(struct span text, const char *names)
{
	char name[NAME_SIZE];

	return span_among(simplify(name, text), names);
}

static enum meaning meaning_of(struct span text, const char *chosen)
{
	char name[NAME_SIZE], chosen_name[NAME_SIZE];
	const struct span simple = simplify(name, text);
	enum meaning meaning = PREFIX;

	if (!text.length)
		return UNNAMED;
	if (chosen && span_among(simple, simplify(chosen_name, span_of(chosen)).at))
		return CHOSEN;
	while (meaning < UNKNOWN && !span_among(simple, known[meaning]))
		meaning++;
	return meaning;
}

bool header_names_prefix(struct span name)
{
	return meaning_of(name, NULL) <= FIRST;
}

struct meanings {
	enum meaning of[MAX_COLUMNS];
	int count;
};

/* Return: the column with the most preferred meaning from @best to @worst, or -1. */
static int find(const struct meanings *meanings, enum meaning best, enum meaning worst)
{
	int found = -1;

	for (int i = meanings->count - 1; i >= 0; i--) {
		if (meanings->of[i] >= best && meanings->of[i] <= worst) {
			found = i;
			worst = meanings->of[i];
		}
	}
	return found;
}

static bool is_doubtful(enum meaning meaning)
{
	return meaning != CHOSEN && (meaning < LABEL || meaning >= UNKNOWN);
}

/* "count" and "end" give an extent only beside "start": beside "ip" they may be hits and a time. */
static void find_extent(struct layout *layout, const struct meanings *meanings,
			enum routefile_extent told)
{
	const int prefix = layout->position[COLUMN_PREFIX];
	int found = layout->needs_extent ? find(meanings, LAST, COUNT)
					 : find(meanings, LENGTH, WILDCARD);

	layout->extent = found < 0 || told ? told : extents[meanings->of[found]];
	if (told && found < 0)
		found = find(meanings, LAST, COUNT);
	for (int i = prefix + 1; told && found < 0 && i < meanings->count; i++) {
		if (layout->doubtful[i])
			found = i;
	}
	layout->position[COLUMN_EXTENT] = told == ROUTEFILE_EXTENT_HOST ? -1 : found;
}

static int find_label(const struct layout *layout, const struct meanings *meanings)
{
	int found = find(meanings, CHOSEN, CHOSEN);

	if (found < 0)
		found = find(meanings, LABEL, NAME);
	for (int i = 0; found < 0 && i < meanings->count; i++) {
		const enum meaning meaning = meanings->of[i];

		if ((meaning == UNKNOWN || meaning == FIRST || meaning == LAST ||
		     meaning == COUNT) &&
		    i != layout->position[COLUMN_PREFIX] && i != layout->position[COLUMN_EXTENT])
			found = i;
	}
	return found;
}

void header_assign(struct layout *layout, const struct routefile_opts *opts,
		   const struct span *names, int count)
{
	struct meanings meanings;
	int *position = layout->position;

	*layout = (struct layout){.starts_with_action = count && is_named(*names, ACTION_NAMES)};
	meanings.count = count;
	for (int i = 0; i < count; i++) {
		meanings.of[i] = meaning_of(names[i], opts->column);
		layout->doubtful[i] = is_doubtful(meanings.of[i]);
		layout->unknown += meanings.of[i] == UNKNOWN && (i || !layout->starts_with_action);
		layout->unused += meanings.of[i] != UNNAMED;
		if (meanings.of[i] != UNNAMED)
			layout->count = i + 1;
	}

	const int from = find(&meanings, FROM, FROM);
	if (from >= 0 && find(&meanings, PREFIX, FIRST) < 0 && find(&meanings, LAST, LAST) >= 0)
		meanings.of[from] = FIRST;
	position[COLUMN_PREFIX] = find(&meanings, PREFIX, FIRST);
	layout->needs_extent =
		position[COLUMN_PREFIX] >= 0 && meanings.of[position[COLUMN_PREFIX]] == FIRST;
	find_extent(layout, &meanings, opts->extent);
	position[COLUMN_LABEL] = find_label(layout, &meanings);
	position[COLUMN_METRIC] = find(&meanings, METRIC, METRIC);
	position[COLUMN_FROM] = find(&meanings, FROM, FROM);
	position[COLUMN_DEVICE] = -1;

	const int label = position[COLUMN_LABEL], extent = position[COLUMN_EXTENT];
	if (label >= 0) {
		layout->label_is_chosen = meanings.of[label] == CHOSEN;
		snprintf(layout->label_name, sizeof(layout->label_name), "%.*s",
			 SPAN_ARGS(names[label]));
		if (meanings.of[label] == GATEWAY && extent >= 0 &&
		    is_named(names[extent], "genmask") && is_named(names[count - 1], "iface"))
			position[COLUMN_DEVICE] = count - 1;
	}
	for (int kind = 0; kind < COLUMN_KINDS; kind++)
		layout->unused -= position[kind] >= 0;
}

/*
 * Between blanks, words that are one space apart are one name if they are known together, as "Next
 * Hop" is. With @wide_gaps, where names are set further apart, it is enough that one is unknown.
 */
static struct span next_name(struct span *line, bool wide_gaps, const char *chosen)
{
	struct span name = span_field(line, ' ').text, longer = name, rest = *line;
	bool any_unknown = meaning_of(name, chosen) == UNKNOWN;

	for (int words = 2; words <= MAX_NAME_WORDS && rest.length; words++) {
		const struct span word = span_field(&rest, ' ').text;

		if (word.at != longer.at + longer.length + 1)
			break;
		longer.length += word.length + 1;
		any_unknown |= meaning_of(word, chosen) == UNKNOWN;
		if ((wide_gaps && any_unknown) || meaning_of(longer, chosen) < UNKNOWN) {
			name = longer;
			*line = rest;
		}
	}
	return name;
}

static bool has_word(struct span line, const char *word)
{
	while (line.length) {
		if (span_among(span_word(&line, NULL), word))
			return true;
	}
	return false;
}

static bool parse_with(struct layout *layout, const struct routefile_opts *opts, struct span line,
		       char separator)
{
	/* "route -n" has both kinds of gap between its names. */
	const bool wide_gaps = separator == ' ' && memmem(line.at, line.length, "  ", 2) &&
			       !has_word(line, "genmask");
	struct span names[MAX_COLUMNS];
	int count = 0;

	while (count < MAX_COLUMNS && span_trim(line).length)
		names[count++] = separator == ' ' ? next_name(&line, wide_gaps, opts->column)
						  : span_field(&line, separator).text;
	header_assign(layout, opts, names, count);
	layout->separator = separator;
	/* "Route table of May" is a title, although its first word is a name. */
	return layout->position[COLUMN_PREFIX] >= 0 &&
	       (separator != ' ' || !layout->unknown || wide_gaps ||
		layout->count - layout->unknown >= 2);
}

bool header_parse(struct layout *layout, const struct routefile_opts *opts, struct span line)
{
	for (const char *separator = "\t,;|"; *separator; separator++) {
		if (span_has(line, *separator) && parse_with(layout, opts, line, *separator))
			return true;
	}
	/* One name of several words, such as "IP prefix", or several names. */
	return parse_with(layout, opts, line, ',') ||
	       parse_with(layout, opts, span_trim(line), ' ');
}
