/* SPDX-License-Identifier: MIT */
/* `ip rule`: add, del, show and flush. */
#include "fibctl/batch/rule.h"

#include <stdlib.h>
#include <string.h>

#include "fibctl/batch/metrics.h"
#include "fibctl/batch/names.h"

#define DSCP_MASK 0xfc

static const struct named action_names[] = {
	{"nop", FIB_ACTION_NOP},
	{"blackhole", FIB_ACTION_BLACKHOLE},
	{"unreachable", FIB_ACTION_UNREACHABLE},
	{"prohibit", FIB_ACTION_PROHIBIT},
	{"unsupported", FIB_ACTION_UNSUPPORTED},
	{0},
};

/* "VALUE" or "VALUE/MASK". Without a mask, @mask stays as it is. */
static uint32_t take_masked(struct script *s, uint32_t max, uint32_t *mask)
{
	const char *word = take_word(s);
	const char *slash = strchr(word, '/');

	if (slash)
		*mask = parse_number(s, slash + 1, strlen(slash + 1), 1, max);
	return parse_number(s, word, strcspn(word, "/"), 0, max);
}

static void take_dscp(struct script *s, struct fib_policy *policy)
{
	uint32_t tos, mask = DSCP_MASK >> 2;

	if (!accept_named(s, tos_names, &tos))
		tos = take_masked(s, DSCP_MASK >> 2, &mask) << 2;
	policy->tos = (uint8_t)tos;
	policy->tos_mask = (uint8_t)(mask << 2);
}

/* A name that no link has yet will not match one that gets it as an alternative name. */
static bool take_interface(struct script *s, char name[FIB_NAME_SIZE])
{
	struct fib_link link = {0};

	take_name(s, link.name);
	memcpy(name, link.name, FIB_NAME_SIZE);
	return accept_word(s, "[detached]") || fib_router_get_link(s->router, &link) != 0;
}

static struct fib_range take_ports(struct script *s)
{
	const struct fib_range range = take_range(s, UINT16_MAX);

	if (!range.first || range.last == UINT16_MAX)
		complain(s, "Linux takes ports from 1 to 65534 in a rule");
	return range;
}

static bool read_selector(struct script *s, struct fib_policy *policy)
{
	if (accept_word(s, "not")) {
		policy->flags |= FIB_POLICY_INVERT;
	} else if (accept_word(s, "from")) {
		policy->from = take_prefix(s);
	} else if (accept_word(s, "to")) {
		policy->to = take_prefix(s);
	} else if (accept_word(s, "tos dsfield")) {
		policy->tos = take_tos(s);
	} else if (accept_word(s, "fwmark")) {
		policy->mark = take_masked(s, UINT32_MAX, &policy->mark_mask);
	} else if (accept_word(s, "dscp")) {
		take_dscp(s, policy);
	} else if (accept_word(s, "l3mdev")) {
		policy->flags |= FIB_POLICY_L3MDEV;
	} else if (accept_word(s, "iif dev")) {
		policy->flags |= take_interface(s, policy->iif) ? FIB_POLICY_IIF_DETACHED : 0;
	} else if (accept_word(s, "oif")) {
		policy->flags |= take_interface(s, policy->oif) ? FIB_POLICY_OIF_DETACHED : 0;
	} else if (accept_word(s, "uidrange")) {
		policy->uids = take_range(s, UINT32_MAX - 1);
		policy->flags |= FIB_POLICY_UIDS;
	} else if (accept_word(s, "ipproto")) {
		policy->ip_protocol = (uint8_t)take_named(s, ip_protocol_names, UINT8_MAX);
	} else if (accept_word(s, "sport")) {
		policy->sports = take_ports(s);
	} else if (accept_word(s, "dport")) {
		policy->dports = take_ports(s);
	} else {
		return false;
	}
	return true;
}

static void read_action(struct script *s, struct fib_policy *policy)
{
	uint32_t action;

	if (accept_word(s, "pref/erence prio/rity order")) {
		policy->priority = take_number(s, 0, UINT32_MAX);
		policy->flags |= FIB_POLICY_PRIORITY;
	} else if (accept_word(s, "lookup table")) {
		policy->table = take_named(s, table_names, UINT32_MAX);
		if (!policy->table)
			complain(s, "table 0 is not supported in 'rule'");
	} else if (accept_word(s, "suppress_prefixlength sup_pl")) {
		policy->suppress_length = take_number(s, 0, INT32_MAX);
		policy->flags |= FIB_POLICY_SUPPRESS;
	} else if (accept_word(s, "suppress_ifgroup sup_group")) {
		policy->suppress_group = take_named(s, group_names, INT32_MAX);
		policy->flags |= FIB_POLICY_SUPPRESS_GROUP;
	} else if (accept_word(s, "realm/s")) {
		policy->realms = take_realms(s);
	} else if (accept_word(s, "proto/col")) {
		policy->protocol = (uint8_t)take_named(s, protocol_names, UINT8_MAX);
	} else if (accept_word(s, "goto")) {
		policy->target = take_number(s, 0, UINT32_MAX);
		policy->action = FIB_ACTION_GOTO;
	} else {
		accept_word(s, "type");
		if (accept_named(s, action_names, &action))
			policy->action = action;
		else
			refuse_word(s, "rule");
	}
}

static struct fib_policy take_rule(struct script *s)
{
	struct fib_policy policy = {0};

	while (more_words(s))
		if (!read_selector(s, &policy))
			read_action(s, &policy);
	policy.family = s->family ? s->family : AF_INET;
	if (policy.family == AF_INET6)
		policy.realms = 0;
	if (policy.table && (policy.flags & FIB_POLICY_L3MDEV))
		complain(s, "a rule has a table or 'l3mdev', not both");
	return policy;
}

static int change_rule(struct script *s,
		       int (*apply)(struct fib_router *, const struct fib_policy *))
{
	if (!more_words(s))
		return refuse_word(s, "rule");

	const struct fib_policy policy = take_rule(s);
	return has_complaint(s) ? -EINVAL : apply(s->router, &policy);
}

static int collect(void *ctx, const struct fib_policy *policy)
{
	struct rule_list *rules = ctx;

	rules->at = cli_grow(rules->at, rules->count, sizeof(*policy));
	rules->at[rules->count++] = *policy;
	return 0;
}

int list_rules(const struct fib_router *router, uint8_t family, struct rule_list *list)
{
	return fib_router_each_policy(router, family, collect, list);
}

static int by_priority(const void *priority, const void *policy)
{
	const uint32_t a = *(const uint32_t *)priority;
	const uint32_t b = ((const struct fib_policy *)policy)->priority;

	return (a > b) - (a < b);
}

static void print_interface(const struct script *s, const char *keyword, const char *name,
			    bool was_detached)
{
	struct fib_link link = {0};

	if (!*name)
		return;
	memcpy(link.name, name, FIB_NAME_SIZE);

	const bool is_absent = fib_router_get_link(s->router, &link) != 0;
	const bool is_detached =
		is_absent ? !s->prints_commands : was_detached && strcmp(link.name, name) != 0;
	fprintf(s->out, " %s %s%s", keyword, link_word(s, name).text,
		is_detached ? " [detached]" : "");
}

static void print_tos(const struct script *s, const struct fib_policy *policy)
{
	const uint8_t mask = policy->tos_mask, usual = policy->family == AF_INET ? 0x1c : DSCP_MASK;

	if (policy->tos && (!mask || mask == usual))
		fprintf(s->out, " tos %s", tos_word(policy->tos).text);
	else if (mask == DSCP_MASK)
		fprintf(s->out, " dscp %u", policy->tos >> 2);
	else if (mask)
		fprintf(s->out, " dscp %u/%#x", policy->tos >> 2, mask >> 2);
}

static void print_ports(const struct script *s, const char *keyword, struct fib_range ports)
{
	if (ports.last)
		fprintf(s->out, " %s %u", keyword, ports.first);
	if (ports.last != ports.first)
		fprintf(s->out, "-%u", ports.last);
}

static void print_selectors(const struct script *s, const struct fib_policy *policy)
{
	const struct word protocol = name_of(ip_protocol_names, policy->ip_protocol);

	fprintf(s->out, "%sfrom %s", policy->flags & FIB_POLICY_INVERT ? "not " : "",
		prefix_word(&policy->from, "all").text);
	if (policy->to.len)
		fprintf(s->out, " to %s", prefix_word(&policy->to, "").text);
	print_tos(s, policy);
	if (policy->mark_mask)
		fprintf(s->out, " fwmark %#x", policy->mark);
	if (policy->mark_mask && policy->mark_mask != UINT32_MAX)
		fprintf(s->out, "/%#x", policy->mark_mask);
	print_interface(s, "iif", policy->iif, policy->flags & FIB_POLICY_IIF_DETACHED);
	print_interface(s, "oif", policy->oif, policy->flags & FIB_POLICY_OIF_DETACHED);
	if (policy->flags & FIB_POLICY_L3MDEV)
		fputs(s->prints_commands ? " l3mdev" : " lookup [l3mdev-table]", s->out);
	if (policy->flags & FIB_POLICY_UIDS)
		fprintf(s->out, " uidrange %u-%u", policy->uids.first, policy->uids.last);
	if (policy->ip_protocol)
		fprintf(s->out, " ipproto %s", protocol.text);
	print_ports(s, "sport", policy->sports);
	print_ports(s, "dport", policy->dports);
}

static void print_action(const struct script *s, const struct fib_policy *policy)
{
	const bool shows_suppression = policy->table || s->prints_commands;

	if (policy->table)
		fprintf(s->out, " lookup %s", name_of(table_names, policy->table).text);
	if (shows_suppression && (policy->flags & FIB_POLICY_SUPPRESS))
		fprintf(s->out, " suppress_prefixlength %u", policy->suppress_length);
	if (shows_suppression && (policy->flags & FIB_POLICY_SUPPRESS_GROUP))
		fprintf(s->out, " suppress_ifgroup %s",
			name_of(group_names, policy->suppress_group).text);
	if (policy->realms >> 16)
		fprintf(s->out, " realms %u/%s", policy->realms >> 16,
			name_of(realm_names, policy->realms & UINT16_MAX).text);
	else if (policy->realms)
		fprintf(s->out, " realms %u", policy->realms);
	if (policy->action == FIB_ACTION_GOTO)
		fprintf(s->out, " goto %u", policy->target);
	else if (policy->action != FIB_ACTION_LOOKUP)
		fprintf(s->out, " %s", name_of(action_names, policy->action).text);
}

void print_rule(const struct script *s, const struct fib_policy *policy, bool is_unresolved)
{
	print_selectors(s, policy);
	print_action(s, policy);
	if (is_unresolved)
		fputs(" [unresolved]", s->out);
	if (policy->protocol && (policy->protocol != PROTOCOL_KERNEL || s->prints_commands))
		fprintf(s->out, " proto %s", name_of(protocol_names, policy->protocol).text);
}

static bool has_range(struct fib_range range, struct fib_range wanted)
{
	return range.first == wanted.first && range.last == wanted.last;
}

/* As in ip, a prefix selects the rules whose own lies inside it. */
static bool has_selectors(const struct fib_policy *rule, const struct fib_policy *like)
{
	return covers(&like->from, &rule->from) && covers(&like->to, &rule->to) &&
	       (!like->tos || like->tos == rule->tos) &&
	       (!like->mark || like->mark == rule->mark) &&
	       (!like->mark_mask || like->mark_mask == rule->mark_mask) &&
	       (!*like->iif || strcmp(like->iif, rule->iif) == 0) &&
	       (!*like->oif || strcmp(like->oif, rule->oif) == 0) &&
	       (!like->ip_protocol || like->ip_protocol == rule->ip_protocol) &&
	       (!like->sports.last || has_range(rule->sports, like->sports)) &&
	       (!like->dports.last || has_range(rule->dports, like->dports)) &&
	       (!(like->flags & FIB_POLICY_UIDS) || has_range(rule->uids, like->uids));
}

static bool is_selected(const struct fib_policy *rule, const struct fib_policy *like)
{
	const uint32_t flags =
		like->flags & (FIB_POLICY_INVERT | FIB_POLICY_L3MDEV | FIB_POLICY_UIDS);

	return (rule->flags & flags) == flags && has_selectors(rule, like) &&
	       (!(like->flags & FIB_POLICY_PRIORITY) || like->priority == rule->priority) &&
	       (!like->table || like->table == rule->table) &&
	       (!like->protocol || like->protocol == rule->protocol);
}

/* A flush spares the rules of priority 0. */
static int show_or_flush(struct script *s, bool flush)
{
	const struct fib_policy like = take_rule(s);
	struct rule_list rules = {0};

	if (like.action || like.realms ||
	    (like.flags & (FIB_POLICY_SUPPRESS | FIB_POLICY_SUPPRESS_GROUP)))
		complain(
			s,
			"rules are selected by 'pref', 'table', 'proto' and their selectors alone");
	if (has_complaint(s))
		return -EINVAL;

	int error = list_rules(s->router, like.family, &rules);
	for (size_t i = 0; i < rules.count && !error; i++) {
		const struct fib_policy *rule = &rules.at[i];

		if (!is_selected(rule, &like))
			continue;
		if (flush) {
			error = rule->priority ? fib_router_remove_policy(s->router, rule) : 0;
			continue;
		}
		fprintf(s->out, "%u:\t", rule->priority);
		print_rule(s, rule,
			   rule->action == FIB_ACTION_GOTO &&
				   !bsearch(&rule->target, rules.at, rules.count, sizeof(*rule),
					    by_priority));
		fputc('\n', s->out);
	}
	free(rules.at);
	return error;
}

int rule_command(struct script *s)
{
	if (accept_word(s, "a/dd"))
		return change_rule(s, fib_router_add_policy);
	if (accept_word(s, "d/elete"))
		return change_rule(s, fib_router_remove_policy);
	if (accept_word(s, "f/lush"))
		return show_or_flush(s, true);
	if (accept_word(s, "s/how l/ist ls/t") || !more_words(s))
		return show_or_flush(s, false);
	return refuse_word(s, "rule");
}
