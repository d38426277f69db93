/* SPDX-License-Identifier: MIT */
/* What fibctl stats knows of one table, and the two ways to print it. */
#ifndef TOOLS_CTL_FIGURES_H
#define TOOLS_CTL_FIGURES_H

#include <jansson.h>

#include <libfib/kernel_memory.h>

#define KERNELS (FIB_KERNEL_4_12 + 1)

struct figures {
	struct fib_stats stats;
	uint64_t triestat_kb;  /* "Total size", if the store is an LPC-trie */
	size_t jemalloc_bytes; /* 0 if unknown */
	struct fib_kernel_memory kernels[KERNELS];
};

void figures_print(const struct figures *figures);
json_t *figures_json(const struct figures *figures);

#endif
