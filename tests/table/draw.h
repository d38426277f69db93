/* SPDX-License-Identifier: MIT */
/* Random routes, in the styles that make a table take different forms. */
#ifndef TABLE_DRAW_H
#define TABLE_DRAW_H

#include "table/rig.h"

enum layout {
	LAYOUT_NESTED,	  /* mutated from the table's own: parents, children and siblings */
	LAYOUT_VIEW,	  /* like the Internet's: clusters of /24s or /48s under aggregates */
	LAYOUT_DENSE,	  /* long prefixes that fill a few blocks, for wide nodes */
	LAYOUT_SCATTERED, /* long prefixes far apart, for path compression */
	LAYOUT_HOSTS,	  /* host routes at random in a few subnets, which may have routes too */
	LAYOUT_MIXED,
	LAYOUTS,
};

/* Next hops decide the width of the flat index's slots, and whether it needs a dictionary. */
enum values {
	VALUES_TINY,
	VALUES_BYTE,
	VALUES_SHORT,
	VALUES_FEW_LARGE,
	VALUES_MANY_LARGE,
	VALUES_ANY,
	VALUES_EDGES, /* around powers of two */
	VALUE_KINDS,
};

struct style {
	enum layout layout;
	enum values values;
	bool sources; /* ignored for IPv4 */
};

struct style draw_style(struct rig *rig);
uint32_t draw_nexthop(struct rig *rig, enum values values);
struct fib_prefix draw_prefix(struct rig *rig, enum layout layout);

/* Its key may be in the table. */
struct fib_route draw_route(struct rig *rig, struct style style);

/* @n routes with keys that differ from each other and from the table's, to be freed. */
struct fib_route *draw_new_routes(struct rig *rig, struct style style, size_t n);

/* An add, replace or remove that mostly succeeds, and tends to bring the table to @size routes. */
struct fib_change draw_change(struct rig *rig, struct style style, size_t size);

/* Add @n new routes in one call. */
void rig_load(struct rig *rig, struct style style, size_t n);

/* Make @steps changes from draw_change(), checking around each. */
void rig_churn(struct rig *rig, struct style style, size_t size, size_t steps);

/* Route number @i of length @len inside @block, counting from its start. */
struct fib_route nth_route(const struct fib_prefix *block, unsigned int len, uint32_t i,
			   uint32_t nexthop);

#endif
