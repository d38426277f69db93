/* SPDX-License-Identifier: MIT */
/* Decoding routes and their paths. */
#include "netlink/decode/route.h"

#include <string.h>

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
		item->unsupported = UNSUPPORTED_GATEWAY;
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
	if (attrs->at[RTA_ENCAP] || attrs->at[RTA_ENCAP_TYPE])
		path.encap = fib__attribute_encap(attrs, RTA_ENCAP_TYPE, RTA_ENCAP);
	path.realms = attribute_u32(attrs, RTA_FLOW, 0);
	item->has_encap |= path.encap.type != 0;
	if (item->route.path_count < FIB_MAX_PATHS)
		item->paths[item->route.path_count++] = path;
	else
		item->unsupported = UNSUPPORTED_WIDTH;
}

static uint32_t path_flags(uint32_t wire)
{
	return (wire & RTNH_F_ONLINK ? FIB_PATH_ONLINK : 0U) |
	       (wire & RTNH_F_DEAD ? FIB_PATH_DEAD : 0U) |
	       (wire & RTNH_F_LINKDOWN ? FIB_PATH_LINKDOWN : 0U);
}

/* An encapsulation beside the paths is @common to those that have none of their own. */
static bool add_multipath(struct netlink_item *item, const struct nlattr *multipath,
			  struct fib_encap common)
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
					   .flags = path_flags(hop->rtnh_flags),
					   .encap = common});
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
	if (attrs->at[RTA_MULTIPATH]) {
		const struct fib_encap common =
			fib__attribute_encap(attrs, RTA_ENCAP_TYPE, RTA_ENCAP);
		attrs->malformed |= !add_multipath(item, attrs->at[RTA_MULTIPATH], common);
	} else if (ifindex || attrs->at[RTA_GATEWAY] || attrs->at[RTA_VIA] ||
		   attrs->at[RTA_ENCAP]) {
		add_path(item, attrs,
			 (struct fib_path){.ifindex = ifindex,
					   .weight = 1,
					   .flags = path_flags(header->rtm_flags)});
	}
}

static bool carry_metric(struct netlink_item *item, uint16_t type, const void *value, size_t size)
{
	const struct nlattr header = {(uint16_t)(sizeof(header) + size), type};
	const size_t room = (size_t)MNL_ALIGN((int)(sizeof(header) + size));
	char *end = (char *)item->metrics + item->route.metrics_size;
	if (room > sizeof(item->metrics) - item->route.metrics_size)
		return false;
	memset(end, 0, room);
	memcpy(end, &header, sizeof(header));
	memcpy(end + sizeof(header), value, size);
	item->route.metrics = item->metrics;
	item->route.metrics_size += (uint16_t)room;
	return true;
}

/* The MTU and its lock have fields of their own. The other metrics are carried. */
static void decode_metrics(struct netlink_item *item, struct attributes *attrs)
{
	struct attributes metrics;
	fib__attributes_nested(&metrics, attrs, RTA_METRICS);
	const uint32_t locks = attribute_u32(&metrics, RTAX_LOCK, 0);
	const uint32_t other_locks = locks & ~(1U << RTAX_MTU);
	item->route.mtu = attribute_u32(&metrics, RTAX_MTU, 0);
	if (item->route.mtu && locks == other_locks)
		item->route.flags |= FIB_RT_MTU_UNLOCKED;
	if (other_locks)
		carry_metric(item, RTAX_LOCK, &other_locks, sizeof(other_locks));
	for (int type = RTAX_MTU + 1; type < ATTRIBUTE_TYPES; type++) {
		const struct nlattr *metric = metrics.at[type];
		if (metric && !carry_metric(item, (uint16_t)type, mnl_attr_get_payload(metric),
					    mnl_attr_get_payload_len(metric)))
			metrics.malformed = true;
	}
	attrs->malformed = metrics.malformed;
}

static int64_t decode_lifetime(struct attributes *attrs)
{
	struct rta_cacheinfo times = {0};
	fib__attribute_copy(attrs, RTA_CACHEINFO, &times, sizeof(times));
	return fib__ticks_to_ms(times.rta_expires);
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
		decode_metrics(item, &attrs);
	if (attrs.at[RTA_CACHEINFO] && family == AF_INET6)
		item->lifetime_ms = decode_lifetime(&attrs);
	route->table = attribute_u32(&attrs, RTA_TABLE, header->rtm_table);
	route->metric = attribute_u32(&attrs, RTA_PRIORITY, 0);
	route->preference = decode_preference(&attrs);
	route->nexthop_id = attribute_u32(&attrs, RTA_NH_ID, 0);
	/* Paths beside an object only repeat it, and IPv6 puts routes that reject on lo. */
	if (!route->nexthop_id &&
	    (header->rtm_type < RTN_BLACKHOLE || header->rtm_type > RTN_THROW))
		decode_paths(item, header, &attrs);
	if (header->rtm_type > RTN_THROW)
		item->unsupported = UNSUPPORTED_TYPE;
	if (item->unsupported)
		route->type = FIB_TYPE_UNSUPPORTED;
	if (attrs.malformed || prefix_has_host_bits(&route->dst) ||
	    (route->src.len && (family == AF_INET || prefix_has_host_bits(&route->src))))
		return ITEM_MALFORMED;
	return ITEM_ROUTE;
}
