/* SPDX-License-Identifier: MIT */
/* Finding the first route of a bulk load whose key is taken, without touching the table. */
#include <errno.h>

#include "base/hash.h"
#include "table/family/store.h"

static bool same_prefix(const struct fib_prefix *a, const struct fib_prefix *b)
{
	return a->len == b->len && (!a->len || key_equals(key_of_prefix(a), key_of_prefix(b)));
}

static uint64_t hash_prefix(uint64_t hash, const struct fib_prefix *prefix)
{
	uint64_t words[2] = {0};

	if (!prefix->len)
		return hash;
	memcpy(words, &prefix->addr, KEY_BITS / 8);
	return hash_word(hash_word(hash_word(hash, prefix->len), words[0]), words[1]);
}

/* Enter route @number in an open-addressed set of numbers plus one. Return: whether it is new. */
static bool enter_key(uint32_t *set, size_t mask, const struct fib_route *routes, size_t number)
{
	const struct fib_route *route = &routes[number];
	size_t at = (size_t)hash_prefix(hash_prefix(hash_word(0, route->metric), &route->src),
					&route->dst);

	for (at &= mask; set[at]; at = (at + 1) & mask) {
		const struct fib_route *other = &routes[set[at] - 1];

		if (same_prefix(&other->dst, &route->dst) &&
		    same_prefix(&other->src, &route->src) && other->metric == route->metric)
			return false;
	}
	set[at] = (uint32_t)number + 1;
	return true;
}

/* Return: 0, -ENOMEM, or -EEXIST for the first route that is in the table or came before. */
int FAMILY(table_find_duplicate)(struct fib_table *t, const struct fib_route *routes, size_t count,
				 size_t *failed)
{
	const size_t slots = (size_t)4 << (63 - __builtin_clzll(count | 1));
	uint32_t *set = fib__alloc(&t->heap, HEAP_INDEX, slots * sizeof(*set));
	size_t i = 0;

	if (!set)
		return -ENOMEM;
	memset(set, 0, slots * sizeof(*set));
	while (i < count && enter_key(set, slots - 1, routes, i) &&
	       !store_find(store_run(t, &routes[i].dst), &routes[i]))
		i++;
	fib__free(&t->heap, HEAP_INDEX, set, slots * sizeof(*set));
	if (i == count)
		return 0;
	*failed = i;
	return -EEXIST;
}
