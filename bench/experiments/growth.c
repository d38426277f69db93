/* SPDX-License-Identifier: MIT */
/* Peaks of memory and long changes, in the uses that provoke them, as usual and ten times that. */
#include "experiments/experiments.h"

#include "common/progress.h"
#include "contenders/router.h"
#include "harness/replay.h"
#include "measure/clock.h"
#include "workload/shapes.h"

#include <libfib/inspect.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	TABLES = 1000,
	TABLE_ROUTES = 500,
	SUBSCRIBERS = 1000000,
	LIVE_NEXTHOPS = 65534,
	NEIGHBOURS = 100000,
	/* What a table may take. */
	ROUTE_BYTES = 256,
	TABLE_BYTES = 16384,
	/* Grace periods end well within this. */
	QUIET_US = 100000,
};

/* One of the uses, at one size. */
struct use {
	const struct bench *bench;
	struct sheet *sheet;
	const struct workload *input;
	double scale;
};

static size_t scaled(const struct use *use, size_t usual)
{
	return (size_t)ceil((double)usual * use->scale);
}

static double accounted(const struct contender *table)
{
	struct fib_memory memory;

	must(fib_read_memory(table->table, &memory), "fib_read_memory");
	return (double)memory.total;
}

static double all_accounted(const struct contender *tables, size_t count)
{
	double bytes = 0;

	for (size_t i = 0; i < count; i++)
		bytes += accounted(&tables[i]);
	return bytes;
}

static void put(const struct use *use, const struct contender *table, const char *label,
		enum unit unit, double value, struct target target)
{
	sheet_label(use->sheet, "%s", label);
	sheet_put(use->sheet, table->name, unit, exactly(value), target);
}

static struct contender open_table(const struct use *use, enum fib_engine engine)
{
	struct contender table = bench_engine(use->bench, engine);

	contender_create(&table, use->input);
	return table;
}

/* The routes of small table number @i of @count. */
static struct workload small_table(const struct use *use, size_t i, size_t count)
{
	struct workload part = *use->input;

	part.count = part.count < TABLE_ROUTES ? part.count : TABLE_ROUTES;
	part.routes += (use->input->count - part.count) * i / count;
	return part;
}

/* @peak and @quiet are the bytes of all @count tables. */
static void put_small_tables(const struct use *use, const struct contender *holder,
			     const char *name, size_t count, double peak, double quiet)
{
	const double limit = (double)small_table(use, 0, 1).count * ROUTE_BYTES + TABLE_BYTES;
	char label[96];

	snprintf(label, sizeof(label), "%s: each, once quiet", name);
	put(use, holder, label, UNIT_BYTES, quiet / (double)count, at_most(limit));
	snprintf(label, sizeof(label), "%s: each, at the peak", name);
	put(use, holder, label, UNIT_BYTES, peak / (double)count, at_most(2 * limit));
}

static void fill_small_tables(const struct use *use, enum fib_engine engine)
{
	const size_t count = scaled(use, TABLES);
	struct contender *tables = cli_need(calloc(count, sizeof(*tables)));
	double peak = 0;

	for (size_t i = 0; i < count; i++) {
		const struct workload part = small_table(use, i, count);

		tables[i] = open_table(use, engine);
		contender_grow(&tables[i], &part);
		if ((count - 1 - i) % 100 == 0)
			peak = fmax(peak, all_accounted(tables, i + 1));
	}
	usleep(QUIET_US);
	put_small_tables(use, tables, "many small tables", count, peak,
			 all_accounted(tables, count));
	for (size_t i = 0; i < count; i++)
		tables[i].ops->destroy(&tables[i]);
	free(tables);
}

static double router_accounted(const struct contender *router)
{
	struct fib_router_stats stats = {.size = sizeof(stats)};

	must(fib_router_read_stats(router_of(router), &stats), "fib_router_read_stats");
	return (double)stats.bytes;
}

static void fill_router_tables(const struct use *use, enum fib_engine engine)
{
	const size_t count = scaled(use, TABLES);
	struct contender router = bench_engine(use->bench, engine);
	double peak = 0;

	router.ops = &router_ops;
	contender_create(&router, &(struct workload){.family = use->input->family,
						     .nexthops = FEW_NEXTHOPS});
	for (size_t i = 0; i < count; i++) {
		const struct workload part = small_table(use, i, count);

		for (const struct fib_route *it = part.routes; it < part.routes + part.count;
		     it++) {
			const struct fib_rt route = {
				.dst = it->dst,
				.table = FIB_RT_LOCAL + 1 + (uint32_t)i,
				.nexthop_id = router_object_of(it->nexthop % FEW_NEXTHOPS)};

			must(fib_router_route(router_of(&router), FIB_VERB_ADD, &route),
			     "cannot add a route");
		}
		if ((count - 1 - i) % 100 == 0)
			peak = fmax(peak, router_accounted(&router));
	}
	usleep(QUIET_US);
	put_small_tables(use, &router, "the same in a router", count, peak,
			 router_accounted(&router));
	router.ops->destroy(&router);
}

static double time_change(struct contender *table, struct fib_route route, enum fib_op op)
{
	const uint64_t start = clock_ticks();

	contender_change(table, &(struct fib_change){route, op, 0});
	return clock_since_ns(start);
}

struct growth {
	struct contender table;
	double bulk_ns, slowest_ns, peak_bytes;
};

static struct growth grow(const struct use *use, enum fib_engine engine,
			  const struct workload *routes)
{
	struct growth growth = {.table = open_table(use, engine)};

	growth.bulk_ns = time_fill(&growth.table, routes, contender_load);
	growth.table.ops->destroy(&growth.table);
	growth.table = open_table(use, engine);
	for (size_t i = 0; i < routes->count; i++) {
		growth.slowest_ns = fmax(growth.slowest_ns,
					 time_change(&growth.table, routes->routes[i], FIB_OP_ADD));
		growth.peak_bytes = fmax(growth.peak_bytes, accounted(&growth.table));
	}
	return growth;
}

static void put_pause(const struct use *use, const struct growth *growth, const char *name,
		      double ns)
{
	char label[96];

	put(use, &growth->table, name, UNIT_NS, ns, NO_TARGET);
	snprintf(label, sizeof(label), "%s over a bulk load", name);
	put(use, &growth->table, label, UNIT_RATIO, ns / growth->bulk_ns,
	    target_if(growth->table.engine == FIB_ENGINE_FLAT, at_most(0.25)));
}

static void add_subscribers(const struct use *use, enum fib_engine engine)
{
	struct workload hosts = shape_subscribers(use->input->family, scaled(use, SUBSCRIBERS));

	workload_rotate_nexthops(&hosts, FEW_NEXTHOPS);

	struct growth growth = grow(use, engine, &hosts);
	struct fib_route cover = hosts.routes[0];

	put(use, &growth.table, "ascending hosts: peak over final size", UNIT_RATIO,
	    growth.peak_bytes / growth.table.ops->bytes(&growth.table), at_most(2.5));
	put_pause(use, &growth, "ascending hosts: slowest add", growth.slowest_ns);
	cover.dst = prefix_shortened(&cover.dst, family_bits(hosts.family) - SUBSCRIBER_BITS);

	const double add_ns = time_change(&growth.table, cover, FIB_OP_ADD);
	put_pause(use, &growth, "their cover flaps: slower change",
		  fmax(add_ns, time_change(&growth.table, cover, FIB_OP_REMOVE)));
	growth.table.ops->destroy(&growth.table);
	workload_free(&hosts);
}

/* Each brings the next id, or else one of those that the table began with. */
static double time_replaces(struct contender *table, struct workload *hosts, bool is_fresh)
{
	const size_t replaces = 8 * hosts->count;
	const uint64_t start = clock_ticks();

	for (size_t i = 0; i < replaces; i++) {
		struct fib_change change = {
			hosts->routes[random_below(&hosts->random, hosts->count)], FIB_OP_REPLACE,
			0};

		change.route.nexthop = (uint32_t)(is_fresh ? hosts->count + i : i % hosts->count);
		contender_change(table, &change);
	}
	return clock_since_ns(start) / (double)replaces;
}

static void replace_nexthops(const struct use *use, enum fib_engine engine)
{
	struct workload hosts = shape_subscribers(use->input->family, scaled(use, LIVE_NEXTHOPS));
	struct contender table = open_table(use, engine);

	workload_rotate_nexthops(&hosts, (uint32_t)hosts.count);
	contender_load(&table, &hosts);

	const double usual_ns = time_replaces(&table, &hosts, false);
	const double fresh_ns = time_replaces(&table, &hosts, true);
	put(use, &table, "fresh next hops: a replace", UNIT_NS, fresh_ns, NO_TARGET);
	put(use, &table, "fresh next hops: over a usual replace", UNIT_RATIO, fresh_ns / usual_ns,
	    at_most(5));
	table.ops->destroy(&table);
	workload_free(&hosts);
}

static void add_neighbours(const struct use *use, enum fib_engine engine)
{
	struct workload hosts = shape_subscribers(use->input->family, scaled(use, NEIGHBOURS));

	for (size_t i = 0; i < hosts.count; i++)
		hosts.routes[i].nexthop = use->input->nexthops + (uint32_t)i;

	struct workload both = workload_joined(use->input, &hosts);
	struct growth growth = grow(use, engine, &both);
	put_pause(use, &growth, "the table, then neighbours: slowest add", growth.slowest_ns);
	growth.table.ops->destroy(&growth.table);
	workload_free(&both);
	workload_free(&hosts);
}

void run_growth(struct bench *bench, const struct workload *input)
{
	static void (*const uses[])(const struct use *, enum fib_engine) = {
		fill_small_tables, fill_router_tables, add_subscribers, replace_nexthops,
		add_neighbours};
	const size_t use_count = sizeof(uses) / sizeof(*uses);
	const double usual = fmin(1, (double)bench->options.max_routes / (2 * SUBSCRIBERS));
	struct sheet *sheet = bench_sheet(bench, "Peaks and pauses", input->name, "size");

	for (size_t i = 0; i < 2 * use_count; i++) {
		const double size = i % 2 ? 10 : 1;

		progress_show(sheet->input, i, 2 * use_count);
		sheet_at(sheet, size);
		for (enum fib_engine engine = FIB_ENGINE_FLAT; engine <= FIB_ENGINE_RADIX; engine++)
			if (in_set(bench->options.engines, engine))
				uses[i / 2](&(struct use){bench, sheet, input, usual * size},
					    engine);
	}
	sheet_note(sheet, "size 1 is %.0f tables, %.0f hosts, %.0f next hops and %.0f neighbours",
		   ceil(TABLES * usual), ceil(SUBSCRIBERS * usual), ceil(LIVE_NEXTHOPS * usual),
		   ceil(NEIGHBOURS * usual));
}
