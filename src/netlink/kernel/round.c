/* SPDX-License-Identifier: MIT */
/* The order of a round's requests, and what the end of each means. */
#include "netlink/kernel/round.h"

#include <linux/rtnetlink.h>

#include "netlink/kernel/follow_rule.h"
#include "netlink/kernel/lifetimes.h"

/* Whether the stage has a request with a filter of @least or more. It sets the filter. */
static bool has_request(struct round *round, uint32_t least)
{
	const struct follower *follower = round->follower;
	round->filter = 0;
	if (!(round->stages & STAGE_BIT(round->stage)))
		return false;
	switch (round->stage) {
	case STAGE_MEMBERS:
		return !least && follower->has_waiting_members;
	case STAGE_NEXTHOPS:
	case STAGE_GROUPS:
		return !least && !follower->leaves_routes_to_fpm;
	case STAGE_BUCKETS:
		round->filter = round->group;
		return !least && follower->has_resilient_groups;
	case STAGE_OWN_ROUTES:
		round->filter = MAX(least, RTN_LOCAL);
		return follower->leaves_routes_to_fpm && round->filter <= RTN_ANYCAST;
	case STAGE_EXPIRING:
		round->filter = fib__lifetimes_next_protocol(&follower->lifetimes, least);
		return round->filter < PROTOCOLS;
	default:
		return !least;
	}
}

static void request_next(struct round *round, uint32_t least)
{
	for (; round->stage < STAGES && !has_request(round, least); least = 0)
		round->stage++;
	round->is_empty = true;
	if (round->stage < STAGES)
		round->error = fib__channel_request(round->channel, round->stage, round->filter);
	round->is_reading = round->stage < STAGES && !round->error;
}

void fib__round_start(struct round *round)
{
	struct follower *follower = round->follower;
	follower->has_waiting_members = false;
	follower->batch.previous = (struct fib_rt){0};
	if (round->stages & STAGE_BIT(STAGE_SETTINGS))
		fib__sysctls_read(&follower->sysctls);
	request_next(round, 0);
}

/*
 * A kernel without policy routing for a family refuses the request, or lists no rule and yet finds
 * routes. One whose rules were all deleted finds none.
 */
static int end_rules(struct round *round, uint8_t family, int error)
{
	if (error != -EAFNOSUPPORT && error != -EOPNOTSUPP &&
	    (error || !round->is_empty || !fib__channel_reaches_loopback(round->channel, family)))
		return error;
	fib__follow_default_rules(round->follower, family);
	return 0;
}

static void end_request(struct round *round, int error)
{
	struct follower *follower = round->follower;
	struct target *target = follower->target;
	fib__follower_flush(follower);
	/*
	 * Linux does flag dumps of links and addresses. They are swept before routes are read,
	 * because losing an address takes routes with it, which must not be the newer ones.
	 */
	if (round->stage == STAGE_ADDRESSES && !error && !round->flagged &&
	    !is_shortage(follower->refusal.error))
		target->stats.swept +=
			fib_router_sweep(target->router, FIB_KIND_LINKS | FIB_KIND_ADDRESSES);
	if (round->stage == STAGE_RULES4 || round->stage == STAGE_RULES6)
		error = end_rules(round, round->stage == STAGE_RULES4 ? AF_INET : AF_INET6, error);
	/* The group that was asked for may have gone, or come back as something else. */
	if (round->stage == STAGE_BUCKETS && round->filter &&
	    (error == -ENOENT || error == -EINVAL))
		error = 0;
	round->error = error;
	round->is_reading = false;
	if (!error)
		request_next(round, round->stage == STAGE_BUCKETS ? 1 : round->filter + 1);
}

/* NLMSG_DONE and NLMSG_ERROR both start with 0 or a negative errno. */
static int result_of(const struct nlmsghdr *message)
{
	int result = 0;
	if (mnl_nlmsg_get_payload_len(message) >= sizeof(result))
		memcpy(&result, mnl_nlmsg_get_payload(message), sizeof(result));
	return MIN(result, 0);
}

static enum origin origin_of(const struct round *round)
{
	if (round->stage == STAGE_MEMBERS || round->stage == STAGE_GROUPS ||
	    round->stage == STAGE_OWN_ROUTES)
		return FROM_SECOND_DUMP;
	return round_repairs(round) ? FROM_DUMP : FROM_RECHECK;
}

void fib__round_read(struct round *round)
{
	struct channel *channel = round->channel;
	const ssize_t size = fib__channel_receive(channel, channel->dumps);
	if (size < 0 && size != -EAGAIN && round->is_reading)
		end_request(round, (int)size);
	const void *next = channel->datagram;
	size_t left = (size_t)MAX(size, 0);
	for (const struct nlmsghdr *message; (message = fib__message_next(&next, &left));) {
		/* The rest of a dump that was given up is read and thrown away. */
		if (!round->is_reading || message->nlmsg_seq != channel->sequence)
			continue;
		round->flagged |= (message->nlmsg_flags & NLM_F_DUMP_INTR) != 0;
		if (message->nlmsg_type == NLMSG_DONE || message->nlmsg_type == NLMSG_ERROR) {
			end_request(round, result_of(message));
			continue;
		}
		round->is_empty = false;
		fib__follow(round->follower, message, origin_of(round));
	}
}
