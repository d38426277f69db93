/* SPDX-License-Identifier: MIT */
/* The flat index's figures, lookup paths and invariants. */
#include "flat/codes.h"
#include "flat/hosts.h"
#include "flat/index.h"

/* The slots of @node that hold a child or a route. */
static uint32_t count_occupied(const struct flat *flat, const struct node *node)
{
	uint32_t occupied = 0;
	struct node child;

	for (uint32_t i = 0; i < node_slot_count(node); i++)
		occupied += node_child(flat, node, i, &child) || node_code(flat, node, i);
	return occupied;
}

static void measure_node(const struct flat *flat, const struct node *node, uint64_t depth,
			 struct fib_stats *stats)
{
	struct fib_shape *shape = &stats->index;

	shape->nodes++;
	shape->nodes_of_bits[node->bits]++;
	shape->pointers += node_slot_count(node);
	for (uint32_t i = 0; i < node_slot_count(node); i++) {
		struct node child;

		if (node_child(flat, node, i, &child)) {
			measure_node(flat, &child, MIN(depth + 1, (uint64_t)FIB_MAX_DEPTH), stats);
		} else if (!node_code(flat, node, i)) {
			shape->null_pointers++;
		} else {
			stats->index_escapes +=
				node_code(flat, node, i) >= flat->codes.first[CODES_SOURCED];
			shape->leaves++;
			shape->leaves_at_depth[depth]++;
			shape->depth_sum += depth;
			shape->max_depth = MAX(shape->max_depth, depth);
		}
	}
}

void flat_read_stats(const struct flat *flat, struct fib_stats *stats)
{
	if (!flat->view)
		return;

	const struct node root = root_node(flat);
	stats->value_bits = flat->codes.width * 8U;
	stats->index_levels = root.levels;
	measure_node(flat, &root, 1, stats);
}

static struct fib_vertex vertex_of(const struct flat *flat, const struct descent *descent,
				   unsigned int level)
{
	const struct node *node = &descent->nodes[level];

	/* The store's vertices are known by their addresses, which are never this small. */
	return (struct fib_vertex){
		.kind = FIB_VERTEX_INDEX_NODE,
		.id = level + 1,
		.parent = level,
		.slot = level ? node_index(node - 1, node->key) : 0,
		.depth = level,
		.bits = node->bits,
		.children = count_occupied(flat, node),
		.prefix = key_to_prefix(node->key, node->start),
	};
}

int flat_trace(const struct flat *flat, struct key key, bool has_source, fib_vertex_fn *visit,
	       void *ctx, bool *asks_store)
{
	const struct fib_prefix address = key_to_prefix(key, KEY_BITS);
	const struct fib_index_key wanted = fib_index_key_of(&address.addr, KEY_BITS == 128);
	const struct fib_index *index = &(*flat->published)->index;
	struct descent descent;
	uint32_t nexthop;
	int result = 0;

	*asks_store = !fib_index_finish(index, fib_index_walk(index, wanted), wanted, has_source,
					&nexthop);
	if (!flat->view)
		return 0;
	descend(flat, &(struct item){key, KEY_BITS, 0}, &descent);
	for (unsigned int level = 0; !result && level <= descent.last; level++) {
		const struct fib_vertex vertex = vertex_of(flat, &descent, level);

		result = visit(ctx, &vertex);
	}
	return result;
}

static bool count_item(void *ctx, const struct item *item)
{
	(void)item;
	++*(uint32_t *)ctx;
	return true;
}

static uint32_t count_inside(const struct flat *flat, struct key key, unsigned int len)
{
	uint32_t count = 0;

	flat->feed->inside(flat->store, key_first(key, len), len, KEY_BITS, count_item, &count);
	return count;
}

static const char *verify_code(const struct flat *flat, uint32_t code, uint64_t value)
{
	if (code != codes_find(&flat->codes, value))
		return "flat: a leaf differs from the store";
	if (value != VALUE_UNKNOWN && flat->view->index.values[code] != (uint32_t)value)
		return "flat: a code stands for the wrong next hop";
	return NULL;
}

static const char *verify_keyed(const struct flat *flat, const struct node *node)
{
	const uint32_t all = count_inside(flat, node->key, node->above);
	const struct item own = flat->feed->cover(flat->store, node->key, node->start);

	if (node->start < node->above || !key_equals(node->key, key_first(node->key, node->start)))
		return "flat: a keyed node has a wrong prefix";
	if (is_lone(node) ? all != 1 || own.len != node->start
			  : all != count_inside(flat, node->key, node->start))
		return "flat: a keyed node leaves a prefix out";
	return verify_code(flat, node_code(flat, node, node_slot_count(node)),
			   flat->feed->cover(flat->store, node->key, node->above).value);
}

static const char *verify_node(const struct flat *flat, const struct node *node,
			       struct extent *found);

static const char *verify_slot(const struct flat *flat, const struct node *node, uint32_t index,
			       struct extent *found)
{
	const struct key key = slot_key(node, index);
	const struct item cover = flat->feed->cover(flat->store, key, node_end(node));
	struct node child;

	if (bitmap_read(flat->owned[node_area(node)], (size_t)node->offset + index, 1) !=
	    (cover.len > node->above))
		return "flat: a slot is wrongly marked as owned, or as not";
	if (!node_child(flat, node, index, &child))
		return count_inside(flat, key, node_end(node))
			       ? "flat: a leaf hides a longer prefix"
			       : verify_code(flat, node_code(flat, node, index), cover.value);
	if (key_shared(child.key, key) < node_end(node))
		return "flat: a node is under the wrong slot";
	found->keyed_codes += needs_keyed_code(node, &child);
	found->hosts += is_host(&child);
	return verify_node(flat, &child, found);
}

static const char *verify_node(const struct flat *flat, const struct node *node,
			       struct extent *found)
{
	if (node->bits >= FIB_MAX_STRIDE || (is_lone(node) && !is_keyed(node)) ||
	    node_end(node) > (is_keyed(node) ? KEY_BITS : LEVEL_BITS) ||
	    node->offset < flat->codes.first[CODE_RANGES] ||
	    (size_t)node->offset + node_slot_count(node) > flat->used.slots[node_area(node)])
		return "flat: a node lies outside its area or its key";
	if (has_census(node) &&
	    node_census(flat, node)->now != count_inside(flat, node->key, node->above))
		return "flat: a node miscounts its prefixes";

	const char *fault = is_keyed(node) ? verify_keyed(flat, node) : NULL;
	found->slots[node_area(node)] += node_size(node);
	for (uint32_t i = 0; !fault && i < node_slot_count(node); i++)
		fault = verify_slot(flat, node, i, found);
	return fault;
}

const char *flat_verify(const struct flat *flat)
{
	if (*flat->published != (flat->view ? flat->view : flat->absent))
		return "flat: readers are not given the current view";
	if (!flat->view)
		return NULL;

	const struct node root = root_node(flat);
	struct extent found = {0};
	const char *fault = verify_node(flat, &root, &found);
	if (!fault && memcmp(&found, &flat->live, sizeof(found)) != 0)
		return "flat: it miscounts its live nodes";
	return fault ? fault : hosts_verify(flat);
}
