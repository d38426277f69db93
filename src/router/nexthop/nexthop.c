/* SPDX-License-Identifier: MIT */
/* Paths change in place, so that taking one out needs no memory and no time for each route. */
#include "router/nexthop/nexthop.h"

#include "router/nexthop/choices.h"

static size_t paths_size(size_t count, size_t bucket_count)
{
	return sizeof(struct path_set) + count * sizeof(struct nexthop_path) +
	       (bucket_count ? sizeof(struct bucket_table) + bucket_count * sizeof(uint16_t) : 0);
}

void fib__nexthop_balance(struct fib_router *router, struct nexthop *nexthop)
{
	struct path_set *paths = nexthop->paths;
	struct adjacency *last = NULL;
	uint64_t total = 0, sum = 0;
	size_t live = 0;
	for (size_t i = 0; i < paths->count; i++) {
		if (adjacency_is_live(paths->at[i].adjacency)) {
			last = paths->at[i].adjacency;
			total += paths->at[i].weight;
			live++;
		}
	}
	/*
	 * A dead path repeats the bound before it, so that bounds stay sorted. Rounded up, they
	 * are where choice_for() has them.
	 */
	for (size_t i = 0; total && i < paths->count; i++) {
		if (adjacency_is_live(paths->at[i].adjacency))
			sum += paths->at[i].weight;
		PUBLISH(paths->at[i].bound, (uint32_t)(((sum << 31) + total - 1) / total));
	}
	PUBLISH(nexthop->only, live == 1 ? last : NULL);
	fib__choices_renew(router, nexthop);
}

size_t fib__nexthop_width(const struct nexthop *nexthop)
{
	size_t width = 0;
	for (size_t i = 0; i < nexthop->paths->count; i++)
		width += nexthop->paths->at[i].adjacency != NULL;
	return width;
}

const struct fib_path *fib__nexthop_first(const struct nexthop *nexthop)
{
	for (size_t i = 0; i < nexthop->paths->count; i++)
		if (nexthop->paths->at[i].adjacency)
			return &nexthop->paths->at[i].adjacency->spec;
	return NULL;
}

struct fib_path fib__path_read(const struct nexthop_path *path, uint32_t flags)
{
	struct fib_path spec = path->adjacency->spec;
	spec.weight = path->weight;
	spec.flags = (spec.flags | path->adjacency->state) & flags;
	return spec;
}

struct fib_path fib__path_show(const struct nexthop_path *path, uint32_t flags)
{
	struct fib_path shown = fib__path_read(path, flags);
	shown.user = adjacency_word(path->adjacency);
	return shown;
}

void fib__path_attach(struct nexthop_path *path, struct adjacency *adjacency)
{
	if (path->adjacency)
		cds_list_del(&path->in_adjacency);
	if (adjacency)
		cds_list_add(&path->in_adjacency, &adjacency->paths);
	PUBLISH(path->adjacency, adjacency);
}

int fib__path_fill(struct fib_router *router, struct nexthop_path *path,
		   const struct fib_path *spec)
{
	struct adjacency *adjacency;
	const int error = fib__adjacency_new(router, path->nexthop, spec, &adjacency);
	path->weight = spec->weight;
	if (!error)
		fib__path_attach(path, adjacency);
	return error;
}

static struct path_set *new_paths(struct fib_router *router, struct nexthop *nexthop, size_t count,
				  uint32_t bucket_count)
{
	struct path_set *paths = new_object(router, paths_size(count, bucket_count));
	if (!paths)
		return NULL;
	*paths = (struct path_set){(uint32_t)count, bucket_count};
	for (size_t i = 0; i < count; i++)
		paths->at[i] = (struct nexthop_path){.nexthop = nexthop};
	return paths;
}

/* The paths keep their adjacencies, for readers that are on their way through. */
void fib__paths_retire(struct fib_router *router, struct path_set *paths)
{
	for (size_t i = 0; i < paths->count; i++) {
		struct nexthop_path *path = &paths->at[i];
		if (!path->adjacency)
			continue;
		cds_list_del(&path->in_adjacency);
		if (path->adjacency->owner == path->nexthop)
			fib__adjacency_retire(router, path->adjacency);
	}
	retire_object(router, paths, paths_size(paths->count, paths->bucket_count));
}

struct nexthop *fib__nexthop_new(struct fib_router *router, const struct nexthop *model,
				 size_t count, uint32_t bucket_count)
{
	struct nexthop *nexthop = new_object(router, sizeof(*nexthop));
	if (!nexthop)
		return NULL;
	*nexthop = *model;
	nexthop->refs = 1;
	nexthop->single = fib__by_attrs;
	nexthop->choices = &fib__by_attrs.choices;
	nexthop->owned_choices = NULL;
	CDS_INIT_LIST_HEAD(&nexthop->users);
	nexthop->paths = new_paths(router, nexthop, count, bucket_count);
	if (nexthop->paths)
		return nexthop;
	free_object(router, nexthop, sizeof(*nexthop));
	return NULL;
}

void fib__nexthop_unshare(struct fib_router *router, struct nexthop *nexthop)
{
	if (nexthop->is_shared)
		fib__set_remove(&router->inline_nexthops, &nexthop->node);
	nexthop->is_shared = false;
}

void fib__nexthop_put(struct fib_router *router, struct nexthop *nexthop)
{
	if (!nexthop || --nexthop->refs)
		return;
	fib__nexthop_unshare(router, nexthop);
	fib__choices_drop(router, nexthop);
	fib__paths_retire(router, nexthop->paths);
	retire_object(router, nexthop, sizeof(*nexthop));
}

void fib__nexthop_orphan(struct fib_router *router, struct nexthop *nexthop)
{
	fib__nexthop_unshare(router, nexthop);
	if (nexthop->is_orphan)
		return;
	nexthop->is_orphan = true;
	nexthop->refs++;
	cds_list_add_tail(&nexthop->in_orphans, &router->orphans);
}
