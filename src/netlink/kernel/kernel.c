/* SPDX-License-Identifier: MIT */
/* The rounds of a repair, and when to sweep. kernel.h has the design. */
#include "netlink/kernel/kernel.h"

#include <string.h>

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

static void sweep(struct kernel *kernel, unsigned int kinds)
{
	target_of(kernel)->stats.swept += fib_router_sweep(target_of(kernel)->router, kinds);
}

static void start_round(struct kernel *kernel)
{
	struct target *target = target_of(kernel);
	if (kernel->rounds == 0)
		kernel->kinds = fib__follower_mark(&kernel->follower);
	kernel->round = (struct round){.started = fib__now_ms()};
	kernel->round_due = NEVER;
	kernel->is_verified = false;
	kernel->follower.batch.previous = (struct fib_rt){0};
	kernel->follower.is_loading = target->stats.dumps++ == 0;
	kernel->round.error = fib__channel_request(&kernel->channel, STAGE_SETTINGS);
	kernel->phase = kernel->round.error ? PHASE_REPLAYING : PHASE_DUMPING;
}

static void end_stage(struct kernel *kernel, int error)
{
	struct round *round = &kernel->round;
	fib__follower_flush(&kernel->follower);
	/*
	 * Linux does flag dumps of links and addresses. They are swept before routes are read,
	 * because losing an address takes routes with it, which must not be the newer ones.
	 */
	if (round->stage == STAGE_ADDRESSES && !error && !round->flagged &&
	    !is_shortage(kernel->follower.refusal.error))
		sweep(kernel, FIB_KIND_LINKS | FIB_KIND_ADDRESSES);
	round->stage++;
	if (round->stage == STAGE_NEXTHOPS && kernel->follower.leaves_routes_to_fpm)
		round->stage = STAGE_ROUTES;
	if (!error && round->stage < STAGES)
		error = fib__channel_request(&kernel->channel, round->stage);
	round->error = error;
	if (error || round->stage == STAGES)
		kernel->phase = PHASE_REPLAYING;
}

/* NLMSG_DONE and NLMSG_ERROR both start with 0 or a negative errno. */
static int result_of(const struct nlmsghdr *message)
{
	int result = 0;
	if (mnl_nlmsg_get_payload_len(message) >= sizeof(result))
		memcpy(&result, mnl_nlmsg_get_payload(message), sizeof(result));
	return MIN(result, 0);
}

static void read_dump(struct kernel *kernel)
{
	struct round *round = &kernel->round;
	const ssize_t size = fib__channel_receive(&kernel->channel, kernel->channel.dumps);
	if (size < 0 && size != -EAGAIN && kernel->phase == PHASE_DUMPING)
		end_stage(kernel, (int)size);
	const void *next = kernel->channel.datagram;
	size_t left = (size_t)MAX(size, 0);
	for (const struct nlmsghdr *message; (message = fib__message_next(&next, &left));) {
		/* The rest of a dump that was given up is read and thrown away. */
		if (kernel->phase != PHASE_DUMPING ||
		    message->nlmsg_seq != kernel->channel.sequence)
			continue;
		round->flagged |= (message->nlmsg_flags & NLM_F_DUMP_INTR) != 0;
		if (message->nlmsg_type == NLMSG_DONE || message->nlmsg_type == NLMSG_ERROR)
			end_stage(kernel, result_of(message));
		else
			fib__follow(&kernel->follower, message,
				    round->stage == STAGE_GROUPS ? FROM_GROUPS_DUMP : FROM_DUMP);
	}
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
	fib__report(target_of(kernel), FIB_MIRROR_SYNCED, 0, "in step with the kernel");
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
	sweep(kernel, kernel->kinds);
	kernel->rounds = 0;
	/* Only a fresh mark puts peers back in order, and the kernel is quiet enough for one. */
	if (round->lossy || (!disturbed && rounds > 1))
		schedule_round(kernel, round->lossy ? after_pause : AT_ONCE);
	else if (!kernel->follower.refusal.error)
		end_repair(kernel, !disturbed);
}

static int end_round(struct kernel *kernel)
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
	kernel->phase = PHASE_IDLE;
	return round->error;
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
		start_round(kernel);
}

int fib__kernel_step(struct kernel *kernel)
{
	const int reads =
		kernel->phase == PHASE_DUMPING || kernel->round.error ? STEP_DUMP_READS : 0;
	for (int i = 0; i < reads; i++)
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
	return kernel_is_caught_up(kernel) ? MIN(kernel->round_due, check_due(kernel)) : AT_ONCE;
}

bool fib__kernel_hurry(struct kernel *kernel)
{
	if (kernel->phase != PHASE_IDLE)
		return false;
	if (!kernel->is_verified || kernel->error)
		start_over(kernel, AT_ONCE);
	kernel->error = 0;
	return true;
}

int fib__kernel_open(struct kernel *kernel, struct target *target, uint32_t receive_buffer,
		     bool leaves_routes_to_fpm)
{
	kernel->follower.target = target;
	kernel->follower.leaves_routes_to_fpm = leaves_routes_to_fpm;
	kernel->round_due = AT_ONCE;
	kernel->repair_started = fib__now_ms();
	return fib__channel_open(&kernel->channel, receive_buffer, leaves_routes_to_fpm);
}

void fib__kernel_close(struct kernel *kernel)
{
	fib__channel_close(&kernel->channel);
}
