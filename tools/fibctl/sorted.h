/* SPDX-License-Identifier: MIT */
/* One family's routes in address order. */
#ifndef TOOLS_CTL_SORTED_H
#define TOOLS_CTL_SORTED_H

#include "common/range.h"
#include "routefile/routefile.h"

struct sorted_route {
	struct point first;
	uint32_t index; /* in routefile.routes */
	uint8_t len;
};

/* By first address, then length, so that a route follows those that cover it. The caller frees. */
struct sorted_route *sorted_routes(const struct routefile *file, int family, size_t *count);

#endif
