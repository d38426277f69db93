/* SPDX-License-Identifier: MIT */
/*
 * A table: a route store, which is an LPC-trie or a radix tree, and for the flat engine an index
 * over it. The public calls check and lock here, then go on in code built for the table's family.
 */
#ifndef FIB_TABLE_TABLE_H
#define FIB_TABLE_TABLE_H

#include <libfib/inspect.h>

#include "base/heap.h"
#include "flat/flat.h"
#include "store/tree_root.h"

/* Each part has its own cache lines, so that a change disturbs only the readers it must. */
struct fib_table {
	/* What every lookup reads. */
	/* By whether the address is IPv6. Where there is no index, it is the store's view. */
	const struct view *views[2];
	const struct rcu_flavor_struct *flavor;
	bool has_quick_lookups; /* its read sections are inlined and fenceless */
	const struct tree_ops *ops;
	int family;
	enum fib_engine engine;
	enum fib_sources sources;

	/* What a search of the store reads. */
	_Alignas(CACHE_LINE) struct tree tree;
	unsigned long changes; /* see store_read_begin() */

	/* The writer's. */
	_Alignas(CACHE_LINE) pthread_mutex_t lock;
	size_t count, source_count, max_routes;
	void (*release)(void *ctx, const struct fib_route *route);
	void *release_ctx;
	/* The change under way, which the index is to see before readers of the store do. */
	struct {
		bool has_staged;
		const struct record *replaced;
		uint32_t replacement;
	} pending;
	struct flat flat;
	struct heap heap;
};

typedef bool accept_fn(void *ctx, const struct fib_route *route);

/*
 * What exists once for each family, under the names fib__NAME4 and fib__NAME6. Arguments are valid.
 * Changes and inspection hold the writer lock, and queries a read section.
 *
 * The search and the view ask the store alone. @src may be NULL. In a table of the other family
 * they miss.
 */
#define DECLARE_FAMILY(n)                                                                          \
	void fib__table_init##n(struct fib_table *t);                                              \
	int fib__table_add##n(struct fib_table *t, const struct fib_route *route);                 \
	int fib__table_replace##n(struct fib_table *t, const struct fib_route *route);             \
	int fib__table_remove##n(struct fib_table *t, const struct fib_route *route);              \
	int fib__table_add_bulk##n(struct fib_table *t, const struct fib_route *routes,            \
				   size_t count, size_t *failed);                                  \
	int fib__table_find_duplicate##n(struct fib_table *t, const struct fib_route *routes,      \
					 size_t count, size_t *failed);                            \
	void fib__table_flush##n(struct fib_table *t);                                             \
	void fib__table_mark_stale##n(struct fib_table *t);                                        \
	void fib__table_sweep##n(struct fib_table *t);                                             \
	size_t fib__table_maintain_index##n(struct fib_table *t);                                  \
	uint32_t fib__table_search##n(const struct fib_table *t, const void *dst,                  \
				      const void *src);                                            \
	extern const struct view fib__table_store_view##n;                                         \
	void fib__table_read_index_stats##n(const struct fib_table *t, struct fib_stats *stats);   \
	int fib__table_exact##n(const struct fib_table *t, struct fib_route *route);               \
	int fib__table_match##n(const struct fib_table *t, const struct fib_prefix *dst,           \
				const struct fib_prefix *src, accept_fn *accept, void *ctx,        \
				struct fib_route *out);                                            \
	size_t fib__table_list##n(const struct fib_table *t, const struct fib_cursor *cursor,      \
				  struct fib_route *out, size_t room);                             \
	int fib__table_visit##n(const struct fib_table *t, bool with_routes, fib_vertex_fn *visit, \
				void *ctx);                                                        \
	int fib__table_trace##n(const struct fib_table *t, const struct fib_prefix *dst,           \
				const struct fib_prefix *src, fib_vertex_fn *visit, void *ctx);    \
	const char *fib__table_verify##n(const struct fib_table *t);

DECLARE_FAMILY(4)
DECLARE_FAMILY(6)

#define BY_FAMILY(t, name) ((t)->family == AF_INET ? fib__table_##name##4 : fib__table_##name##6)

/* Whether @prefix is of @t's family, not too long, and without bits past its length. */
bool fib__is_valid_prefix(const struct fib_table *t, const struct fib_prefix *prefix);

/* The same for a source, which may also be NULL or empty. */
bool fib__is_valid_source(const struct fib_table *t, const struct fib_prefix *source);

/* Whether @route is not NULL and its key is valid. */
bool fib__is_valid_key(const struct fib_table *t, const struct fib_route *route);

/* Inspection takes a const table, whose lock is not part of its value. */
ALWAYS_INLINE struct fib_table *table_lock(const struct fib_table *t)
{
	struct fib_table *writable = (struct fib_table *)t;

	pthread_mutex_lock(&writable->lock);
	return writable;
}

ALWAYS_INLINE void table_unlock(struct fib_table *t)
{
	pthread_mutex_unlock(&t->lock);
}

ALWAYS_INLINE const struct view *table_view(const struct fib_table *t, bool is_ipv6)
{
	return FOLLOW(t->views[is_ipv6]);
}

ALWAYS_INLINE bool table_has_index(const struct fib_table *t)
{
	return t->engine == FIB_ENGINE_FLAT;
}

#endif
