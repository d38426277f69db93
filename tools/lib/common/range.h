/* SPDX-License-Identifier: MIT */
/* The programs' prefix arithmetic: addresses as numbers, and the ranges that prefixes make up. */
#ifndef TOOLS_COMMON_RANGE_H
#define TOOLS_COMMON_RANGE_H

#include <endian.h>
#include <libfib/fib.h>
#include <string.h>

#define POINT_BITS 128U

/*
 * A point in an address space. An IPv4 address fills the top 32 bits, so that a prefix length means
 * the same in both families, and stands for all the points that start with those bits.
 */
struct point {
	uint64_t high, low;
};

/* Both ends are included. */
struct range {
	struct point first, last;
};

static inline unsigned int family_bits(int family)
{
	return family == AF_INET ? 32 : POINT_BITS;
}

/* Host bits are kept. */
static inline struct point point_of(const struct fib_prefix *prefix)
{
	uint64_t words[2];

	if (prefix->family == AF_INET)
		return (struct point){(uint64_t)be32toh(prefix->addr.v4.s_addr) << 32, 0};
	memcpy(words, &prefix->addr.v6, sizeof(words));
	return (struct point){be64toh(words[0]), be64toh(words[1])};
}

static inline struct fib_prefix point_prefix(struct point point, unsigned int len, int family)
{
	const uint64_t words[2] = {htobe64(point.high), htobe64(point.low)};
	struct fib_prefix prefix = {.len = (uint8_t)len, .family = (uint8_t)family};

	memcpy(&prefix.addr.v6, words, sizeof(words));
	return prefix;
}

static inline bool point_equal(struct point a, struct point b)
{
	return a.high == b.high && a.low == b.low;
}

static inline bool point_below(struct point a, struct point b)
{
	return a.high != b.high ? a.high < b.high : a.low < b.low;
}

/* The point after the highest is zero. */
static inline struct point point_after(struct point point)
{
	return (struct point){point.high + (point.low == UINT64_MAX), point.low + 1};
}

/* The last point of the prefix of length @len that holds @point. */
static inline struct point point_last(struct point point, unsigned int len)
{
	if (len < 64)
		return (struct point){point.high | UINT64_MAX >> len, UINT64_MAX};
	return (struct point){point.high,
			      point.low | (len < POINT_BITS ? UINT64_MAX >> (len - 64) : 0)};
}

/* The first point of the same prefix. */
static inline struct point point_first(struct point point, unsigned int len)
{
	const struct point host_bits = point_last((struct point){0}, len);

	return (struct point){point.high & ~host_bits.high, point.low & ~host_bits.low};
}

/* The length of the shortest prefix that starts at @point. */
static inline unsigned int point_alignment(struct point point)
{
	if (point.low)
		return POINT_BITS - (unsigned int)__builtin_ctzll(point.low);
	return point.high ? 64 - (unsigned int)__builtin_ctzll(point.high) : 0;
}

static inline struct range range_of(const struct fib_prefix *prefix)
{
	const struct point first = point_of(prefix);

	return (struct range){first, point_last(first, prefix->len)};
}

/*
 * Take the largest prefix off the start of @range, and give its length in @len. Repeated, this
 * yields the fewest prefixes that make up the range. Return: whether any of @range is left.
 */
static inline bool range_take(struct range *range, unsigned int *len)
{
	*len = point_alignment(range->first);
	while (point_below(range->last, point_last(range->first, *len)))
		++*len;

	const struct point last = point_last(range->first, *len);
	range->first = point_after(last);
	return !point_equal(last, range->last);
}

/* The prefix of length @len that holds the address of @prefix. */
static inline struct fib_prefix prefix_around(const struct fib_prefix *prefix, unsigned int len)
{
	return point_prefix(point_first(point_of(prefix), len), len, prefix->family);
}

/* The leading bits in which two addresses of one family agree. */
static inline unsigned int common_bits(const struct fib_prefix *a, const struct fib_prefix *b)
{
	const struct point x = point_of(a), y = point_of(b);

	if (x.high != y.high)
		return (unsigned int)__builtin_clzll(x.high ^ y.high);
	return x.low != y.low ? 64 + (unsigned int)__builtin_clzll(x.low ^ y.low)
			      : family_bits(a->family);
}

/* Whether @inner equals @outer or lies inside it. A length of 0 covers either family. */
static inline bool covers(const struct fib_prefix *outer, const struct fib_prefix *inner)
{
	return !outer->len || (outer->family == inner->family && outer->len <= inner->len &&
			       common_bits(outer, inner) >= outer->len);
}

static inline bool same_address(const struct fib_prefix *a, const struct fib_prefix *b)
{
	return a->family == b->family && point_equal(point_of(a), point_of(b));
}

static inline bool same_prefix(const struct fib_prefix *a, const struct fib_prefix *b)
{
	return a->len == b->len && same_address(a, b);
}

#endif
