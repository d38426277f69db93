/* SPDX-License-Identifier: MIT */
/* What one rtnetlink message says, in the router's types. */
#ifndef FIB_NETLINK_DECODE_ITEM_H
#define FIB_NETLINK_DECODE_ITEM_H

#include <libfib/router_types.h>

#include "netlink/decode/attributes.h"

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
struct netlink_item {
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

#endif
