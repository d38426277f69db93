/* SPDX-License-Identifier: MIT */
/* Following the kernel's links, their settings and their addresses. */
#include "netlink/kernel/follow_link.h"

#include <linux/netconf.h>
#include <linux/rtnetlink.h>

#include "netlink/kernel/follow_nexthop.h"
#include "netlink/kernel/follow_rule.h"
#include "netlink/kernel/lifetimes.h"

/* The flags that notifications keep up to date. The others are settings. */
#define STATE_FLAGS (FIB_LINK_UP | FIB_LINK_CARRIER | FIB_LINK_DORMANT)

struct known_link {
	struct fib_link link;
	struct fib_link_config config;
};

static bool find_link(const struct follower *follower, uint32_t ifindex, struct known_link *known)
{
	const struct fib_router *router = follower->target->router;
	known->link = (struct fib_link){.ifindex = ifindex};
	return ifindex && fib_router_get_link(router, &known->link) == 0 &&
	       fib_router_get_link_config(router, ifindex, &known->config) == 0;
}

static uint32_t with_common_flags(const struct follower *follower, uint32_t flags)
{
	return (flags | follower->common_flags | follower->sysctls.set) &
	       ~follower->sysctls.cleared;
}

/* A recheck runs ahead of the notifications that wait, so it leaves the link's state to them. */
static int recheck_link(struct follower *follower, struct known_link *known)
{
	const struct netlink_item *item = &follower->target->item;
	const uint32_t changed = (known->link.flags ^ item->link.flags) & ~(uint32_t)STATE_FLAGS;
	const bool has_new_mtu6 = known->config.mtu6 != item->config.mtu6;
	if (known->link.mtu != item->link.mtu ||
	    (!changed && !has_new_mtu6 && known->config.group == item->config.group))
		return 0;
	follower->target->stats.corrections++;
	follower->wants_dump |= has_new_mtu6 && follower->has_ipv6_mtus;
	/* These decided which routes and addresses were to go, and the router did not know them. */
	follower->wants_dump |= (changed & item->link.flags & FIB_LINK_KEEP_ADDRESSES6) ||
				((changed & item->link.flags & FIB_LINK_NO_IPV6) &&
				 (known->link.flags & FIB_LINK_UP));
	known->link.flags ^= changed;
	known->config.mtu6 = item->config.mtu6;
	known->config.group = item->config.group;
	return fib_router_configure_link(follower->target->router, &known->link, &known->config);
}

/* What Linux does without a message when a link changes from @old to the one at hand. */
static void expect_side_effects(struct follower *follower, const struct known_link *old)
{
	struct netlink_item *item = &follower->target->item;
	if (item->is_removal || strcmp(old->link.name, item->link.name) != 0)
		fib__detach_rules(follower, old->link.ifindex);
	if (item->is_removal || old->config.vrf != item->config.vrf ||
	    (old->link.flags & ~item->link.flags & (FIB_LINK_UP | FIB_LINK_CARRIER)))
		fib__want_buckets(follower, 0);
	/* The message is sent before IPv6 takes the new MTU. */
	if (!item->is_removal && old->link.mtu != item->link.mtu) {
		item->config.mtu6 = 0;
		follower->wants_dump |= follower->has_ipv6_mtus;
	}
}

static bool is_vrf(const struct follower *follower, uint32_t ifindex)
{
	struct known_link known;
	return find_link(follower, ifindex, &known) && known.config.vrf_table;
}

int fib__follow_link(struct follower *follower, enum origin origin)
{
	struct fib_router *router = follower->target->router;
	struct netlink_item *item = &follower->target->item;
	struct known_link old;
	const bool is_known = find_link(follower, item->link.ifindex, &old);
	item->link.flags = with_common_flags(follower, item->link.flags);
	follower->has_links_without_ipv6 |= (item->link.flags & FIB_LINK_NO_IPV6) != 0;
	if (origin == FROM_RECHECK)
		return is_known ? recheck_link(follower, &old) : 0;
	if (origin == FROM_NOTIFICATION)
		follower->links_changed = fib__now_ms();
	if (is_known && origin == FROM_NOTIFICATION)
		expect_side_effects(follower, &old);
	if (item->is_removal)
		return unless_absent(fib_router_remove_link(router, item->link.ifindex));
	if (origin == FROM_DUMP && item->config.vrf && !is_vrf(follower, item->config.vrf)) {
		follower->has_waiting_members = true;
		return 0;
	}
	/* No link changes its table, so this is another that has the same index. */
	if (is_known && old.config.vrf_table != item->config.vrf_table) {
		fib_router_remove_link(router, item->link.ifindex);
		follower->has_waiting_members = true;
	}
	return fib_router_configure_link(router, &item->link, &item->config);
}

int fib__follow_setting(struct follower *follower, enum origin origin)
{
	struct fib_router *router = follower->target->router;
	const struct setting *setting = &follower->target->item.setting;
	/*
	 * IPv6 announces each link that "all" or "default" changes. IPv4 changes links silently
	 * with "default", and keeps "all" apart, heeding either.
	 */
	if (setting->ifindex < 0 && setting->mask != FIB_LINK_IGNORE_LINKDOWN6) {
		if (origin == FROM_NOTIFICATION)
			follower->wanted_stages |= LINK_STAGES;
		if (setting->ifindex == NETCONFA_IFINDEX_ALL)
			follower->common_flags =
				(follower->common_flags & ~setting->mask) | setting->flags;
	}
	/* A new link's settings come before it, and again within it. */
	struct fib_link link = {.ifindex = (uint32_t)setting->ifindex};
	if (setting->ifindex < 0 || fib_router_get_link(router, &link))
		return 0;
	link.flags = with_common_flags(follower, (link.flags & ~setting->mask) | setting->flags);
	return fib_router_set_link(router, &link);
}

void fib__enable_ipv6(struct follower *follower, uint32_t ifindex)
{
	struct fib_router *router = follower->target->router;
	struct fib_link link = {.ifindex = ifindex};
	if (!follower->has_links_without_ipv6 || !ifindex || fib_router_get_link(router, &link) ||
	    !(link.flags & FIB_LINK_NO_IPV6))
		return;
	link.flags &= ~(uint32_t)FIB_LINK_NO_IPV6;
	if (fib_router_set_link(router, &link))
		follower->wants_dump = true;
}

int fib__follow_address(struct follower *follower)
{
	struct fib_router *router = follower->target->router;
	const struct netlink_item *item = &follower->target->item;
	if (item->is_removal) {
		follower->wants_dump |= follower->has_sources;
		return unless_absent(fib_router_remove_address(router, &item->address));
	}
	if (item->address.local.family == AF_INET6)
		fib__enable_ipv6(follower, item->address.ifindex);
	/* Its connected route gets the lifetime too, without a message if it was there already. */
	if (item->lifetime_ms)
		fib__lifetimes_watch(&follower->lifetimes, RTPROT_KERNEL, item->lifetime_ms);
	const int error = fib_router_add_address(router, &item->address);
	return error == -EEXIST ? 0 : error;
}
