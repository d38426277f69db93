/* SPDX-License-Identifier: MIT */
/* Starting DPDK, and external heaps over transparent huge pages. */
#include "contenders/dpdk_heap.h"

#include "measure/memory.h"

#include <errno.h>
#include <rte_eal.h>
#include <rte_errno.h>
#include <rte_log.h>
#include <rte_malloc.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

static int start_eal(void)
{
	char words[][40] = {
		"fibbench",	 "--no-huge",	   "--no-pci",
		"--no-shconf",	 "--no-telemetry", "--force-max-simd-bitwidth=512",
		"--log-level=3", "--lcores=0@",
	};
	enum { WORDS = sizeof(words) / sizeof(*words) };
	char *argv[WORDS + 1] = {0};
	cpu_set_t cores;

	if (sched_getaffinity(0, sizeof(cores), &cores))
		return -errno;
	snprintf(words[WORDS - 1], sizeof(*words), "--lcores=0@%d", sched_getcpu());
	for (size_t i = 0; i < WORDS; i++)
		argv[i] = words[i];
	rte_openlog_stream(stderr);

	int error = rte_eal_init(WORDS, argv) < 0 ? -rte_errno : 0;

	/* DPDK has pinned this thread, and every later one would inherit that. */
	return sched_setaffinity(0, sizeof(cores), &cores) ? -errno : error;
}

/* Faulting in a gigabyte can take seconds, so the last heap's block is kept for the next. */
static struct dpdk_heap spare;

static void take_memory(struct dpdk_heap *heap, size_t size)
{
	if (spare.size >= size) {
		heap->memory = spare.memory;
		heap->size = spare.size;
		spare = (struct dpdk_heap){0};
		return;
	}
	huge_free(spare.memory, spare.size);
	spare = (struct dpdk_heap){0};
	heap->size = (size / HUGE_PAGE + 1) * HUGE_PAGE;
	heap->memory = huge_alloc(heap->size);
	for (size_t offset = 0; heap->memory && offset < heap->size; offset += 4096)
		((volatile char *)heap->memory)[offset] = 0;
}

int dpdk_heap_open(struct dpdk_heap *heap, size_t size)
{
	static unsigned int heaps;
	static int eal_error;

	if (!heaps++)
		eal_error = start_eal();
	if (eal_error)
		return eal_error;
	snprintf(heap->name, sizeof(heap->name), "fib%u", heaps);
	take_memory(heap, size);
	if (!heap->memory)
		return -ENOMEM;
	if (rte_malloc_heap_create(heap->name) ||
	    rte_malloc_heap_memory_add(heap->name, heap->memory, heap->size, NULL, 0, HUGE_PAGE)) {
		int error = -rte_errno;

		dpdk_heap_close(heap);
		return error;
	}
	heap->socket = rte_malloc_heap_get_socket(heap->name);
	return 0;
}

void dpdk_heap_close(struct dpdk_heap *heap)
{
	rte_malloc_heap_memory_remove(heap->name, heap->memory, heap->size);
	rte_malloc_heap_destroy(heap->name);
	/* DPDK needs a heap to start as zeros, and clears all that it frees. */
	huge_free(spare.memory, spare.size);
	spare = *heap;
}

size_t dpdk_heap_used(const struct dpdk_heap *heap)
{
	struct rte_malloc_socket_stats stats = {0};

	rte_malloc_get_socket_stats(heap->socket, &stats);
	return stats.heap_allocsz_bytes;
}
