/* SPDX-License-Identifier: MIT */
/*
 * The route store: whole routes, over a tree of destinations. The source-specific routes of a
 * destination are in a radix tree of sources, which hangs off a record at the head of its run.
 *
 *   2001:db8::/32:  sources -> plain, metric 0 -> plain, metric 5
 *                      v
 *                   from 3fff::/20 ...
 *
 * An add has two steps. Staging links the route, unseen by readers, and can fail or be undone.
 * Committing shows it, and cannot fail.
 */
#ifndef FIB_TABLE_FAMILY_STORE_H
#define FIB_TABLE_FAMILY_STORE_H

#include "store/radix/radix.h"
#include "store/tree.h"
#include "table/table.h"

struct sources {
	struct record record; /* staged until its first route is committed */
	struct tree tree;
	size_t count;
};

/* The sources that head @run, if any. */
ALWAYS_INLINE struct sources *run_sources(const struct record *run)
{
	return KEY_BITS == 128 && run->kind == RECORD_SOURCES ? (struct sources *)run : NULL;
}

/* The plain routes of @run, which may be none. */
ALWAYS_INLINE struct record *run_plain(struct record *run)
{
	return run_sources(run) ? run_next(run) : run;
}

ALWAYS_INLINE struct record staged_record(const struct fib_prefix *prefix, enum record_kind kind,
					  const struct fib_route *route)
{
	return (struct record){
		.nexthop = route->nexthop,
		.metric = route->metric,
		.key = key_of_prefix(prefix),
		.len = prefix->len,
		.kind = kind & 3U,
		.is_staged = true,
	};
}

/*
 * A search that overlaps one change sees the table before it or after. Across two it could miss
 * both a route that comes and the cover that then goes. So the writer counts each finished change,
 * and a reader searches again if the count has moved. It never waits for a change under way.
 */
ALWAYS_INLINE unsigned long store_read_begin(const struct fib_table *t)
{
	return FOLLOW(t->changes);
}

ALWAYS_INLINE bool store_read_is_stale(const struct fib_table *t, unsigned long begun)
{
	return FOLLOW(t->changes) != begun;
}

ALWAYS_INLINE void store_end_change(struct fib_table *t)
{
	PUBLISH(t->changes, t->changes + 1);
}

#define store_route_of FAMILY(store_route_of)
void store_route_of(const struct record *record, struct fib_route *route);

/* The run of exactly this destination, or NULL. */
#define store_run FAMILY(store_run)
struct record *store_run(const struct fib_table *t, const struct fib_prefix *dst);

/* In @run, which may be NULL, the record with the key of @route, staged or not. */
#define store_find FAMILY(store_find)
struct record *store_find(struct record *run, const struct fib_route *route);

/* Sets @record, and the @run of its destination. Return: 0, -EEXIST or -ENOMEM. */
#define store_stage FAMILY(store_stage)
int store_stage(struct fib_table *t, struct tree *tree, const struct fib_route *route,
		struct record **record, struct record **run);

#define store_commit FAMILY(store_commit)
void store_commit(struct fib_table *t, struct record *record);

/* Unlink and retire a record, staged or committed. */
#define store_remove FAMILY(store_remove)
void store_remove(struct fib_table *t, struct record *record);

/* Retire every record. */
#define store_clear FAMILY(store_clear)
void store_clear(struct fib_table *t);

/* The run of the destination of @record, which is linked. */
#define store_run_of FAMILY(store_run_of)
struct record *store_run_of(const struct fib_table *t, const struct record *record);

/* Return: whether to go on. */
typedef bool record_fn(void *ctx, struct record *record);

/* Visit every committed route in order. The writer may remove the one that it is given. */
#define store_each FAMILY(store_each)
void store_each(const struct fib_table *t, record_fn *visit, void *ctx);

#endif
