/* SPDX-License-Identifier: MIT */
/*
 * The route-file reader: text or MRT, compressed or not, recognised by content. It needs no table,
 * never prints and never exits. docs/file-formats.md describes the formats.
 */
#ifndef TOOLS_ROUTEFILE_H
#define TOOLS_ROUTEFILE_H

#include <libfib/fib.h>

#define ROUTEFILE_NO_LABEL   0
#define ROUTEFILE_ERROR_SIZE 1024

/* What labels a BGP route. */
enum routefile_label { ROUTEFILE_NEXT_HOP, ROUTEFILE_ORIGIN_AS };

/* What the column after a bare address holds. */
enum routefile_extent {
	ROUTEFILE_EXTENT_AUTO,	 /* whatever it must be; a file that leaves a doubt is refused */
	ROUTEFILE_EXTENT_HOST,	 /* a label at most: the address is a host */
	ROUTEFILE_EXTENT_LENGTH, /* or a netmask */
	ROUTEFILE_EXTENT_RANGE,	 /* the last address */
	ROUTEFILE_EXTENT_COUNT,
	ROUTEFILE_EXTENT_WILDCARD,
};

/* Zero is the default in every field. */
struct routefile_opts {
	enum routefile_label label;
	enum routefile_extent extent;
	const char *column;   /* the label's column, in a file with a header */
	const char *table;    /* the table to take from ip's output; the default is main */
	const char *peer;     /* take only this BGP peer's routes: an address or an AS number */
	bool mask_host_bits;  /* read 192.0.2.77/24 as 192.0.2.0/24 instead of refusing it */
	bool allow_truncated; /* keep the whole records of a cut-off file, with a warning */
	bool keep_changes;    /* fill in routefile.changes */
	bool allow_repeats;   /* a route without a label may be listed twice, which loads faster */
	/* cli_warn() and progress_show() fit these. */
	__attribute__((format(printf, 1, 2))) void (*warn)(const char *format, ...);
	void (*progress)(const char *task, uint64_t done, uint64_t total);
};

/* In every route @nexthop is the number of its label. Both families may be present. */
struct routefile {
	/* The table at the end of the file: each key once, in the order of first appearance. */
	struct fib_route *routes;
	size_t route_count;
	/*
	 * The file's events in order, ready for fib_apply(): FIB_OP_REPLACE for each announcement,
	 * FIB_OP_REMOVE for each withdrawal (of an absent route too), and FIB_OP_ADD for each plain
	 * route that is not a repeat.
	 */
	struct fib_change *changes;
	size_t change_count;
	size_t withdrawals;
	/* Labels are numbered from 1 in order of appearance, so each is below @label_count. */
	uint32_t label_count;
	struct routefile_store *store;
};

/*
 * Read @path, or standard input for "-". @opts may be NULL.
 * Return: 0, or a negative errno with @file empty and "path:line: cause" in @error.
 */
int routefile_read(struct routefile *file, const char *path, const struct routefile_opts *opts,
		   char error[ROUTEFILE_ERROR_SIZE]);

/* As routefile_read(), from memory. @name stands for the path in messages. */
int routefile_parse(struct routefile *file, const char *name, const void *data, size_t size,
		    const struct routefile_opts *opts, char error[ROUTEFILE_ERROR_SIZE]);

/*
 * Fill a zeroed @file from some other source, a route at a time. @route->nexthop is ignored.
 * Return: 0, -EEXIST (the first stays), -ENOSPC or -ENOMEM.
 */
int routefile_add(struct routefile *file, const struct fib_route *route, const char *label);

/* Number the label @text in @file, which may be zeroed. Return: 0, -ENOSPC or -ENOMEM. */
int routefile_add_label(struct routefile *file, const char *text, uint32_t *label);

/* A label's text, which is "" for ROUTEFILE_NO_LABEL. */
const char *routefile_label(const struct routefile *file, uint32_t label);

/* Free what @file holds, and zero it. */
void routefile_free(struct routefile *file);

#endif
