/* SPDX-License-Identifier: MIT */
/* Which of the kernel's messages are wanted, and where each goes. */
#include "netlink/kernel/follower.h"

#include <linux/rtnetlink.h>

#include "netlink/kernel/follow_link.h"
#include "netlink/kernel/follow_nexthop.h"
#include "netlink/kernel/follow_route.h"
#include "netlink/kernel/follow_rule.h"

/*
 * zebra sends no route that delivers to the host. Those that were added by hand count as the
 * kernel's own, so that they are marked and swept with those.
 */
static bool is_left_to_fpm(struct fib_rt *route, enum origin origin)
{
	const bool is_own = route->type >= FIB_TYPE_LOCAL && route->type <= FIB_TYPE_ANYCAST;
	const bool is_kernels = route->protocol == RTPROT_KERNEL;
	if (route->nexthop_id || (!is_own && !is_kernels) ||
	    (is_kernels && origin == FROM_SECOND_DUMP))
		return true;
	route->protocol = RTPROT_KERNEL;
	return false;
}

static bool is_wanted(const struct follower *follower, struct netlink_item *item,
		      enum origin origin)
{
	switch (item->kind) {
	case ITEM_IGNORED:
		return false;
	case ITEM_LINK:
		return origin != FROM_SECOND_DUMP || item->config.vrf;
	case ITEM_ROUTE:
		return !follower->leaves_routes_to_fpm || !is_left_to_fpm(&item->route, origin);
	case ITEM_NEXTHOP:
		return !follower->leaves_routes_to_fpm &&
		       (origin == FROM_NOTIFICATION ||
			(origin == FROM_SECOND_DUMP) == (item->nexthop.kind == FIB_NEXTHOP_GROUP));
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

static void follow_route(struct follower *follower, const struct nlmsghdr *message,
			 enum origin origin)
{
	const struct netlink_item *item = &follower->target->item;
	if (origin == FROM_RECHECK) {
		fib__recheck_route(follower);
	} else if (origin != FROM_NOTIFICATION) {
		fib__follow_dumped_route(follower);
	} else {
		const bool adds_ipv6 = item->route.dst.family == AF_INET6 && !item->is_removal;
		for (size_t i = 0; adds_ipv6 && i < item->route.path_count; i++)
			if (!(item->paths[i].flags & FIB_PATH_DEAD))
				fib__enable_ipv6(follower, item->paths[i].ifindex);
		fib__follow_route(follower, message->nlmsg_flags, may_be_echo(follower, message));
	}
}

static int follow_item(struct follower *follower, const struct nlmsghdr *message,
		       enum origin origin)
{
	switch (follower->target->item.kind) {
	case ITEM_LINK:
		return fib__follow_link(follower, origin);
	case ITEM_SETTING:
		return fib__follow_setting(follower, origin);
	case ITEM_ADDRESS:
		return fib__follow_address(follower);
	case ITEM_NEXTHOP:
		follower->last_nexthop = *message;
		return fib__follow_nexthop(follower, origin);
	case ITEM_BUCKET:
		fib__follow_bucket(follower, origin);
		return 0;
	case ITEM_POLICY:
		return fib__follow_rule(follower);
	default:
		follow_route(follower, message, origin);
		return 0;
	}
}

void fib__follow(struct follower *follower, const struct nlmsghdr *message, enum origin origin)
{
	struct target *target = follower->target;
	target->stats.messages += origin != FROM_RECHECK;
	if (fib__decode(&target->item, message) == ITEM_MALFORMED) {
		fib__report(target, FIB_MIRROR_MALFORMED, -EBADMSG,
			    "dropped a kernel message of type %u", message->nlmsg_type);
		follower->wants_dump |= origin == FROM_NOTIFICATION;
		return;
	}
	if (!is_wanted(follower, &target->item, origin))
		return;
	if (target->item.kind == ITEM_POLICY)
		fib__resolve_rule(follower, origin);
	if (origin != FROM_RECHECK)
		fib__report_if_unsupported(target);
	const int error = follow_item(follower, message, origin);
	if (error)
		fib__refusal_add(&follower->refusal, follower->target, error, NULL);
}

void fib__follower_flush(struct follower *follower)
{
	fib__flush_buckets(follower);
	fib__flush_routes(follower);
}

unsigned int fib__follower_mark(struct follower *follower)
{
	const unsigned int of_fpm = FIB_KIND_NEXTHOPS | FIB_KIND_ROUTES;
	const unsigned int kinds = FIB_KIND_ALL & ~(follower->leaves_routes_to_fpm ? of_fpm : 0);
	fib_router_mark_stale(follower->target->router, kinds);
	prefix_set_clear(&follower->ambiguous);
	prefix_set_clear(&follower->with_peers);
	follower->has_ambiguous_rules = follower->bindings.is_incomplete = false;
	follower->has_sources = follower->has_ipv6_mtus = follower->has_resilient_groups = false;
	return kinds;
}
