/* SPDX-License-Identifier: MIT */
/*
 * ICMP errors. They leave through raw sockets, as the host's own traffic, so the kernel chooses
 * their source address and finds their way. It does both in the VRF that the packet came from.
 */
#ifndef FORWARD_ICMP_H
#define FORWARD_ICMP_H

#include <libfib/router.h>

#include "fibrouter/packet.h"

enum icmp_error {
	ERROR_NONE, /* not for the calls below */
	ERROR_NO_ROUTE,
	ERROR_NO_HOST,
	ERROR_PROHIBITED,
	ERROR_EXPIRED,
	ERROR_TOO_BIG,
	ERROR_BEYOND_SCOPE, /* IPv6 only */
};

/* With its IP header an error fills at most 576 bytes (RFC 1812) or 1,280 (RFC 4443). */
enum { ICMP4_MAX = 576 - IP4_HEADER, ICMP6_MAX = 1280 - IP6_HEADER, ICMP_BURST = 50 };

struct rate_limit {
	uint64_t interval; /* nanoseconds between events; 0 allows none */
	uint64_t next;	   /* when the next would be due, were there no bursts */
};

struct icmp_sender {
	const struct fib_router *router;
	int fd4, fd6;
	/* Apart, so that a flood of other errors cannot stall path MTU discovery. */
	struct rate_limit too_big, others;
};

/* Whether an event may happen @now, in nanoseconds. Up to ICMP_BURST may come at once. */
bool rate_limit_allows(struct rate_limit *limit, uint64_t now);

/* Write the message about @packet to @out. Return: its size, or 0 if none may be sent. */
size_t icmp_build(uint8_t out[ICMP6_MAX], const struct packet *packet, enum icmp_error error,
		  uint32_t mtu);

/* @interval is that of struct rate_limit. */
void icmp_open(struct icmp_sender *sender, const struct fib_router *router, uint64_t interval);
void icmp_close(struct icmp_sender *sender);

/* Tell the source of @packet, within the rules and the rate, and count what happened. */
void icmp_report(struct icmp_sender *sender, const struct packet *packet, enum icmp_error error,
		 uint32_t mtu, struct counters *counters);

#endif
