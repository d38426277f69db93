/* SPDX-License-Identifier: MIT */
/* Memory, as a table accounts for it and as the system sees it: full views, odd shapes, tiny ones.
 */
#include "experiments/experiments.h"

#include "common/progress.h"
#include "measure/memory.h"
#include "workload/shapes.h"

#include <libfib/kernel_memory.h>
#include <stdlib.h>

enum { SMALL_TABLES = 1024, ODD_SHAPE_LIMIT = 256 };

struct footprint {
	double accounted, resident;
};

/* Fill a fresh table of @engine, which keeps it. */
static struct footprint measure(struct contender *engine, const struct workload *workload,
				fill_fn *fill)
{
	engine->ops->destroy(engine);

	double before = resident_bytes();

	contender_create(engine, workload);
	fill(engine, workload);

	double accounted = engine->ops->bytes(engine);

	return (struct footprint){accounted, resident_bytes() - before};
}

static void put_bytes(struct sheet *sheet, const char *label, const char *series, double bytes,
		      struct target target)
{
	sheet_label(sheet, "%s", label);
	sheet_put(sheet, series, UNIT_BYTES, exactly(bytes), target);
}

static void put_accounted(struct sheet *sheet, const char *series, double bytes, size_t routes)
{
	put_bytes(sheet, "accounted", series, bytes, NO_TARGET);
	put_bytes(sheet, "accounted, per route", series, bytes / (double)routes, NO_TARGET);
}

static void compare_with_linux(struct sheet *sheet, const struct contender *engine)
{
	for (enum fib_kernel kernel = FIB_KERNEL_7_3; kernel <= FIB_KERNEL_4_12; kernel++) {
		struct fib_kernel_memory slabs;

		must(fib_read_kernel_memory(engine->table, kernel, &slabs), "kernel memory");
		sheet_label(sheet, "the same in Linux %s", fib_kernel_name(kernel));
		sheet_put(sheet, engine->name, UNIT_BYTES, exactly((double)slabs.total), NO_TARGET);
		sheet_label(sheet, "accounted over Linux %s", fib_kernel_name(kernel));
		sheet_put(sheet, engine->name, UNIT_RATIO,
			  exactly(engine->ops->bytes(engine) / (double)slabs.total), at_most(0.5));
	}
}

void run_memory(struct bench *bench, const struct workload *input)
{
	struct sheet *sheet = bench_sheet_on(bench, "Memory", input);
	struct target target = at_most(input->family == AF_INET ? 64 : 160);
	double routes = (double)input->count;
	struct lineup lineup;

	lineup_open(&lineup, bench, sheet, input, WITH_ENGINES | WITH_DPDK);
	for (struct contender *entrant = lineup.at; entrant < lineup.at + lineup.count; entrant++) {
		progress_show("loading", (size_t)(entrant - lineup.at), lineup.count);
		/* DPDK takes all that it will need when the table is made. */
		if (!entrant->table) {
			put_accounted(sheet, entrant->name, entrant->ops->bytes(entrant),
				      input->count);
			continue;
		}

		struct footprint bulk = measure(entrant, input, contender_load);
		bool flat = entrant->engine == FIB_ENGINE_FLAT;

		put_accounted(sheet, entrant->name, bulk.accounted, input->count);
		put_bytes(sheet, "resident, per route", entrant->name, bulk.resident / routes,
			  target_if(flat, target));
		if (flat)
			put_bytes(sheet, "the same, grown by single adds", entrant->name,
				  measure(entrant, input, contender_grow).resident / routes,
				  target);
		if (has_linux_shape(entrant))
			compare_with_linux(sheet, entrant);
	}
	lineup_close(&lineup);
}

/* Many tables at once, each with @routes of @workload, which may be none. */
static struct footprint measure_many(const struct contender *engine,
				     const struct workload *workload, size_t routes)
{
	struct contender *tables = cli_need(calloc(SMALL_TABLES, sizeof(*tables)));
	struct footprint footprint = {0};

	for (size_t i = 0; i < SMALL_TABLES; i++)
		tables[i] = *engine;
	footprint.resident = -resident_bytes();
	for (size_t i = 0; i < SMALL_TABLES; i++) {
		contender_create(&tables[i], workload);
		for (size_t route = i * routes; route < (i + 1) * routes; route++)
			must(fib_add(tables[i].table, &workload->routes[route]), "fib_add");
	}
	for (size_t i = 0; i < SMALL_TABLES; i++)
		footprint.accounted += engine->ops->bytes(&tables[i]);
	footprint.resident += resident_bytes();
	for (size_t i = 0; i < SMALL_TABLES; i++)
		engine->ops->destroy(&tables[i]);
	free(tables);
	return footprint;
}

void run_small_tables(struct bench *bench, int family)
{
	struct sheet *sheet = bench_sheet(bench, "Memory of small tables", family_name(family), "");
	struct workload routes = view_invent(family, SMALL_TABLES);
	struct lineup lineup;

	workload_draw_nexthops(&routes, bench_nexthops(bench));
	lineup_open(&lineup, bench, sheet, &routes, WITH_ENGINES);
	for (const struct contender *engine = lineup.at; engine < lineup.at + lineup.count;
	     engine++) {
		struct footprint empty = measure_many(engine, &routes, 0);
		struct footprint one = measure_many(engine, &routes, 1);

		put_bytes(sheet, "an empty table, accounted", engine->name,
			  empty.accounted / SMALL_TABLES, at_most(4096));
		put_bytes(sheet, "an empty table, resident", engine->name,
			  empty.resident / SMALL_TABLES, at_most(4096));
		put_bytes(sheet, "1024 of one route, accounted", engine->name, one.accounted,
			  at_most(16 << 20));
		put_bytes(sheet, "1024 of one route, resident", engine->name, one.resident,
			  at_most(16 << 20));
	}
	lineup_close(&lineup);
	workload_free(&routes);
}

/* From @whole down by tenths, to where whole pages would blur the figure. */
static void measure_shape(struct bench *bench, struct workload *whole)
{
	if (!bench_wants_shape(bench, whole->name))
		return;

	struct sheet *sheet = bench_sheet(bench, "Memory per route", whole->name, "routes");
	size_t count = whole->count;
	struct lineup lineup;

	lineup_open(&lineup, bench, sheet, whole, WITH_ENGINES);
	do {
		struct workload sample = workload_sample(whole, count);
		double routes = (double)count;

		sheet_at(sheet, routes);
		for (struct contender *engine = lineup.at; engine < lineup.at + lineup.count;
		     engine++) {
			bool flat = engine->engine == FIB_ENGINE_FLAT;
			struct target target = target_if(flat, at_most(ODD_SHAPE_LIMIT));
			struct footprint bulk = measure(engine, &sample, contender_load);

			progress_show(whole->name, (size_t)(engine - lineup.at), lineup.count);
			put_bytes(sheet, "accounted", engine->name, bulk.accounted / routes,
				  target);
			put_bytes(sheet, "resident", engine->name, bulk.resident / routes, target);
			if (flat)
				put_bytes(sheet, "resident, grown by single adds", engine->name,
					  measure(engine, &sample, contender_grow).resident /
						  routes,
					  target);
		}
		lineup_check(&lineup, &sample);
		workload_free(&sample);
	} while ((count /= 10) >= 10000);
	lineup_close(&lineup);
}

void run_shapes(struct bench *bench, int family)
{
	for (unsigned int len = family == AF_INET ? 32 : 64; len <= family_bits(family); len *= 2) {
		struct workload shape = shape_scattered(family, len, bench->options.max_routes / 2);

		workload_draw_nexthops(&shape, bench_nexthops(bench));
		measure_shape(bench, &shape);
		workload_free(&shape);
	}
}

void run_distinct_values(struct bench *bench, const struct workload *input)
{
	struct workload shape = workload_sample(input, input->count);

	snprintf(shape.name, sizeof(shape.name), "%.200s, every value distinct", input->name);
	workload_rotate_nexthops(&shape, (uint32_t)shape.count);
	measure_shape(bench, &shape);
	workload_free(&shape);
}
