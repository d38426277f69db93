/* SPDX-License-Identifier: MIT */
/*
 * Takes a frame through every step of fibrouter that reads or writes its bytes. Whatever is let in
 * must be sound when it leaves, whole or in fragments.
 *
 *   input:  | options | MTU | virtio_net_hdr | frame ... |
 */
#include <stdlib.h>
#include <string.h>

#include "fibrouter/icmp.h"
#include "fuzz/fuzz.h"

enum { PREAMBLE = 3 + sizeof(struct virtio_net_hdr), MEND = 1, NO_OFFLOAD = 2 };

static void require(bool condition)
{
	if (!condition)
		abort();
}

/* A fuzzer seldom guesses a checksum. */
static void mend(const struct packet *packet)
{
	if (packet->size >= ETHERNET_HEADER + IP4_HEADER && packet_is_ip4(packet) &&
	    ip4_header_size(packet_ip(packet)) <= packet_ip_size(packet))
		ip4_seal(packet_ip(packet));
}

static void require_sound(struct packet packet, size_t mtu)
{
	struct fib_flow flow;

	require(packet_parse(&packet, &flow) == FORWARDED && packet.wire_size <= mtu);
}

static void fragment(struct packet *packet, size_t mtu)
{
	const size_t header = ETHERNET_HEADER + ip4_header_size(packet_ip(packet));
	struct packet piece = {.frame = malloc(ETHERNET_HEADER + mtu)};
	size_t offset = 0, total = 0;

	while ((piece.size = packet_fragment(packet, mtu, &offset, piece.frame))) {
		require_sound(piece, mtu);
		total += piece.size - header;
	}
	require(total == packet->size - header);
	free(piece.frame);
}

static void pass_on(struct packet *packet, const struct fib_flow *flow, size_t mtu)
{
	static const uint8_t mac[MAC_SIZE] = {2};
	uint8_t message[ICMP6_MAX];
	const size_t size = icmp_build(message, packet, ERROR_TOO_BIG, (uint32_t)mtu);

	require(!size || !packet_is_ip4(packet) || (size <= ICMP4_MAX && !checksum(message, size)));
	if (packet_is_martian(packet, flow) || packet_is_expiring(packet))
		return;
	if (packet->wire_size > mtu &&
	    (!packet_may_split(packet, mtu) ||
	     (packet->offload.gso_type && !packet_shrink_segments(packet, mtu))))
		return;
	packet_hop(packet, mac, mac);
	if (packet->wire_size > mtu)
		fragment(packet, mtu);
	else
		require_sound(*packet, mtu);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size <= PREAMBLE || size - PREAMBLE > FRAME_MAX)
		return 0;

	uint8_t *frame = malloc(size - PREAMBLE);
	struct packet packet = {.frame = frame, .size = size - PREAMBLE};
	struct fib_flow flow;

	memcpy(packet.frame, data + PREAMBLE, packet.size);
	if (!(data[0] & NO_OFFLOAD))
		memcpy(&packet.offload, data + 3, sizeof(packet.offload));
	if (data[0] & MEND)
		mend(&packet);
	if (packet_parse(&packet, &flow) == FORWARDED)
		pass_on(&packet, &flow, get16(data + 1));
	free(frame);
	return 0;
}
