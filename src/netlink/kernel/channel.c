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

#include "base/compiler.h"

static const int groups[] = {
	RTNLGRP_LINK,	     RTNLGRP_IPV4_NETCONF, RTNLGRP_IPV6_NETCONF, RTNLGRP_IPV4_IFADDR,
	RTNLGRP_IPV6_IFADDR, RTNLGRP_IPV4_ROUTE,   RTNLGRP_IPV6_ROUTE,	 RTNLGRP_IPV4_RULE,
	RTNLGRP_IPV6_RULE,   RTNLGRP_NEXTHOP,
};

static const struct {
	uint16_t type, header_size;
} requests[STAGES] = {
	[STAGE_SETTINGS] = {RTM_GETNETCONF, sizeof(struct netconfmsg)},
	[STAGE_LINKS] = {RTM_GETLINK, sizeof(struct ifinfomsg)},
	[STAGE_ADDRESSES] = {RTM_GETADDR, sizeof(struct ifaddrmsg)},
	[STAGE_NEXTHOPS] = {RTM_GETNEXTHOP, sizeof(struct nhmsg)},
	[STAGE_GROUPS] = {RTM_GETNEXTHOP, sizeof(struct nhmsg)},
	[STAGE_ROUTES] = {RTM_GETROUTE, sizeof(struct rtmsg)},
	[STAGE_RULES] = {RTM_GETRULE, sizeof(struct fib_rule_hdr)},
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
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, htons(RTM_DELROUTE), 0, 2),
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS,
			 sizeof(struct nlmsghdr) + offsetof(struct rtmsg, rtm_protocol)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, RTPROT_KERNEL, 0, 1),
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
}

int fib__channel_request(struct channel *channel, enum stage stage)
{
	uint32_t bytes[16] = {0};
	struct nlmsghdr *request = mnl_nlmsg_put_header(bytes);
	void *header = mnl_nlmsg_put_extra_header(request, requests[stage].header_size);
	request->nlmsg_type = requests[stage].type;
	request->nlmsg_flags = NLM_F_REQUEST | (stage == STAGE_SETTINGS ? NLM_F_ACK : NLM_F_DUMP);
	request->nlmsg_seq = ++channel->sequence;
	if (stage == STAGE_SETTINGS) {
		((struct netconfmsg *)header)->ncm_family = AF_INET;
		mnl_attr_put_u32(request, NETCONFA_IFINDEX, (uint32_t)NETCONFA_IFINDEX_ALL);
	} else if (stage == STAGE_LINKS) {
		mnl_attr_put_u32(request, IFLA_EXT_MASK, RTEXT_FILTER_SKIP_STATS);
	} else if (stage == STAGE_GROUPS) {
		mnl_attr_put(request, NHA_GROUPS, 0, "");
	} else if (stage == STAGE_ROUTES && channel->only_kernel_routes) {
		((struct rtmsg *)header)->rtm_protocol = RTPROT_KERNEL;
	}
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
