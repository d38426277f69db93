/* SPDX-License-Identifier: MIT */
/* What others need of `ip nexthop`. */
#ifndef TOOLS_BATCH_NEXTHOP_H
#define TOOLS_BATCH_NEXTHOP_H

#include "fibctl/batch/script.h"

void print_nexthop(const struct script *s, const struct fib_nexthop *nexthop);

#endif
