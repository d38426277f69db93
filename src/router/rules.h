/* SPDX-License-Identifier: MIT */
/* Policy rules, and the classifier that finds those that match a flow. */
#ifndef FIB_ROUTER_RULES_H
#define FIB_ROUTER_RULES_H

#include "router/state.h"

#define BLOCK_RULES 1024
#define BLOCK_WORDS (BLOCK_RULES / 64)

/* A flow with the ids of its interfaces' names in place of their indexes. */
union flow_key {
	struct fib_flow flow;
	uint8_t bytes[sizeof(struct fib_flow)];
	uint64_t words[sizeof(struct fib_flow) / sizeof(uint64_t)];
};

struct rule {
	union flow_key value, mask; /* the selectors other than ranges */
	struct fib_range sports, dports, uids;
	uint64_t tested; /* a bit for each byte of the key that can rule it out */
	struct table *table;
	bool has_target; /* shared: a rule has the priority that this one goes to */
	bool removed;	 /* shared: its block could not be rebuilt without it */
	bool is_exact;	 /* the rows alone tell whether it matches */
	bool stale;
	struct name *iif, *oif;
	struct fib_policy policy;
};

/* Consecutive rules, compiled. The list of blocks is in the rules' order. */
struct rule_block {
	struct rule_block *next; /* shared */
	size_t size;
	uint32_t count, words, column_count;
	bool names_links;
	struct rule **rules;
	struct column *columns;
	uint64_t *rows;
};

uint64_t fib__tested_bytes(const struct rule *rule);

/* Compile at most BLOCK_RULES rules. NULL if there is no memory. */
struct rule_block *fib__block_compile(struct fib_router *router, struct rule *const *rules,
				      size_t count);

/* A walk over the rules that match one flow. */
struct rule_scan {
	union flow_key key;
	uint64_t candidates[BLOCK_WORDS];
	const struct fib_router *router;
	const struct rule_block *block;
	uint32_t pending;      /* a bit for each word that still has candidates */
	uint32_t min_priority; /* raised by goto */
	bool has_names;
};

void fib__scan_start(struct rule_scan *scan, const struct fib_router *router,
		     const struct rule_block *first, const struct fib_flow *flow);
const struct rule *fib__scan_next(struct rule_scan *scan);

/* rules.c, for the writer */

/* A place in the list of one family's rules. */
struct rule_cursor {
	struct rule_block **link;
	size_t next;
};

/* The next rule that has not been removed, or NULL. */
struct rule *fib__rule_next(struct rule_cursor *cursor);

int fib__rules_add_defaults(struct fib_router *router, uint8_t family);

/* Remove the stale rules, or all. Return: their number. */
size_t fib__rules_sweep(struct fib_router *router, bool all);

#endif
