/* SPDX-License-Identifier: MIT */
/* The public lookups: a read section around the table's finder. */
#include "table/table.h"

void fib_read_lock(const struct fib_table *t)
{
	read_section_enter(t->flavor);
}

void fib_read_unlock(const struct fib_table *t)
{
	read_section_leave(t->flavor);
}

ALWAYS_INLINE uint32_t lookup4(const struct fib_table *t, struct in_addr dst)
{
	const struct finder *finder = FOLLOW(t->finder);

	return finder->lookup4(finder, dst);
}

ALWAYS_INLINE uint32_t lookup6(const struct fib_table *t, const struct in6_addr *dst)
{
	const struct finder *finder = FOLLOW(t->finder);

	return finder->lookup6(finder, dst);
}

ALWAYS_INLINE void batch6(const struct fib_table *t, const struct in6_addr *dst, uint32_t *out,
			  size_t n)
{
	const struct finder *finder = FOLLOW(t->finder);

	finder->batch6(finder, dst, out, n);
}

uint32_t fib_lookup4_rcu(const struct fib_table *t, struct in_addr dst)
{
	return lookup4(t, dst);
}

uint32_t fib_lookup6_rcu(const struct fib_table *t, const struct in6_addr *dst)
{
	return lookup6(t, dst);
}

uint32_t fib_lookup4(const struct fib_table *t, struct in_addr dst)
{
	const struct rcu_flavor_struct *flavor = t->flavor;

	read_section_enter(flavor);
	const uint32_t nexthop = lookup4(t, dst);
	read_section_leave(flavor);
	return nexthop;
}

uint32_t fib_lookup6(const struct fib_table *t, const struct in6_addr *dst)
{
	const struct rcu_flavor_struct *flavor = t->flavor;

	read_section_enter(flavor);
	const uint32_t nexthop = lookup6(t, dst);
	read_section_leave(flavor);
	return nexthop;
}

void fib_lookup4_batch(const struct fib_table *t, const struct in_addr *dst, uint32_t *out,
		       size_t n)
{
	const struct rcu_flavor_struct *flavor = t->flavor;

	read_section_enter(flavor);
	const struct finder *finder = FOLLOW(t->finder);
	finder->batch4(finder, dst, out, n);
	read_section_leave(flavor);
}

void fib_lookup6_batch(const struct fib_table *t, const struct in6_addr *dst, uint32_t *out,
		       size_t n)
{
	const struct rcu_flavor_struct *flavor = t->flavor;

	read_section_enter(flavor);
	batch6(t, dst, out, n);
	read_section_leave(flavor);
}

/* Sources make no difference if the table had no such route from before the lookup until after. */
ALWAYS_INLINE void lookup6_from(const struct fib_table *t, const struct in6_addr *dst,
				const struct in6_addr *src, uint32_t *out, size_t n)
{
	const struct rcu_flavor_struct *flavor = t->flavor;

	read_section_enter(flavor);
	const unsigned long epoch = FOLLOW(t->sources_epoch);
	const bool is_plain = !src || epoch % 2 == 0;

	if (is_plain && n == 1)
		*out = lookup6(t, dst);
	else if (is_plain)
		batch6(t, dst, out, n);
	if (src && unlikely(!is_plain || FOLLOW(t->sources_epoch) != epoch))
		fib__table_search_from6(t, dst, src, out, n);
	read_section_leave(flavor);
}

uint32_t fib_lookup6_from(const struct fib_table *t, const struct in6_addr *dst,
			  const struct in6_addr *src)
{
	uint32_t nexthop = FIB_MISS;

	lookup6_from(t, dst, src, &nexthop, 1);
	return nexthop;
}

void fib_lookup6_from_batch(const struct fib_table *t, const struct in6_addr *dst,
			    const struct in6_addr *src, uint32_t *out, size_t n)
{
	lookup6_from(t, dst, src, out, n);
}
