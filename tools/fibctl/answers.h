/* SPDX-License-Identifier: MIT */
/* Looking up a batch of addresses, and printing the answers in order. */
#ifndef TOOLS_CTL_ANSWERS_H
#define TOOLS_CTL_ANSWERS_H

#include "fibctl/tables.h"
#include "routefile/span.h"

#define BATCH 256

struct query {
	struct span text; /* the address as it was given, which must last until it is answered */
	struct fib_prefix dst;
	struct fib_prefix src; /* of length 0 if there is none */
};

struct answers {
	const struct tables *tables; /* holding VALUES_ARE_ROUTES */
	bool json, explain;
	bool any_found;
	size_t count;
	struct query queries[BATCH];
};

/* Answer the queries that wait. */
void answers_flush(struct answers *answers);

/* The next query to fill in. answers_commit() makes it count. */
static inline struct query *answers_next(struct answers *answers)
{
	return &answers->queries[answers->count];
}

static inline void answers_commit(struct answers *answers)
{
	if (++answers->count == BATCH)
		answers_flush(answers);
}

#endif
