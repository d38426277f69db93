/* SPDX-License-Identifier: MIT */
/*
 * One treap holds all groups. Its keys put GROUP_ALL in the order of lookups, and every other group
 * in Linux's order:
 *
 *   | group, value, ~tos | metric, and for GROUP_ALL the preference | age, rank |
 */
#include "router/route/index.h"

#include "base/hash.h"
#include "router/route/attrs.h"

#define TOS_BITS	 8
#define ENTRIES_PER_PATH 3

/* The entries that every route has, before those for its next hop. */
enum { ENTRY_ALL, ENTRY_CLASS, FIXED_ENTRIES };

struct index_entry {
	struct treap_node node;
	struct indexed_route *owner;
};

struct indexed_route {
	struct ranked_route route;
	uint32_t count, room;
	struct index_entry entries[];
};

static uint64_t high_word(enum route_group group, uint32_t value, uint8_t tos)
{
	return ((uint64_t)group << 32 | value) << TOS_BITS | (uint8_t)~tos;
}

static struct treap_key key_of(enum route_group group, uint32_t value,
			       const struct route_attrs *attrs, uint32_t rank)
{
	const uint32_t preference =
		group == GROUP_ALL ? (uint32_t)(FIB_PREF_HIGH - attrs->preference) : 0;
	return (struct treap_key){high_word(group, value, attrs->tos),
				  (uint64_t)attrs->metric << 32 | preference,
				  (uint64_t)attrs->age << 32 | rank};
}

static struct indexed_route *owner_of(const struct treap_node *node)
{
	return CONTAINER_OF(node, const struct index_entry, node)->owner;
}

/* The route of @node, if that is an entry of GROUP_ALL. */
static struct ranked_route route_in_all(const struct treap_node *node)
{
	return node && node->key.high >> TOS_BITS == 0 ? owner_of(node)->route
						       : (struct ranked_route){0};
}

static struct indexed_route *find_route(const struct route_index *index, struct ranked_route route)
{
	return owner_of(
		fib__treap_from(&index->entries, key_of(GROUP_ALL, 0, route.attrs, route.rank)));
}

static void add_entry(struct indexed_route *indexed, enum route_group group, uint32_t value)
{
	indexed->entries[indexed->count++] = (struct index_entry){
		.node.key = key_of(group, value, indexed->route.attrs, indexed->route.rank),
		.owner = indexed};
}

/* An IPv4 delete names a route by its first path, and an IPv6 delete by any. */
static size_t named_paths(const struct route_attrs *attrs)
{
	if (!attrs->nexthop || attrs->nexthop->id)
		return 0;
	return attrs->family == AF_INET ? 1 : attrs->nexthop->paths->count;
}

static void add_path_entries(struct indexed_route *indexed, const struct fib_path *path)
{
	add_entry(indexed, GROUP_LINK, path->ifindex);
	if (!path->gateway.family)
		return;
	add_entry(indexed, GROUP_GATEWAY, fib__gateway_hash(&path->gateway, 0));
	add_entry(indexed, GROUP_ADJACENCY, fib__gateway_hash(&path->gateway, path->ifindex));
}

static size_t route_size(size_t room)
{
	return sizeof(struct indexed_route) + room * sizeof(struct index_entry);
}

struct indexed_route *fib__index_prepare(struct fib_router *router, struct ranked_route route)
{
	const struct route_attrs *attrs = route.attrs;
	const size_t paths = named_paths(attrs);
	const size_t room = FIXED_ENTRIES + (attrs->family == AF_INET ? 1U : 0) +
			    (paths ? paths * ENTRIES_PER_PATH : 1);
	struct indexed_route *indexed = new_object(router, route_size(room));
	if (!indexed)
		return NULL;
	*indexed = (struct indexed_route){.route = route, .room = (uint32_t)room};
	add_entry(indexed, GROUP_ALL, 0);
	add_entry(indexed, fib__class_of(attrs), 0);
	if (attrs->family == AF_INET)
		add_entry(indexed, GROUP_CONTENT, fib__attrs_hash(router, attrs));
	if (!attrs->nexthop)
		add_entry(indexed, GROUP_LINK, 0);
	else if (attrs->nexthop->id)
		add_entry(indexed, GROUP_OBJECT, attrs->nexthop->id);
	for (size_t i = 0; i < paths; i++)
		if (attrs->nexthop->paths->at[i].adjacency)
			add_path_entries(indexed, &attrs->nexthop->paths->at[i].adjacency->spec);
	return indexed;
}

void fib__index_discard(struct fib_router *router, struct indexed_route *indexed)
{
	if (indexed)
		free_object(router, indexed, route_size(indexed->room));
}

void fib__index_insert(struct route_index *index, struct indexed_route *indexed)
{
	for (size_t i = 0; i < indexed->count; i++)
		fib__treap_insert(&index->entries, &indexed->entries[i].node,
				  indexed->entries[i].node.key);
	index->count++;
}

static void remove_route(struct fib_router *router, struct route_index *index,
			 struct indexed_route *indexed)
{
	for (size_t i = 0; i < indexed->count; i++)
		fib__treap_remove(&index->entries, &indexed->entries[i].node);
	index->count--;
	fib__index_discard(router, indexed);
}

void fib__index_remove(struct fib_router *router, struct route_index *index,
		       struct ranked_route route)
{
	remove_route(router, index, find_route(index, route));
}

void fib__index_set_rank(struct route_index *index, struct ranked_route route, uint32_t rank)
{
	struct indexed_route *indexed = find_route(index, route);
	indexed->route.rank = rank;
	for (size_t i = 0; i < indexed->count; i++)
		indexed->entries[i].node.key.low = (uint64_t)route.attrs->age << 32 | rank;
}

static struct ranked_route first_in(const struct route_index *index, enum route_group group,
				    const struct route_filter *filter)
{
	const struct treap_key from = {high_word(group, filter->value, filter->tos),
				       (uint64_t)filter->metric << 32,
				       (uint64_t)filter->min_age << 32};
	for (const struct treap_node *node = fib__treap_from(&index->entries, from);
	     node && node->key.high == from.high &&
	     (filter->any_metric || node->key.middle == from.middle);
	     node = fib__treap_next(&index->entries, node))
		if (!filter->accepts || filter->accepts(owner_of(node)->route.attrs, filter->ctx))
			return owner_of(node)->route;
	return (struct ranked_route){0};
}

struct ranked_route fib__index_first(const struct route_index *index,
				     const struct route_filter *filter)
{
	struct ranked_route first = {0};
	if (filter->group != GROUP_ALL)
		return first_in(index, filter->group, filter);
	for (enum route_group group = GROUP_STALE; group <= GROUP_PLAIN; group++)
		first = fib__listed_first(first, first_in(index, group, filter));
	return first;
}

struct route_gap fib__index_gap(const struct route_index *index, const struct route_attrs *attrs,
				uint32_t rank)
{
	const struct treap_key key = key_of(GROUP_ALL, 0, attrs, rank);
	const struct treap_node *after = fib__treap_from(&index->entries, key);
	if (after && route_in_all(after).rank == rank)
		after = fib__treap_next(&index->entries, after);
	return (struct route_gap){route_in_all(fib__treap_before(&index->entries, key)),
				  route_in_all(after)};
}

static uint32_t hash_prefix(const struct fib_router *router, const struct prefix_ref *prefix)
{
	uint64_t hash = hash_word(router->seed, (uintptr_t)prefix->table + prefix->dst.len);
	hash = hash_bytes(hash, &prefix->dst.addr, sizeof(prefix->dst.addr));
	return hash_finish(hash_bytes(hash, &prefix->src.addr, sizeof(prefix->src.addr)));
}

static bool is_of_prefix(const struct set_node *node, const void *wanted)
{
	const struct prefix_ref *a = &CONTAINER_OF(node, const struct route_index, node)->prefix,
				*b = wanted;
	return a->table == b->table && prefix_equal(&a->dst, &b->dst) &&
	       prefix_equal(&a->src, &b->src);
}

struct route_index *fib__index_find(const struct fib_router *router,
				    const struct prefix_ref *prefix)
{
	if (!router->route_indexes.count)
		return NULL;
	struct set_node *node = fib__set_find(&router->route_indexes, hash_prefix(router, prefix),
					      is_of_prefix, prefix);
	return node ? CONTAINER_OF(node, struct route_index, node) : NULL;
}

void fib__index_free(struct fib_router *router, struct route_index *index)
{
	while (index->entries.root)
		remove_route(router, index, owner_of(index->entries.root));
	fib__set_remove(&router->route_indexes, &index->node);
	free_object(router, index, sizeof(*index));
}

struct route_index *fib__index_new(struct fib_router *router, const struct prefix_ref *prefix,
				   const struct ranked_route *routes, size_t count)
{
	if (fib__set_reserve(&router->route_indexes, &router->heap))
		return NULL;
	struct route_index *index = new_object(router, sizeof(*index));
	if (!index)
		return NULL;
	*index = (struct route_index){.node.key = hash_prefix(router, prefix), .prefix = *prefix};
	fib__set_insert(&router->route_indexes, &index->node);
	for (size_t i = 0; i < count; i++) {
		struct indexed_route *indexed = fib__index_prepare(router, routes[i]);
		if (!indexed) {
			fib__index_free(router, index);
			return NULL;
		}
		fib__index_insert(index, indexed);
	}
	return index;
}

static void note_stale(struct treap *entries)
{
	for (const struct treap_node *node = fib__treap_from(entries, (struct treap_key){0});
	     route_in_all(node).attrs; node = fib__treap_next(entries, node)) {
		struct indexed_route *indexed = owner_of(node);
		struct treap_node *in_class = &indexed->entries[ENTRY_CLASS].node;
		if (!indexed->route.attrs->stale)
			continue;
		fib__treap_remove(entries, in_class);
		fib__treap_insert(
			entries, in_class,
			key_of(GROUP_STALE, 0, indexed->route.attrs, indexed->route.rank));
	}
}

void fib__indexes_note_stale(const struct fib_router *router)
{
	size_t position = 0;
	for (struct set_node *node; (node = fib__set_next(&router->route_indexes, &position));)
		note_stale(&CONTAINER_OF(node, struct route_index, node)->entries);
}

void fib__indexes_destroy(struct fib_router *router)
{
	size_t position = 0;
	for (struct set_node *node; (node = fib__set_next(&router->route_indexes, &position));)
		fib__index_free(router, CONTAINER_OF(node, struct route_index, node));
	fib__set_destroy(&router->route_indexes, &router->heap);
}
