/* SPDX-License-Identifier: MIT */
/* Decoding routes and their paths. */
#ifndef FIB_NETLINK_DECODE_ROUTE_H
#define FIB_NETLINK_DECODE_ROUTE_H

#include "netlink/decode/item.h"

enum item_kind fib__decode_route(struct netlink_item *item, const struct nlmsghdr *message);

#endif
