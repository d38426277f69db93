/* SPDX-License-Identifier: MIT */
/* The rtnetlink sockets: one that hears notifications, and one that asks for dumps. */
#ifndef FIB_NETLINK_KERNEL_CHANNEL_H
#define FIB_NETLINK_KERNEL_CHANNEL_H

#include <libfib/fib.h>

#include <libmnl/libmnl.h>

/* Linux fills a dump 32 KiB at a time, and no attribute, such as a route's paths, exceeds 64. */
#define DATAGRAM_SIZE (128 * 1024)

/* The requests that make one dump. Each names only what those before it have brought. */
enum stage {
	STAGE_SETTINGS,
	STAGE_LINKS,
	STAGE_ADDRESSES,
	STAGE_NEXTHOPS,
	STAGE_GROUPS,
	STAGE_ROUTES,
	STAGE_RULES,
	STAGES,
};

struct channel {
	struct mnl_socket *notifications, *dumps;
	bool only_kernel_routes; /* and no next-hop objects */
	uint32_t sequence;	 /* of the last request */
	uint32_t datagram[DATAGRAM_SIZE / sizeof(uint32_t)];
};

/* On an error, too, the channel is to be closed. */
int fib__channel_open(struct channel *channel, uint32_t receive_buffer, bool only_kernel_routes);
void fib__channel_close(struct channel *channel);

int fib__channel_request(struct channel *channel, enum stage stage);

/* Fill @channel->datagram. Return: its size, -EAGAIN, -ENOBUFS if some was lost, or an error. */
ssize_t fib__channel_receive(struct channel *channel, struct mnl_socket *socket);

#endif
