/* SPDX-License-Identifier: MIT */
/* Text files: telling routes from comments, titles and headers, and choosing each line's parser. */
#include "routefile/text.h"

#include <errno.h>
#include <stdlib.h>

#define MAX_TITLES 20

enum form {
	FORM_NONE,
	FORM_PLAIN,
	FORM_UPDATE,
	FORM_IP,
	FORM_IP_NEXTHOP,
	FORM_BGPDUMP,
	FORM_DELEGATED,
};

/* The lines above the first route. Their verdict waits until it is known what follows them. */
struct titles {
	struct title {
		uint64_t line;
		bool suspect; /* it may be a mistyped route, unless a header follows */
		bool is_rule; /* such as a row of dashes */
		char text[64];
	} lines[MAX_TITLES];
	size_t count;
};

static bool is_empty_or_comment(struct text *t, struct span line)
{
	size_t filler = 0;

	if (line.length && is_digit(*line.at))
		return false;
	while (filler < line.length && strchr(",;|\"\t ", line.at[filler]))
		filler++;
	if (filler == line.length)
		return true;

	const struct span bare = span_from(line, span_starts(line, "\""));
	if (*bare.at != '#' && *bare.at != ';' && !span_starts(bare, "//"))
		return false;
	/* Where the prefix is not the first column, a row too may start with one of these. */
	if (t->layout.position[COLUMN_PREFIX] <= 0 || !columns_hold_prefix(&t->layout, line))
		return true;
	if (*line.at == '"' || *line.at == t->layout.separator)
		return false;
	t->reader->skipped[SKIPPED_COMMENTED_ROW]++;
	return true;
}

static enum form classify(const struct text *t, const struct line *line)
{
	const struct span head = line->head;

	if (!head.length)
		return FORM_NONE;
	if (iproute_recognise(t, line))
		return FORM_IP;
	if (delegated_recognise(line))
		return FORM_DELEGATED;
	if (t->started && is_digit(*head.at))
		return FORM_PLAIN;
	if (head.length == 1 && span_among(head, "A W") &&
	    (t->started || span_resembles_address(line_cut(line->rest).head)))
		return FORM_UPDATE;
	if (bgpdump_recognise(line))
		return FORM_BGPDUMP;
	if (t->started && span_among(head, "nexthop nh_info cache"))
		return FORM_IP_NEXTHOP;
	/* "Default routes of May" is a title. */
	if (span_among(head, "default") &&
	    (t->started || *head.at == 'd' || line->separator != ' '))
		return FORM_PLAIN;
	return span_resembles_address(head) ? FORM_PLAIN : FORM_NONE;
}

static int read_update(struct text *t, const struct line *line)
{
	const struct line route = line_cut(line->rest);

	return plain_read(t, span_among(line->head, "A") ? FIB_OP_REPLACE : FIB_OP_REMOVE, &route);
}

static int read_form(struct text *t, enum form form, const struct line *line)
{
	struct layout repeated;

	switch (form) {
	case FORM_UPDATE:
		return read_update(t, line);
	case FORM_IP:
		return iproute_read(t, line);
	case FORM_IP_NEXTHOP:
		return iproute_continue(t, line);
	case FORM_BGPDUMP:
		return bgpdump_read(t, line);
	case FORM_DELEGATED:
		return delegated_read(t, line);
	case FORM_NONE:
		/* Files that were joined repeat their header. */
		if (t->layout.line && header_parse(&repeated, &t->reader->opts, line->all) &&
		    !memcmp(repeated.position, t->layout.position, sizeof(repeated.position)))
			return 0;
		break;
	case FORM_PLAIN:
		break;
	}
	return plain_read(t, FIB_OP_ADD, line);
}

/* Whether a line that is no route has the marks of one: a prefix, or an early address or gateway.
 */
static bool is_suspect(const struct line *line)
{
	struct span rest = line->rest;

	for (int i = 1; rest.length; i++) {
		char separator;
		const struct span word = span_word(&rest, &separator);

		if (i == 1 && span_among(word, "via dev default"))
			return true;
		if (span_resembles_address(word) &&
		    (span_has(word, '/') || separator == '|' || (i == 1 && !rest.length)))
			return true;
	}
	return false;
}

static int refuse_title(struct reader *r, const struct title *title)
{
	r->place = title->line;
	return reader_fail(
		r,
		"'%s' is not a route, which starts with its prefix unless a header names "
		"the columns; if it is a title, put # before it",
		title->text);
}

static int note_title(struct text *t, struct titles *titles, const struct line *line)
{
	struct layout layout;
	const bool suspect = is_suspect(line);
	const bool is_rule = strspn(line->all.at, "-=+|_ \t") >= line->all.length;

	if (titles->count == MAX_TITLES)
		return refuse_title(t->reader, &titles->lines[0]);

	struct title *title = &titles->lines[titles->count++];
	*title = (struct title){.line = t->reader->place, .suspect = suspect, .is_rule = is_rule};
	memcpy(title->text, line->all.at,
	       line->all.length < sizeof(title->text) ? line->all.length : sizeof(title->text) - 1);
	if (!suspect && header_parse(&layout, &t->reader->opts, line->all)) {
		t->layout = layout;
		t->layout.line = t->reader->place;
	}
	return 0;
}

/* @routes_follow is false at the end of a file that has none. */
static int judge_titles(struct text *t, const struct titles *titles, bool routes_follow)
{
	struct reader *r = t->reader;
	const uint64_t place = r->place;

	for (size_t i = 0; i < titles->count; i++) {
		const struct title *title = &titles->lines[i];

		/* All that follows a header is a row, but for a rule drawn under it. */
		if (title->line > t->layout.line &&
		    (title->suspect || (t->layout.line && !title->is_rule) || !routes_follow))
			return refuse_title(r, title);
		r->place = title->line;
		if (title->line != t->layout.line)
			reader_warn(r, "skipped as a title: %s", title->text);
	}
	r->place = place;
	return 0;
}

/* Routers list a prefix's further next hops under the first, where they would pass for hosts. */
static int check_indent(struct text *t, struct span raw)
{
	const size_t before = t->indent;

	t->indent = is_digit(*raw.at) ? 0 : strspn(raw.at, " \t,;|");
	if (t->indent <= before || !t->slash_seen || !t->held.label_length ||
	    t->layout.position[COLUMN_PREFIX] > 0 || t->reader->opts.extent)
		return 0;

	const struct span head = line_cut(raw).head;
	struct fib_prefix address;
	if (!span_address(head, &address) || (t->indent < before + 4 && *raw.at == ' '))
		return 0;
	return reader_fail(t->reader,
			   "'%.*s' is indented, as a further next hop is in a router's console "
			   "listing; export one route a line, or if it is a host, use fibctl "
			   "--extent host",
			   SPAN_ARGS(head));
}

/* @raw is the first route, or a line above it. */
static int read_opening_line(struct text *t, struct titles *titles, struct span raw)
{
	struct line line = line_cut(span_trim(raw));
	const enum form form = classify(t, &line);
	int error = console_refuse(
		t, &line,
		form != FORM_NONE || (t->layout.line && columns_hold_prefix(&t->layout, raw)));

	if (error)
		return error;
	line.all = raw;

	const bool is_row = form != FORM_BGPDUMP && form != FORM_IP && form != FORM_DELEGATED &&
			    columns_adopt(t, &line);
	if (form == FORM_NONE && !is_row)
		return note_title(t, titles, &line);
	line.all = span_trim(raw);
	t->started = true;
	/* Words between blanks that the first row does not bear out were a title after all. */
	if (!is_row && t->layout.separator == ' ' && t->layout.unknown && t->layout.count > 2)
		t->layout = (struct layout){0};
	error = judge_titles(t, titles, true);
	if (error)
		return error;
	return is_row ? columns_read(t, raw) : read_form(t, form, &line);
}

/* Most lines of the largest files are a prefix and nothing else. */
static bool is_lone_prefix(const struct text *t, struct span raw, struct fib_prefix *prefix)
{
	return t->slash_seen && !t->held.label_length && !t->layout.in_use &&
	       fib_parse_prefix(prefix, raw.at, raw.length, 0, NULL) == 0 &&
	       (prefix->len < 32 || span_has(raw, '/'));
}

static int read_line(struct text *t, struct titles *titles, struct span raw)
{
	struct fib_prefix prefix;

	if (is_lone_prefix(t, raw, &prefix))
		return text_hold(t, FIB_OP_ADD, &prefix);

	const struct span text = span_trim(raw);
	if (is_empty_or_comment(t, text))
		return 0;

	const int error = check_indent(t, raw);
	if (error)
		return error;
	if (!t->started)
		return read_opening_line(t, titles, raw);
	/* Leading tabs are empty columns. */
	if (t->layout.in_use)
		return columns_read(t, raw);

	const struct line line = line_cut(text);
	return read_form(t, classify(t, &line), &line);
}

/* JSON is looked for before its line is taken, as that may be longer than any line of text. */
static bool json_follows(struct text *t)
{
	struct input *in = &t->reader->input;

	return !t->started && in->end - in->start >= 2 && text_starts_json(input_window(in));
}

static int read_lines(struct text *t)
{
	struct reader *r = t->reader;
	struct titles titles = {0};
	struct span line;
	int result = 0;

	while (!json_follows(t) && (result = input_line(&r->input, &line)) == 1) {
		r->place = r->input.line;
		result = read_line(t, &titles, line);
		if (result)
			return result;
		reader_tick(r);
	}
	r->place = r->input.line;
	if (result) {
		result = reader_input_failed(r, result);
	} else if (json_follows(t)) {
		t->started = true;
		result = judge_titles(t, &titles, true);
		if (!result)
			result = text_read_json(t);
	}
	if (result)
		return result;
	return t->started ? text_finish(t) : judge_titles(t, &titles, false);
}

int text_read(struct reader *r)
{
	struct text *t = calloc(1, sizeof(*t));

	if (!t)
		return reader_fail(r, "%s", strerror(ENOMEM));
	t->reader = r;

	const int error = read_lines(t);
	routefile_free(&t->aside);
	free(t);
	return error;
}
