/* SPDX-License-Identifier: MIT */
/* Making the steps of a bulk load, and sorting them: a radix sort from the top bits down. */
#include "table/family/steps.h"

#include <errno.h>

enum {
	STEP_KEY_BITS = 32, /* at the top of a step; IPv6 takes four turns where addresses agree */
	MAX_DIGIT_BITS = 8,
	INSERTION_SORT_MAX = 32,
};

static uint64_t step_for(const struct steps *steps, size_t number, unsigned int start)
{
	const uint64_t bits =
		key_bits(key_of_prefix(&steps->routes[number].dst), start, STEP_KEY_BITS);

	return bits << (64 - STEP_KEY_BITS) | number * 2 | 1;
}

static void insertion_sort(uint64_t *words, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		const uint64_t word = words[i];
		size_t at = i;

		for (; at && words[at - 1] > word; at--)
			words[at] = words[at - 1];
		words[at] = word;
	}
}

/* Sort by key bits, of which the first @done agree. */
static void sort_words(uint64_t *words, uint64_t *spare, size_t count, unsigned int done)
{
	uint32_t ends[1 << MAX_DIGIT_BITS];

	if (done == STEP_KEY_BITS)
		return;
	if (count <= INSERTION_SORT_MAX) {
		insertion_sort(words, count);
		return;
	}

	const unsigned int shift = 64 - done - MAX_DIGIT_BITS;
	memset(ends, 0, sizeof(ends));
	for (size_t i = 0; i < count; i++)
		ends[(uint8_t)(words[i] >> shift)]++;
	for (uint32_t digit = 0, total = 0; digit < ARRAY_SIZE(ends); digit++) {
		total += ends[digit];
		ends[digit] = total - ends[digit];
	}
	for (size_t i = 0; i < count; i++)
		spare[ends[(uint8_t)(words[i] >> shift)]++] = words[i];
	memcpy(words, spare, count * sizeof(*words));
	for (uint32_t digit = 0, first = 0; digit < ARRAY_SIZE(ends); first = ends[digit++])
		if (ends[digit] - first > 1)
			sort_words(words + first, spare, ends[digit] - first,
				   done + MAX_DIGIT_BITS);
}

/* Sort steps that hold the key bits from @start. Those that tie get the next bits, and a new turn.
 */
static void sort_steps(const struct steps *steps, uint64_t *words, uint64_t *spare, size_t count,
		       unsigned int start)
{
	sort_words(words, spare, count, 0);
	start += STEP_KEY_BITS;
	for (size_t first = 0, end = 0; start < KEY_BITS && first < count; first = end) {
		while (++end < count && !((words[end] ^ words[first]) >> (64 - STEP_KEY_BITS)))
			continue;
		if (end - first == 1)
			continue;
		for (size_t i = first; i < end; i++)
			words[i] = step_for(steps, step_number(words[i]), start);
		sort_steps(steps, words + first, spare, end - first, start);
	}
}

int steps_open(struct steps *steps, struct heap *heap, bool sorts)
{
	const size_t size = steps->count * sizeof(*steps->at);

	steps->at = fib__alloc(heap, HEAP_INDEX, size);
	if (!steps->at)
		return -ENOMEM;
	for (size_t i = 0; i < steps->count; i++)
		steps->at[i] = step_for(steps, i, 0);
	if (!sorts)
		return 0;

	uint64_t *spare = fib__alloc(heap, HEAP_INDEX, size);
	if (!spare) {
		steps_close(steps, heap);
		return -ENOMEM;
	}
	sort_steps(steps, steps->at, spare, steps->count, 0);
	fib__free(heap, HEAP_INDEX, spare, size);
	return 0;
}

void steps_close(struct steps *steps, struct heap *heap)
{
	fib__free(heap, HEAP_INDEX, steps->at, steps->count * sizeof(*steps->at));
}
