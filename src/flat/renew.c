/* SPDX-License-Identifier: MIT */
/* The stages of a renewal; renew.h has the scheme. */
#include "flat/renew.h"

#include <errno.h>

#include "flat/build.h"
#include "flat/change.h"
#include "flat/codes.h"
#include "flat/gather.h"
#include "flat/move.h"
#include "flat/plan.h"
#include "flat/space.h"

enum {
	/* Prefixes and slots in a slice, which then takes about half a millisecond. */
	SLICE_WORK = 2048,
	MAX_SURVEY_BITS = 16,
};

struct renewal {
	struct node slices; /* a root whose slots are what the stage goes through */
	uint32_t next_slice;
	enum plan_style style;
	struct survey survey;
	bool has_skipped;	   /* a slice that is too large to plan in one change */
	struct flat successor;	   /* without a view until the survey is over */
	const struct view *unseen; /* what it publishes */
};

static void close_renewal(struct flat *flat, struct renewal *renewal)
{
	fib__free(flat->heap, HEAP_INDEX, renewal, sizeof(*renewal));
	flat->renewal = NULL;
	flat->heap->step = NULL;
}

void renew_cancel(struct flat *flat)
{
	struct renewal *renewal = flat->renewal;

	if (!renewal)
		return;
	space_close(&renewal->successor);
	close_renewal(flat, renewal);
}

static void start_survey(const struct flat *flat, enum plan_style style)
{
	struct renewal *renewal = flat->renewal;
	const size_t prefixes = prefix_count(flat);
	/* The new root has at least so many bits. Most of IPv6's are unused. */
	const unsigned int bits =
		KEY_BITS == 32 ? MIN(bit_length(prefixes / 4), MAX_SURVEY_BITS) : MAX_SURVEY_BITS;

	*renewal = (struct renewal){
		.slices = {.bits = (uint8_t)bits, .levels = MAX_LEVELS},
		.style = style,
		.survey = {.min_root_bits = bits},
		.successor = {.heap = flat->heap,
			      .feed = flat->feed,
			      .store = flat->store,
			      .absent = flat->absent,
			      .published = &renewal->unseen,
			      .simd = flat->simd,
			      .keyed_cost = plan_keyed_cost(style, prefixes),
			      /* It is judged when it is whole. */
			      .is_over_budget = true},
	};
}

/* Return: the number of prefixes that it took, or -ENOMEM. */
static ptrdiff_t survey_slice(const struct flat *flat, const struct node *place)
{
	struct renewal *renewal = flat->renewal;
	struct gathering list;
	int err = gather(&list, flat, place, 0, MAX_REPLANNED);
	struct plan plan = {.items = list.items, .count = list.count, .depth = place->start};

	if (!err && list.count)
		err = plan_open(&plan, flat->heap);
	if (!err && list.count) {
		plan_solve(&plan, renewal->successor.keyed_cost, flat->codes.width);
		survey_add(&renewal->survey, &plan);
	}
	plan_close(&plan, flat->heap);
	gathering_free(&list);
	renewal->has_skipped |= err == -E2BIG;
	return err == -ENOMEM ? err : (ptrdiff_t)list.count;
}

/* Return: 0 or -ENOMEM. */
static int start_build(const struct flat *flat, unsigned int levels)
{
	struct renewal *renewal = flat->renewal;
	struct flat *next = &renewal->successor;
	const size_t prefixes = prefix_count(flat);
	struct node root = {.bits = (uint8_t)survey_root_bits(&renewal->survey, levels),
			    .levels = (uint8_t)levels};

	/* Room for as much as the old index has saves most moves. */
	next->reserved = flat->live;
	node_place(&root, &next->live);
	next->reserved.slots[AREA_WIDE] += next->live.slots[AREA_WIDE];

	int err = codes_renew(&next->codes, flat->heap, &flat->codes, VALUE_ABSENT, prefixes);
	if (err)
		return err;
	codes_lay_out(&next->codes, next->reserved.keyed_codes, prefixes, 1);
	err = space_open(next, &next->reserved, &root);
	if (err)
		return err;
	build_empty_node(next, &root, prefixes, 0);
	renewal->slices = root;
	renewal->next_slice = 0;
	return 0;
}

/* Choose a shape as a whole rebuild would, but by the survey's costs. Return: whether to go on. */
static bool end_survey(const struct flat *flat)
{
	const struct renewal *renewal = flat->renewal;
	const struct survey *survey = &renewal->survey;
	unsigned int levels = survey_levels(survey);

	if (survey->count < prefix_count(flat) / 2)
		return false;
	while (renewal->style == PLAN_DENSE && levels <= MAX_LEVELS &&
	       !space_may_plan(survey_bytes(survey, levels), survey->count))
		levels++;
	if (renewal->style == PLAN_DENSE && (levels > MAX_LEVELS || !survey_suits_dense(survey))) {
		start_survey(flat, PLAN_SPARSE);
		return true;
	}
	/* A slice that is too large is built in one change, so only for a shape that needs it. */
	if (renewal->has_skipped && levels == root_node(flat).levels)
		return false;
	return !start_build(flat, levels);
}

static void end_build(struct flat *flat)
{
	struct renewal *renewal = flat->renewal;
	struct flat *next = &renewal->successor;
	const uint64_t bytes = space_bytes(next, &next->live);

	next->reserved = (struct extent){0};
	/* Without the memory to trim it, it serves as it is. */
	if (next->block_size > bytes + bytes / 16)
		(void)move_for_value(next, VALUE_ABSENT);
	next->is_over_budget = bytes > space_planned_budget(prefix_count(next));
	next->published = flat->published;
	space_publish(flat, next);
	close_renewal(flat, renewal);
}

static ptrdiff_t build_slice(struct flat *next, const struct node *place)
{
	const struct node root = root_node(next);

	return flat_replan(next, &root, place->key, SIZE_MAX);
}

static void step_while_quiet(void *flat)
{
	renew_step(flat);
}

static void open_renewal(struct flat *flat)
{
	flat->renewal = fib__alloc(flat->heap, HEAP_INDEX, sizeof(*flat->renewal));
	if (!flat->renewal)
		return;
	start_survey(flat, PLAN_DENSE);
	flat->heap->step = step_while_quiet;
	flat->heap->step_ctx = flat;
}

void renew_step(struct flat *flat)
{
	if (!flat->renewal && flat->wants_plan)
		open_renewal(flat);
	flat->wants_plan = false;

	struct renewal *renewal = flat->renewal;
	if (!renewal)
		return;

	struct flat *next = &renewal->successor;
	const uint32_t end = node_slot_count(&renewal->slices);
	for (ptrdiff_t work = 0; work < SLICE_WORK && renewal->next_slice < end; work++) {
		const struct node place = node_under(&renewal->slices, renewal->next_slice++);
		const ptrdiff_t prefixes =
			next->view ? build_slice(next, &place) : survey_slice(flat, &place);

		if (prefixes < 0) {
			renew_cancel(flat);
			return;
		}
		work += prefixes;
	}
	if (renewal->next_slice < end)
		return;
	if (next->view)
		end_build(flat);
	else if (!end_survey(flat))
		renew_cancel(flat);
}

size_t renew_bytes(const struct flat *flat)
{
	return flat->renewal ? flat->renewal->successor.block_size : 0;
}

void renew_follow(struct flat *flat, const struct item *item, uint64_t before)
{
	struct renewal *renewal = flat->renewal;

	if (!renewal || !renewal->successor.view)
		return;

	const bool is_built = item->len <= renewal->slices.bits ||
			      node_index(&renewal->slices, item->key) < renewal->next_slice;
	if (change_prefix(&renewal->successor, item, before, is_built))
		renew_cancel(flat);
}
