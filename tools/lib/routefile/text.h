/* SPDX-License-Identifier: MIT */
/* What the parsers of text share. Calls that return int give 0 or a negative errno. */
#ifndef TOOLS_ROUTEFILE_TEXT_H
#define TOOLS_ROUTEFILE_TEXT_H

#include "common/range.h"
#include "routefile/header.h"
#include "routefile/reader.h"

/* A line, cut after its first word. */
struct line {
	struct span all, head, rest;
	char separator; /* between @head and @rest, as span_word() gives it */
};

static inline struct line line_cut(struct span text)
{
	struct line line = {.all = text, .rest = text};

	/* A spreadsheet's first columns may be empty. */
	do
		line.head = span_word(&line.rest, &line.separator);
	while (!line.head.length && line.rest.length);
	return line;
}

/* The last route read. It is held back, because "nexthop" lines may continue it. */
struct held_route {
	uint64_t line; /* 0 if none is held */
	enum fib_op op;
	struct fib_route route;
	size_t label_length;
	uint32_t paths, dead_paths; /* ip's "nexthop" parts, and its "dead" flags */
	bool is_range;	 /* from the address of @route to text.last: a route for each prefix */
	bool is_default; /* written as "default", so that its family must be worked out */
	bool from_ip;	 /* written by ip, so that the label is made of ip's words */
	bool set_aside;	 /* it goes to text.aside */
};

struct text {
	struct reader *reader;
	struct held_route held;
	struct point last;
	bool started; /* a route has been seen, so no title can follow */
	bool is_json;
	size_t indent; /* of the last line that was a route */

	struct layout layout;
	struct field cells[MAX_COLUMNS];     /* of the row that is being read */
	bool slash_seen;		     /* some prefix was written with its length */
	bool gateway_seen;		     /* and some such prefix had an address for a label */
	enum routefile_extent second_column; /* what it has held after a bare address */
	uint64_t labelled_host; /* the first line that had a bare address and a label */

	bool ip_seen;
	bool old_ipv6;	  /* the last route was IPv6, from an ip that prints no "pref" */
	bool table_named; /* some route has named its table */
	/*
	 * ip's routes that name no table, when another than main is wanted. They are main's, unless
	 * no route names a table: "ip route show table 100" leaves the name out.
	 */
	struct routefile aside;

	char label[INPUT_MAX_LINE];
};

/* held.c */
int text_release(struct text *t);
/* At the end of the file: release the held route, and settle those that were set aside. */
int text_finish(struct text *t);
/* Release the held route and hold a new one, which has no label yet. */
int text_hold(struct text *t, enum fib_op op, const struct fib_prefix *prefix);
/* As text_hold(), for a prefix or "default". */
int text_hold_written(struct text *t, enum fib_op op, struct span prefix);
int text_append(struct text *t, struct span text);
int text_append_field(struct text *t, struct field field);
/* An address in its usual form, or other text as it is. */
int text_append_address(struct text *t, struct span text);
int text_set_source(struct text *t, struct span text);
int text_set_metric(struct text *t, struct span text);

/* bare.c: hold the route of a line whose first word has no length, and take what it used off. */
int bare_hold(struct text *t, enum fib_op op, struct line *line);

/* plain.c */
int plain_read(struct text *t, enum fib_op op, const struct line *line);

/* columns.c */
bool columns_hold_prefix(const struct layout *layout, struct span line);
/* Start to use @t->layout if @line, the first row, bears it out. */
bool columns_adopt(struct text *t, const struct line *line);
int columns_read(struct text *t, struct span line);
/* Hold the route of a row that has a cell for each column of @layout. */
int columns_hold_row(struct text *t, const struct layout *layout, const struct field *cells);

/* iproute.c */
bool iproute_recognise(const struct text *t, const struct line *line);
int iproute_read(struct text *t, const struct line *line);
int iproute_continue(struct text *t, const struct line *line);

/* bgpdump.c */
bool bgpdump_recognise(const struct line *line);
int bgpdump_read(struct text *t, const struct line *line);

/* delegated.c */
bool delegated_recognise(const struct line *line);
int delegated_read(struct text *t, const struct line *line);

/* console.c: fail if @line, the first route or a line above it, is from a router's console. */
int console_refuse(struct text *t, const struct line *line, bool is_route);

/* json.c */
bool text_starts_json(struct span start);
/* Read the rest of the input. */
int text_read_json(struct text *t);

#endif
