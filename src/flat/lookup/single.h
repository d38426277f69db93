/* SPDX-License-Identifier: MIT */
/* Single lookups, on the inline steps of <libfib/reader.h>. Only rare cases need a stack frame. */
#ifndef FIB_FLAT_LOOKUP_SINGLE_H
#define FIB_FLAT_LOOKUP_SINGLE_H

#include "flat/lookup/form.h"

static NOINLINE uint32_t ask_store(const struct fib_table *t, const void *dst, const void *src,
				   const struct view *view)
{
	uint32_t nexthop;

	view->ask_store(t, dst, src, &nexthop, 1);
	return nexthop;
}

/* The index answers every IPv4 lookup, as IPv4 has no sources. */
static NOINLINE uint32_t finish_one4(const struct view *view, struct in_addr dst, size_t code)
{
	uint32_t nexthop = FIB_MISS;

	(void)fib_index_finish(&view->index, code, fib_index_key_of(&dst, false), false, &nexthop);
	return nexthop;
}

static NOINLINE uint32_t finish_one6(const struct fib_table *t, const void *dst, const void *src,
				     const struct view *view, size_t code)
{
	uint32_t nexthop;

	return fib_index_finish(&view->index, code, fib_index_key_of(dst, true), src, &nexthop)
		       ? nexthop
		       : ask_store(t, dst, src, view);
}

ALWAYS_INLINE uint32_t find_one4(struct in_addr dst, const struct view *view, struct form form)
{
	const size_t code = form_walk(&view->index, &dst, form);
	uint32_t nexthop;

	return fib_index_plain(&view->index, code, &nexthop) ? nexthop
							     : finish_one4(view, dst, code);
}

ALWAYS_INLINE uint32_t find_one6(const struct fib_table *t, const void *dst, const void *src,
				 const struct view *view, struct form form)
{
	const size_t code = form_walk(&view->index, dst, form);
	uint32_t nexthop;

	return fib_index_plain(&view->index, code, &nexthop) ? nexthop
							     : finish_one6(t, dst, src, view, code);
}

#endif
