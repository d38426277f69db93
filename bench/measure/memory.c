/* SPDX-License-Identifier: MIT */
/* Memory figures from /proc, and huge pages. */
#include "measure/memory.h"

#include "measure/machine.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#ifdef HAVE_JEMALLOC
#include <jemalloc/jemalloc.h>

static void release_free_pages(void)
{
	size_t mib[3], depth = 3;

	mallctl("thread.tcache.flush", NULL, NULL, NULL, 0);
	if (mallctlnametomib("arena.0.purge", mib, &depth))
		return;
	mib[1] = MALLCTL_ARENAS_ALL;
	mallctlbymib(mib, depth, NULL, NULL, NULL, 0);
}
#else
static void release_free_pages(void)
{
}
#endif

static double kilobyte_field(const char *path, const char *name)
{
	char value[MACHINE_FIELD_SIZE];

	return machine_field(value, path, name) ? strtod(value, NULL) * 1024 : NAN;
}

/* smaps_rollup counts pages; the figures in status and statm are estimates. */
double resident_bytes(void)
{
	release_free_pages();
	return kilobyte_field("/proc/self/smaps_rollup", "Anonymous");
}

double available_bytes(void)
{
	return kilobyte_field("/proc/meminfo", "MemAvailable");
}

static size_t whole_huge_pages(size_t size)
{
	return (size + HUGE_PAGE - 1) & ~(HUGE_PAGE - 1);
}

void *huge_alloc(size_t size)
{
	size = whole_huge_pages(size);

	char *mapped = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (mapped == MAP_FAILED)
		return NULL;

	size_t lead = -(uintptr_t)mapped & (HUGE_PAGE - 1);

	if (lead)
		munmap(mapped, lead);
	munmap(mapped + lead + size, HUGE_PAGE - lead);
	madvise(mapped + lead, size, MADV_HUGEPAGE);
	return mapped + lead;
}

void huge_free(void *memory, size_t size)
{
	if (memory)
		munmap(memory, whole_huge_pages(size));
}
