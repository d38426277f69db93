/* SPDX-License-Identifier: MIT */
/* Which decoder a message goes to. */
#include "netlink/decode/decode.h"

#include <linux/rtnetlink.h>

#include "netlink/decode/link.h"
#include "netlink/decode/nexthop.h"
#include "netlink/decode/policy.h"
#include "netlink/decode/route.h"

static enum item_kind decode_body(struct netlink_item *item, const struct nlmsghdr *message)
{
	switch (message->nlmsg_type) {
	case RTM_NEWLINK:
	case RTM_DELLINK:
		return fib__decode_link(item, message);
	case RTM_NEWNETCONF:
		return fib__decode_setting(item, message);
	case RTM_NEWADDR:
	case RTM_DELADDR:
		return fib__decode_address(item, message);
	case RTM_NEWNEXTHOP:
	case RTM_DELNEXTHOP:
		return fib__decode_nexthop(item, message);
	case RTM_NEWNEXTHOPBUCKET:
		return fib__decode_bucket(item, message);
	case RTM_NEWROUTE:
	case RTM_DELROUTE:
		return fib__decode_route(item, message);
	case RTM_NEWRULE:
	case RTM_DELRULE:
		return fib__decode_policy(item, message);
	default:
		return ITEM_IGNORED;
	}
}

enum item_kind fib__decode(struct netlink_item *item, const struct nlmsghdr *message)
{
	/* Types come in fours: new, delete, get and set. */
	item->is_removal = message->nlmsg_type % 4 == RTM_DELLINK % 4;
	item->unsupported = SUPPORTED;
	item->lifetime_ms = 0;
	item->has_encap = false;
	item->kind = decode_body(item, message);
	return item->kind;
}
