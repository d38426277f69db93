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

enum { MAX_STRIDE = 24 };

/* A figure for each number of levels left, from none up. */
struct costs {
	float with[MAX_LEVELS];
};

/* What a whole index would cost, from one plan of all of it, or from one for each part. */
struct survey {
	struct costs sums[MAX_STRIDE + 1]; /* of the subtrees under a root of so many bits */
	unsigned int min_root_bits;	   /* the depth of the parts */
	size_t count, common;		   /* prefixes, and those of them up to /24 or /48 */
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
	unsigned int reach; /* the first depth whose sum is not set */
	struct choice *choices;
	uint32_t *first_choice;
};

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

/* Count the solved @plan in @survey. */
#define survey_add FAMILY(survey_add)
void survey_add(struct survey *survey, const struct plan *plan);

/* In a table of long prefixes, deep nodes would only put off the keyed ones. */
ALWAYS_INLINE bool survey_suits_dense(const struct survey *survey)
{
	return survey->common >= survey->count / 8;
}

/* The number of levels at which memory and depth together cost least. */
#define survey_levels FAMILY(survey_levels)
unsigned int survey_levels(const struct survey *survey);

#define survey_root_bits FAMILY(survey_root_bits)
unsigned int survey_root_bits(const struct survey *survey, unsigned int levels);

/* No less than the bytes of the nodes, since it counts what keyed ones cost in time too. */
#define survey_bytes FAMILY(survey_bytes)
uint64_t survey_bytes(const struct survey *survey, unsigned int levels);

/* Whether a new plan would make a narrow node from @start to @end finer, for a prefix of @len. */
#define plan_would_refine FAMILY(plan_would_refine)
bool plan_would_refine(struct keyed_cost cost, unsigned int start, unsigned int end,
		       unsigned int len);

#endif
