/* SPDX-License-Identifier: MIT */
/*
 * The kernel's table, over rtnetlink and /proc. It is not the main table, whose trie holds the
 * local routes too. Routes point at a veth without carrier, for which IPv6 adds none of its own.
 */
#include "kernel/kernel.h"

#include <errno.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libmnl/libmnl.h>
#include <linux/fib_rules.h>
#include <linux/rtnetlink.h>

#include "support/netns.h"
#include "support/prefix.h"
#include "support/test.h"

#define TABLE	    100
#define TABLE_TITLE "Id 100:"
#define DEVICE	    "out"

static struct mnl_socket *netlink;
static _Alignas(struct nlmsghdr) char buffer[8192];
static unsigned int device;
static struct rt6_stats rt6_at_start;

static struct nlmsghdr *begin(uint16_t type, uint16_t flags)
{
	struct nlmsghdr *message = mnl_nlmsg_put_header(buffer);
	message->nlmsg_type = type;
	message->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags;
	return message;
}

static int exchange(const struct nlmsghdr *message, mnl_cb_t on_reply, void *ctx)
{
	int status = MNL_CB_OK;
	assert_int_equal(mnl_socket_sendto(netlink, message, message->nlmsg_len),
			 message->nlmsg_len);
	while (status == MNL_CB_OK) {
		ssize_t length = mnl_socket_recvfrom(netlink, buffer, sizeof(buffer));
		assert_true(length > 0);
		status = mnl_cb_run(buffer, (size_t)length, 0, 0, on_reply, ctx);
	}
	return status == MNL_CB_STOP ? 0 : -errno;
}

static int add_device(void)
{
	struct nlmsghdr *message = begin(RTM_NEWLINK, NLM_F_CREATE | NLM_F_EXCL);
	struct ifinfomsg *link = mnl_nlmsg_put_extra_header(message, sizeof(*link));
	link->ifi_flags = link->ifi_change = IFF_UP;
	mnl_attr_put_strz(message, IFLA_IFNAME, DEVICE);
	struct nlattr *info = mnl_attr_nest_start(message, IFLA_LINKINFO);
	mnl_attr_put_strz(message, IFLA_INFO_KIND, "veth");
	mnl_attr_nest_end(message, info);
	return exchange(message, NULL, NULL);
}

static int add_rule(uint8_t family)
{
	struct nlmsghdr *message = begin(RTM_NEWRULE, NLM_F_CREATE);
	struct fib_rule_hdr *rule = mnl_nlmsg_put_extra_header(message, sizeof(*rule));
	*rule = (struct fib_rule_hdr){.family = family, .table = TABLE, .action = FR_ACT_TO_TBL};
	return exchange(message, NULL, NULL);
}

void kernel_open(void)
{
	assert_int_equal(netns_enter(), 0);
	netlink = mnl_socket_open(NETLINK_ROUTE);
	assert_non_null(netlink);
	if (add_device() || add_rule(AF_INET) || add_rule(AF_INET6)) {
		kernel_close();
		skip_test("this kernel lacks veth, IPv6 or policy rules");
	}
	device = if_nametoindex(DEVICE);
	rt6_at_start = (struct rt6_stats){0};
	rt6_at_start = kernel_rt6_stats();
}

void kernel_close(void)
{
	mnl_socket_close(netlink);
}

static struct rtmsg *put_prefixes(struct nlmsghdr *message, const struct fib_prefix *dst,
				  const struct fib_prefix *src)
{
	struct rtmsg *route = mnl_nlmsg_put_extra_header(message, sizeof(*route));
	route->rtm_family = dst->family;
	route->rtm_dst_len = dst->len;
	mnl_attr_put(message, RTA_DST, family_width(dst->family) / 8, &dst->addr);
	if (src && src->len) {
		route->rtm_src_len = src->len;
		mnl_attr_put(message, RTA_SRC, sizeof(src->addr.v6), &src->addr);
	}
	return route;
}

int kernel_apply(enum fib_op op, const struct fib_route *r)
{
	struct nlmsghdr *message = op == FIB_OP_ADD ? begin(RTM_NEWROUTE, NLM_F_CREATE | NLM_F_EXCL)
						    : begin(RTM_DELROUTE, 0);
	struct rtmsg *route = put_prefixes(message, &r->dst, &r->src);
	route->rtm_table = TABLE;
	route->rtm_type = RTN_UNICAST;
	route->rtm_protocol = RTPROT_STATIC;
	route->rtm_scope = RT_SCOPE_LINK;
	mnl_attr_put_u32(message, RTA_PRIORITY, r->metric);
	mnl_attr_put_u32(message, RTA_OIF, device);
	return exchange(message, NULL, NULL);
}

static int read_attribute(const struct nlattr *attribute, void *ctx)
{
	struct fib_route *out = ctx;
	uint16_t type = mnl_attr_get_type(attribute);
	if (type == RTA_PRIORITY)
		out->metric = mnl_attr_get_u32(attribute);
	if (type == RTA_DST || type == RTA_SRC)
		memcpy(type == RTA_DST ? &out->dst.addr : &out->src.addr,
		       mnl_attr_get_payload(attribute), mnl_attr_get_payload_len(attribute));
	return MNL_CB_OK;
}

static int read_route(const struct nlmsghdr *message, void *ctx)
{
	const struct rtmsg *route = mnl_nlmsg_get_payload(message);
	*(struct fib_route *)ctx = (struct fib_route){
		.dst = {.addr.v6 = IN6ADDR_ANY_INIT, route->rtm_dst_len, route->rtm_family},
		.src = {.addr.v6 = IN6ADDR_ANY_INIT, route->rtm_src_len, route->rtm_family},
	};
	return mnl_attr_parse(message, sizeof(*route), read_attribute, ctx);
}

bool kernel_match(const struct fib_prefix *dst, const struct fib_prefix *src, struct fib_route *out)
{
	struct nlmsghdr *message = begin(RTM_GETROUTE, 0);
	put_prefixes(message, dst, src)->rtm_flags = RTM_F_FIB_MATCH;
	int error = exchange(message, read_route, out);
	if (error && error != -ENETUNREACH)
		fail_msg("the kernel's lookup of %s: %s", prefix_text(dst).text, strerror(-error));
	return !error;
}

/* The text lasts until the next exchange. */
static char *read_file(const char *path)
{
	FILE *file = fopen(path, "r");
	assert_non_null(file);
	buffer[fread(buffer, 1, sizeof(buffer) - 1, file)] = '\0';
	fclose(file);
	return buffer;
}

/* The number after the next @label, which @text then follows. */
static uint64_t figure(char **text, const char *label)
{
	char *found = strstr(*text, label);
	assert_non_null(found);
	return strtoull(found + strlen(label), text, 10);
}

struct triestat kernel_triestat(void)
{
	struct triestat s = {0};
	char *text = strstr(read_file("/proc/net/fib_triestat"), TABLE_TITLE);
	assert_non_null(text);
	s.average_depth_hundredths = 100 * figure(&text, "Aver depth:");
	s.average_depth_hundredths += figure(&text, ".");
	s.max_depth = figure(&text, "Max depth:");
	s.leaves = figure(&text, "Leaves:");
	s.prefixes = figure(&text, "Prefixes:");
	s.nodes = figure(&text, "Internal nodes:");
	for (uint64_t bits; (bits = figure(&text, "")) > 0;) {
		assert_true(bits <= FIB_MAX_STRIDE);
		s.nodes_of_bits[bits] = figure(&text, ":");
	}
	s.pointers = figure(&text, "Pointers:");
	s.null_pointers = figure(&text, "Null ptrs:");
	s.total_kib = figure(&text, "Total size:");
	return s;
}

struct rt6_stats kernel_rt6_stats(void)
{
	uint64_t fields[4];
	char *text = read_file("/proc/net/rt6_stats");
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		fields[i] = strtoull(text, &text, 16);
	return (struct rt6_stats){fields[0] - rt6_at_start.nodes, fields[3] - rt6_at_start.routes};
}
