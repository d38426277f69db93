/* SPDX-License-Identifier: MIT */
/*
 * What answers a table's lookups: its route store, or an index over it. Each embeds a finder whose
 * functions are specialised for it, so a lookup makes one indirect call and tests no mode.
 * Callers are inside a read section.
 */
#ifndef FIB_BASE_FINDER_H
#define FIB_BASE_FINDER_H

#include <libfib/fib.h>

struct finder;

typedef void finder_batch_fn(const struct finder *finder, const void *addresses, uint32_t *out,
			     size_t n);

struct finder {
	uint32_t (*lookup4)(const struct finder *finder, struct in_addr address);
	uint32_t (*lookup6)(const struct finder *finder, const struct in6_addr *address);
	finder_batch_fn *batch4, *batch6;
};

#endif
