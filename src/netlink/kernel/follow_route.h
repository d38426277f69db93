/* SPDX-License-Identifier: MIT */
/* Applying the kernel's routes to the router. */
#ifndef FIB_NETLINK_KERNEL_FOLLOW_ROUTE_H
#define FIB_NETLINK_KERNEL_FOLLOW_ROUTE_H

#include "netlink/kernel/follower_state.h"

/* These take the item at hand. A dumped route waits for the next flush. */
void fib__follow_route(struct follower *follower, uint16_t flags, bool may_be_echo);
void fib__follow_dumped_route(struct follower *follower);
void fib__recheck_route(struct follower *follower);

void fib__flush_routes(struct follower *follower);

#endif
