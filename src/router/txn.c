/* SPDX-License-Identifier: MIT */
/*
 * A table frees its retired memory only in its own calls, and may never change again. So the router
 * lists the tables that have some, and visits them once a grace period: the "timer" is a deferred
 * call that does nothing else. A stalled reader thus adds nothing to the cost of a change.
 */
#include "router/txn.h"

#include <libfib/inspect.h>

#include "locals/locals.h"

static void fire_timer(struct deferred *timer)
{
	struct garbage_watch *garbage = CONTAINER_OF(timer, struct garbage_watch, timer);
	garbage->timer_is_set = false;
	garbage->timer_has_fired = true;
}

static void sort_changed(struct garbage_watch *garbage)
{
	struct watched_store *watched, *next;
	cds_list_for_each_entry_safe (watched, next, &garbage->changed, in_list) {
		struct fib_memory memory;
		cds_list_del_init(&watched->in_list);
		if (fib_read_memory(watched->store, &memory) == 0 && memory.retired)
			cds_list_add_tail(&watched->in_list, &garbage->waiting);
	}
}

static void reclaim_waiting(struct fib_router *router)
{
	struct garbage_watch *garbage = &router->garbage;
	struct watched_store *watched, *next;
	cds_list_for_each_entry_safe (watched, next, &garbage->waiting, in_list)
		if (!fib_reclaim(watched->store))
			cds_list_del_init(&watched->in_list);
	garbage->in_locals = garbage->in_locals && fib__locals_reclaim(router->locals);
	garbage->timer_has_fired = false;
}

void fib__txn_reclaim(struct fib_router *router)
{
	struct garbage_watch *garbage = &router->garbage;
	sort_changed(garbage);
	fib__heap_poll(&router->heap);
	if (garbage->timer_has_fired)
		reclaim_waiting(router);
	if (garbage->timer_is_set || (cds_list_empty(&garbage->waiting) && !garbage->in_locals))
		return;
	garbage->timer_is_set = true;
	fib__defer(&router->heap, &garbage->timer, fire_timer);
	fib__heap_poll(&router->heap);
}

int fib__txn_end(struct fib_router *router, int result)
{
	fib__txn_reclaim(router);
	return router_unlock(router, result);
}

int fib__may_grow(struct fib_router *router)
{
	return fib__heap_is_backlogged(&router->heap) ? -EAGAIN : 0;
}
