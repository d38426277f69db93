/* SPDX-License-Identifier: MIT */
/* A filter is made again when it has taken as many routes as it began with, so adds stay cheap. */
#include "router/registry/local_filter.h"

#include "router/lookup/local_filter.h"

enum {
	MIN_ROOM = 4,
	/* So that at most one other destination in 256 passes, up to the largest size. */
	LOG_FLAGS_PER_ROUTE = 8,
	MAX_LOG_FLAGS = 20,
	EMPTY_LOG_FLAGS = 6, /* just too large for the pool, which would take a page for it */
	LISTED_AT_ONCE = 32,
};

static size_t filter_size(unsigned int shift)
{
	return sizeof(struct local_filter) + ((size_t)1 << (64 - shift));
}

static void mark(struct local_filter *filter, const struct fib_prefix *dst)
{
	const bool v6 = dst->family == AF_INET6;
	if (dst->len == (v6 ? 128 : 32)) {
		PUBLISH(filter->hashes[filter_hash(filter->seed, filter->shift, v6, &dst->addr)],
			1);
		return;
	}
	const unsigned int first = dst->addr.v6.s6_addr[0];
	for (unsigned int byte = first; byte < first + (256U >> MIN(dst->len, 8)); byte++)
		PUBLISH(filter->first_bytes[byte], 1);
}

static void mark_all(struct local_filter *filter, const struct fib_table *routes)
{
	struct fib_route listed[LISTED_AT_ONCE];
	struct fib_cursor cursor = {0};
	for (ssize_t count; (count = fib_list(routes, &cursor, listed, LISTED_AT_ONCE)) > 0;)
		for (ssize_t i = 0; i < count; i++)
			mark(filter, &listed[i].dst);
}

int fib__filter_tend(struct fib_router *router, bool v6)
{
	struct family_state *family = &router->families[v6];
	struct local_filter *old = family->local_filter;
	const struct fib_table *routes = family->standard[TABLE_LOCAL]->routes;
	if (old && (old->room || !routes))
		return 0;
	/* An empty router's takes no route, and next to no memory. */
	const size_t room = routes ? MAX(fib_count(routes), (size_t)MIN_ROOM) : 0;
	const unsigned int log_flags =
		room ? bit_length(2 * room - 1) + LOG_FLAGS_PER_ROUTE : EMPTY_LOG_FLAGS;
	const unsigned int shift = 64 - MIN(log_flags, (unsigned int)MAX_LOG_FLAGS);
	struct local_filter *filter = new_object(router, filter_size(shift));
	if (!filter)
		return -ENOMEM;
	memset(filter, 0, filter_size(shift));
	filter->seed = router->seed | 1;
	filter->shift = shift;
	filter->room = (uint32_t)room;
	for (unsigned int byte = 0; v6 && byte < ARRAY_SIZE(filter->first_bytes); byte++)
		filter->first_bytes[byte] = is_special_first_byte((uint8_t)byte);
	if (routes)
		mark_all(filter, routes);
	PUBLISH(family->local_filter, filter);
	if (old)
		retire_object(router, old, filter_size(old->shift));
	return 0;
}

void fib__filter_add(struct fib_router *router, const struct fib_prefix *dst)
{
	struct local_filter *filter = router->families[dst->family == AF_INET6].local_filter;
	filter->room -= filter->room > 0;
	mark(filter, dst);
}

void fib__filter_destroy(struct fib_router *router, bool v6)
{
	struct local_filter *filter = router->families[v6].local_filter;
	if (filter)
		free_object(router, filter, filter_size(filter->shift));
}
