/* SPDX-License-Identifier: MIT */
/*
 * A member's share of the buckets follows its weight. Buckets are visited in order, and one that
 * has to move goes to the last member that is below its share, as in Linux. Linux also notes when
 * each bucket was last used, but lookups here write nothing. So a bucket leaves a member that stays
 * only when a new member or a new weight needs it.
 */
#include "router/nexthop/buckets.h"

#define NO_OWNER UINT16_MAX

static bool is_member(const struct path_set *paths, size_t position)
{
	return position < paths->count && paths->at[position].adjacency;
}

/* How many buckets each path lacks of its share; negative for a surplus. */
static void count_wants(const struct path_set *paths, int32_t wants[FIB_MAX_PATHS])
{
	uint64_t total = 0, sum = 0;
	int32_t dealt = 0;
	for (size_t i = 0; i < paths->count; i++)
		total += is_member(paths, i) ? paths->at[i].weight : 0;
	for (size_t i = 0; total && i < paths->count; i++) {
		sum += is_member(paths, i) ? paths->at[i].weight : 0;
		wants[i] = (int32_t)((sum * paths->bucket_count + total / 2) / total) - dealt;
		dealt += wants[i];
	}
	for (size_t i = 0; i < paths->bucket_count; i++)
		if (is_member(paths, buckets_of(paths)->owners[i]))
			wants[buckets_of(paths)->owners[i]]--;
}

static void deal(struct path_set *paths, bool moves_surplus)
{
	uint16_t *owners = buckets_of(paths)->owners;
	int32_t wants[FIB_MAX_PATHS] = {0};
	size_t takers = paths->count;
	count_wants(paths, wants);
	for (size_t i = 0; i < paths->bucket_count; i++) {
		const bool has_owner = is_member(paths, owners[i]);
		if (has_owner && !(moves_surplus && wants[owners[i]] < 0))
			continue;
		while (takers && wants[takers - 1] <= 0)
			takers--;
		if (!takers)
			return;
		if (has_owner)
			wants[owners[i]]++;
		wants[takers - 1]--;
		PUBLISH(owners[i], (uint16_t)(takers - 1));
	}
}

void fib__buckets_adopt(struct path_set *paths)
{
	if (paths->bucket_count)
		deal(paths, false);
}

uint32_t fib__bucket_owner(const struct path_set *paths, size_t bucket)
{
	return paths->at[buckets_of(paths)->owners[bucket]].adjacency->owner->id;
}

/* Prepare for position_of(). */
static void note_positions(const struct path_set *paths)
{
	for (uint16_t i = 0; i < paths->count; i++)
		if (is_member(paths, i))
			paths->at[i].adjacency->owner->position = i;
}

static uint16_t position_of(const struct fib_router *router, const struct path_set *paths,
			    uint32_t id)
{
	const struct nexthop *object = object_find(router, id);
	return object && is_member(paths, object->position) &&
			       paths->at[object->position].adjacency->owner == object
		       ? object->position
		       : NO_OWNER;
}

/* Whether each member of @paths is in @old, with the same weight. */
static bool has_only_shrunk(const struct fib_router *router, const struct path_set *paths,
			    const struct path_set *old)
{
	size_t kept = 0;
	for (size_t i = 0; i < old->count; i++) {
		if (!is_member(old, i))
			continue;
		const uint16_t at = position_of(router, paths, old->at[i].adjacency->owner->id);
		kept += at != NO_OWNER && paths->at[at].weight == old->at[i].weight;
	}
	return kept == paths->count;
}

int fib__buckets_fill(const struct fib_router *router, struct path_set *paths,
		      const struct fib_nexthop *spec, const struct path_set *old)
{
	struct bucket_table *table = buckets_of(paths);
	const bool inherits = !spec->buckets && old && old->bucket_count == paths->bucket_count;
	*table = (struct bucket_table){spec->idle_timer, spec->unbalanced_timer};
	note_positions(paths);
	for (size_t i = 0; i < paths->bucket_count; i++) {
		const uint32_t given = spec->buckets ? spec->buckets[i] : 0;
		table->owners[i] =
			position_of(router, paths, inherits ? fib__bucket_owner(old, i) : given);
		if (given && table->owners[i] == NO_OWNER)
			return -EINVAL;
	}
	deal(paths, inherits && !has_only_shrunk(router, paths, old));
	return 0;
}

int fib__buckets_set(const struct fib_router *router, struct path_set *paths, uint32_t first,
		     const uint32_t *members, size_t n)
{
	int moved = 0;
	if (first >= paths->bucket_count || n > paths->bucket_count - first)
		return -EINVAL;
	note_positions(paths);
	for (size_t i = 0; i < n; i++)
		if (position_of(router, paths, members[i]) == NO_OWNER)
			return -EINVAL;
	uint16_t *owners = buckets_of(paths)->owners + first;
	for (size_t i = 0; i < n; i++) {
		const uint16_t owner = position_of(router, paths, members[i]);
		moved += owners[i] != owner;
		PUBLISH(owners[i], owner);
	}
	return moved;
}
