/* SPDX-License-Identifier: MIT */
/* The run as a whole. */
#include "harness/bench.h"

#include "common/progress.h"
#include "measure/team.h"
#include "report/formats.h"

#include <libfib/text.h>
#include <string.h>

void bench_show(struct bench *bench)
{
	const struct sheet *sheet = bench->shown ? bench->shown->next : bench->report.sheets;

	if (bench->options.format != FORMAT_TABLE)
		return;
	progress_clear();
	for (; sheet; sheet = sheet->next) {
		if (!bench->shown)
			table_write_facts(stdout, &bench->report);
		table_write_sheet(stdout, sheet, bench->options.targets);
		bench->shown = sheet;
	}
	fflush(stdout);
}

struct sheet *bench_sheet(struct bench *bench, const char *title, const char *input,
			  const char *axis)
{
	bench_show(bench);
	return report_sheet(&bench->report, bench->experiment, title, input, axis);
}

struct sheet *bench_sheet_on(struct bench *bench, const char *title,
			     const struct workload *workload)
{
	char input[sizeof(workload->name) + 32];

	snprintf(input, sizeof(input), "%s, %zu routes", workload->name, workload->count);
	return bench_sheet(bench, title, input, "");
}

struct sheet *bench_sheet_with_nexthops(struct bench *bench, const char *title,
					const struct workload *workload, const char *axis)
{
	char input[sizeof(workload->name) + 64];

	snprintf(input, sizeof(input), "%s, %zu routes, %u next hops", workload->name,
		 workload->count, workload->nexthops);
	return bench_sheet(bench, title, input, axis);
}

size_t bench_rounds(const struct bench *bench, size_t usual)
{
	const struct options *options = &bench->options;

	if (options->rounds_given || options->quick)
		return options->pace.rounds;
	return options->glance ? (usual + 1) / 2 : usual;
}

unsigned int bench_threads(const struct bench *bench)
{
	return bench->options.threads ? bench->options.threads : team_cores();
}

uint32_t bench_nexthops(const struct bench *bench)
{
	return bench->options.nexthops ? bench->options.nexthops : USUAL_NEXTHOPS;
}

struct traffic bench_traffic(const struct bench *bench, const struct workload *workload,
			     enum traffic_kind kind)
{
	size_t count = workload->family == AF_INET ? 1 << 22 : 1 << 21;

	return traffic_new(workload, kind, bench->options.quick ? 1 << 13 : count);
}

bool bench_wants_shape(const struct bench *bench, const char *name)
{
	return strcasestr(name, bench->options.shape);
}

struct contender bench_engine(const struct bench *bench, enum fib_engine engine)
{
	return (struct contender){
		.name = fib_engine_name(engine),
		.ops = &libfib_ops,
		.engine = engine,
		.simd = bench->options.simd,
	};
}

enum fib_engine bench_first_engine(const struct bench *bench)
{
	enum fib_engine engine = FIB_ENGINE_FLAT;

	while (!in_set(bench->options.engines, engine))
		engine++;
	return engine;
}

struct contender bench_table(const struct bench *bench, const char *name,
			     const struct contender_ops *ops, const struct workload *workload)
{
	struct contender table = bench_engine(bench, bench_first_engine(bench));

	table.name = name;
	table.ops = ops;
	contender_create(&table, workload);
	return table;
}
