/* SPDX-License-Identifier: MIT */
/*
 * Keeping what lookup/link_rules.h describes. Only VRFs, and links that some rule names, have rules
 * of their own. Without memory, a link's packets get full resolution until its next change.
 */
#ifndef FIB_ROUTER_RULE_BY_LINK_H
#define FIB_ROUTER_RULE_BY_LINK_H

#include "router/lookup/rule_scan.h"

void fib__by_link_init(struct fib_router *router);

/* Until this, every packet gets full resolution. No link is named yet. Return: 0 or -ENOMEM. */
int fib__by_link_start(struct fib_router *router);

/* Follow a rule that has just entered the list, or has just left it and been released. */
void fib__by_link_add(struct fib_router *router, struct rule *rule);
void fib__by_link_remove(struct fib_router *router, struct rule *rule);

/* Follow a change of the names or the VRF of @link, which may be NULL. */
void fib__by_link_follow(struct fib_router *router, struct link *link);

/* For a link that is going. */
void fib__by_link_forget(struct fib_router *router, struct link *link);

/* For a router that is going: follow no more changes. Its links are yet to be forgotten. */
void fib__by_link_stop(struct fib_router *router);

#endif
