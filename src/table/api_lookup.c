/* SPDX-License-Identifier: MIT */
/*
 * The public lookups that enter a read section themselves. How many lookups the CPU overlaps
 * depends on how few instructions each takes, so the usual case is here, and all others jump to
 * lookup.c.
 */

/* Only tables with has_quick_lookups lock here, so liburcu need not test for membarrier() again. */
#include <urcu/config.h>
#ifndef CONFIG_RCU_FORCE_SYS_MEMBARRIER
#define CONFIG_RCU_FORCE_SYS_MEMBARRIER 1
#endif

#include "table/lookup.h"

ALWAYS_INLINE bool is_quick(const struct fib_table *t)
{
	return likely(t->has_quick_lookups) && likely(default_section_is_inline());
}

ALWAYS_INLINE uint32_t lock_and_lookup4(const struct fib_table *t, struct in_addr dst)
{
	if (!is_quick(t))
		return fib__lookup4(t, dst);
	read_section_enter(NULL);

	const uint32_t nexthop = lookup4(t, dst);
	read_section_leave(NULL);
	return nexthop;
}

uint32_t fib_lookup4(const struct fib_table *t, struct in_addr dst)
{
	return lock_and_lookup4(t, dst);
}

ALWAYS_INLINE uint32_t lock_and_lookup6(const struct fib_table *t, const struct in6_addr *dst,
					const struct in6_addr *src)
{
	if (!is_quick(t))
		return fib__lookup6(t, dst, src);
	read_section_enter(NULL);

	const uint32_t nexthop = lookup6(t, dst, src);
	read_section_leave(NULL);
	return nexthop;
}

uint32_t fib_lookup6(const struct fib_table *t, const struct in6_addr *dst)
{
	return lock_and_lookup6(t, dst, NULL);
}

uint32_t fib_lookup6_from(const struct fib_table *t, const struct in6_addr *dst,
			  const struct in6_addr *src)
{
	return lock_and_lookup6(t, dst, src);
}

ALWAYS_INLINE void lookup_batch(const struct fib_table *t, const void *dst, uint32_t *out, size_t n,
				const void *src, bool is_ipv6)
{
	/* A lightly loaded router has mostly these. */
	if (n == 1) {
		put_result(out, 0,
			   is_ipv6 ? lock_and_lookup6(t, dst, src)
				   : lock_and_lookup4(t, address4_at(dst, 0)));
		return;
	}
	if (unlikely(n - 1 >= GROUP) || !is_quick(t)) {
		fib__lookup_batch(t, dst, out, n, src, is_ipv6);
		return;
	}
	read_section_enter(NULL);

	const struct view *view = table_view(t, is_ipv6);
	view_find_group(t, dst, out, n, src, view, is_ipv6);
	read_section_leave(NULL);
}

void fib_lookup4_batch(const struct fib_table *t, const struct in_addr *dst, uint32_t *out,
		       size_t n)
{
	lookup_batch(t, dst, out, n, NULL, false);
}

void fib_lookup6_batch(const struct fib_table *t, const struct in6_addr *dst, uint32_t *out,
		       size_t n)
{
	lookup_batch(t, dst, out, n, NULL, true);
}

void fib_lookup6_from_batch(const struct fib_table *t, const struct in6_addr *dst,
			    const struct in6_addr *src, uint32_t *out, size_t n)
{
	lookup_batch(t, dst, out, n, src, true);
}
