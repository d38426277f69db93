/* SPDX-License-Identifier: MIT */
/*
 * The output of "ip route" and "ip -6 route". The source and the metric are part of a route's key;
 * its type and all the other words make its label.
 */
#include "routefile/text.h"

#define TYPES "unicast local broadcast anycast multicast blackhole unreachable prohibit throw nat"

static bool is_destination(struct span word)
{
	return span_resembles_address(word) || span_among(word, "default");
}

/* Whether @rest, which follows a destination, reads as ip's words rather than as a free label. */
static bool starts_as_ip_does(const struct text *t, struct span rest)
{
	char separator;
	const struct span keyword = span_word(&rest, &separator);

	if (!rest.length)
		return false;

	const struct span value = span_word(&rest, NULL);
	if (span_among(keyword, "\\"))
		return span_among(value, "nexthop");
	if (span_among(keyword, "via from src"))
		return span_resembles_address(value) || span_among(value, "inet6");
	if (span_among(keyword, "metric nhid table tos dsfield"))
		return (value.length && is_digit(*value.at)) || t->ip_seen ||
		       span_among(span_word(&rest, NULL), "via dev proto");
	/* "dev,team" is more likely two columns of a label. */
	return span_among(keyword, "dev proto scope encap nexthop") &&
	       (!is_delimiter(separator) || t->ip_seen || rest.length);
}

bool iproute_recognise(const struct text *t, const struct line *line)
{
	struct span rest = line->rest;

	if (!rest.length)
		return false;
	if (!is_digit(*line->head.at) && span_among(line->head, TYPES))
		return is_destination(span_word(&rest, NULL));
	/* All of ip's words start with a letter, and most labels fail here at once. */
	return (unsigned char)*rest.at >= 'A' && starts_as_ip_does(t, rest) &&
	       is_destination(line->head);
}

static struct span next_word(struct span *rest, char separator)
{
	struct span word = {rest->at, 0};

	if (!is_delimiter(separator))
		separator = ' ';
	/* "ip -oneline" joins the lines of a route with a backslash. */
	while (rest->length && (!word.length || span_among(word, "\\")))
		word = span_field(rest, separator).text;
	if (span_starts(word, "#"))
		word.length = rest->length = 0;
	return word;
}

static bool names_a_source(struct span rest, char separator)
{
	const struct span word = next_word(&rest, separator);

	return span_has(word, ':') || span_resembles_address(word) || span_among(word, "all");
}

/* ip prints a tunnel's tos in decimal, and a route's never. */
static bool is_decimal(struct span rest, char separator)
{
	uint32_t number;

	return span_number(next_word(&rest, separator), &number);
}

static int append_word(struct text *t, struct span word)
{
	const int error = t->held.label_length ? text_append(t, span_of(" ")) : 0;

	return error ? error : text_append_address(t, word);
}

static bool is_wanted_table(const struct text *t, struct span table)
{
	const char *wanted = t->reader->opts.table ? t->reader->opts.table : "main";
	static const char *const aliases[] = {"main 254", "local 255", "default 253"};

	for (size_t i = 0; i < sizeof(aliases) / sizeof(aliases[0]); i++) {
		if (span_among(table, aliases[i]))
			return span_among(span_of(wanted), aliases[i]);
	}
	return span_among(table, wanted);
}

struct selectors {
	struct span table;
	bool has_tos;
};

static int read_words(struct text *t, struct span rest, char separator, struct selectors *found)
{
	bool is_value = false, in_tunnel = false;
	int error = 0;

	for (struct span word; !error && (word = next_word(&rest, separator)).length;) {
		const bool keyword = !is_value && !in_tunnel;

		if (keyword && span_among(word, "from") && names_a_source(rest, separator))
			error = text_set_source(t, next_word(&rest, separator));
		else if (!is_value && span_among(word, "metric"))
			error = text_set_metric(t, next_word(&rest, separator));
		else if (keyword && span_among(word, "table"))
			found->table = next_word(&rest, separator);
		else
			error = append_word(t, word);
		if (!is_value && span_among(word, "dead"))
			t->held.dead_paths++;
		/* If every path is dead, ip says so before the first as well. */
		if (!is_value && span_among(word, "nexthop") && !t->held.paths++)
			t->held.dead_paths = 0;
		/* ip prints a route's own tos before its first gateway or device. */
		found->has_tos |= !is_value && span_among(word, "tos dsfield") &&
				  !(in_tunnel && is_decimal(rest, separator));
		/* A tunnel has a tos and a table of its own, and a device may have any name. */
		in_tunnel =
			span_among(word, "encap") || (in_tunnel && !span_among(word, "via dev"));
		is_value = !is_value && span_among(word, "dev");
	}
	return error;
}

static void drop_unless_wanted(struct text *t, const struct selectors *found)
{
	const bool named = found->table.length > 0;
	const bool wanted = is_wanted_table(t, named ? found->table : span_of("main"));

	t->table_named |= named;
	t->held.set_aside = !named && !wanted;
	if ((wanted || !named) && !found->has_tos)
		return;
	t->reader->skipped[found->has_tos ? SKIPPED_TOS : SKIPPED_OTHER_TABLE]++;
	t->held.line = 0;
}

/* "fibctl dump" puts a tab after the prefix, and spaces between ip's words. */
static bool is_from_dump(const struct line *line)
{
	return line->separator == '\t' && line_cut(line->rest).separator == ' ';
}

int iproute_continue(struct text *t, const struct line *line)
{
	struct selectors found = {0};

	/* A multipath route's first line may be a bare prefix, which does not show that it is ip's.
	 */
	if (!t->held.from_ip)
		drop_unless_wanted(t, &found);
	t->held.from_ip = true;
	return read_words(t, line->all, line->separator, &found);
}

int iproute_read(struct text *t, const struct line *line)
{
	struct selectors found = {0};
	struct span rest = line->rest;
	const bool typed = span_among(line->head, TYPES);
	int error = text_hold_written(t, FIB_OP_ADD, typed ? span_word(&rest, NULL) : line->head);

	t->ip_seen = t->held.from_ip = true;
	if (!error && typed)
		error = append_word(t, line->head);
	if (!error)
		error = read_words(t, rest, line->separator, &found);
	if (!error)
		drop_unless_wanted(t, &found);
	/* A dump lists a table that was loaded, so there "dead" is only a word of a label. */
	if (t->held.dead_paths && is_from_dump(line))
		t->held.dead_paths = 0;
	return error;
}
