/* SPDX-License-Identifier: MIT */
/* Building workloads. */
#include "workload/workload.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A router's own links and hosts lie in a few blocks, here ten routes to each. */
enum { LOCAL_ROUTES = 1000, LOCAL_ROUTES_PER_BLOCK = 10 };

struct workload workload_new(int family, size_t capacity, const char *format, ...)
{
	struct workload workload = {
		.family = family,
		.nexthops = 1,
		.routes = cli_need(calloc(capacity + 1, sizeof(struct fib_route))),
		.random = {family_bits(family)},
	};
	size_t used = (size_t)sprintf(workload.name, "%s ", family_name(family));
	va_list args;

	va_start(args, format);
	vsnprintf(workload.name + used, sizeof(workload.name) - used, format, args);
	va_end(args);
	return workload;
}

void workload_free(struct workload *workload)
{
	free(workload->routes);
	free(workload->changes);
	*workload = (struct workload){0};
}

bool workload_offer(struct workload *workload, struct prefix_set *seen,
		    const struct fib_prefix *prefix, uint32_t nexthop)
{
	if (seen && !prefix_set_add(seen, prefix, nexthop))
		return false;
	workload->routes[workload->count++] =
		(struct fib_route){.dst = *prefix, .nexthop = nexthop};
	return true;
}

struct prefix_set workload_prefixes(const struct workload *workload, size_t room)
{
	struct prefix_set set = prefix_set_new(workload->count + room);

	for (size_t i = 0; i < workload->count; i++)
		prefix_set_add(&set, &workload->routes[i].dst, workload->routes[i].nexthop);
	return set;
}

static struct fib_prefix draw_local_block(struct workload *workload, size_t remote_routes)
{
	unsigned int len = workload->family == AF_INET ? 24 : 48;
	const struct fib_route *route =
		&workload->routes[random_below(&workload->random, remote_routes)];

	return prefix_inside(&route->dst, len, &workload->random);
}

void workload_add_local_routes(struct workload *workload)
{
	static const uint8_t lengths[2][3] = {{30, 31, 32}, {64, 127, 128}};
	struct fib_prefix all = prefix_from_top(workload->family, 0, 0), block = all;
	size_t remote = workload->count, total = remote + 1 + LOCAL_ROUTES;
	struct prefix_set seen = workload_prefixes(workload, total - remote);

	workload->routes =
		cli_need(reallocarray(workload->routes, total, sizeof(struct fib_route)));
	workload_offer(workload, &seen, &all, 0);
	/* The tries are bounded because a table of a few long prefixes has little room inside. */
	for (size_t tries = 0, made = 0; made < LOCAL_ROUTES && tries < 2 * LOCAL_ROUTES; tries++) {
		if (tries % LOCAL_ROUTES_PER_BLOCK == 0)
			block = draw_local_block(workload, remote);

		struct fib_prefix link =
			prefix_inside(&block, lengths[workload->family == AF_INET6][tries % 3],
				      &workload->random);

		made += workload_offer(workload, &seen, &link,
				       random_below(&workload->random, workload->nexthops));
	}
	prefix_set_free(&seen);
}

void workload_draw_nexthops(struct workload *workload, uint32_t nexthops)
{
	workload->nexthops = nexthops;
	for (size_t i = 0; i < workload->count; i++)
		workload->routes[i].nexthop = random_below(&workload->random, nexthops);
}

void workload_rotate_nexthops(struct workload *workload, uint32_t nexthops)
{
	workload->nexthops = nexthops;
	for (size_t i = 0; i < workload->count; i++)
		workload->routes[i].nexthop = (uint32_t)(i % nexthops);
}

void workload_shuffle(struct workload *workload)
{
	for (size_t left = workload->count; left > 1; left--) {
		struct fib_route *drawn = &workload->routes[random_below(&workload->random, left)];
		struct fib_route last = workload->routes[left - 1];

		workload->routes[left - 1] = *drawn;
		*drawn = last;
	}
}

static int compare_routes(const void *a, const void *b)
{
	const struct fib_route *x = a, *y = b;
	int order = memcmp(x->dst.addr.v6.s6_addr, y->dst.addr.v6.s6_addr,
			   family_bits(x->dst.family) / 8);

	return order ? order : x->dst.len - y->dst.len;
}

void workload_sort(struct workload *workload)
{
	qsort(workload->routes, workload->count, sizeof(*workload->routes), compare_routes);
}

struct workload workload_sample(const struct workload *whole, size_t count)
{
	struct workload sample = *whole;

	sample.count = count < whole->count ? count : whole->count;
	sample.routes = cli_need(calloc(sample.count + 1, sizeof(struct fib_route)));
	sample.changes = NULL;
	sample.change_count = 0;
	for (size_t i = 0; i < sample.count; i++)
		sample.routes[i] =
			whole->routes[(2 * (uint64_t)i + 1) * whole->count / (2 * sample.count)];
	return sample;
}

struct workload workload_joined(const struct workload *a, const struct workload *b)
{
	const size_t family_chars = strlen(family_name(a->family)) + 1;
	struct workload both = workload_new(a->family, a->count + b->count, "%s beside %s",
					    b->name + family_chars, a->name + family_chars);
	struct prefix_set seen = prefix_set_new(a->count + b->count);

	for (size_t i = 0; i < a->count + b->count; i++) {
		const struct fib_route *route =
			i < a->count ? &a->routes[i] : &b->routes[i - a->count];

		workload_offer(&both, &seen, &route->dst, route->nexthop);
	}
	both.nexthops = a->nexthops > b->nexthops ? a->nexthops : b->nexthops;
	prefix_set_free(&seen);
	return both;
}

size_t workload_groups(const struct workload *workload)
{
	size_t groups = 0;

	for (unsigned int len = 24; len < family_bits(workload->family); len += 8) {
		struct prefix_set seen = prefix_set_new(workload->count);

		for (size_t i = 0; i < workload->count; i++) {
			if (workload->routes[i].dst.len <= len)
				continue;

			const struct fib_prefix group =
				prefix_shortened(&workload->routes[i].dst, len);
			groups += prefix_set_add(&seen, &group, 0);
		}
		prefix_set_free(&seen);
	}
	return groups;
}

uint64_t workload_digest(const struct workload *workload)
{
	uint64_t digest = workload->change_count;

	for (size_t i = 0; i < workload->count + workload->change_count; i++) {
		const struct fib_route *route =
			i < workload->count ? &workload->routes[i]
					    : &workload->changes[i - workload->count].route;

		digest = scramble(digest + route->nexthop) ^ prefix_hash(&route->dst);
	}
	return digest;
}
