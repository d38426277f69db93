/* SPDX-License-Identifier: MIT */
/* `ip rule`: add, del, show and flush. */
#include <stdlib.h>
#include <string.h>

#include "fibctl/batch/names.h"

#define PROTOCOL_KERNEL 2

static const struct named action_names[] = {
	{"nop", FIB_ACTION_NOP},
	{"blackhole", FIB_ACTION_BLACKHOLE},
	{"unreachable", FIB_ACTION_UNREACHABLE},
	{"prohibit", FIB_ACTION_PROHIBIT},
	{0},
};

static void take_mark(struct script *s, struct fib_policy *policy)
{
	const char *word = take_word(s);
	const char *slash = strchr(word, '/');

	policy->mark = parse_number(s, word, strcspn(word, "/"), 0, UINT32_MAX);
	if (slash)
		policy->mark_mask = parse_number(s, slash + 1, strlen(slash + 1), 1, UINT32_MAX);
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
		take_mark(s, policy);
	} else if (accept_word(s, "iif dev")) {
		take_name(s, policy->iif);
	} else if (accept_word(s, "oif")) {
		take_name(s, policy->oif);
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

static int change_rule(struct script *s,
		       int (*apply)(struct fib_router *, const struct fib_policy *))
{
	struct fib_policy policy = {0};

	if (!more_words(s))
		return refuse_word(s, "rule");
	while (more_words(s))
		if (!read_selector(s, &policy))
			read_action(s, &policy);
	policy.family = s->family ? s->family : AF_INET;
	return has_complaint(s) ? -EINVAL : apply(s->router, &policy);
}

struct rules {
	struct fib_policy *at;
	size_t count;
};

static int collect(void *ctx, const struct fib_policy *policy)
{
	struct rules *rules = ctx;

	if ((rules->count & (rules->count + 1)) == 0)
		rules->at =
			cli_need(reallocarray(rules->at, 2 * rules->count + 1, sizeof(*policy)));
	rules->at[rules->count++] = *policy;
	return 0;
}

static int by_priority(const void *priority, const void *policy)
{
	const uint32_t a = *(const uint32_t *)priority;
	const uint32_t b = ((const struct fib_policy *)policy)->priority;

	return (a > b) - (a < b);
}

static void print_interface(const struct script *s, const char *keyword, const char *name)
{
	struct fib_link link = {0};

	memcpy(link.name, name, FIB_NAME_SIZE);
	if (*name)
		fprintf(s->out, " %s %s%s", keyword, name,
			fib_router_get_link(s->router, &link) ? " [detached]" : "");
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
	if (policy->tos)
		fprintf(s->out, " tos %s", tos_word(policy->tos).text);
	if (policy->mark_mask)
		fprintf(s->out, " fwmark %#x", policy->mark);
	if (policy->mark_mask && policy->mark_mask != UINT32_MAX)
		fprintf(s->out, "/%#x", policy->mark_mask);
	print_interface(s, "iif", policy->iif);
	print_interface(s, "oif", policy->oif);
	if (policy->flags & FIB_POLICY_UIDS)
		fprintf(s->out, " uidrange %u-%u", policy->uids.first, policy->uids.last);
	if (policy->ip_protocol)
		fprintf(s->out, " ipproto %s", protocol.text);
	print_ports(s, "sport", policy->sports);
	print_ports(s, "dport", policy->dports);
}

static void print_rule(const struct script *s, const struct rules *all,
		       const struct fib_policy *policy)
{
	fprintf(s->out, "%u:\t", policy->priority);
	print_selectors(s, policy);
	if (policy->table)
		fprintf(s->out, " lookup %s", name_of(table_names, policy->table).text);
	if (policy->table && (policy->flags & FIB_POLICY_SUPPRESS))
		fprintf(s->out, " suppress_prefixlength %u", policy->suppress_length);
	if (policy->action == FIB_ACTION_GOTO)
		fprintf(s->out, " goto %u%s", policy->target,
			bsearch(&policy->target, all->at, all->count, sizeof(*policy), by_priority)
				? ""
				: " [unresolved]");
	else if (policy->action != FIB_ACTION_LOOKUP)
		fprintf(s->out, " %s", name_of(action_names, policy->action).text);
	if (policy->protocol && policy->protocol != PROTOCOL_KERNEL)
		fprintf(s->out, " proto %s", name_of(protocol_names, policy->protocol).text);
	fputc('\n', s->out);
}

/* A flush spares the rules of priority 0. */
static int show_or_flush(struct script *s, bool flush)
{
	struct rules rules = {0};

	if (more_words(s))
		return refuse_word(s, flush ? "rule flush" : "rule show");

	int error =
		fib_router_each_policy(s->router, s->family ? s->family : AF_INET, collect, &rules);
	for (size_t i = 0; i < rules.count && !error; i++) {
		if (!flush)
			print_rule(s, &rules, &rules.at[i]);
		else if (rules.at[i].priority)
			error = fib_router_remove_policy(s->router, &rules.at[i]);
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
