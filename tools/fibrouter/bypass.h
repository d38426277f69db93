/* SPDX-License-Identifier: MIT */
/*
 * Keeping transit packets from the kernel, which would look each one up only to drop it. The kernel
 * still gets every packet whose destination is the host's in any table. Without the bypass
 * fibrouter is slower but no less right, so a failure is reported and turns it off.
 *
 * Threads: bypass_hides() from any; the rest from one.
 */
#ifndef FORWARD_BYPASS_H
#define FORWARD_BYPASS_H

#include <libfib/router_types.h>

#include "fibrouter/ingress.h"

struct bypass {
	/* What the map holds, for IPv4 and IPv6. A next hop counts the routes with that prefix. */
	struct fib_table *prefixes[2];
	int map; /* negative: the bypass is off for good */
	struct ingress ingress;
	atomic_bool active;
};

void bypass_open(struct bypass *bypass, bool wanted);
void bypass_close(struct bypass *bypass);

/* What the router's route_changed hook is told. */
void bypass_follow(struct bypass *bypass, const struct fib_rt *old, const struct fib_rt *now);

/* Call it once the host's routes are in, and the rings are open. */
void bypass_start(struct bypass *bypass, const struct ports *ports);

/* Whether the kernel is kept from seeing an IPv6 packet to @destination. */
bool bypass_hides(const struct bypass *bypass, const struct in6_addr *destination);

#endif
