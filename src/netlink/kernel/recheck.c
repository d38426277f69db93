/* SPDX-License-Identifier: MIT */
/* The timer of rechecks, which keeps their share of a core small. */
#include "netlink/kernel/recheck.h"

#include <time.h>

#include "netlink/kernel/follow_nexthop.h"
#include "netlink/kernel/lifetimes.h"

#define PERIOD_MS 1000
/* The pause, as a multiple of a recheck's cost. Half of the 1% is left for wake-ups and noise. */
#define PERIODIC_PAUSE 200
#define EXPIRY_PAUSE   10 /* the same, between rechecks for routes that expire one after another */
#define LONGEST_PAUSE  1000 /* the longest pause, while links keep changing */
#define NS_PER_MS      1000000

int64_t fib__thread_ns(void)
{
	struct timespec used;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return (int64_t)used.tv_sec * 1000 * NS_PER_MS + used.tv_nsec;
}

/*
 * A dump of links waits for the kernel's lock, which a command that changes thousands of links
 * holds for seconds. The host's loop would stall, with that command's notifications unread.
 */
static int64_t periodic_due(const struct recheck *recheck, const struct follower *follower)
{
	return MAX(recheck->periodic_due,
		   MIN(follower->links_changed + PERIOD_MS, recheck->periodic_limit));
}

static int64_t expiry_due(const struct recheck *recheck, const struct follower *follower)
{
	return MAX(follower->lifetimes.next_expiry, recheck->expiry_allowed);
}

int64_t fib__recheck_due(const struct recheck *recheck, const struct follower *follower)
{
	return follower->wanted_stages
		       ? AT_ONCE
		       : MIN(periodic_due(recheck, follower), expiry_due(recheck, follower));
}

void fib__recheck_plan(struct recheck *recheck, struct round *round)
{
	struct follower *follower = round->follower;
	round->stages = follower->wanted_stages;
	round->group = follower->wanted_group;
	if (periodic_due(recheck, follower) <= round->started)
		round->stages |= PERIODIC_STAGES;
	if (expiry_due(recheck, follower) <= round->started)
		round->stages |= STAGE_BIT(STAGE_EXPIRING);
	if (round->stages & STAGE_BIT(STAGE_EXPIRING))
		fib__lifetimes_start(&follower->lifetimes);
	recheck->cost_ns = 0;
}

void fib__recheck_end(struct recheck *recheck, const struct round *round)
{
	const int64_t now = fib__now_ms();
	if (round_repairs(round)) {
		recheck->periodic_due = MAX(recheck->periodic_due, now + PERIOD_MS);
		return;
	}
	if ((round->stages & PERIODIC_STAGES) == PERIODIC_STAGES) {
		recheck->periodic_due =
			now + MAX(PERIOD_MS, recheck->cost_ns * PERIODIC_PAUSE / NS_PER_MS);
		recheck->periodic_limit = now + recheck->cost_ns * LONGEST_PAUSE / NS_PER_MS;
	}
	if (round->stages == STAGE_BIT(STAGE_EXPIRING))
		recheck->expiry_allowed = now + recheck->cost_ns * EXPIRY_PAUSE / NS_PER_MS;
	if (round->stages & STAGE_BIT(STAGE_EXPIRING))
		fib__lifetimes_end(round->follower, round->started,
				   !round->disturbed && !round->error);
	/* A dump that is flagged may have skipped a bucket, which no timer would read again. */
	if (round->flagged && (round->stages & STAGE_BIT(STAGE_BUCKETS)))
		fib__want_buckets(round->follower, round->group);
	round->follower->wants_dump |= round->lossy || round->error;
}
