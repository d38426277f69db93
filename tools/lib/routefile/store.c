/* SPDX-License-Identifier: MIT */
/* The routes and labels of a file, each kept once. */
#include "routefile/store.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "common/range.h"
#include "routefile/hash_index.h"

#define WITHDRAWN FIB_MISS
/* Bounds the memory that repeats can take. */
#define MAX_APPENDED ((size_t)1 << 24)
/* Arrays below this many items grow fourfold, which spares copies; untouched room costs nothing. */
#define FAST_GROWTH ((size_t)1 << 20)

struct routefile_store {
	uint64_t seed;
	struct hash_index route_index; /* items are positions in routefile.routes, plus 1 */
	struct hash_index label_index; /* items are label numbers */
	char **labels;
	size_t route_capacity, change_capacity, label_capacity;
};

/* Return: @array with room for item @count, or NULL with @array untouched. */
static void *with_room(void *array, size_t *capacity, size_t count, size_t item_size)
{
	if (count < *capacity)
		return array;

	const size_t larger = *capacity ? (*capacity < FAST_GROWTH ? 4 : 2) * *capacity : 64;
	array = reallocarray(array, larger, item_size);
	if (array)
		*capacity = larger;
	return array;
}

static bool open_store(struct routefile *file)
{
	struct timespec now;

	file->store = calloc(1, sizeof(*file->store));
	if (!file->store)
		return false;
	clock_gettime(CLOCK_REALTIME, &now);
	file->store->seed = (uint64_t)now.tv_nsec << 32 ^ (uintptr_t)file->store;
	file->label_count = 1;
	return true;
}

static int add_label(struct routefile *file, struct span text)
{
	struct routefile_store *store = file->store;

	if (file->label_count > STORE_MAX_ROUTES)
		return -ENOSPC;

	char **labels = (char **)with_room((void *)store->labels, &store->label_capacity,
					   file->label_count, sizeof(*labels));
	if (!labels)
		return -ENOMEM;
	store->labels = labels;
	labels[file->label_count] = strndup(text.at, text.length);
	if (!labels[file->label_count])
		return -ENOMEM;
	file->label_count++;
	return 0;
}

static int number_label(struct routefile *file, struct span text, uint32_t *number)
{
	struct routefile_store *store = file->store;
	struct hash_slot *slot = NULL;

	*number = ROUTEFILE_NO_LABEL;
	if (text.length == 0)
		return 0;
	if (!hash_reserve(&store->label_index))
		return -ENOMEM;

	const uint32_t hash = hash_bytes(store->seed, text.at, text.length);
	while ((slot = hash_probe(&store->label_index, hash, slot))->item) {
		const char *known = store->labels[slot->item];

		*number = slot->item;
		if (strncmp(known, text.at, text.length) == 0 && known[text.length] == '\0')
			return 0;
	}
	*number = file->label_count;
	const int error = add_label(file, text);
	if (!error)
		hash_fill(&store->label_index, slot, hash, *number);
	return error;
}

static size_t address_size(const struct fib_prefix *prefix)
{
	return prefix->family == AF_INET ? sizeof(prefix->addr.v4) : sizeof(prefix->addr.v6);
}

static bool same_key(const struct fib_route *a, const struct fib_route *b)
{
	return same_prefix(&a->dst, &b->dst) && a->metric == b->metric &&
	       ((!a->src.len && !b->src.len) || same_prefix(&a->src, &b->src));
}

static uint32_t hash_key(uint64_t seed, const struct fib_route *route)
{
	seed ^= (uint64_t)route->metric << 32;
	if (route->src.len)
		seed ^= hash_bytes(seed + route->src.len, &route->src.addr,
				   address_size(&route->src));
	/* Hashed apart, or a change of length could cancel one of address. */
	seed = (seed + route->dst.len) * 0x9e3779b97f4a7c15;
	return hash_bytes(seed, &route->dst.addr, address_size(&route->dst));
}

void store_expect(const struct routefile *file, const struct fib_route *route)
{
	const struct routefile_store *store = file->store;

	if (store && store->route_index.used)
		hash_prefetch(&store->route_index, hash_key(store->seed, route));
}

/* Return: the new last route, or NULL if memory is short. */
static struct fib_route *push_route(struct routefile *file, const struct fib_route *route,
				    uint32_t label)
{
	struct fib_route *routes = with_room(file->routes, &file->store->route_capacity,
					     file->route_count, sizeof(*routes));

	if (!routes)
		return NULL;
	file->routes = routes;
	routes[file->route_count] = *route;
	routes[file->route_count].nexthop = label;
	return &routes[file->route_count++];
}

/* Find the place of the key of @route; a new one starts as withdrawn. */
static int find_place(struct routefile *file, const struct fib_route *route,
		      struct fib_route **place)
{
	struct routefile_store *store = file->store;
	struct hash_slot *slot = NULL;
	const uint32_t hash = hash_key(store->seed, route);

	if (!hash_reserve(&store->route_index))
		return -ENOMEM;
	while ((slot = hash_probe(&store->route_index, hash, slot))->item) {
		*place = &file->routes[slot->item - 1];
		if (same_key(*place, route))
			return 0;
	}
	if (file->route_count == STORE_MAX_ROUTES)
		return -ENOSPC;

	*place = push_route(file, route, WITHDRAWN);
	if (!*place)
		return -ENOMEM;
	hash_fill(&store->route_index, slot, hash, (uint32_t)file->route_count);
	return 0;
}

bool store_append(struct routefile *file, const struct fib_route *route)
{
	if (!file->store && !open_store(file))
		return false;
	return !file->store->route_index.used && file->route_count < MAX_APPENDED &&
	       push_route(file, route, ROUTEFILE_NO_LABEL);
}

static int index_appended(struct routefile *file)
{
	const size_t count = file->route_count;

	file->route_count = 0;
	for (size_t i = 0; i < count; i++) {
		const struct fib_route route = file->routes[i];
		struct fib_route *place;
		const int error = find_place(file, &route, &place);

		if (error)
			return error;
		place->nexthop = ROUTEFILE_NO_LABEL;
	}
	return 0;
}

static int log_change(struct routefile *file, enum fib_op op, const struct fib_route *route)
{
	if (file->change_count == STORE_MAX_ROUTES)
		return -ENOSPC;

	struct fib_change *changes = with_room(file->changes, &file->store->change_capacity,
					       file->change_count, sizeof(*changes));
	if (!changes)
		return -ENOMEM;
	file->changes = changes;
	changes[file->change_count++] = (struct fib_change){.route = *route, .op = op};
	return 0;
}

int store_apply(struct routefile *file, enum fib_op op, struct fib_route *route, struct span label,
		bool log)
{
	struct fib_route *place;

	if (!file->store && !open_store(file))
		return -ENOMEM;

	int error = file->store->route_index.used ? 0 : index_appended(file);
	if (!error)
		error = find_place(file, route, &place);
	if (error)
		return error;
	if (op == FIB_OP_ADD && place->nexthop != WITHDRAWN) {
		route->nexthop = place->nexthop;
		return -EEXIST;
	}
	if (op == FIB_OP_REMOVE) {
		label.length = 0;
		file->withdrawals++;
	}
	error = number_label(file, label, &route->nexthop);
	if (error)
		return error;
	place->nexthop = op == FIB_OP_REMOVE ? WITHDRAWN : route->nexthop;
	return log ? log_change(file, op, route) : 0;
}

void store_finish(struct routefile *file)
{
	size_t kept = 0;

	if (!file->store) {
		file->label_count = 1;
		return;
	}
	free(file->store->route_index.slots);
	free(file->store->label_index.slots);
	file->store->route_index = file->store->label_index = (struct hash_index){0};
	if (!file->withdrawals)
		return;
	for (size_t i = 0; i < file->route_count; i++) {
		if (file->routes[i].nexthop != WITHDRAWN)
			file->routes[kept++] = file->routes[i];
	}
	file->route_count = kept;
}

int routefile_add(struct routefile *file, const struct fib_route *route, const char *label)
{
	struct fib_route copy = *route;

	return store_apply(file, FIB_OP_ADD, &copy, span_of(label), false);
}

int routefile_add_label(struct routefile *file, const char *text, uint32_t *label)
{
	if (!file->store && !open_store(file))
		return -ENOMEM;
	return number_label(file, span_of(text), label);
}

const char *routefile_label(const struct routefile *file, uint32_t label)
{
	return label == ROUTEFILE_NO_LABEL ? "" : file->store->labels[label];
}

void routefile_free(struct routefile *file)
{
	if (file->store) {
		for (uint32_t i = 1; i < file->label_count; i++)
			free(file->store->labels[i]);
		free((void *)file->store->labels);
		free(file->store->route_index.slots);
		free(file->store->label_index.slots);
		free(file->store);
	}
	free(file->routes);
	free(file->changes);
	*file = (struct routefile){0};
}
