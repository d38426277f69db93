/* SPDX-License-Identifier: MIT */
/* The hash set: linear probing, at most half full. */
#include "base/set.h"

#include <errno.h>
#include <stdlib.h>

#include "base/hash.h"

#define MIN_SLOTS 4

static struct set_node tombstone;

static size_t slots_size(size_t count)
{
	return object_size(sizeof(struct set_slots) + count * sizeof(struct set_node *));
}

static uint32_t home_of(const struct set_slots *slots, uint32_t key)
{
	return hash_finish(key) & slots->mask;
}

struct set_node *fib__set_find(const struct set *set, uint32_t key, set_match_fn *match,
			       const void *wanted)
{
	const struct set_slots *slots = FOLLOW(set->slots);
	if (!slots)
		return NULL;
	for (uint32_t i = home_of(slots, key);; i = (i + 1) & slots->mask) {
		struct set_node *node = FOLLOW(slots->nodes[i]);
		if (!node)
			return NULL;
		if (node != &tombstone && node->key == key && (!match || match(node, wanted)))
			return node;
	}
}

/* Return: whether it took a slot that had never been used. */
static bool put(struct set_slots *slots, struct set_node *node)
{
	uint32_t i = home_of(slots, node->key);
	while (slots->nodes[i] && slots->nodes[i] != &tombstone)
		i = (i + 1) & slots->mask;
	const bool was_empty = !slots->nodes[i];
	PUBLISH(slots->nodes[i], node);
	return was_empty;
}

int fib__set_reserve(struct set *set, struct heap *heap)
{
	struct set_slots *old = set->slots;
	if (old && set->used < (old->mask + 1) / 2)
		return 0;
	size_t count = MIN_SLOTS;
	while (count < 3 * ((size_t)set->count + 1))
		count *= 2;
	struct set_slots *slots = fib__alloc(heap, HEAP_OTHER, slots_size(count));
	if (!slots)
		return -ENOMEM;
	memset(slots, 0, slots_size(count));
	slots->mask = (uint32_t)count - 1;
	size_t position = 0;
	for (struct set_node *node; (node = fib__set_next(set, &position));)
		put(slots, node);
	/* Pairs with FOLLOW() in fib__set_find(). */
	PUBLISH(set->slots, slots);
	set->used = set->count;
	if (old)
		fib__retire(heap, HEAP_OTHER, old, slots_size((size_t)old->mask + 1));
	return 0;
}

void fib__set_insert(struct set *set, struct set_node *node)
{
	set->used += put(set->slots, node);
	set->count++;
}

void fib__set_remove(struct set *set, const struct set_node *node)
{
	struct set_slots *slots = set->slots;
	uint32_t i = home_of(slots, node->key);
	while (slots->nodes[i] != node)
		i = (i + 1) & slots->mask;
	PUBLISH(slots->nodes[i], &tombstone);
	set->count--;
}

struct set_node *fib__set_next(const struct set *set, size_t *position)
{
	while (set->slots && *position <= set->slots->mask) {
		struct set_node *node = set->slots->nodes[(*position)++];
		if (node && node != &tombstone)
			return node;
	}
	return NULL;
}

static int by_key(const void *a, const void *b)
{
	const uint32_t x = (*(struct set_node *const *)a)->key;
	const uint32_t y = (*(struct set_node *const *)b)->key;
	return (x > y) - (x < y);
}

int fib__set_each(const struct set *set, struct heap *heap,
		  int (*visit)(const struct set_node *node, void *ctx), void *ctx)
{
	const size_t count = set->count;
	if (!count)
		return 0;
	struct set_node **nodes = fib__alloc(heap, HEAP_OTHER, count * sizeof(struct set_node *));
	if (!nodes)
		return -ENOMEM;
	size_t position = 0;
	for (size_t i = 0; i < count; i++)
		nodes[i] = fib__set_next(set, &position);
	qsort(nodes, count, sizeof(struct set_node *), by_key);
	int result = 0;
	for (size_t i = 0; i < count && !result; i++)
		result = visit(nodes[i], ctx);
	fib__free(heap, HEAP_OTHER, nodes, count * sizeof(struct set_node *));
	return result;
}

void fib__set_destroy(struct set *set, struct heap *heap)
{
	if (set->slots)
		fib__free(heap, HEAP_OTHER, set->slots, slots_size((size_t)set->slots->mask + 1));
}
