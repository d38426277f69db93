/* SPDX-License-Identifier: MIT */
/* Lookups in every case; api_lookup.c has shorter ways through the usual ones. */
#include "table/lookup.h"

uint32_t fib__lookup4(const struct fib_table *t, struct in_addr dst)
{
	read_section_enter(t->flavor);
	const uint32_t nexthop = lookup4(t, dst);
	read_section_leave(t->flavor);
	return nexthop;
}

uint32_t fib__lookup6(const struct fib_table *t, const struct in6_addr *dst,
		      const struct in6_addr *src)
{
	read_section_enter(t->flavor);
	const uint32_t nexthop = lookup6(t, dst, src);
	read_section_leave(t->flavor);
	return nexthop;
}

void fib__lookup_batch(const struct fib_table *t, const void *dst, uint32_t *out, size_t n,
		       const void *src, bool is_ipv6)
{
	read_section_enter(t->flavor);
	const struct view *view = table_view(t, is_ipv6);
	for (size_t done = 0; done < n; done += GROUP)
		view_find_group(t, address_at(dst, done, is_ipv6), out + done,
				MIN(n - done, (size_t)GROUP),
				src ? address_at(src, done, is_ipv6) : NULL, view, is_ipv6);
	read_section_leave(t->flavor);
}
