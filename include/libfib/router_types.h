/* SPDX-License-Identifier: MIT */
/*
 * What a router holds, and what its lookups take and give. <libfib/router.h> has the calls.
 *
 * Zero a structure, then set what you need. An address is a struct fib_prefix whose length is
 * ignored, and whose family is 0 when there is none. Types, scopes, protocols and table ids have
 * the values that rtnetlink gives them.
 *
 * Later versions take their new fields from @reserved, where zero will mean what it does today. A
 * call that is given anything else there fails with -EINVAL. What the library fills has zeros
 * there. Flows and links are not checked, so their new fields will be read only under new flags.
 */
#ifndef LIBFIB_ROUTER_TYPES_H
#define LIBFIB_ROUTER_TYPES_H

#include <libfib/fib.h>

/* Past a limit, a call gives -ENOSPC; past FIB_MAX_WEIGHT, -EINVAL. */
#define FIB_MAX_PATHS	 1024	   /* in a route or a group */
#define FIB_MAX_WEIGHT	 65536	   /* of a path */
#define FIB_MAX_ALIASES	 65536	   /* routes that share a table, a destination and a source */
#define FIB_MAX_POLICIES 32768	   /* rules of one family */
#define FIB_MAX_TABLES	 65536	   /* tables in use, over both families */
#define FIB_MAX_LINKS	 (1 << 20) /* interfaces */
#define FIB_MAX_IFADDRS	 65536	   /* addresses of one interface */
#define FIB_MAX_NEXTHOPS (1 << 20) /* next-hop objects and groups */

#define FIB_NAME_SIZE 16 /* an interface name, with its NUL */
#define FIB_LOOPBACK  1	 /* the index of "lo" */

enum fib_rt_table { FIB_RT_DEFAULT = 253, FIB_RT_MAIN = 254, FIB_RT_LOCAL = 255 };
enum fib_rt_scope { FIB_RT_UNIVERSE = 0, FIB_RT_LINK = 253, FIB_RT_HOST = 254 };

enum fib_type {
	FIB_TYPE_NONE, /* in a decision, no route; in an add, unicast; in a removal, any type */
	FIB_TYPE_UNICAST,
	FIB_TYPE_LOCAL,
	FIB_TYPE_BROADCAST,
	FIB_TYPE_ANYCAST,
	FIB_TYPE_MULTICAST,
	FIB_TYPE_BLACKHOLE,   /* fails with -EINVAL */
	FIB_TYPE_UNREACHABLE, /* fails with -EHOSTUNREACH */
	FIB_TYPE_PROHIBIT,    /* fails with -EACCES */
	FIB_TYPE_THROW,	      /* a miss in its table */
	/*
	 * Stands for a route that cannot be represented, and fails with -EOPNOTSUPP. Given paths or
	 * a next-hop object, it is dead or deleted when a unicast route would be.
	 */
	FIB_TYPE_UNSUPPORTED = 32,
};

enum fib_link_flags {
	FIB_LINK_UP = 1,
	FIB_LINK_CARRIER = 2,
	/* Linux's ignore_routes_with_linkdown: without carrier, paths are dead. */
	FIB_LINK_IGNORE_LINKDOWN4 = 4,
	FIB_LINK_IGNORE_LINKDOWN6 = 8,
	FIB_LINK_FORWARDING6 = 16, /* IPv6 addresses bring a subnet-router anycast route */
};

struct fib_link {
	uint32_t ifindex;
	uint32_t flags;
	uint32_t mtu;
	char name[FIB_NAME_SIZE];
	/* Room that has no name, so that an initialiser by position is still complete. */
	unsigned int : 32, : 32, : 32, : 32, : 32, : 32, : 32, : 32, : 32;
};

enum fib_ifaddr_flags {
	FIB_IFADDR_NO_PREFIX_ROUTE = 1,
	FIB_IFADDR_SECONDARY = 2, /* out, but given to a mirror: an older one has the IPv4 subnet */
};

/** An address of an interface. Its identity is @ifindex, @local with its length, and @peer. */
struct fib_ifaddr {
	struct fib_prefix local; /* the address, with its host bits, and the subnet's length */
	struct fib_prefix peer;	 /* the far end; the subnet is then the one around it */
	struct in_addr broadcast;
	uint32_t ifindex;
	uint32_t metric; /* of the connected route */
	uint32_t flags;
	uint8_t scope;
	uint64_t reserved[3];
};

enum fib_path_flags {
	FIB_PATH_ONLINK = 1,   /* the gateway need not be in a connected subnet */
	FIB_PATH_DEAD = 2,     /* out: lookups skip it */
	FIB_PATH_LINKDOWN = 4, /* out: its link has no carrier */
	/* Out: the IPv4 gateway was this host's own when it was added, so decisions name none. */
	FIB_PATH_OWN_GATEWAY = 8,
};

/** One way out. */
struct fib_path {
	struct fib_prefix gateway; /* of either family */
	struct fib_prefix source;  /* preferred, unless the route names one */
	uint32_t ifindex;	   /* 0: that of the route to the gateway */
	uint32_t weight;	   /* 0 means 1 */
	uint32_t mtu;		   /* 0: the link's */
	uint32_t flags;
	uint64_t user; /* the caller's; it comes back in decisions */
	uint64_t reserved[3];
};

struct fib_member {
	uint32_t id;
	uint32_t weight; /* 0 means 1 */
};

enum fib_nexthop_kind {
	FIB_NEXTHOP_PATH,
	FIB_NEXTHOP_GROUP,
	FIB_NEXTHOP_BLACKHOLE,
	FIB_NEXTHOP_UNSUPPORTED, /* a path whose flows fail as those of FIB_TYPE_UNSUPPORTED do */
};

/** A next hop that routes share by its id. */
struct fib_nexthop {
	uint32_t id; /* not 0 */
	enum fib_nexthop_kind kind;
	uint8_t family; /* 0: the gateway's; a group has none */
	uint8_t protocol;
	struct fib_path path;
	const struct fib_member *members; /* of a group */
	size_t member_count;
	uint64_t reserved[6];
};

/** IPv6 router preference. */
enum fib_preference { FIB_PREF_LOW = -1, FIB_PREF_MEDIUM, FIB_PREF_HIGH };

enum fib_rt_flags {
	/* @scope is given. Otherwise an add derives it as ip does, and a removal takes any. */
	FIB_RT_SCOPED = 1,
	/* For a removal: fields that are zero must be zero in the route, rather than match all. */
	FIB_RT_EXACT = 2,
};

/** A route. Its identity is @table, @dst, @src, @tos and @metric; several routes may share one. */
struct fib_rt {
	struct fib_prefix dst;	  /* gives the family */
	struct fib_prefix src;	  /* IPv6 only */
	struct fib_prefix source; /* the preferred source address */
	uint32_t table;		  /* 0 means FIB_RT_MAIN */
	uint32_t metric;	  /* for IPv6, 0 means 1024, except in a mirror */
	uint32_t mtu;		  /* 0: the path's */
	uint32_t flags;
	enum fib_type type;
	enum fib_preference preference;
	uint8_t tos, scope, protocol;
	/* An add names an object or has paths. A route that is read back has the object's paths. */
	uint32_t nexthop_id;
	const struct fib_path *paths;
	size_t path_count;
	uint64_t reserved[4];
};

enum fib_action {
	FIB_ACTION_NONE, /* in an add, lookup; in a removal, any action */
	FIB_ACTION_LOOKUP,
	FIB_ACTION_GOTO,
	FIB_ACTION_NOP,
	FIB_ACTION_BLACKHOLE = FIB_TYPE_BLACKHOLE,
	FIB_ACTION_UNREACHABLE = FIB_TYPE_UNREACHABLE, /* fails with -ENETUNREACH */
	FIB_ACTION_PROHIBIT = FIB_TYPE_PROHIBIT,
	FIB_ACTION_UNSUPPORTED = FIB_TYPE_UNSUPPORTED,
};

enum fib_policy_flags {
	FIB_POLICY_PRIORITY = 1, /* @priority is given; otherwise it is the second rule's, less 1 */
	FIB_POLICY_INVERT = 2,
	FIB_POLICY_UIDS = 4,	 /* @uids is given */
	FIB_POLICY_SUPPRESS = 8, /* @suppress_length is given */
};

/** Both ends are included. */
struct fib_range {
	uint32_t first, last;
};

/** A policy rule. A selector that is zero matches every flow. */
struct fib_policy {
	uint8_t family;
	uint8_t protocol; /* who added it */
	uint32_t flags;
	uint32_t priority;

	struct fib_prefix from, to;
	char iif[FIB_NAME_SIZE], oif[FIB_NAME_SIZE];
	uint32_t mark, mark_mask; /* a mark without a mask is compared whole */
	uint8_t tos, tos_mask;	  /* a tos without a mask has 0x1c for IPv4, and 0xfc for IPv6 */
	uint8_t ip_protocol;
	struct fib_range sports, dports, uids;

	enum fib_action action;
	uint32_t table;		  /* to look up; in an add, 0 means FIB_RT_MAIN */
	uint32_t target;	  /* the priority to go to */
	uint32_t suppress_length; /* an answer whose prefix is no longer counts as a miss */
	uint64_t reserved[4];
};

union fib_address {
	struct in_addr v4;
	struct in6_addr v6;
};

enum fib_flow_flags {
	FIB_FLOW_HASHED = 1, /* @hash picks among equal-cost paths, in place of the router's own */
};

/** A packet, as routing sees it. Only @family and @dst are required. */
struct fib_flow {
	union fib_address dst;
	uint8_t family;
	uint8_t tos; /* the whole byte, or the IPv6 traffic class */
	uint8_t ip_protocol;
	uint8_t flags;
	uint32_t oif; /* not 0: only paths through this interface */
	uint32_t iif; /* 0: sent by this host, which rules see as "lo" */
	uint32_t hash;
	union fib_address src; /* all zero: none */
	uint32_t mark, uid;
	uint32_t label;	       /* the IPv6 flow label */
	uint16_t sport, dport; /* in host byte order */
	uint64_t reserved[2];
};

/** What to do with a flow. With an @error, only @type and @table are set, and the rest is zero. */
struct fib_decision {
	int32_t error; /* 0, or what `ip route get` fails with; -ENETUNREACH for no route */
	uint8_t type;  /* an enum fib_type */
	uint8_t gateway_family; /* 0: the destination is on the link */
	uint8_t source_family;	/* 0: no source is preferred */
	uint32_t table;		/* of the route; 0 if none decided */
	uint32_t ifindex;
	uint32_t mtu;
	uint32_t nexthop_id; /* the object that was chosen, never a group; 0 if none */
	uint64_t user;
	union fib_address gateway, source;
	uint64_t reserved[2];
};

#endif
