/* SPDX-License-Identifier: MIT */
/* Lookups in one table, through the functions that its view has for the index and the CPU. */
#ifndef FIB_TABLE_LOOKUP_H
#define FIB_TABLE_LOOKUP_H

#include "table/table.h"

/* These enter a read section, of any flavour and on any thread. @src may be NULL. */
uint32_t fib__lookup4(const struct fib_table *t, struct in_addr dst);
uint32_t fib__lookup6(const struct fib_table *t, const struct in6_addr *dst,
		      const struct in6_addr *src);
void fib__lookup_batch(const struct fib_table *t, const void *dst, uint32_t *out, size_t n,
		       const void *src, bool is_ipv6);

/* These are for a caller inside one. */

ALWAYS_INLINE uint32_t lookup4(const struct fib_table *t, struct in_addr dst)
{
	const struct view *view = table_view(t, false);

	return view->fns.find4(t, dst, view);
}

ALWAYS_INLINE uint32_t lookup6(const struct fib_table *t, const struct in6_addr *dst,
			       const struct in6_addr *src)
{
	const struct view *view = table_view(t, true);

	return view->fns.find6(t, dst, src, view);
}

#endif
