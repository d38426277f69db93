/* SPDX-License-Identifier: MIT */
/* From an rtnetlink message, whoever sent it, to the router's types. Decoding changes nothing. */
#ifndef FIB_NETLINK_DECODE_DECODE_H
#define FIB_NETLINK_DECODE_DECODE_H

#include "netlink/decode/item.h"

/* @message is aligned and has all the bytes that it claims. Return: @item->kind. */
enum item_kind fib__decode(struct netlink_item *item, const struct nlmsghdr *message);

#endif
