/* SPDX-License-Identifier: MIT */
/* Checks of the prefixes that callers pass. */
#include "base/prefix.h"
#include "table/table.h"

bool fib__is_valid_prefix(const struct fib_table *t, const struct fib_prefix *prefix)
{
	return prefix && prefix_fits(prefix, t->family) && !prefix_has_host_bits(prefix);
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
