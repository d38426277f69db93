/* SPDX-License-Identifier: MIT */
/*
 * Bytes as the kernel's messages. NLM_F_MULTI makes a message part of a dump, NLMSG_NOOP marks
 * everything stale, and NLMSG_DONE sweeps. In a dump, NLM_F_ECHO makes it part of a second dump,
 * and NLM_F_ACK part of a recheck.
 */
#include "fuzz/mirror_target.h"
#include "netlink/kernel/follower.h"

/* Half of all names are alternative ones of a link that the target has. */
static uint32_t find_link(void *ctx, const char *name)
{
	(void)ctx;
	return name[0] % 2 ? 3 : 0;
}

static enum origin origin_of(uint16_t flags)
{
	if (!(flags & NLM_F_MULTI))
		return FROM_NOTIFICATION;
	if (flags & NLM_F_ACK)
		return FROM_RECHECK;
	return flags & NLM_F_ECHO ? FROM_SECOND_DUMP : FROM_DUMP;
}

static void take(struct follower *follower, const struct nlmsghdr *message)
{
	const enum origin origin = origin_of(message->nlmsg_flags);
	if (origin != FROM_DUMP)
		fib__follower_flush(follower);
	if (message->nlmsg_type == NLMSG_NOOP)
		fib__follower_mark(follower);
	else if (message->nlmsg_type == NLMSG_DONE)
		fib_router_sweep(follower->target->router, FIB_KIND_ALL);
	else
		fib__follow(follower, message, origin);
}

/* NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct target target;
	static struct follower follower;
	const void *next = data; /* libFuzzer's copy comes from malloc(), so it is aligned */
	memset(&follower, 0, offsetof(struct follower, batch.changes));
	follower.target = &target;
	follower.find_link = find_link;
	follower.is_loading = size % 8 == 0;
	target_start(&target, size);
	for (const struct nlmsghdr *message; (message = fib__message_next(&next, &size));)
		take(&follower, message);
	fib__follower_flush(&follower);
	target_finish(&target);
	return 0;
}
