/* SPDX-License-Identifier: MIT */
/*
 * What the kernel's messages do to the router. The router itself deletes what Linux deletes
 * without a message.
 *
 * A few rare changes have an outcome that their notification does not tell, and ask for a dump:
 * - Linux can hold two routes or rules that differ only in what the router has no field for, such
 *   as advmss. The router has one, and cannot know whether a delete leaves the other (@ambiguous).
 * - Among IPv6 peers, a replacement may repeat a later one, and a set of paths that loses its first
 *   moves to where the second was added (@with_peers).
 * - What becomes of routes that prefer an address as their source depends on how the address goes.
 */
#ifndef FIB_NETLINK_KERNEL_FOLLOWER_STATE_H
#define FIB_NETLINK_KERNEL_FOLLOWER_STATE_H

#include "netlink/kernel/refusal.h"

#define BATCH_ROUTES 2048
#define BATCH_PATHS  (BATCH_ROUTES + FIB_MAX_PATHS)
#define PREFIX_BITS  65536

enum origin {
	FROM_NOTIFICATION,
	FROM_DUMP,	  /* but its groups are skipped, as their members may come later */
	FROM_GROUPS_DUMP, /* a second dump of next hops, for the groups */
};

/* Dumped routes that wait for fib_router_apply(). */
struct dumped_routes {
	size_t count, path_count;
	struct fib_rt previous; /* the last one dumped, for its identity */
	struct fib_rt_change changes[BATCH_ROUTES];
	struct fib_path paths[BATCH_PATHS];
};

/* A bit for each hash of a prefix and its table. A false hit only costs a dump. */
struct prefix_set {
	uint8_t bits[PREFIX_BITS / 8];
};

struct follower {
	struct target *target;
	bool leaves_routes_to_fpm;
	bool is_loading; /* the first dump, which is stored in one long step that nobody waits for
			  */
	bool wants_dump; /* the router may differ from the kernel; the owner clears it */
	uint32_t common_flags; /* link flags that the sysctls for "all" set on every link */
	struct refusal refusal;
	struct nlmsghdr last_nexthop; /* the header of the last notification about one */
	bool has_ambiguous_rules;
	bool has_sources; /* some route that the kernel did not make prefers a source */
	struct prefix_set ambiguous, with_peers;
	struct dumped_routes batch;
};

#endif
