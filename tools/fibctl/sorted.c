/* SPDX-License-Identifier: MIT */
/* A radix sort, a byte at a time from the top. On a full view qsort() takes longer than the load.
 */
#include "fibctl/sorted.h"

#include <stdlib.h>

#include "common/cli.h"

#define KEY_BYTES 17 /* the address, then the length */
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

	uint32_t place[257] = {0};
	for (size_t i = 0; i < count; i++)
		place[key_byte(&routes[i], byte) + 1]++;
	for (int value = 1; value < 256; value++)
		place[value] += place[value - 1];
	for (size_t i = 0; i < count; i++)
		spare[place[key_byte(&routes[i], byte)]++] = routes[i];
	memcpy(routes, spare, count * sizeof(*routes));
	for (uint32_t value = 0, start = 0; value < 256; start = place[value++])
		sort(routes + start, spare, place[value] - start, byte + 1);
}

struct sorted_route *sorted_routes(const struct routefile *file, int family, size_t *count)
{
	struct sorted_route *routes =
		cli_need(reallocarray(NULL, file->route_count + 1, sizeof(*routes)));
	size_t taken = 0;

	for (uint32_t i = 0; i < file->route_count; i++) {
		const struct fib_prefix *dst = &file->routes[i].dst;

		if (dst->family == family)
			routes[taken++] = (struct sorted_route){point_of(dst), i, dst->len};
	}

	struct sorted_route *spare = cli_need(reallocarray(NULL, taken + 1, sizeof(*spare)));
	sort(routes, spare, taken, 0);
	free(spare);
	*count = taken;
	return routes;
}
