/* SPDX-License-Identifier: MIT */
/* The namespace, its link and its routes, through rtnetlink. */
#include "contenders/kernel_net.h"

#include <errno.h>
#include <fcntl.h>
#include <libmnl/libmnl.h>
#include <linux/fib_rules.h>
#include <linux/if.h>
#include <linux/rtnetlink.h>
#include <sched.h>
#include <unistd.h>

struct message {
	_Alignas(struct nlmsghdr) char bytes[1024];
};

static struct nlmsghdr *start_request(struct message *message, uint16_t type, uint16_t flags)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(message->bytes);

	request->nlmsg_type = type;
	request->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags;
	return request;
}

static int send_request(struct kernel_net *net, const struct nlmsghdr *request)
{
	struct message reply;

	if (mnl_socket_sendto(net->socket, request, request->nlmsg_len) < 0)
		return -errno;

	ssize_t size = mnl_socket_recvfrom(net->socket, reply.bytes, sizeof(reply.bytes));

	return size < 0 || mnl_cb_run(reply.bytes, (size_t)size, 0, 0, NULL, NULL) < 0 ? -errno : 0;
}

/* The link is one end of a veth pair. The other stays down, so no packet goes anywhere. */
static int request_link(struct kernel_net *net, uint16_t type, uint16_t flags)
{
	struct message message = {{0}};
	struct nlmsghdr *request = start_request(&message, type, flags);
	struct ifinfomsg *link = mnl_nlmsg_put_extra_header(request, sizeof(*link));
	struct nlattr *info = mnl_attr_nest_start(request, IFLA_LINKINFO);

	link->ifi_index = FORWARDING_LINK;
	link->ifi_flags = link->ifi_change = IFF_UP;
	mnl_attr_put_strz(request, IFLA_INFO_KIND, "veth");
	mnl_attr_nest_end(request, info);
	mnl_attr_put_strz(request, IFLA_IFNAME, "fib0");
	return send_request(net, request);
}

/* A new namespace may inherit any of these from the first one. */
static int write_settings(void)
{
	static const char *const settings[][2] = {
		{"/proc/sys/net/ipv4/conf/fib0/forwarding", "1"},
		{"/proc/sys/net/ipv4/conf/lo/forwarding", "0"},
		{"/proc/sys/net/ipv4/conf/fib0/ignore_routes_with_linkdown", "0"},
		{"/proc/sys/net/ipv6/conf/fib0/forwarding", "1"},
		{"/proc/sys/net/ipv6/conf/lo/forwarding", "0"},
		{"/proc/sys/net/ipv6/conf/fib0/ignore_routes_with_linkdown", "0"},
	};

	for (size_t i = 0; i < sizeof(settings) / sizeof(*settings); i++) {
		int file = open(settings[i][0], O_WRONLY | O_CLOEXEC);
		int error = file < 0 || write(file, settings[i][1], 1) < 0 ? -errno : 0;

		if (file >= 0)
			close(file);
		if (error)
			return error;
	}
	return 0;
}

/* IPv4 checks a gateway in the local table, which exists only once it has had a route. */
static int request_local_route(struct kernel_net *net, uint16_t type, uint16_t flags)
{
	struct message message = {{0}};
	struct nlmsghdr *request = start_request(&message, type, flags);
	struct rtmsg *route = mnl_nlmsg_put_extra_header(request, sizeof(*route));

	route->rtm_family = AF_INET;
	route->rtm_table = RT_TABLE_LOCAL;
	route->rtm_type = RTN_BLACKHOLE;
	return send_request(net, request);
}

static int furnish(struct kernel_net *net)
{
	net->socket = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC);
	if (!net->socket)
		return -errno;

	int error = request_link(net, RTM_NEWLINK, NLM_F_CREATE | NLM_F_EXCL);

	if (!error)
		error = request_local_route(net, RTM_NEWROUTE, NLM_F_CREATE);
	if (!error)
		error = request_local_route(net, RTM_DELROUTE, 0);
	return error ? error : write_settings();
}

int kernel_net_open(struct kernel_net *net)
{
	*net = (struct kernel_net){.home = open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC)};
	if (net->home < 0)
		return -errno;
	if (unshare(CLONE_NEWNET)) {
		int error = -errno;

		close(net->home);
		return error;
	}

	int error = furnish(net);

	if (error)
		kernel_net_close(net);
	return error;
}

void kernel_net_close(struct kernel_net *net)
{
	/* The routes go with the link, now, and not in the background of the next measurement. */
	if (net->socket) {
		request_link(net, RTM_DELLINK, 0);
		mnl_socket_close(net->socket);
	}
	/* Going back may be refused inside a user namespace. Nothing here needs the network. */
	setns(net->home, CLONE_NEWNET);
	close(net->home);
}

static void put_gateway(struct nlmsghdr *request, int family, uint32_t nexthop)
{
	struct in6_addr link_local = {.s6_addr = {0xfe, 0x80}};

	link_local.s6_addr32[3] = htonl(FIRST_GATEWAY + nexthop);
	if (family == AF_INET)
		mnl_attr_put_u32(request, RTA_GATEWAY, link_local.s6_addr32[3]);
	else
		mnl_attr_put(request, RTA_GATEWAY, sizeof(link_local), &link_local);
	mnl_attr_put_u32(request, RTA_OIF, FORWARDING_LINK);
}

int kernel_net_change(struct kernel_net *net, uint32_t table, const struct fib_change *change)
{
	static const uint16_t flags[] = {
		[FIB_OP_ADD] = NLM_F_CREATE | NLM_F_EXCL,
		[FIB_OP_REPLACE] = NLM_F_CREATE | NLM_F_REPLACE,
		[FIB_OP_REMOVE] = 0,
	};
	const struct fib_prefix *dst = &change->route.dst;
	bool adds = change->op != FIB_OP_REMOVE;
	struct message message = {{0}};
	struct nlmsghdr *request =
		start_request(&message, adds ? RTM_NEWROUTE : RTM_DELROUTE, flags[change->op]);

	*(struct rtmsg *)mnl_nlmsg_put_extra_header(request, sizeof(struct rtmsg)) = (struct rtmsg){
		.rtm_family = dst->family,
		.rtm_dst_len = dst->len,
		.rtm_protocol = RTPROT_STATIC,
		.rtm_type = RTN_UNICAST,
		.rtm_flags = dst->family == AF_INET ? RTNH_F_ONLINK : 0,
	};
	mnl_attr_put_u32(request, RTA_TABLE, table);
	mnl_attr_put(request, RTA_DST, dst->family == AF_INET ? 4 : 16, &dst->addr);
	if (adds)
		put_gateway(request, dst->family, change->route.nexthop);
	return send_request(net, request);
}

int kernel_net_rule(struct kernel_net *net, const struct fib_policy *rule, bool adds)
{
	struct message message = {{0}};
	struct nlmsghdr *request =
		start_request(&message, adds ? RTM_NEWRULE : RTM_DELRULE, adds ? NLM_F_CREATE : 0);
	struct fib_rule_hdr *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	*header = (struct fib_rule_hdr){
		.family = rule->family,
		.src_len = rule->from.len,
		.action = FR_ACT_TO_TBL,
		.flags = rule->flags & FIB_POLICY_INVERT ? FIB_RULE_INVERT : 0,
	};
	mnl_attr_put_u32(request, FRA_PRIORITY, rule->priority);
	mnl_attr_put_u32(request, FRA_TABLE, rule->table);
	if (rule->from.len)
		mnl_attr_put(request, FRA_SRC, rule->family == AF_INET ? 4 : 16, &rule->from.addr);
	if (rule->mark)
		mnl_attr_put_u32(request, FRA_FWMARK, rule->mark);
	if (rule->flags & FIB_POLICY_SUPPRESS)
		mnl_attr_put_u32(request, FRA_SUPPRESS_PREFIXLEN, rule->suppress_length);
	return send_request(net, request);
}
