/* SPDX-License-Identifier: MIT */
/* What Linux does with a flow, around the lookup of its route. */
#ifndef TOOLS_BATCH_DECIDE_H
#define TOOLS_BATCH_DECIDE_H

#include "fibctl/batch/script.h"

struct outcome {
	struct fib_decision decision; /* its table is 0 if no route decided */
	bool was_looked_up, is_redirected, forwards_broadcast;
	const char *remark; /* what Linux did apart from the lookup, or NULL */
};

/* Return: 0, or what `ip route get` fails with. A multicast destination is not supported. */
int decide_flow(const struct script *s, const struct fib_flow *flow, struct outcome *outcome);

/* The flow that would answer @flow, which leaves by @ifindex. */
struct fib_flow reverse_flow(const struct script *s, const struct fib_flow *flow, uint32_t ifindex);

#endif
