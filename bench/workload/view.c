/* SPDX-License-Identifier: MIT */
/*
 * A synthetic full view. Each route copies its leading bits from an earlier one, so that crowded
 * blocks draw more routes, as they do in the Internet.
 *
 * The counts of each length are those of a RIPE RIS peer's tables of May 2026. The weights of the
 * copied lengths are fitted to the number of blocks of each size that those tables occupy.
 */
#include "workload/workload.h"

#define LENGTHS 49

struct view_model {
	uint32_t routes[LENGTHS]; /* by length */
	uint32_t copied[LENGTHS]; /* how often a route copies so many bits; 0 is a fresh start */
	unsigned int loners;	  /* routes no longer than this always start afresh */
	unsigned int tries;	  /* to find an earlier route that is longer than what is copied */
};

static const struct view_model ipv4_model = {
	.routes = {[8] = 16,
		   14,
		   39,
		   95,
		   297,
		   584,
		   1201,
		   2129,
		   13635,
		   8347,
		   13387,
		   25516,
		   45627,
		   52463,
		   113741,
		   107869,
		   657365},
	.copied = {[0] = 1,
		   [8] = 2,
		   [12] = 4,
		   [16] = 50,
		   [18] = 125,
		   [20] = 190,
		   [22] = 320,
		   [23] = 500},
	.loners = 16,
	.tries = 1,
};

static const struct view_model ipv6_model = {
	.routes = {[16] = 1, [19] = 1, 14,   3,	    6,	   6,	 42,   12,   17,    18,	  161,
		   5435,     827,      341,  26740, 5407,  5197, 1837, 9424, 1208,  2677, 1829,
		   23096,    1697,     2924, 1453,  24860, 4511, 5640, 8925, 111866},
	.copied = {[0] = 1,
		   [16] = 240,
		   [20] = 560,
		   [24] = 46,
		   [28] = 135,
		   [32] = 6200,
		   [36] = 14800,
		   [40] = 33000,
		   [44] = 112000,
		   [46] = 281000},
	.tries = 3,
};

static const struct view_model *model_of(int family)
{
	return family == AF_INET ? &ipv4_model : &ipv6_model;
}

static uint32_t total_below(const uint32_t *weights, unsigned int end)
{
	uint32_t total = 0;

	for (unsigned int i = 0; i < end; i++)
		total += weights[i];
	return total;
}

static unsigned int draw_below(const uint32_t *weights, unsigned int end, struct random *random)
{
	uint32_t left = random_below(random, total_below(weights, end));
	unsigned int drawn = 0;

	while (left >= weights[drawn])
		left -= weights[drawn++];
	return drawn;
}

/* A unicast /8, or the /12 of a regional registry. */
static struct fib_prefix draw_registry_block(int family, struct random *random)
{
	static const uint64_t registries[] = {0x200, 0x240, 0x260, 0x280, 0x2a0, 0x2c0};

	if (family == AF_INET)
		return prefix_from_top(family, (uint64_t)(1 + random_below(random, 223)) << 56, 8);
	return prefix_from_top(family, registries[random_below(random, 6)] << 52, 12);
}

/* The first @len bits of an earlier route, or all that it has. */
static struct fib_prefix draw_earlier(struct workload *view, unsigned int len)
{
	unsigned int tries = model_of(view->family)->tries;
	const struct fib_route *route;

	do
		route = &view->routes[random_below(&view->random, view->count)];
	while (route->dst.len <= len && --tries);
	return prefix_shortened(&route->dst, len);
}

static struct fib_prefix draw_route(struct workload *view, unsigned int len)
{
	const struct view_model *model = model_of(view->family);
	struct random *random = &view->random;
	unsigned int copied = len > model->loners ? draw_below(model->copied, len, random) : 0;
	struct fib_prefix block;

	/* The first few spread out, or the whole table would grow from one seed. */
	if (!copied || view->count < 64)
		block = draw_registry_block(view->family, random);
	else
		block = draw_earlier(view, copied);
	return prefix_inside(&block, len, random);
}

size_t view_size(int family)
{
	return total_below(model_of(family)->routes, LENGTHS);
}

struct workload view_invent(int family, size_t count)
{
	struct workload view = workload_new(family, count, "synthetic view");
	struct prefix_set seen = prefix_set_new(count);

	while (view.count < count) {
		unsigned int len = draw_below(model_of(family)->routes, LENGTHS, &view.random);

		/* The length stays while its place is drawn again, unless it has run out of room.
		 */
		for (int tries = 0; tries < 64; tries++) {
			struct fib_prefix prefix = draw_route(&view, len);

			if (workload_offer(&view, &seen, &prefix, 0))
				break;
		}
	}
	prefix_set_free(&seen);
	return view;
}
