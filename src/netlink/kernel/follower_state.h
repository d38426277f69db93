/* SPDX-License-Identifier: MIT */
/*
 * What the kernel's messages do to the router. The router itself deletes what Linux deletes
 * without a message.
 *
 * A few rare changes have an outcome that their notification does not tell, and ask for a dump:
 * - Linux can hold two routes or rules that differ only in what the router has no field for, such
 *   as tun_id. The router has one, and cannot know whether a delete leaves the other (@ambiguous).
 * - Among IPv6 peers, a replacement may repeat a later one, and a set of paths that loses its first
 *   moves to where the second was added (@with_peers).
 * - Linux rewrites the MTUs of IPv6 routes by the IPv6 MTU of their link, which changes silently.
 * - What becomes of routes that prefer an address as their source depends on how the address goes.
 */
#ifndef FIB_NETLINK_KERNEL_FOLLOWER_STATE_H
#define FIB_NETLINK_KERNEL_FOLLOWER_STATE_H

#include "netlink/kernel/prefix_set.h"
#include "netlink/kernel/refusal.h"
#include "netlink/kernel/stage.h"
#include "netlink/kernel/sysctls.h"

#define BATCH_ROUTES 2048
#define BATCH_PATHS  (BATCH_ROUTES + FIB_MAX_PATHS)
#define BATCH_BYTES  (UINT16_MAX + METRICS_SIZE) /* no attribute, such as the paths, is larger */
#define MAX_BINDINGS 256
#define PROTOCOLS    256

enum origin {
	FROM_NOTIFICATION,
	FROM_DUMP, /* but groups, and members of unknown VRFs, wait for what may come later */
	FROM_SECOND_DUMP, /* for those */
	FROM_RECHECK,	  /* it is compared with the router, for what changes without a message */
};

/* Dumped routes that wait for fib_router_apply(). */
struct dumped_routes {
	size_t count, path_count, byte_count;
	struct fib_rt previous; /* the last one dumped, for its identity */
	struct fib_rt_change changes[BATCH_ROUTES];
	struct fib_path paths[BATCH_PATHS];
	char bytes[BATCH_BYTES]; /* encapsulations and metrics */
};

/* Consecutive buckets of one group that wait for fib_router_set_buckets(). */
struct dumped_buckets {
	uint32_t group, first, count;
	uint32_t members[FIB_MAX_BUCKETS];
};

/* The links that rules are bound to by an alternative name. */
struct bindings {
	size_t count;
	bool is_incomplete; /* some rule is bound to a link that is not listed */
	struct binding {
		char name[FIB_NAME_SIZE];
		uint32_t ifindex;
	} at[MAX_BINDINGS];
};

/* See lifetimes.h. */
struct lifetimes {
	int64_t next_expiry;
	int64_t watched_until[PROTOCOLS]; /* 0: not watched */
	struct prefix_set expiring;	  /* some route has had a lifetime */
	struct prefix_set joined;	  /* paths were added apart, and may expire apart */
	struct prefix_set differing; /* from the router, and no notification has explained it */
};

struct follower {
	struct target *target;
	/* The index of the link that the kernel knows by @name, or 0. */
	uint32_t (*find_link)(void *ctx, const char *name);
	void *find_link_ctx;
	bool leaves_routes_to_fpm;
	bool is_loading; /* the first dump, stored in one long step that nobody waits for */

	/* What must be read from the kernel. The owner clears these. */
	bool wants_dump;	    /* everything: the router may differ from the kernel */
	unsigned int wanted_stages; /* a recheck of these */
	uint32_t wanted_group;	    /* the one whose buckets are wanted, or 0 for those of all */

	struct refusal refusal;
	uint32_t common_flags; /* link flags that netlink's settings for "all" set on every link */
	struct sysctls sysctls;
	int64_t links_changed;	      /* when a notification about one was last heard */
	struct nlmsghdr last_nexthop; /* the header of the last notification about one */
	bool has_ambiguous_rules;
	bool has_sources; /* some route that the kernel did not make prefers a source */
	bool has_ipv6_mtus, has_resilient_groups, has_links_without_ipv6;
	bool has_waiting_members; /* the dump of links must be read again for them */
	struct bindings bindings;
	struct lifetimes lifetimes;
	struct prefix_set ambiguous, with_peers;
	struct dumped_buckets buckets;
	struct dumped_routes batch;
};

/* What is to be removed may have gone already, with its link or in a dump. */
static inline int unless_absent(int error)
{
	return error == -ENODEV || error == -ENOENT || error == -EADDRNOTAVAIL ? 0 : error;
}

#endif
