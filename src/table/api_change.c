/* SPDX-License-Identifier: MIT */
/* The public calls that change a table: checks, the writer lock, and reclamation. */
#include <errno.h>
#include <string.h>

#include "table/table.h"

/* fib_apply() fetches the paths of so many changes together, then looks at what can be freed. */
enum { CHANGE_GROUP = 32 };

/* A table with fewer routes is in the cache anyway. */
enum { MIN_ROUTES_TO_WARM = 16384 };

static void end_change(struct fib_table *t)
{
	fib__heap_poll(&t->heap);
	table_unlock(t);
}

static bool is_valid_route(const struct fib_table *t, const struct fib_route *route)
{
	return fib__is_valid_key(t, route) && route->nexthop != FIB_MISS;
}

static int change_locked(struct fib_table *t, enum fib_op op, const struct fib_route *route)
{
	switch (op) {
	case FIB_OP_ADD:
		return is_valid_route(t, route) ? BY_FAMILY(t, add)(t, route) : -EINVAL;
	case FIB_OP_REPLACE:
		return is_valid_route(t, route) ? BY_FAMILY(t, replace)(t, route) : -EINVAL;
	case FIB_OP_REMOVE:
		return fib__is_valid_key(t, route) ? BY_FAMILY(t, remove)(t, route) : -EINVAL;
	}
	return -EINVAL;
}

/*
 * A change mostly waits for memory, first in the store and then in the index. A lookup in the index
 * has no branch to stall on, so its misses overlap with those of the store.
 */
static void warm_index(const struct fib_table *t, const struct fib_prefix *dst)
{
	const struct fib_index *index = &(*t->flat.published)->index;

	if (t->count < MIN_ROUTES_TO_WARM)
		return;

	const size_t code = t->family == AF_INET
				    ? fib_index_walk(index, key_at(&dst->addr, 0, false))
				    : fib_index_walk(index, key_at(&dst->addr, 0, true));
	__asm__ volatile("" : : "r"(code));
}

/* The same for a group of changes, whose misses overlap in the store too. */
static void warm_group(const struct fib_table *t, const struct fib_change *changes, size_t n)
{
	const size_t size = t->family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
	char addresses[CHANGE_GROUP * sizeof(struct in6_addr)];
	uint32_t unused[CHANGE_GROUP];

	if (t->count < MIN_ROUTES_TO_WARM)
		return;
	for (size_t i = 0; i < n; i++)
		memcpy(addresses + i * size, &changes[i].route.dst.addr, size);
	const struct view *view = *t->flat.published;
	view_find_group(t, addresses, unused, n, NULL, view, t->family == AF_INET6);
	if (t->flat.view)
		view->ask_store(t, addresses, NULL, unused, first_bits(n));
}

static int change(struct fib_table *t, enum fib_op op, const struct fib_route *route)
{
	if (!t || !route)
		return -EINVAL;
	table_lock(t);
	warm_index(t, &route->dst);

	const int err = change_locked(t, op, route);
	end_change(t);
	return err;
}

int fib_add(struct fib_table *t, const struct fib_route *r)
{
	return change(t, FIB_OP_ADD, r);
}

int fib_replace(struct fib_table *t, const struct fib_route *r)
{
	return change(t, FIB_OP_REPLACE, r);
}

int fib_remove(struct fib_table *t, const struct fib_route *r)
{
	return change(t, FIB_OP_REMOVE, r);
}

ssize_t fib_apply(struct fib_table *t, struct fib_change *changes, size_t n)
{
	ssize_t failures = 0;

	if (!t || (!changes && n))
		return -EINVAL;
	table_lock(t);
	for (size_t i = 0; i < n; i++) {
		if (i % CHANGE_GROUP == 0) {
			fib__heap_poll(&t->heap);
			warm_group(t, changes + i, MIN(n - i, (size_t)CHANGE_GROUP));
		}
		changes[i].result = change_locked(t, changes[i].op, &changes[i].route);
		failures += changes[i].result != 0;
	}
	end_change(t);
	return failures;
}

/* Blame the route at which adding them one by one would have stopped. */
static int add_bulk_locked(struct fib_table *t, const struct fib_route *routes, size_t n,
			   size_t *failed)
{
	const size_t room = t->max_routes - t->count;
	size_t valid = 0;

	while (valid < n && valid <= room && is_valid_route(t, &routes[valid]))
		valid++;
	if (valid == n && n <= room)
		return fib__heap_is_backlogged(&t->heap)
			       ? -EAGAIN
			       : BY_FAMILY(t, add_bulk)(t, routes, n, failed);
	if (BY_FAMILY(t, find_duplicate)(t, routes, valid, failed) == -EEXIST)
		return -EEXIST;
	*failed = MIN(valid, room);
	return valid > room ? -ENOSPC : -EINVAL;
}

int fib_add_bulk(struct fib_table *t, const struct fib_route *r, size_t n, size_t *failed)
{
	size_t culprit = n;
	int err = !t || (!r && n) ? -EINVAL : 0;

	if (!err && n) {
		table_lock(t);
		err = add_bulk_locked(t, r, n, &culprit);
		end_change(t);
	}
	if (err && failed)
		*failed = culprit;
	return err;
}

void fib_flush(struct fib_table *t)
{
	if (!t)
		return;
	table_lock(t);
	BY_FAMILY(t, flush)(t);
	end_change(t);
}

void fib_mark_stale(struct fib_table *t)
{
	if (!t)
		return;
	table_lock(t);
	BY_FAMILY(t, mark_stale)(t);
	end_change(t);
}

size_t fib_sweep(struct fib_table *t)
{
	if (!t)
		return 0;
	table_lock(t);

	const size_t before = t->count;
	BY_FAMILY(t, sweep)(t);

	const size_t removed = before - t->count;
	end_change(t);
	return removed;
}

size_t fib_reclaim(struct fib_table *t)
{
	if (!t)
		return 0;
	table_lock(t);

	const size_t successor = BY_FAMILY(t, maintain_index)(t);
	fib__heap_poll(&t->heap);

	const size_t waiting = successor + fib__heap_retired_bytes(&t->heap);
	table_unlock(t);
	return waiting;
}

int fib_barrier(struct fib_table *t)
{
	return t ? fib__heap_barrier(&t->heap, &t->lock) : -EINVAL;
}
