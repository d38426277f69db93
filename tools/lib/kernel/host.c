/* SPDX-License-Identifier: MIT */
/* One dump of the links, one route lookup, and files under /proc/sys. */
#include "kernel/host.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <libmnl/libmnl.h>
#include <linux/if.h>
#include <linux/rtnetlink.h>

#include "common/cli.h"

/* A link's message holds up to 64 KiB of alternative names. */
#define BUFFER_SIZE (128 << 10)
#define DUMP_TRIES  100

/* Send @request, and give each answer to @take. Return: 0 or a negative errno. */
static int ask(const struct nlmsghdr *request, mnl_cb_t take, void *ctx)
{
	struct mnl_socket *socket = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC);
	char *buffer = cli_need(malloc(BUFFER_SIZE));
	int status = socket && mnl_socket_sendto(socket, request, request->nlmsg_len) > 0
			     ? MNL_CB_OK
			     : MNL_CB_ERROR;

	while (status == MNL_CB_OK) {
		const ssize_t size = mnl_socket_recvfrom(socket, buffer, BUFFER_SIZE);

		status =
			size < 0 ? MNL_CB_ERROR : mnl_cb_run(buffer, (size_t)size, 0, 0, take, ctx);
	}

	const int error = status == MNL_CB_ERROR ? -errno : 0;
	if (socket)
		mnl_socket_close(socket);
	free(buffer);
	return error;
}

struct search {
	uint16_t type;
	const struct nlattr *found;
};

static int note_if_wanted(const struct nlattr *attribute, void *ctx)
{
	struct search *search = ctx;

	if (mnl_attr_get_type(attribute) == search->type)
		search->found = attribute;
	return MNL_CB_OK;
}

static const struct nlattr *of_link(const struct nlmsghdr *message, uint16_t type)
{
	struct search search = {type, NULL};

	mnl_attr_parse(message, sizeof(struct ifinfomsg), note_if_wanted, &search);
	return search.found;
}

static const struct nlattr *inside(const struct nlattr *nest, uint16_t type)
{
	struct search search = {type, NULL};

	if (nest)
		mnl_attr_parse_nested(nest, note_if_wanted, &search);
	return search.found;
}

static uint32_t u32_of(const struct nlattr *attribute)
{
	return attribute && mnl_attr_validate(attribute, MNL_TYPE_U32) == 0
		       ? mnl_attr_get_u32(attribute)
		       : 0;
}

static int take_altname(const struct nlattr *attribute, void *ctx)
{
	const size_t size = mnl_attr_get_payload_len(attribute);
	struct kernel_link *link = ctx;

	if (mnl_attr_get_type(attribute) == IFLA_ALT_IFNAME && size <= FIB_NAME_SIZE) {
		link->altnames = cli_grow(link->altnames, link->altname_count, FIB_NAME_SIZE);
		snprintf(link->altnames[link->altname_count++], FIB_NAME_SIZE, "%.*s", (int)size,
			 mnl_attr_get_str(attribute));
	}
	return MNL_CB_OK;
}

static int take_link(const struct nlmsghdr *message, void *ctx)
{
	const struct ifinfomsg *header = mnl_nlmsg_get_payload(message);
	const struct nlattr *info = of_link(message, IFLA_LINKINFO);
	const struct nlattr *kind = inside(info, IFLA_INFO_KIND);
	const struct nlattr *properties = of_link(message, IFLA_PROP_LIST);
	const struct nlattr *mode = of_link(message, IFLA_LINKMODE);
	struct kernel_link link = {
		.ifindex = (uint32_t)header->ifi_index,
		.master = u32_of(of_link(message, IFLA_MASTER)),
		.lower = u32_of(of_link(message, IFLA_LINK)),
		.starts_dormant = mode && mnl_attr_get_u8(mode) == IF_LINK_MODE_DORMANT,
	};
	struct kernel_links *links = ctx;

	if (kind)
		snprintf(link.kind, sizeof(link.kind), "%.*s", mnl_attr_get_payload_len(kind),
			 mnl_attr_get_str(kind));
	if (strcmp(link.kind, "vxlan") == 0)
		link.lower = u32_of(inside(inside(info, IFLA_INFO_DATA), IFLA_VXLAN_LINK));
	if (of_link(message, IFLA_LINK_NETNSID))
		link.lower = 0;
	if (properties)
		mnl_attr_parse_nested(properties, take_altname, &link);
	links->at = cli_grow(links->at, links->count, sizeof(link));
	links->at[links->count++] = link;
	return MNL_CB_OK;
}

void kernel_links_free(struct kernel_links *links)
{
	for (size_t i = 0; i < links->count; i++)
		free(links->at[i].altnames);
	free(links->at);
	*links = (struct kernel_links){0};
}

struct kernel_links kernel_links_read(void)
{
	/* With a filter, the kernel makes room for the largest link. */
	const struct {
		struct nlmsghdr header;
		struct ifinfomsg link;
		struct nlattr filter;
		uint32_t mask;
	} request = {.header = {sizeof(request), RTM_GETLINK, NLM_F_REQUEST | NLM_F_DUMP, 0, 0},
		     .filter = {sizeof(struct nlattr) + sizeof(request.mask), IFLA_EXT_MASK},
		     .mask = RTEXT_FILTER_SKIP_STATS};
	struct kernel_links links = {0};
	int error = -EINTR;

	/* The kernel interrupts a dump during which the links change. */
	for (int tries = 0; error == -EINTR && tries < DUMP_TRIES; tries++) {
		kernel_links_free(&links);
		error = ask(&request.header, take_link, &links);
	}
	if (error)
		cli_die("cannot read the kernel's links: %s",
			error == -EINTR ? "they change too fast" : strerror(-error));
	return links;
}

int kernel_setting(const char *path, int fallback)
{
	char name[128], text[32] = "";

	snprintf(name, sizeof(name), "/proc/sys/%s", path);

	FILE *file = fopen(name, "re");
	if (!file && errno == ENOENT && access("/proc/sys/net/ipv4", F_OK) == 0)
		return fallback;
	if (!file || !fgets(text, sizeof(text), file))
		cli_die("%s: %s", name, strerror(errno));
	fclose(file);
	return (int)strtol(text, NULL, 10);
}

static int take_table(const struct nlmsghdr *message, void *table)
{
	*(uint8_t *)table = ((const struct rtmsg *)mnl_nlmsg_get_payload(message))->rtm_table;
	return MNL_CB_STOP;
}

bool kernel_tables_are_merged(struct in_addr own)
{
	const struct {
		struct nlmsghdr header;
		struct rtmsg route;
		struct nlattr attribute;
		struct in_addr dst;
	} request = {{sizeof(request), RTM_GETROUTE, NLM_F_REQUEST, 0, 0},
		     {.rtm_family = AF_INET, .rtm_dst_len = 32, .rtm_flags = RTM_F_LOOKUP_TABLE},
		     {sizeof(struct nlattr) + sizeof(own), RTA_DST},
		     own};
	uint8_t table = 0;

	/* While they are one, Linux reports the routes of both as main's. */
	return ask(&request.header, take_table, &table) != 0 || table != RT_TABLE_LOCAL;
}
