/* SPDX-License-Identifier: MIT */
/* Random routes. */
#include "table/draw.h"

struct style draw_style(struct rig *rig)
{
	struct style style = {.layout = (enum layout)rng_below(&rig->rng, LAYOUTS)};
	style.values = (enum values)rng_below(&rig->rng, VALUE_KINDS);
	style.sources = rng_one_in(&rig->rng, 3);
	return style;
}

static uint32_t large_value(uint32_t n)
{
	return (n + 1) * 2654435761U | 1U << 30;
}

uint32_t draw_nexthop(struct rig *rig, enum values values)
{
	struct rng *rng = &rig->rng;
	switch (values) {
	case VALUES_TINY:
		return rng_below(rng, 3);
	case VALUES_BYTE:
		return rng_below(rng, 200);
	case VALUES_SHORT:
		return rng_below(rng, 30000);
	case VALUES_FEW_LARGE:
		return large_value(rng_below(rng, 10));
	case VALUES_MANY_LARGE:
		return large_value(rng_below(rng, 1000));
	case VALUES_ANY:
		return rng_below(rng, FIB_MISS);
	default: {
		uint32_t power = (uint32_t)(1ULL << rng_between(rng, 1, 32));
		uint32_t value = power + rng_below(rng, 4) - 2;
		return value == FIB_MISS ? 0 : value;
	}
	}
}

/* A parent, child, sibling or cousin of @p, or @p itself. */
static struct fib_prefix mutate(struct rng *rng, struct fib_prefix p)
{
	uint32_t width = family_width(p.family);
	uint32_t reach = rng_one_in(rng, 4) ? width : 4;
	uint32_t low = p.len > reach ? p.len - reach : 0;
	uint32_t high = p.len + reach < width ? p.len + reach : width;
	if (p.len && rng_one_in(rng, 3))
		prefix_flip_bit(&p, rng_between(rng, low, p.len - 1U));
	uint32_t len = rng_one_in(rng, 4) ? p.len : rng_between(rng, low, high);
	/* Extending with zeros gives prefixes that share a key, and so a leaf. */
	return rng_one_in(rng, 4) ? prefix_cut(&p, len) : prefix_random_in(rng, &p, len);
}

/* Block @n is the same on every call. The first two are the ends of the address space. */
static struct fib_prefix block(const struct rig *rig, uint32_t n, unsigned int len)
{
	struct fib_prefix edges[PREFIX_EDGES];
	prefix_edges(&rig->everything, edges);
	if (n < 2)
		return prefix_cut(&edges[1 + n], len);
	return prefix_random_in(&(struct rng){n}, &rig->everything, len);
}

static struct fib_prefix draw_from_view(struct rig *rig)
{
	struct rng *rng = &rig->rng;
	uint32_t longest = rig->width == 32 ? 24 : 48;
	uint32_t n = rng_below(rng, 1U << rng_below(rng, 9));
	struct fib_prefix cluster = block(rig, n, longest - 8 - 4 * (n % 3));
	uint32_t shorter = rng_one_in(rng, 2) ? 0 : rng_below(rng, rng_one_in(rng, 30) ? 20 : 6);
	return prefix_random_in(rng, &cluster, longest - shorter);
}

struct fib_prefix draw_prefix(struct rig *rig, enum layout layout)
{
	struct rng *rng = &rig->rng;
	if (layout == LAYOUT_MIXED)
		layout = (enum layout)rng_below(rng, LAYOUT_MIXED);
	if (layout == LAYOUT_VIEW)
		return draw_from_view(rig);
	if (layout == LAYOUT_DENSE) {
		/* For IPv6, the last block straddles the middle of the address. */
		uint32_t n = rng_below(rng, 4);
		uint32_t end = n == 3 && rig->width == 128 ? 68 : rig->width;
		struct fib_prefix outer = block(rig, n, end - rng_between(rng, 6, 15));
		return prefix_random_in(rng, &outer, end - (rng_one_in(rng, 4) ? 2 : 0));
	}
	if (layout == LAYOUT_SCATTERED) {
		uint32_t subnet = rig->width == 32 ? 28 : 64;
		return prefix_random_in(rng, &rig->everything,
					rng_one_in(rng, 2) ? rig->width : subnet);
	}
	if (layout == LAYOUT_HOSTS) {
		struct fib_prefix subnet =
			block(rig, rng_below(rng, 6), rig->width == 32 ? 12 : 64);
		return rng_one_in(rng, 16) ? subnet : prefix_random_in(rng, &subnet, rig->width);
	}
	if (rig->model.count && !rng_one_in(rng, 20))
		return mutate(rng, rig_any_route(rig).dst);
	struct fib_prefix outer = block(rig, rng_below(rng, 4), rng_below(rng, rig->width));
	return prefix_random_in(rng, &outer, rng_between(rng, 0, rig->width));
}

static void add_source(struct rig *rig, struct fib_route *r)
{
	struct fib_route other = rig->model.count ? rig_any_route(rig) : *r;
	if (rng_one_in(&rig->rng, 2))
		r->dst = other.dst;
	r->src = other.src.len
			 ? mutate(&rig->rng, other.src)
			 : block(rig, rng_below(&rig->rng, 4), rng_between(&rig->rng, 1, 128));
}

struct fib_route draw_route(struct rig *rig, struct style style)
{
	static const uint32_t metrics[] = {1, 2, 1024, 1U << 31, UINT32_MAX};
	struct fib_route r = {.dst = draw_prefix(rig, style.layout)};
	r.nexthop = draw_nexthop(rig, style.values);
	if (rng_one_in(&rig->rng, style.layout == LAYOUT_NESTED ? 3 : 16))
		r.metric = metrics[rng_below(&rig->rng, ARRAY_SIZE(metrics))];
	if (style.sources && rig->width == 128 && rng_one_in(&rig->rng, 2))
		add_source(rig, &r);
	return r;
}

struct fib_route *draw_new_routes(struct rig *rig, struct style style, size_t n)
{
	struct fib_route *routes = calloc(n + 1, sizeof(*routes));
	assert_non_null(routes);
	/* The model holds them for a moment, so that they can nest in each other. */
	struct model saved = rig->model;
	rig->model.max_routes = SIZE_MAX;
	for (size_t i = 0; i < n;) {
		routes[i] = draw_route(rig, style);
		i += model_apply(&rig->model, FIB_OP_ADD, &routes[i]) == 0;
	}
	for (size_t i = n; i-- > 0;)
		model_apply(&rig->model, FIB_OP_REMOVE, &routes[i]);
	rig->model.max_routes = saved.max_routes;
	rig->model.dropped_digest = saved.dropped_digest;
	return routes;
}

struct fib_change draw_change(struct rig *rig, struct style style, size_t size)
{
	struct rng *rng = &rig->rng;
	struct fib_change change = {.route = draw_route(rig, style)};
	bool grows = (rig->model.count < size) != rng_one_in(rng, 6);
	if (rng_one_in(rng, 6))
		change.op = FIB_OP_REPLACE;
	else
		change.op = grows ? FIB_OP_ADD : FIB_OP_REMOVE;
	if (rig->model.count && (change.op == FIB_OP_ADD) == rng_one_in(rng, 12)) {
		uint32_t nexthop = change.route.nexthop;
		change.route = rig_any_route(rig);
		change.route.nexthop = nexthop;
	}
	return change;
}

void rig_load(struct rig *rig, struct style style, size_t n)
{
	struct fib_route *routes = draw_new_routes(rig, style, n);
	assert_int_equal(rig_add_bulk(rig, routes, n), 0);
	free(routes);
}

void rig_churn(struct rig *rig, struct style style, size_t size, size_t steps)
{
	while (steps--) {
		struct fib_change change = draw_change(rig, style, size);
		rig_apply(rig, change.op, &change.route);
	}
}

struct fib_route nth_route(const struct fib_prefix *block, unsigned int len, uint32_t i,
			   uint32_t nexthop)
{
	struct fib_route r = {.dst = prefix_cut(block, len), .nexthop = nexthop};
	for (; i; i &= i - 1)
		prefix_flip_bit(&r.dst, len - 1 - (unsigned int)__builtin_ctz(i));
	return r;
}
