/* SPDX-License-Identifier: MIT */
/*
 * A rule with an "iif" is listed under that name, and the others under their family. A link's rules
 * are those lists merged, so the work for one link does not grow with the rules of others.
 */
#include "router/rule/by_link.h"

#include "router/lookup/link_rules.h"

enum { MAX_LISTS = 8, MAX_TESTS = PACKET_WORDS * MAX_LINK_RULES / TEST_LANES };

static const struct link_rule resolve_in_full = {.result = RESULT_UNRESOLVED};
static const struct link_rules unknown_rules = {
	.at = &resolve_in_full, .count = 1, .lead = NO_LEAD};

/* What precedes compiled rules in memory. */
struct rules_owner {
	struct cds_list_head in_router; /* unless they are the usual ones */
	struct link *link;
};

/* One link's rules, in the making. */
struct rules_draft {
	struct link_rules rules;
	const struct link *link; /* NULL for those that no rule names */
	bool v6;
	uint32_t conditional; /* the rules that have tests */
	struct link_rule at[MAX_LINK_RULES];
	struct word_test tests[MAX_TESTS];
};

static bool is_inverted(const struct rule *rule)
{
	return rule->policy.flags & FIB_POLICY_INVERT;
}

static bool runs_before(const struct rule *a, const struct rule *b)
{
	return a->policy.priority != b->policy.priority ? a->policy.priority < b->policy.priority
							: a->serial < b->serial;
}

/* Whether those selectors of @rule hold that are the same for all packets of @link. */
static bool suits_link(const struct rule *rule, const struct link *link)
{
	const struct link *named = rule->iif ? rule->iif->link : NULL;
	if (rule->oif || ((rule->policy.flags & FIB_POLICY_L3MDEV) && !(link && link->vrf)))
		return false;
	if (!rule->iif)
		return true;
	return link && named && (named == link || named == link->vrf) &&
	       (!(rule->policy.flags & FIB_POLICY_IIF_DETACHED) || named->name == rule->iif);
}

/* The test is for the rule that is added next. */
static void add_test(struct rules_draft *draft, enum packet_word word, uint32_t mask,
		     struct fib_range range)
{
	const uint32_t bit = UINT32_C(1) << draft->rules.count;
	struct word_test *test = draft->tests, *end = test + draft->rules.test_count;
	while (test < end && (test->word != word || test->used == TEST_LANES))
		test++;
	if (test == end) {
		*test = (struct word_test){.word = word};
		draft->rules.test_count++;
	}
	test->mask[test->used] = mask;
	test->first[test->used] = range.first ^ SIGN_BIT;
	test->span[test->used] = (range.last - range.first) ^ SIGN_BIT;
	test->bit[test->used++] = bit;
	draft->conditional |= bit;
	draft->rules.needs_flows |= word >= WORD_CLASS;
}

static void add_equality(struct rules_draft *draft, enum packet_word word, uint32_t mask,
			 uint32_t value)
{
	if (mask)
		add_test(draft, word, mask, (struct fib_range){value & mask, value & mask});
}

static bool has_tests(const struct fib_policy *policy)
{
	return policy->from.len || policy->to.len || policy->mark_mask || policy->tos_mask ||
	       policy->ip_protocol || policy->sports.last || policy->dports.last ||
	       (policy->flags & FIB_POLICY_UIDS);
}

static void add_tests(struct rules_draft *draft, const struct rule *rule)
{
	const struct fib_flow *mask = &rule->mask.flow, *value = &rule->value.flow;
	for (unsigned int i = 0; i < 4; i++) {
		add_equality(draft, WORD_DST + i, mask->dst.v6.s6_addr32[i],
			     value->dst.v6.s6_addr32[i]);
		add_equality(draft, WORD_SRC + i, mask->src.v6.s6_addr32[i],
			     value->src.v6.s6_addr32[i]);
	}
	add_equality(draft, WORD_MARK, mask->mark, value->mark);
	add_equality(draft, WORD_CLASS, class_of(mask), class_of(value));
	if (rule->policy.sports.last)
		add_test(draft, WORD_SPORT, UINT32_MAX, rule->sports);
	if (rule->policy.dports.last)
		add_test(draft, WORD_DPORT, UINT32_MAX, rule->dports);
	if (rule->policy.flags & FIB_POLICY_UIDS)
		add_test(draft, WORD_UID, UINT32_MAX, rule->uids);
	draft->rules.inverted |= (uint32_t)is_inverted(rule) << draft->rules.count;
}

static enum suppression suppression_of(const struct fib_policy *policy)
{
	if (policy->suppress_length || (policy->flags & FIB_POLICY_SUPPRESS_GROUP))
		return SUPPRESS_OTHERWISE;
	return policy->flags & FIB_POLICY_SUPPRESS ? SUPPRESS_DEFAULT : SUPPRESS_NOTHING;
}

/* Return: false if a match of @rule does nothing. */
static bool action_of(const struct rules_draft *draft, const struct rule *rule,
		      struct link_rule *out)
{
	const struct link *vrf = draft->link ? draft->link->vrf : NULL;
	const enum fib_action action = rule->policy.action;
	if (action != FIB_ACTION_LOOKUP) {
		*out = action == FIB_ACTION_GOTO ? resolve_in_full
						 : (struct link_rule){.result = action};
		return true;
	}
	*out = (struct link_rule){.table = rule->table || !vrf ? rule->table
							       : vrf->tables[draft->v6],
				  .suppression = suppression_of(&rule->policy)};
	return out->table != NULL;
}

/* Return: whether a packet can get past @rule. */
static bool add_rule(struct rules_draft *draft, const struct rule *rule)
{
	const struct fib_policy *policy = &rule->policy;
	const bool suits = suits_link(rule, draft->link);
	const bool varies = suits && has_tests(policy);
	const uint32_t bit = UINT32_C(1) << draft->rules.count;
	struct link_rule action;
	if ((!varies && suits == is_inverted(rule)) || !action_of(draft, rule, &action))
		return true;
	if (draft->rules.count == MAX_LINK_RULES - 1)
		action = resolve_in_full;
	else if (varies)
		add_tests(draft, rule);
	if (action.table && action.table->node.key == FIB_RT_LOCAL)
		draft->rules.local |= bit;
	draft->at[draft->rules.count++] = action;
	return action.table || (draft->conditional & bit);
}

/* Sorted lists of rules that are being merged. */
struct rule_merge {
	size_t count;
	struct {
		const struct cds_list_head *head, *at;
	} lists[MAX_LISTS];
};

/* Return: false if there are too many. */
static bool merge_list(struct rule_merge *merge, const struct cds_list_head *head)
{
	if (head->next == head)
		return true;
	if (merge->count == MAX_LISTS)
		return false;
	merge->lists[merge->count].head = head;
	merge->lists[merge->count++].at = head->next;
	return true;
}

/* The names of @link in turn, from *@position = 0; NULL at the end. */
static const struct link_name *next_name(const struct link *link, size_t *position)
{
	const size_t at = (*position)++;
	if (!at)
		return link->name;
	return link->altnames && at <= link->altnames->count ? link->altnames->at[at - 1] : NULL;
}

static bool merge_names(struct rule_merge *merge, const struct link *link, bool v6)
{
	size_t position = 0;
	for (const struct link_name *name; link && (name = next_name(link, &position));)
		if (!merge_list(merge, &name->rules[v6]))
			return false;
	return true;
}

static const struct rule *merge_next(struct rule_merge *merge)
{
	const struct rule *first = NULL;
	size_t from = 0;
	for (size_t i = 0; i < merge->count; i++) {
		if (merge->lists[i].at == merge->lists[i].head)
			continue;
		const struct rule *rule =
			CONTAINER_OF(merge->lists[i].at, const struct rule, in_list);
		if (!first || runs_before(rule, first)) {
			first = rule;
			from = i;
		}
	}
	if (first)
		merge->lists[from].at = merge->lists[from].at->next;
	return first;
}

static void find_lead(struct rules_draft *draft)
{
	struct link_rules *rules = &draft->rules;
	const unsigned int lead = (unsigned int)__builtin_ctz(~(rules->local | draft->conditional));
	const struct link_rule *next = &draft->at[lead + 1];
	if (!draft->at[lead].table)
		return;
	rules->lead = (uint8_t)lead;
	rules->guards = ((UINT32_C(1) << lead) - 1) & ~rules->local;
	next += next->table && next->table->node.key == FIB_RT_DEFAULT;
	rules->ends_as_usual = !next->table && next->result == FIB_TYPE_NONE;
}

/* Return: false if the link has too many names that rules use, or too many rules and no lead. */
static bool fill_draft(const struct fib_router *router, struct rules_draft *draft)
{
	const struct link *link = draft->link;
	struct rule_merge merge = {0};
	const struct rule *rule;
	if (!merge_list(&merge, &router->common_rules[draft->v6]) ||
	    !merge_names(&merge, link, draft->v6) ||
	    !merge_names(&merge, link && link->vrf != link ? link->vrf : NULL, draft->v6))
		return false;
	while ((rule = merge_next(&merge)) && add_rule(draft, rule))
		continue;
	if (!rule)
		draft->at[draft->rules.count++] = (struct link_rule){.result = FIB_TYPE_NONE};
	find_lead(draft);
	return draft->rules.count < MAX_LINK_RULES || draft->rules.lead != NO_LEAD;
}

static size_t rules_size(const struct link_rules *rules)
{
	return sizeof(struct rules_owner) + sizeof(*rules) +
	       rules->count * sizeof(struct link_rule) +
	       rules->test_count * sizeof(struct word_test);
}

static const struct link_rules *compile(struct fib_router *router, bool v6, struct link *link)
{
	struct rules_draft draft;
	draft.rules = (struct link_rules){.lead = NO_LEAD};
	draft.link = link;
	draft.v6 = v6;
	draft.conditional = 0;
	struct rules_owner *owner = fill_draft(router, &draft) && !fib__may_grow(router)
					    ? new_object(router, rules_size(&draft.rules))
					    : NULL;
	if (!owner)
		return &unknown_rules;
	*owner = (struct rules_owner){CDS_LIST_HEAD_INIT(owner->in_router), link};
	if (link)
		cds_list_add(&owner->in_router, &router->own_rules[v6]);
	struct link_rules *rules = (struct link_rules *)(owner + 1);
	*rules = draft.rules;
	struct link_rule *at = memcpy(rules + 1, draft.at, rules->count * sizeof(*at));
	rules->at = at;
	rules->tests =
		memcpy(at + rules->count, draft.tests, rules->test_count * sizeof(*draft.tests));
	return rules;
}

/* @rules may be NULL. */
static void publish(struct fib_router *router, const struct link_rules **place,
		    const struct link_rules *rules)
{
	const struct link_rules *old = *place;
	PUBLISH(*place, rules);
	if (!old || old == &unknown_rules)
		return;
	struct rules_owner *owner = (struct rules_owner *)old - 1;
	cds_list_del(&owner->in_router);
	retire_object(router, owner, rules_size(old));
}

static void set_own_rules(struct fib_router *router, struct link *link, bool v6,
			  const struct link_rules *rules)
{
	struct family_state *family = &router->families[v6];
	const uint32_t count = family->ruled_links + (rules != NULL) - (link->rules[v6] != NULL);
	publish(router, &link->rules[v6], rules);
	PUBLISH(family->ruled_links, count);
}

static void renew_link(struct fib_router *router, struct link *link, bool v6)
{
	bool has_own = link_is_vrf(link);
	size_t position = 0;
	for (const struct link_name *name; !has_own && (name = next_name(link, &position));)
		has_own = name->rule_refs > 0;
	set_own_rules(router, link, v6, has_own ? compile(router, v6, link) : NULL);
}

static void renew_with_members(struct fib_router *router, struct link *link, bool v6)
{
	struct link *member;
	if (!link || !router->compiles_by_link)
		return;
	renew_link(router, link, v6);
	if (link_is_vrf(link))
		cds_list_for_each_entry (member, &link->members, members)
			renew_link(router, member, v6);
}

void fib__by_link_follow(struct fib_router *router, struct link *link)
{
	renew_with_members(router, link, false);
	renew_with_members(router, link, true);
}

/* NULL for a rule that does nothing, or needs an output link, which no packet of a burst has. */
static struct cds_list_head *list_for(struct fib_router *router, const struct rule *rule)
{
	const bool v6 = rule->policy.family == AF_INET6;
	if (rule->policy.action == FIB_ACTION_NOP)
		return NULL;
	if (is_inverted(rule) || (!rule->iif && !rule->oif))
		return &router->common_rules[v6];
	return rule->oif ? NULL : &rule->iif->rules[v6];
}

static void follow_rule(struct fib_router *router, const struct rule *rule, uint32_t step)
{
	const bool v6 = rule->policy.family == AF_INET6;
	struct family_state *family = &router->families[v6];
	struct rules_owner *owner, *next;
	PUBLISH(family->named_rules, family->named_rules + (rule->iif || rule->oif ? step : 0));
	renew_with_members(router, rule->iif ? rule->iif->link : NULL, v6);
	if (!router->compiles_by_link || list_for(router, rule) != &router->common_rules[v6])
		return;
	/* Their successors join the list at its head, behind this walk. */
	cds_list_for_each_entry_safe (owner, next, &router->own_rules[v6], in_router)
		renew_link(router, owner->link, v6);
	publish(router, &family->usual_rules, compile(router, v6, NULL));
}

void fib__by_link_add(struct fib_router *router, struct rule *rule)
{
	rule->serial = ++router->last_rule_serial;
	struct cds_list_head *head = list_for(router, rule), *before = head ? head->prev : NULL;
	while (before != head && runs_before(rule, CONTAINER_OF(before, struct rule, in_list)))
		before = before->prev;
	CDS_INIT_LIST_HEAD(&rule->in_list);
	if (head)
		cds_list_add(&rule->in_list, before);
	follow_rule(router, rule, 1);
}

void fib__by_link_remove(struct fib_router *router, struct rule *rule)
{
	cds_list_del(&rule->in_list);
	follow_rule(router, rule, UINT32_MAX);
}

void fib__by_link_forget(struct fib_router *router, struct link *link)
{
	set_own_rules(router, link, false, NULL);
	set_own_rules(router, link, true, NULL);
}

void fib__by_link_init(struct fib_router *router)
{
	for (size_t v6 = 0; v6 < 2; v6++) {
		CDS_INIT_LIST_HEAD(&router->common_rules[v6]);
		CDS_INIT_LIST_HEAD(&router->own_rules[v6]);
		router->families[v6].usual_rules = &unknown_rules;
	}
}

int fib__by_link_start(struct fib_router *router)
{
	router->compiles_by_link = true;
	for (size_t v6 = 0; v6 < 2; v6++) {
		router->families[v6].usual_rules = compile(router, v6, NULL);
		if (router->families[v6].usual_rules == &unknown_rules)
			return -ENOMEM;
	}
	return 0;
}

void fib__by_link_stop(struct fib_router *router)
{
	router->compiles_by_link = false;
	for (size_t v6 = 0; v6 < 2; v6++)
		publish(router, &router->families[v6].usual_rules, &unknown_rules);
}
