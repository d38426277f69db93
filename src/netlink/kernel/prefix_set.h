/* SPDX-License-Identifier: MIT */
/* A bit for each hash of a prefix and its table. It is used where a false hit only costs work. */
#ifndef FIB_NETLINK_KERNEL_PREFIX_SET_H
#define FIB_NETLINK_KERNEL_PREFIX_SET_H

#include <libfib/router_types.h>

#include "base/hash.h"
#include "base/prefix.h"

#define PREFIX_BITS 65536

struct prefix_set {
	uint32_t count; /* of the bits that are set */
	uint8_t bits[PREFIX_BITS / 8];
};

static inline uint32_t prefix_set_bit(const struct fib_rt *route)
{
	const uint64_t seed = (uint64_t)route->table << 8 | route->dst.len;
	const struct fib_prefix address = address_of(&route->dst);
	return hash_finish(hash_bytes(seed, &address.addr, sizeof(address.addr))) % PREFIX_BITS;
}

static inline bool prefix_set_has(const struct prefix_set *set, const struct fib_rt *route)
{
	if (!set->count)
		return false;
	const uint32_t bit = prefix_set_bit(route);
	return set->bits[bit / 8] & 1U << bit % 8;
}

static inline void prefix_set_put(struct prefix_set *set, const struct fib_rt *route, bool is_in)
{
	if (prefix_set_has(set, route) == is_in)
		return;
	const uint32_t bit = prefix_set_bit(route);
	set->bits[bit / 8] ^= (uint8_t)(1U << bit % 8);
	set->count = is_in ? set->count + 1 : set->count - 1;
}

static inline void prefix_set_clear(struct prefix_set *set)
{
	if (set->count)
		memset(set, 0, sizeof(*set));
}

#endif
