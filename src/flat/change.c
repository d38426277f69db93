/* SPDX-License-Identifier: MIT */
/*
 * Following one change. Most are painted in place. A subtree is planned again when it is too coarse
 * for a new prefix, or when its prefixes have doubled or halved, which costs a constant amount for
 * each change and keeps a grown table close to one that was loaded whole.
 */
#include "flat/change.h"

#include <errno.h>

#include "flat/build.h"
#include "flat/codes.h"
#include "flat/hosts.h"
#include "flat/keyed.h"
#include "flat/move.h"
#include "flat/paint.h"
#include "flat/plan.h"
#include "flat/space.h"

enum {
	/* So that a flapping prefix does not double and halve a small wide subtree. */
	CENSUS_SLACK = 8,
	/* A larger narrow node is not searched for whether a removal has emptied it. */
	MAX_PRUNED_BITS = 12,
};

/* The nodes of a descent are numbered from 0, the root. This number stands for none. */
#define NO_LEVEL UINT32_MAX

/* Count @delta more prefixes in the nodes above @level. */
static void count_change(const struct flat *flat, const struct descent *descent, unsigned int level,
			 int delta)
{
	for (unsigned int i = 0; i < level && i <= descent->last; i++)
		if (has_census(&descent->nodes[i]))
			node_census(flat, &descent->nodes[i])->now += (uint32_t)delta;
}

static bool is_outgrown(const struct node *node, const struct census *census, int delta)
{
	const uint32_t now = census->now + (uint32_t)delta;
	const uint32_t slack = is_wide(node) ? CENSUS_SLACK : 0;

	if (delta > 0)
		return now > 2 * census->when_planned + slack;
	return 2 * now + slack < census->when_planned || (!now && node->above);
}

/*
 * The highest subtree that @delta more prefixes double, halve or empty, and that one change may
 * plan. A larger one keeps its top node, unless it is the root, which gets a renewal.
 */
static unsigned int outgrown_level(struct flat *flat, const struct descent *descent, int delta)
{
	for (unsigned int i = 0; i <= descent->last; i++) {
		const struct node *node = &descent->nodes[i];

		if (is_lone(node))
			return i;
		if (is_narrow(node) || likely(!is_outgrown(node, node_census(flat, node), delta)))
			continue;

		struct census *census = node_census(flat, node);
		if (census->now < (i ? MAX_REPLANNED : MAX_REBUILT))
			return i;
		census->when_planned = census->now;
		flat->wants_plan |= !i;
	}
	return NO_LEVEL;
}

static int rebuild_if_too_big(struct flat *flat, int err)
{
	if (err != -EFBIG)
		return err;
	err = build_whole(flat, prefix_count(flat));
	return err ? err : REBUILT;
}

/* Plan the subtree at @level again, as it is after the change. It need not exist yet. */
static int replan(struct flat *flat, struct descent *descent, unsigned int level,
		  const struct item *item, int delta)
{
	const struct view *view = flat->view;
	const ptrdiff_t result =
		level ? flat_replan(flat, &descent->nodes[level - 1], item->key, MAX_REPLANNED)
		      : -EFBIG;

	if (result < 0)
		return rebuild_if_too_big(flat, (int)result);
	if (flat->view != view)
		descend(flat, item, descent);
	count_change(flat, descent, level, delta);
	return 0;
}

/* Add a prefix that is longer than its slot: by a finer last level, or else in a new subtree. */
static int add_below(struct flat *flat, struct descent *descent, const struct item *item)
{
	const struct node *last = &descent->nodes[descent->last];
	int result = -E2BIG;

	if (is_narrow(last) &&
	    plan_would_refine(flat->keyed_cost, last->start, node_end(last), item->len))
		result = replan(flat, descent, descent->last, item, 1);
	return result == -E2BIG ? replan(flat, descent, descent->last + 1, item, 1) : result;
}

static int add_prefix(struct flat *flat, struct descent *descent, const struct item *item)
{
	const unsigned int level = outgrown_level(flat, descent, 1);
	if (level != NO_LEVEL)
		return replan(flat, descent, level, item, 1);

	const struct node *last = &descent->nodes[descent->last];
	if (is_keyed(last) && !node_takes(last, item)) {
		const int err = keyed_fork(flat, descent, item);

		return err ? rebuild_if_too_big(flat, err) : add_prefix(flat, descent, item);
	}
	if (item->len > node_end(last))
		return add_below(flat, descent, item);
	flat_paint(flat, last, item, item);
	count_change(flat, descent, NO_LEVEL, 1);
	return 0;
}

/* A narrow node has no census, but one that owns no slot and has no child is empty. */
static void prune_narrow(struct flat *flat, const struct node *node)
{
	const struct node *parent = node - 1;

	if (!is_narrow(node) || node->bits > MAX_PRUNED_BITS ||
	    bitmap_has_any(flat->owned[AREA_NARROW], node->offset, node_slot_count(node)) ||
	    narrow_largest(flat, node) >= flat->codes.first[CODES_KEYED])
		return;
	space_forget(flat, parent, node);
	node_put_code(flat, parent, node_index(parent, node->key), node_code(flat, node, 0));
}

static int remove_prefix(struct flat *flat, struct descent *descent, const struct item *item)
{
	for (unsigned int level; (level = outgrown_level(flat, descent, -1)) != NO_LEVEL;) {
		const struct view *view = flat->view;
		const int result = replan(flat, descent, level, item, -1);

		if (!result && flat->view == view)
			prune_narrow(flat, &descent->nodes[level - 1]);
		if (result >= 0)
			return result;
		/* There is no memory. Leave the strides until the subtree has halved again. */
		struct census *census = node_census(flat, &descent->nodes[level]);
		census->when_planned = census->now - 1;
	}

	const struct node *last = &descent->nodes[descent->last];
	const struct item cover = flat->feed->cover(flat->store, item->key, item->len);
	flat_paint(flat, last, item, &cover);
	count_change(flat, descent, NO_LEVEL, -1);
	prune_narrow(flat, last);
	return 0;
}

static int hold_value(struct flat *flat, uint64_t value)
{
	int err = codes_hold(&flat->codes, flat->heap, value, flat->slots[AREA_KEYED]);

	if (err != -ENOSPC)
		return err;
	err = move_for_value(flat, value);
	return err ? rebuild_if_too_big(flat, err) : hold_value(flat, value);
}

int change_prefix(struct flat *flat, const struct item *item, uint64_t before, bool is_built)
{
	const int delta = item->len ? (before == VALUE_ABSENT) - (item->value == VALUE_ABSENT) : 0;
	struct descent descent;
	int result = hold_value(flat, item->value);
	if (result)
		return result;

	flat->changes++;
	descend(flat, item, &descent);
	if (!is_built)
		count_change(flat, &descent, NO_LEVEL, delta);
	else if (delta > 0)
		result = add_prefix(flat, &descent, item);
	else if (delta < 0)
		result = remove_prefix(flat, &descent, item);
	else
		flat_paint(flat, &descent.nodes[descent.last], item, NULL);
	if (!result && item->len == KEY_BITS)
		hosts_update(flat, item->key, item->value);
	if (result != REBUILT)
		codes_release(&flat->codes, result ? item->value : before);
	return result;
}
