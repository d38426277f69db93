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
	ITEM_BUCKET,
	ITEM_ROUTE,
	ITEM_POLICY,
};

/* Why something cannot be represented. */
enum unsupported {
	SUPPORTED,
	UNSUPPORTED_ENCAP,
	UNSUPPORTED_GATEWAY,
	UNSUPPORTED_WIDTH,
	UNSUPPORTED_TYPE,
	UNSUPPORTED_ACTION,
	UNSUPPORTED_SELECTOR,
	UNSUPPORTED_TUNNEL_ID,
	UNSUPPORTED_FLOW_LABEL,
	UNSUPPORTED_PORT_MASK,
	UNSUPPORTED_LOST_NAME,
	UNSUPPORTED_UNKNOWN_LINK,
	UNSUPPORTED_UNSENT_NEXTHOP,
	UNSUPPORTED_INVALID,
};

/* A change of sysctls, as link flags. */
struct setting {
	int32_t ifindex; /* or NETCONFA_IFINDEX_ALL or NETCONFA_IFINDEX_DEFAULT */
	uint32_t flags, mask;
};

/* The member that owns a bucket of a resilient group. */
struct bucket {
	uint32_t group, index, member;
};

/* Linux has 17 metrics, which take under 200 bytes. */
#define METRICS_SIZE 512

/* What one message says. It points into itself and into the message, and lasts as long as both. */
struct netlink_item {
	enum item_kind kind;
	bool is_removal;
	enum unsupported unsupported;
	/* Of an IPv6 route or address: 0 if it has no end, and negative if that has passed. */
	int64_t lifetime_ms;
	bool has_encap;	       /* some path is encapsulated */
	bool has_iif, has_oif; /* of a rule: the kernel has found the link that it names */
	union {
		struct {
			struct fib_link link;
			struct fib_link_config config;
		};
		struct bucket bucket;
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
	uint32_t metrics[METRICS_SIZE / sizeof(uint32_t)];
};

#endif
