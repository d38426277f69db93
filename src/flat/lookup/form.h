/* SPDX-License-Identifier: MIT */
/* The forms of index that have lookups of their own. */
#ifndef FIB_FLAT_LOOKUP_FORM_H
#define FIB_FLAT_LOOKUP_FORM_H

#include "flat/lookup/view.h"

/* What a specialisation fixes. */
struct form {
	bool is_ipv6;
	uint8_t width;
	bool is_shallow; /* the root leads straight to the last level */
};

ALWAYS_INLINE unsigned int form_steps(const struct fib_index *index, struct form form)
{
	return form.is_shallow ? 0 : index->wide_steps;
}

ALWAYS_INLINE size_t form_walk(const struct fib_index *index, const void *address, struct form form)
{
	return fib_index_walk_as(index, fib_index_key_of(address, form.is_ipv6),
				 form_steps(index, form), form.width);
}

/* A copy that the results cannot alias, and whose form the compiler knows. */
ALWAYS_INLINE struct fib_index specialise(const struct fib_index *index, struct form form)
{
	struct fib_index copy = *index;

	copy.width = form.width;
	copy.wide_steps = (uint8_t)form_steps(index, form);
	return copy;
}

#endif
