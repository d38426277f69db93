/* SPDX-License-Identifier: MIT */
/*
 * Routes that are held back, to enter their store in one bulk add. Only a route that is alone at
 * its site is held. It is counted and has its references, and only its entry is missing.
 */
#include "router/routes.h"

#define FIRST_ROOM 64
#define FAST_ROOM  ((size_t)1 << 21) /* up to here the room grows eightfold, which copies little */

static struct site site_of(const struct load *load, const struct fib_route *entry)
{
	return (struct site){load->table, entry->dst, entry->src};
}

/* Add a held route the ordinary way, as a replacement if its prefix has come twice. */
static void add_singly(struct fib_router *router, const struct fib_route *entry)
{
	struct load *load = &router->load;
	const struct site site = site_of(load, entry);
	struct record *record = record_at(router, entry->nexthop), model = *record;
	router->route_count--;
	const int error =
		fib__route_insert(router, &site, FIB_VERB_REPLACE, &model, (struct alias){0});
	if (error && error != -EEXIST)
		load->error = error;
	fib__record_put(router, record);
	fib__table_put(router, site.table);
}

void fib__load_commit(struct fib_router *router)
{
	struct load *load = &router->load;
	const size_t count = load->count;
	const bool was_open = load->is_open;
	if (!load->entries)
		return;
	load->is_open = false;
	load->count = 0;
	if (count && fib_add_bulk(load->table->routes, load->entries, count, NULL))
		for (size_t i = 0; i < count; i++)
			add_singly(router, &load->entries[i]);
	if (count)
		advance_epoch(router);
	fib__load_free(router);
	load->is_open = was_open;
}

void fib__load_free(struct fib_router *router)
{
	struct load *load = &router->load;
	free_object(router, load->entries, load->room * sizeof(*load->entries));
	load->entries = NULL;
	load->room = 0;
}

static bool make_room(struct fib_router *router, struct load *load)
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

bool fib__load_hold(struct fib_router *router, struct table *table, const struct fib_route *entry)
{
	struct load *load = &router->load;
	if (!load->is_open || entry->src.len || load->count == FIB_MAX_ROUTES)
		return false;
	if (load->count && load->table != table)
		fib__load_commit(router);
	if (!make_room(router, load))
		return false;
	load->table = table;
	load->entries[load->count++] = *entry;
	return true;
}

void fib__load_reveal(struct fib_router *router, const struct site *site)
{
	struct load *load = &router->load;
	if (!load->count || load->table != site->table ||
	    !prefix_equal(&load->entries[load->count - 1].dst, &site->dst))
		return;
	load->is_open = false;
	add_singly(router, &load->entries[--load->count]);
	load->is_open = true;
}

ssize_t fib_router_load(struct fib_router *router, struct fib_rt_change *changes, size_t n)
{
	if (!router || !is_mirror(router) || (n && !changes))
		return -EINVAL;
	ssize_t failed = 0;
	router_lock(router)->load.is_open = true;
	for (struct fib_rt_change *change = changes; n--; change++) {
		const bool adds = change->verb < FIB_VERB_CHANGE;
		change->result =
			adds ? fib__route_change(router, change->verb, &change->route, false)
			     : -EINVAL;
		failed += change->result != 0;
	}
	router->load.is_open = false;
	fib__heap_poll(&router->heap);
	router_unlock(router, 0);
	return failed;
}

int fib_router_end_load(struct fib_router *router)
{
	if (!router)
		return -EINVAL;
	fib__change_begin(router);
	const int error = router->load.error;
	router->load.error = 0;
	return fib__change_end(router, error);
}
