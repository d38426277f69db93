/* SPDX-License-Identifier: MIT */
/* fibctl lookup --explain. */
#include "fibctl/explain.h"

#include <errno.h>
#include <inttypes.h>

#include <libfib/inspect.h>

#include "common/cli.h"
#include "fibctl/render.h"

struct path {
	const struct tables *tables;
	const struct query *query;
	struct fib_vertex previous;
	json_t *steps;
};

static const char *const kind_names[] = {
	[FIB_VERTEX_LPC_NODE] = "node",
	[FIB_VERTEX_LPC_LEAF] = "leaf",
	[FIB_VERTEX_RADIX_NODE] = "node",
	[FIB_VERTEX_INDEX_NODE] = "index node",
};

/* The slot of @node that the bits of the query lead to. */
static uint32_t slot_of(const struct query *query, const struct fib_vertex *node)
{
	const uint8_t *octets = (node->in_sources ? &query->src : &query->dst)->addr.v6.s6_addr;
	uint32_t slot = 0;

	for (unsigned int bit = node->prefix.len; bit < node->prefix.len + node->bits; bit++)
		slot = slot << 1 | (octets[bit / 8] >> (7 - bit % 8) & 1U);
	return slot;
}

/* Step to @vertex. Return: whether that took backtracking. */
static bool step_to(struct path *path, const struct fib_vertex *vertex)
{
	bool backtracked = vertex->parent && vertex->parent != path->previous.id;

	/* An empty slot is no vertex, so only the number shows that one was tried first. */
	if (!backtracked && vertex->depth)
		backtracked = vertex->slot != slot_of(path->query, &path->previous);
	path->previous = *vertex;
	return backtracked;
}

static int print_step(void *ctx, const struct fib_vertex *vertex)
{
	struct path *path = ctx;
	const unsigned int first_bit = vertex->prefix.len;
	const bool childless = vertex->kind == FIB_VERTEX_RADIX_NODE && !vertex->children;
	const unsigned int bits = childless ? 0 : vertex->bits;

	printf("  %s", step_to(path, vertex) ? "back up, " : "");
	if (vertex->depth)
		printf("slot %" PRIu32 ": ", vertex->slot);
	printf("%s%s %s", vertex->in_sources ? "source " : "", kind_names[vertex->kind],
	       render_prefix(&vertex->prefix).text);
	if (bits == 1)
		printf(", branching on bit %u", first_bit);
	else if (bits)
		printf(", branching on bits %u-%u", first_bit, first_bit + bits - 1);
	putchar('\n');
	for (size_t i = 0; i < vertex->route_count; i++) {
		const struct fib_route *route = &vertex->routes[i];
		const struct key_text key = render_key(route);
		const char *label = tables_label(path->tables, route);

		printf("    holds %s%s%s%s%s\n", render_prefix(&route->dst).text,
		       *key.text ? " " : "", key.text, *label ? ": " : "", label);
	}
	return 0;
}

static int append_step(void *ctx, const struct fib_vertex *vertex)
{
	struct path *path = ctx;
	json_t *routes = cli_need(json_array());

	for (size_t i = 0; i < vertex->route_count; i++) {
		const struct fib_route *route = &vertex->routes[i];
		const char *label = tables_label(path->tables, route);

		if (json_array_append_new(routes, render_json_route(json_object(), route, label)))
			return -ENOMEM;
	}

	json_t *step = json_pack(
		"{s:s,s:s,s:I,s:I,s:I,s:b,s:b,s:o}", "kind", kind_names[vertex->kind], "prefix",
		render_prefix(&vertex->prefix).text, "depth", (json_int_t)vertex->depth, "slot",
		(json_int_t)vertex->slot, "bits", (json_int_t)vertex->bits, "in_sources",
		vertex->in_sources, "backtracked", step_to(path, vertex), "routes", routes);
	return json_array_append_new(path->steps, step) ? -ENOMEM : 0;
}

static void trace(struct path *path, fib_vertex_fn *visit)
{
	const struct query *query = path->query;
	const int index = family_index(query->dst.family);
	const struct fib_prefix *src = index == IPV6 && query->src.len ? &query->src : NULL;
	const int error = fib_trace(path->tables->of[index], &query->dst, src, visit, path);

	if (error)
		cli_die("cannot trace the lookup: %s", strerror(-error));
}

void explain_print(const struct tables *tables, const struct query *query)
{
	trace(&(struct path){.tables = tables, .query = query}, print_step);
}

json_t *explain_json(const struct tables *tables, const struct query *query)
{
	struct path path = {.tables = tables, .query = query, .steps = cli_need(json_array())};

	trace(&path, append_step);
	return path.steps;
}
