/* SPDX-License-Identifier: MIT */
/* Each copy has one block for its paths, their encapsulations and its metrics. */
#include "fibctl/batch/route_list.h"

#include <stdlib.h>
#include <string.h>

/* Copy @size bytes to @end, and move that past them. Return: the copy. */
static void *keep(char **end, const void *bytes, size_t size)
{
	*end += size;
	return size ? memcpy(*end - size, bytes, size) : NULL;
}

void route_list_add(struct route_list *list, const struct fib_rt *route)
{
	const size_t path_bytes = route->path_count * sizeof(*route->paths);
	size_t size = path_bytes + route->metrics_size;

	for (size_t i = 0; i < route->path_count; i++)
		size += route->paths[i].encap.size;

	struct listed_route copy = {*route, list->count, cli_need(malloc(size + 1))};
	char *end = copy.storage;
	struct fib_path *paths = keep(&end, route->paths, path_bytes);

	for (size_t i = 0; paths && i < route->path_count; i++)
		paths[i].encap.data = keep(&end, paths[i].encap.data, paths[i].encap.size);
	copy.route.paths = paths;
	copy.route.metrics = keep(&end, route->metrics, route->metrics_size);
	list->at = cli_grow(list->at, list->count, sizeof(*list->at));
	list->at[list->count++] = copy;
}

void route_list_clear(struct route_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->at[i].storage);
	free(list->at);
	*list = (struct route_list){0};
}
