/* SPDX-License-Identifier: MIT */
/*
 * Records, shared by content and numbered by the values that tables hold. A value is used again
 * only after a grace period, because a reader may have it from a table and not yet have followed
 * it.
 */
#include "base/hash.h"
#include "router/nexthop.h"
#include "router/routes.h"

#define MIN_CAPACITY 16

static size_t slots_size(size_t capacity)
{
	return sizeof(struct record_slots) + capacity * sizeof(union record_slot);
}

/* Odd, unlike any pointer, so that a walk can tell the free slots. */
static size_t free_mark(size_t value)
{
	return 2 * value + 1;
}

static int reserve_value(struct fib_router *router)
{
	struct record_slots *old = router->slots;
	if (router->free_value || (old && router->value_count < old->capacity))
		return 0;
	const size_t capacity = old ? 2 * old->capacity : MIN_CAPACITY;
	struct record_slots *slots = new_object(router, slots_size(capacity));
	if (!slots)
		return -ENOMEM;
	slots->capacity = capacity;
	if (old)
		memcpy(slots->at, old->at, old->capacity * sizeof(old->at[0]));
	/* Pairs with FOLLOW() in record_at(). */
	PUBLISH(router->slots, slots);
	if (old)
		retire_object(router, old, slots_size(old->capacity));
	return 0;
}

/* @free_value and the links of its list count from 1, so that 0 ends it. */
static uint32_t take_value(struct fib_router *router)
{
	if (!router->free_value)
		return (uint32_t)router->value_count++;
	const size_t value = router->free_value - 1;
	router->free_value = router->slots->at[value].next_free / 2;
	return (uint32_t)value;
}

static void release_record(struct deferred *deferred)
{
	struct record *record = CONTAINER_OF(deferred, struct record, release);
	struct fib_router *router = record->router;
	/* A router that is being destroyed has no slots any more. */
	if (router->slots)
		PUBLISH(router->slots->at[record->value].next_free, free_mark(router->free_value));
	router->free_value = (size_t)record->value + 1;
	free_object(router, record, sizeof(*record));
}

struct record *fib__record_next(const struct fib_router *router, size_t *position)
{
	while (*position < router->value_count) {
		const union record_slot slot = router->slots->at[(*position)++];
		if (slot.next_free % 2 == 0 && slot.record->refs)
			return slot.record;
	}
	return NULL;
}

bool fib__records_agree(const struct record *a, const struct record *b)
{
	return a->nexthop == b->nexthop && a->table == b->table && a->family == b->family &&
	       a->type == b->type && a->tos == b->tos && a->scope == b->scope &&
	       a->protocol == b->protocol && a->metric == b->metric && a->mtu == b->mtu &&
	       a->preference == b->preference && a->source_family == b->source_family &&
	       (!a->source_family ||
		memcmp(&a->source.v6, &b->source.v6, sizeof(a->source.v6)) == 0);
}

static bool is_like(const struct set_node *node, const void *wanted)
{
	const struct record *record = CONTAINER_OF(node, const struct record, node);
	const struct record *model = wanted;
	return fib__records_agree(record, model) && record->span == model->span &&
	       record->age == model->age && record->of_address == model->of_address &&
	       record->has_src == model->has_src && record->stale == model->stale;
}

static uint32_t hash_record(uint64_t hash, const struct record *model)
{
	const uint32_t small = (uint32_t)model->type << 24 | (uint32_t)model->tos << 16 |
			       (uint32_t)model->protocol << 8 | model->span;
	hash = hash_word(hash, (uintptr_t)model->nexthop);
	hash = hash_word(hash, (uint64_t)model->table << 32 | model->metric);
	hash = hash_word(hash, (uint64_t)(model->age + (model->mtu << 16)) << 32 | small);
	if (model->source_family)
		hash = hash_bytes(hash, &model->source, sizeof(model->source));
	return hash_finish(hash);
}

static void count_in_nexthop(const struct record *record, bool in)
{
	struct nexthop *nexthop = record->nexthop;
	const size_t step = in ? 1 : SIZE_MAX;
	if (nexthop && record->family == AF_INET6)
		nexthop->ipv6_records += step;
	else if (nexthop && record->scope == FIB_RT_HOST)
		nexthop->host_records += step;
}

int fib__record_get(struct fib_router *router, const struct record *model, struct record **out)
{
	const uint32_t key = hash_record(router->seed, model);
	struct set_node *node = fib__set_find(&router->records, key, is_like, model);
	if (node) {
		*out = CONTAINER_OF(node, struct record, node);
		(*out)->refs++;
		return 0;
	}
	if (fib__set_reserve(&router->records, &router->heap) || reserve_value(router))
		return -ENOMEM;
	struct record *record = new_object(router, sizeof(*record));
	if (!record)
		return -ENOMEM;
	*record = *model;
	record->node.key = key;
	record->refs = 1;
	record->router = router;
	record->value = take_value(router);
	if (record->nexthop)
		record->nexthop->refs++;
	count_in_nexthop(record, true);
	fib__set_insert(&router->records, &record->node);
	PUBLISH(router->slots->at[record->value].record, record);
	*out = record;
	return 0;
}

void fib__record_put(struct fib_router *router, struct record *record)
{
	if (--record->refs)
		return;
	fib__set_remove(&router->records, &record->node);
	count_in_nexthop(record, false);
	fib__nexthop_put(router, record->nexthop);
	fib__defer(&router->heap, &record->release, release_record);
}

void fib__records_destroy(struct fib_router *router)
{
	fib__set_destroy(&router->records, &router->heap);
	if (router->slots)
		free_object(router, router->slots, slots_size(router->slots->capacity));
	router->slots = NULL;
}
