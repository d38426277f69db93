/* SPDX-License-Identifier: MIT */
/* The model starts with a few rules. One of them stays if it is the kernel's first of its priority.
 */
#include "fibctl/snapshot/rules.h"

#include <stdlib.h>

#include "fibctl/batch/rule.h"
#include "kernel/host.h"

static void say_rule(struct writer *w, const char *verb, const struct fib_policy *rule)
{
	struct fib_policy as_bound = *rule;

	/* A mirror gives the link's own name, so any other name in a rule is bound to none. */
	as_bound.flags |= FIB_POLICY_IIF_DETACHED | FIB_POLICY_OIF_DETACHED;
	say(w, "%srule %s pref %u ", rule->family == AF_INET6 ? "-6 " : "", verb, rule->priority);
	print_rule(w->model, &as_bound, false);
}

static bool is_same(struct writer *w, const struct fib_policy *a, const struct fib_policy *b)
{
	say_rule(w, "", a);

	char *first = take_text(w);
	say_rule(w, "", b);
	return says_the_same(w, first);
}

/* Return: whether anything had to change. */
static bool write_family(struct writer *w, uint8_t family)
{
	struct rule_list wanted = {0}, there = {0};
	bool has_changed = false;

	check_listing(list_rules(w->kernel, family, &wanted));
	check_listing(list_rules(w->model->router, family, &there));
	for (size_t i = 0, j = 0; i < there.count || j < wanted.count;) {
		if (i < there.count && j < wanted.count &&
		    is_same(w, &there.at[i], &wanted.at[j])) {
			i++;
			j++;
			continue;
		}
		has_changed = true;
		if (j == wanted.count ||
		    (i < there.count && there.at[i].priority <= wanted.at[j].priority)) {
			say_rule(w, "del", &there.at[i++]);
		} else {
			if (wanted.at[j].action == FIB_ACTION_UNSUPPORTED) {
				say_rule(w, "add", &wanted.at[j]);
				report_omission(w, UNSUPPORTED);
			}
			say_rule(w, "add", &wanted.at[j++]);
		}
		require(w);
	}
	free(wanted.at);
	free(there.at);
	return has_changed;
}

static int ask_if_apart(void *ctx, const struct fib_rt *route)
{
	(void)ctx;
	if (route->type != FIB_TYPE_LOCAL || route->dst.len != 32)
		return 0;
	return kernel_tables_are_merged(route->dst.addr.v4) ? -1 : 1;
}

void write_rules(struct writer *w)
{
	if (!write_family(w, AF_INET) &&
	    fib_router_each_route(w->kernel, AF_INET, FIB_RT_LOCAL, ask_if_apart, NULL) > 0) {
		say(w, "rule add pref 1 nop # a first rule parts tables local and main for good");
		require(w);
		say(w, "rule del pref 1 nop");
		require(w);
	}
	write_family(w, AF_INET6);
}
