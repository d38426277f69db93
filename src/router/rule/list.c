/* SPDX-License-Identifier: MIT */
/*
 * The list of rules. It is cut into compiled blocks, so that a change compiles one block again
 * however many rules there are. A removal only flags its rule if there is no memory for that.
 */
#include "router/rule/list.h"

#include "router/rule/by_link.h"
#include "router/rule/classifier.h"
#include "router/rule/policy.h"

#define L3MDEV_PRIORITY 1000

static const struct {
	uint32_t priority, table;
} defaults[STANDARD_TABLES] = {{0, FIB_RT_LOCAL}, {32766, FIB_RT_MAIN}, {32767, FIB_RT_DEFAULT}};

static size_t default_count(uint8_t family)
{
	return family == AF_INET ? STANDARD_TABLES : TABLE_DEFAULT;
}

static struct fib_policy default_policy(uint8_t family, size_t i, uint8_t protocol)
{
	return (struct fib_policy){.family = family,
				   .protocol = protocol,
				   .flags = FIB_POLICY_PRIORITY,
				   .priority = defaults[i].priority,
				   .action = FIB_ACTION_LOOKUP,
				   .table = defaults[i].table};
}

static struct rule_cursor first_of(struct fib_router *router, uint8_t family)
{
	return (struct rule_cursor){&router->families[family == AF_INET6].rules, 0};
}

/* At the end, the cursor stays in the last block. */
struct rule *fib__rule_next(struct rule_cursor *cursor)
{
	for (struct rule_block *block; (block = *cursor->link);) {
		while (cursor->next < block->count) {
			struct rule *rule = block->rules[cursor->next++];
			if (!rule->removed)
				return rule;
		}
		if (!block->next)
			break;
		*cursor = (struct rule_cursor){&block->next, 0};
	}
	return NULL;
}

static bool has_priority(struct rule_cursor cursor, uint32_t priority)
{
	const struct rule_block *block;
	while ((block = *cursor.link) && block->next &&
	       block->rules[block->count - 1]->policy.priority < priority)
		cursor = (struct rule_cursor){&(*cursor.link)->next, 0};
	for (const struct rule *rule; (rule = fib__rule_next(&cursor));)
		if (rule->policy.priority >= priority)
			return rule->policy.priority == priority;
	return false;
}

/* Tell the rules that go to @priority whether it exists. */
static void retarget(struct fib_router *router, uint8_t family, uint32_t priority)
{
	struct rule_cursor cursor = first_of(router, family);
	const bool exists = has_priority(cursor, priority);
	for (struct rule *rule; (rule = fib__rule_next(&cursor));) {
		if (rule->policy.priority >= priority)
			break;
		if (rule->policy.action == FIB_ACTION_GOTO && rule->policy.target == priority)
			PUBLISH(rule->has_target, exists);
	}
}

static bool has_default_rules(struct fib_router *router, uint8_t family)
{
	struct rule_cursor cursor = first_of(router, family);
	if (router->rule_counts[family == AF_INET6] != default_count(family))
		return false;
	for (size_t i = 0; i < default_count(family); i++) {
		const struct fib_policy *policy = &fib__rule_next(&cursor)->policy;
		const struct fib_policy standard = default_policy(family, i, policy->protocol);
		if (!fib__policy_agrees(policy, &standard, true))
			return false;
	}
	return true;
}

static void note_change(struct fib_router *router, uint8_t family, uint32_t priority)
{
	struct family_state *state = &router->families[family == AF_INET6];
	retarget(router, family, priority);
	PUBLISH(state->merged, false);
	PUBLISH(state->shortcut,
		!(router->flags & FIB_ROUTER_NO_SHORTCUT) && has_default_rules(router, family));
}

/* Compile @count rules in front of *@chain, as two blocks if they overflow one. */
static int compile(struct fib_router *router, struct rule **rules, size_t count,
		   struct rule_block **chain)
{
	const size_t head = count > BLOCK_RULES ? count / 2 : count;
	struct rule_block *first = fib__block_compile(router, rules, head), *last = first;
	if (first && head < count)
		last = first->next = fib__block_compile(router, rules + head, count - head);
	if (!last) {
		if (first)
			free_object(router, first, first->size);
		return -ENOMEM;
	}
	last->next = *chain;
	*chain = first;
	return 0;
}

/* A block that has been compiled again, and is yet to be published. */
struct rebuilt_block {
	struct rule_cursor at;
	struct rule *added;	  /* NULL for none */
	struct rule_block *chain; /* what takes the place of the block at @at */
};

/* Compile the block at @at again, without its removed rules and with the added one at @at. */
static int recompile(struct fib_router *router, struct rebuilt_block *block)
{
	const struct rule_block *old = *block->at.link;
	const size_t old_count = old ? old->count : 0;
	size_t count = block->added != NULL;
	block->chain = old ? old->next : NULL;
	for (size_t i = 0; i < old_count; i++)
		count += !old->rules[i]->removed;
	if (!count)
		return 0;
	struct rule **rules = new_object(router, count * sizeof(struct rule *));
	if (!rules)
		return -ENOMEM;
	for (size_t i = 0, n = 0; i <= old_count; i++) {
		if (block->added && i == block->at.next)
			rules[n++] = block->added;
		if (i < old_count && !old->rules[i]->removed)
			rules[n++] = old->rules[i];
	}
	const int error = compile(router, rules, count, &block->chain);
	free_object(router, rules, count * sizeof(struct rule *));
	return error;
}

static void publish(struct fib_router *router, const struct rebuilt_block *block)
{
	struct rule_block *old = *block->at.link;
	/* Pairs with FOLLOW() in run_rules() and fib__scan_next(). */
	PUBLISH(*block->at.link, block->chain);
	if (!old)
		return;
	for (size_t i = 0; i < old->count; i++)
		if (old->rules[i]->removed)
			retire_object(router, old->rules[i], sizeof(struct rule));
	retire_object(router, old, old->size);
}

/* Drop the removed rules of the block at @at, if there is memory for that. */
static void compact(struct fib_router *router, struct rule_cursor at)
{
	struct rebuilt_block block = {.at = at};
	if (recompile(router, &block) == 0)
		publish(router, &block);
}

static uint32_t default_priority(struct rule_cursor cursor)
{
	fib__rule_next(&cursor);
	const struct rule *second = fib__rule_next(&cursor);
	return second && second->policy.priority ? second->policy.priority - 1 : 0;
}

/*
 * Move @at to where @policy belongs. Return: its duplicate, or NULL. A stale duplicate serves only
 * if no fresh rule follows it, since rules must end in the order in which they were added again.
 */
static struct rule *find_place(struct rule_cursor *at, const struct fib_policy *policy)
{
	struct rule_cursor cursor = *at;
	struct rule *duplicate = NULL;
	for (struct rule *rule; (rule = fib__rule_next(&cursor)); *at = cursor) {
		if (rule->policy.priority > policy->priority)
			break;
		if (rule->policy.priority < policy->priority)
			continue;
		const bool is_duplicate = fib__policy_agrees(&rule->policy, policy, true);
		if (is_duplicate && !rule->stale)
			return rule;
		if (is_duplicate && !duplicate && rule->policy.flags == policy->flags)
			duplicate = rule;
		else if (!rule->stale)
			duplicate = NULL;
	}
	return duplicate;
}

/* For a @policy that has no duplicate and belongs at @block->at. */
static int prepare_add(struct fib_router *router, const struct fib_policy *policy,
		       struct rebuilt_block *block)
{
	struct rule *rule;
	int error = router->rule_counts[policy->family == AF_INET6] == FIB_MAX_POLICIES
			    ? -ENOSPC
			    : fib__may_grow(router);
	if (!error)
		error = fib__rule_new(router, policy, &rule);
	if (error)
		return error;
	rule->has_target = policy->action == FIB_ACTION_GOTO &&
			   has_priority(first_of(router, policy->family), policy->target);
	block->added = rule;
	error = recompile(router, block);
	if (error) {
		fib__rule_discard(router, rule);
		block->added = NULL;
	}
	return error;
}

static void cancel_add(struct fib_router *router, const struct rebuilt_block *block)
{
	const struct rule_block *old = *block->at.link, *end = old ? old->next : NULL;
	for (struct rule_block *unused = block->chain, *next; unused != end; unused = next) {
		next = unused->next;
		free_object(router, unused, unused->size);
	}
	fib__rule_discard(router, block->added);
}

static void commit_add(struct fib_router *router, const struct rebuilt_block *block)
{
	const struct fib_policy *policy = &block->added->policy;
	publish(router, block);
	router->rule_counts[policy->family == AF_INET6]++;
	note_change(router, policy->family, policy->priority);
	fib__by_link_add(router, block->added);
}

int fib__rules_add(struct fib_router *router, struct fib_policy policy)
{
	struct rebuilt_block block = {.at = first_of(router, policy.family)};
	if (!(policy.flags & FIB_POLICY_PRIORITY))
		policy.priority = default_priority(block.at);
	policy.flags |= FIB_POLICY_PRIORITY;
	if (!policy.action)
		policy.action = FIB_ACTION_LOOKUP;
	if (policy.action == FIB_ACTION_LOOKUP && !policy.table &&
	    !(policy.flags & FIB_POLICY_L3MDEV))
		policy.table = FIB_RT_MAIN;
	if (policy.action == FIB_ACTION_GOTO && policy.target <= policy.priority)
		return -EINVAL;
	struct rule *duplicate = find_place(&block.at, &policy);
	if (duplicate) {
		const bool was_stale = duplicate->stale;
		duplicate->stale = false;
		return was_stale ? 0 : -EEXIST;
	}
	const int error = prepare_add(router, &policy, &block);
	if (!error)
		commit_add(router, &block);
	return error;
}

int fib__rules_add_l3mdev(struct fib_router *router)
{
	struct rebuilt_block blocks[2] = {{.at = first_of(router, AF_INET)},
					  {.at = first_of(router, AF_INET6)}};
	int error = 0;
	for (size_t v6 = 0; v6 < 2 && !error; v6++) {
		const struct fib_policy policy = {.family = v6 ? AF_INET6 : AF_INET,
						  .protocol = PROTOCOL_KERNEL,
						  .flags = FIB_POLICY_PRIORITY | FIB_POLICY_L3MDEV,
						  .priority = L3MDEV_PRIORITY,
						  .action = FIB_ACTION_LOOKUP};
		if (!find_place(&blocks[v6].at, &policy))
			error = prepare_add(router, &policy, &blocks[v6]);
	}
	for (size_t v6 = 0; v6 < 2; v6++)
		if (blocks[v6].added)
			(error ? cancel_add : commit_add)(router, &blocks[v6]);
	return error;
}

static void flag_removed(struct fib_router *router, struct rule *rule)
{
	PUBLISH(rule->removed, true);
	fib__rule_release(router, rule);
	fib__by_link_remove(router, rule);
	router->rule_counts[rule->policy.family == AF_INET6]--;
}

int fib__rules_remove(struct fib_router *router, struct fib_policy policy)
{
	struct rule_cursor cursor = first_of(router, policy.family);
	for (struct rule *rule; (rule = fib__rule_next(&cursor));) {
		if (!fib__policy_agrees(&rule->policy, &policy, false))
			continue;
		flag_removed(router, rule);
		note_change(router, policy.family, rule->policy.priority);
		if (!fib__may_grow(router))
			compact(router, cursor);
		return 0;
	}
	return -ENOENT;
}

static size_t sweep_block(struct fib_router *router, const struct rule_block *block, bool all)
{
	size_t swept = 0;
	for (size_t i = 0; i < block->count; i++) {
		struct rule *rule = block->rules[i];
		if (rule->removed || !(all || rule->stale))
			continue;
		flag_removed(router, rule);
		if (!all)
			note_change(router, rule->policy.family, rule->policy.priority);
		swept++;
	}
	return swept;
}

size_t fib__rules_sweep(struct fib_router *router, bool all)
{
	size_t swept = 0;
	for (size_t i = 0; i < ARRAY_SIZE(router->families); i++) {
		for (struct rule_block **link = &router->families[i].rules; *link;) {
			const struct rule_block *next = (*link)->next;
			const size_t count = sweep_block(router, *link, all);
			if (count || all)
				compact(router, (struct rule_cursor){link, 0});
			if (*link != next)
				link = &(*link)->next;
			swept += count;
		}
	}
	return swept;
}

int fib__rules_add_defaults(struct fib_router *router, uint8_t family)
{
	struct rule *rules[STANDARD_TABLES];
	struct family_state *state = &router->families[family == AF_INET6];
	size_t count = 0;
	int error = 0;
	while (!error && count < default_count(family)) {
		const struct fib_policy policy = default_policy(family, count, PROTOCOL_KERNEL);
		error = fib__rule_new(router, &policy, &rules[count]);
		count += !error;
	}
	if (!error)
		error = compile(router, rules, count, &state->rules);
	for (size_t i = 0; i < count; i++) {
		if (error) {
			fib__rule_discard(router, rules[i]);
		} else {
			state->standard[i] = rules[i]->table;
			state->standard[i]->refs++;
			fib__by_link_add(router, rules[i]);
		}
	}
	router->rule_counts[family == AF_INET6] = count;
	state->shortcut = !(router->flags & FIB_ROUTER_NO_SHORTCUT);
	state->merged = family == AF_INET;
	return error;
}
