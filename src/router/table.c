/* SPDX-License-Identifier: MIT */
/*
 * A router's tables, and the aliases in them. Each alias is one entry of the store, whose metric is
 * its rank. Ranks are spread out, so that a new alias nearly always finds a gap: every change is
 * then one call to the store, which lookups see whole, and a removal needs no memory.
 */
#include <libfib/inspect.h>

#include "router/routes.h"

#define RANK_END    ((uint64_t)1 << 32)
#define RANK_MIDDLE ((uint32_t)1 << 31)
#define RANK_STEP   ((uint32_t)1 << 14)
#define SWEEP_BATCH 64

_Static_assert((uint64_t)RANK_STEP *FIB_MAX_ALIASES < RANK_MIDDLE, "ranks must fit");

struct table *fib__table_find(const struct fib_router *router, int family, uint32_t id)
{
	struct set_node *node = fib__set_find(&router->tables[family == AF_INET6], id, NULL, NULL);
	return node ? CONTAINER_OF(node, struct table, node) : NULL;
}

int fib__table_get(struct fib_router *router, uint8_t family, uint32_t id, struct table **out)
{
	struct set *set = &router->tables[family == AF_INET6];
	struct table *table = fib__table_find(router, family, id);
	if (!table) {
		if (router->tables[0].count + router->tables[1].count == FIB_MAX_TABLES)
			return -ENOSPC;
		if (fib__set_reserve(set, &router->heap))
			return -ENOMEM;
		table = new_object(router, sizeof(*table));
		if (!table)
			return -ENOMEM;
		*table = (struct table){.node.key = id, .family = family, .router = router};
		fib__set_insert(set, &table->node);
		chain_add(&router->all_tables, &table->in_router);
	}
	table->refs++;
	*out = table;
	return 0;
}

static size_t store_bytes(const struct table *table)
{
	struct fib_memory memory;
	return table->routes && fib_read_memory(table->routes, &memory) == 0 ? (size_t)memory.total
									     : 0;
}

static void release_table(struct deferred *deferred)
{
	struct table *table = CONTAINER_OF(deferred, struct table, release);
	table->router->closed_bytes -= table->closed_bytes;
	fib_destroy(table->routes);
	free_object(table->router, table, sizeof(*table));
}

void fib__table_put(struct fib_router *router, struct table *table)
{
	if (!table || --table->refs)
		return;
	fib__set_remove(&router->tables[table->family == AF_INET6], &table->node);
	chain_remove(&table->in_router);
	table->closed_bytes = store_bytes(table);
	router->closed_bytes += table->closed_bytes;
	fib__defer(&router->heap, &table->release, release_table);
}

int fib__table_open(const struct fib_router *router, int family, struct fib_table **out)
{
	const struct fib_opts opts = {.size = sizeof(opts),
				      .family = family,
				      .engine = router->opts.engine,
				      .simd = router->opts.simd,
				      .sources = router->opts.sources,
				      .allocator = router->opts.allocator,
				      .rcu_flavor = router->flavor};
	return fib_create(out, &opts);
}

static struct fib_route entry_of(const struct site *site, struct alias alias)
{
	return (struct fib_route){site->dst, site->src, alias.rank,
				  alias.record ? alias.record->value : 0};
}

void fib__aliases_start(struct alias_walk *walk, const struct site *site)
{
	walk->site = site;
	/* No alias has rank 0, so the listing resumes at the site's first. */
	walk->cursor = (struct fib_cursor){.started = true, .last = {site->dst, site->src, 0, 0}};
	/* Or it would search all the empty slots that follow, for each route of a sorted load. */
	walk->cursor.scope = FIB_SCOPE_INSIDE;
	walk->cursor.prefix = site->dst;
	walk->next = walk->count = 0;
	walk->wanted = site->table && site->table->routes ? 1 : 0;
}

bool fib__aliases_next(const struct fib_router *router, struct alias_walk *walk, struct alias *out)
{
	const struct site *site = walk->site;
	if (walk->next == walk->count) {
		if (!walk->wanted)
			return false;
		const ssize_t count =
			fib_list(site->table->routes, &walk->cursor, walk->batch, walk->wanted);
		if (count <= 0)
			return false;
		walk->next = 0;
		walk->count = (size_t)count;
		/* Most sites have one alias or none, so start by reading little. */
		walk->wanted = walk->count < walk->wanted
				       ? 0
				       : MIN(2 * walk->wanted, ARRAY_SIZE(walk->batch));
	}
	const struct fib_route *entry = &walk->batch[walk->next++];
	if (!prefix_equal(&entry->dst, &site->dst) || !prefix_equal(&entry->src, &site->src))
		return false;
	*out = (struct alias){record_at(router, entry->nexthop), entry->metric};
	return true;
}

/* Negative if lookups try @a before @b, and 0 if only their order of arrival can tell. */
static int compare_aliases(const struct record *a, const struct record *b)
{
	if (a->tos != b->tos)
		return b->tos - a->tos;
	if (a->metric != b->metric)
		return a->metric < b->metric ? -1 : 1;
	if (a->preference != b->preference)
		return b->preference - a->preference;
	return (a->age > b->age) - (a->age < b->age);
}

/* The ranks between which a new alias belongs. */
struct gap {
	uint64_t after, before;
	size_t aliases;
};

static struct gap find_gap(const struct fib_router *router, const struct site *site,
			   const struct record *model, enum placement placement)
{
	struct gap gap = {0, RANK_END, 0};
	struct alias_walk walk;
	struct alias alias;
	if (placement == PLACE_ALONE)
		return gap;
	for (fib__aliases_start(&walk, site); fib__aliases_next(router, &walk, &alias);) {
		const int order = compare_aliases(alias.record, model);
		if (order < 0 || (order == 0 && placement == PLACE_LAST))
			gap.after = alias.rank;
		else
			gap.before = MIN(gap.before, alias.rank);
		gap.aliases++;
	}
	return gap;
}

static uint32_t rank_in(struct gap gap)
{
	const uint64_t step = MIN(RANK_STEP, (gap.before - gap.after) / 2);
	if (!gap.aliases)
		return RANK_MIDDLE;
	return (uint32_t)(gap.after ? gap.after + step : gap.before - step);
}

static int move_alias(const struct site *site, struct alias *alias, uint32_t rank)
{
	const struct fib_route from = entry_of(site, *alias);
	const struct fib_route to = entry_of(site, (struct alias){alias->record, rank});
	const int error = fib_add(site->table->routes, &to);
	if (error)
		return error;
	alias->rank = rank;
	return fib_remove(site->table->routes, &from);
}

/* Spread the ranks out again, and keep @old up to date. No move passes another alias. */
static int respace(struct fib_router *router, const struct site *site, size_t count,
		   struct alias *old)
{
	struct alias *aliases = new_object(router, count * sizeof(*aliases));
	struct alias_walk walk;
	if (!aliases)
		return -ENOMEM;
	fib__aliases_start(&walk, site);
	for (size_t i = 0; i < count; i++)
		fib__aliases_next(router, &walk, &aliases[i]);
	const uint32_t old_rank = old->rank;
	for (size_t i = 0; i < count; i++)
		if (old->record && aliases[i].rank == old_rank)
			old->rank = RANK_MIDDLE + (uint32_t)i * RANK_STEP;
	int error = 0;
	for (uint32_t i = 0; i < count && !error; i++)
		if (aliases[i].rank > RANK_MIDDLE + i * RANK_STEP)
			error = move_alias(site, &aliases[i], RANK_MIDDLE + i * RANK_STEP);
	for (uint32_t i = (uint32_t)count; i-- > 0 && !error;)
		if (aliases[i].rank < RANK_MIDDLE + i * RANK_STEP)
			error = move_alias(site, &aliases[i], RANK_MIDDLE + i * RANK_STEP);
	free_object(router, aliases, count * sizeof(*aliases));
	return error;
}

/* Return: 0, with the rank for @model in @rank, or as fib_add(). */
static int choose_rank(struct fib_router *router, const struct site *site,
		       const struct record *model, struct alias *old, enum placement placement,
		       uint32_t *rank)
{
	if (old->record && compare_aliases(old->record, model) == 0) {
		*rank = old->rank;
		return 0;
	}
	struct gap gap = find_gap(router, site, model, placement);
	const size_t max_routes = router->opts.max_routes ? router->opts.max_routes : SIZE_MAX;
	if (!old->record && (gap.aliases == FIB_MAX_ALIASES || router->route_count == max_routes))
		return -ENOSPC;
	if (gap.before - gap.after < 2) {
		const int error = respace(router, site, gap.aliases, old);
		if (error)
			return error;
		gap = find_gap(router, site, model, placement);
	}
	*rank = rank_in(gap);
	return 0;
}

/* Whether lookups must be told of a change at @site: see the router's epoch. */
static void announce(struct fib_router *router, const struct site *site)
{
	if (site->table->node.key != FIB_RT_MAIN || site->src.len)
		advance_epoch(router);
}

static void count_in(struct fib_router *router, const struct site *site)
{
	router->route_count++;
	site->table->refs++;
	if (site->src.len)
		PUBLISH(site->table->source_routes, site->table->source_routes + 1);
	announce(router, site);
}

static void count_out(struct fib_router *router, const struct site *site, struct record *record)
{
	router->route_count--;
	if (site->src.len)
		PUBLISH(site->table->source_routes, site->table->source_routes - 1);
	announce(router, site);
	fib__record_put(router, record);
	fib__table_put(router, site->table);
}

static int open_store(const struct fib_router *router, struct table *table)
{
	struct fib_table *routes;
	if (table->routes)
		return 0;
	const int error = fib__table_open(router, table->family, &routes);
	if (!error)
		PUBLISH(table->routes, routes);
	return error;
}

int fib__alias_put(struct fib_router *router, const struct site *site, const struct record *model,
		   struct alias old, enum placement placement)
{
	struct alias alias;
	int error = open_store(router, site->table);
	if (!error)
		error = choose_rank(router, site, model, &old, placement, &alias.rank);
	if (!error)
		error = fib__record_get(router, model, &alias.record);
	if (error)
		return error;
	count_in(router, site);
	const struct fib_route entry = entry_of(site, alias);
	if (placement != PLACE_ALONE || old.record || !fib__load_hold(router, site->table, &entry))
		error = fib_replace(site->table->routes, &entry);
	if (error) {
		count_out(router, site, alias.record);
		return error;
	}
	alias.record->sample = site->dst;
	if (!old.record)
		announce(router, site);
	else if (old.rank == alias.rank)
		count_out(router, site, old.record);
	else
		fib__alias_remove(router, site, old);
	return 0;
}

void fib__alias_remove(struct fib_router *router, const struct site *site, struct alias alias)
{
	const struct fib_route entry = entry_of(site, alias);
	announce(router, site);
	fib_remove(site->table->routes, &entry);
	count_out(router, site, alias.record);
}

struct sweep {
	record_test_fn *is_doomed;
	const void *ctx;
};

/* Remove doomed routes from @cursor on, until none is left; with @one_batch, from one batch only.
 */
static void sweep_from(struct fib_router *router, struct table *table, const struct sweep *sweep,
		       struct fib_cursor cursor, size_t batch_size, bool one_batch)
{
	struct fib_route batch[SWEEP_BATCH];
	ssize_t count;
	while (table->doomed && (count = fib_list(table->routes, &cursor, batch, batch_size)) > 0) {
		for (ssize_t i = 0; i < count; i++) {
			const struct site site = {table, batch[i].dst, batch[i].src};
			const struct alias alias = {record_at(router, batch[i].nexthop),
						    batch[i].metric};
			if (!sweep->is_doomed(alias.record, sweep->ctx))
				continue;
			fib__alias_remove(router, &site, alias);
			table->doomed--;
		}
		if (one_batch)
			return;
	}
}

/*
 * Records know how many routes they have, so a walk stops at the last. A record with one route
 * usually knows where it is too, which spares a full view the walk when a link with only its
 * connected routes goes down.
 */
size_t fib__routes_sweep(struct fib_router *router, record_test_fn *is_doomed, const void *ctx)
{
	const struct sweep sweep = {is_doomed, ctx};
	size_t doomed = 0, position = 0;
	for (struct record *record; (record = fib__record_next(router, &position));) {
		if (!is_doomed(record, ctx))
			continue;
		struct table *table = fib__table_find(router, record->family, record->table);
		if (!table->doomed)
			table->refs++;
		table->doomed += record->refs;
		doomed += record->refs;
	}
	position = 0;
	for (struct record *record; doomed && (record = fib__record_next(router, &position));) {
		if (record->refs > 1 || !is_doomed(record, ctx))
			continue;
		struct table *table = fib__table_find(router, record->family, record->table);
		const struct fib_cursor at = {.started = true, .last.dst = record->sample};
		sweep_from(router, table, &sweep, at, 4, true);
		if (!table->doomed)
			fib__table_put(router, table);
	}
	for (struct chain *at = router->all_tables, *next; doomed && at; at = next) {
		struct table *table = CONTAINER_OF(at, struct table, in_router);
		next = at->next;
		if (!table->doomed)
			continue;
		sweep_from(router, table, &sweep, (struct fib_cursor){0}, SWEEP_BATCH, false);
		fib__table_put(router, table);
	}
	return doomed;
}
