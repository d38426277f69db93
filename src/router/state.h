/* SPDX-License-Identifier: MIT */
/*
 * What a router is made of.
 *
 *   rules -> table -> value -> record -> nexthop -> path -> hop -> link
 *
 * A route is an entry of a table. Its value numbers a record, which holds all that is not the
 * prefix and is shared by every route that agrees with it; so values stay small and the index
 * narrow. The routes of one prefix are ranked by the table's metric in the order in which lookups
 * try them. Records share next hops in turn, so that a change to one reaches all its routes at
 * once.
 *
 * Fields marked "shared" change under readers, through PUBLISH() and FOLLOW(). The others are fixed
 * before readers can reach them, or are the writer's alone.
 */
#ifndef FIB_ROUTER_STATE_H
#define FIB_ROUTER_STATE_H

#include <errno.h>
#include <pthread.h>

#include <libfib/router.h>

#include "base/prefix.h"
#include "router/chain.h"
#include "router/set.h"

enum { PROTOCOL_KERNEL = 2, PROTOCOL_RA = 9 };

/* An interface name. Rules hold names, which outlast the links that bear them. */
struct name {
	struct set_node node;
	uint32_t id; /* not 0 */
	uint32_t refs;
	struct link *link;
	char text[FIB_NAME_SIZE];
};

struct ifaddr {
	struct ifaddr *next;
	struct fib_ifaddr info;
	uint8_t added_routes; /* a bit for each that the change under way has added */
	bool stale;
};

struct link {
	struct set_node node; /* the index */
	uint32_t name_id;     /* shared */
	uint32_t flags, mtu;
	struct name *name;
	struct ifaddr *addresses; /* oldest first */
	struct chain *hops;
	bool stale;
};

/* Beside enum fib_path_flags in a hop's state. */
enum hop_state { HOP_SEVERED = 8 }; /* dead by more than loss of carrier */

/* A gateway on a link. The next hop that made it owns it, and groups borrow it. */
struct hop {
	struct fib_decision decision; /* but for the route's share and the MTU */
	uint32_t mtu;		      /* shared */
	uint32_t state;		      /* shared */
	uint32_t serial;	      /* what path MTU exceptions know it by */
	bool has_exceptions;
	struct fib_path spec;
	struct link *link;
	struct nexthop *owner;
	struct chain on_link;
	struct chain *paths;
	struct fib_router *router;
	struct deferred release;
};

struct path {
	struct hop *hop; /* shared; NULL once taken out */
	uint32_t bound; /* shared: it owns the 31-bit hashes below this that no earlier path owns */
	uint32_t weight;
	struct nexthop *nexthop;
	struct chain of_hop;
};

struct paths {
	size_t count;
	struct path at[];
};

/* An object, a group, or the paths that routes spell out, which are shared by content. */
struct nexthop {
	struct hop *only;    /* shared: the one live hop, if there is exactly one */
	struct paths *paths; /* shared */
	struct set_node node;
	uint32_t id; /* 0 for paths that routes spell out */
	size_t refs;
	size_t ipv6_records, host_records; /* those of its records that restrict a replacement */
	enum fib_nexthop_kind kind;
	uint8_t family, protocol;
	bool to_host; /* of local routes, which the state of the link does not concern */
	bool listed;  /* in the router's set of objects or of paths */
	bool doomed;  /* its routes are to be swept */
	bool stale;
};

/* What lookups need to know of a route's prefix without reading the route store. */
enum span { SPAN_OTHER, SPAN_DEFAULT, SPAN_HOST, SPAN_SCOPED };

struct record {
	struct nexthop *nexthop; /* NULL if the route needs none */
	uint32_t table;
	uint32_t mtu;
	uint8_t type, tos, span;
	uint8_t source_family; /* shared: 0 once the address has gone */
	bool tied;	       /* shared: an IPv6 route of it has had a rival of equal metric */
	uint8_t family, scope, protocol;
	union fib_address source;
	int32_t error;
	uint32_t metric;
	uint32_t age; /* orders the IPv6 routes of one metric */
	int8_t preference;
	bool has_src;	 /* the route has a source prefix */
	bool of_address; /* an address brought it */
	bool stale;
	uint32_t value;
	struct set_node node;
	size_t refs;
	struct fib_prefix sample; /* the destination of its latest route */
	struct fib_router *router;
	struct deferred release;
};

/* A free slot holds the next free value. */
struct record_slots {
	size_t capacity;
	union record_slot {
		struct record *record;
		size_t next_free;
	} at[];
};

struct table {
	struct fib_table *routes; /* shared; NULL until the first route */
	size_t source_routes;	  /* shared */
	struct set_node node;	  /* the id */
	uint8_t family;
	size_t refs;   /* routes, rules, and calls under way */
	size_t doomed; /* routes that the sweep under way has yet to find */
	struct chain in_router;
	struct fib_router *router;
	struct deferred release;
};

enum { TABLE_LOCAL, TABLE_MAIN, TABLE_DEFAULT, STANDARD_TABLES };

/* What lookups of one family start from. */
struct family {
	struct table *standard[STANDARD_TABLES];
	struct rule_block *rules; /* shared */
	bool shortcut;		  /* shared: the rules are the defaults */
	bool merged;		  /* shared: local and main are searched as one */
};

/* See load.c. */
struct load {
	bool is_open; /* inside fib_router_load() */
	int error;
	struct table *table;
	struct fib_route *entries;
	size_t count, room;
};

struct fib_router {
	const struct rcu_flavor_struct *flavor;
	struct record_slots *slots; /* shared */
	/*
	 * Shared. A lookup reads several things in turn, and starts again if this has moved.
	 * Changes to the main table alone, which are nearly all, leave it be: they are one of those
	 * things.
	 */
	uint32_t epoch;
	uint32_t flags;
	uint32_t hash_seed;
	struct family families[2];
	struct set links;
	struct fib_locals *locals;
	struct exceptions *exceptions; /* shared */
	uint64_t seed;

	_Alignas(CACHE_LINE) struct fib_router_opts opts;
	pthread_mutex_t lock; /* recursive, so that a listing's callback can read */
	struct heap heap;
	struct set names, objects, spelled, records, tables[2];
	struct chain *all_tables;
	size_t free_value, value_count;
	size_t closed_bytes; /* of the stores of tables that await a grace period */
	size_t route_count, address_count, rule_counts[2];
	uint32_t last_name_id, last_serial;
	bool needs_sweep;
	bool routes_are_resynced; /* during a mirror's sweep: stale addresses take no route along */
	struct load load;
};

ALWAYS_INLINE bool is_mirror(const struct fib_router *router)
{
	return router->flags & FIB_ROUTER_MIRROR;
}

ALWAYS_INLINE bool is_reject(unsigned int type)
{
	return type >= FIB_TYPE_BLACKHOLE && type <= FIB_TYPE_THROW;
}

/* In a removal, a field that is zero matches all unless it is meant @exactly. */
static inline bool number_agrees(uint32_t have, uint32_t wanted, bool exactly)
{
	return have == wanted || (!wanted && !exactly);
}

ALWAYS_INLINE struct link *link_find(const struct fib_router *router, uint32_t ifindex)
{
	struct set_node *node = fib__set_find(&router->links, ifindex, NULL, NULL);
	return node ? CONTAINER_OF(node, struct link, node) : NULL;
}

/* The slots are read after the value was, so they are new enough to hold it. */
ALWAYS_INLINE struct record *record_at(const struct fib_router *router, uint32_t value)
{
	return FOLLOW(FOLLOW(router->slots)->at[value].record);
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

ALWAYS_INLINE void advance_epoch(struct fib_router *router)
{
	PUBLISH(router->epoch, router->epoch + 1);
}

/* Reading back takes the writers' lock, which is no change to the router as callers see it. */
static inline struct fib_router *router_lock(const struct fib_router *router)
{
	struct fib_router *locked = (struct fib_router *)router;
	pthread_mutex_lock(&locked->lock);
	return locked;
}

static inline int router_unlock(struct fib_router *router, int result)
{
	pthread_mutex_unlock(&router->lock);
	return result;
}

/* Bracket a change other than to routes. The end sweeps the routes that it has doomed. */
void fib__change_begin(struct fib_router *router);
int fib__change_end(struct fib_router *router, int result);

/* 0, or -EAGAIN while a stalled reader holds back too much. */
int fib__may_grow(struct fib_router *router);

#endif
