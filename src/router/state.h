/* SPDX-License-Identifier: MIT */
/*
 * The router itself, and where its objects come from. lookup/types.h has the objects.
 *
 * Fields marked "shared" change under readers, through PUBLISH() and FOLLOW(). The others are fixed
 * before readers can reach them, or are the writer's alone.
 */
#ifndef FIB_ROUTER_STATE_H
#define FIB_ROUTER_STATE_H

#include <errno.h>
#include <pthread.h>

#include <libfib/router.h>
#include <urcu/list.h>

#include "base/prefix.h"
#include "base/set.h"
#include "base/treap.h"

enum { PROTOCOL_KERNEL = 2, PROTOCOL_RA = 9 };

enum { TABLE_LOCAL, TABLE_MAIN, TABLE_DEFAULT, STANDARD_TABLES };

/* What lookups of one family start from. */
struct family_state {
	struct router_table *standard[STANDARD_TABLES];
	struct rule_block *rules;	      /* shared */
	const struct link_rules *usual_rules; /* shared: of links that have none of their own */
	struct local_filter *local_filter;    /* shared */
	uint32_t ruled_links;		      /* shared: how many have rules of their own */
	uint32_t named_rules;		      /* shared: how many have an "iif" or an "oif" */
	bool shortcut;			      /* shared: the rules are the defaults */
	bool merged;			      /* shared: local and main are searched as one */
};

/* See registry/numbering.h. */
struct numbering {
	struct number_slots *slots; /* shared */
	size_t count;		    /* of those that have ever been taken */
	size_t first_free;	    /* a place among the slots, or 0 */
};

/* Routes that are held back: see route/load.c. */
struct bulk_load {
	int error;
	struct router_table *table;
	struct fib_route *entries;
	size_t count, room;
};

/* What may have retired memory outside the router's own heap: see txn.c. */
struct garbage_watch {
	struct cds_list_head changed, waiting; /* of struct watched_store */
	struct deferred timer;
	bool timer_is_set, timer_has_fired;
	bool in_locals;
};

/* Removals need no memory, so the room to describe them is taken beforehand. */
enum { BEFORE, AFTER };
struct change_room {
	struct fib_path paths[2][FIB_MAX_PATHS];
	struct fib_member members[2][FIB_MAX_PATHS];
};

struct fib_router {
	const struct rcu_flavor_struct *flavor;
	struct numbering values, adjacencies;
	/*
	 * Shared. A lookup starts again if this moves while it runs. Links, addresses, next hops
	 * and rules advance it. A route advances only the version of its table.
	 */
	uint32_t epoch;
	uint32_t flags;
	uint32_t hash_seed;
	struct family_state families[2];
	uint32_t vrf_count; /* shared */
	struct set links;
	struct fib_locals *locals;
	struct exceptions *exceptions; /* shared */
	uint64_t seed;

	_Alignas(CACHE_LINE) struct fib_router_opts opts;
	const struct intake *intake; /* whether it checks its input or trusts a feed */
	pthread_mutex_t lock;	     /* recursive, so that a listing's callback can read */
	uint32_t route_changes;	     /* shared: the sum of the versions of all tables */
	struct heap heap;
	struct garbage_watch garbage;
	struct set names, objects, inline_nexthops, attrs, route_indexes, tables[2];
	struct treap by_source[2];	 /* of attributes that depend on their preferred source */
	struct treap by_expiry;		 /* of the extras of attributes */
	struct treap addresses[2];	 /* of all links, by address and VRF */
	struct change_room *change_room; /* for the arguments of callbacks; NULL without any */
	struct cds_list_head all_tables;
	struct cds_list_head ipv6_rejects; /* attributes that reject and have no next hop */
	struct cds_list_head orphans;	   /* next hops whose routes go at the end of the change */
	struct cds_list_head common_rules[2], own_rules[2]; /* see rule/by_link.c */
	uint64_t last_rule_serial, last_address_serial;
	bool compiles_by_link;
	size_t closed_bytes; /* of the stores of tables that await a grace period */
	size_t route_count, address_count, rule_counts[2];
	size_t unsupported_count; /* see struct fib_router_stats */
	uint32_t last_name_id, last_serial;
	bool has_had_vrf;
	struct bulk_load load;
};

/* In a removal, a field that is zero matches all unless it is meant @exactly. */
static inline bool number_agrees(uint32_t have, uint32_t wanted, bool exactly)
{
	return have == wanted || (!wanted && !exactly);
}

static inline bool bytes_equal(const void *a, size_t a_size, const void *b, size_t b_size)
{
	return a_size == b_size && (!a_size || memcmp(a, b, a_size) == 0);
}

ALWAYS_INLINE void *new_object(struct fib_router *router, size_t size)
{
	return fib__alloc(&router->heap, HEAP_OTHER, object_size(size));
}

ALWAYS_INLINE void free_object(struct fib_router *router, void *object, size_t size)
{
	fib__free(&router->heap, HEAP_OTHER, object, object_size(size));
}

ALWAYS_INLINE void retire_object(struct fib_router *router, void *object, size_t size)
{
	fib__retire(&router->heap, HEAP_OTHER, object, object_size(size));
}

#endif
