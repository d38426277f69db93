/* SPDX-License-Identifier: MIT */
/* What the names of a table's columns, or the keys of a JSON object, say of their contents. */
#ifndef TOOLS_ROUTEFILE_HEADER_H
#define TOOLS_ROUTEFILE_HEADER_H

#include "routefile/routefile.h"
#include "routefile/span.h"

#define MAX_COLUMNS 1024

enum column {
	COLUMN_PREFIX,
	COLUMN_EXTENT,
	COLUMN_LABEL,
	COLUMN_METRIC,
	COLUMN_FROM,
	COLUMN_DEVICE, /* only in "route -n", whose label is made of the gateway and the device */
	COLUMN_KINDS
};

struct layout {
	uint64_t line; /* of the header, or 0 if there is none */
	char separator;
	int count;		      /* of columns, up to the last that has a name */
	int position[COLUMN_KINDS];   /* or -1 */
	enum routefile_extent extent; /* what COLUMN_EXTENT holds */
	int unused;		      /* named columns that are not read */
	int unknown;		      /* named columns whose names mean nothing here */
	bool needs_extent;	      /* the prefix column's name says that it starts a range */
	bool label_is_chosen;	      /* by the options */
	bool starts_with_action;      /* the first column may hold A and W */
	bool in_use;
	char label_name[48];
	bool doubtful[MAX_COLUMNS]; /* for all that its name says, it could hold an extent */
};

/* Fill @layout, but for its line and separator, from the @count names of its columns. */
void header_assign(struct layout *layout, const struct routefile_opts *opts,
		   const struct span *names, int count);

/* Return: whether @line may be a header, in which case @layout is filled but for its line. */
bool header_parse(struct layout *layout, const struct routefile_opts *opts, struct span line);

bool header_names_prefix(struct span name);

#endif
