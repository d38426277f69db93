/* SPDX-License-Identifier: MIT */
/* Collecting the prefixes of a subtree from the store. */
#ifndef FIB_FLAT_GATHER_H
#define FIB_FLAT_GATHER_H

#include "flat/node.h"

enum { ITEMS_ON_STACK = 128 };

struct gathering {
	struct heap *heap;
	struct item *items;
	size_t count, capacity, expected, most;
	int error;
	struct item on_stack[ITEMS_ON_STACK];
};

/*
 * Collect, in order, the prefixes inside @place, of which about @expected are. The caller frees
 * @list whatever the result. Return: 0, -ENOMEM, or -E2BIG if there are over @most.
 */
#define gather FAMILY(gather)
int gather(struct gathering *list, const struct flat *flat, const struct node *place,
	   size_t expected, size_t most);

#define gathering_free FAMILY(gathering_free)
void gathering_free(struct gathering *list);

#endif
