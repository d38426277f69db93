/* SPDX-License-Identifier: MIT */
/* Checks of the prefixes that callers pass. */
#include <endian.h>
#include <string.h>

#include "table/table.h"

bool fib__is_valid_prefix(const struct fib_table *t, const struct fib_prefix *prefix)
{
	uint64_t halves[2];

	if (!prefix || prefix->family != t->family)
		return false;
	if (t->family == AF_INET)
		return prefix->len <= 32 &&
		       !(uint32_t)((uint64_t)be32toh(prefix->addr.v4.s_addr) << prefix->len);
	memcpy(halves, &prefix->addr.v6, sizeof(halves));
	if (prefix->len < 64)
		return !halves[1] && !(be64toh(halves[0]) << prefix->len);
	return prefix->len < 128 ? !(be64toh(halves[1]) << (prefix->len - 64)) : prefix->len == 128;
}

bool fib__is_valid_source(const struct fib_table *t, const struct fib_prefix *source)
{
	if (!source)
		return true;
	if (source->len)
		return t->family == AF_INET6 && fib__is_valid_prefix(t, source);

	/* An empty source has no family, but an address with it means a forgotten length. */
	if (t->family == AF_INET || source->family == AF_INET)
		return !source->addr.v4.s_addr;
	return IN6_IS_ADDR_UNSPECIFIED(&source->addr.v6);
}

bool fib__is_valid_key(const struct fib_table *t, const struct fib_route *route)
{
	return route && fib__is_valid_prefix(t, &route->dst) &&
	       fib__is_valid_source(t, &route->src);
}
