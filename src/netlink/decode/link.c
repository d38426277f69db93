/* SPDX-License-Identifier: MIT */
/* Decoding interfaces: their state, their sysctls and their addresses. */
#include "netlink/decode/link.h"

#include <linux/if.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/netconf.h>
#include <linux/rtnetlink.h>

#include "base/prefix.h"

/* Entry @index of an attribute that is an array of sysctls, or 0 if the kernel has no such one. */
static uint32_t sysctl_at(const struct nlattr *sysctls, size_t index)
{
	if (!sysctls || mnl_attr_get_payload_len(sysctls) / sizeof(uint32_t) <= index)
		return 0;
	return ((const uint32_t *)mnl_attr_get_payload(sysctls))[index];
}

static uint32_t rp_filter_flags(uint32_t mode)
{
	if (mode == 0)
		return 0;
	return mode == 1 ? FIB_LINK_RPF_STRICT : FIB_LINK_RPF_LOOSE;
}

/* The IPv4 names count from 1. */
static uint32_t ipv4_flags(const struct nlattr *sysctls)
{
	uint32_t flags = rp_filter_flags(sysctl_at(sysctls, IPV4_DEVCONF_RP_FILTER - 1));
	if (sysctl_at(sysctls, IPV4_DEVCONF_IGNORE_ROUTES_WITH_LINKDOWN - 1))
		flags |= FIB_LINK_IGNORE_LINKDOWN4;
	if (sysctl_at(sysctls, IPV4_DEVCONF_ACCEPT_LOCAL - 1))
		flags |= FIB_LINK_ACCEPT_LOCAL;
	if (sysctl_at(sysctls, IPV4_DEVCONF_SRC_VMARK - 1))
		flags |= FIB_LINK_SRC_VALID_MARK;
	return flags;
}

static void decode_sysctls(struct netlink_item *item, struct attributes *attrs)
{
	struct attributes families, ipv4, ipv6;
	struct fib_link *link = &item->link;
	fib__attributes_nested(&families, attrs, IFLA_AF_SPEC);
	fib__attributes_nested(&ipv4, &families, AF_INET);
	fib__attributes_nested(&ipv6, &families, AF_INET6);
	attrs->malformed = ipv4.malformed || ipv6.malformed;
	link->flags |= ipv4_flags(ipv4.at[IFLA_INET_CONF]);
	const struct nlattr *sysctls = ipv6.at[IFLA_INET6_CONF];
	if (sysctl_at(sysctls, DEVCONF_IGNORE_ROUTES_WITH_LINKDOWN))
		link->flags |= FIB_LINK_IGNORE_LINKDOWN6;
	if ((int32_t)sysctl_at(sysctls, DEVCONF_KEEP_ADDR_ON_DOWN) > 0)
		link->flags |= FIB_LINK_KEEP_ADDRESSES6;
	if (sysctl_at(sysctls, DEVCONF_DISABLE_IPV6) || (link->mtu && link->mtu < IPV6_MIN_MTU))
		link->flags |= FIB_LINK_NO_IPV6;
	const uint32_t mtu6 = sysctl_at(sysctls, DEVCONF_MTU6);
	if (mtu6 >= IPV6_MIN_MTU && mtu6 < link->mtu)
		item->config.mtu6 = mtu6;
}

/* The ports of bridges and bonds have a master too. */
static void decode_vrf(struct fib_link_config *config, struct attributes *attrs)
{
	struct attributes info, data;
	fib__attributes_nested(&info, attrs, IFLA_LINKINFO);
	if (fib__attribute_is(&info, IFLA_INFO_KIND, "vrf")) {
		fib__attributes_nested(&data, &info, IFLA_INFO_DATA);
		config->vrf_table = attribute_u32(&data, IFLA_VRF_TABLE, 0);
		info.malformed = data.malformed || !config->vrf_table;
	}
	if (fib__attribute_is(&info, IFLA_INFO_SLAVE_KIND, "vrf")) {
		config->vrf = attribute_u32(attrs, IFLA_MASTER, 0);
		info.malformed |= !config->vrf || config->vrf_table;
	}
	attrs->malformed |= info.malformed;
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
	*link = (struct fib_link){.ifindex = (uint32_t)header->ifi_index};
	item->config = (struct fib_link_config){.group = attribute_u32(&attrs, IFLA_GROUP, 0)};
	link->mtu = attribute_u32(&attrs, IFLA_MTU, 0);
	fib__attribute_text(&attrs, IFLA_IFNAME, link->name, sizeof(link->name));
	decode_sysctls(item, &attrs);
	decode_vrf(&item->config, &attrs);
	if (header->ifi_flags & IFF_UP)
		link->flags |= FIB_LINK_UP;
	if (header->ifi_flags & (IFF_RUNNING | IFF_LOWER_UP))
		link->flags |= FIB_LINK_CARRIER;
	if ((header->ifi_flags & (IFF_RUNNING | IFF_LOWER_UP)) == IFF_LOWER_UP)
		link->flags |= FIB_LINK_DORMANT;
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
	if (!is_family(header->ncm_family))
		return ITEM_IGNORED;
	struct setting *setting = &item->setting;
	*setting = (struct setting){.ifindex = (int32_t)attribute_u32(&attrs, NETCONFA_IFINDEX, 0)};
	if (attrs.at[NETCONFA_IGNORE_ROUTES_WITH_LINKDOWN]) {
		setting->mask = header->ncm_family == AF_INET ? FIB_LINK_IGNORE_LINKDOWN4
							      : FIB_LINK_IGNORE_LINKDOWN6;
		if (attribute_u32(&attrs, NETCONFA_IGNORE_ROUTES_WITH_LINKDOWN, 0))
			setting->flags = setting->mask;
	}
	if (attrs.at[NETCONFA_RP_FILTER] && header->ncm_family == AF_INET) {
		setting->mask |= FIB_LINK_RPF_STRICT | FIB_LINK_RPF_LOOSE;
		setting->flags |= rp_filter_flags(attribute_u32(&attrs, NETCONFA_RP_FILTER, 0));
	}
	if (!setting->mask && !attrs.malformed)
		return ITEM_IGNORED;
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
	const uint32_t flags = attribute_u32(&attrs, IFA_FLAGS, header->ifa_flags);
	if (flags & IFA_F_NOPREFIXROUTE)
		address->flags |= FIB_IFADDR_NO_PREFIX_ROUTE;
	if (family == AF_INET6 && (flags & IFA_F_TENTATIVE) && !(flags & IFA_F_OPTIMISTIC))
		address->flags |= FIB_IFADDR_TENTATIVE;
	address->user = flags;
	if (family == AF_INET6 && (flags & IFA_F_DEPRECATED))
		address->flags |= FIB_IFADDR_DEPRECATED;
	if (family == AF_INET && (header->ifa_flags & IFA_F_SECONDARY))
		address->flags |= FIB_IFADDR_SECONDARY;
	struct ifa_cacheinfo times;
	if (family == AF_INET6 &&
	    fib__attribute_copy(&attrs, IFA_CACHEINFO, &times, sizeof(times)) &&
	    times.ifa_valid != UINT32_MAX)
		item->lifetime_ms = times.ifa_valid * INT64_C(1000);
	return attrs.malformed || !prefix_fits(&address->local, family) ? ITEM_MALFORMED
									: ITEM_ADDRESS;
}
