/* SPDX-License-Identifier: MIT */
/* Applying the kernel's rules to the router. */
#ifndef FIB_NETLINK_KERNEL_FOLLOW_RULE_H
#define FIB_NETLINK_KERNEL_FOLLOW_RULE_H

#include "netlink/kernel/follower_state.h"

/* Put the links' own names in place of alternative ones, in the rule at hand. */
void fib__resolve_rule(struct follower *follower, enum origin origin);

/* Apply the rule at hand. Return: 0 or the router's refusal. */
int fib__follow_rule(struct follower *follower);

/* Linux detaches rules from a link that is renamed or removed, without a message. */
void fib__detach_rules(struct follower *follower, uint32_t ifindex);

/* Give @family the rules that do what a kernel without policy routing does. */
void fib__follow_default_rules(struct follower *follower, uint8_t family);

#endif
