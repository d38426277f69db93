/* SPDX-License-Identifier: MIT */
/* The timed loop, and the rounds around it. */
#include "harness/race.h"

#include "common/progress.h"
#include "harness/judge.h"
#include "measure/clock.h"
#include "measure/team.h"

#include <math.h>
#include <stdlib.h>

/* Long enough to hide a reading of the clock, even at a third of a nanosecond a lookup. */
#define LOOKUPS_PER_READING 4096

struct lap {
	uint64_t start, end;
	size_t lookups;
	double own_ns; /* where it is not simply the time from @start to @end */
};

static bool has_own_time(const struct heat *heat)
{
	return heat->group || heat->contender->ops->times_itself;
}

static double time_burst(const struct heat *heat, const struct burst *burst)
{
	const struct contender *contender = heat->contender;

	if (!heat->group || contender->ops->times_itself)
		return contender->ops->lookup(contender, burst);

	uint64_t start = clock_ticks();

	contender->ops->lookup(contender, burst);
	return clock_since_ns(start);
}

/* Look up from @position on: as many as the heat asks for, or else for @slice_ns. */
static struct lap run_lap(const struct heat *heat, size_t position, double slice_ns)
{
	_Alignas(64) uint64_t answers[MAX_BATCH];
	struct burst burst = burst_of(heat, answers);
	size_t span = heat->traffic->count / burst.count * burst.count;
	size_t stride = heat->lookups ? heat->lookups : LOOKUPS_PER_READING;
	struct lap lap = {0};

	burst.first = position % span / burst.count * burst.count;
	lap.start = clock_ticks();
	do {
		for (size_t goal = lap.lookups + stride; lap.lookups < goal;) {
			lap.own_ns += time_burst(heat, &burst);
			lap.lookups += burst.count;
			burst.first =
				burst.first + burst.count < span ? burst.first + burst.count : 0;
		}
		lap.end = clock_ticks();
	} while (!heat->lookups && clock_span_ns(lap.start, lap.end) < slice_ns);
	return lap;
}

/* Batches fill the caches soonest. The addresses are others than those about to be timed. */
static size_t warm_up(const struct heat *heat, size_t position, double slice_ns)
{
	struct heat warming = quickest_heat(heat->contender, heat->traffic);

	return run_lap(&warming, position + heat->traffic->count / 2, slice_ns).lookups;
}

struct round {
	const struct heat *heat;
	double slice_ns;
	struct lap *laps;
	size_t warmed;
};

static void run_member(struct team *team, unsigned int member, void *ctx)
{
	struct round *round = ctx;
	const struct heat *heat = round->heat;
	size_t offset = member ? heat->traffic->count / heat->threads * member : 0;
	size_t warmed = warm_up(heat, heat->warmed + offset, round->slice_ns);

	if (!member)
		round->warmed = warmed;
	if (team)
		team_line_up(team);
	round->laps[member] = run_lap(heat, heat->timed + offset, round->slice_ns);
}

/* Threads are timed from the first start to the last end, so waiting for a core counts. */
static double run_round(struct heat *heat, double slice_ns)
{
	unsigned int threads = heat->threads ? heat->threads : 1;
	struct round round = {heat, slice_ns, cli_need(calloc(threads, sizeof(struct lap))), 0};
	struct lap all = {.start = UINT64_MAX};

	if (heat->threads)
		team_run(threads, run_member, &round);
	else
		run_member(NULL, 0, &round);
	for (const struct lap *lap = round.laps; lap < round.laps + threads; lap++) {
		all.start = lap->start < all.start ? lap->start : all.start;
		all.end = lap->end > all.end ? lap->end : all.end;
		all.lookups += lap->lookups;
		all.own_ns += lap->own_ns;
	}
	heat->timed += round.laps->lookups;
	heat->warmed += round.warmed;
	free(round.laps);
	if (has_own_time(heat))
		return all.own_ns / (double)all.lookups * fmax(1, (double)threads / team_cores());
	return clock_span_ns(all.start, all.end) * threads / (double)all.lookups;
}

/* Which variant is fastest depends on the call and the traffic, so each heat has its own trial. */
static void choose_variant(struct heat *heat, double slice_ns, struct sheet *sheet)
{
	const struct contender *contender = heat->contender;
	unsigned int variants = contender->ops->variants;
	struct heat trial = *heat;
	const char *best_name = NULL;
	double best_ns = INFINITY;

	if (!variants)
		return;
	trial.lookups = trial.group = 0;
	trial.timed = warm_up(heat, 0, slice_ns);
	for (unsigned int turn = 0; turn < 4 * variants; turn++) {
		const char *name = contender->ops->select(contender, turn % variants);

		if (!name)
			continue;

		struct lap lap = run_lap(&trial, trial.timed, slice_ns / 8);
		double ns = clock_span_ns(lap.start, lap.end) / (double)lap.lookups;

		trial.timed += lap.lookups;
		if (ns < best_ns) {
			best_ns = ns;
			best_name = name;
			heat->variant = turn % variants;
		}
	}
	if (heat->call == CALL_BATCH && heat->batch >= 64)
		sheet_note(sheet, "%s was fastest on large %s batches with its %s lookup",
			   contender->name, traffic_names[heat->traffic->kind], best_name);
}

const struct heat *race_enter(struct race *race, struct heat heat)
{
	struct heat **link = &race->heats;

	while (*link)
		link = &(*link)->next;
	*link = cli_need(malloc(sizeof(heat)));
	**link = heat;
	return *link;
}

void race_run(struct race *race, struct sheet *sheet)
{
	struct heat **runners = NULL;
	size_t count = 0;

	for (struct heat *heat = race->heats; heat; heat = heat->next) {
		if (!(heat->contender->ops->calls & 1U << heat->call))
			continue;
		runners = cli_need(reallocarray(runners, count + 1, sizeof(struct heat *)));
		runners[count++] = heat;
		choose_variant(heat, race->pace.slice_ns, sheet);
	}
	for (size_t round = 0; round < race->pace.rounds; round++) {
		for (size_t turn = 0; turn < count; turn++) {
			struct heat *heat = runners[whose_turn(round, turn, count)];

			progress_show(sheet->input, round * count + turn,
				      race->pace.rounds * count);
			use_variant(heat);
			samples_add(&heat->ns, run_round(heat, race->pace.slice_ns));
		}
	}
	free(runners);
	if (race->judge)
		judge_heats(race->judge, race->heats);
}

void race_free(struct race *race)
{
	for (struct heat *heat = race->heats, *next; heat; heat = next) {
		next = heat->next;
		free(heat);
	}
	race->heats = NULL;
}

void race_check(const struct contender *contender, const struct contender *judge,
		const struct traffic *traffic)
{
	struct heat heat = quickest_heat(contender, traffic);

	heat.timed = traffic->count;
	judge_heats(judge, &heat);
}
