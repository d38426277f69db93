/* SPDX-License-Identifier: MIT */
/* Applying the kernel's next-hop objects, and the buckets of resilient groups, to the router. */
#ifndef FIB_NETLINK_KERNEL_FOLLOW_NEXTHOP_H
#define FIB_NETLINK_KERNEL_FOLLOW_NEXTHOP_H

#include "netlink/kernel/follower_state.h"

/* These take the item at hand. A dumped bucket waits for the next flush. */
int fib__follow_nexthop(struct follower *follower, enum origin origin);
void fib__follow_bucket(struct follower *follower, enum origin origin);

void fib__flush_buckets(struct follower *follower);

/* Have the buckets of @group read again or, for 0, those of every resilient group. */
void fib__want_buckets(struct follower *follower, uint32_t group);

#endif
