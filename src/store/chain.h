/* SPDX-License-Identifier: MIT */
/*
 * Route records, and the chains in which a tree keeps those of one key: longest prefix first, and
 * within a prefix best first. The records of one prefix are its run.
 *
 *   10.0.0.0/24 metric 0 -> 10.0.0.0/24 metric 5 -> 10.0.0.0/8 metric 0
 *
 * An unlinked record keeps its next pointer, so a reader that stands on it goes on.
 */
#ifndef FIB_STORE_CHAIN_H
#define FIB_STORE_CHAIN_H

#include "store/key.h"

enum record_kind {
	RECORD_PLAIN,
	RECORD_SOURCES,	    /* heads its run, and holds the prefix's source-specific routes */
	RECORD_FROM_SOURCE, /* one of those; its key is the source */
};

struct record {
	struct record *next;
	uint32_t nexthop, metric;
	struct key key;
	uint8_t len;
	uint8_t kind;	/* enum record_kind */
	bool is_staged; /* linked by a change that may still fail, so readers pass over it */
	bool is_stale;
};

/* The record's place in its run. No two there have the same. */
ALWAYS_INLINE int64_t record_rank(const struct record *record)
{
	return record->kind == RECORD_SOURCES ? -1 : (int64_t)record->metric;
}

ALWAYS_INLINE bool record_precedes(const struct record *a, const struct record *b)
{
	return a->len != b->len ? a->len > b->len : record_rank(a) < record_rank(b);
}

ALWAYS_INLINE struct record *run_next(const struct record *record)
{
	struct record *next = FOLLOW(record->next);

	return next && next->len == record->len ? next : NULL;
}

/* The first run that is no longer than @max_len. */
ALWAYS_INLINE struct record *chain_seek(struct record *chain, unsigned int max_len)
{
	while (chain && chain->len > max_len)
		chain = FOLLOW(chain->next);
	return chain;
}

/* The last record that goes before @record, or NULL if none does. */
ALWAYS_INLINE struct record *chain_predecessor(struct record *chain, const struct record *record)
{
	struct record *previous = NULL;

	for (; chain && record_precedes(chain, record); chain = chain->next)
		previous = chain;
	return previous;
}

/* Return: the chain's head, which the caller publishes, or NULL if @record's place is taken. */
ALWAYS_INLINE struct record *chain_insert(struct record *chain, struct record *record)
{
	struct record *previous = chain_predecessor(chain, record);

	record->next = previous ? previous->next : chain;
	if (record->next && !record_precedes(record, record->next))
		return NULL;
	if (!previous)
		return record;
	PUBLISH(previous->next, record);
	return chain;
}

/* Return: the chain's head, which the caller publishes. */
ALWAYS_INLINE struct record *chain_remove(struct record *chain, const struct record *record)
{
	struct record *previous = chain_predecessor(chain, record);

	if (!previous)
		return record->next;
	PUBLISH(previous->next, record->next);
	return chain;
}

#endif
