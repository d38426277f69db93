/* SPDX-License-Identifier: MIT */
/*
 * Linear probing over packed keys, at most three quarters full. A bag's keys all have the size that
 * the longest prefix so far needed, and what is cut off is zero:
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

static uint8_t key_size_for(const struct prefix_ref *prefix)
{
	return (uint8_t)(prefix->src.len ? SOURCE_OFFSET + 1 + (prefix->src.len + 7U) / 8
					 : 1 + (prefix->dst.len + 7U) / 8);
}

static struct packed_prefix key_at(const struct prefix_bag *bag, size_t at)
{
	struct packed_prefix key = {{0}};
	memcpy(key.bytes, &bag->slots[at * bag->key_size], bag->key_size);
	return key;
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
				struct packed_prefix packed)
{
	const uint8_t *key = packed.bytes;
	struct prefix_ref prefix = {.table = table, .dst = address_from(attrs->family, &key[1])};
	prefix.dst.len = (uint8_t)(key[0] - 1);
	if (attrs->has_src) {
		prefix.src = address_from(AF_INET6, &key[SOURCE_OFFSET + 1]);
		prefix.src.len = key[SOURCE_OFFSET];
	}
	return prefix;
}

static size_t home_of(uint64_t seed, const struct prefix_bag *bag, const struct packed_prefix *key)
{
	const size_t size = ROUND_UP((size_t)bag->key_size, sizeof(uint64_t));
	return hash_finish(hash_bytes(seed, key->bytes, size)) & (bag->capacity - 1);
}

static uint8_t *slot_at(const struct prefix_bag *bag, size_t at)
{
	return &bag->slots[at * bag->key_size];
}

static size_t bag_bytes(const struct prefix_bag *bag)
{
	return (size_t)bag->capacity * bag->key_size;
}

static void put(uint64_t seed, const struct prefix_bag *bag, struct packed_prefix key)
{
	size_t at = home_of(seed, bag, &key);
	while (*slot_at(bag, at))
		at = (at + 1) & (bag->capacity - 1);
	memcpy(slot_at(bag, at), key.bytes, bag->key_size);
}

/* As many as the smallest object has room for. */
static uint32_t least_capacity(size_t key_size)
{
	uint32_t capacity = MIN_SLOTS;
	while (2 * key_size * capacity <= object_size(1))
		capacity *= 2;
	return capacity;
}

static int resize(struct fib_router *router, struct route_attrs *attrs, uint32_t capacity,
		  uint8_t key_size)
{
	const struct prefix_bag *old = &attrs->prefixes;
	struct prefix_bag bag = {.capacity = capacity, .count = old->count, .key_size = key_size};
	bag.slots = new_object(router, bag_bytes(&bag));
	if (!bag.slots)
		return -ENOMEM;
	memset(bag.slots, 0, bag_bytes(&bag));
	for (size_t at = 0; at < old->capacity; at++)
		if (*slot_at(old, at))
			put(router->seed, &bag, key_at(old, at));
	fib__bag_free(router, attrs);
	attrs->prefixes = bag;
	return 0;
}

int fib__bag_reserve(struct fib_router *router, struct route_attrs *attrs,
		     const struct prefix_ref *prefix)
{
	struct prefix_bag *bag = &attrs->prefixes;
	const uint8_t key_size = MAX(key_size_for(prefix), bag->key_size);
	const bool is_full = bag->count >= (uint64_t)bag->capacity * 3 / 4;
	if ((is_full || key_size > bag->key_size) &&
	    resize(router, attrs,
		   is_full ? MAX(2 * bag->capacity, least_capacity(key_size)) : bag->capacity,
		   key_size))
		return -ENOMEM;
	bag->count++;
	return 0;
}

void fib__bag_prefetch(const struct fib_router *router, const struct route_attrs *attrs,
		       const struct prefix_ref *prefix)
{
	const struct prefix_bag *bag = &attrs->prefixes;
	const struct packed_prefix key = pack(prefix);
	__builtin_prefetch(slot_at(bag, home_of(router->seed, bag, &key)), 1);
}

void fib__bag_insert(const struct fib_router *router, struct route_attrs *attrs,
		     const struct prefix_ref *prefix)
{
	put(router->seed, &attrs->prefixes, pack(prefix));
}

void fib__bag_remove(struct fib_router *router, struct route_attrs *attrs,
		     const struct prefix_ref *prefix)
{
	struct prefix_bag *bag = &attrs->prefixes;
	if (!bag->count)
		return;
	const struct packed_prefix key = pack(prefix);
	const size_t mask = bag->capacity - 1;
	size_t gap = home_of(router->seed, bag, &key);
	while (memcmp(slot_at(bag, gap), key.bytes, bag->key_size) != 0)
		gap = (gap + 1) & mask;
	/* Each later key of the cluster moves back into the gap, unless that is before its home. */
	for (size_t at = (gap + 1) & mask; *slot_at(bag, at); at = (at + 1) & mask) {
		const struct packed_prefix later = key_at(bag, at);
		if (((at - home_of(router->seed, bag, &later)) & mask) < ((at - gap) & mask))
			continue;
		memcpy(slot_at(bag, gap), later.bytes, bag->key_size);
		gap = at;
	}
	*slot_at(bag, gap) = 0;
	/* Without memory it stays large. */
	if (--bag->count < bag->capacity / 8 && bag->capacity > least_capacity(bag->key_size))
		resize(router, attrs, bag->capacity / 2, bag->key_size);
}

bool fib__bag_next(const struct route_attrs *attrs, size_t *position, struct prefix_ref *prefix)
{
	const struct prefix_bag *bag = &attrs->prefixes;
	while (*position < bag->capacity && !*slot_at(bag, *position))
		++*position;
	if (*position == bag->capacity)
		return false;
	*prefix = unpack(attrs, NULL, key_at(bag, (*position)++));
	return true;
}

void fib__bag_drain(struct fib_router *router, struct route_attrs *attrs,
		    struct router_table *table, prefix_visit_fn *visit)
{
	const struct prefix_bag bag = attrs->prefixes;
	attrs->prefixes = (struct prefix_bag){0};
	for (size_t at = 0; at < bag.capacity; at++) {
		if (!*slot_at(&bag, at))
			continue;
		const struct prefix_ref prefix = unpack(attrs, table, key_at(&bag, at));
		visit(router, attrs, &prefix);
	}
	free_object(router, bag.slots, bag_bytes(&bag));
}

void fib__bag_free(struct fib_router *router, struct route_attrs *attrs)
{
	free_object(router, attrs->prefixes.slots, bag_bytes(&attrs->prefixes));
	attrs->prefixes = (struct prefix_bag){0};
}
