/* SPDX-License-Identifier: MIT */
/*
 * When to read again what Linux changes without a message: the settings of links, the buckets of
 * resilient groups, and IPv6 routes that expire. Such a round marks and sweeps nothing.
 */
#ifndef FIB_NETLINK_KERNEL_RECHECK_H
#define FIB_NETLINK_KERNEL_RECHECK_H

#include "netlink/kernel/round.h"

#define PERIODIC_STAGES (LINK_STAGES | STAGE_BIT(STAGE_EXPIRING))

struct recheck {
	int64_t periodic_due;
	int64_t periodic_limit; /* changes of links put it off no further than this */
	int64_t expiry_allowed; /* no expiry brings on a recheck before this */
	int64_t cost_ns;	/* the processor time of the recheck at hand, so far */
};

int64_t fib__recheck_due(const struct recheck *recheck, const struct follower *follower);

/* Take the stages that are due into @round, which is then to be started. */
void fib__recheck_plan(struct recheck *recheck, struct round *round);

/* After any round and its replay. What the recheck could not put right asks for a dump. */
void fib__recheck_end(struct recheck *recheck, const struct round *round);

/* The calling thread's processor time, which includes the kernel's work on its dumps. */
int64_t fib__thread_ns(void);

#endif
