/* SPDX-License-Identifier: MIT */
/*
 * The local-address table: open-addressed arrays of 32-bit words, republished on resize.
 *
 *   first    | ifindex | address |        hashed by address: all that a lookup reads
 *   others   | ifindex | address | n |    the address's n-th further interface
 *
 * Hashing n too keeps an address that is on thousands of interfaces from forming a cluster. A
 * slot's key is written once, before its ifindex is published, so a reader never sees half a key. A
 * removal leaves a tombstone, which only a resize clears.
 */
#include "router/locals.h"

#include <errno.h>
#include <pthread.h>

#include "base/hash.h"
#include "base/heap.h"
#include "base/options.h"
#include "router/address.h"

#define TOMBSTONE     UINT32_MAX
#define MAX_KEY_WORDS 5
#define MIN_SLOTS     16
/* Each collision costs a mispredicted branch, so arrays are kept at most a quarter full. */
#define SLOTS_PER_KEY 4
#define MAX_BACKLOG   ((size_t)256 << 20)

struct array {
	struct array *next_retired;
	unsigned long ticket;
	uint32_t key_words;
	uint32_t live, used; /* @used counts tombstones too */
	uint32_t mask;
	uint32_t words[];
};

struct fib_locals {
	struct array *arrays[2][2]; /* by family, then first or others; NULL while empty */
	uint64_t seed;
	const struct rcu_flavor_struct *flavor;
	uint32_t moves; /* changes when an interface takes another's place */
	/* Keeps the writer's words off the readers' cache line. */
	char gap[CACHE_LINE];
	pthread_mutex_t lock;
	struct fib_allocator allocator;
	struct grace_clock *clock;
	struct array *retired, **retired_end; /* oldest first */
	uint64_t retired_count, freed_count;
	size_t bytes, retired_bytes;
	uint32_t counts[2];
};

/* An address, and which of its interfaces is meant. */
struct place {
	uint32_t key[MAX_KEY_WORDS];
	uint32_t address_words;
	bool v6;
};

ALWAYS_INLINE uint32_t home_of(uint64_t seed, const struct array *array, const void *key,
			       uint32_t key_words)
{
	return hash_finish(hash_bytes(seed, key, key_words * sizeof(uint32_t))) & array->mask;
}

/* The live slot that has @key, or else the empty one where it belongs. */
ALWAYS_INLINE uint32_t *probe(uint64_t seed, struct array *array, const void *key,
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
	struct array *array = FOLLOW(locals->arrays[v6][0]);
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

static struct place place_of(const struct fib_prefix *address)
{
	const size_t size = address_size(address->family);
	struct place place = {.address_words = (uint32_t)(size / sizeof(uint32_t)),
			      .v6 = address->family == AF_INET6};
	memcpy(place.key, &address->addr, size);
	return place;
}

/* The @n-th interface of an address, or 0. @slot, unless NULL, gets where it is kept. */
static uint32_t nth(const struct fib_locals *locals, struct place *place, uint32_t n,
		    uint32_t **slot)
{
	struct array *array = FOLLOW(locals->arrays[place->v6][n > 0]);
	uint32_t ifindex = 0;
	place->key[place->address_words] = n;
	uint32_t *found =
		array ? probe(locals->seed, array, place->key, array->key_words, &ifindex) : NULL;
	if (slot)
		*slot = found;
	return ifindex;
}

/* The position of @ifindex among an address's interfaces; their number if it is not there. */
static uint32_t position_of(const struct fib_locals *locals, struct place *place, uint32_t ifindex)
{
	uint32_t n = 0;
	for (uint32_t at; (at = nth(locals, place, n, NULL)) && at != ifindex;)
		n++;
	return n;
}

static size_t copy_interfaces(const struct fib_locals *locals, struct place *place, uint32_t *out,
			      size_t n)
{
	uint32_t count = 0, last = 0;
	for (uint32_t at; (at = nth(locals, place, count, NULL)); count++) {
		if (count < n)
			out[count] = at;
		last = at;
	}
	/* Halfway through a removal, the last interface is in two places. */
	return count > 1 && position_of(locals, place, last) < count - 1 ? count - 1 : count;
}

size_t fib_locals_interfaces(const struct fib_locals *locals, const struct fib_prefix *address,
			     uint32_t *out, size_t n)
{
	if (!locals || !address || !is_family(address->family))
		return 0;
	struct place place = place_of(address);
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

bool fib__locals_has(const struct fib_locals *locals, const struct fib_prefix *address,
		     uint32_t ifindex)
{
	struct place place = place_of(address);
	return nth(locals, &place, ifindex ? position_of(locals, &place, ifindex) : 0, NULL) != 0;
}

static size_t array_size(size_t slots, uint32_t key_words)
{
	return sizeof(struct array) + slots * (key_words + 1) * sizeof(uint32_t);
}

static size_t size_of(const struct array *array)
{
	return array_size((size_t)array->mask + 1, array->key_words);
}

static void free_oldest(struct fib_locals *locals)
{
	struct array *array = locals->retired;
	const size_t size = size_of(array);
	locals->retired = array->next_retired;
	if (!locals->retired)
		locals->retired_end = &locals->retired;
	locals->freed_count++;
	locals->bytes -= size;
	locals->retired_bytes -= size;
	fib__block_give(&locals->allocator, array, size, sizeof(void *));
}

static void free_due(struct fib_locals *locals)
{
	while (locals->retired && fib__grace_is_due(locals->clock, locals->retired->ticket))
		free_oldest(locals);
}

static void republish(struct fib_locals *locals, struct array **link, struct array *array)
{
	struct array *old = *link;
	/* Pairs with FOLLOW() in lookup() and nth(). */
	PUBLISH(*link, array);
	if (!old)
		return;
	old->ticket = fib__grace_ticket(locals->clock);
	*locals->retired_end = old;
	locals->retired_end = &old->next_retired;
	locals->retired_count++;
	locals->retired_bytes += size_of(old);
}

static void put(uint64_t seed, struct array *array, const uint32_t *key, uint32_t ifindex)
{
	uint32_t none;
	uint32_t *slot = probe(seed, array, key, array->key_words, &none);
	memcpy(slot + 1, key, array->key_words * sizeof(uint32_t));
	PUBLISH(slot[0], ifindex);
	array->live++;
	array->used++;
}

/* Leaves room for a quarter more keys, so that churn at any size resizes rarely. */
static int resize(struct fib_locals *locals, struct array **link, uint32_t key_words)
{
	const struct array *old = *link;
	const size_t live = old ? old->live : 0;
	size_t slots = MIN_SLOTS;
	while (slots < SLOTS_PER_KEY * (live + live / 4 + 1))
		slots *= 2;
	if (locals->retired_bytes > MAX_BACKLOG)
		return -EAGAIN;
	const size_t size = array_size(slots, key_words);
	struct array *array = fib__block_take(&locals->allocator, size, sizeof(void *));
	if (!array)
		return -ENOMEM;
	locals->bytes += size;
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

static int add(struct fib_locals *locals, struct place *place, uint32_t ifindex)
{
	const uint32_t n = position_of(locals, place, ifindex);
	if (nth(locals, place, n, NULL))
		return -EEXIST;
	if (locals->counts[place->v6] == FIB_MAX_LOCALS)
		return -ENOSPC;
	struct array **link = &locals->arrays[place->v6][n > 0];
	if (!*link || (*link)->used >= ((*link)->mask + 1) / SLOTS_PER_KEY) {
		const int error = resize(locals, link, place->address_words + (n > 0));
		if (error)
			return error;
	}
	put(locals->seed, *link, place->key, ifindex);
	locals->counts[place->v6]++;
	return 0;
}

/* The address's last interface moves into the gap. */
static int take(struct fib_locals *locals, struct place *place, uint32_t ifindex)
{
	uint32_t *gap, *last;
	if (!nth(locals, place, position_of(locals, place, ifindex), &gap))
		return -ENOENT;
	const uint32_t n = position_of(locals, place, 0) - 1;
	const uint32_t moved = nth(locals, place, n, &last);
	PUBLISH(*gap, moved);
	if (n > 0)
		PUBLISH(locals->moves, locals->moves + 1);
	PUBLISH(*last, TOMBSTONE);
	if (n > 0)
		PUBLISH(locals->moves, locals->moves + 1);
	locals->counts[place->v6]--;

	struct array **link = &locals->arrays[place->v6][n > 0];
	if (--(*link)->live == 0)
		republish(locals, link, NULL);
	else if ((*link)->live < ((*link)->mask + 1) / (4 * SLOTS_PER_KEY))
		resize(locals, link, (*link)->key_words); /* Without memory it stays large. */
	return 0;
}

static int change(struct fib_locals *locals, const struct fib_prefix *address, uint32_t ifindex,
		  int (*apply)(struct fib_locals *, struct place *, uint32_t))
{
	if (!locals || !address || !is_family(address->family) || !ifindex ||
	    ifindex > FIB_MAX_IFINDEX)
		return -EINVAL;
	struct place place = place_of(address);
	pthread_mutex_lock(&locals->lock);
	free_due(locals);
	const int error = apply(locals, &place, ifindex);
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
	free_due(locals);
	const size_t bytes = locals->retired_bytes;
	pthread_mutex_unlock(&locals->lock);
	return bytes;
}

int fib__locals_barrier(struct fib_locals *locals)
{
	pthread_mutex_lock(&locals->lock);
	const uint64_t retired = locals->retired_count;
	const bool waits = locals->retired;
	pthread_mutex_unlock(&locals->lock);

	const int error = waits ? fib__grace_wait(locals->flavor) : 0;
	pthread_mutex_lock(&locals->lock);
	while (!error && locals->retired && locals->freed_count < retired)
		free_oldest(locals);
	pthread_mutex_unlock(&locals->lock);
	return error;
}

size_t fib_locals_memory(const struct fib_locals *locals)
{
	if (!locals)
		return 0;
	pthread_mutex_t *lock = (pthread_mutex_t *)&locals->lock;
	pthread_mutex_lock(lock);
	const size_t bytes = locals->bytes;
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
				      .clock = clock,
				      .retired_end = &locals->retired,
				      .bytes = sizeof(*locals)};
	pthread_mutex_init(&locals->lock, NULL);
	*out = locals;
	return 0;
}

void fib_locals_destroy(struct fib_locals *locals)
{
	if (!locals)
		return;
	const struct fib_allocator allocator = locals->allocator;
	for (size_t i = 0; i < 4; i++) {
		struct array *array = locals->arrays[i / 2][i % 2];
		if (array)
			fib__block_give(&allocator, array, size_of(array), sizeof(void *));
	}
	while (locals->retired)
		free_oldest(locals);
	pthread_mutex_destroy(&locals->lock);
	fib__block_give(&allocator, locals, sizeof(*locals), CACHE_LINE);
}
