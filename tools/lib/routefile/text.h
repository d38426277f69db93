/* SPDX-License-Identifier: MIT */
/* What the parsers of text lines share. Calls that return int give 0 or a negative errno. */
#ifndef TOOLS_ROUTEFILE_TEXT_H
#define TOOLS_ROUTEFILE_TEXT_H

#include "routefile/reader.h"

/* A line, cut after its first word. */
struct line {
	struct span all, head, rest;
	char separator; /* between @head and @rest, as span_word() gives it */
};

/* The last route read. It is held back, because "nexthop" lines may continue it. */
struct held_route {
	uint64_t line; /* 0 if none is held */
	enum fib_op op;
	struct fib_route route;
	size_t label_length;
	bool is_default; /* written as "default", so that its family must be worked out */
	bool from_ip;	 /* written by ip, so that the label is made of ip's words */
};

enum column {
	COLUMN_PREFIX,
	COLUMN_LENGTH,
	COLUMN_LABEL,
	COLUMN_METRIC,
	COLUMN_FROM,
	COLUMN_KINDS
};

/* What a header line says. */
struct layout {
	uint64_t line; /* 0 if there is no header */
	char separator;
	int count;		    /* of columns, up to the last that has a name */
	int position[COLUMN_KINDS]; /* or -1 */
	int unused;		    /* named columns that have no meaning here */
	bool starts_with_action;    /* the first column may hold A and W */
	bool in_use;
	char label_name[48];
};

struct text {
	struct reader *reader;
	struct held_route held;
	bool started; /* a route has been seen, so no title can follow */

	struct layout layout;
	bool slash_seen;	/* some prefix was written with its length */
	bool length_column;	/* some prefix had its length in the next column */
	uint64_t labelled_host; /* the first line that had a bare address and a label */

	bool ip_seen;
	bool old_ipv6; /* the last route was IPv6, from an ip that prints no "pref" */

	char label[INPUT_MAX_LINE];
};

/* held.c */
int text_release(struct text *t);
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

/* plain.c */
int plain_read(struct text *t, enum fib_op op, const struct line *line);
int plain_hold_pair(struct text *t, enum fib_op op, struct span address, struct span length);

/* columns.c */
bool columns_parse_header(const struct text *t, struct span line, struct layout *layout);
bool columns_hold_prefix(const struct layout *layout, struct span line);
/* Start to use @t->layout if @line, the first row, bears it out. */
bool columns_adopt(struct text *t, const struct line *line);
int columns_read(struct text *t, struct span line);

/* iproute.c */
bool iproute_recognise(const struct text *t, const struct line *line);
int iproute_read(struct text *t, const struct line *line);
int iproute_continue(struct text *t, const struct line *line);

/* bgpdump.c */
bool bgpdump_recognise(const struct line *line);
int bgpdump_read(struct text *t, const struct line *line);

#endif
