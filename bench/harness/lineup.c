/* SPDX-License-Identifier: MIT */
/* The contenders of one measurement, and what is done to all of them alike. */
#include "harness/bench.h"

#include "common/progress.h"

#include <string.h>

static void enter(struct lineup *lineup, struct sheet *sheet, const struct workload *workload,
		  struct contender entrant)
{
	entrant.family = workload->family;
	if (!entrant.ops->create(&entrant, workload)) {
		sheet_note(sheet, "%s is left out: %s", entrant.name, entrant.remark);
		return;
	}
	if (*entrant.remark)
		sheet_note(sheet, "%s: %s", entrant.name, entrant.remark);
	lineup->at[lineup->count++] = entrant;
}

void lineup_open(struct lineup *lineup, const struct bench *bench, struct sheet *sheet,
		 const struct workload *workload, unsigned int entrants)
{
	const struct options *options = &bench->options;
	enum fib_engine first = bench_first_engine(bench);

	lineup->count = 0;
	for (enum fib_engine engine = first; engine <= FIB_ENGINE_RADIX; engine++)
		if (engine == first ||
		    (entrants & WITH_ENGINES && in_set(options->engines, engine)))
			enter(lineup, sheet, workload, bench_engine(bench, engine));
	if (entrants & WITH_RWLOCK && in_set(options->engines, FIB_ENGINE_RADIX))
		enter(lineup, sheet, workload,
		      (struct contender){"radix+rwlock", &rwlock_ops, .engine = FIB_ENGINE_RADIX});
	if (entrants & WITH_DPDK && in_set(options->peers, PEER_DPDK))
		enter(lineup, sheet, workload, (struct contender){"dpdk", .ops = &dpdk_ops});
	if (entrants & WITH_LINUX && in_set(options->peers, PEER_LINUX))
		enter(lineup, sheet, workload, (struct contender){"linux", .ops = &kernel_ops});
}

void lineup_close(struct lineup *lineup)
{
	while (lineup->count) {
		struct contender *contender = &lineup->at[--lineup->count];

		contender->ops->destroy(contender);
	}
}

void lineup_load(struct lineup *lineup, const struct workload *workload)
{
	for (size_t i = 0; i < lineup->count; i++) {
		progress_show("loading", i, lineup->count);
		contender_load(&lineup->at[i], workload);
	}
}

void lineup_update(struct lineup *lineup, const struct workload *workload)
{
	for (size_t i = 0; i < lineup->count; i++) {
		progress_show("updating", i, lineup->count);
		contender_update(&lineup->at[i], workload);
	}
}

int lineup_find(const struct lineup *lineup, const char *name)
{
	for (size_t i = 0; i < lineup->count; i++)
		if (!strcmp(lineup->at[i].name, name))
			return (int)i;
	return -1;
}

const struct contender *lineup_judge(const struct lineup *lineup)
{
	int dpdk = lineup_find(lineup, "dpdk");

	return &lineup->at[dpdk >= 0 ? dpdk : lineup->count > 1 && lineup->at[1].table];
}

void lineup_race(const struct lineup *lineup, const struct bench *bench, struct sheet *sheet,
		 struct heat heat, struct samples *ns)
{
	struct race race = {bench->options.pace, lineup_judge(lineup), NULL};

	for (size_t i = 0; i < lineup->count; i++) {
		heat.contender = &lineup->at[i];
		race_enter(&race, heat);
	}
	race_run(&race, sheet);
	for (const struct heat *run = race.heats; run; run = run->next)
		*ns++ = run->ns;
	race_free(&race);
}

void lineup_check(const struct lineup *lineup, const struct workload *workload)
{
	struct traffic traffic = traffic_new(workload, TRAFFIC_ROUTED, workload->count / 8 + 4096);

	for (size_t i = 0; i < lineup->count; i++)
		race_check(&lineup->at[i], lineup_judge(lineup), &traffic);
	traffic_free(&traffic);
}

void lineup_put(const struct lineup *lineup, struct sheet *sheet, const struct samples *ns,
		struct target target)
{
	int dpdk = lineup_find(lineup, "dpdk");

	for (size_t i = 0; i < lineup->count; i++)
		sheet_put(sheet, lineup->at[i].name, UNIT_NS, samples_median(&ns[i]), NO_TARGET);
	if (dpdk >= 0)
		sheet_put_ratio(sheet, "dpdk", lineup->at->name, median_ratio(&ns[dpdk], ns),
				target_if(lineup->at->engine == FIB_ENGINE_FLAT, target));
}

void lineup_put_memory(const struct lineup *lineup, struct sheet *sheet)
{
	sheet_label(sheet, "memory");
	for (const struct contender *it = lineup->at; it < lineup->at + lineup->count; it++)
		if (it->ops->bytes)
			sheet_put(sheet, it->name, UNIT_BYTES, exactly(it->ops->bytes(it)),
				  NO_TARGET);
}
