/* SPDX-License-Identifier: MIT */
/* A table's counts in the kernel's shape: its own, or else those of a scratch copy. */
#include <errno.h>

#include <libfib/kernel_memory.h>

#include "table/table.h"

enum { ROUTES_PER_PAGE = 64 };

static int copy_routes(struct fib_table *to, const struct fib_table *from)
{
	struct fib_route page[ROUTES_PER_PAGE];
	struct fib_cursor cursor = {0};
	ssize_t count;

	while ((count = fib_list(from, &cursor, page, ROUTES_PER_PAGE)) > 0) {
		const int err = fib_add_bulk(to, page, (size_t)count, NULL);
		if (err)
			return err;
	}
	return (int)count;
}

static int read_stats_of_copy(const struct fib_table *t, struct fib_stats *stats)
{
	/* The default flavour would add fork handlers to those of a host that has its own. */
	const struct fib_opts opts = {
		.size = sizeof(opts),
		.family = t->family,
		.engine = t->family == AF_INET ? FIB_ENGINE_LPC : FIB_ENGINE_RADIX,
		.allocator = &t->heap.allocator,
		.rcu_flavor = t->flavor,
	};
	struct fib_table *copy;
	int err = fib_create(&copy, &opts);
	if (err)
		return err;

	err = copy_routes(copy, t);
	if (!err)
		err = fib_read_stats(copy, stats);
	fib_destroy(copy);
	return err;
}

int fib_read_kernel_memory(const struct fib_table *t, enum fib_kernel kernel,
			   struct fib_kernel_memory *out)
{
	if (!t || !out || !fib_kernel_name(kernel))
		return -EINVAL;

	struct fib_stats stats = {.size = sizeof(stats)};
	const bool has_shape = (t->engine == FIB_ENGINE_RADIX) == (t->family == AF_INET6);
	const int err = has_shape ? fib_read_stats(t, &stats) : read_stats_of_copy(t, &stats);

	return err ? err : fib_kernel_memory_of(&stats, kernel, out);
}
