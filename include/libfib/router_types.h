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
 * there. Flows and bursts are not checked, so their new fields are read only under new flags.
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
#define FIB_MAX_BUCKETS	 65535	   /* of a resilient group */
#define FIB_MAX_ALTNAMES 512	   /* of one interface */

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
	/* Linux's disable_ipv6, or an MTU below 1280: IPv6 takes the link to be down. */
	FIB_LINK_NO_IPV6 = 32,
	FIB_LINK_DORMANT = 64,		    /* IPv6 paths that it has already lose carrier */
	FIB_LINK_KEEP_ADDRESSES6 = 128,	    /* Linux's keep_addr_on_down */
	FIB_LINK_PROMOTE_SECONDARIES = 256, /* an IPv4 subnet outlives its primary address */
	/* For fib_router_check_source(). Loose wins over strict, as in Linux's rp_filter. */
	FIB_LINK_RPF_STRICT = 512,
	FIB_LINK_RPF_LOOSE = 1024,
	FIB_LINK_ACCEPT_LOCAL = 2048,	/* a source may be one of this host's addresses */
	FIB_LINK_SRC_VALID_MARK = 4096, /* the reverse lookup keeps the flow's mark */
};

struct fib_link {
	uint32_t ifindex;
	uint32_t flags;
	uint32_t mtu;
	char name[FIB_NAME_SIZE];
	/* Room that has no name, so that an initialiser by position is still complete. */
	unsigned int : 32, : 32, : 32, : 32, : 32, : 32, : 32, : 32, : 32;
};

/** What few links need: see fib_router_configure_link(). */
struct fib_link_config {
	uint32_t vrf_table; /* not 0: the link is a VRF, which owns this table */
	uint32_t vrf;	    /* not 0: the index of the VRF that it is a member of */
	uint32_t mtu6;	    /* its MTU for IPv6; 0: as for IPv4 */
	uint32_t group;	    /* for FIB_POLICY_SUPPRESS_GROUP */
	uint64_t reserved[6];
};

enum fib_ifaddr_flags {
	FIB_IFADDR_NO_PREFIX_ROUTE = 1,
	FIB_IFADDR_SECONDARY = 2, /* out, but given to a mirror: an older one has the IPv4 subnet */
	FIB_IFADDR_DEPRECATED = 4, /* carried, for those who choose a source */
	FIB_IFADDR_TENTATIVE = 8,  /* IPv6: it brings no local or anycast route yet */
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
	uint64_t user; /* the caller's */
	uint64_t reserved[2];
};

/** An encapsulation, such as MPLS labels. The router carries it and does not interpret it. */
struct fib_encap {
	const void *data; /* the payload of RTA_ENCAP; the router's copy is aligned to 8 bytes */
	uint16_t size;
	uint16_t type; /* as RTA_ENCAP_TYPE; 0 for none */
};

enum fib_path_flags {
	FIB_PATH_ONLINK = 1,   /* the gateway need not be in a connected subnet */
	FIB_PATH_DEAD = 2,     /* out: lookups skip it */
	FIB_PATH_LINKDOWN = 4, /* out: its link has no carrier */
	/* Out: the IPv4 gateway was this host's own when it was added, so decisions name none. */
	FIB_PATH_OWN_GATEWAY = 8,
	/* As FIB_RT_MTU_UNLOCKED. The paths of an IPv6 multipath route hold such an MTU for it. */
	FIB_PATH_MTU_UNLOCKED = 16,
};

/** One way out. */
struct fib_path {
	struct fib_prefix gateway; /* of either family */
	struct fib_prefix source;  /* preferred, unless the route names one */
	uint32_t ifindex;	   /* 0: that of the route to the gateway */
	uint32_t weight;	   /* 0 means 1 */
	uint32_t mtu;		   /* 0: the link's */
	uint32_t flags;
	uint64_t user;		/* the caller's; it comes back in decisions */
	struct fib_encap encap; /* see FIB_ROUTER_ENCAP */
	uint32_t realms;	/* carried: the value of RTA_FLOW */
	uint32_t reserved;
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
	/*
	 * A group with buckets is resilient: each bucket is an equal range of the hash, and stays
	 * with its member for as long as it can. @buckets has the id of each one's member. It may
	 * be NULL, or hold 0, to leave the choice to the router.
	 */
	const uint32_t *buckets;
	uint32_t bucket_count;
	uint32_t idle_timer, unbalanced_timer; /* carried */
	uint64_t reserved[3];
};

/** IPv6 router preference. */
enum fib_preference { FIB_PREF_LOW = -1, FIB_PREF_MEDIUM, FIB_PREF_HIGH };

enum fib_rt_flags {
	/* @scope is given. Otherwise an add derives it as ip does, and a removal takes any. */
	FIB_RT_SCOPED = 1,
	/* For a removal: fields that are zero must be zero in the route, rather than match all. */
	FIB_RT_EXACT = 2,
	/*
	 * @mtu is ip's "mtu" rather than "mtu lock". For IPv6 it then follows a change of the
	 * link's MTU as in Linux, and gives a flow with an input link no more than the link's MTU.
	 */
	FIB_RT_MTU_UNLOCKED = 4,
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
	uint64_t expires; /* IPv6, on the clock of fib_router_expire(); 0: never */
	/* Carried: the attributes of RTA_METRICS but for the MTU. They tell IPv4 routes apart. */
	const void *metrics;
	uint16_t metrics_size;
	uint64_t reserved[1];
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
	/* It matches flows that are in a VRF, and looks up that one's table. @table must be 0. */
	FIB_POLICY_L3MDEV = 16,
	FIB_POLICY_SUPPRESS_GROUP = 32, /* @suppress_group is given */
	/* Linux's "[detached]": the name is not to match a link's alternative names. */
	FIB_POLICY_IIF_DETACHED = 64,
	FIB_POLICY_OIF_DETACHED = 128,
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
	char iif[FIB_NAME_SIZE], oif[FIB_NAME_SIZE]; /* a VRF's name matches its members too */
	uint32_t mark, mark_mask;		     /* a mark without a mask is compared whole */
	uint8_t tos, tos_mask; /* a tos without a mask has 0x1c for IPv4, and 0xfc for IPv6 */
	uint8_t ip_protocol;
	struct fib_range sports, dports, uids;

	enum fib_action action;
	uint32_t table;		  /* to look up; in an add, 0 means FIB_RT_MAIN */
	uint32_t target;	  /* the priority to go to */
	uint32_t suppress_length; /* an answer whose prefix is no longer counts as a miss */
	uint32_t suppress_group;  /* and so does one that leaves by a link of this group */
	uint32_t realms;	  /* carried: the value of FRA_FLOW */
	uint64_t reserved[3];
};

union fib_address {
	struct in_addr v4;
	struct in6_addr v6;
};

enum fib_flow_flags {
	FIB_FLOW_HASHED = 1, /* @hash picks among equal-cost paths, in place of the router's own */
	FIB_FLOW_VRF = 2,    /* @vrf is given; otherwise it is that of @oif, or else of @iif */
};

/** A packet, as routing sees it. Only @family and @dst are required. */
struct fib_flow {
	union fib_address dst;
	uint8_t family;
	uint8_t tos; /* the whole byte, or the IPv6 traffic class */
	uint8_t ip_protocol;
	uint8_t flags;
	uint32_t oif; /* not 0: only paths through this interface, unless it is a VRF */
	uint32_t iif; /* 0: sent by this host, which rules see as "lo" */
	uint32_t hash;
	union fib_address src; /* all zero: none */
	uint32_t mark, uid;
	uint32_t label;	       /* the IPv6 flow label */
	uint16_t sport, dport; /* in host byte order */
	uint32_t vrf;	       /* the index of a VRF, or 0 for none; any other gives -ENODEV */
	uint32_t reserved[3];
};

enum fib_decision_flags {
	FIB_DECISION_TO_VRF = 1, /* @ifindex is a VRF, where the packet gets a second lookup */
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
	const struct fib_encap *encap; /* NULL for a plain path; it lasts for the read section */
	uint32_t flags;
	uint32_t adjacency; /* of a unicast decision, as fib_router_forward4() gives it */
};

/** A forwarding call gives an enum fib_type, FIB_BAD_SOURCE, or an adjacency's index. */
enum fib_forward { FIB_BAD_SOURCE = 63, FIB_FIRST_ADJACENCY = 64 };

/** A neighbour on a link, or the link itself, that packets are sent to. */
struct fib_adjacency {
	struct fib_prefix gateway; /* none: each packet's destination is on the link */
	uint32_t ifindex;
	uint32_t mtu4, mtu6;
	uint32_t nexthop_id; /* 0 for an inline path */
	uint64_t user;
	const struct fib_encap *encap; /* NULL for a plain path; it lasts as long as the index */
};

enum fib_rpf {
	/*
	 * As Linux does, by the input link's flags and for IPv4 alone. Even with no filter, a
	 * source of this host's is refused. A link without an IPv4 address is never loose.
	 */
	FIB_RPF_LINK,
	FIB_RPF_STRICT, /* a path of the route to the source is on the input link, dead or not */
	FIB_RPF_LOOSE,	/* there is a unicast route to the source */
};

enum fib_burst_flags {
	FIB_BURST_CHECK_SOURCE = 1, /* as fib_router_check_source() does, by @rpf */
};

/** What else is known of the packets of a burst. Each array has an item for each, or is NULL. */
struct fib_burst {
	const uint32_t *hashes; /* pick among paths; without them the router hashes, more slowly */
	const uint32_t *iifs;	/* the links that they came in by. A VRF's index names that VRF. */
	uint32_t iif;		/* of all, if there are no @iifs; 0 means "lo" */
	uint32_t flags;
	enum fib_rpf rpf;
	const uint32_t *marks;
	uint32_t *mtus; /* out: the MTU of each packet's way, or 0 if its adjacency's holds */
	/*
	 * Sets the tos, protocol, ports, label and uid of packet @i in a zeroed @flow, whose other
	 * fields are ignored. It is called only for a packet whose way may depend on them. Without
	 * it they are zero.
	 */
	void (*describe)(void *ctx, size_t i, struct fib_flow *flow);
	void *ctx;
	uint64_t reserved[4];
};

enum fib_step_kind { FIB_STEP_RULE, FIB_STEP_TABLE, FIB_STEP_ROUTE };

enum fib_verdict {
	/* Of a rule. */
	FIB_VERDICT_MATCHED,
	FIB_VERDICT_NOT_MATCHED,
	FIB_VERDICT_JUMPED_OVER, /* by a goto */
	/* Of a table. */
	FIB_VERDICT_ANSWERED, /* with a way out, or with a route that rejects */
	FIB_VERDICT_NO_ROUTE,
	FIB_VERDICT_THROWN,
	FIB_VERDICT_SUPPRESSED_LENGTH,
	FIB_VERDICT_SUPPRESSED_GROUP,
	/* Of a route that covers the destination: the table's choice, */
	FIB_VERDICT_CHOSEN,
	/* of no use to the flow, */
	FIB_VERDICT_OTHER_SOURCE,
	FIB_VERDICT_HIDDEN, /* by source-specific routes, under FIB_SOURCES_LINUX */
	FIB_VERDICT_OTHER_TOS,
	FIB_VERDICT_OTHER_LINK,
	FIB_VERDICT_DEAD,
	/* or behind the choice. */
	FIB_VERDICT_SHORTER_PREFIX,
	FIB_VERDICT_SHORTER_SOURCE,
	FIB_VERDICT_NO_TOS, /* the choice has the flow's */
	FIB_VERDICT_HIGHER_METRIC,
	FIB_VERDICT_LOWER_PREFERENCE,
	FIB_VERDICT_TIE, /* the choice comes first, or is on the flow's link */
};

/** One step of fib_router_explain(). */
struct fib_step {
	enum fib_step_kind kind;
	enum fib_verdict verdict;
	const struct fib_policy
		*policy; /* the rule at hand; NULL if the lookup bypasses the rules */
	uint32_t table;	 /* of a table or a route */
	const struct fib_rt *route;
};

#endif
