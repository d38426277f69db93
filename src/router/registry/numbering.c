/* SPDX-License-Identifier: MIT */
/* An array that doubles, with a list of the free numbers through it. */
#include "router/registry/numbering.h"

#define MIN_CAPACITY 4

/* What a table's miss leads to. */
static const struct single_choice miss = {{.count = 1}, RESULT_MISS};
static const struct choices *const choices_of_miss = &miss.choices;

static size_t slots_size(size_t capacity)
{
	return sizeof(struct number_slots) + (capacity + 1) * sizeof(struct number_slot);
}

int fib__number_reserve(struct fib_router *router, struct numbering *numbering, size_t limit)
{
	struct number_slots *old = numbering->slots;
	if (numbering->first_free)
		return 0;
	if (numbering->count >= limit)
		return -ENOSPC;
	if (old && numbering->count < old->capacity)
		return 0;
	const size_t capacity = old ? 2 * old->capacity : MIN_CAPACITY;
	struct number_slots *slots = new_object(router, slots_size(capacity));
	if (!slots)
		return -ENOMEM;
	if (old)
		memcpy(slots, old, slots_size(old->capacity));
	slots->capacity = capacity;
	slots->at[0] = (struct number_slot){.choices = &choices_of_miss};
	/* Pairs with FOLLOW() in the lookups. */
	PUBLISH(numbering->slots, slots);
	if (old)
		retire_object(router, old, slots_size(old->capacity));
	return 0;
}

uint32_t fib__number_take(struct numbering *numbering, void *object)
{
	const size_t place = numbering->first_free ? numbering->first_free : ++numbering->count;
	struct number_slot *slot = &numbering->slots->at[place];
	if (numbering->first_free)
		numbering->first_free = slot->next_free;
	PUBLISH(slot->object, object);
	return (uint32_t)place - 1;
}

void fib__number_give_back(struct numbering *numbering, uint32_t number)
{
	if (!numbering->slots)
		return;
	struct number_slot *slot = number_slot(numbering->slots, number);
	PUBLISH(slot->object, NULL);
	PUBLISH(slot->next_free, numbering->first_free);
	numbering->first_free = (size_t)number + 1;
}

void *fib__number_next(const struct numbering *numbering, size_t *position)
{
	void *object = NULL;
	while (!object && *position < numbering->count)
		object = numbering->slots->at[++*position].object;
	return object;
}

void fib__numbering_destroy(struct fib_router *router, struct numbering *numbering)
{
	if (numbering->slots)
		free_object(router, numbering->slots, slots_size(numbering->slots->capacity));
	*numbering = (struct numbering){0};
}
