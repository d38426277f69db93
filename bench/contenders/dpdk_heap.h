/* SPDX-License-Identifier: MIT */
/* DPDK's runtime, and heaps on huge pages for its tables, without hugetlbfs or privileges. */
#ifndef BENCH_DPDK_HEAP_H
#define BENCH_DPDK_HEAP_H

#include <stdbool.h>
#include <stddef.h>

struct dpdk_heap {
	char name[24]; /* unique, so it can name a table too */
	void *memory;
	size_t size;
	int socket; /* what DPDK's calls know it by */
};

/* Start DPDK if need be. Every page is faulted in, as real huge pages are. Return: 0 or -errno. */
int dpdk_heap_open(struct dpdk_heap *heap, size_t size);

/* All that was allocated from @heap must have been freed. */
void dpdk_heap_close(struct dpdk_heap *heap);

size_t dpdk_heap_used(const struct dpdk_heap *heap);

#endif
