/* SPDX-License-Identifier: MIT */
/* How the index reads the route store: as one value for each prefix. */
#ifndef FIB_FLAT_FEED_H
#define FIB_FLAT_FEED_H

#include "store/key.h"

/* A value is what the prefix gives to a lookup without a source: a next hop, with these. */
#define VALUE_ABSENT  ((uint64_t)FIB_MISS)
#define VALUE_SOURCED (UINT64_C(1) << 32) /* a flag: a lookup with a source must ask the store */
#define VALUE_UNKNOWN (UINT64_C(3) << 32) /* every lookup must */

struct item {
	struct key key;
	uint8_t len;
	uint64_t value;
};

/* Return: whether to go on. */
typedef bool item_fn(void *ctx, const struct item *item);

/* Both show the store with any change under way made. */
struct feed {
	/* Visit in ascending order the prefixes inside @key/@len, from /@len + 1 to /@max_len. */
	void (*inside)(const struct fib_table *store, struct key key, unsigned int len,
		       unsigned int max_len, item_fn *visit, void *ctx);
	/* The longest prefix that covers @key/@len. Without one, VALUE_ABSENT at length 0. */
	struct item (*cover)(const struct fib_table *store, struct key key, unsigned int len);
};

#endif
