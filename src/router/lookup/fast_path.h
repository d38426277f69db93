/* SPDX-License-Identifier: MIT */
/* The batch lookup, for those who need the routes as well as the decisions. */
#ifndef FIB_ROUTER_LOOKUP_FAST_PATH_H
#define FIB_ROUTER_LOOKUP_FAST_PATH_H

#include "router/lookup/burst.h"

/* Decide from 1 to CHUNK flows, inside a read section. A flow without a route gets NULL. */
void fib__decide_chunk(const struct fib_router *router, const struct fib_flow *flows,
		       struct fib_decision *out, const struct route_attrs **routes, size_t n);

#endif
