/* SPDX-License-Identifier: MIT */
/* From an rtnetlink message, whoever sent it, to the router's types. Decoding changes nothing. */
#ifndef FIB_NETLINK_DECODE_H
#define FIB_NETLINK_DECODE_H

#include <libfib/router_types.h>

#include "netlink/attributes.h"

enum item_kind {
	ITEM_MALFORMED,
	ITEM_IGNORED, /* no concern of unicast routing */
	ITEM_LINK,
	ITEM_SETTING,
	ITEM_ADDRESS,
	ITEM_NEXTHOP,
	ITEM_ROUTE,
	ITEM_POLICY,
};

/* A change of sysctls, as link flags. */
struct setting {
	int32_t ifindex; /* or NETCONFA_IFINDEX_ALL or NETCONFA_IFINDEX_DEFAULT */
	uint32_t flags, mask;
};

/* What one message says. A route or a group points into the item, and lasts as long. */
struct item {
	enum item_kind kind;
	bool is_removal;
	const char *unsupported; /* what cannot be represented, or NULL */
	union {
		struct fib_link link;
		struct setting setting;
		struct fib_ifaddr address;
		struct fib_nexthop nexthop;
		struct fib_rt route;
		struct fib_policy policy;
	};
	union {
		struct fib_path paths[FIB_MAX_PATHS];
		struct fib_member members[FIB_MAX_PATHS];
	};
};

/* @message is aligned and has all the bytes that it claims. Return: @item->kind. */
enum item_kind fib__decode(struct item *item, const struct nlmsghdr *message);

/* The parts of fib__decode(). */
enum item_kind fib__decode_link(struct item *item, const struct nlmsghdr *message);
enum item_kind fib__decode_setting(struct item *item, const struct nlmsghdr *message);
enum item_kind fib__decode_address(struct item *item, const struct nlmsghdr *message);
enum item_kind fib__decode_nexthop(struct item *item, const struct nlmsghdr *message);
enum item_kind fib__decode_route(struct item *item, const struct nlmsghdr *message);
enum item_kind fib__decode_policy(struct item *item, const struct nlmsghdr *message);

#endif
