/* SPDX-License-Identifier: MIT */
/*
 * The space of a view. Nodes are appended to its areas and never freed one by one, so a reader may
 * stay in a replaced node for as long as it likes. move.h says what happens when an area is full.
 */
#ifndef FIB_FLAT_SPACE_H
#define FIB_FLAT_SPACE_H

#include "flat/node.h"

/* What a view for @nodes and the codes of @flat takes, or UINT64_MAX if none can hold them. */
#define space_bytes FAMILY(space_bytes)
uint64_t space_bytes(const struct flat *flat, const struct extent *nodes);

/* What it should take at most. */
#define space_budget FAMILY(space_budget)
uint64_t space_budget(size_t prefixes);

/* What a new plan may take of that. The rest is for growth, so that the plan lasts. */
ALWAYS_INLINE uint64_t space_planned_budget(size_t prefixes)
{
	return space_budget(prefixes) / 10 * 9;
}

/* Whether nodes of @bytes are within that, with their spare room and their bitmaps. */
ALWAYS_INLINE bool space_may_plan(uint64_t bytes, size_t prefixes)
{
	return bytes + bytes / 4 <= space_planned_budget(prefixes);
}

/*
 * Give @next, a copy of the index with its codes laid out, a new view with room for @nodes and some
 * to spare, and with @root placed in it. Return: 0 or -ENOMEM.
 */
#define space_open FAMILY(space_open)
int space_open(struct flat *next, const struct extent *nodes, struct node *root);

/* Let readers switch to the finished view of @next, and make it the index. */
#define space_publish FAMILY(space_publish)
void space_publish(struct flat *flat, const struct flat *next);

/* Leave @flat without a view. */
#define space_close FAMILY(space_close)
void space_close(struct flat *flat);

/* Count @child of @parent, and all under it, as replaced. */
#define space_forget FAMILY(space_forget)
void space_forget(struct flat *flat, const struct node *parent, const struct node *child);

/* The largest code in the narrow @node. */
#define narrow_largest FAMILY(narrow_largest)
uint32_t narrow_largest(const struct flat *flat, const struct node *node);

ALWAYS_INLINE void extent_add(struct extent *sum, const struct extent *more)
{
	for (enum area area = 0; area < AREAS; area++)
		sum->slots[area] += more->slots[area];
	sum->keyed_codes += more->keyed_codes;
	sum->hosts += more->hosts;
}

ALWAYS_INLINE void extent_raise(struct extent *extent, const struct extent *least)
{
	for (enum area area = 0; area < AREAS; area++)
		extent->slots[area] = MAX(extent->slots[area], least->slots[area]);
	extent->keyed_codes = MAX(extent->keyed_codes, least->keyed_codes);
	extent->hosts = MAX(extent->hosts, least->hosts);
}

#endif
