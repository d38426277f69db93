/* SPDX-License-Identifier: MIT */
/* Building a subtree, or the whole index, aside: gather its prefixes, plan, measure, and fill. */
#include "flat/build.h"

#include <errno.h>

#include "flat/codes.h"
#include "flat/gather.h"
#include "flat/hosts.h"
#include "flat/keyed.h"
#include "flat/move.h"
#include "flat/plan.h"
#include "flat/space.h"

struct builder {
	struct flat *flat; /* NULL to measure only */
	const struct plan *plan;
	struct extent nodes; /* those made so far */
};

/* Readers cannot see the node yet, so these stores need not be atomic. */
static void fill_slots(const struct flat *flat, const struct node *node, uint32_t first,
		       uint32_t count, uint32_t code)
{
	const size_t offset = (size_t)node->offset + first;
	const unsigned int width = node_width(flat, node);
	const uint32_t word = is_wide(node) ? leaf_entry(code) : code;
	void *slots = flat->slots[node_area(node)];

	if (width == 1) {
		memset((uint8_t *)slots + offset, (int)word, count);
	} else if (width == 2) {
		for (size_t i = 0; i < count; i++)
			((uint16_t *)slots)[offset + i] = (uint16_t)word;
	} else {
		for (size_t i = 0; i < count; i++)
			((uint32_t *)slots)[offset + i] = word;
	}
}

void build_empty_node(const struct flat *flat, const struct node *node, size_t count,
		      uint32_t cover)
{
	fill_slots(flat, node, 0, node_slot_count(node) + is_keyed(node), cover);
	bitmap_fill(flat->owned[node_area(node)], node->offset, node_slot_count(node), false);
	if (is_keyed(node))
		keyed_write_header(flat, node);
	if (has_census(node))
		*node_census(flat, node) = (struct census){(uint32_t)count, (uint32_t)count};
}

static struct node build_child(struct builder *builder, const struct node *parent, uint32_t index,
			       size_t first, size_t count, uint32_t cover);

/* Items come covering prefix first, so a longer one overwrites it, or takes it as its cover. */
static void fill_node(struct builder *builder, const struct node *node, size_t first, size_t count,
		      uint32_t cover)
{
	struct flat *flat = builder->flat;
	const struct item *items = builder->plan->items;
	const unsigned int end = node_end(node);

	if (flat)
		build_empty_node(flat, node, count, cover);
	for (size_t i = first, next; i < first + count; i = next) {
		next = i + 1;
		if (items[i].len <= end && !flat)
			continue;

		const uint32_t index = node_index(node, items[i].key);
		if (items[i].len <= end) {
			const uint32_t slots = UINT32_C(1) << (end - items[i].len);

			fill_slots(flat, node, index, slots,
				   codes_find(&flat->codes, items[i].value));
			bitmap_fill(flat->owned[node_area(node)], (size_t)node->offset + index,
				    slots, true);
			continue;
		}
		while (next < first + count && node_index(node, items[next].key) == index)
			next++;

		const struct node child = build_child(builder, node, index, i, next - i,
						      flat ? node_code(flat, node, index) : 0);
		if (flat)
			node_link(flat, node, index, &child);
	}
}

/* Build the subtree for slot @index of @parent, and leave it to the caller to link. */
static struct node build_child(struct builder *builder, const struct node *parent, uint32_t index,
			       size_t first, size_t count, uint32_t cover)
{
	struct node child = node_under(parent, index);

	if (child.levels)
		child.bits =
			(uint8_t)plan_bits(builder->plan, first, count, child.start, child.levels);
	if (!child.bits)
		keyed_choose_shape(&child, builder->plan->items + first, count);
	builder->nodes.slots[node_area(&child)] += node_size(&child);
	builder->nodes.keyed_codes += needs_keyed_code(parent, &child);
	builder->nodes.hosts += is_host(&child);
	if (builder->flat)
		node_place(&child, &builder->flat->used);
	fill_node(builder, &child, first, count, cover);
	if (builder->flat && is_host(&child))
		hosts_enter(builder->flat, &child);
	return child;
}

/* Build what @plan describes, if anything, and put it under the slot of @parent that @slot is. */
static int replace_child(struct flat *flat, struct node parent, const struct item *slot,
			 const struct plan *plan)
{
	const uint32_t index = node_index(&parent, slot->key);
	struct builder builder = {.plan = plan};
	struct descent descent;
	struct node old;

	if (plan->count) {
		build_child(&builder, &parent, index, 0, plan->count, 0);

		const struct view *view = flat->view;
		const int err = move_for_nodes(flat, &builder.nodes);
		if (err)
			return err;
		if (flat->view != view) {
			descend(flat, slot, &descent);
			parent = descent.nodes[descent.last];
		}
		extent_add(&flat->live, &builder.nodes);
	}

	const struct item above = flat->feed->cover(flat->store, slot->key, slot->len);
	const uint32_t cover = codes_find(&flat->codes, above.value);
	bitmap_fill(flat->owned[node_area(&parent)], (size_t)parent.offset + index, 1,
		    above.len > parent.above);
	if (node_child(flat, &parent, index, &old))
		space_forget(flat, &parent, &old);
	if (!plan->count) {
		node_put_code(flat, &parent, index, cover);
		return 0;
	}
	builder.flat = flat;

	const struct node child = build_child(&builder, &parent, index, 0, plan->count, cover);
	node_link(flat, &parent, index, &child);
	return 0;
}

ptrdiff_t flat_replan(struct flat *flat, const struct node *parent, struct key key, size_t most)
{
	const struct node place = node_under(parent, node_index(parent, key));
	struct gathering list;
	int err = gather(&list, flat, &place, 0, most);
	struct plan plan = {.items = list.items, .count = list.count, .depth = place.start};

	if (!err && list.count && place.levels) {
		err = plan_open(&plan, flat->heap);
		if (!err)
			plan_solve(&plan, flat->keyed_cost, flat->codes.width);
	}
	if (!err)
		err = replace_child(flat, *parent, &(struct item){place.key, place.start, 0},
				    &plan);
	plan_close(&plan, flat->heap);
	gathering_free(&list);
	return err ? err : (ptrdiff_t)plan.count;
}

/* A whole index's plan, and its costs. */
struct draft {
	struct plan plan;
	struct survey survey;
	struct node root;
};

/* What the index takes with so many @levels. Sets the root, and lays out the codes of @next. */
static struct extent measure(struct flat *next, struct draft *draft, unsigned int levels)
{
	struct builder builder = {.plan = &draft->plan};

	draft->root = (struct node){.bits = (uint8_t)survey_root_bits(&draft->survey, levels),
				    .levels = (uint8_t)levels};
	node_place(&draft->root, &builder.nodes);
	fill_node(&builder, &draft->root, 0, draft->plan.count, 0);
	codes_lay_out(&next->codes, builder.nodes.keyed_codes, draft->plan.count, 1);
	return builder.nodes;
}

/* The fewest levels that are worth their memory and within budget, or else those of least memory.
 */
static unsigned int choose_levels(struct flat *next, struct draft *draft)
{
	unsigned int smallest = 0;
	uint64_t least = UINT64_MAX;

	for (unsigned int levels = survey_levels(&draft->survey); levels <= MAX_LEVELS; levels++) {
		next->live = measure(next, draft, levels);

		const uint64_t bytes = space_bytes(next, &next->live);
		next->is_over_budget = bytes > space_planned_budget(draft->plan.count);
		if (!next->is_over_budget)
			return levels;
		/* A level more is for a real saving. */
		if (smallest && bytes > least - least / 32)
			break;
		smallest = levels;
		least = bytes;
	}
	return smallest;
}

/* Settle the shape of the whole index, in the first style that will do. */
static void choose_shape(struct flat *next, struct draft *draft)
{
	codes_lay_out(&next->codes, 0, draft->plan.count, 1);

	const unsigned int width = next->codes.width;
	for (enum plan_style style = PLAN_DENSE; style <= PLAN_ALL_KEYED; style++) {
		next->keyed_cost = plan_keyed_cost(style, draft->plan.count);
		plan_solve(&draft->plan, next->keyed_cost, width);
		draft->survey = (struct survey){0};
		survey_add(&draft->survey, &draft->plan);
		if (style == PLAN_DENSE && !survey_suits_dense(&draft->survey))
			continue;

		const unsigned int levels = choose_levels(next, draft);
		if (!next->is_over_budget)
			return;
		if (style == PLAN_DENSE)
			continue;
		next->live = measure(next, draft, levels);
		if (space_bytes(next, &next->live) < UINT64_MAX)
			return;
	}
}

static int build_view(struct flat *next, const struct gathering *list, uint64_t cover)
{
	struct draft draft = {.plan = {.items = list->items, .count = list->count}};
	int err = plan_open(&draft.plan, next->heap);
	if (err)
		return err;

	choose_shape(next, &draft);
	err = space_open(next, &next->live, &draft.root);
	if (!err)
		fill_node(&(struct builder){.flat = next, .plan = &draft.plan}, &draft.root, 0,
			  list->count, codes_find(&next->codes, cover));
	plan_close(&draft.plan, next->heap);
	return err;
}

int build_whole(struct flat *flat, size_t expected)
{
	const struct node whole = {0};
	const uint64_t cover = flat->feed->cover(flat->store, whole.key, 0).value;
	struct flat next = *flat;
	struct gathering list;
	int err = gather(&list, flat, &whole, expected, SIZE_MAX);

	next.codes = (struct codes){0};
	next.wants_plan = false;
	if (!err)
		err = codes_deal(&next.codes, flat->heap, list.items, list.count, cover);
	if (!err)
		err = build_view(&next, &list, cover);
	if (err)
		codes_free(&next.codes, flat->heap);
	else
		space_publish(flat, &next);
	gathering_free(&list);
	return err;
}
