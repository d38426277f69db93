/* SPDX-License-Identifier: MIT */
/* The smallest table that has given runs. */
#ifndef TOOLS_CTL_ORTC_H
#define TOOLS_CTL_ORTC_H

#include "fibctl/runs.h"

typedef void ortc_route_fn(void *ctx, const struct fib_prefix *prefix, uint32_t label);

/* Give each of its routes to @emit, in address order. None covers an address with NO_ROUTE. */
void ortc(const struct runs *runs, int family, ortc_route_fn *emit, void *ctx);

#endif
