/* SPDX-License-Identifier: MIT */
/* The public queries: checks, and a read section around the route store. */
#include <errno.h>

#include "table/table.h"

size_t fib_count(const struct fib_table *t)
{
	return t ? FOLLOW(t->count) : 0;
}

int fib_exact(const struct fib_table *t, struct fib_route *r)
{
	if (!t || !fib__is_valid_key(t, r))
		return -EINVAL;
	read_section_enter(t->flavor);

	const int err = BY_FAMILY(t, exact)(t, r);
	read_section_leave(t->flavor);
	return err;
}

static int match(const struct fib_table *t, const struct fib_prefix *dst,
		 const struct fib_prefix *src, accept_fn *accept, void *ctx, struct fib_route *out)
{
	if (!t || !out || !fib__is_valid_prefix(t, dst) || !fib__is_valid_source(t, src))
		return -EINVAL;
	read_section_enter(t->flavor);

	const int err = BY_FAMILY(t, match)(t, dst, src, accept, ctx, out);
	read_section_leave(t->flavor);
	return err;
}

int fib_match(const struct fib_table *t, const struct fib_prefix *dst, const struct fib_prefix *src,
	      struct fib_route *out)
{
	return match(t, dst, src, NULL, NULL, out);
}

int fib_match_if(const struct fib_table *t, const struct fib_prefix *dst,
		 const struct fib_prefix *src, accept_fn *accept, void *ctx, struct fib_route *out)
{
	return accept ? match(t, dst, src, accept, ctx, out) : -EINVAL;
}

static bool is_valid_cursor(const struct fib_table *t, const struct fib_cursor *cursor)
{
	return cursor && (unsigned int)cursor->scope <= FIB_SCOPE_COVERING &&
	       (cursor->scope == FIB_SCOPE_ALL || fib__is_valid_prefix(t, &cursor->prefix)) &&
	       (!cursor->started || fib__is_valid_key(t, &cursor->last));
}

ssize_t fib_list(const struct fib_table *t, struct fib_cursor *cursor, struct fib_route *out,
		 size_t n)
{
	if (!t || !is_valid_cursor(t, cursor) || (!out && n))
		return -EINVAL;
	if (!n)
		return 0;
	read_section_enter(t->flavor);

	const size_t count = BY_FAMILY(t, list)(t, cursor, out, n);
	read_section_leave(t->flavor);
	if (count) {
		cursor->started = true;
		cursor->last = out[count - 1];
	}
	return (ssize_t)count;
}
