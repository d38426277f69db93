/* SPDX-License-Identifier: MIT */
/* A held route is counted and has its references. Only its entries are missing. */
#include "router/route/load.h"

#include "router/registry/local_filter.h"
#include "router/registry/tables.h"
#include "router/route/attrs.h"
#include "router/route/describe.h"
#include "router/route/install.h"
#include "router/route/rank.h"
#include "router/route/verbs.h"

#define FIRST_ROOM 64
#define FAST_ROOM  ((size_t)1 << 21) /* up to here the room grows eightfold, which copies little */

/* Each insertion misses the cache, so the misses of this many overlap. */
#define PREFETCH_AHEAD 16

static struct prefix_ref prefix_of(const struct bulk_load *load, const struct fib_route *entry)
{
	return (struct prefix_ref){load->table, entry->dst, entry->src};
}

/* Put the held routes from @first on into the bags of their attributes. */
static void fill_bags(const struct fib_router *router, size_t first)
{
	const struct bulk_load *load = &router->load;
	for (size_t i = first; i < load->count; i++) {
		const struct fib_route *entry = &load->entries[i];
		const struct fib_route *ahead =
			&load->entries[MIN(i + PREFETCH_AHEAD, load->count - 1)];
		const struct prefix_ref prefix = prefix_of(load, entry),
					later = prefix_of(load, ahead);
		fib__bag_prefetch(router, attrs_at(router, ahead->nexthop), &later);
		fib__bag_insert(router, attrs_at(router, entry->nexthop), &prefix);
	}
}

/* Add a held route the ordinary way, as a replacement if its prefix has come twice. */
static void add_singly(struct fib_router *router, const struct fib_route *entry)
{
	const struct prefix_ref prefix = prefix_of(&router->load, entry);
	struct route_attrs *attrs = attrs_at(router, entry->nexthop), model = *attrs;
	struct route_change change;
	attrs->refs++;
	prefix.table->refs++;
	fib__route_count_out(router, &prefix, attrs);
	fib__change_open(&change, router, &prefix, true);
	const int error = fib__route_add(&change, FIB_VERB_REPLACE, &model);
	if (error && error != -EEXIST)
		router->load.error = error;
	fib__attrs_put(router, attrs);
	fib__table_put(router, prefix.table);
}

static void announce(struct fib_router *router)
{
	const struct bulk_load *load = &router->load;
	fib__table_changed(router, load->table);
	for (size_t i = 0; router->opts.route_changed && i < load->count; i++) {
		const struct prefix_ref prefix = prefix_of(load, &load->entries[i]);
		route_notify(router, &prefix, NULL, attrs_at(router, load->entries[i].nexthop));
	}
}

void fib__load_commit(struct fib_router *router)
{
	struct bulk_load *load = &router->load;
	if (!load->entries)
		return;
	fill_bags(router, 0);
	if (load->count && fib_add_bulk(load->table->routes, load->entries, load->count, NULL) == 0)
		announce(router);
	else
		for (size_t i = 0; i < load->count; i++)
			add_singly(router, &load->entries[i]);
	load->count = 0;
	/* One that stays full only lets more through. */
	for (size_t v6 = 0; v6 < 2; v6++)
		(void)fib__filter_tend(router, v6);
	fib__load_free(router);
}

void fib__load_free(struct fib_router *router)
{
	struct bulk_load *load = &router->load;
	free_object(router, load->entries, load->room * sizeof(*load->entries));
	load->entries = NULL;
	load->room = 0;
}

static bool make_room(struct fib_router *router, struct bulk_load *load)
{
	if (load->count < load->room)
		return true;
	const size_t room = MAX(load->room * (load->room < FAST_ROOM ? 8 : 2), (size_t)FIRST_ROOM);
	struct fib_route *entries = new_object(router, room * sizeof(*entries));
	if (!entries)
		return false;
	if (load->count)
		memcpy(entries, load->entries, load->count * sizeof(*entries));
	fib__load_free(router);
	load->entries = entries;
	load->room = room;
	return true;
}

int fib__load_add(struct fib_router *router, enum fib_verb verb, const struct prefix_ref *prefix,
		  struct route_attrs *model)
{
	struct bulk_load *load = &router->load;
	struct route_change change;
	if (load->count && load->table != prefix->table) {
		fib__load_commit(router);
	} else if (load->count && prefix_equal(&load->entries[load->count - 1].dst, &prefix->dst)) {
		/* The verb must see the earlier route of its prefix. */
		fill_bags(router, load->count - 1);
		add_singly(router, &load->entries[--load->count]);
	}
	fib__change_open(&change, router, prefix, true);
	if (change.list.count || prefix->src.len || load->count == FIB_MAX_ROUTES ||
	    !make_room(router, load))
		return fib__route_add(&change, verb, model);
	struct ranked_route route = {.rank = RANK_MIDDLE};
	const int error = fib__route_count_in(router, prefix, model, false, &route.attrs);
	if (error)
		return error;
	load->table = prefix->table;
	load->entries[load->count++] = store_entry(prefix, route);
	return 0;
}
