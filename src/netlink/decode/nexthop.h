/* SPDX-License-Identifier: MIT */
/* Decoding next-hop objects, groups and buckets. */
#ifndef FIB_NETLINK_DECODE_NEXTHOP_H
#define FIB_NETLINK_DECODE_NEXTHOP_H

#include "netlink/decode/item.h"

enum item_kind fib__decode_nexthop(struct netlink_item *item, const struct nlmsghdr *message);
enum item_kind fib__decode_bucket(struct netlink_item *item, const struct nlmsghdr *message);

#endif
