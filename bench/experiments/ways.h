/* SPDX-License-Identifier: MIT */
/* The ways in which a forwarding loop looks up, raced on one table beside DPDK and the floor. */
#ifndef BENCH_WAYS_H
#define BENCH_WAYS_H

#include "harness/bench.h"

/* A batch of the size that the user chose takes the place of the largest, and of the others. */
enum way {
	WAY_READER,
	WAY_BATCH_4,
	WAY_BATCH_16,
	WAY_BATCH_32,
	WAY_BATCH,
	WAY_SINGLE,
	WAY_LOCKING,
	WAY_LATENCY,
	WAYS,
};

#define EVERY_WAY ((1U << WAYS) - 1)

/* The last of each set of kinds is their geometric mean. */
#define WAY_KINDS (TRAFFIC_KINDS + 1)

struct way_race {
	struct lineup lineup;
	struct contender lpm, floor; /* without ops if they are left out */
	unsigned int ways;	     /* a bit for each to be timed */
	size_t batch;
	struct samples ns[WAYS][WAY_KINDS][MAX_CONTENDERS];
	struct samples lpm_ns[WAY_KINDS], floor_ns[WAY_KINDS];
};

/* Load @table into each entrant, and make its changes. */
struct way_race *way_race_open(const struct bench *bench, struct sheet *sheet,
			       const struct workload *table, unsigned int entrants,
			       unsigned int wanted);
void way_race_close(struct way_race *race);

void way_race_run(struct way_race *race, const struct bench *bench, struct sheet *sheet,
		  const struct traffic *traffic);

/* Add one line, with @target for DPDK's time over flat's. */
void way_race_put(const struct way_race *race, struct sheet *sheet, enum way way, unsigned int kind,
		  struct target target);

/* Run it on each kind of traffic to @table, and add every line, with the targets for a view. */
void way_race_run_view(struct way_race *race, const struct bench *bench, struct sheet *sheet,
		       const struct workload *table);

#endif
