/* SPDX-License-Identifier: MIT */
/*
 * Lookups that inline into the caller's loop, on any engine.
 *
 *	struct fib_reader reader = fib_reader_begin(table);
 *
 *	for (size_t i = 0; i < n; i++)
 *		packets[i].nexthop = fib_reader_lookup4(&reader, packets[i].dst);
 *	fib_reader_end(&reader);
 *
 * The API is the four fib_reader_ functions at the end of this file. All that comes before them is
 * private, and changes between releases. A program keeps working with a library whose index it does
 * not know: its lookups then make a call.
 */
#ifndef LIBFIB_READER_H
#define LIBFIB_READER_H

#include <libfib/fib.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FIB_INLINE	  static inline __attribute__((always_inline, unused))
#define FIB_USUALLY(fact) __builtin_expect((fact), 1)

enum {
	/* Advances with any change to struct fib_index or to the meaning of its slots. */
	FIB_INDEX_LAYOUT = 1,
	FIB_INDEX_SHIFT_BITS = 6,
	FIB_INDEX_SHIFT_MASK = (1 << FIB_INDEX_SHIFT_BITS) - 1,
	FIB_INDEX_SLOT_MASK = (1 << (32 - FIB_INDEX_SHIFT_BITS)) - 1,
	FIB_INDEX_LEAF_SHIFT = 63,
	/* The words before the slots of a keyed node: its prefix, and then its shape. */
	FIB_INDEX_HEADER4 = 2,
	FIB_INDEX_HEADER6 = 5,
	FIB_INDEX_LOW_HALF = 1 << 8,
	/* A bucket of host routes has a row for each word of a key, and one of four values. */
	FIB_INDEX_WAYS4 = 4,
	FIB_INDEX_WAYS6 = 3,
	FIB_INDEX_BUCKET4 = FIB_INDEX_WAYS4 + 4,
	FIB_INDEX_BUCKET6 = 4 * FIB_INDEX_WAYS6 + 4,
};

/* The flat engine's index. docs/architecture.md has the picture. */
struct fib_index {
	const uint32_t *root, *wide;
	const void *narrow;
	const uint32_t *values; /* a word for each code, and after them the keyed nodes */
	uint32_t direct_codes;	/* a lower code is its next hop plus one */
	uint32_t first_sourced; /* this code asks the store, and later ones if there is a source */
	uint32_t first_keyed;	/* codes from here on lead to a keyed node */
	uint8_t root_shift;
	uint8_t wide_steps;    /* the levels between the root and the last */
	uint8_t width;	       /* bytes in a narrow slot */
	uint8_t shallow_width; /* the same if there is no such level, and otherwise 0 */
	uint8_t family;
	uint32_t host_buckets; /* may be 0 */
	const uint32_t *hosts;
	uint64_t host_seed;
};

/* An index that answers nothing. */
static const uint32_t fib_index_no_slots[] = {FIB_INDEX_LEAF_SHIFT, FIB_INDEX_LEAF_SHIFT, 0};
#define FIB_INDEX_NONE                                                                             \
	{                                                                                          \
		fib_index_no_slots, fib_index_no_slots, fib_index_no_slots + 2,                    \
			fib_index_no_slots, 0, 0, 1, 63, 0, 4, 4, 0, 0, NULL, 0                    \
	}

/* An address in host order. IPv4 has only @high. */
struct fib_index_key {
	uint64_t high, low;
	bool is_ipv6;
};

FIB_INLINE struct fib_index_key fib_index_key_of(const void *address, bool is_ipv6)
{
	struct fib_index_key key = {0, 0, is_ipv6};
	uint32_t word;

	if (!is_ipv6) {
		__builtin_memcpy(&word, address, sizeof(word));
		key.high = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? word : __builtin_bswap32(word);
		return key;
	}
	__builtin_memcpy(&key.high, address, sizeof(key.high));
	__builtin_memcpy(&key.low, (const char *)address + sizeof(key.high), sizeof(key.low));
	if (__BYTE_ORDER__ != __ORDER_BIG_ENDIAN__) {
		key.high = __builtin_bswap64(key.high);
		key.low = __builtin_bswap64(key.low);
	}
	return key;
}

#if defined(__SANITIZE_THREAD__) || !defined(__x86_64__)
#define FIB_INDEX_ATOMIC_LOADS
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define FIB_INDEX_ATOMIC_LOADS
#endif
#endif

#ifdef FIB_INDEX_ATOMIC_LOADS
#define FIB_INDEX_READ(slot) __atomic_load_n(&(slot), __ATOMIC_ACQUIRE)
#else
/* Every load acquires on x86, and gcc spends an instruction more on an atomic one. */
#define FIB_INDEX_READ(slot) (slot)
#endif

FIB_INLINE size_t fib_index_load(const void *area, size_t slot, unsigned int width)
{
	size_t value;

	if (width == 2)
		value = FIB_INDEX_READ(((const uint16_t *)area)[slot]);
	else if (width == 1)
		value = FIB_INDEX_READ(((const uint8_t *)area)[slot]);
	else
		value = FIB_INDEX_READ(((const uint32_t *)area)[slot]);
	/* Keeps the compiler from reading the slot a second time. */
	__asm__("" : "+r"(value));
	return value;
}

/* What the levels below the root index by. Without its top bit, a leaf's shift leaves nothing. */
FIB_INLINE uint64_t fib_index_low_bits(struct fib_index_key key)
{
	return key.is_ipv6 ? key.high & UINT64_MAX >> 1 : key.high;
}

FIB_INLINE bool fib_index_is_leaf(size_t entry)
{
	return !((entry + 1) & FIB_INDEX_SHIFT_MASK);
}

FIB_INLINE size_t fib_index_next_slot(size_t entry, uint64_t bits)
{
	return (size_t)((bits >> (entry & FIB_INDEX_SHIFT_MASK)) +
			(entry >> FIB_INDEX_SHIFT_BITS)) &
	       FIB_INDEX_SLOT_MASK;
}

FIB_INLINE size_t fib_index_root_entry(const struct fib_index *index, struct fib_index_key key)
{
	return fib_index_load(index->root, (size_t)(key.high >> index->root_shift), 4);
}

/* From the root to a code. The last two are the index's own, which a caller may know as constants.
 */
FIB_INLINE size_t fib_index_walk_as(const struct fib_index *index, struct fib_index_key key,
				    unsigned int wide_steps, unsigned int width)
{
	const uint64_t bits = fib_index_low_bits(key);
	size_t entry = fib_index_root_entry(index, key);

	/* Nearly all of IPv6 is unrouted, and nearly all traffic routed: this branch predicts. */
	if (key.is_ipv6 && fib_index_is_leaf(entry))
		return entry >> FIB_INDEX_SHIFT_BITS;
	for (; wide_steps; wide_steps--)
		entry = fib_index_load(index->wide, fib_index_next_slot(entry, bits), 4);
	return fib_index_load(index->narrow, fib_index_next_slot(entry, bits), width);
}

/* A full IPv4 view has two levels, and a lookup so short that each test shows. */
FIB_INLINE size_t fib_index_walk(const struct fib_index *index, struct fib_index_key key)
{
	if (!key.is_ipv6 && index->shallow_width == 2)
		return fib_index_walk_as(index, key, 0, 2);
	if (!key.is_ipv6 && FIB_USUALLY(index->shallow_width == 1))
		return fib_index_walk_as(index, key, 0, 1);
	return fib_index_walk_as(index, key, index->wide_steps, index->width);
}

/*
 * The code or the next keyed node that the keyed node at @offset has for @key. Its shape holds a
 * shift, whether that is of the low half of the key, and its number of slots. One more slot is for
 * the keys outside its prefix.
 */
FIB_INLINE size_t fib_index_compare(const struct fib_index *index, size_t offset,
				    struct fib_index_key key)
{
	const uint32_t *node = index->values + offset;
	const size_t header = key.is_ipv6 ? FIB_INDEX_HEADER6 : FIB_INDEX_HEADER4;
	const uint32_t shape = node[header - 1];
	const uint64_t outside = shape >> 16;
	uint64_t differing = key.high ^ node[0];

	if (key.is_ipv6) {
		uint64_t high, low;

		__builtin_memcpy(&high, node, sizeof(high));
		differing = high ^ key.high;
		if (shape & FIB_INDEX_LOW_HALF) {
			__builtin_memcpy(&low, node + 2, sizeof(low));
			differing = low ^ key.low;
			if (high != key.high)
				return fib_index_load(node + header, (size_t)outside, 4);
		}
	}

	const uint64_t slot = differing >> (shape & FIB_INDEX_SHIFT_MASK);
	return fib_index_load(node + header, (size_t)(slot < outside ? slot : outside), 4);
}

/* The seed is random and odd. */
FIB_INLINE const uint32_t *fib_index_bucket(const struct fib_index *index, struct fib_index_key key)
{
	const uint64_t once = key.high * index->host_seed;
	const uint32_t hash =
		(uint32_t)(key.is_ipv6 ? (once ^ key.low) * index->host_seed >> 32 : once);

	return index->hosts + (size_t)((uint64_t)hash * index->host_buckets >> 32) *
				      (key.is_ipv6 ? FIB_INDEX_BUCKET6 : FIB_INDEX_BUCKET4);
}

typedef uint32_t fib_index_row __attribute__((vector_size(16)));

/* Rows go by pointer, as 32-bit x86 has no settled way to return a vector. */
FIB_INLINE void fib_index_load_row(fib_index_row *row, const uint32_t *words)
{
#ifdef FIB_INDEX_ATOMIC_LOADS
	for (int i = 0; i < 4; i++)
		(*row)[i] = FIB_INDEX_READ(words[i]);
#else
	__builtin_memcpy(row, words, sizeof(*row));
#endif
}

/* Clear each lane of @found where @words does not have @word. */
FIB_INLINE void fib_index_match_row(fib_index_row *found, const uint32_t *words, uint32_t word)
{
	fib_index_row row = {0};

	fib_index_load_row(&row, words);
	*found &= (fib_index_row)(row == word);
}

/* The next hop plus one of the host route to @key, or 0 if its @bucket does not have it. */
FIB_INLINE uint32_t fib_index_probe(const uint32_t *bucket, struct fib_index_key key)
{
	fib_index_row found = {0};
	uint64_t halves[2];

	fib_index_load_row(&found, bucket + (key.is_ipv6 ? 4 * FIB_INDEX_WAYS6 : FIB_INDEX_WAYS4));
#ifndef FIB_INDEX_ATOMIC_LOADS
	/* Keys are read after their values. */
	__asm__("" : "+r"(bucket) : "x"(found));
#endif
	fib_index_match_row(&found, bucket, (uint32_t)key.high);
	if (key.is_ipv6) {
		fib_index_match_row(&found, bucket + FIB_INDEX_WAYS6, (uint32_t)(key.high >> 32));
		fib_index_match_row(&found, bucket + 2 * FIB_INDEX_WAYS6, (uint32_t)key.low);
		fib_index_match_row(&found, bucket + 3 * FIB_INDEX_WAYS6,
				    (uint32_t)(key.low >> 32));
	}
	__builtin_memcpy(halves, &found, sizeof(halves));
	halves[0] |= halves[1];
	return (uint32_t)(halves[0] | halves[0] >> 32);
}

/* The next hop of a @code that leads to no keyed node. Return: false if the route store has it. */
FIB_INLINE bool fib_index_decode(const struct fib_index *index, size_t code, bool has_source,
				 uint32_t *nexthop)
{
	if (!FIB_USUALLY(has_source ? code < index->first_sourced : code != index->first_sourced))
		return false;
	*nexthop = (uint32_t)fib_index_load(index->values, code, 4);
	return true;
}

/* Return: whether @code simply stands for a next hop, which is then set. */
FIB_INLINE bool fib_index_plain(const struct fib_index *index, size_t code, uint32_t *nexthop)
{
	if (FIB_USUALLY(code < index->direct_codes)) {
		*nexthop = (uint32_t)code - 1;
		return true;
	}
	return fib_index_decode(index, code, true, nexthop);
}

/* The rest of a lookup whose walk ended at any @code. Returns as fib_index_decode(). */
FIB_INLINE bool fib_index_finish(const struct fib_index *index, size_t code,
				 struct fib_index_key key, bool has_source, uint32_t *nexthop)
{
	if (code >= index->first_keyed) {
		const uint32_t host = index->host_buckets
					      ? fib_index_probe(fib_index_bucket(index, key), key)
					      : 0;

		*nexthop = host - 1;
		if (host)
			return true;
		code = fib_index_load(index->values, code, 4);
		do
			code = fib_index_compare(index, code, key);
		while (code >= index->first_keyed);
	}
	return fib_index_decode(index, code, has_source, nexthop);
}

/* Enter a read section. Return: the table's index if it has one in @layout, or else NULL. */
FIB_API const struct fib_index *fib_index_enter(const struct fib_table *t, unsigned int layout);

/* A copy of the index, for what every lookup reads, and the index itself for the rest. */
struct fib_index_copy {
	struct fib_index copy;
	const struct fib_index *whole;
};

/* A whole lookup. Returns as fib_index_decode(). */
FIB_INLINE bool fib_index_find(const struct fib_index_copy *index, struct fib_index_key key,
			       uint32_t *nexthop)
{
	const size_t code = fib_index_walk(&index->copy, key);

	if (!FIB_USUALLY(code < index->copy.direct_codes))
		return fib_index_finish(index->whole, code, key, false, nexthop);
	*nexthop = (uint32_t)code - 1;
	return true;
}

/** The fields are private. A reader lives on its thread's stack, for a burst of packets. */
struct fib_reader {
	const struct fib_table *table;
	struct fib_index_copy ipv4, ipv6;
};

/**
 * Enter a read section, as fib_read_lock() does, and make a reader of @t. Each of its answers was
 * true at some moment since this call, so it need not show later changes, even the caller's own.
 * Threads: any. The same thread uses and ends the reader.
 */
FIB_INLINE struct fib_reader fib_reader_begin(const struct fib_table *t)
{
	static const struct fib_index none = FIB_INDEX_NONE;
	const struct fib_index *index = fib_index_enter(t, FIB_INDEX_LAYOUT);
	const struct fib_index *ipv4 = index && index->family == AF_INET ? index : &none;
	const struct fib_index *ipv6 = index && index->family == AF_INET6 ? index : &none;
	const struct fib_reader reader = {t, {*ipv4, ipv4}, {*ipv6, ipv6}};

	return reader;
}

/** Leave the reader's read section. */
FIB_INLINE void fib_reader_end(struct fib_reader *r)
{
	fib_read_unlock(r->table);
}

/** These return a next hop, or FIB_MISS, as fib_lookup4() and fib_lookup6() do. */
FIB_INLINE uint32_t fib_reader_lookup4(const struct fib_reader *r, struct in_addr dst)
{
	uint32_t nexthop;

	if (FIB_USUALLY(fib_index_find(&r->ipv4, fib_index_key_of(&dst, false), &nexthop)))
		return nexthop;
	return fib_lookup4_rcu(r->table, dst);
}

FIB_INLINE uint32_t fib_reader_lookup6(const struct fib_reader *r, const struct in6_addr *dst)
{
	uint32_t nexthop;

	if (FIB_USUALLY(fib_index_find(&r->ipv6, fib_index_key_of(dst, true), &nexthop)))
		return nexthop;
	return fib_lookup6_rcu(r->table, dst);
}

#ifdef __cplusplus
}
#endif

#endif
