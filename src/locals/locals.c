/* SPDX-License-Identifier: MIT */
/*
 * The local-address table: open-addressed arrays of 32-bit words, republished on resize.
 *
 *   first       | ifindex | address |        hashed by address: all that a lookup reads
 *   others      | ifindex | address | n |    the address's n-th further interface
 *   positions   | n | address | ifindex |    the reverse of the others, for the writer
 *
 * Hashing n too keeps an address that is on thousands of interfaces from forming a cluster. A
 * slot's key is written once, before its ifindex is published, so a reader never sees half a key. A
 * removal leaves a tombstone, which only a resize clears.
 */
#include "locals/locals.h"

#include <errno.h>
#include <pthread.h>

#include "base/hash.h"
#include "base/heap.h"
#include "base/options.h"
#include "base/prefix.h"

#define TOMBSTONE     UINT32_MAX
#define MAX_KEY_WORDS 5
#define MIN_SLOTS     16
/* Each collision costs a mispredicted branch, so arrays are kept at most a quarter full. */
#define SLOTS_PER_KEY 4

enum array_kind { FIRST, OTHERS, POSITIONS, ARRAY_KINDS };

struct local_array {
	uint32_t key_words;
	uint32_t live, used; /* @used counts tombstones too */
	uint32_t mask;
	uint32_t words[];
};

struct fib_locals {
	struct local_array *arrays[2][ARRAY_KINDS]; /* by family; NULL while empty */
	uint64_t seed;
	const struct rcu_flavor_struct *flavor;
	uint32_t moves; /* changes when an interface takes another's place */
	/* Keeps the writer's words off the readers' cache line. */
	char gap[CACHE_LINE];
	pthread_mutex_t lock;
	struct fib_allocator allocator;
	bool has_own_allocator;
	struct heap *heap; /* made at the first add, since it is larger than all the rest */
	uint32_t counts[2];
};

/* An address, and which of its interfaces is meant. */
struct local_key {
	uint32_t key[MAX_KEY_WORDS];
	uint32_t address_words;
	bool v6;
};

ALWAYS_INLINE uint32_t home_of(uint64_t seed, const struct local_array *array, const void *key,
			       uint32_t key_words)
{
	return hash_finish(hash_bytes(seed, key, key_words * sizeof(uint32_t))) & array->mask;
}

/* The live slot that has @key, or else the empty one where it belongs. */
ALWAYS_INLINE uint32_t *probe(uint64_t seed, struct local_array *array, const void *key,
			      uint32_t key_words, uint32_t *ifindex)
{
	for (uint32_t i = home_of(seed, array, key, key_words);; i = (i + 1) & array->mask) {
		uint32_t *slot = &array->words[(size_t)i * (key_words + 1)];
		*ifindex = FOLLOW(slot[0]);
		if (!*ifindex)
			return slot;
		if (likely(memcmp(slot + 1, key, key_words * sizeof(uint32_t)) == 0 &&
			   *ifindex != TOMBSTONE))
			return slot;
	}
}

ALWAYS_INLINE uint32_t lookup(const struct fib_locals *locals, bool v6, const void *address)
{
	const struct rcu_flavor_struct *flavor = locals->flavor;
	uint32_t ifindex = 0;
	read_section_enter(flavor);
	struct local_array *array = FOLLOW(locals->arrays[v6][FIRST]);
	if (likely(array))
		probe(locals->seed, array, address, v6 ? 4 : 1, &ifindex);
	read_section_leave(flavor);
	return ifindex;
}

uint32_t fib_locals_lookup4(const struct fib_locals *locals, struct in_addr address)
{
	return lookup(locals, false, &address);
}

uint32_t fib_locals_lookup6(const struct fib_locals *locals, const struct in6_addr *address)
{
	return lookup(locals, true, address);
}

static struct local_key place_of(const struct fib_prefix *address)
{
	const size_t size = address_size(address->family);
	struct local_key place = {.address_words = (uint32_t)(size / sizeof(uint32_t)),
				  .v6 = address->family == AF_INET6};
	memcpy(place.key, &address->addr, size);
	return place;
}

/* What the array of @kind has for the address and @word, or 0. @slot, unless NULL, gets where. */
static uint32_t find(const struct fib_locals *locals, struct local_key *place, enum array_kind kind,
		     uint32_t word, uint32_t **slot)
{
	struct local_array *array = FOLLOW(locals->arrays[place->v6][kind]);
	uint32_t value = 0;
	place->key[place->address_words] = word;
	uint32_t *found =
		array ? probe(locals->seed, array, place->key, array->key_words, &value) : NULL;
	if (slot)
		*slot = found;
	return value;
}

/* The @n-th interface of an address, or 0. */
static uint32_t nth(const struct fib_locals *locals, struct local_key *place, uint32_t n,
		    uint32_t **slot)
{
	return find(locals, place, n ? OTHERS : FIRST, n, slot);
}

/* How many interfaces an address has, by doubling and then bisecting. */
static uint32_t count_interfaces(const struct fib_locals *locals, struct local_key *place)
{
	uint32_t count = 0, step = 1;
	for (; nth(locals, place, count + step - 1, NULL); step *= 2)
		count += step;
	for (step /= 2; step; step /= 2)
		count += nth(locals, place, count + step - 1, NULL) ? step : 0;
	return count;
}

static bool has(const struct fib_locals *locals, struct local_key *place, uint32_t ifindex)
{
	const uint32_t first = nth(locals, place, 0, NULL);
	return first && (first == ifindex || find(locals, place, POSITIONS, ifindex, NULL));
}

static size_t copy_interfaces(const struct fib_locals *locals, struct local_key *place,
			      uint32_t *out, size_t n)
{
	uint32_t count = 0, last = 0;
	for (uint32_t at; (at = nth(locals, place, count, NULL)); count++) {
		if (count < n)
			out[count] = at;
		last = at;
	}
	/* Halfway through a removal, the last interface is in two places. */
	for (uint32_t i = 0; i + 1 < count; i++)
		if (nth(locals, place, i, NULL) == last)
			return count - 1;
	return count;
}

size_t fib_locals_interfaces(const struct fib_locals *locals, const struct fib_prefix *address,
			     uint32_t *out, size_t n)
{
	if (!locals || !address || !is_family(address->family))
		return 0;
	struct local_key place = place_of(address);
	size_t count;
	uint32_t moves;
	read_section_enter(locals->flavor);
	do {
		moves = FOLLOW(locals->moves);
		count = copy_interfaces(locals, &place, out, out ? n : 0);
	} while (moves != FOLLOW(locals->moves));
	read_section_leave(locals->flavor);
	return count;
}

static size_t array_size(size_t slots, uint32_t key_words)
{
	return sizeof(struct local_array) + slots * (key_words + 1) * sizeof(uint32_t);
}

static size_t size_of(const struct local_array *array)
{
	return array_size((size_t)array->mask + 1, array->key_words);
}

static int open_heap(struct fib_locals *locals)
{
	if (locals->heap)
		return 0;
	struct heap *heap = fib__block_take(&locals->allocator, sizeof(*heap), CACHE_LINE);
	if (!heap)
		return -ENOMEM;
	const int error = fib__heap_init(
		heap, locals->has_own_allocator ? &locals->allocator : NULL, locals->flavor);
	if (error)
		fib__block_give(&locals->allocator, heap, sizeof(*heap), CACHE_LINE);
	else
		locals->heap = heap;
	return error;
}

/* Return: the bytes that still await a grace period. */
static size_t free_due(struct fib_locals *locals)
{
	if (!locals->heap)
		return 0;
	fib__heap_poll(locals->heap);
	return fib__heap_retired_bytes(locals->heap);
}

static void republish(struct fib_locals *locals, struct local_array **link,
		      struct local_array *array)
{
	struct local_array *old = *link;
	/* Pairs with FOLLOW() in lookup() and find(). */
	PUBLISH(*link, array);
	if (old)
		fib__retire(locals->heap, HEAP_INDEX, old, size_of(old));
}

static void put(uint64_t seed, struct local_array *array, const uint32_t *key, uint32_t ifindex)
{
	uint32_t none;
	uint32_t *slot = probe(seed, array, key, array->key_words, &none);
	memcpy(slot + 1, key, array->key_words * sizeof(uint32_t));
	PUBLISH(slot[0], ifindex);
	array->live++;
	array->used++;
}

/* Leaves room for a quarter more keys, so that churn at any size resizes rarely. */
static int resize(struct fib_locals *locals, struct local_array **link, uint32_t key_words)
{
	const struct local_array *old = *link;
	const size_t live = old ? old->live : 0;
	size_t slots = MIN_SLOTS;
	while (slots < SLOTS_PER_KEY * (live + live / 4 + 1))
		slots *= 2;
	if (fib__heap_is_backlogged(locals->heap))
		return -EAGAIN;
	const size_t size = array_size(slots, key_words);
	struct local_array *array = fib__alloc(locals->heap, HEAP_INDEX, size);
	if (!array)
		return -ENOMEM;
	memset(array, 0, size);
	array->key_words = key_words;
	array->mask = (uint32_t)slots - 1;
	for (size_t i = 0; old && i <= old->mask; i++) {
		const uint32_t *slot = &old->words[i * (key_words + 1)];
		if (slot[0] && slot[0] != TOMBSTONE)
			put(locals->seed, array, slot + 1, slot[0]);
	}
	republish(locals, link, array);
	return 0;
}

static int make_room(struct fib_locals *locals, const struct local_key *place, enum array_kind kind)
{
	struct local_array **link = &locals->arrays[place->v6][kind];
	if (*link && (*link)->used < ((*link)->mask + 1) / SLOTS_PER_KEY)
		return 0;
	const int error = open_heap(locals);
	return error ? error : resize(locals, link, place->address_words + (kind != FIRST));
}

static void insert(struct fib_locals *locals, struct local_key *place, enum array_kind kind,
		   uint32_t word, uint32_t value)
{
	place->key[place->address_words] = word;
	put(locals->seed, locals->arrays[place->v6][kind], place->key, value);
}

static int add(struct fib_locals *locals, struct local_key *place, uint32_t ifindex)
{
	if (has(locals, place, ifindex))
		return -EEXIST;
	if (locals->counts[place->v6] == FIB_MAX_LOCALS)
		return -ENOSPC;
	const uint32_t n = count_interfaces(locals, place);
	int error = make_room(locals, place, n ? OTHERS : FIRST);
	if (!error && n)
		error = make_room(locals, place, POSITIONS);
	if (error)
		return error;
	insert(locals, place, n ? OTHERS : FIRST, n, ifindex);
	if (n)
		insert(locals, place, POSITIONS, ifindex, n);
	locals->counts[place->v6]++;
	return 0;
}

static void erase(struct fib_locals *locals, struct local_key *place, enum array_kind kind,
		  uint32_t word)
{
	struct local_array **link = &locals->arrays[place->v6][kind];
	uint32_t *slot;
	if (!find(locals, place, kind, word, &slot))
		return;
	PUBLISH(*slot, TOMBSTONE);
	if (--(*link)->live == 0)
		republish(locals, link, NULL);
	else if ((*link)->live < ((*link)->mask + 1) / (4 * SLOTS_PER_KEY))
		resize(locals, link, (*link)->key_words); /* Without memory it stays large. */
}

/* The address's last interface moves into the gap. */
static int take(struct fib_locals *locals, struct local_key *place, uint32_t ifindex)
{
	uint32_t *slot;
	const uint32_t gap = find(locals, place, POSITIONS, ifindex, NULL);
	if (nth(locals, place, gap, &slot) != ifindex || !slot)
		return -ENOENT;
	const uint32_t last = count_interfaces(locals, place) - 1;
	const uint32_t moved = nth(locals, place, last, NULL);
	PUBLISH(*slot, moved);
	if (last)
		PUBLISH(locals->moves, locals->moves + 1);
	erase(locals, place, last ? OTHERS : FIRST, last);
	if (last)
		PUBLISH(locals->moves, locals->moves + 1);
	if (gap && find(locals, place, POSITIONS, moved, &slot))
		*slot = gap;
	erase(locals, place, POSITIONS, gap ? ifindex : moved);
	locals->counts[place->v6]--;
	return 0;
}

static int change(struct fib_locals *locals, const struct fib_prefix *address, uint32_t ifindex,
		  int (*apply)(struct fib_locals *, struct local_key *, uint32_t))
{
	if (!locals || !address || !is_family(address->family) || !ifindex ||
	    ifindex > FIB_MAX_IFINDEX)
		return -EINVAL;
	struct local_key place = place_of(address);
	pthread_mutex_lock(&locals->lock);
	const int error = apply(locals, &place, ifindex);
	free_due(locals);
	pthread_mutex_unlock(&locals->lock);
	return error;
}

int fib_locals_add(struct fib_locals *locals, const struct fib_prefix *address, uint32_t ifindex)
{
	return change(locals, address, ifindex, add);
}

int fib_locals_remove(struct fib_locals *locals, const struct fib_prefix *address, uint32_t ifindex)
{
	return change(locals, address, ifindex, take);
}

size_t fib__locals_reclaim(struct fib_locals *locals)
{
	pthread_mutex_lock(&locals->lock);
	const size_t bytes = free_due(locals);
	pthread_mutex_unlock(&locals->lock);
	return bytes;
}

int fib__locals_barrier(struct fib_locals *locals)
{
	return fib__locals_reclaim(locals) ? fib__heap_barrier(locals->heap, &locals->lock) : 0;
}

size_t fib_locals_memory(const struct fib_locals *locals)
{
	if (!locals)
		return 0;
	pthread_mutex_t *lock = (pthread_mutex_t *)&locals->lock;
	pthread_mutex_lock(lock);
	const size_t bytes =
		sizeof(*locals) +
		(locals->heap ? sizeof(struct heap) + fib__heap_total_bytes(locals->heap) : 0);
	pthread_mutex_unlock(lock);
	return bytes;
}

int fib_locals_create(struct fib_locals **out, const struct fib_locals_opts *given)
{
	struct fib_locals_opts opts;
	struct grace_clock *clock;
	int error = out ? options_read(&opts, sizeof(opts), given) : -EINVAL;
	if (!error)
		error = fib__grace_clock(opts.rcu_flavor, &clock);
	if (error)
		return error;
	const struct fib_allocator *allocator = options_allocator(opts.allocator);
	if (!allocator)
		return -EINVAL;
	struct fib_locals *locals = fib__block_take(allocator, sizeof(*locals), CACHE_LINE);
	if (!locals)
		return -ENOMEM;
	*locals = (struct fib_locals){.seed = hash_random_seed(),
				      .flavor = opts.rcu_flavor,
				      .allocator = *allocator,
				      .has_own_allocator = opts.allocator != NULL};
	pthread_mutex_init(&locals->lock, NULL);
	*out = locals;
	return 0;
}

void fib_locals_destroy(struct fib_locals *locals)
{
	if (!locals)
		return;
	const struct fib_allocator allocator = locals->allocator;
	for (size_t v6 = 0; v6 < 2; v6++)
		for (enum array_kind kind = FIRST; kind < ARRAY_KINDS; kind++)
			republish(locals, &locals->arrays[v6][kind], NULL);
	if (locals->heap) {
		fib__heap_destroy(locals->heap);
		fib__block_give(&allocator, locals->heap, sizeof(struct heap), CACHE_LINE);
	}
	pthread_mutex_destroy(&locals->lock);
	fib__block_give(&allocator, locals, sizeof(*locals), CACHE_LINE);
}
