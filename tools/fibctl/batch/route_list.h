/* SPDX-License-Identifier: MIT */
/* Copies of routes, which outlast the listing that they came from. */
#ifndef TOOLS_BATCH_ROUTE_LIST_H
#define TOOLS_BATCH_ROUTE_LIST_H

#include "fibctl/batch/script.h"

/* It starts zeroed. */
struct route_list {
	struct listed_route {
		struct fib_rt route;
		size_t position; /* in the order of adding */
		void *storage;	 /* of all that the route points to */
	} * at;
	size_t count;
};

void route_list_add(struct route_list *list, const struct fib_rt *route);
void route_list_clear(struct route_list *list);

#endif
