/* SPDX-License-Identifier: MIT */
/* What others need of `ip rule`. */
#ifndef TOOLS_BATCH_RULE_H
#define TOOLS_BATCH_RULE_H

#include "fibctl/batch/script.h"

/* All but its priority, and without a newline. @is_unresolved: no rule is where it goes to. */
void print_rule(const struct script *s, const struct fib_policy *policy, bool is_unresolved);

/* It starts zeroed, and the caller frees @at. */
struct rule_list {
	struct fib_policy *at;
	size_t count;
};

/* Return: as fib_router_each_policy(). */
int list_rules(const struct fib_router *router, uint8_t family, struct rule_list *list);

#endif
