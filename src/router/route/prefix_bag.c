/* SPDX-License-Identifier: MIT */
/*
 * Linear probing over packed keys, at most three quarters full. All keys of a bag have one size:
 *
 *   | length + 1, or 0 in an empty slot | destination | and with a source: | length | source |
 */
#include "router/route/prefix_bag.h"

#include "base/hash.h"

#define SOURCE_OFFSET (1 + sizeof(struct in6_addr))
#define MAX_KEY_SIZE  (2 * SOURCE_OFFSET)
#define MIN_SLOTS     2

/* Padded with zeros to whole words, for hashing. */
struct packed_prefix {
	uint8_t bytes[ROUND_UP(MAX_KEY_SIZE, sizeof(uint64_t))];
};

static size_t key_size(const struct route_attrs *attrs)
{
	return attrs->has_src ? MAX_KEY_SIZE : 1 + address_size(attrs->family);
}

static struct packed_prefix pack(const struct prefix_ref *prefix)
{
	struct packed_prefix key = {{(uint8_t)(prefix->dst.len + 1)}};
	memcpy(&key.bytes[1], &prefix->dst.addr, sizeof(prefix->dst.addr));
	key.bytes[SOURCE_OFFSET] = prefix->src.len;
	memcpy(&key.bytes[SOURCE_OFFSET + 1], &prefix->src.addr, sizeof(prefix->src.addr));
	return key;
}

static struct prefix_ref unpack(const struct route_attrs *attrs, struct router_table *table,
				const uint8_t *key)
{
	struct prefix_ref prefix = {.table = table, .dst = address_from(attrs->family, &key[1])};
	prefix.dst.len = (uint8_t)(key[0] - 1);
	if (attrs->has_src) {
		prefix.src = address_from(AF_INET6, &key[SOURCE_OFFSET + 1]);
		prefix.src.len = key[SOURCE_OFFSET];
	}
	return prefix;
}

static size_t home_of(uint64_t seed, const struct prefix_bag *bag, const uint8_t *key, size_t size)
{
	const size_t whole_words = (size - 1) / sizeof(uint32_t) * sizeof(uint32_t);
	const uint64_t hash =
		hash_bytes(hash_word(seed, key[0]), key + size - whole_words, whole_words);
	return hash_finish(hash) & (bag->capacity - 1);
}

static void put(uint64_t seed, const struct prefix_bag *bag, const uint8_t *key, size_t size)
{
	size_t at = home_of(seed, bag, key, size);
	while (bag->slots[at * size])
		at = (at + 1) & (bag->capacity - 1);
	memcpy(&bag->slots[at * size], key, size);
}

static int resize(struct fib_router *router, struct route_attrs *attrs, uint32_t capacity)
{
	const struct prefix_bag *old = &attrs->prefixes;
	const size_t size = key_size(attrs);
	struct prefix_bag bag = {.slots = new_object(router, capacity * size),
				 .capacity = capacity,
				 .count = old->count};
	if (!bag.slots)
		return -ENOMEM;
	memset(bag.slots, 0, capacity * size);
	for (size_t at = 0; at < old->capacity; at++)
		if (old->slots[at * size])
			put(router->seed, &bag, &old->slots[at * size], size);
	fib__bag_free(router, attrs);
	attrs->prefixes = bag;
	return 0;
}

/* As many as the smallest object has room for. */
static uint32_t first_capacity(const struct route_attrs *attrs)
{
	uint32_t capacity = MIN_SLOTS;
	while (2 * capacity * key_size(attrs) <= object_size(1))
		capacity *= 2;
	return capacity;
}

int fib__bag_reserve(struct fib_router *router, struct route_attrs *attrs)
{
	struct prefix_bag *bag = &attrs->prefixes;
	if (bag->count >= (uint64_t)bag->capacity * 3 / 4 &&
	    resize(router, attrs, bag->capacity ? 2 * bag->capacity : first_capacity(attrs)))
		return -ENOMEM;
	bag->count++;
	return 0;
}

void fib__bag_prefetch(const struct fib_router *router, const struct route_attrs *attrs,
		       const struct prefix_ref *prefix)
{
	const struct packed_prefix key = pack(prefix);
	const size_t size = key_size(attrs);
	__builtin_prefetch(
		&attrs->prefixes
			 .slots[home_of(router->seed, &attrs->prefixes, key.bytes, size) * size],
		1);
}

void fib__bag_insert(const struct fib_router *router, struct route_attrs *attrs,
		     const struct prefix_ref *prefix)
{
	const struct packed_prefix key = pack(prefix);
	put(router->seed, &attrs->prefixes, key.bytes, key_size(attrs));
}

void fib__bag_remove(struct fib_router *router, struct route_attrs *attrs,
		     const struct prefix_ref *prefix)
{
	struct prefix_bag *bag = &attrs->prefixes;
	if (!bag->count)
		return;
	const struct packed_prefix key = pack(prefix);
	const size_t size = key_size(attrs), mask = bag->capacity - 1;
	size_t gap = home_of(router->seed, bag, key.bytes, size);
	while (memcmp(&bag->slots[gap * size], key.bytes, size) != 0)
		gap = (gap + 1) & mask;
	/* Each later key of the cluster moves back into the gap, unless that is before its home. */
	for (size_t at = (gap + 1) & mask; bag->slots[at * size]; at = (at + 1) & mask) {
		const size_t home = home_of(router->seed, bag, &bag->slots[at * size], size);
		if (((at - home) & mask) < ((at - gap) & mask))
			continue;
		memcpy(&bag->slots[gap * size], &bag->slots[at * size], size);
		gap = at;
	}
	bag->slots[gap * size] = 0;
	/* Without memory it stays large. */
	if (--bag->count < bag->capacity / 8 && bag->capacity > first_capacity(attrs))
		resize(router, attrs, bag->capacity / 2);
}

void fib__bag_drain(struct fib_router *router, struct route_attrs *attrs,
		    struct router_table *table, prefix_visit_fn *visit)
{
	const struct prefix_bag bag = attrs->prefixes;
	const size_t size = key_size(attrs);
	attrs->prefixes = (struct prefix_bag){0};
	for (size_t at = 0; at < bag.capacity; at++) {
		if (!bag.slots[at * size])
			continue;
		const struct prefix_ref prefix = unpack(attrs, table, &bag.slots[at * size]);
		visit(router, attrs, &prefix);
	}
	free_object(router, bag.slots, bag.capacity * size);
}

void fib__bag_free(struct fib_router *router, struct route_attrs *attrs)
{
	free_object(router, attrs->prefixes.slots, attrs->prefixes.capacity * key_size(attrs));
	attrs->prefixes = (struct prefix_bag){0};
}
