/* SPDX-License-Identifier: MIT */
/* Keeping a next hop's struct choices. */
#ifndef FIB_ROUTER_NEXTHOP_CHOICES_H
#define FIB_ROUTER_NEXTHOP_CHOICES_H

#include "router/lookup/types.h"

/* Follow a change of its paths or buckets. Without memory, lookups are only slower. */
void fib__choices_renew(struct fib_router *router, struct nexthop *nexthop);

void fib__choices_drop(struct fib_router *router, struct nexthop *nexthop);

#endif
