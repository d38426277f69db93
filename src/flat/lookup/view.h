/* SPDX-License-Identifier: MIT */
/* The flat index as the library's own lookups see it. Callers are inside a read section. */
#ifndef FIB_FLAT_LOOKUP_VIEW_H
#define FIB_FLAT_LOOKUP_VIEW_H

#include <libfib/reader.h>

#include "base/compiler.h"

/* Enough lookups to fill the CPU's queue of cache misses at every level. */
enum { GROUP = 64 };

/* In a vector each level waits for its slowest lane, so fewer are quicker with scalar code. */
ALWAYS_INLINE size_t min_vectored(bool is_ipv6)
{
	return is_ipv6 ? GROUP / 2 : GROUP / 4;
}

struct view;

/* Look up from 1 to GROUP addresses of @t, which are at @dst. @src may be NULL. */
typedef void group_fn(const struct fib_table *t, const void *dst, uint32_t *out, size_t n,
		      const void *src, const struct view *view);

/* Ask the route store for the addresses whose bits are in @set. */
typedef void store_fn(const struct fib_table *t, const void *dst, const void *src, uint32_t *out,
		      uint64_t set);

/* Specialised for the index and for the CPU. */
struct view_fns {
	/* The one for the other family is never called. */
	uint32_t (*find4)(const struct fib_table *t, struct in_addr dst, const struct view *view);
	uint32_t (*find6)(const struct fib_table *t, const void *dst, const void *src,
			  const struct view *view);
	group_fn *find_few, *find_many;
};

struct view {
	struct fib_index index;
	struct view_fns fns;
	store_fn *ask_store;
};

ALWAYS_INLINE void view_find_group(const struct fib_table *t, const void *dst, uint32_t *out,
				   size_t n, const void *src, const struct view *view, bool is_ipv6)
{
	(n < min_vectored(is_ipv6) ? view->fns.find_few : view->fns.find_many)(t, dst, out, n, src,
									       view);
}

/* Resolve FIB_SIMD_AUTO. Return: 0, or -ENOTSUP if this CPU lacks the path. */
int fib__view_choose_simd(enum fib_simd *simd);

/* Set the functions of @view, whose index is filled in. */
void fib__view_bind(struct view *view, enum fib_simd simd);

ALWAYS_INLINE const void *address_at(const void *addresses, size_t i, bool is_ipv6)
{
	return (const char *)addresses + i * (is_ipv6 ? 16 : 4);
}

/* Addresses may have any alignment. */
ALWAYS_INLINE struct in_addr address4_at(const void *addresses, size_t i)
{
	struct in_addr address;

	__builtin_memcpy(&address, address_at(addresses, i, false), sizeof(address));
	return address;
}

ALWAYS_INLINE struct fib_index_key key_at(const void *addresses, size_t i, bool is_ipv6)
{
	return fib_index_key_of(address_at(addresses, i, is_ipv6), is_ipv6);
}

/* Results may have any alignment. */
ALWAYS_INLINE void put_result(uint32_t *out, size_t i, uint32_t nexthop)
{
	__builtin_memcpy(out + i, &nexthop, sizeof(nexthop));
}

#endif
