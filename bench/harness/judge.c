/* SPDX-License-Identifier: MIT */
/* Comparing answers. The judge answers once for each run of heats that share their traffic. */
#include "harness/judge.h"

#include <libfib/text.h>
#include <stdlib.h>

/* Few enough that the answers stay in the first-level cache, at 64 bits each. */
#define BURST_LOOKUPS 512

struct verdicts {
	struct heat heat; /* the judge's own */
	uint32_t *nexthops;
	size_t known;
};

struct burst burst_of(const struct heat *heat, void *answers)
{
	size_t batch = heat->batch ? heat->batch : 1;
	size_t count = batch < BURST_LOOKUPS ? BURST_LOOKUPS / batch * batch : batch;

	return (struct burst){
		.traffic = heat->traffic,
		.count = heat->group && !heat->contender->ops->times_itself ? heat->group : count,
		.call = heat->call,
		.batch = batch,
		.answers = answers,
	};
}

struct heat quickest_heat(const struct contender *contender, const struct traffic *traffic)
{
	return (struct heat){
		.contender = contender,
		.traffic = traffic,
		.call = contender->ops->calls & 1U << CALL_BATCH ? CALL_BATCH : CALL_SINGLE,
		.batch = 64,
	};
}

void use_variant(const struct heat *heat)
{
	if (heat->contender->ops->select)
		heat->contender->ops->select(heat->contender, heat->variant);
}

/* The answers to one burst of @heat, as next hops. Return: their number. */
static size_t ask(const struct heat *heat, size_t first, uint32_t *nexthops)
{
	const struct contender *contender = heat->contender;
	uint64_t answers[MAX_BATCH];
	struct burst burst = burst_of(heat, contender->ops->answer ? (void *)answers : nexthops);
	size_t left = heat->traffic->count - first;

	burst.first = first;
	if (burst.count > left)
		burst.count = burst.batch = left;
	use_variant(heat);
	contender->ops->lookup(contender, &burst);
	for (size_t i = 0; contender->ops->answer && i < burst.count; i++)
		nexthops[i] = contender->ops->answer(contender, answers, i);
	return burst.count;
}

static _Noreturn void disagree(const struct heat *heat, const struct verdicts *verdicts,
			       size_t index, uint32_t nexthop)
{
	struct fib_prefix address = traffic_address(heat->traffic, index);
	char text[FIB_TEXT_SIZE];

	fib_format_address(text, &address);
	/* As signed numbers, so that a miss reads -1. */
	cli_die("the answers for %s differ: %s (%s) says %d and %s says %d", text,
		heat->contender->name, call_names[heat->call], (int)nexthop,
		verdicts->heat.contender->name, (int)verdicts->nexthops[index]);
}

static void judge_heat(struct verdicts *verdicts, const struct heat *heat)
{
	size_t end = heat->traffic->count;
	uint32_t nexthops[MAX_BATCH];

	if (heat->threads <= 1 && heat->timed < end)
		end = heat->timed;
	for (size_t first = 0, count; first < end; first += count) {
		count = ask(heat, first, nexthops);
		while (verdicts->known < first + count)
			verdicts->known += ask(&verdicts->heat, verdicts->known,
					       verdicts->nexthops + verdicts->known);
		for (size_t i = 0; i < count; i++)
			if (nexthops[i] != verdicts->nexthops[first + i])
				disagree(heat, verdicts, first + i, nexthops[i]);
	}
}

void judge_heats(const struct contender *judge, const struct heat *heats)
{
	struct verdicts verdicts = {0};

	for (const struct heat *heat = heats; heat; heat = heat->next) {
		if (heat->unjudged || !heat->timed)
			continue;
		if (!verdicts.nexthops || heat->traffic != verdicts.heat.traffic) {
			free(verdicts.nexthops);
			verdicts = (struct verdicts){
				.heat = quickest_heat(judge, heat->traffic),
				.nexthops =
					cli_need(calloc(heat->traffic->count, sizeof(uint32_t))),
			};
		}
		judge_heat(&verdicts, heat);
	}
	free(verdicts.nexthops);
}
