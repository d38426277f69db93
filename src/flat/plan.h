/* SPDX-License-Identifier: MIT */
/*
 * Choosing strides: the dynamic programme of controlled prefix expansion (Srinivasan and Varghese),
 * which finds the least memory within a number of levels. Here a subtree may also be keyed.
 */
#ifndef FIB_FLAT_PLAN_H
#define FIB_FLAT_PLAN_H

#include "flat/node.h"

/* How readily a plan turns to keyed nodes, which are small but slow. */
enum plan_style {
	PLAN_DENSE,	/* hardly for a prefix up to /24 or /48. It suits the Internet's table. */
	PLAN_SPARSE,	/* wherever they are smaller */
	PLAN_ALL_KEYED, /* for a table whose other plans have more slots than an entry can reach */
};

/* Made for sorted @items that share their first @depth bits and are all longer than that. */
struct plan {
	const struct item *items;
	size_t count;
	unsigned int depth;
	struct keyed_cost keyed_cost;
	unsigned int width; /* of a narrow slot */
	void *scratch;
	size_t scratch_size;
	struct costs *sums;
	struct choice *choices;
	uint32_t *first_choice;
};

/* The style to try first for the items of @plan. */
#define plan_first_style FAMILY(plan_first_style)
enum plan_style plan_first_style(const struct plan *plan);

#define plan_keyed_cost FAMILY(plan_keyed_cost)
struct keyed_cost plan_keyed_cost(enum plan_style style, size_t prefixes);

/* Takes the first three fields as set, and the rest as zero. Return: 0 or -ENOMEM. */
#define plan_open FAMILY(plan_open)
int plan_open(struct plan *plan, struct heap *heap);

#define plan_close FAMILY(plan_close)
void plan_close(struct plan *plan, struct heap *heap);

/* A plan may be solved more than once. */
#define plan_solve FAMILY(plan_solve)
void plan_solve(struct plan *plan, struct keyed_cost keyed_cost, unsigned int width);

/* The stride for the subtree at @depth with @count items from @first; 0 means a keyed node. */
#define plan_bits FAMILY(plan_bits)
unsigned int plan_bits(const struct plan *plan, size_t first, size_t count, unsigned int depth,
		       unsigned int levels);

/* For a plan at depth 0: the number of levels at which memory and depth together cost least. */
#define plan_levels FAMILY(plan_levels)
unsigned int plan_levels(const struct plan *plan);

#define plan_root_bits FAMILY(plan_root_bits)
unsigned int plan_root_bits(const struct plan *plan, unsigned int levels);

/* Whether a new plan would make a narrow node from @start to @end finer, for a prefix of @len. */
#define plan_would_refine FAMILY(plan_would_refine)
bool plan_would_refine(struct keyed_cost cost, unsigned int start, unsigned int end,
		       unsigned int len);

#endif
