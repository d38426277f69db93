/* SPDX-License-Identifier: MIT */
/* One path is a choice inside the next hop. Several get an array, which is replaced whole. */
#include "router/nexthop/choices.h"

#include "router/lookup/multipath.h"
#include "router/nexthop/adjacency.h"

/* Past so many buckets, or so much weight, lookups search the paths instead. */
#define MAX_CHOICES 1024

const struct single_choice fib__by_attrs = {{.count = 1}, RESULT_BY_ATTRS};

static size_t choices_size(uint32_t count)
{
	return sizeof(struct choices) + count * sizeof(uint32_t);
}

static void publish(struct fib_router *router, struct nexthop *nexthop,
		    const struct choices *choices)
{
	struct choices *old = nexthop->owned_choices;
	PUBLISH(nexthop->choices, choices);
	nexthop->owned_choices = NULL;
	if (old)
		retire_object(router, old, choices_size(old->count));
}

void fib__choices_drop(struct fib_router *router, struct nexthop *nexthop)
{
	publish(router, nexthop, &fib__by_attrs.choices);
}

static uint32_t result_of(const struct adjacency *adjacency)
{
	return adjacency_is_live(adjacency) && adjacency->decision.adjacency
		       ? adjacency->decision.adjacency
		       : RESULT_BY_ATTRS;
}

static void list_links(struct choices *choices, const struct path_set *paths)
{
	for (size_t i = 0; i < ARRAY_SIZE(choices->links); i++) {
		const struct adjacency *adjacency =
			i < paths->count ? paths->at[i].adjacency : NULL;
		PUBLISH(choices->links[i],
			adjacency && adjacency->link ? adjacency->link->node.key : NO_LINK);
	}
}

static uint64_t live_weight(const struct path_set *paths)
{
	uint64_t total = 0;
	for (size_t i = 0; i < paths->count; i++)
		total += adjacency_is_live(paths->at[i].adjacency) ? paths->at[i].weight : 0;
	return total;
}

static void fill_results(uint32_t *results, const struct path_set *paths)
{
	for (size_t i = 0; i < paths->bucket_count; i++)
		results[i] = result_of(paths->at[buckets_of(paths)->owners[i]].adjacency);
	for (size_t i = 0; !paths->bucket_count && i < paths->count; i++)
		for (uint32_t n = 0;
		     adjacency_is_live(paths->at[i].adjacency) && n < paths->at[i].weight; n++)
			*results++ = result_of(paths->at[i].adjacency);
}

void fib__choices_renew(struct fib_router *router, struct nexthop *nexthop)
{
	const struct path_set *paths = nexthop->paths;
	if (nexthop->only) {
		list_links(&nexthop->single.choices, paths);
		PUBLISH(nexthop->single.result, result_of(nexthop->only));
		publish(router, nexthop, &nexthop->single.choices);
		return;
	}
	const uint64_t weight = live_weight(paths);
	const uint64_t count = paths->bucket_count ? paths->bucket_count : weight;
	struct choices *choices = weight && count <= MAX_CHOICES && !fib__may_grow(router)
					  ? new_object(router, choices_size((uint32_t)count))
					  : NULL;
	if (!choices) {
		fib__choices_drop(router, nexthop);
		return;
	}
	choices->count = (uint32_t)count;
	list_links(choices, paths);
	fill_results((uint32_t *)(choices + 1), paths);
	publish(router, nexthop, choices);
	nexthop->owned_choices = choices;
}
