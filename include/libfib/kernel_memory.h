/* SPDX-License-Identifier: MIT */
/*
 * What a table's routes would take in Linux on x86-64, slab by slab. The figures come from real
 * node counts: of the LPC-trie for IPv4 and of the fib6 tree for IPv6, whatever the table's engine.
 * They leave out what depends on next hops, traffic and the number of CPUs.
 */
#ifndef LIBFIB_KERNEL_MEMORY_H
#define LIBFIB_KERNEL_MEMORY_H

#include <libfib/inspect.h>

#ifdef __cplusplus
extern "C" {
#endif

enum fib_kernel { FIB_KERNEL_7_3, FIB_KERNEL_4_12 };

#define FIB_MAX_SLABS 16

/** One of the kernel's caches, as a line of /proc/slabinfo gives it. */
struct fib_slab {
	const char *name;	   /* static: "fib6_nodes", "kmalloc-96", or "vmalloc" for pages */
	const char *holds;	   /* static: "routes", "leaves" or "nodes" */
	uint64_t active_objects;   /* in use */
	uint64_t objects;	   /* rounded up to whole slabs */
	uint32_t object_size;	   /* as allocated */
	uint32_t objects_per_slab; /* 1 where the rest of the kernel shares the cache */
	uint64_t bytes;		   /* of the whole slabs */
};

struct fib_kernel_memory {
	struct fib_slab slabs[FIB_MAX_SLABS]; /* those that hold something */
	size_t slab_count;
	uint64_t total;		 /* the sum of their bytes */
	uint64_t triestat_bytes; /* IPv4: "Total size" in /proc/net/fib_triestat, before rounding */
};

/**
 * Work out what the routes of @t would take in @kernel. If the engine of @t lacks the kernel's
 * shape, its routes are listed into a scratch table, which takes the time and memory of a load.
 * Threads: any. The scratch table calls the allocator of @t, perhaps while a writer of @t does.
 * Return: 0, -EINVAL, or an error of fib_create() or fib_add() for the scratch table.
 */
FIB_API int fib_read_kernel_memory(const struct fib_table *t, enum fib_kernel kernel,
				   struct fib_kernel_memory *out);

/**
 * The same from counts alone, in constant time. @stats must be of the kernel's shape: lpc or flat
 * for IPv4, and radix for IPv6.
 * Threads: any.
 * Return: 0 or -EINVAL.
 */
FIB_API int fib_kernel_memory_of(const struct fib_stats *stats, enum fib_kernel kernel,
				 struct fib_kernel_memory *out);

/** "7.3" or "4.12"; NULL for no kernel. Threads: any. */
FIB_API const char *fib_kernel_name(enum fib_kernel kernel);

#ifdef __cplusplus
}
#endif

#endif
