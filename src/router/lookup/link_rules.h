/* SPDX-License-Identifier: MIT */
/*
 * What the rules mean for the packets of one input link. rule/by_link.c works that out at each
 * change. Rules that cannot match on the link are gone, and a VRF's rule names its table.
 *
 *   0: lookup local   1000: l3mdev   2000: from 10.1/16 lookup 7   2001: iif eth9 prohibit   main
 *
 *   eth1, in a VRF:   local, table 10, table 7 if the source passes its tests, main, no route
 */
#ifndef FIB_ROUTER_LOOKUP_LINK_RULES_H
#define FIB_ROUTER_LOOKUP_LINK_RULES_H

#include "router/lookup/types.h"

/* Sets of rules are bits of a word. The last rule applies to every packet, and ends its lookup. */
#define MAX_LINK_RULES 32

enum suppression { SUPPRESS_NOTHING, SUPPRESS_DEFAULT, SUPPRESS_OTHERWISE };

struct link_rule {
	const struct router_table *table; /* NULL if it gives @result instead */
	uint32_t result;
	enum suppression suppression;
};

/* The words of a packet that rules test here. */
enum packet_word {
	WORD_DST = 0,
	WORD_SRC = 4,
	WORD_MARK = 8,
	/* A burst has no arrays of these, and asks for the packet's whole flow. */
	WORD_CLASS,
	WORD_SPORT,
	WORD_DPORT,
	WORD_UID,
	PACKET_WORDS
};

ALWAYS_INLINE uint32_t class_of(const struct fib_flow *flow)
{
	return (uint32_t)flow->ip_protocol << 8 | flow->tos;
}

typedef uint32_t test_lanes __attribute__((vector_size(16), aligned(8)));

typedef int32_t signed_lanes __attribute__((vector_size(16)));

#define SIGN_BIT (UINT32_C(1) << 31)

enum { TEST_LANES = sizeof(test_lanes) / sizeof(uint32_t) };

/*
 * Whether one word, masked, is in a range, for several rules at once. A lane that is not in use has
 * no rule's bit. SSE2 compares only signed numbers, so @first and @span have SIGN_BIT flipped.
 */
struct word_test {
	test_lanes mask, first, span, bit;
	uint32_t word, used;
};

struct link_rules {
	const struct link_rule *at;
	const struct word_test *tests;
	uint32_t local, inverted; /* the rules that look up table local, and those with "not" */
	uint32_t guards;	  /* those before the lead, but for local's */
	uint8_t count, test_count;
	/* Unless NO_LEAD, the first rule without tests but for local's. It looks a table up. */
	uint8_t lead;
	bool needs_flows;   /* some test is of WORD_CLASS or a later word */
	bool ends_as_usual; /* nothing but table default follows the lead */
};

#define NO_LEAD UINT8_MAX

ALWAYS_INLINE const struct link_rules *rules_of_link(const struct fib_router *router, bool v6,
						     const struct link *link)
{
	const struct link_rules *rules = link ? FOLLOW(link->rules[v6]) : NULL;
	const struct link *vrf = link && !rules ? FOLLOW(link->vrf) : NULL;
	if (vrf)
		rules = FOLLOW(vrf->rules[v6]);
	return rules ? rules : FOLLOW(router->families[v6].usual_rules);
}

/* Whether a miss in the leading table is the answer. */
ALWAYS_INLINE bool lead_is_last(const struct link_rules *rules)
{
	const struct router_table *next = rules->at[rules->lead + 1].table;
	return rules->ends_as_usual && !(next && FOLLOW(next->routes));
}

ALWAYS_INLINE bool may_suppress(const struct link_rule *rule, const struct route_attrs *attrs)
{
	return rule->suppression == SUPPRESS_DEFAULT ? attrs->span == SPAN_DEFAULT
						     : rule->suppression == SUPPRESS_OTHERWISE;
}

/* A bit for each rule that applies to the packet that has @words, and for any past the last. */
ALWAYS_INLINE uint32_t rules_that_apply(const struct link_rules *rules,
					const uint32_t words[PACKET_WORDS])
{
	test_lanes failed = {0};
	uint64_t halves[2];
	for (const struct word_test *test = rules->tests; test < rules->tests + rules->test_count;
	     test++) {
		const test_lanes offset = (test->mask & words[test->word]) - test->first;
		failed |= test->bit & (test_lanes)((signed_lanes)offset > (signed_lanes)test->span);
	}
	memcpy(halves, &failed, sizeof(halves));
	halves[0] |= halves[1];
	return ~(uint32_t)(halves[0] | halves[0] >> 32) ^ rules->inverted;
}

#endif
