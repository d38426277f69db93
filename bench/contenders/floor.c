/* SPDX-License-Identifier: MIT */
/*
 * The floor: a bare loop of the loads that a flat table's lookups depend on, over that table's own
 * arrays. It has no call, keyed node or decoding, so its answers are codes. It reads the private
 * part of <libfib/reader.h>.
 */
#include "contenders/contender.h"

#include <libfib/reader.h>

/* Each caller fixes what the library's own specialisations fix. */
FIB_INLINE void walk_as(const struct fib_index *shared, const struct burst *burst, bool is_ipv6,
			uint8_t width, bool is_shallow)
{
	const char *dst = is_ipv6 ? (const char *)(burst->traffic->v6 + burst->first)
				  : (const char *)(burst->traffic->v4 + burst->first);
	const struct fib_index index = *shared;
	uint32_t *out = burst->answers;
	const size_t count = burst->count;

#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
		out[i] = (uint32_t)fib_index_walk_as(
			&index, fib_index_key_of(dst + i * (is_ipv6 ? 16 : 4), is_ipv6),
			is_shallow ? 0 : index.wide_steps, width);
}

FIB_INLINE void walk_in_width(const struct fib_index *index, const struct burst *burst,
			      uint8_t width)
{
	if (burst->traffic->family == AF_INET6)
		walk_as(index, burst, true, width, false);
	else if (index->wide_steps)
		walk_as(index, burst, false, width, false);
	else
		walk_as(index, burst, false, width, true);
}

FIB_INLINE void walk(const struct fib_index *index, const struct burst *burst)
{
	if (index->width == 1)
		walk_in_width(index, burst, 1);
	else if (index->width == 2)
		walk_in_width(index, burst, 2);
	else
		walk_in_width(index, burst, 4);
}

#ifdef __x86_64__
__attribute__((target("bmi2"))) static void walk_with_bmi2(const struct fib_index *index,
							   const struct burst *burst)
{
	walk(index, burst);
}
#endif

static void walk_fastest(const struct fib_index *index, const struct burst *burst)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("bmi2")) {
		walk_with_bmi2(index, burst);
		return;
	}
#endif
	walk(index, burst);
}

static double lookup(const struct contender *self, const struct burst *burst)
{
	const struct fib_table *table = self->state;

	walk_fastest(fib_index_enter(table, FIB_INDEX_LAYOUT), burst);
	fib_read_unlock(table);
	return 0;
}

const struct contender_ops floor_ops = {.calls = 1U << CALL_SINGLE, .lookup = lookup};
