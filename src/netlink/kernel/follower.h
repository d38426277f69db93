/* SPDX-License-Identifier: MIT */
/* Applying the kernel's messages to the router. */
#ifndef FIB_NETLINK_KERNEL_FOLLOWER_H
#define FIB_NETLINK_KERNEL_FOLLOWER_H

#include "netlink/kernel/follower_state.h"

/* Dumped routes and buckets take effect by the next flush, and all else at once. */
void fib__follow(struct follower *follower, const struct nlmsghdr *message, enum origin origin);
void fib__follower_flush(struct follower *follower);

/* Mark all that the kernel gives as stale, and return its kinds. */
unsigned int fib__follower_mark(struct follower *follower);

#endif
