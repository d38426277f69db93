/* SPDX-License-Identifier: MIT */
/* Setting up the rtnetlink sockets, and the requests. Every request only reads. */
#include "netlink/kernel/channel.h"

#include <arpa/inet.h>
#include <errno.h>
#include <limits.h>

#include <linux/fib_rules.h>
#include <linux/filter.h>
#include <linux/netconf.h>
#include <linux/nexthop.h>
#include <linux/rtnetlink.h>

#include "base/prefix.h"

static const int groups[] = {
	RTNLGRP_LINK,	     RTNLGRP_IPV4_NETCONF, RTNLGRP_IPV6_NETCONF, RTNLGRP_IPV4_IFADDR,
	RTNLGRP_IPV6_IFADDR, RTNLGRP_IPV4_ROUTE,   RTNLGRP_IPV6_ROUTE,	 RTNLGRP_IPV4_RULE,
	RTNLGRP_IPV6_RULE,   RTNLGRP_NEXTHOP,
};

#define REQUEST_WORDS 16

static const struct {
	uint16_t type, header_size;
	uint8_t family;
} requests[STAGES] = {
	[STAGE_SETTINGS] = {RTM_GETNETCONF, sizeof(struct netconfmsg), AF_INET},
	[STAGE_LINKS] = {RTM_GETLINK, sizeof(struct ifinfomsg), AF_UNSPEC},
	[STAGE_MEMBERS] = {RTM_GETLINK, sizeof(struct ifinfomsg), AF_UNSPEC},
	[STAGE_ADDRESSES] = {RTM_GETADDR, sizeof(struct ifaddrmsg), AF_UNSPEC},
	[STAGE_NEXTHOPS] = {RTM_GETNEXTHOP, sizeof(struct nhmsg), AF_UNSPEC},
	[STAGE_GROUPS] = {RTM_GETNEXTHOP, sizeof(struct nhmsg), AF_UNSPEC},
	[STAGE_BUCKETS] = {RTM_GETNEXTHOPBUCKET, sizeof(struct nhmsg), AF_UNSPEC},
	[STAGE_ROUTES] = {RTM_GETROUTE, sizeof(struct rtmsg), AF_UNSPEC},
	[STAGE_OWN_ROUTES] = {RTM_GETROUTE, sizeof(struct rtmsg), AF_UNSPEC},
	[STAGE_EXPIRING] = {RTM_GETROUTE, sizeof(struct rtmsg), AF_INET6},
	[STAGE_RULES4] = {RTM_GETRULE, sizeof(struct fib_rule_hdr), AF_INET},
	[STAGE_RULES6] = {RTM_GETRULE, sizeof(struct fib_rule_hdr), AF_INET6},
};

static int open_socket(struct mnl_socket **out)
{
	*out = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC | SOCK_NONBLOCK);
	return *out && mnl_socket_bind(*out, 0, MNL_SOCKET_AUTOPID) == 0 ? 0 : -errno;
}

static int set_option(struct mnl_socket *socket, int option, int value)
{
	return mnl_socket_setsockopt(socket, option, &value, sizeof(value)) ? -errno : 0;
}

/* Going past net.core.rmem_max takes privileges; without them, that limit applies. */
static int set_receive_buffer(int fd, uint32_t bytes)
{
	/* Linux doubles what it is given. */
	const int half = (int)MIN(bytes / 2, INT_MAX / 2);
	if (setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &half, sizeof(half)) == 0)
		return 0;
	return setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &half, sizeof(half)) ? -errno : 0;
}

/* zebra installs its routes in the kernel too, and their notifications would overrun the socket. */
static int hear_only_kernel_routes(int fd)
{
	/* A filter loads 16 bits in network byte order. */
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_H | BPF_ABS, offsetof(struct nlmsghdr, nlmsg_type)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, htons(RTM_NEWROUTE), 1, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, htons(RTM_DELROUTE), 0, 5),
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS,
			 sizeof(struct nlmsghdr) + offsetof(struct rtmsg, rtm_protocol)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, RTPROT_KERNEL, 3, 0),
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS,
			 sizeof(struct nlmsghdr) + offsetof(struct rtmsg, rtm_type)),
		BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, RTN_LOCAL, 0, 2),
		BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, RTN_ANYCAST, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, UINT32_MAX),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};
	const struct sock_fprog program = {ARRAY_SIZE(code), code};
	return setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program)) ? -errno : 0;
}

int fib__channel_open(struct channel *channel, uint32_t receive_buffer, bool only_kernel_routes)
{
	channel->only_kernel_routes = only_kernel_routes;
	int error = open_socket(&channel->dumps);
	/* A strict dump heeds its filters, and leaves out cached exceptions. */
	if (!error)
		error = set_option(channel->dumps, NETLINK_GET_STRICT_CHK, 1);
	if (!error)
		error = open_socket(&channel->questions);
	if (!error)
		error = open_socket(&channel->notifications);
	if (!error)
		error = set_receive_buffer(mnl_socket_get_fd(channel->notifications),
					   receive_buffer);
	if (!error && only_kernel_routes)
		error = hear_only_kernel_routes(mnl_socket_get_fd(channel->notifications));
	for (size_t i = 0; i < ARRAY_SIZE(groups) && !error; i++)
		if (!only_kernel_routes || groups[i] != RTNLGRP_NEXTHOP)
			error = set_option(channel->notifications, NETLINK_ADD_MEMBERSHIP,
					   groups[i]);
	return error;
}

void fib__channel_close(struct channel *channel)
{
	if (channel->notifications)
		mnl_socket_close(channel->notifications);
	if (channel->dumps)
		mnl_socket_close(channel->dumps);
	if (channel->questions)
		mnl_socket_close(channel->questions);
}

/* Every header of rtnetlink starts with the family. */
static struct nlmsghdr *start_request(uint32_t words[REQUEST_WORDS], uint16_t type,
				      size_t header_size, uint8_t family)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(words);
	struct rtgenmsg *header = mnl_nlmsg_put_extra_header(request, header_size);
	header->rtgen_family = family;
	request->nlmsg_type = type;
	request->nlmsg_flags = NLM_F_REQUEST;
	return request;
}

int fib__channel_request(struct channel *channel, enum stage stage, uint32_t filter)
{
	uint32_t words[REQUEST_WORDS] = {0};
	struct nlmsghdr *request = start_request(
		words, requests[stage].type, requests[stage].header_size, requests[stage].family);
	struct rtmsg *route = mnl_nlmsg_get_payload(request);
	request->nlmsg_flags |= stage == STAGE_SETTINGS ? NLM_F_ACK : NLM_F_DUMP;
	request->nlmsg_seq = ++channel->sequence;
	if (stage == STAGE_SETTINGS)
		mnl_attr_put_u32(request, NETCONFA_IFINDEX, (uint32_t)NETCONFA_IFINDEX_ALL);
	else if (stage == STAGE_LINKS || stage == STAGE_MEMBERS)
		mnl_attr_put_u32(request, IFLA_EXT_MASK, RTEXT_FILTER_SKIP_STATS);
	else if (stage == STAGE_GROUPS)
		mnl_attr_put(request, NHA_GROUPS, 0, "");
	else if (stage == STAGE_BUCKETS && filter)
		mnl_attr_put_u32(request, NHA_ID, filter);
	else if (stage == STAGE_ROUTES && channel->only_kernel_routes)
		route->rtm_protocol = RTPROT_KERNEL;
	else if (stage == STAGE_OWN_ROUTES)
		route->rtm_type = (uint8_t)filter;
	else if (stage == STAGE_EXPIRING)
		route->rtm_protocol = (uint8_t)filter;
	return mnl_socket_sendto(channel->dumps, request, request->nlmsg_len) < 0 ? -errno : 0;
}

ssize_t fib__channel_receive(struct channel *channel, struct mnl_socket *socket)
{
	const ssize_t size =
		mnl_socket_recvfrom(socket, channel->datagram, sizeof(channel->datagram));
	if (size >= 0)
		return size;
	/* ENOSPC is libmnl's word for a datagram that was cut short. */
	return errno == ENOSPC ? -ENOBUFS : -errno;
}

/* The answer takes the place of @request. Only its start is wanted, and recv() drops the rest. */
static bool is_answered_with(struct channel *channel, struct nlmsghdr *request, uint16_t type)
{
	return mnl_socket_sendto(channel->questions, request, request->nlmsg_len) > 0 &&
	       recv(mnl_socket_get_fd(channel->questions), request,
		    REQUEST_WORDS * sizeof(uint32_t), 0) > 0 &&
	       request->nlmsg_type == type;
}

uint32_t fib__channel_find_link(struct channel *channel, const char *name)
{
	uint32_t words[REQUEST_WORDS] = {0};
	struct nlmsghdr *request =
		start_request(words, RTM_GETLINK, sizeof(struct ifinfomsg), AF_UNSPEC);
	const struct ifinfomsg *link = mnl_nlmsg_get_payload(request);
	mnl_attr_put_strz(request, IFLA_IFNAME, name);
	return is_answered_with(channel, request, RTM_NEWLINK) ? (uint32_t)link->ifi_index : 0;
}

bool fib__channel_reaches_loopback(struct channel *channel, uint8_t family)
{
	uint32_t words[REQUEST_WORDS] = {0};
	struct nlmsghdr *request = start_request(words, RTM_GETROUTE, sizeof(struct rtmsg), family);
	struct rtmsg *route = mnl_nlmsg_get_payload(request);
	route->rtm_dst_len = (uint8_t)address_bits(family);
	if (family == AF_INET)
		mnl_attr_put_u32(request, RTA_DST, htonl(INADDR_LOOPBACK));
	else
		mnl_attr_put(request, RTA_DST, sizeof(in6addr_loopback), &in6addr_loopback);
	return is_answered_with(channel, request, RTM_NEWROUTE);
}
