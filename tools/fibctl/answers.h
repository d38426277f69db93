/* SPDX-License-Identifier: MIT */
/* Looking up a batch of addresses, and printing the answers in order. */
#ifndef TOOLS_CTL_ANSWERS_H
#define TOOLS_CTL_ANSWERS_H

#include "fibctl/tables.h"
#include "routefile/span.h"

#define BATCH 256

struct query {
	struct span text; /* printed before the answer, and must last until then */
	struct fib_prefix
		dst; /* of no family if there is no address, which is answered as a miss */
	struct fib_prefix src; /* of length 0 if there is none */
	bool row_goes_on;      /* the next query's answer belongs to the same row */
};

struct answers {
	const struct tables *tables; /* holding VALUES_ARE_ROUTES */
	bool json, explain;
	bool several_a_row;
	unsigned int rule_warnings; /* how many more addresses to name that rules divert */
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
