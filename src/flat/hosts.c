/* SPDX-License-Identifier: MIT */
/* Writing the hash of host routes. fib_index_probe() reads it, and has the layout of a bucket. */
#include "flat/hosts.h"

enum {
	WAYS = KEY_BITS == 32 ? FIB_INDEX_WAYS4 : FIB_INDEX_WAYS6,
	/* So full, about one host in forty finds no room. */
	HOSTS_PER_FOUR_BUCKETS = KEY_BITS == 32 ? 6 : 4,
	MIN_HOSTS = 16,
	KEY_WORDS = KEY_BITS / 32,
};

struct bucket {
	uint32_t keys[KEY_WORDS][WAYS];
	uint32_t values[4];
};

_Static_assert(sizeof(struct bucket) == HOST_BUCKET_WORDS * sizeof(uint32_t), "as readers have it");

uint32_t hosts_buckets_for(const struct extent *nodes)
{
	/* A probe only delays the lookups that end in other keyed nodes. */
	if (nodes->hosts < MIN_HOSTS || nodes->hosts < nodes->keyed_codes / 2)
		return 0;
	return (uint32_t)(nodes->hosts * 4 / HOSTS_PER_FOUR_BUCKETS);
}

static struct bucket *bucket_of(const struct flat *flat, struct key key)
{
	const struct fib_prefix address = key_to_prefix(key, KEY_BITS);

	return (struct bucket *)fib_index_bucket(&flat->view->index,
						 fib_index_key_of(&address.addr, KEY_BITS == 128));
}

void hosts_prefetch(const struct flat *flat, struct key key)
{
	__builtin_prefetch(bucket_of(flat, key));
}

/* What an entry holds for @value. Zero sends the lookup on to the keyed nodes. */
static uint32_t entry_value(uint64_t value)
{
	return value & VALUE_SOURCED ? 0 : (uint32_t)value + 1;
}

/* The bit at which the word of a key in @row ends. Each half's low word comes first. */
static unsigned int row_end(unsigned int row)
{
	return KEY_BITS == 32 ? 32 : ((row ^ 1) + 1) * 32;
}

static struct key key_in(const struct bucket *bucket, unsigned int way)
{
	struct key key = {0};

	for (unsigned int row = 0; row < KEY_WORDS; row++)
		key = key_with_bits(key, row_end(row), bucket->keys[row][way]);
	return key;
}

/* Where @key is, or else where it could go, or WAYS. The key of an unused entry is zero. */
static unsigned int way_of(const struct bucket *bucket, struct key key)
{
	unsigned int way = 0;

	while (way < WAYS && !key_equals(key_in(bucket, way), key) &&
	       !key_equals(key_in(bucket, way), (struct key){0}))
		way++;
	return key_equals(key, (struct key){0}) ? WAYS : way;
}

void hosts_enter(const struct flat *flat, const struct node *node)
{
	const struct fib_index *index = &flat->view->index;
	const uint32_t code = node_code(flat, node, 0);

	if (!index->host_buckets || code >= index->first_sourced)
		return;

	struct bucket *bucket = bucket_of(flat, node->key);
	const unsigned int way = way_of(bucket, node->key);
	if (way == WAYS)
		return;
	for (unsigned int row = 0; row < KEY_WORDS; row++)
		PUBLISH(bucket->keys[row][way], key_bits(node->key, row_end(row) - 32, 32));
	/* Readers take the value first: one that finds it finds the key whole. */
	PUBLISH(bucket->values[way], entry_value(index->values[code]));
}

void hosts_update(const struct flat *flat, struct key key, uint64_t value)
{
	if (!flat->view->index.host_buckets)
		return;

	struct bucket *bucket = bucket_of(flat, key);
	const unsigned int way = way_of(bucket, key);
	if (way < WAYS && key_equals(key_in(bucket, way), key))
		PUBLISH(bucket->values[way], entry_value(value));
}

const char *hosts_verify(const struct flat *flat)
{
	const struct fib_index *index = &flat->view->index;
	const struct bucket *buckets = (const struct bucket *)index->hosts;

	for (size_t i = 0; i < (size_t)index->host_buckets * WAYS; i++) {
		const struct bucket *bucket = &buckets[i / WAYS];
		const struct key key = key_in(bucket, (unsigned int)(i % WAYS));

		if (!bucket->values[i % WAYS])
			continue;

		const struct item route = flat->feed->cover(flat->store, key, KEY_BITS);
		if (bucket != bucket_of(flat, key) || route.len != KEY_BITS ||
		    bucket->values[i % WAYS] != entry_value(route.value))
			return "flat: the hash of host routes differs from the store";
	}
	return NULL;
}
