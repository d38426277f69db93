/* SPDX-License-Identifier: MIT */
/* A file gives valid routes and labels, or an error that names it and nothing else. */
#include "fuzz/read_file.h"

#include <assert.h>
#include <string.h>

#include <libfib/text.h>

#include "routefile/routefile.h"

static void ignore(const char *format, ...)
{
	(void)format;
}

static void check_prefix(const struct fib_prefix *prefix)
{
	char text[FIB_TEXT_SIZE];
	struct fib_prefix again;
	const int length = fib_format_prefix(text, prefix);

	assert(length > 0);
	const int error = fib_parse_prefix(&again, text, (size_t)length, 0, NULL);
	assert(!error);
}

static void check_route(const struct routefile *file, const struct fib_route *route)
{
	check_prefix(&route->dst);
	if (route->src.len) {
		check_prefix(&route->src);
		assert(route->src.family == AF_INET6 && route->dst.family == AF_INET6);
	}
	assert(route->nexthop < file->label_count);
	assert(!strpbrk(routefile_label(file, route->nexthop), "\r\n"));
}

void read_file(const void *data, size_t size, size_t choice)
{
	const struct routefile_opts opts = {
		.label = choice & 1 ? ROUTEFILE_ORIGIN_AS : ROUTEFILE_NEXT_HOP,
		.extent = choice % 3 ? ROUTEFILE_EXTENT_AUTO
				     : (enum routefile_extent)(choice / 3 %
							       (ROUTEFILE_EXTENT_WILDCARD + 1)),
		.table = choice % 5 ? NULL : "100",
		.allow_truncated = choice & 2,
		.mask_host_bits = choice & 4,
		.peer = choice % 7 ? NULL : "64496",
		.column = choice % 11 ? NULL : "metric",
		.keep_changes = choice & 8,
		.allow_repeats = choice & 16,
		.warn = ignore,
	};
	char error[ROUTEFILE_ERROR_SIZE];
	struct routefile file;

	if (routefile_parse(&file, "input", data, size, &opts, error) < 0) {
		assert(strncmp(error, "input:", strlen("input:")) == 0 && !file.routes);
		return;
	}
	for (size_t i = 0; i < file.route_count; i++)
		check_route(&file, &file.routes[i]);
	for (size_t i = 0; i < file.change_count; i++)
		check_route(&file, &file.changes[i].route);
	routefile_free(&file);
}
