/* SPDX-License-Identifier: MIT */
/*
 * Draves, King, Venkatachary and Zill, "Constructing optimal IP routing tables" (1999).
 *
 * A prefix is halved until each part lies within one run. On the way up, each node gets the labels
 * that would serve it best: those that its halves share or, if they share none, those of both. On
 * the way down, a node needs a route only if the label that it inherits is not among them.
 *
 * No route may cover an address that has none. So each largest prefix that is routed throughout is
 * a problem of its own, and only one such tree is in memory at a time.
 */
#include "fibctl/ortc.h"

#include <stdlib.h>

#include "common/cli.h"

/* Nodes are stored in preorder, so a node's lower half follows it. */
struct node {
	size_t labels; /* where its ascending set starts in tree.labels */
	uint32_t label_count;
	uint32_t upper; /* its upper half, or 0 in a leaf */
};

struct tree {
	const struct run *run; /* holds the address that the build has reached, or lies before it */
	struct node *nodes;
	uint32_t *labels;
	size_t node_count, node_capacity, label_count, label_capacity;
	int family;
	ortc_route_fn *emit;
	void *ctx;
};

static void *with_room(void *array, size_t *capacity, size_t needed, size_t item_size)
{
	if (needed <= *capacity)
		return array;
	*capacity = 2 * needed;
	return cli_need(reallocarray(array, *capacity, item_size));
}

/* Return: where up to @count more labels can be written. */
static uint32_t *reserve_labels(struct tree *tree, size_t count)
{
	tree->labels = with_room(tree->labels, &tree->label_capacity, tree->label_count + count,
				 sizeof(*tree->labels));
	return tree->labels + tree->label_count;
}

/* Write the intersection of two sets, or if @unite their union. Return: its size. */
static uint32_t merge(struct tree *tree, const struct node *lower, const struct node *upper,
		      bool unite)
{
	uint32_t *out = reserve_labels(tree, (size_t)lower->label_count + upper->label_count);
	const uint32_t *a = tree->labels + lower->labels, *a_end = a + lower->label_count;
	const uint32_t *b = tree->labels + upper->labels, *b_end = b + upper->label_count;
	uint32_t count = 0;

	while (a < a_end || b < b_end) {
		const uint32_t x = a < a_end ? *a : NO_ROUTE, y = b < b_end ? *b : NO_ROUTE;

		out[count] = x < y ? x : y;
		count += unite || x == y;
		a += x <= y;
		b += y <= x;
	}
	return count;
}

static struct point upper_half(struct point first, unsigned int len)
{
	return point_after(point_last(first, len + 1));
}

/* Return: the index of the prefix's node. */
static uint32_t build(struct tree *tree, struct point first, unsigned int len)
{
	const uint32_t index = (uint32_t)tree->node_count;
	struct node node = {.label_count = 1};

	if (index == UINT32_MAX)
		cli_die("the table is too large to aggregate");
	tree->nodes =
		with_room(tree->nodes, &tree->node_capacity, ++tree->node_count, sizeof(node));
	while (point_below(tree->run->last, first))
		tree->run++;
	if (point_below(tree->run->last, point_last(first, len))) {
		const uint32_t lower = build(tree, first, len + 1);

		node.upper = build(tree, upper_half(first, len), len + 1);
		node.label_count =
			merge(tree, &tree->nodes[lower], &tree->nodes[node.upper], false);
		if (!node.label_count)
			node.label_count =
				merge(tree, &tree->nodes[lower], &tree->nodes[node.upper], true);
	} else {
		*reserve_labels(tree, 1) = tree->run->label;
	}
	node.labels = tree->label_count;
	tree->label_count += node.label_count;
	tree->nodes[index] = node;
	return index;
}

static void choose(const struct tree *tree, uint32_t index, struct point first, unsigned int len,
		   uint32_t label)
{
	const struct node *node = &tree->nodes[index];
	const uint32_t *best = tree->labels + node->labels;
	uint32_t i = 0;

	while (i < node->label_count && best[i] != label)
		i++;
	if (i == node->label_count) {
		const struct fib_prefix prefix = point_prefix(first, len, tree->family);

		label = best[0];
		tree->emit(tree->ctx, &prefix, label);
	}
	if (node->upper) {
		choose(tree, index + 1, first, len + 1, label);
		choose(tree, node->upper, upper_half(first, len), len + 1, label);
	}
}

static void solve(struct tree *tree, struct range routed)
{
	for (bool more = true; more;) {
		const struct point first = routed.first;
		unsigned int len;

		more = range_take(&routed, &len);
		tree->node_count = tree->label_count = 0;
		choose(tree, build(tree, first, len), first, len, NO_ROUTE);
	}
}

void ortc(const struct runs *runs, int family, ortc_route_fn *emit, void *ctx)
{
	struct tree tree = {.run = runs->of, .family = family, .emit = emit, .ctx = ctx};
	struct point first = {0};

	for (size_t i = 0; i < runs->count; i++) {
		const struct run *run = &runs->of[i];

		if (run->label == NO_ROUTE)
			first = point_after(run->last);
		else if (i + 1 == runs->count || run[1].label == NO_ROUTE)
			solve(&tree, (struct range){first, run->last});
	}
	free(tree.nodes);
	free(tree.labels);
}
