/* SPDX-License-Identifier: MIT */
/* Header layouts, big-endian fields at any alignment, and the Internet checksum (RFC 1071). */
#ifndef FORWARD_WIRE_H
#define FORWARD_WIRE_H

#include <netinet/ip.h>
#include <stddef.h>
#include <stdint.h>

/* The offsets of fields, then the size of the fixed header. */
enum { ETHERNET_DST = 0, ETHERNET_SRC = 6, ETHERNET_TYPE = 12, ETHERNET_HEADER = 14 };
enum {
	IP4_TOS = 1,
	IP4_LENGTH = 2,
	IP4_ID = 4,
	IP4_FRAGMENT = 6,
	IP4_TTL = 8,
	IP4_PROTOCOL = 9,
	IP4_CHECKSUM = 10,
	IP4_SRC = 12,
	IP4_DST = 16,
	IP4_HEADER = 20,
};
enum { IP6_LENGTH = 4, IP6_NEXT = 6, IP6_HOPS = 7, IP6_SRC = 8, IP6_DST = 24, IP6_HEADER = 40 };

enum { VLAN_TAG = 4, VLAN_ID_MASK = 0xfff };

enum { MAC_SIZE = 6, FRAME_MAX = ETHERNET_HEADER + IP6_HEADER + 65535 };

static inline uint16_t get16(const uint8_t *at)
{
	return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t get32(const uint8_t *at)
{
	return (uint32_t)get16(at) << 16 | get16(at + 2);
}

static inline void put16(uint8_t *at, size_t value)
{
	at[0] = (uint8_t)(value >> 8);
	at[1] = (uint8_t)value;
}

/* The checksum of at most 128 KiB. It is 0 if the bytes include their own, and that is right. */
static inline uint16_t checksum(const uint8_t *bytes, size_t size)
{
	uint32_t sum = size % 2 ? (uint32_t)bytes[size - 1] << 8 : 0;

	for (size_t i = 0; i + 1 < size; i += 2)
		sum += get16(bytes + i);
	sum = (sum >> 16) + (sum & 0xffff);
	return (uint16_t) ~(sum + (sum >> 16));
}

static inline size_t ip4_header_size(const uint8_t *ip)
{
	return (size_t)(ip[0] & 0xf) * 4;
}

/* The size of the IPv4 option at @at, or 0 if it does not fit before @end. */
static inline size_t ip4_option_size(const uint8_t *ip, size_t at, size_t end)
{
	if (ip[at] == IPOPT_END)
		return end - at;
	if (ip[at] == IPOPT_NOOP)
		return 1;
	return at + 1 < end && ip[at + 1] >= 2 && at + ip[at + 1] <= end ? ip[at + 1] : 0;
}

static inline void ip4_seal(uint8_t *ip)
{
	put16(ip + IP4_CHECKSUM, 0);
	put16(ip + IP4_CHECKSUM, checksum(ip, ip4_header_size(ip)));
}

#endif
