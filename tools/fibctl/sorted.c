/* SPDX-License-Identifier: MIT */
/*
 * A radix sort, a byte at a time from the top. With qsort() in its place, `aggregate` on a full
 * view falls behind iprange.
 */
#include "fibctl/sorted.h"

#include <stdlib.h>

#include "common/cli.h"

#define VALUES	  256 /* of a byte */
#define KEY_BYTES 17  /* the address, then the length */
/* Fewer routes than this do not repay a pass over 256 counters. */
#define FEW_ROUTES 48

static bool precedes(const struct sorted_route *a, const struct sorted_route *b)
{
	return point_equal(a->first, b->first) ? a->len < b->len : point_below(a->first, b->first);
}

static uint8_t key_byte(const struct sorted_route *route, unsigned int byte)
{
	if (byte == KEY_BYTES - 1)
		return route->len;
	return (uint8_t)((byte < 8 ? route->first.high : route->first.low) >> (56 - byte % 8 * 8));
}

static void insertion_sort(struct sorted_route *routes, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		const struct sorted_route route = routes[i];
		size_t place = i;

		for (; place && precedes(&route, &routes[place - 1]); place--)
			routes[place] = routes[place - 1];
		routes[place] = route;
	}
}

static bool in_order(const struct sorted_route *routes, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		if (precedes(&routes[i], &routes[i - 1]))
			return false;
	}
	return true;
}

/* Turn the count of each value into the place of its first route. */
static void counts_to_places(uint32_t counts[VALUES])
{
	for (uint32_t value = 0, place = 0; value < VALUES; value++) {
		const uint32_t count = counts[value];

		counts[value] = place;
		place += count;
	}
}

static void sort(struct sorted_route *routes, struct sorted_route *spare, size_t count,
		 unsigned int byte);

static void sort_parts(struct sorted_route *routes, struct sorted_route *spare,
		       const uint32_t ends[VALUES], unsigned int byte)
{
	for (uint32_t value = 0, start = 0; value < VALUES; start = ends[value++]) {
		if (ends[value] - start > 1)
			sort(routes + start, spare, ends[value] - start, byte);
	}
}

/* The keys agree before @byte. Equal keys are in order, so @byte stays below KEY_BYTES. */
static void sort(struct sorted_route *routes, struct sorted_route *spare, size_t count,
		 unsigned int byte)
{
	if (count < FEW_ROUTES) {
		insertion_sort(routes, count);
		return;
	}
	if (in_order(routes, count))
		return;

	uint32_t places[VALUES] = {0};
	for (size_t i = 0; i < count; i++)
		places[key_byte(&routes[i], byte)]++;
	counts_to_places(places);
	for (size_t i = 0; i < count; i++)
		spare[places[key_byte(&routes[i], byte)]++] = routes[i];
	memcpy(routes, spare, count * sizeof(*routes));
	sort_parts(routes, spare, places, byte + 1);
}

/* The first pass reads the file's routes, so the spare array is touched only as far as one part. */
struct sorted_route *sorted_routes(const struct routefile *file, int family, size_t *count)
{
	uint32_t places[VALUES] = {0};
	size_t total = 0;

	for (size_t i = 0; i < file->route_count; i++) {
		const struct fib_prefix *dst = &file->routes[i].dst;

		places[dst->addr.v6.s6_addr[0]] += dst->family == family;
		total += dst->family == family;
	}
	counts_to_places(places);

	struct sorted_route *routes = cli_need(reallocarray(NULL, total + 1, sizeof(*routes)));
	struct sorted_route *spare = cli_need(reallocarray(NULL, total + 1, sizeof(*spare)));

	for (uint32_t i = 0; total && i < file->route_count; i++) {
		const struct fib_prefix *dst = &file->routes[i].dst;

		if (dst->family == family)
			routes[places[dst->addr.v6.s6_addr[0]]++] =
				(struct sorted_route){point_of(dst), i, dst->len};
	}
	sort_parts(routes, spare, places, 1);
	free(spare);
	*count = total;
	return routes;
}
