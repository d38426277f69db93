/* SPDX-License-Identifier: MIT */
/* Lookups in one table: in the index, and in the store for what the index leaves to it. */
#ifndef FIB_TABLE_LOOKUP_H
#define FIB_TABLE_LOOKUP_H

#include "table/table.h"

/* These enter a read section, of any flavour and on any thread. @src may be NULL. */
uint32_t fib__lookup4(const struct fib_table *t, struct in_addr dst);
uint32_t fib__lookup6(const struct fib_table *t, const struct in6_addr *dst,
		      const struct in6_addr *src);
void fib__lookup_batch(const struct fib_table *t, const void *dst, uint32_t *out, size_t n,
		       const void *src, bool is_ipv6);

/* The rest of a lookup whose walk of @index ended at a @code that is not direct. */
uint32_t fib__finish_lookup4(const struct fib_table *t, struct in_addr dst,
			     const struct fib_index *index, size_t code);
uint32_t fib__finish_lookup6(const struct fib_table *t, const struct in6_addr *dst,
			     const struct in6_addr *src, const struct fib_index *index,
			     size_t code);

/*
 * For a caller inside a read section. Every case but the usual one ends in a jump, so that the
 * usual one saves no register.
 */
ALWAYS_INLINE uint32_t lookup4(const struct fib_table *t, struct in_addr dst)
{
	const struct fib_index *index = &table_view(t, false)->index;
	const size_t code = fib_index_walk(index, fib_index_key_of(&dst, false));

	return likely(code < index->direct_codes) ? (uint32_t)code - 1
						  : fib__finish_lookup4(t, dst, index, code);
}

ALWAYS_INLINE uint32_t lookup6(const struct fib_table *t, const struct in6_addr *dst,
			       const struct in6_addr *src)
{
	const struct fib_index *index = &table_view(t, true)->index;
	const size_t code = fib_index_walk(index, fib_index_key_of(dst, true));

	return likely(code < index->direct_codes) ? (uint32_t)code - 1
						  : fib__finish_lookup6(t, dst, src, index, code);
}

#endif
