/* SPDX-License-Identifier: MIT */
/* A list of prefixes that begins on the stack, since most are short. */
#include "flat/gather.h"

#include <errno.h>

void gathering_free(struct gathering *list)
{
	if (list->items != list->on_stack)
		fib__free(list->heap, HEAP_INDEX, list->items,
			  list->capacity * sizeof(struct item));
}

static int grow(struct gathering *list)
{
	const size_t capacity = MIN(MAX(list->capacity * 4, list->expected), list->most);
	if (capacity <= list->capacity)
		return -E2BIG;

	struct item *items = fib__alloc(list->heap, HEAP_INDEX, capacity * sizeof(*items));
	if (!items)
		return -ENOMEM;
	memcpy(items, list->items, list->count * sizeof(*items));
	gathering_free(list);
	list->items = items;
	list->capacity = capacity;
	return 0;
}

static bool append(void *ctx, const struct item *item)
{
	struct gathering *list = ctx;

	if (list->count == list->capacity)
		list->error = grow(list);
	if (list->error)
		return false;
	list->items[list->count++] = *item;
	return true;
}

int gather(struct gathering *list, const struct flat *flat, const struct node *place,
	   size_t expected, size_t most)
{
	list->heap = flat->heap;
	list->items = list->on_stack;
	list->count = 0;
	list->capacity = ITEMS_ON_STACK;
	list->expected = expected + expected / 8;
	list->most = most;
	list->error = 0;
	flat->feed->inside(flat->store, place->key, place->start, KEY_BITS, append, list);
	return list->error;
}
