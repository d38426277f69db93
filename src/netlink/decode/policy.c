/* SPDX-License-Identifier: MIT */
/*
 * Decoding rules. An attribute that is not known here may be a selector, so its rule is kept with
 * the selectors that are known, which match no fewer flows, and fails those flows.
 */
#include "netlink/decode/policy.h"

#include <linux/fib_rules.h>

#include "base/prefix.h"

/* Attributes that the headers have only from Linux 6.12 to 6.15. */
enum {
	RULE_DSCP = 25,
	RULE_FLOW_LABEL = 26,
	RULE_SPORT_MASK = 28,
	RULE_DPORT_MASK = 29,
	RULE_DSCP_MASK = 30
};

#define DSCP_BITS  0x3f
#define DSCP_SHIFT 2
#define BIT(type)  (UINT32_C(1) << (type))
#define KNOWN_ATTRIBUTES                                                                           \
	(BIT(FRA_DST) | BIT(FRA_SRC) | BIT(FRA_IIFNAME) | BIT(FRA_GOTO) | BIT(FRA_PRIORITY) |      \
	 BIT(FRA_FWMARK) | BIT(FRA_FLOW) | BIT(FRA_SUPPRESS_IFGROUP) |                             \
	 BIT(FRA_SUPPRESS_PREFIXLEN) | BIT(FRA_TABLE) | BIT(FRA_FWMASK) | BIT(FRA_OIFNAME) |       \
	 BIT(FRA_PAD) | BIT(FRA_L3MDEV) | BIT(FRA_UID_RANGE) | BIT(FRA_PROTOCOL) |                 \
	 BIT(FRA_IP_PROTO) | BIT(FRA_SPORT_RANGE) | BIT(FRA_DPORT_RANGE) | BIT(RULE_DSCP) |        \
	 BIT(RULE_SPORT_MASK) | BIT(RULE_DPORT_MASK) | BIT(RULE_DSCP_MASK))

static struct fib_range decode_ports(struct netlink_item *item, struct attributes *attrs,
				     int range_type, int mask_type)
{
	struct fib_rule_port_range range = {0};
	if (attribute_u16(attrs, mask_type, UINT16_MAX) == UINT16_MAX)
		fib__attribute_copy(attrs, range_type, &range, sizeof(range));
	else
		item->unsupported = UNSUPPORTED_PORT_MASK;
	return (struct fib_range){range.start, range.end};
}

static void decode_selectors(struct netlink_item *item, const struct fib_rule_hdr *header,
			     struct attributes *attrs)
{
	struct fib_policy *policy = &item->policy;
	struct fib_rule_uid_range uids;
	if (header->src_len)
		policy->from =
			fib__attribute_prefix(attrs, FRA_SRC, header->family, header->src_len);
	if (header->dst_len)
		policy->to = fib__attribute_prefix(attrs, FRA_DST, header->family, header->dst_len);
	fib__attribute_text(attrs, FRA_IIFNAME, policy->iif, sizeof(policy->iif));
	fib__attribute_text(attrs, FRA_OIFNAME, policy->oif, sizeof(policy->oif));
	item->has_iif = policy->iif[0] && !(header->flags & FIB_RULE_IIF_DETACHED);
	item->has_oif = policy->oif[0] && !(header->flags & FIB_RULE_OIF_DETACHED);
	policy->mark_mask =
		attribute_u32(attrs, FRA_FWMASK, attrs->at[FRA_FWMARK] ? UINT32_MAX : 0);
	policy->mark = policy->mark_mask ? attribute_u32(attrs, FRA_FWMARK, 0) : 0;
	policy->tos = header->tos;
	if (attrs->at[RULE_DSCP]) {
		const uint8_t mask = attribute_u8(attrs, RULE_DSCP_MASK, DSCP_BITS);
		policy->tos = (uint8_t)((attribute_u8(attrs, RULE_DSCP, 0) & mask) << DSCP_SHIFT);
		policy->tos_mask = (uint8_t)(mask << DSCP_SHIFT);
	}
	policy->ip_protocol = attribute_u8(attrs, FRA_IP_PROTO, 0);
	policy->sports = decode_ports(item, attrs, FRA_SPORT_RANGE, RULE_SPORT_MASK);
	policy->dports = decode_ports(item, attrs, FRA_DPORT_RANGE, RULE_DPORT_MASK);
	if (fib__attribute_copy(attrs, FRA_UID_RANGE, &uids, sizeof(uids))) {
		policy->uids = (struct fib_range){uids.start, uids.end};
		policy->flags |= FIB_POLICY_UIDS;
	}
	if (attribute_u8(attrs, FRA_L3MDEV, 0))
		policy->flags |= FIB_POLICY_L3MDEV;
	if (header->flags & FIB_RULE_INVERT)
		policy->flags |= FIB_POLICY_INVERT;
}

static void decode_action(struct netlink_item *item, const struct fib_rule_hdr *header,
			  struct attributes *attrs)
{
	struct fib_policy *policy = &item->policy;
	const uint32_t suppress = attribute_u32(attrs, FRA_SUPPRESS_PREFIXLEN, UINT32_MAX);
	const uint32_t group = attribute_u32(attrs, FRA_SUPPRESS_IFGROUP, UINT32_MAX);
	policy->realms = attribute_u32(attrs, FRA_FLOW, 0);
	policy->action = (enum fib_action)header->action;
	switch (header->action) {
	case FR_ACT_TO_TBL:
		policy->table = attribute_u32(attrs, FRA_TABLE, header->table);
		if (suppress <= INT32_MAX) {
			policy->suppress_length = suppress;
			policy->flags |= FIB_POLICY_SUPPRESS;
		}
		if (group != UINT32_MAX) {
			policy->suppress_group = group;
			policy->flags |= FIB_POLICY_SUPPRESS_GROUP;
		}
		break;
	case FR_ACT_GOTO:
		policy->target = attribute_u32(attrs, FRA_GOTO, 0);
		break;
	case FR_ACT_NOP:
	case FR_ACT_BLACKHOLE:
	case FR_ACT_UNREACHABLE:
	case FR_ACT_PROHIBIT:
		break;
	default:
		item->unsupported = UNSUPPORTED_ACTION;
	}
}

static enum unsupported unknown_selector(const struct attributes *attrs)
{
	if (attrs->at[RULE_FLOW_LABEL])
		return UNSUPPORTED_FLOW_LABEL;
	if (attrs->at[FRA_TUN_ID])
		return UNSUPPORTED_TUNNEL_ID;
	bool has_unknown = attrs->has_later_type;
	for (int type = 0; type < ATTRIBUTE_TYPES; type++)
		has_unknown |= attrs->at[type] && !(KNOWN_ATTRIBUTES & BIT(type));
	return has_unknown ? UNSUPPORTED_SELECTOR : SUPPORTED;
}

void fib__make_policy_unsupported(struct fib_policy *policy)
{
	/* Under "not", leaving a selector out would match fewer flows. */
	if (policy->flags & FIB_POLICY_INVERT)
		*policy = (struct fib_policy){.family = policy->family,
					      .protocol = policy->protocol,
					      .flags = FIB_POLICY_PRIORITY,
					      .priority = policy->priority};
	policy->action = FIB_ACTION_UNSUPPORTED;
	policy->table = policy->target = policy->suppress_length = policy->suppress_group = 0;
	policy->flags &= ~(uint32_t)(FIB_POLICY_SUPPRESS | FIB_POLICY_SUPPRESS_GROUP);
}

enum item_kind fib__decode_policy(struct netlink_item *item, const struct nlmsghdr *message)
{
	struct attributes attrs;
	const struct fib_rule_hdr *header = fib__attributes_of(&attrs, message, sizeof(*header));
	if (!header)
		return ITEM_MALFORMED;
	if (!is_family(header->family))
		return ITEM_IGNORED;
	item->policy = (struct fib_policy){.family = header->family, .flags = FIB_POLICY_PRIORITY};
	item->policy.priority = attribute_u32(&attrs, FRA_PRIORITY, 0);
	item->policy.protocol = attribute_u8(&attrs, FRA_PROTOCOL, 0);
	item->unsupported = unknown_selector(&attrs);
	decode_selectors(item, header, &attrs);
	decode_action(item, header, &attrs);
	attrs.malformed |= (item->policy.flags & FIB_POLICY_L3MDEV) && item->policy.table;
	if (item->unsupported)
		fib__make_policy_unsupported(&item->policy);
	return attrs.malformed ? ITEM_MALFORMED : ITEM_POLICY;
}
