/* SPDX-License-Identifier: MIT */
/* Arithmetic on a struct fib_prefix of either family, as a prefix or as a lone address. */
#ifndef FIB_BASE_PREFIX_H
#define FIB_BASE_PREFIX_H

#include <endian.h>
#include <string.h>

#include <libfib/fib.h>

#include "base/compiler.h"

ALWAYS_INLINE bool is_family(int family)
{
	return family == AF_INET || family == AF_INET6;
}

ALWAYS_INLINE size_t address_size(int family)
{
	return family == AF_INET6 ? sizeof(struct in6_addr) : sizeof(struct in_addr);
}

ALWAYS_INLINE uint8_t address_bits(int family)
{
	return (uint8_t)(8 * address_size(family));
}

/* The host prefix of @bytes, or all zero for family 0. Unused bytes are zero. */
ALWAYS_INLINE struct fib_prefix address_from(uint8_t family, const void *bytes)
{
	struct fib_prefix address = {.addr.v6 = IN6ADDR_ANY_INIT, .family = family};
	if (family == AF_INET6)
		memcpy(&address.addr.v6, bytes, sizeof(address.addr.v6));
	else if (family)
		memcpy(&address.addr.v4, bytes, sizeof(address.addr.v4));
	address.len = family ? address_bits(family) : 0;
	return address;
}

ALWAYS_INLINE struct fib_prefix address_of(const struct fib_prefix *prefix)
{
	return address_from(prefix->family, &prefix->addr);
}

ALWAYS_INLINE bool address_equal(const struct fib_prefix *a, const struct fib_prefix *b)
{
	if (a->family != b->family)
		return false;
	if (a->family == AF_INET6)
		return memcmp(&a->addr.v6, &b->addr.v6, sizeof(a->addr.v6)) == 0;
	return !a->family || a->addr.v4.s_addr == b->addr.v4.s_addr;
}

static inline bool address_is_zero(const struct fib_prefix *address)
{
	const struct fib_prefix zero = address_from(address->family, &in6addr_any);
	return address_equal(address, &zero);
}

/* Whether an IPv6 address means something on one link only. */
ALWAYS_INLINE bool address_is_scoped(const struct in6_addr *address)
{
	const uint8_t *bytes = address->s6_addr;
	return bytes[0] == 0xff || (bytes[0] == 0xfe && (bytes[1] & 0xc0) == 0x80);
}

/* Half @i of the 128-bit mask of @len bits, in network byte order. */
ALWAYS_INLINE uint64_t mask_half(unsigned int len, unsigned int i)
{
	return len <= 64 * i ? 0 : htobe64(UINT64_MAX << (64 - MIN(len - 64 * i, 64)));
}

ALWAYS_INLINE struct in6_addr mask_address(struct in6_addr address, unsigned int len)
{
	uint64_t halves[2];

	memcpy(halves, &address, sizeof(halves));
	halves[0] &= mask_half(len, 0);
	halves[1] &= mask_half(len, 1);
	memcpy(&address, halves, sizeof(halves));
	return address;
}

/* The first @len bits of @address. */
ALWAYS_INLINE struct fib_prefix prefix_around(const struct fib_prefix *address, uint8_t len)
{
	struct fib_prefix prefix = address_of(address);
	prefix.addr.v6 = mask_address(prefix.addr.v6, len);
	prefix.len = len;
	return prefix;
}

ALWAYS_INLINE bool prefix_has_host_bits(const struct fib_prefix *prefix)
{
	uint64_t halves[2];

	if (prefix->family != AF_INET6)
		return (uint32_t)((uint64_t)be32toh(prefix->addr.v4.s_addr) << prefix->len);
	memcpy(halves, &prefix->addr.v6, sizeof(halves));
	return (halves[0] & ~mask_half(prefix->len, 0)) | (halves[1] & ~mask_half(prefix->len, 1));
}

static inline bool prefix_holds(const struct fib_prefix *prefix, const struct fib_prefix *address)
{
	const struct fib_prefix cut = prefix_around(address, prefix->len);
	return address_equal(prefix, &cut);
}

/* Prefixes of length 0 are equal, whatever their families. */
ALWAYS_INLINE bool prefix_equal(const struct fib_prefix *a, const struct fib_prefix *b)
{
	return a->len == b->len && (!a->len || address_equal(a, b));
}

ALWAYS_INLINE bool prefix_fits(const struct fib_prefix *prefix, int family)
{
	return prefix->family == family && prefix->len <= address_bits(family);
}

#endif
