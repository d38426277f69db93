/* SPDX-License-Identifier: MIT */
/* Records, tables and the routes in them, for the writer. */
#ifndef FIB_ROUTER_ROUTES_H
#define FIB_ROUTER_ROUTES_H

#include "router/state.h"

/* record.c */

/* Find or make the record that equals @model, and take a reference. Return: 0 or -ENOMEM. */
int fib__record_get(struct fib_router *router, const struct record *model, struct record **out);
void fib__record_put(struct fib_router *router, struct record *record);

/* Whether two records describe the same route, whatever its age and origin. */
bool fib__records_agree(const struct record *a, const struct record *b);

/* The next record in use from *@position, which starts at 0; NULL at the end. */
struct record *fib__record_next(const struct fib_router *router, size_t *position);

void fib__records_destroy(struct fib_router *router);

/* table.c */

struct table *fib__table_find(const struct fib_router *router, int family, uint32_t id);

/* Find or make a table, and take a reference. Return: 0, -ENOMEM or -ENOSPC. */
int fib__table_get(struct fib_router *router, uint8_t family, uint32_t id, struct table **out);
void fib__table_put(struct fib_router *router, struct table *table);

/* Make a store with the router's options. Return: as fib_create(). */
int fib__table_open(const struct fib_router *router, int family, struct fib_table **out);

/* A prefix of a table, whose routes are its aliases. */
struct site {
	struct table *table;
	struct fib_prefix dst, src;
};

struct alias {
	struct record *record; /* NULL for no alias */
	uint32_t rank;
};

/* A walk over the aliases of a site, in the order in which lookups try them. */
struct alias_walk {
	const struct site *site;
	struct fib_cursor cursor;
	size_t next, count, wanted;
	struct fib_route batch[16];
};

void fib__aliases_start(struct alias_walk *walk, const struct site *site);
bool fib__aliases_next(const struct fib_router *router, struct alias_walk *walk, struct alias *out);

/* What a new alias does beside those that it ties with. */
enum placement { PLACE_ALONE /* the site is known to be empty */, PLACE_FIRST, PLACE_LAST };

/* Add an alias like @model, in place of @old if that has a record. Return: as fib_add(). */
int fib__alias_put(struct fib_router *router, const struct site *site, const struct record *model,
		   struct alias old, enum placement placement);
void fib__alias_remove(struct fib_router *router, const struct site *site, struct alias alias);

/* Remove the routes of the records that @is_doomed picks. Return: their number. */
typedef bool record_test_fn(const struct record *record, const void *ctx);
size_t fib__routes_sweep(struct fib_router *router, record_test_fn *is_doomed, const void *ctx);

/* load.c */

/* Return: whether @entry, which is alone at its site, is held back instead of being stored. */
bool fib__load_hold(struct fib_router *router, struct table *table, const struct fib_route *entry);

/* Store the route that was held last, if it is at @site. */
void fib__load_reveal(struct fib_router *router, const struct site *site);

/* Store all that are held, as any other change must first. */
void fib__load_commit(struct fib_router *router);
void fib__load_free(struct fib_router *router);

/* route.c */

/* fib_router_route() under the lock. A route @of_address is taken as it is, unchecked. */
int fib__route_change(struct fib_router *router, enum fib_verb verb, const struct fib_rt *route,
		      bool of_address);

/* verbs.c */

/* Add a route like @model as @verb says; to replace, in place of @old if that has a record. */
int fib__route_insert(struct fib_router *router, const struct site *site, enum fib_verb verb,
		      struct record *model, struct alias old);

/* The alias that a delete of @route means. */
struct alias fib__route_select(const struct fib_router *router, const struct site *site,
			       const struct fib_rt *route);
int fib__route_delete(struct fib_router *router, const struct site *site,
		      const struct fib_rt *route);

/* exceptions.c */

/* Drop the exceptions inside @dst on the hops of @nexthop. */
void fib__exceptions_drop_route(struct fib_router *router, const struct nexthop *nexthop,
				const struct fib_prefix *dst);

/* Drop those that the MTU of @link has overtaken. */
void fib__exceptions_clamp(struct fib_router *router, const struct link *link);
size_t fib__exceptions_count(const struct fib_router *router);
void fib__exceptions_destroy(struct fib_router *router);

#endif
