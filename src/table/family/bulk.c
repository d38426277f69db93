/* SPDX-License-Identifier: MIT */
/* Adding many routes, all or none: check, stage every one, and only then commit. */
#include <errno.h>

#include "table/family/feed.h"

enum {
	/* Updating the index for one route costs about as much as building it for this many. */
	ROUTES_PER_UPDATE = 4,
	MIN_SORTED = 4096,
	DIGIT_BITS = 12,
	DIGITS = KEY_BITS == 32 ? 2 : 3,
	NUMBER_BITS = 25,
	PREFETCH_AHEAD = 16,
	STAGES_PER_POLL = 1024,
};

_Static_assert(FIB_MAX_ROUTES <= 1 << NUMBER_BITS, "a step holds a route's number");

/* Until it is staged, a route's leading bits above its number. After that, its record. */
union step {
	uint64_t key_and_number;
	struct record *record;
};

static bool same_prefix(const struct fib_prefix *a, const struct fib_prefix *b)
{
	return a->len == b->len && (!a->len || key_equals(key_of_prefix(a), key_of_prefix(b)));
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 32;
}

static uint64_t mix_prefix(uint64_t hash, const struct fib_prefix *prefix)
{
	uint64_t words[2] = {0};

	if (!prefix->len)
		return hash;
	memcpy(words, &prefix->addr, KEY_BITS / 8);
	return mix(mix(mix(hash, prefix->len), words[0]), words[1]);
}

/* Enter route @number in an open-addressed set of numbers plus one. Return: whether it is new. */
static bool enter_key(uint32_t *set, size_t mask, const struct fib_route *routes, size_t number)
{
	const struct fib_route *route = &routes[number];
	size_t at = (size_t)mix_prefix(mix_prefix(mix(0, route->metric), &route->src), &route->dst);

	for (at &= mask; set[at]; at = (at + 1) & mask) {
		const struct fib_route *other = &routes[set[at] - 1];

		if (same_prefix(&other->dst, &route->dst) &&
		    same_prefix(&other->src, &route->src) && other->metric == route->metric)
			return false;
	}
	set[at] = (uint32_t)number + 1;
	return true;
}

/* Return: 0, -ENOMEM, or -EEXIST for the first route that is in the table or came before. */
int FAMILY(table_find_duplicate)(struct fib_table *t, const struct fib_route *routes, size_t count,
				 size_t *failed)
{
	const size_t slots = (size_t)4 << (63 - __builtin_clzll(count | 1));
	uint32_t *set = fib__alloc(&t->heap, HEAP_INDEX, slots * sizeof(*set));
	size_t i = 0;

	if (!set)
		return -ENOMEM;
	memset(set, 0, slots * sizeof(*set));
	while (i < count && enter_key(set, slots - 1, routes, i) &&
	       !store_find(store_run(t, &routes[i].dst), &routes[i]))
		i++;
	fib__free(&t->heap, HEAP_INDEX, set, slots * sizeof(*set));
	if (i == count)
		return 0;
	*failed = i;
	return -EEXIST;
}

/* A radix sort by leading bits, so that each insert finds its path in the cache. */
static int sort_steps(struct fib_table *t, union step *steps, size_t count)
{
	const size_t starts_size = sizeof(uint32_t) << DIGIT_BITS;
	const size_t size = count * sizeof(*steps) + starts_size;
	union step *spare = fib__alloc(&t->heap, HEAP_INDEX, size);
	if (!spare)
		return -ENOMEM;

	uint32_t *starts = (void *)(spare + count);
	union step *from = steps;
	union step *to = spare;
	for (int shift = 64 - DIGITS * DIGIT_BITS; shift < 64; shift += DIGIT_BITS) {
		const uint32_t mask = (1 << DIGIT_BITS) - 1;
		uint32_t total = 0;

		memset(starts, 0, starts_size);
		for (size_t i = 0; i < count; i++)
			starts[from[i].key_and_number >> shift & mask]++;
		for (uint32_t digit = 0; digit <= mask; digit++) {
			total += starts[digit];
			starts[digit] = total - starts[digit];
		}
		for (size_t i = 0; i < count; i++)
			to[starts[from[i].key_and_number >> shift & mask]++] = from[i];
		from = to;
		to = from == steps ? spare : steps;
	}
	if (from != steps)
		memcpy(steps, from, count * sizeof(*steps));
	fib__free(&t->heap, HEAP_INDEX, spare, size);
	return 0;
}

/* Only lpc's shape depends on the order, and it must be that of the caller's. */
static int order_steps(struct fib_table *t, const struct fib_route *routes, union step *steps,
		       size_t count)
{
	for (size_t i = 0; i < count; i++)
		steps[i].key_and_number =
			key_top(key_of_prefix(&routes[i].dst)) >> NUMBER_BITS << NUMBER_BITS | i;
	return t->engine != FIB_ENGINE_LPC && count >= MIN_SORTED ? sort_steps(t, steps, count) : 0;
}

static const struct fib_route *route_of(const struct fib_route *routes, union step step)
{
	return &routes[step.key_and_number % (1 << NUMBER_BITS)];
}

static void unstage(struct fib_table *t, const union step *steps, size_t count)
{
	while (count--)
		store_remove(t, steps[count].record);
}

/* An empty table is filled out of readers' sight, so that resizing leaves no garbage. */
static int stage_all(struct fib_table *t, const struct fib_route *routes, union step *steps,
		     size_t count)
{
	struct tree aside = {.heap = &t->heap, .is_private = true};
	struct tree *tree = t->count ? &t->tree : &aside;

	for (size_t i = 0; i < count; i++) {
		const struct fib_route *ahead =
			route_of(routes, steps[MIN(i + PREFETCH_AHEAD, count - 1)]);
		struct record *run;

		__builtin_prefetch(ahead);
		__builtin_prefetch(&ahead->nexthop);

		const int err =
			store_stage(t, tree, route_of(routes, steps[i]), &steps[i].record, &run);
		if (err) {
			if (tree == &aside)
				store_clear(t, tree);
			else
				unstage(t, steps, i);
			return err;
		}
		if (i % STAGES_PER_POLL == 0)
			fib__heap_poll(&t->heap);
	}
	if (tree == &aside)
		PUBLISH(t->tree.root, aside.root);
	return 0;
}

static void commit_one_by_one(struct fib_table *t, const union step *steps, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct record *run = store_run_of(t, steps[i].record);
		const struct fib_prefix dst = key_to_prefix(run->key, run->len);
		const uint32_t before = feed_answer(t, run);

		store_commit(t, steps[i].record);
		/* If the index has been given up, rebuilding it for each route would not help. */
		if (t->flat.view)
			feed_done_change(t, &dst, before, feed_answer(t, run));
	}
}

static int commit_all(struct fib_table *t, const union step *steps, size_t count)
{
	if (t->flat.view && count < t->count / ROUTES_PER_UPDATE) {
		commit_one_by_one(t, steps, count);
		return 0;
	}

	t->pending.has_staged = true;
	const int err = table_has_index(t) ? fib__flat_rebuild(&t->flat, t->count + count) : 0;
	t->pending.has_staged = false;
	if (err) {
		unstage(t, steps, count);
		return err;
	}
	for (size_t i = 0; i < count; i++)
		store_commit(t, steps[i].record);
	return 0;
}

int FAMILY(table_add_bulk)(struct fib_table *t, const struct fib_route *routes, size_t count,
			   size_t *failed)
{
	/* Staging finds duplicates too, but undoing it may leave a trie in another shape. */
	const bool checks_first = t->count != 0;
	int err = checks_first ? FAMILY(table_find_duplicate)(t, routes, count, failed) : 0;
	if (err)
		return err;

	union step *steps = fib__alloc(&t->heap, HEAP_INDEX, count * sizeof(*steps));
	err = steps ? order_steps(t, routes, steps, count) : -ENOMEM;
	if (!err)
		err = stage_all(t, routes, steps, count);
	if (!err)
		err = commit_all(t, steps, count);
	fib__free(&t->heap, HEAP_INDEX, steps, count * sizeof(*steps));
	if (err == -EEXIST)
		return FAMILY(table_find_duplicate)(t, routes, count, failed);
	store_end_change(t);
	return err;
}
