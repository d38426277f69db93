/* SPDX-License-Identifier: MIT */
/* How a flow was decided, for `fibctl batch --explain`. */
#ifndef TOOLS_BATCH_EXPLAIN_H
#define TOOLS_BATCH_EXPLAIN_H

#include "fibctl/batch/script.h"

/* Print the rules and tables that the lookup of @flow tries, and each route's fate. */
void explain_lookup(const struct script *s, const struct fib_flow *flow);

#endif
