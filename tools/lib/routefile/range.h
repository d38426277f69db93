/* SPDX-License-Identifier: MIT */
/* Addresses as numbers, and the prefixes that make up a range of them. */
#ifndef TOOLS_ROUTEFILE_RANGE_H
#define TOOLS_ROUTEFILE_RANGE_H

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

#endif
