/* SPDX-License-Identifier: MIT */
/*
 * The model that every engine must agree with: an unordered list of routes. A lookup scans it for
 * the routes that fit, and sorts those.
 */
#ifndef TABLE_MODEL_H
#define TABLE_MODEL_H

#include <libfib/fib.h>

#define MODEL_MAX_OFFERS 1024

struct model_entry {
	struct fib_route route;
	bool stale;
	size_t index;		  /* in the list */
	struct model_entry *next; /* of those whose destinations hash alike */
};

struct model {
	enum fib_sources sources;
	size_t max_routes;
	struct model_entry **entries, **buckets;
	size_t count, source_routes, capacity;
	size_t count_of_length[129];
	uint64_t dropped_digest; /* the sum of route_digest() over routes removed or replaced */
};

/* By key, in the order of fib_list(). */
int route_compare(const struct fib_route *a, const struct fib_route *b);
uint64_t route_digest(const struct fib_route *r);

void model_init(struct model *m, enum fib_sources sources, size_t max_routes);
void model_destroy(struct model *m);

/* These take valid routes, and answer as their namesakes in fib.h. */
int model_apply(struct model *m, enum fib_op op, const struct fib_route *r);
int model_add_bulk(struct model *m, const struct fib_route *r, size_t n, size_t *failed);
void model_mark_stale(struct model *m);
size_t model_sweep(struct model *m);
void model_flush(struct model *m);

/* The route that has the key of @r, or NULL. */
const struct fib_route *model_find(const struct model *m, const struct fib_route *r);

/* What fib_match_if() offers to one who refuses all, best first. Return: their number. */
size_t model_offers(const struct model *m, const struct fib_prefix *dst,
		    const struct fib_prefix *src, const struct fib_route *out[MODEL_MAX_OFFERS]);

/* The next hop of the first offer, or FIB_MISS. */
uint32_t model_lookup(const struct model *m, const struct fib_prefix *dst,
		      const struct fib_prefix *src);

/* What fib_list() gives from @cursor on, to be freed. */
struct fib_route *model_list(const struct model *m, const struct fib_cursor *cursor, size_t *count);

#endif
