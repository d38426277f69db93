/* SPDX-License-Identifier: MIT */
/* Only the MTUs change while readers can have an index. */
#include "fibrouter/adjacencies.h"

#include <stdlib.h>

#include "common/cli.h"

struct adjacency *adjacencies_create(void)
{
	return cli_need(calloc(ADJACENCY_LIMIT, sizeof(struct adjacency)));
}

void adjacencies_follow(struct adjacency *adjacencies, uint32_t index,
			const struct fib_adjacency *now)
{
	struct adjacency *adjacency = &adjacencies[index];

	if (!now) {
		adjacency->ifindex = 0;
		return;
	}
	if (!adjacency->ifindex) {
		adjacency->gateway.v6 = now->gateway.addr.v6;
		adjacency->gateway_family = now->gateway.family;
		adjacency->ifindex = now->ifindex;
	}
	atomic_store_explicit(&adjacency->mtu4, now->mtu4, memory_order_relaxed);
	atomic_store_explicit(&adjacency->mtu6, now->mtu6, memory_order_relaxed);
}
