/* SPDX-License-Identifier: MIT */
/* The process's memory, as the operating system sees it. */
#ifndef BENCH_MEMORY_H
#define BENCH_MEMORY_H

#include <stddef.h>

#define HUGE_PAGE ((size_t)2 << 20)

/* Resident anonymous bytes, once malloc has given back the pages that it holds free. */
double resident_bytes(void);

/* What the machine could still hand out without swapping. */
double available_bytes(void);

/* Zeroed memory, aligned to HUGE_PAGE and on such pages where the system has them; or NULL. */
void *huge_alloc(size_t size);
void huge_free(void *memory, size_t size);

#endif
