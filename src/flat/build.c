/* SPDX-License-Identifier: MIT */
/* Building a subtree, or the whole index, aside: gather its prefixes, plan, measure, and fill. */
#include <errno.h>
#include <string.h>

#include "flat/space.h"

enum { ITEMS_ON_STACK = 128 };

/* At this price hardly a prefix of a real table escapes. Shapes that are over budget pay less. */
#define FULL_ESCAPE_PRICE 2048.0F
#define MAX_ESCAPED_KEYS  0x1p57F
#define PRICE_CUT	  4.0F

/* At the first cut, the escapes of scattered prefixes take one address in 2^this. */
enum { SPARSENESS_BITS = 7 };

/* The bytes for each prefix that one level less is worth, and what a small table adds in all. */
#define LEVEL_PRICE	32.0F
#define LEVEL_ALLOWANCE (256.0F * 1024)
#define MAX_LEVEL_PRICE 512.0F

struct gathering {
	struct heap *heap;
	struct item *items;
	size_t count, capacity, expected;
	bool is_short_of_memory;
	struct item on_stack[ITEMS_ON_STACK];
};

static void gathering_free(struct gathering *list)
{
	if (list->items != list->on_stack)
		fib__free(list->heap, HEAP_INDEX, list->items,
			  list->capacity * sizeof(struct item));
}

static bool append(void *ctx, const struct item *item)
{
	struct gathering *list = ctx;

	if (list->count == list->capacity) {
		const size_t capacity = MAX(list->capacity * 4, list->expected);
		struct item *items = fib__alloc(list->heap, HEAP_INDEX, capacity * sizeof(*items));

		list->is_short_of_memory = !items;
		if (!items)
			return false;
		memcpy(items, list->items, list->count * sizeof(*items));
		gathering_free(list);
		list->items = items;
		list->capacity = capacity;
	}
	list->items[list->count++] = *item;
	return true;
}

/* Collect the prefixes inside @place. The caller frees @list whatever the result. */
static int gather(struct gathering *list, const struct flat *flat, const struct node *place,
		  size_t expected)
{
	list->heap = flat->heap;
	list->items = list->on_stack;
	list->count = 0;
	list->capacity = ITEMS_ON_STACK;
	list->expected = expected + expected / 8;
	list->is_short_of_memory = false;
	flat->feed->inside(flat->store, place->key, place->start, append, list);
	return list->is_short_of_memory ? -ENOMEM : 0;
}

struct builder {
	const struct flat *flat;
	const struct plan *plan;
	const struct view *view; /* NULL to measure only */
	struct extent used;
	size_t escapes;
	float escaped_keys; /* how many of the 2^64 lead to an escape */
};

/* Readers cannot see the node yet, so these stores need not be atomic. */
static void fill_slots(const struct view *view, const struct node *node, uint32_t first,
		       uint32_t count, uint32_t code)
{
	const size_t offset = (size_t)node->offset + first;

	if (!is_narrow(node)) {
		for (size_t i = 0; i < count; i++)
			view->wide[offset + i] = leaf_entry(code);
	} else if (view->width == 1) {
		memset((uint8_t *)view->narrow + offset, (int)code, count);
	} else if (view->width == 2) {
		for (size_t i = 0; i < count; i++)
			((uint16_t *)view->narrow)[offset + i] = (uint16_t)code;
	} else {
		for (size_t i = 0; i < count; i++)
			((uint32_t *)view->narrow)[offset + i] = code;
	}
}

static uint32_t build_subtree(struct builder *builder, struct node place, size_t first,
			      size_t count, uint32_t cover);

/* Items come covering prefix first, so a longer one overwrites it, or takes it as its cover. */
static void fill_node(struct builder *builder, const struct node *node, size_t first, size_t count,
		      uint32_t cover)
{
	const struct view *view = builder->view;
	const struct item *items = builder->plan->items;
	const unsigned int end = node_end(node);

	if (view)
		fill_slots(view, node, 0, node_slot_count(node), cover);
	if (view && !is_narrow(node))
		*node_census(view, node) = (struct census){(uint32_t)count, (uint32_t)count};
	for (size_t i = first, next; i < first + count; i = next) {
		const uint32_t index = node_index(node, items[i].key);

		next = i + 1;
		if (items[i].len <= end) {
			if (view)
				fill_slots(view, node, index, UINT32_C(1) << (end - items[i].len),
					   items[i].value);
			continue;
		}
		while (next < first + count && node_index(node, items[next].key) == index)
			next++;

		const uint32_t entry =
			build_subtree(builder, node_under(node, index), i, next - i,
				      view ? leaf_code(node_get(view, node, index)) : 0);
		if (view && is_narrow(node))
			fill_slots(view, node, index, 1, leaf_code(entry));
		else if (view)
			view->wide[node->offset + index] = entry;
	}
}

/* Return: the entry for the slot above @place. */
static uint32_t build_subtree(struct builder *builder, struct node place, size_t first,
			      size_t count, uint32_t cover)
{
	place.bits =
		(uint8_t)fib__plan_bits(builder->plan, first, count, place.start, place.levels);
	if (!place.bits) {
		builder->escapes += count;
		builder->escaped_keys += (float)host_bits(place.start);
		return leaf_entry(CODE_ESCAPE);
	}
	node_place(&place, &builder->used);
	if (builder->view || !is_narrow(&place))
		fill_node(builder, &place, first, count, cover);
	return node_entry(builder->flat, &place);
}

uint32_t fib__flat_cover_code(const struct flat *flat, uint64_t key, unsigned int len)
{
	const struct item cover = flat->feed->cover(flat->store, key, len);

	return cover.len ? fib__codes_find(&flat->codes, cover.value) : CODE_DEFAULT;
}

/* Append the subtree that @plan describes to the view, and set @entry to point to it. */
static int append_subtree(struct flat *flat, struct plan *plan, const struct node *place,
			  uint32_t cover, uint32_t *entry)
{
	struct builder builder = {.flat = flat, .plan = plan};
	int err = fib__plan_open(plan, flat->heap);
	if (err)
		return err;

	fib__plan_solve(plan, flat->prices);
	build_subtree(&builder, *place, 0, plan->count, cover);
	err = fib__space_reserve(flat, builder.used);
	if (!err) {
		builder.view = flat->view;
		builder.used = flat->used;
		*entry = build_subtree(&builder, *place, 0, plan->count, cover);
		flat->used = builder.used;
	}
	fib__plan_close(plan, flat->heap);
	return err;
}

int fib__flat_replan(struct flat *flat, const struct node *parent, uint64_t key)
{
	const uint32_t index = node_index(parent, key);
	const struct node place = node_under(parent, index);
	const uint32_t cover = fib__flat_cover_code(flat, place.key, place.start);
	uint32_t entry = leaf_entry(cover);
	struct gathering list;
	int err = gather(&list, flat, &place, 0);

	for (size_t i = 0; i < list.count; i++)
		list.items[i].value = fib__codes_find(&flat->codes, list.items[i].value);
	if (!err && list.count) {
		struct plan plan = {.items = list.items, .count = list.count, .depth = place.start};

		err = append_subtree(flat, &plan, &place, cover, &entry);
	}
	gathering_free(&list);
	if (err)
		return err;

	struct path path;
	find_path(flat, key, place.start, &path);
	/* Pairs with the readers' loads of slots: one that finds the subtree finds it full. */
	PUBLISH(flat->view->wide[path.nodes[path.last].offset + index], entry);
	return 0;
}

/* The number of levels at which memory and depth together cost least. */
static unsigned int best_levels(const struct plan *plan)
{
	const float count = (float)plan->count;
	const float level_price =
		MIN(count * LEVEL_PRICE + LEVEL_ALLOWANCE, count * MAX_LEVEL_PRICE);
	unsigned int best = 0;
	float least = 0;

	for (unsigned int levels = 2; levels <= MAX_LEVELS; levels++) {
		float cost;

		fib__plan_root_bits(plan, levels, &cost);
		cost += level_price * (float)levels;
		if (!best || cost < least) {
			best = levels;
			least = cost;
		}
	}
	return best;
}

/*
 * The prices after so many @cuts. Once scattered prefixes must escape, what is left to buy is that
 * few other addresses escape with them: slots some bits finer than the prefixes are numerous.
 */
static struct prices prices_after(const struct flat *flat, size_t count, unsigned int cuts)
{
	const unsigned int common_len = flat->family == AF_INET ? 24 : 48;
	const unsigned int unused_bits = flat->family == AF_INET ? 0 : 3; /* outside 2000::/3 */
	const unsigned int count_bits = 64 - (unsigned int)__builtin_clzll(count | 1);
	struct prices prices = {FULL_ESCAPE_PRICE, (uint8_t)common_len,
				(uint8_t)fib__codes_width(&flat->codes)};

	for (unsigned int cut = 0; cut < cuts; cut++) {
		const unsigned int finer =
			SPARSENESS_BITS - MIN(2 * cut, (unsigned int)SPARSENESS_BITS);

		prices.escape /= PRICE_CUT;
		prices.common_len = (uint8_t)MIN(unused_bits + count_bits + finer, common_len);
	}
	return prices;
}

/* Settle the prices and the @root: more levels, and then more escapes, until within budget. */
static struct extent fit_budget(struct flat *next, struct plan *plan, struct node *root)
{
	/* A table's shape seldom changes much, so begin just above the last prices. */
	for (next->price_cuts -= next->price_cuts > 0;; next->price_cuts++) {
		next->prices = prices_after(next, plan->count, next->price_cuts);
		fib__plan_solve(plan, next->prices);

		const unsigned int best = best_levels(plan);
		for (unsigned int levels = best; levels <= MIN(best + 2, (unsigned int)MAX_LEVELS);
		     levels++) {
			struct builder builder = {.flat = next, .plan = plan};
			float cost;

			*root = (struct node){
				.bits = (uint8_t)fib__plan_root_bits(plan, levels, &cost),
				.levels = (uint8_t)levels};
			node_place(root, &builder.used);
			fill_node(&builder, root, 0, plan->count, CODE_DEFAULT);
			/* Nodes down to the common length may be too dear where shorter ones are
			 * not. */
			if (!next->price_cuts && builder.escaped_keys > MAX_ESCAPED_KEYS)
				break;
			if (fib__space_affords(&next->codes, builder.used, plan->count, 1))
				return builder.used;
		}
	}
}

static int build_view(struct flat *next, const struct gathering *list)
{
	struct plan plan = {.items = list->items, .count = list->count};
	struct node root;
	int err = fib__plan_open(&plan, next->heap);
	if (err)
		return err;

	const struct extent nodes = fit_budget(next, &plan, &root);
	err = fib__space_open(next, nodes, &root);
	if (!err) {
		struct builder builder = {next, &plan, next->view, next->used, 0, 0};

		fill_node(&builder, &root, 0, plan.count, CODE_DEFAULT);
		next->view->nexthops[CODE_DEFAULT] = next->feed->cover(next->store, 0, 0).value;
		next->used = builder.used;
		next->planned_escapes = builder.escapes;
		next->new_escapes = 0;
	}
	fib__plan_close(&plan, next->heap);
	return err;
}

int fib__flat_recode(struct flat *flat, size_t expected, uint32_t min_codes)
{
	struct flat next = *flat;
	struct gathering list;
	int err = gather(&list, flat, &(struct node){0}, expected);

	if (!err)
		err = fib__codes_deal(&next.codes, flat->heap, list.items, list.count, min_codes);
	if (!err) {
		err = build_view(&next, &list);
		if (err)
			fib__codes_free(&next.codes, flat->heap);
		else
			fib__space_publish(flat, &next);
	}
	gathering_free(&list);
	return err;
}

int fib__flat_rebuild(struct flat *flat, size_t expected)
{
	flat->price_cuts = 0;
	return fib__flat_recode(flat, expected, 0);
}
