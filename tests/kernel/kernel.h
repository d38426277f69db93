/* SPDX-License-Identifier: MIT */
/* One routing table of the running kernel, in a network namespace of its own. */
#ifndef KERNEL_KERNEL_H
#define KERNEL_KERNEL_H

#include <libfib/inspect.h>

/* Enter a new namespace, in which every lookup goes to one empty table. Skips if it cannot. */
void kernel_open(void);
void kernel_close(void);

/* FIB_OP_ADD or FIB_OP_REMOVE; the next hop is ignored. Return: 0 or the kernel's errno. */
int kernel_apply(enum fib_op op, const struct fib_route *r);

/* The key of the route that the kernel picks. @src may be NULL. Return: whether there is one. */
bool kernel_match(const struct fib_prefix *dst, const struct fib_prefix *src,
		  struct fib_route *out);

/* The table's block of /proc/net/fib_triestat. */
struct triestat {
	uint64_t average_depth_hundredths, max_depth, leaves, prefixes, nodes;
	uint64_t nodes_of_bits[FIB_MAX_STRIDE + 1];
	uint64_t pointers, null_pointers, total_kib;
};
struct triestat kernel_triestat(void);

/* What /proc/net/rt6_stats has gained since kernel_open(). */
struct rt6_stats {
	uint64_t nodes, routes;
};
struct rt6_stats kernel_rt6_stats(void);

#endif
