/* SPDX-License-Identifier: MIT */
/*
 * The output of "bgpdump -m". Types that end in _AP have a path identifier after the prefix.
 *
 *   TABLE_DUMP2|time|B|peer address|peer AS|prefix|AS path|origin|next hop|...
 *   BGP4MP|time|A|...as above          BGP4MP|time|W|peer address|peer AS|prefix
 */
#include <strings.h>

#include "routefile/text.h"

enum { TIME, ACTION, PEER_ADDRESS, PEER_AS, PREFIX, AS_PATH, ORIGIN, NEXT_HOP, PREFERENCE, FIELDS };

static bool starts_with(struct span word, const char *start)
{
	return word.length >= strlen(start) && strncasecmp(word.at, start, strlen(start)) == 0;
}

bool bgpdump_recognise(const struct line *line)
{
	if (!starts_with(line->head, "TABLE_DUMP") && !starts_with(line->head, "BGP4MP"))
		return false;
	return line->separator != ' ' || (line->rest.length && is_digit(*line->rest.at));
}

/* Return: how many of @fields the line has. */
static int split(const struct line *line, struct span fields[FIELDS])
{
	const bool add_path = span_among(span_from(line->head, line->head.length - 3), "_AP");
	struct span rest = line->rest;
	int count = 0;

	for (; count < FIELDS && rest.length; count++) {
		if (count == AS_PATH && add_path)
			span_field(&rest, line->separator);
		fields[count] = span_field(&rest, line->separator).text;
	}
	return count;
}

/* The last AS or AS set, without confederation segments, which stand in () or []. */
static struct span origin_as(struct span path, struct span peer_as)
{
	const char *space = memrchr(path.at, ' ', path.length);
	const struct span last = space ? span_from(path, (size_t)(space - path.at) + 1) : path;

	return !last.length || span_has(last, ')') || span_has(last, ']') ? peer_as : last;
}

static int read_label(struct text *t, const struct span fields[FIELDS])
{
	const struct span hop = fields[NEXT_HOP];
	struct fib_prefix address;
	const char *cause;

	if (hop.length && fib_parse_address(&address, hop.at, hop.length, &cause) < 0)
		return reader_fail(t->reader, "the next hop '%.*s': %s", SPAN_ARGS(hop), cause);
	if (t->reader->opts.label == ROUTEFILE_ORIGIN_AS)
		return text_append(t, origin_as(fields[AS_PATH], fields[PEER_AS]));
	/* This is how bgpdump prints a missing next hop. */
	return span_among(hop, "255.255.255.255") ? 0 : text_append_address(t, hop);
}

int bgpdump_read(struct text *t, const struct line *line)
{
	struct reader *r = t->reader;
	struct span fields[FIELDS];
	struct fib_prefix prefix;
	struct peer peer;
	enum fib_op op;

	if (line->separator == ' ')
		return reader_fail(
			r, "spaces cannot separate bgpdump's fields, as AS paths hold them");

	const int count = split(line, fields);
	if (count <= PREFIX)
		return reader_fail(r, "the bgpdump line ends before its prefix");
	if (span_among(fields[ACTION], "STATE")) {
		r->skipped[SKIPPED_STATE_CHANGE]++;
		return 0;
	}
	if (span_among(fields[ACTION], "B"))
		op = FIB_OP_ADD;
	else if (span_among(fields[ACTION], "A W"))
		op = span_among(fields[ACTION], "A") ? FIB_OP_REPLACE : FIB_OP_REMOVE;
	else
		return reader_fail(r, "'%.*s' is not B, A, W or STATE", SPAN_ARGS(fields[ACTION]));
	/* A line that stops in its next hop may have lost the end of that. */
	if (op != FIB_OP_REMOVE && count < FIELDS &&
	    line->all.at[line->all.length - 1] != line->separator)
		return reader_fail(r, "the bgpdump line is cut off");
	if (op != FIB_OP_REMOVE && count <= NEXT_HOP)
		return reader_fail(r, "the bgpdump line ends before its next hop");
	if (fib_parse_address(&peer.address, fields[PEER_ADDRESS].at, fields[PEER_ADDRESS].length,
			      NULL) < 0 ||
	    !span_number(fields[PEER_AS], &peer.as))
		return reader_fail(r, "'%.*s' and '%.*s' are not a peer's address and AS number",
				   SPAN_ARGS(fields[PEER_ADDRESS]), SPAN_ARGS(fields[PEER_AS]));

	int error = reader_prefix(r, fields[PREFIX], &prefix);
	if (error || !peers_admit(r, &peer) || !reader_admit_bgp(r, &prefix))
		return error;
	error = text_hold(t, op, &prefix);
	return error || op == FIB_OP_REMOVE ? error : read_label(t, fields);
}
