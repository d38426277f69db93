/* SPDX-License-Identifier: MIT */
/*
 * The torture test. For each watched address a writer keeps the history of its right answers. It
 * announces a new answer before it changes the table, and settles on it afterwards:
 *
 *   history   | 4 | 9 | miss | 2 | 7 |        a lookup may give 9, miss or 2, and nothing else
 *                   ^ settled    ^ announced
 *                   as it began    as it ended
 *
 * Readers write nothing that a writer reads, so the test lends ThreadSanitizer no ordering that
 * could hide a free without a grace period.
 */
#ifndef TORTURE_TORTURE_H
#define TORTURE_TORTURE_H

#include <pthread.h>

#include "table/draw.h"

enum {
	MAX_WRITERS = 2,
	WATCHES = 24,
	WATCH_LENGTHS = 6,
	HISTORY = 256,
	ANCHORS = 16,
	ANCHOR_METRIC = 77,
	/* Next hops from FIRST_UNIQUE on are used once each, so that their release can be watched.
	 */
	FIRST_UNIQUE = 1 << 29,
	UNIQUE_PER_WRITER = 1 << 20,
};

struct history {
	_Atomic uint32_t answers[HISTORY];
	atomic_size_t announced, settled;
};

struct watch {
	struct probe probe;
	uint8_t lengths[WATCH_LENGTHS]; /* of the prefixes over it that come and go the most */
	struct history plain, sourced;
};

struct writer {
	struct round *round;
	unsigned int number;
	struct rig *rig; /* for its model and its random routes; the table is the round's */
	struct watch watches[WATCHES];
	struct style style;
	bool uses_unique;
	uint32_t unique_used;
	uint64_t changes;
};

/* The life of one table. One writer has all of it, and two have half of the addresses each. */
struct round {
	uint64_t seed;
	struct fib_opts opts;
	struct fib_table *table;
	unsigned int writer_count;
	struct writer writers[MAX_WRITERS];
	atomic_uint flushes; /* odd while the anchors, which otherwise stay, may be missing */
	atomic_bool is_over;
	bool released[MAX_WRITERS * UNIQUE_PER_WRITER];
};

struct reader {
	struct round *round;
	struct rng rng;
	uint64_t checked; /* answers or listings */
	uint64_t raced;	  /* those that a change overlapped */
};

/* Print the round and the message, and abort. */
__attribute__((noreturn, format(printf, 2, 3))) void fault(const struct round *round,
							   const char *format, ...);

/* The flag that the release hook sets, or NULL if @nexthop is not unique. */
bool *released_flag(struct round *round, uint32_t nexthop);

int64_t now_ms(void);

void writer_init(struct writer *w, struct round *round, unsigned int number);

/* Threads, on a struct writer and on a struct reader. */
void *run_writer(void *arg);
void *run_reader(void *arg);
void *run_walker(void *arg);

#endif
