/* SPDX-License-Identifier: MIT */
/* The parts of the kernel's state, each of which takes a request of its own. */
#ifndef FIB_NETLINK_KERNEL_STAGE_H
#define FIB_NETLINK_KERNEL_STAGE_H

/* They are read in this order, so that each names only what those before it have brought. */
enum stage {
	STAGE_SETTINGS, /* those of IPv4 for "all" links */
	STAGE_LINKS,
	STAGE_MEMBERS, /* the links again, if a member came before its VRF */
	STAGE_ADDRESSES,
	STAGE_NEXTHOPS,
	STAGE_GROUPS,
	STAGE_BUCKETS, /* filtered by the id of a group, unless that is 0 */
	STAGE_ROUTES,
	STAGE_OWN_ROUTES, /* filtered by a type that delivers to the host */
	STAGE_EXPIRING,	  /* IPv6 routes, filtered by a protocol that has given some a lifetime */
	STAGE_RULES4,
	STAGE_RULES6,
	STAGES,
};

#define STAGE_BIT(stage) (1U << (stage))
#define LINK_STAGES	 (STAGE_BIT(STAGE_SETTINGS) | STAGE_BIT(STAGE_LINKS))

#endif
