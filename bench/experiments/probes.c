/* SPDX-License-Identifier: MIT */
/* The probes. */
#include "experiments/probes.h"

#include <libfib/kernel_memory.h>
#include <libfib/reader.h>
#include <string.h>

void subject_advance(struct subject *subject)
{
	const struct workload *workload = subject->workload;

	subject->route_count = workload->count < RUN_CALLS ? workload->count : RUN_CALLS;
	for (size_t i = 0; i < subject->route_count; i++)
		subject->routes[i] = workload->routes[subject->next_route++ % workload->count];
	subject->address = (subject->address + RUN_CALLS) % (subject->traffic->count - RUN_CALLS);
}

/* A probe that evaluates @call, which must not fail, @count times with table t and index i. */
#define PROBE(name, count, call)                                                                   \
	static size_t name(struct subject *s)                                                      \
	{                                                                                          \
		struct fib_table *t = s->engine->table;                                            \
                                                                                                   \
		(void)t;                                                                           \
		for (size_t i = 0; i < (count); i++)                                               \
			if ((call) < 0)                                                            \
				cli_die("%s failed", #call);                                       \
		return (count);                                                                    \
	}

/* For a call whose result is no error code. */
#define ACTION(name, count, call) PROBE(name, count, ((void)(call), 0))

#define ROUTES (s->route_count)
#define V4     (s->traffic->v4 + s->address)
#define V6     (s->traffic->v6 + s->address)

static uint32_t answers[RUN_CALLS];
static const struct fib_table *tables[RUN_CALLS];
static struct fib_route found[RUN_CALLS];

static bool accept_any(void *ctx, const struct fib_route *route)
{
	(void)ctx;
	return route;
}

static int ignore_vertex(void *ctx, const struct fib_vertex *vertex)
{
	(void)ctx;
	(void)vertex;
	return 0;
}

static const struct fib_prefix *address_at(const struct subject *s, size_t i)
{
	static struct fib_prefix address;

	address = traffic_address(s->traffic, s->address + i);
	return &address;
}

static ssize_t list_near(const struct subject *s, size_t i, enum fib_scope scope)
{
	struct fib_cursor cursor = {scope, s->routes[i].dst, .started = scope == FIB_SCOPE_ALL};

	cursor.last = s->routes[i];
	return fib_list(s->engine->table, &cursor, found, RUN_CALLS);
}

static int create_like(const struct contender *engine, struct fib_table **table)
{
	return fib_create(table, &(struct fib_opts){sizeof(struct fib_opts), engine->family,
						    .engine = engine->engine});
}

/* Give each route another next hop, which a second call takes back. */
static size_t flip_nexthops(struct subject *s)
{
	for (size_t i = 0; i < ROUTES; i++) {
		s->routes[i].nexthop ^= 1;
		s->changes[i] = (struct fib_change){.route = s->routes[i], .op = FIB_OP_REPLACE};
	}
	return ROUTES;
}

static size_t begin_and_end(struct subject *s)
{
	for (size_t i = 0; i < RUN_CALLS; i++) {
		struct fib_reader reader = fib_reader_begin(s->engine->table);

		fib_reader_end(&reader);
	}
	return RUN_CALLS;
}

static size_t name_tables(struct subject *s)
{
	for (size_t i = 0; i < RUN_CALLS; i++)
		tables[i] = s->engine->table;
	return RUN_CALLS;
}

PROBE(create_spares, RUN_CALLS, create_like(s->engine, &s->spares[i]))
ACTION(destroy_spares, RUN_CALLS, fib_destroy(s->spares[i]))
ACTION(destroy_table, 1, fib_destroy(t))
ACTION(create_table, 1, contender_create(s->engine, s->workload))
ACTION(load_all, 1, contender_load(s->engine, s->workload))
ACTION(flush, 1, fib_flush(t))
PROBE(add, ROUTES, fib_add(t, &s->routes[i]))
PROBE(replace, ROUTES, fib_replace(t, &s->routes[i]))
PROBE(remove_routes, ROUTES, fib_remove(t, &s->routes[i]))
PROBE(add_few, 1, fib_add_bulk(t, s->routes, ROUTES, NULL))
PROBE(apply, 1, -fib_apply(t, s->changes, ROUTES))
ACTION(mark_stale, 1, fib_mark_stale(t))
ACTION(sweep, 1, fib_sweep(t))
ACTION(reclaim, RUN_CALLS, fib_reclaim(t))
PROBE(barrier, 1, fib_barrier(t))

ACTION(lock, 1, fib_read_lock(t))
ACTION(unlock, 1, fib_read_unlock(t))
ACTION(lock_and_unlock, RUN_CALLS, (fib_read_lock(t), fib_read_unlock(t)))
ACTION(lookup4, RUN_CALLS, fib_lookup4(t, V4[i]))
ACTION(lookup6, RUN_CALLS, fib_lookup6(t, &V6[i]))
ACTION(lookup4_rcu, RUN_CALLS, fib_lookup4_rcu(t, V4[i]))
ACTION(lookup6_rcu, RUN_CALLS, fib_lookup6_rcu(t, &V6[i]))
ACTION(lookup6_from, RUN_CALLS, fib_lookup6_from(t, &V6[i], &V6[i + 1]))
ACTION(batch4, 1, fib_lookup4_batch(t, V4, answers, RUN_CALLS))
ACTION(batch6, 1, fib_lookup6_batch(t, V6, answers, RUN_CALLS))
ACTION(batch6_from, 1, fib_lookup6_from_batch(t, V6, V6 + 1, answers, RUN_CALLS))
ACTION(tables4, 1, fib_lookup4_tables(tables, V4, answers, RUN_CALLS))
ACTION(tables6, 1, fib_lookup6_tables(tables, V6, answers, RUN_CALLS))

ACTION(count, RUN_CALLS, fib_count(t))
PROBE(exact, ROUTES, fib_exact(t, &s->routes[i]))
ACTION(match, RUN_CALLS, fib_match(t, address_at(s, i), NULL, found))
ACTION(match_if, RUN_CALLS, fib_match_if(t, address_at(s, i), NULL, accept_any, NULL, found))
PROBE(list_on, ROUTES, list_near(s, i, FIB_SCOPE_ALL))
PROBE(list_inside, ROUTES, list_near(s, i, FIB_SCOPE_INSIDE))
PROBE(list_covering, ROUTES, list_near(s, i, FIB_SCOPE_COVERING))

PROBE(read_stats, 1, fib_read_stats(t, &(struct fib_stats){.size = sizeof(struct fib_stats)}))
PROBE(read_memory, RUN_CALLS, fib_read_memory(t, &(struct fib_memory){0}))
PROBE(kernel_memory, 1, fib_read_kernel_memory(t, FIB_KERNEL_7_3, &(struct fib_kernel_memory){0}))
PROBE(visit, 1, fib_visit(t, ignore_vertex, NULL))
PROBE(trace, RUN_CALLS, fib_trace(t, address_at(s, i), NULL, ignore_vertex, NULL))
PROBE(verify, 1, fib_verify(t) ? -1 : 0)

PROBE(format, ROUTES, fib_format_prefix(s->texts[i], &s->routes[i].dst))
PROBE(parse, ROUTES, fib_parse_prefix(&found->dst, s->texts[i], strlen(s->texts[i]), 0, NULL))

ACTION(restore_nexthops, 1, (flip_nexthops(s), replace(s)))
ACTION(remove_and_add, 1, (remove_routes(s), add(s)))
ACTION(rebuild, 1, (create_table(s), load_all(s)))
ACTION(sweep_and_load, 1, (sweep(s), load_all(s)))

const struct probe probes[] = {
	{"fib_lookup4", AF_INET, NULL, lookup4, NULL},
	{"fib_lookup6", AF_INET6, NULL, lookup6, NULL},
	{"fib_lookup4_rcu", AF_INET, lock, lookup4_rcu, unlock},
	{"fib_lookup6_rcu", AF_INET6, lock, lookup6_rcu, unlock},
	{"fib_lookup6_from", AF_INET6, NULL, lookup6_from, NULL},
	{"fib_lookup4_batch, 64", AF_INET, NULL, batch4, NULL},
	{"fib_lookup6_batch, 64", AF_INET6, NULL, batch6, NULL},
	{"fib_lookup6_from_batch, 64", AF_INET6, NULL, batch6_from, NULL},
	{"fib_lookup4_tables, 64", AF_INET, name_tables, tables4, NULL},
	{"fib_lookup6_tables, 64", AF_INET6, name_tables, tables6, NULL},
	{"fib_reader_begin and fib_reader_end", 0, NULL, begin_and_end, NULL},
	{"fib_read_lock and fib_read_unlock", 0, NULL, lock_and_unlock, NULL},
	{"fib_count", 0, NULL, count, NULL},
	{"fib_exact", 0, NULL, exact, NULL},
	{"fib_match", 0, NULL, match, NULL},
	{"fib_match_if", 0, NULL, match_if, NULL},
	{"fib_list, the next 64", 0, NULL, list_on, NULL},
	{"fib_list, inside a route", 0, NULL, list_inside, NULL},
	{"fib_list, covering a route", 0, NULL, list_covering, NULL},
	{"fib_add", 0, remove_routes, add, NULL},
	{"fib_replace", 0, flip_nexthops, replace, restore_nexthops},
	{"fib_remove", 0, NULL, remove_routes, add},
	{"fib_add_bulk, up to 64", 0, remove_routes, add_few, NULL},
	{"fib_apply, up to 64", 0, flip_nexthops, apply, restore_nexthops},
	{"fib_reclaim", 0, remove_and_add, reclaim, NULL},
	{"fib_barrier", 0, remove_and_add, barrier, NULL},
	{"fib_read_memory", 0, NULL, read_memory, NULL},
	{"fib_trace", 0, NULL, trace, NULL},
	{"fib_read_stats", 0, NULL, read_stats, NULL},
	{"fib_read_kernel_memory", 0, NULL, kernel_memory, NULL},
	{"fib_visit", 0, NULL, visit, NULL},
	{"fib_verify", 0, NULL, verify, NULL},
	{"fib_sweep, none stale", 0, NULL, sweep, NULL},
	{"fib_sweep, all stale", 0, mark_stale, sweep, load_all},
	{"fib_mark_stale", 0, NULL, mark_stale, sweep_and_load},
	{"fib_add_bulk, all", 0, flush, load_all, NULL},
	{"fib_flush", 0, NULL, flush, load_all},
	{"fib_create", 0, NULL, create_spares, destroy_spares},
	{"fib_destroy", 0, NULL, destroy_table, rebuild},
	{"fib_format_prefix", 0, NULL, format, NULL},
	{"fib_parse_prefix", 0, format, parse, NULL},
	{0},
};
