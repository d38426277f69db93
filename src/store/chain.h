/* SPDX-License-Identifier: MIT */
/*
 * Route records, and the chains in which a tree keeps those of one key: longest prefix first, and
 * within a prefix best first. The records of one prefix are its run.
 *
 *   10.0.0.0/24 metric 0 -> 10.0.0.0/24 metric 5 -> 10.0.0.0/8 metric 0
 *
 * A chain is a skip list, so that a run may be of any length. Only records in a long run have the
 * further links, and a search climbs them from the chain's head.
 *
 * An unlinked record keeps its links, so a reader that stands on it goes on.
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
	uint8_t kind : 2;   /* enum record_kind */
	uint8_t height : 6; /* how many links it has besides @next */
	bool is_staged;	    /* linked by a change that may still fail, so readers pass over it */
	bool is_stale;
};

/* It repeats its destination, since the release hook gets it after the rest may be gone. */
struct source_record {
	struct record record;
	struct key dst;
	uint8_t dst_len;
};

/* A record of some height, and of either kind of route. */
struct tall_record {
	struct source_record source;
	struct record *links[];
};

enum {
	MAX_HEIGHT = 8, /* one record in eight is as tall again, so this suits FIB_MAX_ROUTES */
	LONG_RUN = 8,
};

/* The size of a route's record. */
ALWAYS_INLINE size_t record_size(const struct record *record)
{
	if (record->height)
		return sizeof(struct tall_record) + record->height * sizeof(struct record *);
	return record->kind == RECORD_PLAIN ? sizeof(struct record) : sizeof(struct source_record);
}

/* The link to the next record that is at least so tall. */
ALWAYS_INLINE struct record **record_link(const struct record *record, unsigned int height)
{
	return height ? &((struct tall_record *)record)->links[height - 1]
		      : &((struct record *)record)->next;
}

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

/* Whether @run, which may be NULL, is long enough for its next record to be tall. */
ALWAYS_INLINE bool run_is_long(const struct record *run)
{
	for (int i = 0; run && i < LONG_RUN; i++)
		run = run_next(run);
	return run;
}

/*
 * The last record that goes before @place, or NULL if none does. Unless @before is NULL, it gets
 * the same among the records of at least each height, for the heights that have one.
 */
ALWAYS_INLINE struct record *chain_search(struct record *chain, const struct record *place,
					  struct record **before)
{
	struct record *last = NULL;

	while (chain && record_precedes(chain, place)) {
		unsigned int height = chain->height;

		last = chain;
		for (unsigned int i = 0; before && i <= height; i++)
			before[i] = last;
		do
			chain = FOLLOW(*record_link(last, height));
		while (height-- && !(chain && record_precedes(chain, place)));
	}
	return last;
}

/* The first record that does not go before @place. Out of line, as long runs are rare. */
static NOINLINE __attribute__((unused)) struct record *chain_from(struct record *chain,
								  const struct record *place)
{
	const struct record *last = chain_search(chain, place, NULL);

	/* A writer may have linked more since. */
	for (chain = last ? FOLLOW(last->next) : chain; chain && record_precedes(chain, place);)
		chain = FOLLOW(chain->next);
	return chain;
}

/* The first of the routes of @run whose metric is at least @metric, or NULL. */
ALWAYS_INLINE struct record *run_from_metric(struct record *run, uint32_t metric)
{
	struct record *record =
		chain_from(run, &(struct record){.len = run->len, .metric = metric});

	return record && record->len == run->len ? record : NULL;
}

/* The first run that is no longer than @max_len. */
ALWAYS_INLINE struct record *chain_seek(struct record *chain, unsigned int max_len)
{
	for (; chain && chain->len > max_len; chain = FOLLOW(chain->next))
		if (unlikely(chain->height))
			return chain_from(chain, &(struct record){.len = (uint8_t)max_len,
								  .kind = RECORD_SOURCES});
	return chain;
}

/* The length of the last run. */
ALWAYS_INLINE uint8_t chain_shortest(struct record *chain)
{
	for (struct record *shorter; chain->len && (shorter = chain_seek(chain, chain->len - 1U));)
		chain = shorter;
	return chain->len;
}

/* The first record from @chain on that is at least so tall. */
ALWAYS_INLINE struct record *chain_climb(struct record *chain, unsigned int height)
{
	while (chain && chain->height < height)
		chain = *record_link(chain, chain->height);
	return chain;
}

/* Return: the chain's head, which the caller publishes, or NULL if @record's place is taken. */
ALWAYS_INLINE struct record *chain_insert(struct record *chain, struct record *record)
{
	const unsigned int height = record->height;
	struct record *before[MAX_HEIGHT + 1];

	for (unsigned int i = 0; i <= height; i++)
		before[i] = NULL;
	chain_search(chain, record, before);
	record->next = before[0] ? before[0]->next : chain;
	if (record->next && !record_precedes(record, record->next))
		return NULL;
	for (unsigned int i = 1; i <= height; i++)
		*record_link(record, i) = chain_climb(*record_link(record, i - 1), i);
	for (unsigned int i = 0; i <= height && before[i]; i++)
		PUBLISH(*record_link(before[i], i), record);
	return before[0] ? chain : record;
}

/* Return: the chain's head, which the caller publishes. */
ALWAYS_INLINE struct record *chain_remove(struct record *chain, const struct record *record)
{
	struct record *before[MAX_HEIGHT + 1];

	for (unsigned int i = 0; i <= record->height; i++)
		before[i] = NULL;
	chain_search(chain, record, before);
	for (unsigned int i = record->height + 1U; i-- > 0;)
		if (before[i])
			PUBLISH(*record_link(before[i], i), *record_link(record, i));
	return before[0] ? chain : record->next;
}

#endif
