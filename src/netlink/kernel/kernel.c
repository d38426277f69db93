/* SPDX-License-Identifier: MIT */
/* The rounds of a repair, and when to sweep. kernel.h has the design. */
#include "netlink/kernel/kernel.h"

#include "base/compiler.h"

/* A step reads about a thousand messages, which takes a millisecond or two. */
#define STEP_NOTIFICATIONS 1024
#define STEP_DUMP_READS	   2

#define DISTURBED_ROUNDS 3     /* that a route must be missing from */
#define STORM_MS	 30000 /* after this long, even rounds that overran count */
#define MAX_PAUSE_MS	 1000  /* between such rounds */
#define QUIET_MS	 1000  /* a check waits for this much silence, */
#define CHECK_MS	 60000 /* but no longer than this */
#define FIRST_RETRY_MS	 100   /* after a refusal; it doubles up to CHECK_MS */

static struct target *target_of(const struct kernel *kernel)
{
	return kernel->follower.target;
}

static void schedule_round(struct kernel *kernel, int64_t when)
{
	if (!kernel_is_repairing(kernel))
		kernel->repair_started = fib__now_ms();
	kernel->round_due = MIN(kernel->round_due, when);
}

/* The next round marks afresh: what earlier ones saw may since have gone unheard of. */
static void start_over(struct kernel *kernel, int64_t when)
{
	kernel->rounds = 0;
	schedule_round(kernel, when);
}

static void retry_later(struct kernel *kernel, int error)
{
	kernel->error = error;
	kernel->retry_delay = MIN(MAX(2 * kernel->retry_delay, FIRST_RETRY_MS), CHECK_MS);
	start_over(kernel, fib__now_ms() + kernel->retry_delay);
}

static void settle_refusal(struct kernel *kernel)
{
	struct refusal *refusal = &kernel->follower.refusal;
	if (refusal->count == 1)
		fib__report(target_of(kernel), FIB_MIRROR_REFUSED, refusal->error, "cannot take %s",
			    refusal->name);
	else
		fib__report(target_of(kernel), FIB_MIRROR_REFUSED, refusal->error,
			    "cannot take %s and %zu more", refusal->name, refusal->count - 1);
	if (kernel->round_due == NEVER)
		retry_later(kernel, refusal->error);
	else if (kernel->phase == PHASE_IDLE)
		kernel->rounds = 0;
	*refusal = (struct refusal){0};
}

static void start_round(struct kernel *kernel, bool repairs)
{
	struct follower *follower = &kernel->follower;
	struct fib_mirror_stats *stats = &target_of(kernel)->stats;
	struct round *round = &kernel->round;
	*round = (struct round){.channel = &kernel->channel,
				.follower = follower,
				.started = fib__now_ms(),
				.stages = REPAIR_STAGES};
	follower->is_loading = stats->dumps == 0;
	if (repairs) {
		if (kernel->rounds == 0)
			kernel->kinds = fib__follower_mark(follower);
		kernel->round_due = NEVER;
		kernel->is_verified = false;
		stats->dumps++;
		follower->wanted_stages &= ~REPAIR_STAGES;
	} else {
		fib__recheck_plan(&kernel->recheck, round);
		stats->rechecks++;
		follower->wanted_stages = 0;
	}
	const int64_t before = fib__thread_ns();
	fib__round_start(round);
	kernel->recheck.cost_ns += fib__thread_ns() - before;
	kernel->phase = round->is_reading ? PHASE_DUMPING : PHASE_REPLAYING;
}

static void read_dump(struct kernel *kernel)
{
	const int64_t before = fib__thread_ns();
	for (int i = 0; i < STEP_DUMP_READS; i++)
		fib__round_read(&kernel->round);
	kernel->recheck.cost_ns += fib__thread_ns() - before;
	if (kernel->phase == PHASE_DUMPING && !kernel->round.is_reading)
		kernel->phase = PHASE_REPLAYING;
}

static void note_overrun(struct kernel *kernel)
{
	fib__report(target_of(kernel), FIB_MIRROR_OVERRUN, -ENOBUFS,
		    "the kernel dropped notifications");
	kernel->round.disturbed = kernel->round.lossy = true;
	if (kernel->phase == PHASE_IDLE)
		kernel->follower.wants_dump = true;
}

static int read_notifications(struct kernel *kernel)
{
	struct channel *channel = &kernel->channel;
	for (int i = 0; i < STEP_NOTIFICATIONS; i++) {
		const ssize_t size = fib__channel_receive(channel, channel->notifications);
		kernel->is_drained = size == -EAGAIN;
		if (size == -ENOBUFS)
			note_overrun(kernel);
		else if (size < 0)
			return kernel->is_drained ? 0 : (int)size;
		if (i == 0)
			kernel->last_heard = fib__now_ms();
		const void *next = channel->datagram;
		size_t left = (size_t)MAX(size, 0);
		for (const struct nlmsghdr *message; (message = fib__message_next(&next, &left));)
			fib__follow(&kernel->follower, message, FROM_NOTIFICATION);
		kernel->round.disturbed = true;
	}
	return 0;
}

static void end_repair(struct kernel *kernel, bool is_verified)
{
	kernel->is_verified = is_verified;
	kernel->repair_ended = fib__now_ms();
	kernel->error = 0;
	kernel->retry_delay = 0;
	fib__report_in_step(target_of(kernel), "the kernel");
}

/* Decide what a round that reached its end, with memory to spare, has shown. */
static void judge_round(struct kernel *kernel, bool disturbed)
{
	const struct round *round = &kernel->round;
	const int64_t now = fib__now_ms();
	/* Pausing as long as the round took leaves half the processor to the storm's cause. */
	const int64_t after_pause = now + MIN(now - round->started, MAX_PAUSE_MS);
	if (round->lossy && now - kernel->repair_started < STORM_MS) {
		start_over(kernel, after_pause);
		return;
	}
	const unsigned int rounds = ++kernel->rounds;
	if (disturbed && rounds < DISTURBED_ROUNDS) {
		schedule_round(kernel, round->lossy ? after_pause : AT_ONCE);
		return;
	}
	target_of(kernel)->stats.swept +=
		fib_router_sweep(target_of(kernel)->router, kernel->kinds);
	kernel->rounds = 0;
	/* Only a fresh mark puts peers back in order, and the kernel is quiet enough for one. */
	if (round->lossy || (!disturbed && rounds > 1))
		schedule_round(kernel, round->lossy ? after_pause : AT_ONCE);
	else if (!kernel->follower.refusal.error)
		end_repair(kernel, !disturbed);
}

static void end_repair_round(struct kernel *kernel)
{
	struct refusal *refusal = &kernel->follower.refusal;
	const struct round *round = &kernel->round;
	const bool disturbed = round->disturbed || round->flagged;
	target_of(kernel)->stats.interrupted += disturbed;
	/* A disturbed round is followed by another, or by a check. */
	kernel->follower.wants_dump = false;
	if (disturbed && is_out_of_date(refusal->error))
		*refusal = (struct refusal){0};
	if (round->error)
		retry_later(kernel, round->error);
	else if (!is_shortage(refusal->error))
		judge_round(kernel, disturbed);
	if (refusal->error)
		settle_refusal(kernel);
}

static int end_round(struct kernel *kernel)
{
	if (round_repairs(&kernel->round))
		end_repair_round(kernel);
	fib__recheck_end(&kernel->recheck, &kernel->round);
	kernel->phase = PHASE_IDLE;
	return kernel->round.error;
}

static int64_t check_due(const struct kernel *kernel)
{
	if (kernel->is_verified || kernel_is_repairing(kernel))
		return NEVER;
	return MIN(MAX(kernel->last_heard, kernel->repair_ended) + QUIET_MS,
		   kernel->repair_ended + CHECK_MS);
}

static void look_ahead(struct kernel *kernel)
{
	const int64_t now = fib__now_ms();
	if (kernel->follower.refusal.error)
		settle_refusal(kernel);
	if (kernel->follower.wants_dump || check_due(kernel) <= now) {
		/* A pausing repair keeps its pause, and a long storm keeps its rounds. */
		const bool is_pausing = kernel_is_repairing(kernel) && !kernel->error;
		if (!is_pausing)
			schedule_round(kernel, AT_ONCE);
		if (now - kernel->repair_started < STORM_MS)
			kernel->rounds = 0;
	}
	kernel->follower.wants_dump = false;
	/* What was queued before a loss must not be replayed over the dump. */
	if (kernel->is_drained && kernel->round_due <= now)
		start_round(kernel, true);
	else if (kernel->is_drained && fib__recheck_due(&kernel->recheck, &kernel->follower) <= now)
		start_round(kernel, false);
}

int fib__kernel_step(struct kernel *kernel)
{
	if (kernel->phase == PHASE_DUMPING || kernel->round.error)
		read_dump(kernel);
	if (kernel->phase == PHASE_DUMPING)
		return 0;
	int error = read_notifications(kernel);
	if (kernel->phase == PHASE_REPLAYING && kernel->is_drained)
		error = end_round(kernel);
	if (kernel->phase == PHASE_IDLE)
		look_ahead(kernel);
	return error;
}

int64_t fib__kernel_deadline(const struct kernel *kernel)
{
	if (!kernel_is_caught_up(kernel))
		return AT_ONCE;
	const int64_t repair_due = MIN(kernel->round_due, check_due(kernel));
	return MIN(repair_due, fib__recheck_due(&kernel->recheck, &kernel->follower));
}

bool fib__kernel_hurry(struct kernel *kernel)
{
	if (kernel->phase != PHASE_IDLE)
		return false;
	if (!kernel->is_verified || kernel->error)
		start_over(kernel, AT_ONCE);
	else
		kernel->follower.wanted_stages |= PERIODIC_STAGES;
	kernel->error = 0;
	return true;
}

static uint32_t find_link(void *channel, const char *name)
{
	return fib__channel_find_link(channel, name);
}

int fib__kernel_open(struct kernel *kernel, struct target *target, uint32_t receive_buffer,
		     bool leaves_routes_to_fpm)
{
	kernel->follower.target = target;
	kernel->follower.leaves_routes_to_fpm = leaves_routes_to_fpm;
	kernel->follower.find_link = find_link;
	kernel->follower.find_link_ctx = &kernel->channel;
	kernel->follower.lifetimes.next_expiry = NEVER;
	kernel->round_due = AT_ONCE;
	kernel->repair_started = fib__now_ms();
	const int error = fib__sysctls_open(&kernel->follower.sysctls);
	return error ? error
		     : fib__channel_open(&kernel->channel, receive_buffer, leaves_routes_to_fpm);
}

void fib__kernel_close(struct kernel *kernel)
{
	fib__channel_close(&kernel->channel);
	if (kernel->follower.target)
		fib__sysctls_close(&kernel->follower.sysctls);
}
