/* SPDX-License-Identifier: MIT */
/*
 * Slots do not say which prefix they answer for. In the node where a prefix ends, the store lists
 * the longer ones that end there too, and the gaps between them are painted. Below that node, the
 * slots to paint are those that are not owned, so the store is not read however much lies there.
 */
#include "flat/paint.h"

#include "flat/codes.h"

struct painter {
	const struct flat *flat;
	const struct node *node;
	uint32_t code;
	const struct item *answer;
	uint32_t next; /* the first slot that is neither painted nor a longer prefix's */
};

static void paint_inherited(const struct flat *flat, const struct node *node, uint32_t code);

ALWAYS_INLINE void paint_slot(const struct flat *flat, const struct node *node, uint32_t index,
			      uint32_t code)
{
	struct node child;

	if (node_child(flat, node, index, &child))
		paint_inherited(flat, &child, code);
	else
		node_put_code(flat, node, index, code);
}

/* Paint the slots that take their answer from above @node. */
static void paint_inherited(const struct flat *flat, const struct node *node, uint32_t code)
{
	const struct node here = *node; /* a copy, which stores to slots cannot alias */
	const uint64_t *owned = flat->owned[node_area(&here)];
	const uint32_t count = node_slot_count(&here);

	for (uint32_t first = 0, n; first < count; first += n) {
		n = (uint32_t)bitmap_piece(here.offset + first, count - first);
		for (uint64_t left = ~bitmap_read(owned, here.offset + first, n) & first_bits(n);
		     left;)
			paint_slot(flat, &here, first + take_bit(&left), code);
	}
	if (is_keyed(&here))
		node_put_code(flat, &here, count, code);
}

static void paint_up_to(struct painter *painter, uint32_t end)
{
	const struct node *node = painter->node;

	if (end <= painter->next)
		return;
	if (painter->answer)
		bitmap_fill(painter->flat->owned[node_area(node)],
			    (size_t)node->offset + painter->next, end - painter->next,
			    painter->answer->len > node->above);
	for (; painter->next < end; painter->next++)
		paint_slot(painter->flat, node, painter->next, painter->code);
}

static bool skip_longer(void *ctx, const struct item *longer)
{
	struct painter *painter = ctx;
	const uint32_t first = node_index(painter->node, longer->key);

	paint_up_to(painter, first);
	painter->next = MAX(painter->next,
			    first + (UINT32_C(1) << (node_end(painter->node) - longer->len)));
	return true;
}

void flat_paint(const struct flat *flat, const struct node *node, const struct item *item,
		const struct item *answer)
{
	const uint32_t code = codes_find(&flat->codes, (answer ? answer : item)->value);

	if (!item->len) {
		paint_inherited(flat, node, code);
		return;
	}

	const uint32_t first = node_index(node, item->key);
	const uint32_t count = UINT32_C(1) << (node_end(node) - item->len);
	struct painter painter = {flat, node, code, answer, first};
	if (count > 1 &&
	    bitmap_has_any(flat->owned[node_area(node)], (size_t)node->offset + first, count))
		flat->feed->inside(flat->store, item->key, item->len, node_end(node), skip_longer,
				   &painter);
	paint_up_to(&painter, first + count);
}
