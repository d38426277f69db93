/* SPDX-License-Identifier: MIT */
/* Inline lookups, in a file of their own to be compiled as a caller's are: with plain -O2. */
#include "contenders/reader.h"

#include <libfib/reader.h>

static void look_up4(const struct fib_table *table, const struct in_addr *dst, uint32_t *out,
		     size_t count)
{
	struct fib_reader reader = fib_reader_begin(table);

	for (size_t i = 0; i < count; i++)
		out[i] = fib_reader_lookup4(&reader, dst[i]);
	fib_reader_end(&reader);
}

static void look_up6(const struct fib_table *table, const struct in6_addr *dst, uint32_t *out,
		     size_t count)
{
	struct fib_reader reader = fib_reader_begin(table);

	for (size_t i = 0; i < count; i++)
		out[i] = fib_reader_lookup6(&reader, &dst[i]);
	fib_reader_end(&reader);
}

void reader_look_up(const struct fib_table *table, const struct burst *burst)
{
	const struct traffic *traffic = burst->traffic;

	if (traffic->family == AF_INET)
		look_up4(table, traffic->v4 + burst->first, burst->answers, burst->count);
	else
		look_up6(table, traffic->v6 + burst->first, burst->answers, burst->count);
}
