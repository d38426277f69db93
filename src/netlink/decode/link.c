/* SPDX-License-Identifier: MIT */
/* Decoding interfaces: their state, their sysctls and their addresses. */
#include "netlink/decode/link.h"

#include <linux/if.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/netconf.h>
#include <linux/rtnetlink.h>

#include "base/prefix.h"

/* Whether entry @index is set in an attribute that is an array of sysctls. */
static bool is_enabled(const struct nlattr *sysctls, size_t index)
{
	if (!sysctls || mnl_attr_get_payload_len(sysctls) / sizeof(uint32_t) <= index)
		return false;
	return ((const uint32_t *)mnl_attr_get_payload(sysctls))[index] != 0;
}

static uint32_t sysctl_flags(struct attributes *attrs)
{
	struct attributes families, ipv4, ipv6;
	uint32_t flags = 0;
	fib__attributes_nested(&families, attrs, IFLA_AF_SPEC);
	fib__attributes_nested(&ipv4, &families, AF_INET);
	fib__attributes_nested(&ipv6, &families, AF_INET6);
	attrs->malformed = ipv4.malformed || ipv6.malformed;
	/* The IPv4 names count from 1. */
	if (is_enabled(ipv4.at[IFLA_INET_CONF], IPV4_DEVCONF_IGNORE_ROUTES_WITH_LINKDOWN - 1))
		flags |= FIB_LINK_IGNORE_LINKDOWN4;
	if (is_enabled(ipv6.at[IFLA_INET6_CONF], DEVCONF_IGNORE_ROUTES_WITH_LINKDOWN))
		flags |= FIB_LINK_IGNORE_LINKDOWN6;
	return flags;
}

enum item_kind fib__decode_link(struct netlink_item *item, const struct nlmsghdr *message)
{
	struct attributes attrs;
	const struct ifinfomsg *header = fib__attributes_of(&attrs, message, sizeof(*header));
	if (!header)
		return ITEM_MALFORMED;
	/* A bridge uses the same types for its ports, and "deletes" one that merely leaves it. */
	if (header->ifi_family != AF_UNSPEC)
		return ITEM_IGNORED;
	struct fib_link *link = &item->link;
	*link = (struct fib_link){.ifindex = (uint32_t)header->ifi_index,
				  .flags = sysctl_flags(&attrs)};
	link->mtu = attribute_u32(&attrs, IFLA_MTU, 0);
	fib__attribute_text(&attrs, IFLA_IFNAME, link->name, sizeof(link->name));
	if (header->ifi_flags & IFF_UP)
		link->flags |= FIB_LINK_UP;
	if (header->ifi_flags & (IFF_RUNNING | IFF_LOWER_UP))
		link->flags |= FIB_LINK_CARRIER;
	/* Wireless events come as links that have a name and little else. */
	if (attrs.at[IFLA_WIRELESS] && !attrs.at[IFLA_MTU])
		return ITEM_IGNORED;
	return attrs.malformed || header->ifi_index <= 0 || !link->name[0] ? ITEM_MALFORMED
									   : ITEM_LINK;
}

enum item_kind fib__decode_setting(struct netlink_item *item, const struct nlmsghdr *message)
{
	struct attributes attrs;
	const struct netconfmsg *header = fib__attributes_of(&attrs, message, sizeof(*header));
	if (!header)
		return ITEM_MALFORMED;
	if (!is_family(header->ncm_family) || !attrs.at[NETCONFA_IGNORE_ROUTES_WITH_LINKDOWN])
		return ITEM_IGNORED;
	struct setting *setting = &item->setting;
	setting->ifindex = (int32_t)attribute_u32(&attrs, NETCONFA_IFINDEX, 0);
	setting->mask = header->ncm_family == AF_INET ? FIB_LINK_IGNORE_LINKDOWN4
						      : FIB_LINK_IGNORE_LINKDOWN6;
	setting->flags =
		attribute_u32(&attrs, NETCONFA_IGNORE_ROUTES_WITH_LINKDOWN, 0) ? setting->mask : 0;
	return attrs.malformed || !setting->ifindex ? ITEM_MALFORMED : ITEM_SETTING;
}

enum item_kind fib__decode_address(struct netlink_item *item, const struct nlmsghdr *message)
{
	struct attributes attrs;
	const struct ifaddrmsg *header = fib__attributes_of(&attrs, message, sizeof(*header));
	if (!header)
		return ITEM_MALFORMED;
	const uint8_t family = header->ifa_family;
	if (!is_family(family))
		return ITEM_IGNORED;
	struct fib_ifaddr *address = &item->address;
	*address = (struct fib_ifaddr){.ifindex = header->ifa_index, .scope = header->ifa_scope};
	/* IFA_ADDRESS is the far end if there is an IFA_LOCAL, and else the address itself. */
	address->peer = fib__attribute_address(&attrs, IFA_ADDRESS, family);
	address->local = attrs.at[IFA_LOCAL] ? fib__attribute_address(&attrs, IFA_LOCAL, family)
					     : address->peer;
	address->local.len = header->ifa_prefixlen;
	address->metric = attribute_u32(&attrs, IFA_RT_PRIORITY, 0);
	fib__attribute_copy(&attrs, IFA_BROADCAST, &address->broadcast, sizeof(address->broadcast));
	if (attribute_u32(&attrs, IFA_FLAGS, 0) & IFA_F_NOPREFIXROUTE)
		address->flags |= FIB_IFADDR_NO_PREFIX_ROUTE;
	if (family == AF_INET && (header->ifa_flags & IFA_F_SECONDARY))
		address->flags |= FIB_IFADDR_SECONDARY;
	return attrs.malformed || !prefix_fits(&address->local, family) ? ITEM_MALFORMED
									: ITEM_ADDRESS;
}
