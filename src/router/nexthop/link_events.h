/* SPDX-License-Identifier: MIT */
/* What a change to a link does to the next hops that use it. */
#ifndef FIB_ROUTER_NEXTHOP_LINK_EVENTS_H
#define FIB_ROUTER_NEXTHOP_LINK_EVENTS_H

#include "router/lookup/types.h"

enum link_event {
	LINK_CHANGED, /* its carrier, options or MTU */
	LINK_CAME_UP, /* or got an IPv4 address */
	LINK_WENT_DOWN,
	LINK_FLUSHED, /* its last IPv4 address is gone, or its VRF: local routes end too */
	LINK_REMOVED,
};

/* Bring the paths on @link in line with it: those of objects, and inline ones of @family or all. */
void fib__paths_follow_link(struct fib_router *router, struct link *link, int family,
			    enum link_event event);

/* Mark the paths on a link that is about to change VRF, or take that back. */
void fib__paths_mark_leaving(const struct link *link, bool is_leaving);

/* Orphan the next hops that have no path but marked ones, and revive the other marked paths. */
void fib__paths_leave_vrf(struct fib_router *router, struct link *link);

/* The link's IPv4 addresses have changed. */
void fib__paths_follow_addresses(const struct link *link);

void fib__objects_remove_on(struct fib_router *router, struct link *link);

#endif
