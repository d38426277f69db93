/* SPDX-License-Identifier: MIT */
/* Header checks (RFC 1812, RFC 8200), and the changes that a hop makes. */
#include "fibrouter/packet.h"

#include <net/ethernet.h>
#include <netinet/ip.h>
#include <string.h>

enum {
	GSO_UDP_SEGMENTS = 5, /* VIRTIO_NET_HDR_GSO_UDP_L4, in headers from Linux 6.2 */
	TCP_HEADER = 20,
	UDP_HEADER = 8,
};

static void read_ports(const struct packet *packet, struct fib_flow *flow)
{
	const uint8_t protocol = flow->ip_protocol;

	if ((protocol == IPPROTO_TCP || protocol == IPPROTO_UDP || protocol == IPPROTO_SCTP) &&
	    packet->transport + 4 <= packet->size) {
		flow->sport = get16(packet->frame + packet->transport);
		flow->dport = get16(packet->frame + packet->transport + 2);
	}
}

static bool parse_ip4(struct packet *packet, struct fib_flow *flow)
{
	const uint8_t *ip = packet_ip(packet);

	if (packet_ip_size(packet) < IP4_HEADER || ip[0] >> 4 != 4)
		return false;
	const size_t header = ip4_header_size(ip), size = get16(ip + IP4_LENGTH);
	const size_t fragment = get16(ip + IP4_FRAGMENT), offset = (fragment & IP_OFFMASK) * 8;
	if (header < IP4_HEADER || size < header || size > packet_ip_size(packet) ||
	    offset + size > IP_MAXPACKET || checksum(ip, header) != 0)
		return false;
	for (size_t at = IP4_HEADER; at < header; at += ip4_option_size(ip, at, header)) {
		if (ip4_option_size(ip, at, header) == 0)
			return false;
	}

	packet->size = ETHERNET_HEADER + size;
	packet->transport = offset ? 0 : ETHERNET_HEADER + header;
	flow->family = AF_INET;
	flow->tos = ip[IP4_TOS];
	flow->ip_protocol = packet->protocol = ip[IP4_PROTOCOL];
	memcpy(&flow->src.v4, ip + IP4_SRC, sizeof(flow->src.v4));
	memcpy(&flow->dst.v4, ip + IP4_DST, sizeof(flow->dst.v4));
	/* Only the first fragment has ports, and all must take the same path. */
	if (!(fragment & (IP_MF | IP_OFFMASK)))
		read_ports(packet, flow);
	return true;
}

static bool is_extension(uint8_t next)
{
	return next == IPPROTO_HOPOPTS || next == IPPROTO_ROUTING || next == IPPROTO_FRAGMENT ||
	       next == IPPROTO_DSTOPTS;
}

/* A fragment's protocol is IPPROTO_FRAGMENT, since only the first knows the real one. */
static bool skip_extensions(struct packet *packet, struct fib_flow *flow)
{
	size_t at = ETHERNET_HEADER + IP6_HEADER;
	uint8_t next = packet_ip(packet)[IP6_NEXT];
	bool fragment = false, later = false;

	while (is_extension(next) && !later) {
		const uint8_t *header = packet->frame + at;
		if (at + 8 > packet->size)
			return false;
		if (next == IPPROTO_FRAGMENT) {
			fragment = true;
			later = get16(header + 2) >> 3 != 0;
		}
		at += next == IPPROTO_FRAGMENT ? 8 : ((size_t)header[1] + 1) * 8;
		next = header[0];
	}
	packet->transport = later ? 0 : at;
	packet->protocol = next;
	flow->ip_protocol = fragment ? IPPROTO_FRAGMENT : next;
	return at <= packet->size;
}

static bool parse_ip6(struct packet *packet, struct fib_flow *flow)
{
	const uint8_t *ip = packet_ip(packet);

	if (packet_ip_size(packet) < IP6_HEADER || ip[0] >> 4 != 6)
		return false;
	const size_t size = IP6_HEADER + (size_t)get16(ip + IP6_LENGTH);
	if (size > packet_ip_size(packet))
		return false;

	packet->size = ETHERNET_HEADER + size;
	flow->family = AF_INET6;
	flow->tos = (uint8_t)(get16(ip) >> 4);
	flow->label = get32(ip) & 0xfffff;
	memcpy(&flow->src.v6, ip + IP6_SRC, sizeof(flow->src.v6));
	memcpy(&flow->dst.v6, ip + IP6_DST, sizeof(flow->dst.v6));
	if (!skip_extensions(packet, flow))
		return false;
	read_ports(packet, flow);
	return true;
}

/* The bytes that each segment repeats, or 0 if the offload is not for this packet's transport. */
static size_t segment_headers(const struct packet *packet, const struct fib_flow *flow)
{
	const int kind = packet->offload.gso_type & ~VIRTIO_NET_HDR_GSO_ECN;
	const int tcp = packet_is_ip4(packet) ? VIRTIO_NET_HDR_GSO_TCPV4 : VIRTIO_NET_HDR_GSO_TCPV6;

	if (!packet->transport)
		return 0;
	if (kind == GSO_UDP_SEGMENTS && flow->ip_protocol == IPPROTO_UDP)
		return packet->transport + UDP_HEADER;
	if (kind != tcp || flow->ip_protocol != IPPROTO_TCP ||
	    packet->transport + TCP_HEADER > packet->size)
		return 0;
	const size_t header = (size_t)(packet->frame[packet->transport + 12] >> 4) * 4;
	return header < TCP_HEADER ? 0 : packet->transport + header;
}

static bool parse_offload(struct packet *packet, const struct fib_flow *flow)
{
	struct virtio_net_hdr *offload = &packet->offload;
	const size_t field = (size_t)offload->csum_start + offload->csum_offset;

	packet->wire_size = packet_ip_size(packet);
	offload->hdr_len = 0;
	offload->flags &= VIRTIO_NET_HDR_F_NEEDS_CSUM;
	if (offload->flags && (!packet->transport || offload->csum_start < packet->transport ||
			       field + 2 > packet->size))
		return false;
	if (offload->gso_type == VIRTIO_NET_HDR_GSO_NONE)
		return true;

	const size_t headers = segment_headers(packet, flow);
	if (headers == 0 || headers > packet->size || headers > UINT16_MAX || !offload->gso_size ||
	    (offload->flags && offload->csum_start != packet->transport))
		return false;
	offload->hdr_len = (uint16_t)headers;
	if (headers + offload->gso_size < packet->size)
		packet->wire_size = headers + offload->gso_size - ETHERNET_HEADER;
	return true;
}

enum counter packet_parse(struct packet *packet, struct fib_flow *flow)
{
	const uint16_t type =
		packet->size < ETHERNET_HEADER ? 0 : get16(packet->frame + ETHERNET_TYPE);

	*flow = (struct fib_flow){0};
	if (!(type == ETHERTYPE_IP && parse_ip4(packet, flow)) &&
	    !(type == ETHERTYPE_IPV6 && parse_ip6(packet, flow)))
		return MALFORMED;
	return parse_offload(packet, flow) ? FORWARDED : BAD_OFFLOAD;
}

/* Unspecified, loopback, link-local (RFC 3927), multicast or broadcast. */
static bool is_unroutable4(struct in_addr address)
{
	const uint32_t bits = ntohl(address.s_addr);

	return bits == INADDR_ANY || bits >> 24 == 127 || bits >> 16 == 0xa9fe ||
	       bits >> 28 == 0xe || bits == INADDR_BROADCAST;
}

static bool is_unroutable6(const struct in6_addr *address)
{
	return IN6_IS_ADDR_UNSPECIFIED(address) || IN6_IS_ADDR_LOOPBACK(address) ||
	       IN6_IS_ADDR_LINKLOCAL(address) || IN6_IS_ADDR_MULTICAST(address);
}

bool packet_is_martian(const struct packet *packet, const struct fib_flow *flow)
{
	if (!packet_is_ip4(packet))
		return is_unroutable6(&flow->src.v6) || is_unroutable6(&flow->dst.v6);

	const uint8_t *ip = packet_ip(packet);
	const size_t header = ip4_header_size(ip);
	for (size_t at = IP4_HEADER; at < header; at += ip4_option_size(ip, at, header)) {
		if (ip[at] == IPOPT_LSRR || ip[at] == IPOPT_SSRR) /* RFC 7126, 4.3 and 4.4 */
			return true;
	}
	return is_unroutable4(flow->src.v4) || is_unroutable4(flow->dst.v4);
}

bool packet_is_expiring(const struct packet *packet)
{
	return packet_ip(packet)[packet_is_ip4(packet) ? IP4_TTL : IP6_HOPS] <= 1;
}

void packet_hop(struct packet *packet, const uint8_t from[MAC_SIZE], const uint8_t to[MAC_SIZE])
{
	uint8_t *ip = packet_ip(packet);

	memcpy(packet->frame + ETHERNET_DST, to, MAC_SIZE);
	memcpy(packet->frame + ETHERNET_SRC, from, MAC_SIZE);
	if (packet_is_ip4(packet)) {
		ip[IP4_TTL]--;
		ip4_seal(ip);
	} else {
		ip[IP6_HOPS]--;
	}
}
