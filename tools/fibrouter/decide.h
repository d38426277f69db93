/* SPDX-License-Identifier: MIT */
/* From flows to what routing says of them. No other file asks the router about a packet. */
#ifndef FORWARD_DECIDE_H
#define FORWARD_DECIDE_H

#include "fibrouter/adjacencies.h"
#include "fibrouter/icmp.h"

struct verdict {
	enum counter fate;     /* FORWARDED, FOR_HOST, or the reason to drop */
	enum icmp_error error; /* for the source of a packet that is dropped */
	bool leaked;	       /* a route led to a VRF, and the verdict is that VRF's */
	uint32_t ifindex;      /* the way out; with FOR_HOST and @leaked, that VRF */
	uint32_t mtu;
	uint8_t next_family;
	union fib_address next_hop; /* the gateway, or the destination; unused bytes are zero */
};

/* Call it in a read section. @n is at most BATCH. */
void decide(const struct fib_router *router, const struct adjacency *adjacencies,
	    const struct fib_flow *flows, struct verdict *out, size_t n);

#endif
