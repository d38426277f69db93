/* SPDX-License-Identifier: MIT */
/*
 * Bytes as the kernel's messages. NLM_F_MULTI makes a message part of a dump, NLMSG_NOOP marks
 * everything stale, and NLMSG_DONE sweeps.
 */
#include "fuzz/mirror_target.h"
#include "netlink/kernel/follower.h"

static void take(struct follower *follower, const struct nlmsghdr *message)
{
	const bool is_dumped = message->nlmsg_flags & NLM_F_MULTI;
	if (!is_dumped)
		fib__follower_flush(follower);
	if (message->nlmsg_type == NLMSG_NOOP)
		fib__follower_mark(follower);
	else if (message->nlmsg_type == NLMSG_DONE)
		fib_router_sweep(follower->target->router, FIB_KIND_ALL);
	else
		fib__follow(follower, message, is_dumped ? FROM_DUMP : FROM_NOTIFICATION);
}

/* NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct target target;
	static struct follower follower;
	const void *next = data; /* libFuzzer's copy comes from malloc(), so it is aligned */
	memset(&follower, 0, offsetof(struct follower, batch.changes));
	follower.target = &target;
	follower.is_loading = size % 8 == 0;
	target_start(&target);
	for (const struct nlmsghdr *message; (message = fib__message_next(&next, &size));)
		take(&follower, message);
	fib__follower_flush(&follower);
	target_finish(&target);
	return 0;
}
