/* SPDX-License-Identifier: MIT */
/*
 * Addresses as integers. A file that includes this is compiled twice, with KEY_BITS 32 and 128, so
 * that one body of code serves both families. Bits are numbered from the top, as lengths count.
 */
#ifndef FIB_STORE_KEY_H
#define FIB_STORE_KEY_H

#include <endian.h>
#include <string.h>

#include <libfib/fib.h>

#include "base/compiler.h"

/* A word whose top @count bits are set, for a @count from 0 to 64. */
ALWAYS_INLINE uint64_t top_ones(unsigned int count)
{
	return ~(UINT64_MAX >> count % 64) | -(uint64_t)(count / 64);
}

#if KEY_BITS == 32

#define KEY_FAMILY   AF_INET
#define FAMILY(name) fib__##name##4

struct key {
	uint32_t word;
};

ALWAYS_INLINE struct key key_load(const void *address)
{
	uint32_t word;

	memcpy(&word, address, sizeof(word));
	return (struct key){be32toh(word)};
}

ALWAYS_INLINE void key_store(void *address, struct key key)
{
	const uint32_t word = htobe32(key.word);

	memcpy(address, &word, sizeof(word));
}

/* The first 64 bits, or all there are and then zeros. */
ALWAYS_INLINE uint64_t key_top(struct key key)
{
	return (uint64_t)key.word << 32;
}

/* The first address of the prefix @key/@len. */
ALWAYS_INLINE struct key key_first(struct key key, unsigned int len)
{
	return (struct key){key.word & (uint32_t)(UINT64_C(0xffffffff00000000) >> len)};
}

ALWAYS_INLINE struct key key_last(struct key key, unsigned int len)
{
	return (struct key){key.word | (uint32_t)(UINT64_C(0xffffffff) >> len)};
}

/* The number in @count bits, from 1 to 32, that begin at bit @start. */
ALWAYS_INLINE uint32_t key_bits(struct key key, unsigned int start, unsigned int count)
{
	return key.word << start >> (32 - count);
}

/* Set @bits in @key, so that the last is bit @end - 1. They lie in one half of an IPv6 key. */
ALWAYS_INLINE struct key key_with_bits(struct key key, unsigned int end, uint32_t bits)
{
	return (struct key){key.word | bits << (32 - end)};
}

/* How many leading bits agree. */
ALWAYS_INLINE unsigned int key_shared(struct key a, struct key b)
{
	return (unsigned int)__builtin_clzll((uint64_t)(a.word ^ b.word) << 32 | UINT32_MAX);
}

ALWAYS_INLINE bool key_is_before(struct key a, struct key b)
{
	return a.word < b.word;
}

#elif KEY_BITS == 128

#define KEY_FAMILY   AF_INET6
#define FAMILY(name) fib__##name##6

struct key {
	uint64_t high, low;
};

ALWAYS_INLINE struct key key_load(const void *address)
{
	uint64_t words[2];

	memcpy(words, address, sizeof(words));
	return (struct key){be64toh(words[0]), be64toh(words[1])};
}

ALWAYS_INLINE void key_store(void *address, struct key key)
{
	const uint64_t words[2] = {htobe64(key.high), htobe64(key.low)};

	memcpy(address, words, sizeof(words));
}

ALWAYS_INLINE uint64_t key_top(struct key key)
{
	return key.high;
}

ALWAYS_INLINE struct key key_netmask(unsigned int len)
{
	if (likely(len < 64))
		return (struct key){~(UINT64_MAX >> len), 0};
	return (struct key){UINT64_MAX, top_ones(len - 64)};
}

ALWAYS_INLINE struct key key_first(struct key key, unsigned int len)
{
	const struct key mask = key_netmask(len);

	return (struct key){key.high & mask.high, key.low & mask.low};
}

ALWAYS_INLINE struct key key_last(struct key key, unsigned int len)
{
	const struct key mask = key_netmask(len);

	return (struct key){key.high | ~mask.high, key.low | ~mask.low};
}

ALWAYS_INLINE uint32_t key_bits(struct key key, unsigned int start, unsigned int count)
{
	if (likely(start + count <= 64))
		return (uint32_t)(key.high << start >> (64 - count));
	if (start >= 64)
		return (uint32_t)(key.low << (start - 64) >> (64 - count));
	return (uint32_t)((key.high << start | key.low >> (64 - start)) >> (64 - count));
}

ALWAYS_INLINE struct key key_with_bits(struct key key, unsigned int end, uint32_t bits)
{
	const uint64_t word = (uint64_t)bits << -end % 64;

	return end <= 64 ? (struct key){key.high | word, key.low}
			 : (struct key){key.high, key.low | word};
}

ALWAYS_INLINE unsigned int key_shared(struct key a, struct key b)
{
	if (a.high != b.high)
		return (unsigned int)__builtin_clzll(a.high ^ b.high);
	return a.low == b.low ? 128 : 64 + (unsigned int)__builtin_clzll(a.low ^ b.low);
}

ALWAYS_INLINE bool key_is_before(struct key a, struct key b)
{
	return a.high != b.high ? a.high < b.high : a.low < b.low;
}

#else
#error "KEY_BITS must be 32 or 128"
#endif

ALWAYS_INLINE bool key_equals(struct key a, struct key b)
{
	return memcmp(&a, &b, sizeof(a)) == 0;
}

ALWAYS_INLINE struct key key_of_prefix(const struct fib_prefix *prefix)
{
	return key_load(&prefix->addr);
}

ALWAYS_INLINE struct fib_prefix key_to_prefix(struct key key, unsigned int len)
{
	struct fib_prefix prefix;

	memset(&prefix, 0, sizeof(prefix));
	key_store(&prefix.addr, key);
	prefix.len = (uint8_t)len;
	prefix.family = KEY_FAMILY;
	return prefix;
}

#endif
