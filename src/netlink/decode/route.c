/* SPDX-License-Identifier: MIT */
/* Decoding routes and their paths. */
#include "netlink/decode/route.h"

#include <linux/rtnetlink.h>

#include "base/prefix.h"

/* The values of RTA_PREF (RFC 4191, section 2.1). */
enum { WIRE_PREF_HIGH = 1, WIRE_PREF_LOW = 3 };

/* RTA_VIA is a gateway that names its own family. */
static void decode_via(struct netlink_item *item, struct attributes *attrs, struct fib_path *path)
{
	const struct rtvia *via = mnl_attr_get_payload(attrs->at[RTA_VIA]);
	const size_t size = mnl_attr_get_payload_len(attrs->at[RTA_VIA]);
	if (size >= sizeof(*via) && !is_family(via->rtvia_family))
		item->unsupported = "a gateway that is not an IP address";
	else if (size >= sizeof(*via) && size == sizeof(*via) + address_size(via->rtvia_family))
		path->gateway = address_from((uint8_t)via->rtvia_family, via->rtvia_addr);
	else
		attrs->malformed = true;
}

/* @path has what the attributes of a path do not say. */
static void add_path(struct netlink_item *item, struct attributes *attrs, struct fib_path path)
{
	path.gateway = fib__attribute_address(attrs, RTA_GATEWAY, item->route.dst.family);
	if (attrs->at[RTA_VIA])
		decode_via(item, attrs, &path);
	if (attrs->at[RTA_ENCAP])
		item->unsupported = "an encapsulation";
	if (item->route.path_count < FIB_MAX_PATHS)
		item->paths[item->route.path_count++] = path;
	else
		item->unsupported = "too many paths";
}

static uint32_t path_flags(uint32_t wire)
{
	return (wire & RTNH_F_ONLINK ? FIB_PATH_ONLINK : 0U) |
	       (wire & RTNH_F_DEAD ? FIB_PATH_DEAD : 0U);
}

static bool add_multipath(struct netlink_item *item, const struct nlattr *multipath)
{
	const char *bytes = mnl_attr_get_payload(multipath);
	const size_t size = mnl_attr_get_payload_len(multipath);
	for (size_t at = 0; at < size;) {
		const struct rtnexthop *hop = (const void *)(bytes + at);
		struct attributes attrs;
		if (size - at < sizeof(*hop) || hop->rtnh_len < sizeof(*hop) ||
		    hop->rtnh_len > size - at)
			return false;
		fib__attributes_in(&attrs, hop + 1, hop->rtnh_len - sizeof(*hop));
		add_path(item, &attrs,
			 (struct fib_path){.ifindex = (uint32_t)hop->rtnh_ifindex,
					   .weight = hop->rtnh_hops + 1U,
					   .flags = path_flags(hop->rtnh_flags)});
		if (attrs.malformed)
			return false;
		at += (size_t)MNL_ALIGN(hop->rtnh_len);
	}
	return size > 0;
}

static void decode_paths(struct netlink_item *item, const struct rtmsg *header,
			 struct attributes *attrs)
{
	const uint32_t ifindex = attribute_u32(attrs, RTA_OIF, 0);
	item->route.paths = item->paths;
	if (attrs->at[RTA_MULTIPATH])
		attrs->malformed |= !add_multipath(item, attrs->at[RTA_MULTIPATH]);
	else if (ifindex || attrs->at[RTA_GATEWAY] || attrs->at[RTA_VIA])
		add_path(item, attrs,
			 (struct fib_path){.ifindex = ifindex,
					   .weight = 1,
					   .flags = path_flags(header->rtm_flags)});
	if (attrs->at[RTA_ENCAP])
		item->unsupported = "an encapsulation";
}

static uint32_t decode_mtu(struct attributes *attrs)
{
	struct attributes metrics;
	fib__attributes_nested(&metrics, attrs, RTA_METRICS);
	const uint32_t mtu = attribute_u32(&metrics, RTAX_MTU, 0);
	attrs->malformed = metrics.malformed;
	return mtu;
}

static enum fib_preference decode_preference(struct attributes *attrs)
{
	const uint8_t wire = attribute_u8(attrs, RTA_PREF, 0);
	if (wire == WIRE_PREF_HIGH)
		return FIB_PREF_HIGH;
	return wire == WIRE_PREF_LOW ? FIB_PREF_LOW : FIB_PREF_MEDIUM;
}

enum item_kind fib__decode_route(struct netlink_item *item, const struct nlmsghdr *message)
{
	struct attributes attrs;
	const struct rtmsg *header = fib__attributes_of(&attrs, message, sizeof(*header));
	if (!header)
		return ITEM_MALFORMED;
	const uint8_t family = header->rtm_family;
	if (!is_family(family) || (header->rtm_flags & RTM_F_CLONED))
		return ITEM_IGNORED;
	struct fib_rt *route = &item->route;
	*route = (struct fib_rt){.flags = FIB_RT_SCOPED,
				 .type = (enum fib_type)header->rtm_type,
				 .tos = header->rtm_tos,
				 .scope = header->rtm_scope,
				 .protocol = header->rtm_protocol};
	route->dst = fib__attribute_prefix(&attrs, RTA_DST, family, header->rtm_dst_len);
	if (header->rtm_src_len)
		route->src = fib__attribute_prefix(&attrs, RTA_SRC, family, header->rtm_src_len);
	if (attrs.at[RTA_PREFSRC])
		route->source = fib__attribute_address(&attrs, RTA_PREFSRC, family);
	if (attrs.at[RTA_METRICS])
		route->mtu = decode_mtu(&attrs);
	route->table = attribute_u32(&attrs, RTA_TABLE, header->rtm_table);
	route->metric = attribute_u32(&attrs, RTA_PRIORITY, 0);
	route->preference = decode_preference(&attrs);
	route->nexthop_id = attribute_u32(&attrs, RTA_NH_ID, 0);
	/* Paths beside an object only repeat it, and IPv6 puts routes that reject on lo. */
	if (!route->nexthop_id &&
	    (header->rtm_type < RTN_BLACKHOLE || header->rtm_type > RTN_THROW))
		decode_paths(item, header, &attrs);
	if (header->rtm_type > RTN_THROW)
		item->unsupported = "an unknown type";
	if (item->unsupported)
		route->type = FIB_TYPE_UNSUPPORTED;
	if (attrs.malformed || prefix_has_host_bits(&route->dst) ||
	    (route->src.len && (family == AF_INET || prefix_has_host_bits(&route->src))))
		return ITEM_MALFORMED;
	return ITEM_ROUTE;
}
