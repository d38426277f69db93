/* SPDX-License-Identifier: MIT */
/*
 * One pass over the routes in address order, with a stack of those that cover the current address.
 *
 *   10.0.0.0/8  A    |--------------- A ---------------|
 *   10.1.0.0/16 B           |-- B --|
 *   runs        none |-- A -|-- B --|------- A --------| none
 */
#include "fibctl/runs.h"

#include <stdlib.h>

#include "common/cli.h"
#include "common/progress.h"
#include "fibctl/sorted.h"
#include "routefile/span.h"

#define PREFETCH_AHEAD 16

struct walk {
	const struct source *source;
	const struct routefile *file;
	const uint32_t *numbers; /* for each of the file's labels, its shared number */
	struct runs runs;
	struct run covers[POINT_BITS + 2]; /* a route of each length, over NO_ROUTE */
	size_t depth;
};

/* Remove ip's "expires 598sec" from @label: a countdown says nothing of where packets go. */
static void drop_countdowns(char *label)
{
	for (char *word = label; (word = strstr(word, " expires "));) {
		char *number = word + strlen(" expires ");
		const char *unit = number + strspn(number, "-0123456789");

		if (unit > number && strncmp(unit, "sec", 3) == 0 &&
		    (!unit[3] || is_blank(unit[3])))
			memmove(word, unit + 3, strlen(unit + 3) + 1);
		else
			word = number - 1;
	}
}

static uint32_t *share_labels(const struct routefile *file, struct routefile *labels)
{
	uint32_t *numbers = cli_need(calloc(file->label_count + 1, sizeof(*numbers)));

	for (uint32_t i = 1; i < file->label_count; i++) {
		char *text = cli_need(strdup(routefile_label(file, i)));

		drop_countdowns(text);

		const int error = routefile_add_label(labels, text, &numbers[i]);
		if (error)
			cli_die("cannot keep the labels: %s", strerror(-error));
		free(text);
	}
	return numbers;
}

static bool fits_source(const struct fib_route *route, const struct fib_prefix *from)
{
	if (!route->src.len)
		return true;
	if (from->family != AF_INET6)
		cli_die("some routes depend on the packet's source; give an IPv6 source with "
			"--from, or take IPv4 alone with -4");
	return covers(&route->src, from);
}

/* Which of the @count routes of one prefix a lookup takes. Return: NULL if it passes them by. */
static const struct fib_route *best_route(const struct walk *walk,
					  const struct sorted_route *routes, size_t count)
{
	const struct fib_route *best = NULL;
	bool has_sources = false;

	for (size_t i = 0; i < count; i++) {
		const struct fib_route *route = &walk->file->routes[routes[i].index];

		has_sources |= route->src.len > 0;
		if (fits_source(route, &walk->source->from) &&
		    (!best || route->src.len > best->src.len ||
		     (route->src.len == best->src.len && route->metric < best->metric)))
			best = route;
	}

	const bool hides_plain =
		has_sources && routes->len && walk->source->sources == FIB_SOURCES_LINUX;
	return best && !best->src.len && hides_plain ? NULL : best;
}

/* Give @label to the addresses up to @last, if the runs stop short of it. */
static void extend(struct runs *runs, struct point last, uint32_t label)
{
	if (runs->count) {
		const struct run *newest = &runs->of[runs->count - 1];

		if (point_equal(newest->last, last))
			return;
		runs->count -= newest->label == label;
	}
	runs->of[runs->count++] = (struct run){last, label};
}

static void close_cover(struct walk *walk)
{
	const struct run *cover = &walk->covers[--walk->depth];

	extend(&walk->runs, cover->last, cover->label);
}

static void open_cover(struct walk *walk, const struct sorted_route *route, uint32_t label)
{
	const struct point first = route->first;

	while (point_below(walk->covers[walk->depth - 1].last, first))
		close_cover(walk);
	if (first.high || first.low)
		extend(&walk->runs, (struct point){first.high - !first.low, first.low - 1},
		       walk->covers[walk->depth - 1].label);
	walk->covers[walk->depth++] = (struct run){point_last(first, route->len), label};
}

static struct runs walk_family(struct walk *walk, int family)
{
	const bool wanted = !walk->source->family || walk->source->family == family;
	size_t count = 0;
	struct sorted_route *routes = wanted ? sorted_routes(walk->file, family, &count) : NULL;

	/* Each route starts one run and ends one, at most. */
	walk->runs =
		(struct runs){cli_need(reallocarray(NULL, 2 * count + 1, sizeof(struct run))), 0};
	walk->covers[0] = (struct run){{UINT64_MAX, UINT64_MAX}, NO_ROUTE};
	walk->depth = 1;
	for (size_t i = 0, end = 0; i < count; i = end) {
		while (++end < count && routes[end].len == routes[i].len &&
		       point_equal(routes[end].first, routes[i].first))
			continue;
		if (i + PREFETCH_AHEAD < count)
			__builtin_prefetch(
				&walk->file->routes[routes[i + PREFETCH_AHEAD].index].metric);

		const struct fib_route *best = best_route(walk, &routes[i], end - i);
		if (best)
			open_cover(walk, &routes[i], walk->numbers[best->nexthop]);
	}
	while (walk->depth)
		close_cover(walk);
	free(routes);
	return walk->runs;
}

void runs_load(struct runs runs[FAMILIES], const struct source *source, struct routefile *labels)
{
	struct source with_repeats = *source;
	struct routefile file;

	with_repeats.reading.allow_repeats = true;
	kernel_close(source_load(&with_repeats, &file));
	progress_clear();

	uint32_t *numbers = share_labels(&file, labels);
	struct walk walk = {.source = source, .file = &file, .numbers = numbers};

	for (int index = 0; index < FAMILIES; index++)
		runs[index] = walk_family(&walk, family_at(index));
	free(numbers);
	routefile_free(&file);
}
