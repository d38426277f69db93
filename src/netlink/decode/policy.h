/* SPDX-License-Identifier: MIT */
/* Decoding rules. */
#ifndef FIB_NETLINK_DECODE_POLICY_H
#define FIB_NETLINK_DECODE_POLICY_H

#include "netlink/decode/item.h"

enum item_kind fib__decode_policy(struct netlink_item *item, const struct nlmsghdr *message);

/* Make @policy fail every flow that it may match, once a selector has been left out of it. */
void fib__make_policy_unsupported(struct fib_policy *policy);

#endif
