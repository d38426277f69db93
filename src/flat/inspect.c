/* SPDX-License-Identifier: MIT */
/* The flat index's figures, lookup paths and invariants. */
#include <endian.h>
#include <string.h>

#include "flat/node.h"

static void measure_node(const struct flat *flat, const struct node *node, struct fib_stats *stats)
{
	const uint64_t depth = flat->view->levels - node->levels + 1U;
	struct fib_shape *shape = &stats->index;

	shape->nodes++;
	shape->nodes_of_bits[node->bits]++;
	shape->pointers += node_slot_count(node);
	for (uint32_t i = 0; i < node_slot_count(node); i++) {
		const uint32_t entry = node_get(flat->view, node, i);

		if (!is_leaf(entry)) {
			const struct node child = child_node(flat, node, i, entry);

			measure_node(flat, &child, stats);
		} else if (leaf_code(entry) == CODE_DEFAULT) {
			shape->null_pointers++;
		} else {
			stats->index_escapes += leaf_code(entry) == CODE_ESCAPE;
			shape->leaves++;
			shape->leaves_at_depth[depth]++;
			shape->depth_sum += depth;
			shape->max_depth = MAX(shape->max_depth, depth);
		}
	}
}

void fib__flat_read_stats(const struct flat *flat, struct fib_stats *stats)
{
	if (!flat->view)
		return;

	const struct node root = root_node(flat);
	stats->value_bits = flat->view->width * 8U;
	stats->index_levels = flat->view->levels;
	measure_node(flat, &root, stats);
}

static struct fib_vertex vertex_of(const struct flat *flat, const struct path *path,
				   unsigned int level)
{
	const struct node *node = &path->nodes[level];
	const uint64_t address = htobe64(node->key);
	/* The store's vertices are known by their addresses, which are never this small. */
	struct fib_vertex vertex = {
		.kind = FIB_VERTEX_INDEX_NODE,
		.id = level + 1,
		.parent = level,
		.slot = level ? node_index(node - 1, node->key) : 0,
		.depth = level,
		.bits = node->bits,
		.prefix = {.len = node->start, .family = (uint8_t)flat->family},
	};

	memcpy(&vertex.prefix.addr, &address, sizeof(address));
	for (uint32_t i = 0; i < node_slot_count(node); i++)
		vertex.children += node_get(flat->view, node, i) != leaf_entry(CODE_DEFAULT);
	return vertex;
}

int fib__flat_trace(const struct flat *flat, uint64_t key, fib_vertex_fn *visit, void *ctx,
		    bool *escapes)
{
	struct path path;
	int result = 0;

	*escapes = !flat->view;
	if (!flat->view)
		return 0;
	find_path(flat, key, TOO_LONG, &path);
	for (unsigned int level = 0; !result && level <= path.last; level++) {
		const struct fib_vertex vertex = vertex_of(flat, &path, level);

		result = visit(ctx, &vertex);
	}

	const struct node *last = &path.nodes[path.last];
	*escapes = node_get(flat->view, last, node_index(last, key)) == leaf_entry(CODE_ESCAPE);
	return result;
}

static bool count_item(void *ctx, const struct item *item)
{
	(void)item;
	++*(uint32_t *)ctx;
	return true;
}

static uint32_t count_inside(const struct flat *flat, uint64_t key, unsigned int len)
{
	uint32_t count = 0;

	flat->feed->inside(flat->store, key, len, count_item, &count);
	return count;
}

static const char *verify_leaf(const struct flat *flat, const struct node *node, uint32_t index,
			       uint32_t code)
{
	const uint64_t key = slot_key(node, index);

	if (code == CODE_ESCAPE)
		return NULL;
	if (code >= flat->codes.capacity)
		return "flat: a slot holds a code that was never dealt";
	if (count_inside(flat, key, node_end(node)))
		return "flat: a leaf hides a longer prefix";

	const struct item cover = flat->feed->cover(flat->store, key, node_end(node));
	if (flat->view->nexthops[code] != cover.value || (code == CODE_DEFAULT) != !cover.len)
		return "flat: a leaf differs from the store";
	return NULL;
}

static const char *verify_node(const struct flat *flat, const struct node *node)
{
	const size_t used = is_narrow(node) ? flat->used.narrow : flat->used.wide;
	const char *fault = NULL;

	if (!node->bits || node->bits > FIB_MAX_STRIDE - 1 ||
	    node_end(node) > reader_key_bits(flat) ||
	    node->offset < flat->codes.capacity * CELL_SLOTS ||
	    (size_t)node->offset + node_slot_count(node) > used)
		return "flat: a node lies outside its area or its key";
	if (!is_narrow(node) &&
	    node_census(flat->view, node)->now != count_inside(flat, node->key, node->start))
		return "flat: a node miscounts its prefixes";
	for (uint32_t i = 0; !fault && i < node_slot_count(node); i++) {
		const uint32_t entry = node_get(flat->view, node, i);

		if (is_leaf(entry)) {
			fault = verify_leaf(flat, node, i, leaf_code(entry));
		} else {
			const struct node child = child_node(flat, node, i, entry);

			fault = verify_node(flat, &child);
		}
	}
	return fault;
}

const char *fib__flat_verify(const struct flat *flat)
{
	if (*flat->published != (flat->view ? &flat->view->finder : flat->store))
		return "flat: readers are not given the current view";
	if (!flat->view)
		return NULL;
	if (flat->view->nexthops[CODE_DEFAULT] != flat->feed->cover(flat->store, 0, 0).value)
		return "flat: the default route differs from the store";

	const struct node root = root_node(flat);
	return verify_node(flat, &root);
}
