/* SPDX-License-Identifier: MIT */
/* IPv4 packets that are too big for the next link and allow fragmentation (RFC 791). */
#include "fibrouter/packet.h"

#include <string.h>

enum { IP4_MIN_MTU = 68 };

bool packet_may_split(const struct packet *packet, size_t mtu)
{
	return packet_is_ip4(packet) && !(get16(packet_ip(packet) + IP4_FRAGMENT) & IP_DF) &&
	       mtu >= IP4_MIN_MTU;
}

bool packet_shrink_segments(struct packet *packet, size_t mtu)
{
	struct virtio_net_hdr *offload = &packet->offload;

	if ((offload->gso_type & ~VIRTIO_NET_HDR_GSO_ECN) != VIRTIO_NET_HDR_GSO_TCPV4 ||
	    offload->hdr_len >= ETHERNET_HEADER + mtu)
		return false;
	offload->gso_size = (uint16_t)(ETHERNET_HEADER + mtu - offload->hdr_len);
	packet->wire_size = mtu;
	return true;
}

/* No device can sum a packet that is in pieces. The field already holds the pseudo-header's sum. */
static void finish_checksum(struct packet *packet)
{
	uint8_t *start = packet->frame + packet->offload.csum_start;
	const uint16_t sum = checksum(start, packet->size - packet->offload.csum_start);

	put16(start + packet->offload.csum_offset, sum ? sum : 0xffff); /* to UDP, 0 means none */
	packet->offload.flags = 0;
}

static void blank_uncopied_options(uint8_t *ip)
{
	const size_t header = ip4_header_size(ip);

	for (size_t at = IP4_HEADER, size; at < header && ip[at] != IPOPT_END; at += size) {
		size = ip4_option_size(ip, at, header);
		if (!IPOPT_COPIED(ip[at]))
			memset(ip + at, IPOPT_NOOP, size);
	}
}

size_t packet_fragment(struct packet *packet, size_t mtu, size_t *offset, uint8_t *out)
{
	const size_t header = ip4_header_size(packet_ip(packet));
	const size_t left = packet_ip_size(packet) - header - *offset;
	const size_t size = left <= mtu - header ? left : (mtu - header) / 8 * 8;
	uint8_t *ip = out + ETHERNET_HEADER;

	if (left == 0)
		return 0;
	if (packet->offload.flags)
		finish_checksum(packet);
	memcpy(out, packet->frame, ETHERNET_HEADER + header);
	memcpy(ip + header, packet_ip(packet) + header + *offset, size);
	if (*offset)
		blank_uncopied_options(ip);
	put16(ip + IP4_LENGTH, header + size);
	put16(ip + IP4_FRAGMENT,
	      (get16(ip + IP4_FRAGMENT) + *offset / 8) | (size < left ? IP_MF : 0));
	ip4_seal(ip);
	*offset += size;
	return ETHERNET_HEADER + header + size;
}
