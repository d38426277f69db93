/* SPDX-License-Identifier: MIT */
/*
 * The lookups of one instruction set, specialised for each form of index. The includer
 * defines PATH, the name of its path_fn, and includes vectors.h first if it has vectors.
 */
#ifndef FIB_FLAT_LOOKUP_PATH_H
#define FIB_FLAT_LOOKUP_PATH_H

#include "flat/lookup/passes.h"
#include "flat/lookup/simd.h"
#include "flat/lookup/single.h"

#define DEFINE_GROUP_FN(name, statement)                                                           \
	static NOINLINE void name(const struct fib_table *t, const void *dst, uint32_t *out,       \
				  size_t n, const void *src, const struct view *view)              \
	{                                                                                          \
		const struct request request = {t, dst, out, n, src, view};                        \
                                                                                                   \
		statement;                                                                         \
	}

/* For fewer lookups, passes cost more to start than they save. */
enum { MIN_IN_PASSES = 4 };

ALWAYS_INLINE uint32_t find_at(const struct request *request, size_t i, struct form form)
{
	if (!form.is_ipv6)
		return find_one4(address4_at(request->dst, i), request->view, form);
	return find_one6(request->table, address_at(request->dst, i, true),
			 request->src ? address_at(request->src, i, true) : NULL, request->view,
			 form);
}

ALWAYS_INLINE void find_few(const struct request request, group_fn *in_passes, struct form form)
{
	/* With two levels of IPv4, a second pass would double the instructions. */
	const bool is_short_walk = !form.is_ipv6 && form.is_shallow;

	if (!is_short_walk && request.n < MIN_IN_PASSES)
		for (size_t i = 0; i < request.n; i++)
			put_result(request.out, i, find_at(&request, i, form));
	else if (!is_short_walk || !find_each(request, form))
		in_passes(request.table, request.dst, request.out, request.n, request.src,
			  request.view);
}

/* Separate functions, so that none pays for another's stack frame. */
#define DEFINE_SCALAR(name, ...)                                                                   \
	static uint32_t name##_one4(const struct fib_table *t, struct in_addr dst,                 \
				    const struct view *view)                                       \
	{                                                                                          \
		const struct form form = {__VA_ARGS__};                                            \
                                                                                                   \
		(void)t;                                                                           \
		return form.is_ipv6 ? FIB_MISS : find_one4(dst, view, form);                       \
	}                                                                                          \
	static uint32_t name##_one6(const struct fib_table *t, const void *dst, const void *src,   \
				    const struct view *view)                                       \
	{                                                                                          \
		const struct form form = {__VA_ARGS__};                                            \
                                                                                                   \
		return form.is_ipv6 ? find_one6(t, dst, src, view, form) : FIB_MISS;               \
	}                                                                                          \
	DEFINE_GROUP_FN(name##_passes, find_in_passes(request, (struct form){__VA_ARGS__}))        \
	DEFINE_GROUP_FN(name##_few, find_few(request, name##_passes, (struct form){__VA_ARGS__}))

#ifdef LANES

/* Each size has code of its own, which keeps the vectors in registers. */
ALWAYS_INLINE void find_many(const struct request request, struct form form)
{
	size_t done = GROUP / 2;

	if (request.n == GROUP) {
		find_in_vectors(request, GROUP, form);
		return;
	}
	if (request.n >= done || min_vectored(form.is_ipv6) == done)
		find_in_vectors(request, done, form);
	else
		find_in_vectors(request, done /= 2, form);
	if (request.n > done)
		view_find_group(request.table, address_at(request.dst, done, form.is_ipv6),
				request.out + done, request.n - done,
				request.src ? address_at(request.src, done, true) : NULL,
				request.view, form.is_ipv6);
}

#define DEFINE_FORM(name, ...)                                                                     \
	DEFINE_SCALAR(name, __VA_ARGS__)                                                           \
	DEFINE_GROUP_FN(name##_many, find_many(request, (struct form){__VA_ARGS__}))
#define FORM(name)                                                                                 \
	{                                                                                          \
		name##_one4, name##_one6, name##_few, name##_many                                  \
	}

#else

#define DEFINE_FORM DEFINE_SCALAR
#define FORM(name)                                                                                 \
	{                                                                                          \
		name##_one4, name##_one6, name##_few, name##_passes                                \
	}

#endif

/* A full IPv4 view has two levels, and a lookup so short that a loop would show. */
#define DEFINE_WIDTH(width)                                                                        \
	DEFINE_FORM(find4_shallow_##width, false, width, true)                                     \
	DEFINE_FORM(find4_deep_##width, false, width, false)                                       \
	DEFINE_FORM(find6_shallow_##width, true, width, true)                                      \
	DEFINE_FORM(find6_deep_##width, true, width, false)

DEFINE_WIDTH(1)
DEFINE_WIDTH(2)
DEFINE_WIDTH(4)

#define FORMS(width)                                                                               \
	{                                                                                          \
		{FORM(find4_shallow_##width), FORM(find4_deep_##width)},                           \
		{                                                                                  \
			FORM(find6_shallow_##width), FORM(find6_deep_##width)                      \
		}                                                                                  \
	}

struct view_fns PATH(const struct fib_index *index) {
	static const struct view_fns forms[3][2][2] = {FORMS(1), FORMS(2), FORMS(4)};

	return forms[index->width / 2][index->family == AF_INET6][index->wide_steps > 0];
}

#endif
