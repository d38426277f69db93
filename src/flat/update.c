/* SPDX-License-Identifier: MIT */
/*
 * Following one change. Most are painted in place. A subtree is planned again when it is too coarse
 * for a new prefix, or when its prefixes have doubled or halved, which costs a constant amount for
 * each change and keeps a grown table close to one that was loaded whole.
 */
#include <errno.h>

#include "flat/node.h"

enum {
	/* So that a flapping prefix does not double and halve a small subtree. */
	CENSUS_SLACK = 8,
	/* A prefix whose own nodes would cost more makes the subtree around it give way instead, */
	CHEAP_CHAIN = 512,
	/* unless that subtree holds more prefixes than this. */
	SMALL_SUBTREE = 128,
	/* Each new prefix earns the right to plan so many again, which bounds the average cost. */
	CREDIT_PER_PREFIX = 2,
	MAX_CREDIT = 64 * SMALL_SUBTREE,
};

/* Levels of a path count from 0, the root. This one stands for none. */
#define NO_LEVEL MAX_LEVELS

static size_t prefix_count(const struct flat *flat)
{
	const struct node root = root_node(flat);

	return node_census(flat->view, &root)->now;
}

static void set_default(struct view *view, uint32_t nexthop)
{
	/* A reader that gets the new next hop then finds that the epoch has moved. */
	PUBLISH(view->default_epoch, view->default_epoch + 1);
	PUBLISH(view->nexthops[CODE_DEFAULT], nexthop);
}

/* A dictionary that filled up grows, or ever new next hops would rebuild a large index often. */
static int recode(struct flat *flat)
{
	const size_t prefixes = prefix_count(flat);
	const size_t doubled = MIN((size_t)flat->codes.capacity * 2, prefixes / 4);

	return fib__flat_recode(flat, prefixes, flat->codes.dictionary ? (uint32_t)doubled : 0);
}

/* Count the change in the wide nodes above @level. */
static void count_change(const struct flat *flat, const struct path *path, unsigned int level,
			 enum flat_change change)
{
	for (unsigned int i = 0; i < level && i <= path->last && !is_narrow(&path->nodes[i]); i++)
		node_census(flat->view, &path->nodes[i])->now += (uint32_t)change;
}

/* The highest subtree that the change doubles, halves or empties. */
static unsigned int outgrown_level(const struct flat *flat, const struct path *path,
				   enum flat_change change)
{
	for (unsigned int i = 0; i <= path->last && !is_narrow(&path->nodes[i]); i++) {
		const struct census *census = node_census(flat->view, &path->nodes[i]);
		const uint32_t now = census->now + (uint32_t)change;

		if (change == FLAT_NEW
			    ? now > 2 * census->when_planned + CENSUS_SLACK
			    : 2 * now + CENSUS_SLACK < census->when_planned || (!now && i))
			return i;
	}
	return NO_LEVEL;
}

/* Plan the subtree at @level again, as it is after the change. It need not exist yet. */
static int replan(struct flat *flat, struct path *path, unsigned int level, const struct item *item,
		  enum flat_change change)
{
	const int err = level ? fib__flat_replan(flat, &path->nodes[level - 1], item->key) : -EFBIG;

	if (err == -EFBIG)
		return fib__flat_recode(flat, prefix_count(flat), 0);
	if (!err) {
		find_path(flat, item->key, item->len, path);
		count_change(flat, path, level, change);
	}
	return err;
}

/* The subtree to plan again for a prefix that is longer than its slot, if any is worth it. */
static unsigned int level_to_refine(struct flat *flat, const struct path *path,
				    const struct item *item)
{
	const struct node *last = &path->nodes[path->last];
	const unsigned int common_len = flat->prices.common_len;
	const unsigned int target =
		node_end(last) < common_len ? MIN(item->len, common_len) : item->len;
	const unsigned int nearest = path->last + !is_narrow(last);

	if (target == TOO_LONG)
		return NO_LEVEL;
	for (unsigned int level = nearest; level; level--) {
		const struct node *parent = &path->nodes[level - 1];
		const float cost =
			fib__plan_chain_cost(target - node_end(parent), parent->levels - 1U);
		const uint32_t around = node_census(flat->view, parent)->now;

		if (cost <= CHEAP_CHAIN || target > common_len ||
		    flat->prices.escape <= CHEAP_CHAIN ||
		    around > MIN(flat->credit, (uint32_t)SMALL_SUBTREE))
			return cost <= 2 * flat->prices.escape ? level : NO_LEVEL;
		flat->credit -= around;
	}
	return 0;
}

/* No subtree counts the prefixes in escapes, so they are reconsidered when they double in all. */
static bool has_escapes_outgrown(const struct flat *flat)
{
	return flat->new_escapes >
	       (ptrdiff_t)(flat->planned_escapes + prefix_count(flat) / 32 + CENSUS_SLACK);
}

static int add_prefix(struct flat *flat, struct path *path, const struct item *item, uint32_t code)
{
	const struct node *last = &path->nodes[path->last];
	const uint32_t index = node_index(last, item->key);
	const bool fits = item->len <= node_end(last);
	unsigned int level = outgrown_level(flat, path, FLAT_NEW);

	flat->credit = MIN(flat->credit + CREDIT_PER_PREFIX, (uint32_t)MAX_CREDIT);
	if (!fits && level == NO_LEVEL &&
	    node_get(flat->view, last, index) != leaf_entry(CODE_ESCAPE))
		level = level_to_refine(flat, path, item);
	if (!fits && has_escapes_outgrown(flat))
		level = 0;
	if (level != NO_LEVEL)
		return replan(flat, path, level, item, FLAT_NEW);

	if (fits) {
		fib__flat_paint(flat, last, item, code);
	} else {
		node_put_code(flat->view, last, index, CODE_ESCAPE);
		flat->new_escapes++;
	}
	count_change(flat, path, NO_LEVEL, FLAT_NEW);
	return 0;
}

/* Make a slot a plain leaf if the store has no prefix inside it. */
static void prune_slot(const struct flat *flat, const struct node *node, uint64_t key)
{
	const uint32_t index = node_index(node, key);

	if (flat->feed->is_vacant(flat->store, slot_key(node, index), node_end(node)))
		node_put_code(flat->view, node, index,
			      fib__flat_cover_code(flat, key, node_end(node)));
}

static void remove_prefix(struct flat *flat, struct path *path, const struct item *item)
{
	const unsigned int level = outgrown_level(flat, path, FLAT_GONE);

	if (level != NO_LEVEL) {
		if (!replan(flat, path, level, item, FLAT_GONE))
			return;
		/* There is no memory. Leave the strides until the subtree has halved again. */
		struct census *census = node_census(flat->view, &path->nodes[level]);
		census->when_planned = census->now;
	}

	const struct node *last = &path->nodes[path->last];
	if (item->len <= node_end(last)) {
		fib__flat_paint(flat, last, item, fib__flat_cover_code(flat, item->key, item->len));
	} else {
		prune_slot(flat, last, item->key);
		flat->new_escapes--;
	}
	count_change(flat, path, NO_LEVEL, FLAT_GONE);
	/* A narrow node has no census. Unequal ends usually show that it is still in use. */
	if (is_narrow(last) &&
	    node_get(flat->view, last, 0) == node_get(flat->view, last, node_slot_count(last) - 1))
		prune_slot(flat, last - 1, item->key);
}

int fib__flat_update(struct flat *flat, const struct item *item, enum flat_change change)
{
	struct path path;

	if (!flat->view)
		return change == FLAT_GONE ? 0 : fib__flat_rebuild(flat, 0);
	if (!item->len) {
		set_default(flat->view, change == FLAT_GONE ? FIB_MISS : item->value);
		return 0;
	}
	find_path(flat, item->key, item->len, &path);
	if (change == FLAT_GONE) {
		remove_prefix(flat, &path, item);
		return 0;
	}

	const uint32_t code =
		fib__codes_admit(&flat->codes, flat->heap, item->value, flat->view->nexthops);
	if (code == NO_CODE)
		return recode(flat);
	if (change == FLAT_NEW)
		return add_prefix(flat, &path, item, code);
	if (item->len <= node_end(&path.nodes[path.last]))
		fib__flat_paint(flat, &path.nodes[path.last], item, code);
	return 0;
}
