/* SPDX-License-Identifier: MIT */
/* Applying the kernel's links, their settings and their addresses to the router. */
#ifndef FIB_NETLINK_KERNEL_FOLLOW_LINK_H
#define FIB_NETLINK_KERNEL_FOLLOW_LINK_H

#include "netlink/kernel/follower_state.h"

/* These take the item at hand. Return: 0 or the router's refusal. */
int fib__follow_link(struct follower *follower, enum origin origin);
int fib__follow_setting(struct follower *follower, enum origin origin);
int fib__follow_address(struct follower *follower);

/* Linux does not announce that it enables IPv6 on a link. What it then adds there shows it. */
void fib__enable_ipv6(struct follower *follower, uint32_t ifindex);

#endif
