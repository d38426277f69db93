/* SPDX-License-Identifier: MIT */
/* The rules of each family, in the order in which they run. */
#ifndef FIB_ROUTER_RULE_LIST_H
#define FIB_ROUTER_RULE_LIST_H

#include "router/lookup/rule_scan.h"

/* A place in the list of one family's rules. */
struct rule_cursor {
	struct rule_block **link;
	size_t next;
};

/* The next rule that has not been removed, or NULL. */
struct rule *fib__rule_next(struct rule_cursor *cursor);

int fib__rules_add_defaults(struct fib_router *router, uint8_t family);

/* Add the rule that serves all VRFs: to both families, or to neither. */
int fib__rules_add_l3mdev(struct fib_router *router);

/* Remove the stale rules, or all. Return: their number. */
size_t fib__rules_sweep(struct fib_router *router, bool all);

/* @policy is normalised. Return: as fib_router_add_policy() and fib_router_remove_policy(). */
int fib__rules_add(struct fib_router *router, struct fib_policy policy);
int fib__rules_remove(struct fib_router *router, struct fib_policy policy);

#endif
