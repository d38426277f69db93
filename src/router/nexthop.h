/* SPDX-License-Identifier: MIT */
/* Next hops and their hops, for the writer. */
#ifndef FIB_ROUTER_NEXTHOP_H
#define FIB_ROUTER_NEXTHOP_H

#include "router/state.h"

/* Paths that a route spells out, checked and in the form that fib__check_path() leaves. */
struct spelling {
	const struct fib_path *paths;
	size_t count;
	uint8_t family;
	bool to_host;
};

/* Find or make the next hop of @spelling, and take a reference. Return: 0 or -ENOMEM. */
int fib__nexthop_spell(struct fib_router *router, const struct spelling *spelling,
		       struct nexthop **out);

/* A copy of @model with @count empty paths and one reference; NULL if there is no memory. */
struct nexthop *fib__nexthop_new(struct fib_router *router, const struct nexthop *model,
				 size_t count);
void fib__nexthop_put(struct fib_router *router, struct nexthop *nexthop);

/* Share the hashes among the live paths again. */
void fib__nexthop_balance(struct nexthop *nexthop);

/* The paths that have not been taken out. */
size_t fib__nexthop_width(const struct nexthop *nexthop);

/* Copy them to @out, with their weights and those of @states that they are in. Return: how many. */
size_t fib__nexthop_read(const struct nexthop *nexthop, uint32_t states, struct fib_path *out);

struct paths *fib__paths_new(struct fib_router *router, struct nexthop *nexthop, size_t count);
void fib__paths_retire(struct fib_router *router, struct paths *paths);

/* Point @path at @hop, or at nothing. Its next hop then needs balancing. */
void fib__path_attach(struct path *path, struct hop *hop);

/* Give an empty @path a hop of its own. Return: 0 or -ENOMEM. */
int fib__path_fill(struct fib_router *router, struct path *path, const struct fib_path *spec);

/* Retire a hop that no path uses any more. */
void fib__hop_retire(struct fib_router *router, struct hop *hop);

/* Bring the hops that routes of @family spell out on @link, or all for 0, in line with it. */
enum hop_event {
	HOPS_REFRESH, /* its carrier, options or MTU changed */
	HOPS_REVIVE,  /* it came up, or got an IPv4 address */
	HOPS_SEVER,   /* it went down */
	HOPS_ABANDON, /* it lost its last IPv4 address, which ends local routes too */
	HOPS_UNLINK,  /* it is going away */
};
void fib__hops_update(struct fib_router *router, struct link *link, int family,
		      enum hop_event event);

/* object.c */

struct nexthop *fib__object_find(const struct fib_router *router, uint32_t id);

/* Take an object out of its groups and doom its routes. */
void fib__object_remove(struct fib_router *router, struct nexthop *object);
void fib__objects_remove_on(struct fib_router *router, struct link *link);

/* gateway.c */

/* What a path is checked for. */
struct path_use {
	uint8_t family, scope;
	uint32_t table; /* 0 for an object */
	bool to_host;
	bool trusted; /* it needs only a link that exists */
};

/* Check @path, find its link, and clear what it does not use. Return: as fib_router_route(). */
int fib__check_path(const struct fib_router *router, const struct path_use *use,
		    struct fib_path *path);

/* Whether a route of @table may prefer @source. */
bool fib__is_own_address(const struct fib_router *router, const struct fib_prefix *source,
			 uint32_t table, uint32_t ifindex);

#endif
