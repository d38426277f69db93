/* SPDX-License-Identifier: MIT */
/* Header checks (RFC 1812, RFC 8200), and the changes that a hop makes. */
#include "fibrouter/packet.h"

#include <net/ethernet.h>
#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>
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

static bool is_extension(uint8_t type)
{
	return type == IPPROTO_HOPOPTS || type == IPPROTO_ROUTING || type == IPPROTO_FRAGMENT ||
	       type == IPPROTO_DSTOPTS || type == IPPROTO_AH;
}

static size_t extension_size(uint8_t type, const uint8_t *header)
{
	if (type == IPPROTO_FRAGMENT)
		return 8;
	return type == IPPROTO_AH ? ((size_t)header[1] + 2) * 4 : ((size_t)header[1] + 1) * 8;
}

/*
 * The flow's protocol is that of the first fragment or authentication header, if there is one. Only
 * the first fragment knows the real protocol, and rules do not look inside IPsec.
 */
static bool skip_extensions(struct packet *packet, struct fib_flow *flow)
{
	size_t at = ETHERNET_HEADER + IP6_HEADER;
	uint8_t next = packet_ip(packet)[IP6_NEXT];
	bool later = false, authenticated = false;

	flow->ip_protocol = next;
	while (is_extension(next) && !later) {
		const uint8_t *header = packet->frame + at;
		authenticated |= next == IPPROTO_AH;
		if (at + 8 > packet->size || at + extension_size(next, header) > packet->size) {
			/* What lies inside IPsec is for its receiver to judge. */
			packet->transport = packet->size;
			packet->protocol = next;
			return authenticated;
		}
		later = next == IPPROTO_FRAGMENT && get16(header + 2) >> 3 != 0;
		at += extension_size(next, header);
		next = header[0];
		if (flow->ip_protocol != IPPROTO_FRAGMENT && flow->ip_protocol != IPPROTO_AH)
			flow->ip_protocol = next;
	}
	packet->transport = later ? 0 : at;
	packet->protocol = next;
	return true;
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

static uint16_t frame_type(const struct packet *packet)
{
	return packet->size < ETHERNET_HEADER ? 0 : get16(packet->frame + ETHERNET_TYPE);
}

/* A tag of VLAN 0 carries only a priority, and the frame counts as untagged (IEEE 802.1Q). */
static bool has_priority_tag(const struct packet *packet)
{
	return packet->size >= ETHERNET_HEADER + VLAN_TAG &&
	       (frame_type(packet) == ETH_P_8021Q || frame_type(packet) == ETH_P_8021AD) &&
	       (get16(packet->frame + ETHERNET_HEADER) & VLAN_ID_MASK) == 0;
}

/* The addresses are not moved up, since packet_hop() writes new ones. */
static void remove_priority_tags(struct packet *packet)
{
	while (has_priority_tag(packet)) {
		packet->frame += VLAN_TAG;
		packet->size -= VLAN_TAG;
		if (packet->offload.flags & VIRTIO_NET_HDR_F_NEEDS_CSUM)
			packet->offload.csum_start -= VLAN_TAG;
		packet->stacked_tags = true;
	}
}

enum counter packet_parse(struct packet *packet, struct fib_flow *flow)
{
	remove_priority_tags(packet);
	const uint16_t type = frame_type(packet);

	*flow = (struct fib_flow){.iif = packet->iif};
	if (type != ETHERTYPE_IP && type != ETHERTYPE_IPV6)
		return packet->stacked_tags ? FOR_HOST : MALFORMED;
	if (!(type == ETHERTYPE_IP ? parse_ip4(packet, flow) : parse_ip6(packet, flow)))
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
	       IN6_IS_ADDR_MULTICAST(address);
}

bool packet_is_martian(const struct packet *packet, const struct fib_flow *flow)
{
	if (!packet_is_ip4(packet))
		return is_unroutable6(&flow->src.v6) || is_unroutable6(&flow->dst.v6) ||
		       IN6_IS_ADDR_LINKLOCAL(&flow->dst.v6);

	const uint8_t *ip = packet_ip(packet);
	const size_t header = ip4_header_size(ip);
	for (size_t at = IP4_HEADER; at < header; at += ip4_option_size(ip, at, header)) {
		if (ip[at] == IPOPT_LSRR || ip[at] == IPOPT_SSRR) /* RFC 7126, 4.3 and 4.4 */
			return true;
	}
	return is_unroutable4(flow->src.v4) || is_unroutable4(flow->dst.v4);
}

bool packet_may_be_error(const struct packet *packet)
{
	const bool ip4 = packet_is_ip4(packet);

	if (!packet->transport)
		return false;
	if (packet->protocol != (ip4 ? IPPROTO_ICMP : IPPROTO_ICMPV6))
		return !ip4 && is_extension(packet->protocol); /* the headers are cut short */
	if (packet->transport == packet->size)
		return true;
	const uint8_t type = packet->frame[packet->transport];
	if (!ip4)
		return !(type & ICMP6_INFOMSG_MASK) || type == ND_REDIRECT;
	/* IPv4's types have no bit that tells, so all but the known queries count, as in Linux. */
	return type != ICMP_ECHOREPLY && type != ICMP_ECHO &&
	       (type < ICMP_TIMESTAMP || type > ICMP_ADDRESSREPLY);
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
