/* SPDX-License-Identifier: MIT */
/* One reading of the kernel: a request for each of some stages, and the answers. */
#ifndef FIB_NETLINK_KERNEL_ROUND_H
#define FIB_NETLINK_KERNEL_ROUND_H

#include "netlink/kernel/channel.h"
#include "netlink/kernel/follower.h"

#define REPAIR_STAGES ((STAGE_BIT(STAGES) - 1) & ~STAGE_BIT(STAGE_EXPIRING))

struct round {
	struct channel *channel;
	struct follower *follower;
	int64_t started;
	unsigned int stages; /* REPAIR_STAGES, or the few of a recheck */
	uint32_t group;	     /* the filter for STAGE_BUCKETS */
	bool is_reading;
	enum stage stage;
	uint32_t filter;
	bool is_empty;	/* the stage has had no answer yet */
	bool disturbed; /* the kernel changed meanwhile */
	bool lossy;	/* and some changes were not heard of */
	bool flagged;	/* the kernel says that the dump is inconsistent */
	int error;	/* with which it ended early */
};

/* The caller has set the fields up to @group, and zeroed the others. */
void fib__round_start(struct round *round);

/* Read one datagram, and hand its messages to the follower. */
void fib__round_read(struct round *round);

static inline bool round_repairs(const struct round *round)
{
	return round->stages == REPAIR_STAGES;
}

#endif
