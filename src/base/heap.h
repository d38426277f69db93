/* SPDX-License-Identifier: MIT */
/*
 * The memory of one table or router: allocation, accounting, and frees that wait for readers.
 * The owner's writer lock covers every call. Retiring an object never allocates and never blocks.
 */
#ifndef FIB_BASE_HEAP_H
#define FIB_BASE_HEAP_H

#include <pthread.h>
#include <stdint.h>

#include <libfib/fib.h>

#include "base/pool.h"
#include "base/rcu.h"

/* What an object is counted as. HEAP_ROUTE objects are small, and if retired pass release_route. */
enum heap_kind { HEAP_OTHER, HEAP_ROUTE, HEAP_NODE, HEAP_INDEX, HEAP_KINDS };

/* Embedded in an object to have @run called on it after a grace period. */
struct deferred {
	struct deferred *next;
	void (*run)(struct deferred *deferred);
};

/* What was retired between two moments, and is freed together. */
struct generation {
	struct large_object *large;
	struct deferred *deferred;
	size_t bytes;
	unsigned long ticket;
	bool in_use;
	bool needs_owner; /* it has a deferred call, or a route to release */
	bool has_plain;	  /* it has something else */
};

struct heap {
	struct fib_allocator allocator;
	const struct rcu_flavor_struct *flavor;
	struct grace_clock *clock;
	void (*release_route)(struct heap *heap, const void *route);
	struct pool pool;
	struct generation generations[POOL_GENERATIONS];
	unsigned int open;	/* the generation that takes new retirements */
	unsigned long closings; /* how often a generation has been closed */
	int64_t closed_at_ms;	/* when the last one was, on the monotonic clock */
	bool needs_ticket;	/* something was retired since the last fib__heap_poll() */
	size_t large_bytes;	/* taken from the allocator outside the pool */
	size_t live_bytes[HEAP_KINDS];
	/* For fib__heap_tend(). */
	pthread_mutex_t *owner_lock;
	struct chore chore;
	bool has_chore;
	bool was_polled; /* since the chore last ran */
	/* Set while the owner has work that it spreads over its changes. A call does a little. */
	void (*step)(void *ctx);
	void *step_ctx;
};

/* Allocates nothing. @allocator and @flavor may be NULL. Return: as fib__grace_clock(). */
int fib__heap_init(struct heap *heap, const struct fib_allocator *allocator,
		   const struct rcu_flavor_struct *flavor);

/*
 * Have the clock's thread free what is due, and call any @step, while the owner is quiet. It takes
 * the writer @lock for that. It leaves out what only the owner's own calls may do: all frees of a
 * caller's allocator, releases, and deferred calls. @heap must not move afterwards.
 */
void fib__heap_tend(struct heap *heap, pthread_mutex_t *lock);

/* End that, so that the owner may use the heap without its lock. */
void fib__heap_stop_tending(struct heap *heap);

/* Frees what was retired, without waiting. The owner has freed or retired all else. */
void fib__heap_destroy(struct heap *heap);

/* Uninitialised, aligned to 8 bytes; to a cache line if HEAP_INDEX. NULL if there is no memory. */
void *fib__alloc(struct heap *heap, enum heap_kind kind, size_t size);

/* Free at once an object that no reader has seen. NULL is ignored. */
void fib__free(struct heap *heap, enum heap_kind kind, void *object, size_t size);

/* Free an unlinked object after a grace period. Its bytes stay untouched until then. */
void fib__retire(struct heap *heap, enum heap_kind kind, void *object, size_t size);

/* Call @run after a grace period, from inside a later poll. It may free, retire and defer. */
void fib__defer(struct heap *heap, struct deferred *deferred, void (*run)(struct deferred *));

/* End an update: start the grace period of what it retired, and free what is due. */
void fib__heap_poll(struct heap *heap);

/* Whether a stalled reader holds back so much that the owner should refuse to grow. */
bool fib__heap_is_backlogged(const struct heap *heap);

size_t fib__heap_retired_bytes(const struct heap *heap);
size_t fib__heap_total_bytes(const struct heap *heap);

/*
 * Wait for readers and free all that was retired before the call. It takes @lock, the owner's
 * writer lock, but not while it waits: a writer may be inside a read section.
 * Return: as fib__grace_wait().
 */
int fib__heap_barrier(struct heap *heap, pthread_mutex_t *lock);

#endif
