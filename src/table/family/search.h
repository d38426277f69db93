/* SPDX-License-Identifier: MIT */
/* Choosing among the routes that cover an address: by destination, source, then metric. */
#ifndef FIB_TABLE_FAMILY_SEARCH_H
#define FIB_TABLE_FAMILY_SEARCH_H

#include "table/family/store.h"

struct query {
	struct key src;
	unsigned int src_len; /* 0 to see plain routes only */
	bool hides_plain;     /* Linux's rule */
	bool sees_staged;
	accept_fn *accept;
	void *ctx;
};

/* For a lookup from the first @src_len bits of the address at @src, or with NULL, from nowhere. */
ALWAYS_INLINE struct query query_from(const struct fib_table *t, const void *src,
				      unsigned int src_len)
{
	const bool is_linux = t->sources == FIB_SOURCES_LINUX;

	if (!src || !src_len)
		return (struct query){.src_len = is_linux ? KEY_BITS : 0, .hides_plain = is_linux};
	return (struct query){.src = key_load(src), .src_len = src_len, .hides_plain = is_linux};
}

/* Whether the first record of @run answers every lookup without a predicate, as most do. */
ALWAYS_INLINE bool run_is_simple(const struct record *run)
{
	return !run_sources(run) && !FOLLOW(run->is_staged);
}

/* The best route of one destination, or NULL. A refusal clears @query->hides_plain. */
#define search_run FAMILY(search_run)
const struct record *search_run(struct record *run, struct query *query);

/* The best route from @run, which may be NULL, or from the shorter destinations that cover it. */
#define search_from FAMILY(search_from)
const struct record *search_from(const struct fib_table *t, struct record *run,
				 struct query *query);

/* The run of the longest prefix in @tree that covers @run's and is shorter. */
ALWAYS_INLINE struct record *shorter_run(const struct tree_ops *ops, const struct tree *tree,
					 const struct record *run)
{
	return run->len ? ops->longest(tree, run->key, run->len - 1U) : NULL;
}

#endif
