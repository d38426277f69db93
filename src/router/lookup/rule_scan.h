/* SPDX-License-Identifier: MIT */
/* Compiled rules, and the walk over those that match a flow. rule/classifier.c has the design. */
#ifndef FIB_ROUTER_LOOKUP_RULE_SCAN_H
#define FIB_ROUTER_LOOKUP_RULE_SCAN_H

#include "router/lookup/flow_links.h"

#define BLOCK_RULES 1024
#define BLOCK_WORDS (BLOCK_RULES / 64)

/* Rows are ANDed in pieces that every vector unit has. */
#define PIECE_WORDS 2

/* The part of a flow that rules can test. */
#define KEY_BYTES offsetof(struct fib_flow, vrf)

/*
 * A flow with the ids of its interfaces' names in place of their indexes, and FIB_FLOW_VRF for its
 * flags if it is in a VRF.
 */
union flow_key {
	struct fib_flow flow;
	uint8_t bytes[KEY_BYTES];
	uint64_t words[KEY_BYTES / sizeof(uint64_t)];
};

struct rule {
	union flow_key value, mask; /* the selectors other than ranges */
	struct fib_range sports, dports, uids;
	uint64_t tested;	    /* a bit for each byte of the key that can rule it out */
	struct router_table *table; /* NULL if it looks up that of the flow's VRF, or none */
	bool has_target;	    /* shared: a rule has the priority that this one goes to */
	bool removed;		    /* shared: its block could not be rebuilt without it */
	bool is_exact;		    /* the rows alone tell whether it matches */
	bool stale;
	struct link_name *iif, *oif;
	struct cds_list_head in_list; /* see rule/by_link.c */
	uint64_t serial;	      /* orders the rules of one priority */
	struct fib_policy policy;
};

struct column {
	uint32_t first_word; /* of its rows; the first is for values that no rule names */
	uint16_t offset;     /* of its byte in the key */
	uint16_t row_count;
	uint16_t rows[256];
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

/* A walk over the rules that match one flow. */
struct rule_scan {
	union flow_key key;
	uint64_t candidates[BLOCK_WORDS];
	const struct fib_router *router;
	const struct fib_flow *flow;
	struct flow_links links;
	const struct rule_block *block;
	uint32_t pending;      /* a bit for each word that still has candidates */
	uint32_t min_priority; /* raised by goto */
	bool has_links;
};

/* @links may be NULL for a flow that is in no VRF. They are then found if a rule needs them. */
void fib__scan_start(struct rule_scan *scan, const struct fib_router *router,
		     const struct rule_block *first, const struct fib_flow *flow,
		     const struct flow_links *links);
const struct rule *fib__scan_next(struct rule_scan *scan);

#endif
