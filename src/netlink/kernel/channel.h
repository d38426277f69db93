/* SPDX-License-Identifier: MIT */
/* The rtnetlink sockets: one hears notifications, one asks for dumps, and one asks questions. */
#ifndef FIB_NETLINK_KERNEL_CHANNEL_H
#define FIB_NETLINK_KERNEL_CHANNEL_H

#include <libfib/fib.h>

#include <libmnl/libmnl.h>

#include "netlink/kernel/stage.h"

/* Linux fills a dump 32 KiB at a time, and no attribute, such as a route's paths, exceeds 64. */
#define DATAGRAM_SIZE (128 * 1024)

struct channel {
	struct mnl_socket *notifications, *dumps, *questions;
	bool only_kernel_routes; /* and no next-hop objects */
	uint32_t sequence;	 /* of the last request for a dump */
	uint32_t datagram[DATAGRAM_SIZE / sizeof(uint32_t)];
};

/* On an error, too, the channel is to be closed. */
int fib__channel_open(struct channel *channel, uint32_t receive_buffer, bool only_kernel_routes);
void fib__channel_close(struct channel *channel);

/* @filter is as enum stage describes it. */
int fib__channel_request(struct channel *channel, enum stage stage, uint32_t filter);

/* Fill @channel->datagram. Return: its size, -EAGAIN, -ENOBUFS if some was lost, or an error. */
ssize_t fib__channel_receive(struct channel *channel, struct mnl_socket *socket);

/* Questions. Linux answers within the call that asks, and @channel->datagram is left alone. */

/* The index of the link that has @name as its name or as an alternative one, or 0. */
uint32_t fib__channel_find_link(struct channel *channel, const char *name);

/* Whether the kernel finds a route to the loopback address of @family. */
bool fib__channel_reaches_loopback(struct channel *channel, uint8_t family);

#endif
