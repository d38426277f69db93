/* SPDX-License-Identifier: MIT */
/*
 * Accounting and deferred frees. Retired objects join the open generation. It is closed as soon as
 * the closed one has been freed, and is freed in turn when its last ticket comes due.
 */
#include "base/heap.h"

#include <time.h>

/* A backlog counts only when both large and old: a fast writer alone can make it either. */
#define BACKLOG_BYTES ((size_t)256 << 20)
#define BACKLOG_MS    1000

/* Two rounds cover both generations; the rest cover what deferred calls retire in turn. */
enum { BARRIER_ROUNDS = 6 };

/* Precedes each object that is too large for the pool, a cache line before it. */
struct large_object {
	struct large_object *next;
	size_t block_size;
};

static int64_t monotonic_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool is_pooled(enum heap_kind kind, size_t size)
{
	return size <= POOL_MAX_OBJECT && kind != HEAP_INDEX;
}

static bool is_released(const struct heap *heap, enum heap_kind kind)
{
	return kind == HEAP_ROUTE && heap->release_route;
}

static size_t footprint(enum heap_kind kind, size_t size)
{
	if (is_pooled(kind, size))
		return MAX(ROUND_UP(size, POOL_GRAIN), (size_t)POOL_MIN_OBJECT);
	return CACHE_LINE + size;
}

static struct large_object *header_of(void *object)
{
	return (void *)((char *)object - CACHE_LINE);
}

static void *alloc_large(struct heap *heap, size_t block_size)
{
	struct large_object *header = fib__block_take(&heap->allocator, block_size, CACHE_LINE);
	if (!header)
		return NULL;

	header->block_size = block_size;
	heap->large_bytes += fib__block_bytes(&heap->allocator, block_size, CACHE_LINE);
	return (char *)header + CACHE_LINE;
}

static void free_large(struct heap *heap, struct large_object *header)
{
	heap->large_bytes -= fib__block_bytes(&heap->allocator, header->block_size, CACHE_LINE);
	fib__block_give(&heap->allocator, header, header->block_size, CACHE_LINE);
}

int fib__heap_init(struct heap *heap, const struct fib_allocator *allocator,
		   const struct rcu_flavor_struct *flavor)
{
	*heap = (struct heap){
		.allocator = allocator ? *allocator : fib__default_allocator,
		.flavor = flavor,
	};
	return fib__grace_clock(flavor, &heap->clock);
}

void *fib__alloc(struct heap *heap, enum heap_kind kind, size_t size)
{
	if (size > PTRDIFF_MAX)
		return NULL;

	const size_t bytes = footprint(kind, size);
	void *object = is_pooled(kind, size) ? fib__pool_alloc(&heap->pool, &heap->allocator, bytes,
							       is_released(heap, kind))
					     : alloc_large(heap, bytes);
	if (object)
		heap->live_bytes[kind] += bytes;
	return object;
}

void fib__free(struct heap *heap, enum heap_kind kind, void *object, size_t size)
{
	if (!object)
		return;
	heap->live_bytes[kind] -= footprint(kind, size);
	if (is_pooled(kind, size))
		fib__pool_free(&heap->pool, &heap->allocator, object);
	else
		free_large(heap, header_of(object));
}

static struct generation *use_open_generation(struct heap *heap)
{
	heap->needs_ticket = true;
	heap->generations[heap->open].in_use = true;
	return &heap->generations[heap->open];
}

void fib__retire(struct heap *heap, enum heap_kind kind, void *object, size_t size)
{
	struct generation *open = use_open_generation(heap);

	heap->live_bytes[kind] -= footprint(kind, size);
	open->bytes += footprint(kind, size);
	*(is_released(heap, kind) ? &open->needs_owner : &open->has_plain) = true;
	if (is_pooled(kind, size)) {
		fib__pool_retire(&heap->pool, object, heap->open);
		return;
	}
	header_of(object)->next = open->large;
	open->large = header_of(object);
}

void fib__defer(struct heap *heap, struct deferred *deferred, void (*run)(struct deferred *))
{
	struct generation *open = use_open_generation(heap);

	*deferred = (struct deferred){.next = open->deferred, .run = run};
	open->deferred = deferred;
	open->needs_owner = true;
}

static void report_route(void *ctx, const void *route)
{
	struct heap *heap = ctx;

	heap->release_route(heap, route);
}

static struct generation *closed_generation(struct heap *heap)
{
	return &heap->generations[!heap->open];
}

/* Free the objects of a generation. Without @report, those to be released stay. */
static void free_objects(struct heap *heap, unsigned int number, pool_report_fn *report)
{
	struct generation *generation = &heap->generations[number];

	while (generation->large) {
		struct large_object *header = generation->large;

		generation->large = header->next;
		generation->bytes -= header->block_size;
		free_large(heap, header);
	}
	generation->bytes -= fib__pool_drain(&heap->pool, &heap->allocator, number, report, heap);
	generation->has_plain = false;
}

static void free_closed_generation(struct heap *heap)
{
	struct generation *closed = closed_generation(heap);

	while (closed->deferred) {
		struct deferred *deferred = closed->deferred;

		closed->deferred = deferred->next;
		deferred->run(deferred);
	}
	free_objects(heap, !heap->open, report_route);
	*closed = (struct generation){0};
}

static void schedule_chore(struct heap *heap)
{
	if (heap->has_chore || !heap->owner_lock ||
	    (!heap->step && !heap->generations[0].has_plain && !heap->generations[1].has_plain))
		return;
	heap->has_chore = true;
	fib__chore_schedule(heap->clock, &heap->chore);
}

static void take_ticket(struct heap *heap)
{
	if (heap->needs_ticket)
		heap->generations[heap->open].ticket = fib__grace_ticket(heap->clock);
	heap->needs_ticket = false;
}

static void tend_while_quiet(struct chore *chore)
{
	struct heap *heap = CONTAINER_OF(chore, struct heap, chore);

	if (pthread_mutex_trylock(heap->owner_lock)) {
		fib__chore_schedule(heap->clock, chore);
		return;
	}
	if (heap->step && !heap->was_polled)
		heap->step(heap->step_ctx);
	heap->was_polled = false;
	take_ticket(heap);
	for (unsigned int number = 0; number < POOL_GENERATIONS; number++) {
		struct generation *generation = &heap->generations[number];

		if (!generation->has_plain || !fib__grace_is_due(heap->clock, generation->ticket))
			continue;
		free_objects(heap, number, NULL);
		generation->in_use = generation->needs_owner;
	}
	heap->has_chore = false;
	schedule_chore(heap);
	pthread_mutex_unlock(heap->owner_lock);
}

void fib__heap_tend(struct heap *heap, pthread_mutex_t *lock)
{
	if (heap->allocator.free != fib__default_allocator.free)
		return;
	heap->owner_lock = lock;
	heap->chore = (struct chore){CDS_LIST_HEAD_INIT(heap->chore.link), tend_while_quiet};
}

void fib__heap_stop_tending(struct heap *heap)
{
	if (heap->owner_lock)
		fib__chore_cancel(heap->clock, &heap->chore);
	heap->owner_lock = NULL;
}

/* Closes the open generation if it can. Return: whether a closed one now waits. */
static bool advance_generations(struct heap *heap)
{
	take_ticket(heap);
	if (!closed_generation(heap)->in_use && heap->generations[heap->open].in_use) {
		heap->open = !heap->open;
		heap->closings++;
		heap->closed_at_ms = monotonic_ms();
	}
	return closed_generation(heap)->in_use;
}

void fib__heap_poll(struct heap *heap)
{
	while (advance_generations(heap) &&
	       fib__grace_is_due(heap->clock, closed_generation(heap)->ticket))
		free_closed_generation(heap);
	heap->was_polled = true;
	schedule_chore(heap);
}

int fib__heap_barrier(struct heap *heap, pthread_mutex_t *lock)
{
	int err = fib__grace_wait(heap->flavor);

	pthread_mutex_lock(lock);
	for (int round = 0; !err && round < BARRIER_ROUNDS && advance_generations(heap); round++) {
		const unsigned long closings = heap->closings;

		pthread_mutex_unlock(lock);
		err = fib__grace_wait(heap->flavor);
		pthread_mutex_lock(lock);
		/* Otherwise another writer has freed it, and closed a younger one. */
		if (!err && heap->closings == closings)
			free_closed_generation(heap);
	}
	fib__heap_poll(heap);
	pthread_mutex_unlock(lock);
	return err;
}

void fib__heap_destroy(struct heap *heap)
{
	while (heap->generations[0].in_use || heap->generations[1].in_use) {
		free_closed_generation(heap);
		heap->open = !heap->open;
	}
}

size_t fib__heap_retired_bytes(const struct heap *heap)
{
	return heap->generations[0].bytes + heap->generations[1].bytes;
}

size_t fib__heap_total_bytes(const struct heap *heap)
{
	return heap->pool.bytes + heap->large_bytes;
}

bool fib__heap_is_backlogged(const struct heap *heap)
{
	const struct generation *closed = &heap->generations[!heap->open];

	return fib__heap_retired_bytes(heap) > BACKLOG_BYTES && closed->in_use &&
	       !fib__grace_is_due(heap->clock, closed->ticket) &&
	       monotonic_ms() - heap->closed_at_ms > BACKLOG_MS;
}
