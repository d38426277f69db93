/* SPDX-License-Identifier: MIT */
/* From a struct fib_policy to a struct rule. */
#include "router/rule/policy.h"

#include "base/options.h"
#include "router/registry/names.h"
#include "router/registry/tables.h"
#include "router/rule/classifier.h"

#define POLICY_FLAGS                                                                               \
	(FIB_POLICY_PRIORITY | FIB_POLICY_INVERT | FIB_POLICY_UIDS | FIB_POLICY_SUPPRESS |         \
	 FIB_POLICY_L3MDEV | FIB_POLICY_SUPPRESS_GROUP | POLICY_STATE)

static bool is_action(enum fib_action action)
{
	return (unsigned int)action <= FIB_ACTION_NOP || action == FIB_ACTION_UNSUPPORTED ||
	       (action >= FIB_ACTION_BLACKHOLE && action <= FIB_ACTION_PROHIBIT);
}

static bool is_port_range(struct fib_range range)
{
	return range.first <= range.last && range.last <= UINT16_MAX;
}

/* Host bits stay, as Linux shows them and tells rules apart by them. */
static bool normalise_prefix(struct fib_prefix *prefix, uint8_t family)
{
	const uint8_t len = prefix->len;
	if (len && !prefix_fits(prefix, family))
		return false;
	*prefix = address_from(len ? family : 0, &prefix->addr);
	prefix->len = len;
	return true;
}

static bool normalise_name(char name[FIB_NAME_SIZE])
{
	const size_t length = strnlen(name, FIB_NAME_SIZE);
	memset(name + length, 0, FIB_NAME_SIZE - length);
	return length < FIB_NAME_SIZE;
}

int fib__policy_normalise(struct fib_policy *policy)
{
	if (!is_family(policy->family) || (policy->flags & ~(uint32_t)POLICY_FLAGS) ||
	    !is_action(policy->action) || !normalise_prefix(&policy->from, policy->family) ||
	    !normalise_prefix(&policy->to, policy->family) || !normalise_name(policy->iif) ||
	    !normalise_name(policy->oif) || !is_port_range(policy->sports) ||
	    !is_port_range(policy->dports) || !RESERVED_IS_ZERO(policy) ||
	    ((policy->flags & FIB_POLICY_L3MDEV) && policy->table))
		return -EINVAL;
	if (policy->mark && !policy->mark_mask)
		policy->mark_mask = UINT32_MAX;
	if (policy->tos && !policy->tos_mask)
		policy->tos_mask = policy->family == AF_INET ? 0x1c : 0xfc;
	if (!(policy->flags & FIB_POLICY_UIDS))
		policy->uids = (struct fib_range){0};
	if (!(policy->flags & FIB_POLICY_SUPPRESS))
		policy->suppress_length = 0;
	if (!(policy->flags & FIB_POLICY_SUPPRESS_GROUP))
		policy->suppress_group = 0;
	if (policy->action != FIB_ACTION_GOTO)
		policy->target = 0;
	return (policy->tos & ~policy->tos_mask) || policy->uids.first > policy->uids.last ? -EINVAL
											   : 0;
}

static bool range_agrees(struct fib_range have, struct fib_range wanted, bool exactly)
{
	return (have.first == wanted.first && have.last == wanted.last) ||
	       (!wanted.last && !exactly);
}

static bool selectors_agree(const struct fib_policy *rule, const struct fib_policy *wanted,
			    bool exactly)
{
	return (prefix_equal(&rule->from, &wanted->from) || (!wanted->from.len && !exactly)) &&
	       (prefix_equal(&rule->to, &wanted->to) || (!wanted->to.len && !exactly)) &&
	       (strcmp(rule->iif, wanted->iif) == 0 || (!wanted->iif[0] && !exactly)) &&
	       (strcmp(rule->oif, wanted->oif) == 0 || (!wanted->oif[0] && !exactly)) &&
	       number_agrees(rule->mark, wanted->mark, exactly) &&
	       number_agrees(rule->mark_mask, wanted->mark_mask, exactly) &&
	       number_agrees(rule->tos, wanted->tos, exactly) &&
	       number_agrees(rule->tos_mask, wanted->tos_mask, exactly) &&
	       number_agrees(rule->ip_protocol, wanted->ip_protocol, exactly) &&
	       range_agrees(rule->sports, wanted->sports, exactly) &&
	       range_agrees(rule->dports, wanted->dports, exactly) &&
	       range_agrees(rule->uids, wanted->uids, wanted->flags & FIB_POLICY_UIDS);
}

bool fib__policy_agrees(const struct fib_policy *rule, const struct fib_policy *wanted,
			bool exactly)
{
	if ((wanted->flags & FIB_POLICY_PRIORITY) && rule->priority != wanted->priority)
		return false;
	const uint32_t unlike =
		exactly ? rule->flags ^ wanted->flags : wanted->flags & ~rule->flags;
	if (unlike & ~(uint32_t)POLICY_STATE)
		return false;
	return number_agrees(rule->action, wanted->action, exactly) &&
	       number_agrees(rule->table, wanted->table, exactly) &&
	       number_agrees(rule->target, wanted->target, exactly) &&
	       number_agrees(rule->protocol, wanted->protocol, exactly) &&
	       number_agrees(rule->suppress_length, wanted->suppress_length,
			     wanted->flags & FIB_POLICY_SUPPRESS) &&
	       number_agrees(rule->suppress_group, wanted->suppress_group,
			     wanted->flags & FIB_POLICY_SUPPRESS_GROUP) &&
	       number_agrees(rule->realms, wanted->realms, exactly) &&
	       selectors_agree(rule, wanted, exactly);
}

static void select_prefix(const struct fib_prefix *prefix, union fib_address *value,
			  union fib_address *mask)
{
	value->v6 = prefix_around(prefix, prefix->len).addr.v6;
	memset(mask, 0xff, sizeof(*mask));
	mask->v6 = mask_address(mask->v6, prefix->len);
}

static void compile_selectors(struct rule *rule)
{
	const struct fib_policy *policy = &rule->policy;
	const struct fib_range any = {0, UINT32_MAX};
	struct fib_flow *value = &rule->value.flow, *mask = &rule->mask.flow;
	select_prefix(&policy->from, &value->src, &mask->src);
	select_prefix(&policy->to, &value->dst, &mask->dst);
	value->mark = policy->mark & policy->mark_mask;
	mask->mark = policy->mark_mask;
	value->tos = policy->tos;
	mask->tos = policy->tos_mask;
	value->ip_protocol = policy->ip_protocol;
	mask->ip_protocol = policy->ip_protocol ? UINT8_MAX : 0;
	value->flags = mask->flags = policy->flags & FIB_POLICY_L3MDEV ? FIB_FLOW_VRF : 0;
	value->iif = rule->iif ? rule->iif->id : 0;
	mask->iif = rule->iif ? UINT32_MAX : 0;
	value->oif = rule->oif ? rule->oif->id : 0;
	mask->oif = rule->oif ? UINT32_MAX : 0;
	rule->sports = policy->sports.last ? policy->sports : any;
	rule->dports = policy->dports.last ? policy->dports : any;
	rule->uids = policy->flags & FIB_POLICY_UIDS ? policy->uids : any;
	rule->tested = fib__tested_bytes(rule);
	rule->is_exact = !(policy->flags & (FIB_POLICY_INVERT | FIB_POLICY_UIDS | POLICY_STATE)) &&
			 policy->sports.first == policy->sports.last &&
			 policy->dports.first == policy->dports.last;
}

static int get_name(struct fib_router *router, const char *text, struct link_name **name)
{
	if (!text[0])
		return 0;
	const int error = fib__name_get(router, text, name);
	if (!error)
		PUBLISH((*name)->rule_refs, (*name)->rule_refs + 1);
	return error;
}

static void put_name(struct fib_router *router, struct link_name *name)
{
	if (name)
		PUBLISH(name->rule_refs, name->rule_refs - 1);
	fib__name_put(router, name);
}

void fib__rule_release(struct fib_router *router, struct rule *rule)
{
	fib__table_put(router, rule->table);
	put_name(router, rule->iif);
	put_name(router, rule->oif);
	router->unsupported_count -= rule->policy.action == FIB_ACTION_UNSUPPORTED;
}

void fib__rule_discard(struct fib_router *router, struct rule *rule)
{
	fib__rule_release(router, rule);
	free_object(router, rule, sizeof(*rule));
}

int fib__rule_new(struct fib_router *router, const struct fib_policy *policy, struct rule **out)
{
	struct rule *rule = new_object(router, sizeof(*rule));
	if (!rule)
		return -ENOMEM;
	memset(rule, 0, sizeof(*rule));
	rule->policy = *policy;
	int error = 0;
	router->unsupported_count += policy->action == FIB_ACTION_UNSUPPORTED;
	if (policy->action == FIB_ACTION_LOOKUP && policy->table)
		error = fib__table_get(router, policy->family, policy->table, &rule->table);
	if (!error)
		error = get_name(router, policy->iif, &rule->iif);
	if (!error)
		error = get_name(router, policy->oif, &rule->oif);
	if (error) {
		fib__rule_discard(router, rule);
		return error;
	}
	compile_selectors(rule);
	*out = rule;
	return 0;
}
