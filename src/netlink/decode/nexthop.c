/* SPDX-License-Identifier: MIT */
/* Decoding next-hop objects, groups and buckets. */
#include "netlink/decode/nexthop.h"

#include <linux/nexthop.h>
#include <linux/rtnetlink.h>

#include "base/prefix.h"

/* struct nexthop_grp, whose third field has a name only in the headers of Linux 6.12 and later. */
struct wire_member {
	uint32_t id;
	uint8_t weight, weight_high; /* together, the weight less one */
	uint16_t reserved;
};

static uint32_t seconds_in(struct attributes *attrs, int type)
{
	return (uint32_t)(fib__ticks_to_ms(attribute_u32(attrs, type, 0)) / 1000);
}

static bool decode_resilience(struct fib_nexthop *group, const struct attributes *attrs)
{
	struct attributes settings;
	fib__attributes_nested(&settings, attrs, NHA_RES_GROUP);
	group->bucket_count = attribute_u16(&settings, NHA_RES_GROUP_BUCKETS, 0);
	group->idle_timer = seconds_in(&settings, NHA_RES_GROUP_IDLE_TIMER);
	group->unbalanced_timer = seconds_in(&settings, NHA_RES_GROUP_UNBALANCED_TIMER);
	return group->bucket_count && !settings.malformed;
}

static bool decode_group(struct netlink_item *item, struct attributes *attrs)
{
	const struct nlattr *group = attrs->at[NHA_GROUP];
	const uint16_t type = attribute_u16(attrs, NHA_GROUP_TYPE, NEXTHOP_GRP_TYPE_MPATH);
	const struct wire_member *members = mnl_attr_get_payload(group);
	const size_t size = mnl_attr_get_payload_len(group), count = size / sizeof(*members);
	if (!count || size % sizeof(*members))
		return false;
	if (count > FIB_MAX_PATHS || type > NEXTHOP_GRP_TYPE_RES) {
		item->unsupported = count > FIB_MAX_PATHS ? UNSUPPORTED_WIDTH : UNSUPPORTED_TYPE;
		return true;
	}
	for (size_t i = 0; i < count; i++) {
		if (!members[i].id || members[i].id == item->nexthop.id)
			return false;
		item->members[i].id = members[i].id;
		item->members[i].weight = 256U * members[i].weight_high + members[i].weight + 1;
	}
	item->nexthop.kind = FIB_NEXTHOP_GROUP;
	item->nexthop.members = item->members;
	item->nexthop.member_count = count;
	return type != NEXTHOP_GRP_TYPE_RES || decode_resilience(&item->nexthop, attrs);
}

static bool decode_single(struct netlink_item *item, const struct nhmsg *header,
			  struct attributes *attrs)
{
	struct fib_nexthop *nexthop = &item->nexthop;
	nexthop->family = header->nh_family;
	if (!is_family(nexthop->family))
		return false;
	if (attrs->at[NHA_BLACKHOLE]) {
		nexthop->kind = FIB_NEXTHOP_BLACKHOLE;
		return true;
	}
	nexthop->path.ifindex = attribute_u32(attrs, NHA_OIF, 0);
	nexthop->path.gateway = fib__attribute_address(attrs, NHA_GATEWAY, nexthop->family);
	nexthop->path.flags = header->nh_flags & RTNH_F_ONLINK ? FIB_PATH_ONLINK : 0;
	if (header->nh_scope == RT_SCOPE_HOST && nexthop->path.gateway.family == AF_INET)
		nexthop->path.flags |= FIB_PATH_OWN_GATEWAY;
	nexthop->path.encap = fib__attribute_encap(attrs, NHA_ENCAP_TYPE, NHA_ENCAP);
	item->has_encap = nexthop->path.encap.type != 0;
	return nexthop->path.ifindex != 0;
}

enum item_kind fib__decode_nexthop(struct netlink_item *item, const struct nlmsghdr *message)
{
	struct attributes attrs;
	const struct nhmsg *header = fib__attributes_of(&attrs, message, sizeof(*header));
	if (!header)
		return ITEM_MALFORMED;
	/* These serve a bridge's forwarding database, and no route can name one. */
	if (attrs.at[NHA_FDB])
		return ITEM_IGNORED;
	item->nexthop = (struct fib_nexthop){.id = attribute_u32(&attrs, NHA_ID, 0),
					     .protocol = header->nh_protocol};
	bool is_whole = true;
	if (!item->is_removal)
		is_whole = attrs.at[NHA_GROUP] ? decode_group(item, &attrs)
					       : decode_single(item, header, &attrs);
	if (item->unsupported)
		item->nexthop.kind = FIB_NEXTHOP_UNSUPPORTED;
	return is_whole && item->nexthop.id && !attrs.malformed ? ITEM_NEXTHOP : ITEM_MALFORMED;
}

enum item_kind fib__decode_bucket(struct netlink_item *item, const struct nlmsghdr *message)
{
	struct attributes attrs, inner;
	struct bucket *bucket = &item->bucket;
	if (!fib__attributes_of(&attrs, message, sizeof(struct nhmsg)))
		return ITEM_MALFORMED;
	bucket->group = attribute_u32(&attrs, NHA_ID, 0);
	fib__attributes_nested(&inner, &attrs, NHA_RES_BUCKET);
	bucket->index = attribute_u16(&inner, NHA_RES_BUCKET_INDEX, 0);
	bucket->member = attribute_u32(&inner, NHA_RES_BUCKET_NH_ID, 0);
	const bool is_whole = bucket->group && bucket->member && inner.at[NHA_RES_BUCKET_INDEX];
	return is_whole && !inner.malformed ? ITEM_BUCKET : ITEM_MALFORMED;
}
