/* SPDX-License-Identifier: MIT */
/* The lookup calls of both families behind one signature. */
#ifndef TABLE_LOOKUP_H
#define TABLE_LOOKUP_H

#include <libfib/fib.h>

enum lookup_call {
	CALL_SINGLE,
	CALL_RCU,
	CALL_READER,
	CALL_BATCH,
	CALL_TABLES,
	CALL_MATCH,
	/* Those from here on take sources, and so are for IPv6 only. */
	CALL_FROM,
	CALL_FROM_BATCH,
	CALL_MATCH_FROM,
	LOOKUP_CALLS,
};

extern const char *const lookup_call_names[LOOKUP_CALLS];

static inline bool is_batch_call(enum lookup_call call)
{
	return call == CALL_BATCH || call == CALL_TABLES || call == CALL_FROM_BATCH;
}

#define LOOKUP_MAX 256

/* Look up from 1 to LOOKUP_MAX addresses of one family. */
void lookup_by(enum lookup_call call, const struct fib_table *t, const struct fib_prefix *dst,
	       const struct fib_prefix *src, uint32_t *out, size_t n);

/* The plain single lookup. */
uint32_t lookup(const struct fib_table *t, const struct fib_prefix *dst);

#endif
