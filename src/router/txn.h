/* SPDX-License-Identifier: MIT */
/* A turn at the router: its lock, telling lookups of a change, and the frees that end it. */
#ifndef FIB_ROUTER_TXN_H
#define FIB_ROUTER_TXN_H

#include "router/state.h"

/* A table's store, on a list of struct garbage_watch or else linked to itself. */
struct watched_store {
	struct cds_list_head in_list;
	struct fib_table *store;
};

ALWAYS_INLINE void advance_epoch(struct fib_router *router)
{
	PUBLISH(router->epoch, router->epoch + 1);
}

/* Reading back takes the writers' lock, which is no change to the router as callers see it. */
static inline struct fib_router *router_lock(const struct fib_router *router)
{
	struct fib_router *locked = (struct fib_router *)router;
	pthread_mutex_lock(&locked->lock);
	return locked;
}

static inline int router_unlock(struct fib_router *router, int result)
{
	pthread_mutex_unlock(&router->lock);
	return result;
}

/* Note that the store has changed, and so may have retired memory. */
static inline void watch_store(struct fib_router *router, struct watched_store *watched)
{
	if (cds_list_empty(&watched->in_list))
		cds_list_add_tail(&watched->in_list, &router->garbage.changed);
}

/* Do the frees that are due, in the router and in all its tables. */
void fib__txn_reclaim(struct fib_router *router);

/* Reclaim and unlock. Return: @result. */
int fib__txn_end(struct fib_router *router, int result);

/* 0, or -EAGAIN while a stalled reader holds back too much. */
int fib__may_grow(struct fib_router *router);

#endif
