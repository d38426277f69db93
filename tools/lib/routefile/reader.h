/* SPDX-License-Identifier: MIT */
/* What the parsers of all formats share. Calls that return int give 0 or a negative errno. */
#ifndef TOOLS_ROUTEFILE_READER_H
#define TOOLS_ROUTEFILE_READER_H

#include <libfib/text.h>

#include "routefile/input.h"
#include "routefile/routefile.h"

#define READER_PRINTF __attribute__((format(printf, 2, 3)))

#define NAMED_PEERS 12

struct peer {
	struct fib_prefix address;
	uint32_t as;
};

/* What a file may hold that is no route of the table. Each is counted and reported. */
enum skipped {
	SKIPPED_MRT_RECORD,
	SKIPPED_MRT_UPDATE,
	SKIPPED_STATE_CHANGE,
	SKIPPED_OTHER_TABLE,
	SKIPPED_TOS,
	SKIPPED_COMMENTED_ROW,
	SKIPPED_DEAD,
	SKIPPED_OUTRANKED,
	SKIPPED_BGP_DEFAULT,
	SKIPPED_AS_NUMBERS,
	SKIPPED_JSON_ADDRESS,
	SKIPPED_KINDS,
};

struct reader {
	struct routefile *file;
	struct routefile_opts opts;
	struct input input;
	const char *name;
	char *error;
	uint64_t size;	/* of the file, or 0 if unknown */
	uint64_t place; /* for messages: a line, or an offset if @binary */
	bool binary;
	uint32_t ticks;

	uint64_t skipped[SKIPPED_KINDS];
	uint64_t conflicts; /* routes given again with another label */
	bool column_found;

	struct peer wanted; /* by @address if that has a family, else by @as */
	bool wanted_found;
	struct peer peers[NAMED_PEERS + 1]; /* the first that were met */
	size_t peer_count;
};

/* Say what is wrong at the current place. Return: -EINVAL. */
READER_PRINTF int reader_fail(struct reader *r, const char *format, ...);
READER_PRINTF void reader_warn(struct reader *r, const char *format, ...);

/* The file ends too early, as @cause says. Return: 0 if the options allow that. */
int reader_cut_off(struct reader *r, const char *cause);

/* A call on @r->input gave @error. Return: 0 for a cut that the options allow. */
int reader_input_failed(struct reader *r, int error);

/* Call for each line or record. */
void reader_tick(struct reader *r);

int reader_prefix(struct reader *r, struct span text, struct fib_prefix *prefix);
int reader_apply(struct reader *r, enum fib_op op, struct fib_route *route, struct span label);

/* Whether to take a BGP route for @prefix. One that is not taken is counted. */
bool reader_admit_bgp(struct reader *r, const struct fib_prefix *prefix);

/* peers.c */
int peers_start(struct reader *r);
bool peers_admit(struct reader *r, const struct peer *peer);
int peers_finish(struct reader *r);

/* mrt.c */
#define MRT_HEADER_SIZE 12
bool mrt_recognise(struct span start);
int mrt_read(struct reader *r);

/* text.c */
int text_read(struct reader *r);

#endif
