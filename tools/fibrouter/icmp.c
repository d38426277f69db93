/* SPDX-License-Identifier: MIT */
/* Building, limiting and sending ICMP errors. */
#include "fibrouter/icmp.h"

#include <errno.h>
#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>
#include <string.h>
#include <unistd.h>

#include "fibrouter/system.h"

enum { ICMP_HEADER = 8 };

/* Type and code, for IPv6 and for IPv4. */
static const uint8_t kinds[][2][2] = {
	[ERROR_NO_ROUTE] = {{ICMP6_DST_UNREACH, ICMP6_DST_UNREACH_NOROUTE},
			    {ICMP_DEST_UNREACH, ICMP_NET_UNREACH}},
	[ERROR_NO_HOST] = {{ICMP6_DST_UNREACH, ICMP6_DST_UNREACH_ADDR},
			   {ICMP_DEST_UNREACH, ICMP_HOST_UNREACH}},
	[ERROR_PROHIBITED] = {{ICMP6_DST_UNREACH, ICMP6_DST_UNREACH_ADMIN},
			      {ICMP_DEST_UNREACH, ICMP_PKT_FILTERED}},
	[ERROR_EXPIRED] = {{ICMP6_TIME_EXCEEDED, ICMP6_TIME_EXCEED_TRANSIT},
			   {ICMP_TIME_EXCEEDED, ICMP_EXC_TTL}},
	[ERROR_TOO_BIG] = {{ICMP6_PACKET_TOO_BIG, 0}, {ICMP_DEST_UNREACH, ICMP_FRAG_NEEDED}},
};

bool rate_limit_allows(struct rate_limit *limit, uint64_t now)
{
	if (limit->next >= now + ICMP_BURST * limit->interval || limit->interval == 0)
		return false;
	limit->next = (limit->next > now ? limit->next : now) + limit->interval;
	return true;
}

/* No error is about an error, or about a later IPv4 fragment (RFC 1812 4.3.2.7, RFC 4443 2.4). */
static bool deserves_error(const struct packet *packet)
{
	const bool ip4 = packet_is_ip4(packet);

	if (!packet->transport)
		return !ip4;
	if (packet->protocol != (ip4 ? IPPROTO_ICMP : IPPROTO_ICMPV6))
		return true;
	if (packet->transport == packet->size)
		return false;
	const uint8_t type = packet->frame[packet->transport];
	if (!ip4)
		return (type & ICMP6_INFOMSG_MASK) && type != ND_REDIRECT;
	return type != ICMP_DEST_UNREACH && type != ICMP_SOURCE_QUENCH && type != ICMP_REDIRECT &&
	       type != ICMP_TIME_EXCEEDED && type != ICMP_PARAMETERPROB;
}

size_t icmp_build(uint8_t out[ICMP6_MAX], const struct packet *packet, enum icmp_error error,
		  uint32_t mtu)
{
	const bool ip4 = packet_is_ip4(packet);
	const size_t room = (ip4 ? ICMP4_MAX : ICMP6_MAX) - ICMP_HEADER;
	const size_t quoted = packet_ip_size(packet) < room ? packet_ip_size(packet) : room;

	if (!deserves_error(packet))
		return 0;
	memset(out, 0, ICMP_HEADER);
	memcpy(out, kinds[error][ip4], 2);
	if (error == ERROR_TOO_BIG) {
		put16(out + 4, mtu >> 16);
		put16(out + 6, mtu);
	}
	memcpy(out + ICMP_HEADER, packet_ip(packet), quoted);
	/* ICMPv6's checksum covers the source address, so it is left to the kernel. */
	if (ip4)
		put16(out + 2, checksum(out, ICMP_HEADER + quoted));
	return ICMP_HEADER + quoted;
}

static int open_for_sending(int family, int protocol)
{
	const int fd = socket(family, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, protocol);

	if (fd < 0 && errno == EAFNOSUPPORT)
		return -1;
	receive_nothing(must(fd, "open a raw socket"));
	return fd;
}

void icmp_open(struct icmp_sender *sender, uint64_t interval)
{
	*sender = (struct icmp_sender){
		.fd4 = open_for_sending(AF_INET, IPPROTO_ICMP),
		.fd6 = open_for_sending(AF_INET6, IPPROTO_ICMPV6),
		.too_big.interval = interval,
		.others.interval = interval,
	};
}

void icmp_close(struct icmp_sender *sender)
{
	close(sender->fd4);
	close(sender->fd6);
}

static ssize_t send_to_source(const struct icmp_sender *sender, const struct packet *packet,
			      const uint8_t *message, size_t size)
{
	if (packet_is_ip4(packet)) {
		struct sockaddr_in to = {.sin_family = AF_INET};
		memcpy(&to.sin_addr, packet_ip(packet) + IP4_SRC, sizeof(to.sin_addr));
		return sendto(sender->fd4, message, size, 0, (struct sockaddr *)&to, sizeof(to));
	}
	struct sockaddr_in6 to = {.sin6_family = AF_INET6};
	memcpy(&to.sin6_addr, packet_ip(packet) + IP6_SRC, sizeof(to.sin6_addr));
	return sendto(sender->fd6, message, size, 0, (struct sockaddr *)&to, sizeof(to));
}

void icmp_report(struct icmp_sender *sender, const struct packet *packet, enum icmp_error error,
		 uint32_t mtu, struct counters *counters)
{
	struct rate_limit *limit = error == ERROR_TOO_BIG ? &sender->too_big : &sender->others;
	uint8_t message[ICMP6_MAX];
	const size_t size = icmp_build(message, packet, error, mtu);

	if (size == 0)
		return;
	if (!rate_limit_allows(limit, clock_ns()))
		count(counters, ICMP_LIMITED, 1);
	else if (send_to_source(sender, packet, message, size) >= 0)
		count(counters, ICMP_SENT, 1);
}
