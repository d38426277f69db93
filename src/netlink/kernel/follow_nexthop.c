/* SPDX-License-Identifier: MIT */
/*
 * Following the kernel's next-hop objects. When a resilient group changes, Linux keeps busy buckets
 * where they are, and does not say which those were. So the router moves only the buckets that have
 * lost their member, and the rest follow once they have been dumped. Later moves are announced.
 */
#include "netlink/kernel/follow_nexthop.h"

void fib__want_buckets(struct follower *follower, uint32_t group)
{
	if (!follower->has_resilient_groups)
		return;
	const bool wants_others = (follower->wanted_stages & STAGE_BIT(STAGE_BUCKETS)) &&
				  follower->wanted_group != group;
	follower->wanted_group = wants_others ? 0 : group;
	follower->wanted_stages |= STAGE_BIT(STAGE_BUCKETS);
}

void fib__flush_buckets(struct follower *follower)
{
	struct dumped_buckets *buckets = &follower->buckets;
	if (!buckets->count)
		return;
	const int error = fib_router_set_buckets(follower->target->router, buckets->group,
						 buckets->first, buckets->members, buckets->count);
	/* Otherwise the group has changed since, and its notification brings on another dump. */
	follower->wants_dump |= is_shortage(error);
	buckets->count = 0;
}

void fib__follow_bucket(struct follower *follower, enum origin origin)
{
	struct dumped_buckets *buckets = &follower->buckets;
	const struct bucket *bucket = &follower->target->item.bucket;
	if (bucket->group != buckets->group || bucket->index != buckets->first + buckets->count ||
	    buckets->count == FIB_MAX_BUCKETS)
		fib__flush_buckets(follower);
	if (!buckets->count) {
		buckets->group = bucket->group;
		buckets->first = bucket->index;
	}
	buckets->members[buckets->count++] = bucket->member;
	if (origin == FROM_NOTIFICATION)
		fib__flush_buckets(follower);
}

static bool has_member(const struct fib_nexthop *group, uint32_t id)
{
	for (size_t i = 0; i < group->member_count; i++)
		if (group->members[i].id == id)
			return true;
	return false;
}

/* Give the group at hand the buckets of @old, but for those whose member has left. */
static int inherit_buckets(void *ctx, const struct fib_nexthop *old)
{
	struct follower *follower = ctx;
	struct fib_nexthop *group = &follower->target->item.nexthop;
	uint32_t *owners = follower->buckets.members;
	if (old->bucket_count != group->bucket_count)
		return 0;
	for (size_t i = 0; i < old->bucket_count; i++) {
		if (i && old->buckets[i] == old->buckets[i - 1])
			owners[i] = owners[i - 1];
		else
			owners[i] = has_member(group, old->buckets[i]) ? old->buckets[i] : 0;
	}
	group->buckets = owners;
	return 0;
}

int fib__follow_nexthop(struct follower *follower, enum origin origin)
{
	struct fib_router *router = follower->target->router;
	const struct netlink_item *item = &follower->target->item;
	if (item->is_removal)
		return unless_absent(fib_router_remove_nexthop(router, item->nexthop.id));
	if (!item->nexthop.bucket_count)
		return fib_router_replace_nexthop(router, &item->nexthop);
	follower->has_resilient_groups = true;
	if (origin == FROM_NOTIFICATION)
		fib__want_buckets(follower, item->nexthop.id);
	fib__flush_buckets(follower);
	const int error =
		fib_router_each_nexthop(router, item->nexthop.id, inherit_buckets, follower);
	return error ? error : fib_router_replace_nexthop(router, &item->nexthop);
}
