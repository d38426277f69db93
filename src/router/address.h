/* SPDX-License-Identifier: MIT */
/* Arithmetic on a struct fib_prefix of either family, as a prefix or as a lone address. */
#ifndef FIB_ROUTER_ADDRESS_H
#define FIB_ROUTER_ADDRESS_H

#include <string.h>

#include <libfib/router_types.h>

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

/* Byte @i of the mask of @len bits. */
ALWAYS_INLINE uint8_t mask_byte(unsigned int len, unsigned int i)
{
	return len <= 8 * i ? 0 : (uint8_t)(0xff00 >> MIN(len - 8 * i, 8));
}

/* The first @len bits of @address. */
static inline struct fib_prefix prefix_around(const struct fib_prefix *address, uint8_t len)
{
	struct fib_prefix prefix = address_of(address);
	for (unsigned int i = len / 8U; i < address_size(address->family); i++)
		prefix.addr.v6.s6_addr[i] &= mask_byte(len, i);
	prefix.len = len;
	return prefix;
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
