/* SPDX-License-Identifier: MIT */
/*
 * Following the kernel's rules. Linux binds a rule to a link when the rule is added, by any name
 * that the link has then, and shows only the name that was given. The router knows one name for a
 * link, so its rule gets that one. The binding outlasts an alternative name, and is remembered.
 */
#include "netlink/kernel/follow_rule.h"

#include <linux/rtnetlink.h>

#include "netlink/decode/policy.h"

static struct binding *find_binding(struct bindings *bindings, const char *name)
{
	for (size_t i = 0; i < bindings->count; i++)
		if (strcmp(bindings->at[i].name, name) == 0)
			return &bindings->at[i];
	return NULL;
}

static uint32_t bind_name(struct follower *follower, const char name[FIB_NAME_SIZE], bool is_new)
{
	struct bindings *bindings = &follower->bindings;
	struct binding *binding = find_binding(bindings, name);
	if (binding && !is_new &&
	    fib_router_get_link(follower->target->router,
				&(struct fib_link){.ifindex = binding->ifindex}) == 0)
		return binding->ifindex;
	const uint32_t ifindex = follower->find_link(follower->find_link_ctx, name);
	if (!ifindex)
		return 0;
	if (!binding && bindings->count == MAX_BINDINGS) {
		bindings->is_incomplete = true;
		return ifindex;
	}
	if (!binding)
		binding = &bindings->at[bindings->count++];
	memcpy(binding->name, name, sizeof(binding->name));
	binding->ifindex = ifindex;
	return ifindex;
}

static void resolve_name(struct follower *follower, char name[FIB_NAME_SIZE], bool is_new)
{
	struct target *target = follower->target;
	struct fib_link link = {0};
	memcpy(link.name, name, sizeof(link.name));
	if (fib_router_get_link(target->router, &link) == 0)
		return;
	link.ifindex = bind_name(follower, name, is_new);
	if (!link.ifindex) {
		target->item.unsupported = UNSUPPORTED_LOST_NAME;
		memset(name, 0, FIB_NAME_SIZE);
	} else if (fib_router_get_link(target->router, &link) == 0) {
		memcpy(name, link.name, FIB_NAME_SIZE);
	}
}

void fib__resolve_rule(struct follower *follower, enum origin origin)
{
	struct netlink_item *item = &follower->target->item;
	const bool is_new = origin == FROM_NOTIFICATION && !item->is_removal;
	/* An unsupported rule under "not" has lost its selectors. */
	if (item->has_iif && item->policy.iif[0])
		resolve_name(follower, item->policy.iif, is_new);
	if (item->has_oif && item->policy.oif[0])
		resolve_name(follower, item->policy.oif, is_new);
	if (item->unsupported != UNSUPPORTED_LOST_NAME)
		return;
	fib__make_policy_unsupported(&item->policy);
	follower->bindings.is_incomplete = true;
}

void fib__detach_rules(struct follower *follower, uint32_t ifindex)
{
	struct bindings *bindings = &follower->bindings;
	follower->wants_dump |= bindings->is_incomplete;
	for (size_t i = bindings->count; i-- > 0;) {
		if (bindings->at[i].ifindex != ifindex)
			continue;
		bindings->at[i] = bindings->at[--bindings->count];
		follower->wants_dump = true;
	}
}

int fib__follow_rule(struct follower *follower)
{
	const struct netlink_item *item = &follower->target->item;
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

void fib__follow_default_rules(struct follower *follower, uint8_t family)
{
	static const struct {
		uint32_t priority, table;
	} defaults[] = {{0, FIB_RT_LOCAL}, {32766, FIB_RT_MAIN}, {32767, FIB_RT_DEFAULT}};
	struct netlink_item *item = &follower->target->item;
	item->kind = ITEM_POLICY;
	/* IPv6 has no table "default". */
	for (size_t i = 0; i < ARRAY_SIZE(defaults) - (family == AF_INET6); i++) {
		item->policy = (struct fib_policy){.family = family,
						   .protocol = RTPROT_KERNEL,
						   .flags = FIB_POLICY_PRIORITY,
						   .priority = defaults[i].priority,
						   .action = FIB_ACTION_LOOKUP,
						   .table = defaults[i].table};
		const int error = fib_router_add_policy(follower->target->router, &item->policy);
		if (error && error != -EEXIST)
			fib__refusal_add(&follower->refusal, follower->target, error, NULL);
	}
}
