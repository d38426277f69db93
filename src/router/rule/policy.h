/* SPDX-License-Identifier: MIT */
/* One policy rule by itself: checking it, comparing it, and making it ready to match. */
#ifndef FIB_ROUTER_RULE_POLICY_H
#define FIB_ROUTER_RULE_POLICY_H

#include "router/lookup/rule_scan.h"

/* The flags that do not tell one rule from another. */
#define POLICY_STATE (FIB_POLICY_IIF_DETACHED | FIB_POLICY_OIF_DETACHED)

/* Check @policy, fill in its masks, and clear what it does not use. Return: 0 or -EINVAL. */
int fib__policy_normalise(struct fib_policy *policy);

/* Whether @rule has every field that @wanted gives; with @exactly, and no other. */
bool fib__policy_agrees(const struct fib_policy *rule, const struct fib_policy *wanted,
			bool exactly);

/* Return: 0, -ENOMEM or -ENOSPC. */
int fib__rule_new(struct fib_router *router, const struct fib_policy *policy, struct rule **out);

/* Let go of its table and names. Readers may still see the rule itself. */
void fib__rule_release(struct fib_router *router, struct rule *rule);

/* Free a rule that no reader has seen. */
void fib__rule_discard(struct fib_router *router, struct rule *rule);

#endif
