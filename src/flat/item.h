/* SPDX-License-Identifier: MIT */
/* A prefix as the index sees it: by the first 64 bits of its address. */
#ifndef FIB_FLAT_ITEM_H
#define FIB_FLAT_ITEM_H

#include <stdint.h>

#include "base/compiler.h"

enum {
	INDEX_BITS = 64,
	TOO_LONG = INDEX_BITS + 1, /* stands for every length that the index cannot resolve */
};

struct item {
	uint64_t key;
	uint32_t value; /* the next hop, and once codes are dealt, its code */
	uint8_t len;
};

/* The key bits past the first @len. */
ALWAYS_INLINE uint64_t host_bits(unsigned int len)
{
	return len < INDEX_BITS ? UINT64_MAX >> len : 0;
}

#endif
