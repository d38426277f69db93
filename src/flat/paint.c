/* SPDX-License-Identifier: MIT */
/*
 * Rewriting in place the slots that a prefix owns, one atomic store each. Slots do not say whose
 * they are, so the store lists the longer prefixes inside, and the gaps between them are painted.
 */
#include "flat/node.h"

struct painter {
	const struct flat *flat;
	const struct node *node;
	uint32_t code;
	uint64_t next; /* the first key that is neither painted nor a longer prefix's */
	bool is_done;  /* a longer prefix ends at the last key there is */
};

static void paint_range(const struct painter *painter, const struct node *node, uint64_t first,
			uint64_t last)
{
	const struct view *view = painter->flat->view;
	const uint64_t slot_span = host_bits(node_end(node));
	const uint32_t last_index = node_index(node, last);

	for (uint32_t i = node_index(node, first); i <= last_index; i++) {
		const uint64_t key = slot_key(node, i);
		const uint32_t entry = is_narrow(node) ? LEAF_SHIFT : view->wide[node->offset + i];

		if (!is_leaf(entry)) {
			const struct node child = child_node(painter->flat, node, i, entry);

			paint_range(painter, &child, MAX(first, key), MIN(last, key | slot_span));
		} else if (key >= first && (key | slot_span) <= last) {
			/* A leaf that the gap covers only in part is an escape, and stays one. */
			node_put_code(view, node, i, painter->code);
		}
	}
}

static bool paint_up_to(void *ctx, const struct item *longer)
{
	struct painter *painter = ctx;
	const uint64_t last = longer->key | host_bits(longer->len);

	if (longer->key > painter->next)
		paint_range(painter, painter->node, painter->next, longer->key - 1);
	painter->is_done = last == UINT64_MAX;
	painter->next = MAX(painter->next, last + 1);
	return !painter->is_done;
}

void fib__flat_paint(const struct flat *flat, const struct node *node, const struct item *item,
		     uint32_t code)
{
	struct painter painter = {.flat = flat, .node = node, .code = code, .next = item->key};
	const uint64_t last = item->key | host_bits(item->len);

	/* The usual case: a single slot, which would be a child or an escape if it held more. */
	if (item->len == node_end(node)) {
		const uint32_t index = node_index(node, item->key);
		const uint32_t entry = node_get(flat->view, node, index);

		if (is_leaf(entry) && leaf_code(entry) != CODE_ESCAPE) {
			node_put_code(flat->view, node, index, code);
			return;
		}
	}
	flat->feed->inside(flat->store, item->key, item->len, paint_up_to, &painter);
	if (!painter.is_done && painter.next <= last)
		paint_range(&painter, node, painter.next, last);
}
