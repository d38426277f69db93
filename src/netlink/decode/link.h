/* SPDX-License-Identifier: MIT */
/* Decoding links, their settings and their addresses. */
#ifndef FIB_NETLINK_DECODE_LINK_H
#define FIB_NETLINK_DECODE_LINK_H

#include "netlink/decode/item.h"

enum item_kind fib__decode_link(struct netlink_item *item, const struct nlmsghdr *message);
enum item_kind fib__decode_setting(struct netlink_item *item, const struct nlmsghdr *message);
enum item_kind fib__decode_address(struct netlink_item *item, const struct nlmsghdr *message);

#endif
