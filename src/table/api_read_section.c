/* SPDX-License-Identifier: MIT */
/* The public read sections, and the lookups for a caller that is inside one. */
#include "table/lookup.h"

void fib_read_lock(const struct fib_table *t)
{
	read_section_enter(t->flavor);
}

void fib_read_unlock(const struct fib_table *t)
{
	read_section_leave(t->flavor);
}

const struct fib_index *fib_index_enter(const struct fib_table *t, unsigned int layout)
{
	read_section_enter(t->flavor);
	return layout == FIB_INDEX_LAYOUT ? &table_view(t, t->family == AF_INET6)->index : NULL;
}

uint32_t fib_lookup4_rcu(const struct fib_table *t, struct in_addr dst)
{
	return lookup4(t, dst);
}

uint32_t fib_lookup6_rcu(const struct fib_table *t, const struct in6_addr *dst)
{
	return lookup6(t, dst, NULL);
}
