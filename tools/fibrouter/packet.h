/* SPDX-License-Identifier: MIT */
/* One Ethernet frame: checking its headers, and the changes that a hop makes. No system calls. */
#ifndef FORWARD_PACKET_H
#define FORWARD_PACKET_H

#include <linux/virtio_net.h>

#include <libfib/router_types.h>

#include "fibrouter/counters.h"
#include "fibrouter/wire.h"

enum { BATCH = 64 }; /* the most packets that are handled together */

struct packet {
	uint8_t *frame;
	size_t size;
	uint32_t iif; /* the interface that it came by */
	/*
	 * Work that the sender left to the hardware: a checksum, or cutting the frame into
	 * segments. It goes back to the kernel with the frame, so the last device on the way does
	 * it.
	 */
	struct virtio_net_hdr offload;
	/* The kernel takes off one priority tag. packet_parse() sets this if it takes off more. */
	bool stacked_tags;
	/* Set by packet_parse(). Offsets count from the start of the frame. */
	size_t transport; /* 0 if its header is not in this packet */
	uint8_t protocol; /* of that header */
	size_t wire_size; /* of the IP packet, or of its largest segment: what must fit the MTU */
};

static inline uint8_t *packet_ip(const struct packet *packet)
{
	return packet->frame + ETHERNET_HEADER;
}

static inline size_t packet_ip_size(const struct packet *packet)
{
	return packet->size - ETHERNET_HEADER;
}

static inline bool packet_is_ip4(const struct packet *packet)
{
	return packet_ip(packet)[0] >> 4 == 4;
}

/*
 * Check the headers, cut off any priority tags and the link's padding, and fill in @flow.
 * Return: FORWARDED if it is sound so far, MALFORMED, BAD_OFFLOAD, or FOR_HOST if what the tags hid
 * is not IP. The calls below take a sound packet.
 */
enum counter packet_parse(struct packet *packet, struct fib_flow *flow);

/* Whether no router may pass it on, for its addresses or because it dictates its own path. */
bool packet_is_martian(const struct packet *packet, const struct fib_flow *flow);

/* Whether it is an ICMP error or redirect, or is cut short where that would show. */
bool packet_may_be_error(const struct packet *packet);

bool packet_is_expiring(const struct packet *packet);

/* Take one from the TTL and address the frame. */
void packet_hop(struct packet *packet, const uint8_t from[MAC_SIZE], const uint8_t to[MAC_SIZE]);

/* For a packet that exceeds @mtu: whether its sender lets routers split it. */
bool packet_may_split(const struct packet *packet, size_t mtu);

/* If it is a run of TCP segments, have them cut to fit @mtu, and return true. */
bool packet_shrink_segments(struct packet *packet, size_t mtu);

/*
 * For a packet that is no run of segments: write to @out, which holds an Ethernet header and @mtu
 * bytes, the fragment that starts at *@offset in the payload, and advance that. Start at 0.
 * Return: the frame's size, or 0 after the last.
 */
size_t packet_fragment(struct packet *packet, size_t mtu, size_t *offset, uint8_t *out);

#endif
