/* SPDX-License-Identifier: MIT */
/* A source's routes in two tables, one for each family. Every call dies on failure. */
#ifndef TOOLS_CTL_TABLES_H
#define TOOLS_CTL_TABLES_H

#include "fibctl/source.h"

/* What the tables hold as a route's next hop. */
enum table_values {
	VALUES_ARE_LABELS,
	VALUES_ARE_ROUTES, /* its index in file.routes, so that a lookup finds the prefix too */
};

struct tables {
	struct routefile file;
	struct fib_table *of[FAMILIES];
	size_t first[FAMILIES], count[FAMILIES]; /* each family's part of file.routes */
	enum table_values values;
	struct fib_mirror *kernel; /* with --kernel, else NULL */
};

/* @allocators is NULL, or has one for each family. */
void tables_load(struct tables *tables, const struct source *source, enum table_values values,
		 const struct fib_allocator *const allocators[FAMILIES]);

/* One more table of the routes of @opts->family. An LPC-trie gets the shape of the file's order. */
struct fib_table *tables_build(const struct tables *tables, const struct fib_opts *opts);

/* The label of a route that came from one of the tables. */
const char *tables_label(const struct tables *tables, const struct fib_route *route);

void tables_free(struct tables *tables);

#endif
