/* SPDX-License-Identifier: MIT */
/* Building, limiting and sending ICMP errors. */
#include "fibrouter/icmp.h"

#include <errno.h>
#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>
#include <stdalign.h>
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
	[ERROR_BEYOND_SCOPE] = {{ICMP6_DST_UNREACH, ICMP6_DST_UNREACH_BEYONDSCOPE}},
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
	return !packet_may_be_error(packet) && (packet->transport || !packet_is_ip4(packet));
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
	/* An error that meets a narrow link must be split, since nobody would send it again. */
	if (family == AF_INET)
		must(setsockopt(fd, SOL_IP, IP_MTU_DISCOVER, &(int){IP_PMTUDISC_DONT}, sizeof(int)),
		     "set up a raw socket");
	return fd;
}

void icmp_open(struct icmp_sender *sender, const struct fib_router *router, uint64_t interval)
{
	*sender = (struct icmp_sender){
		.router = router,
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

struct options {
	size_t size;
	alignas(struct cmsghdr) char bytes[2 * CMSG_SPACE(sizeof(struct in6_pktinfo))];
};

static void add_option(struct options *options, int level, int type, const void *value, size_t size)
{
	struct cmsghdr *option = (void *)(options->bytes + options->size);

	option->cmsg_len = CMSG_LEN(size);
	option->cmsg_level = level;
	option->cmsg_type = type;
	memcpy(CMSG_DATA(option), value, size);
	options->size += CMSG_SPACE(size);
}

/* An error has the precedence of network control, and the packet's own TOS (RFC 1812 4.3.2.5). */
static void address4(const struct packet *packet, uint32_t vrf, struct sockaddr_in *to,
		     struct options *options)
{
	const int tos = IPTOS_PREC_INTERNETCONTROL | IPTOS_TOS(packet_ip(packet)[IP4_TOS]);
	const struct in_pktinfo way = {.ipi_ifindex = (int)vrf};

	to->sin_family = AF_INET;
	memcpy(&to->sin_addr, packet_ip(packet) + IP4_SRC, sizeof(to->sin_addr));
	add_option(options, SOL_IP, IP_TOS, &tos, sizeof(tos));
	add_option(options, SOL_IP, IP_PKTINFO, &way, sizeof(way));
}

/* A link-local source is on the link that its packet came by, and nowhere else. */
static void address6(const struct packet *packet, uint32_t vrf, struct sockaddr_in6 *to,
		     struct options *options)
{
	to->sin6_family = AF_INET6;
	memcpy(&to->sin6_addr, packet_ip(packet) + IP6_SRC, sizeof(to->sin6_addr));
	const struct in6_pktinfo way = {
		.ipi6_ifindex = IN6_IS_ADDR_LINKLOCAL(&to->sin6_addr) ? packet->iif : vrf};
	add_option(options, SOL_IPV6, IPV6_PKTINFO, &way, sizeof(way));
}

static bool send_to_source(const struct icmp_sender *sender, const struct packet *packet,
			   struct iovec message)
{
	const uint32_t vrf = fib_router_vrf_of(sender->router, packet->iif);
	struct options options = {0};
	union {
		struct sockaddr_in6 v6;
		struct sockaddr_in v4;
	} to = {0};

	if (packet_is_ip4(packet))
		address4(packet, vrf, &to.v4, &options);
	else
		address6(packet, vrf, &to.v6, &options);
	const struct msghdr header = {.msg_name = &to,
				      .msg_namelen = sizeof(to),
				      .msg_iov = &message,
				      .msg_iovlen = 1,
				      .msg_control = options.bytes,
				      .msg_controllen = options.size};
	return sendmsg(packet_is_ip4(packet) ? sender->fd4 : sender->fd6, &header, 0) >= 0;
}

void icmp_report(struct icmp_sender *sender, const struct packet *packet, enum icmp_error error,
		 uint32_t mtu, struct counters *counters)
{
	struct rate_limit *limit = error == ERROR_TOO_BIG ? &sender->too_big : &sender->others;
	uint8_t bytes[ICMP6_MAX];
	const struct iovec message = {bytes, icmp_build(bytes, packet, error, mtu)};

	if (message.iov_len == 0)
		return;
	if (!rate_limit_allows(limit, clock_ns()))
		count(counters, ICMP_LIMITED, 1);
	else if (send_to_source(sender, packet, message))
		count(counters, ICMP_SENT, 1);
}
