/* SPDX-License-Identifier: MIT */
/* Following the kernel's links, addresses, next-hop objects and rules. */
#include "netlink/kernel/follower.h"

#include <string.h>

#include <linux/netconf.h>
#include <linux/rtnetlink.h>

/* What is to be removed may have gone already, with its link or in a dump. */
static int unless_absent(int error)
{
	return error == -ENODEV || error == -ENOENT || error == -EADDRNOTAVAIL ? 0 : error;
}

static int follow_link(struct follower *follower, struct netlink_item *item)
{
	struct fib_router *router = follower->target->router;
	if (item->is_removal)
		return unless_absent(fib_router_remove_link(router, item->link.ifindex));
	item->link.flags |= follower->common_flags;
	return fib_router_set_link(router, &item->link);
}

static int follow_setting(struct follower *follower, const struct setting *setting,
			  enum origin origin)
{
	struct fib_router *router = follower->target->router;
	/*
	 * IPv6 announces each link that "all" or "default" changes. IPv4 changes links silently
	 * with "default", and keeps "all" apart, heeding either.
	 */
	if (setting->ifindex < 0 && setting->mask == FIB_LINK_IGNORE_LINKDOWN4) {
		follower->wants_dump |= origin == FROM_NOTIFICATION;
		if (setting->ifindex == NETCONFA_IFINDEX_ALL)
			follower->common_flags = setting->flags;
	}
	/* A new link's settings come before it, and again within it. */
	struct fib_link link = {.ifindex = (uint32_t)setting->ifindex};
	if (setting->ifindex < 0 || fib_router_get_link(router, &link))
		return 0;
	link.flags = (link.flags & ~setting->mask) | setting->flags | follower->common_flags;
	return fib_router_set_link(router, &link);
}

static int follow_address(struct fib_router *router, const struct netlink_item *item)
{
	if (item->is_removal)
		return unless_absent(fib_router_remove_address(router, &item->address));
	const int error = fib_router_add_address(router, &item->address);
	return error == -EEXIST ? 0 : error;
}

static int follow_nexthop(struct fib_router *router, const struct netlink_item *item)
{
	if (item->is_removal)
		return unless_absent(fib_router_remove_nexthop(router, item->nexthop.id));
	return fib_router_replace_nexthop(router, &item->nexthop);
}

static int follow_policy(struct follower *follower, const struct netlink_item *item)
{
	struct fib_router *router = follower->target->router;
	if (item->is_removal && follower->has_ambiguous_rules) {
		follower->wants_dump = true;
		return 0;
	}
	if (item->is_removal)
		return unless_absent(fib_router_remove_policy(router, &item->policy));
	const int error = fib_router_add_policy(router, &item->policy);
	follower->has_ambiguous_rules |= error == -EEXIST;
	return error == -EEXIST ? 0 : error;
}

static bool is_wanted(const struct follower *follower, const struct netlink_item *item,
		      enum origin origin)
{
	switch (item->kind) {
	case ITEM_IGNORED:
		return false;
	case ITEM_ROUTE:
		return !follower->leaves_routes_to_fpm ||
		       (item->route.protocol == RTPROT_KERNEL && !item->route.nexthop_id);
	case ITEM_NEXTHOP:
		return !follower->leaves_routes_to_fpm &&
		       (origin == FROM_NOTIFICATION ||
			(origin == FROM_GROUPS_DUMP) == (item->nexthop.kind == FIB_NEXTHOP_GROUP));
	default:
		return true;
	}
}

/* After an object changes, Linux "replaces" each of its routes in the name of the same request. */
static bool may_be_echo(const struct follower *follower, const struct nlmsghdr *message)
{
	return follower->target->item.route.nexthop_id && (message->nlmsg_flags & NLM_F_REPLACE) &&
	       message->nlmsg_pid == follower->last_nexthop.nlmsg_pid &&
	       message->nlmsg_seq == follower->last_nexthop.nlmsg_seq;
}

static int follow_item(struct follower *follower, const struct nlmsghdr *message,
		       enum origin origin)
{
	struct target *target = follower->target;
	struct netlink_item *item = &target->item;
	switch (item->kind) {
	case ITEM_LINK:
		return follow_link(follower, item);
	case ITEM_SETTING:
		return follow_setting(follower, &item->setting, origin);
	case ITEM_ADDRESS:
		follower->wants_dump |= item->is_removal && follower->has_sources;
		return follow_address(target->router, item);
	case ITEM_NEXTHOP:
		follower->last_nexthop = *message;
		return follow_nexthop(target->router, item);
	case ITEM_POLICY:
		return follow_policy(follower, item);
	default:
		if (origin == FROM_NOTIFICATION)
			fib__follow_route(follower, message->nlmsg_flags,
					  may_be_echo(follower, message));
		else
			fib__follow_dumped_route(follower);
		return 0;
	}
}

void fib__follow(struct follower *follower, const struct nlmsghdr *message, enum origin origin)
{
	struct target *target = follower->target;
	target->stats.messages++;
	if (fib__decode(&target->item, message) == ITEM_MALFORMED) {
		fib__report(target, FIB_MIRROR_MALFORMED, -EBADMSG,
			    "dropped a kernel message of type %u", message->nlmsg_type);
		follower->wants_dump |= origin == FROM_NOTIFICATION;
		return;
	}
	if (!is_wanted(follower, &target->item, origin))
		return;
	fib__report_if_unsupported(target);
	const int error = follow_item(follower, message, origin);
	if (error)
		fib__refusal_add(&follower->refusal, follower->target, error, NULL);
}

unsigned int fib__follower_mark(struct follower *follower)
{
	const unsigned int of_fpm = FIB_KIND_NEXTHOPS | FIB_KIND_ROUTES;
	const unsigned int kinds = FIB_KIND_ALL & ~(follower->leaves_routes_to_fpm ? of_fpm : 0);
	fib_router_mark_stale(follower->target->router, kinds);
	memset(&follower->ambiguous, 0, sizeof(follower->ambiguous));
	memset(&follower->with_peers, 0, sizeof(follower->with_peers));
	follower->has_ambiguous_rules = follower->has_sources = false;
	return kinds;
}
