/* SPDX-License-Identifier: MIT */
/* The attributes of routes, shared by content and numbered by the values that tables hold. */
#ifndef FIB_ROUTER_ROUTE_ATTRS_H
#define FIB_ROUTER_ROUTE_ATTRS_H

#include "router/lookup/types.h"

/* Find or make the attributes that equal @model, and take a reference. Return: 0 or -ENOMEM. */
int fib__attrs_get(struct fib_router *router, const struct route_attrs *model,
		   struct route_attrs **out);
void fib__attrs_put(struct fib_router *router, struct route_attrs *attrs);

/* Whether two describe the same route, whatever its age and origin; and a hash of just that. */
bool fib__attrs_agree(const struct route_attrs *a, const struct route_attrs *b);
uint32_t fib__attrs_hash(const struct fib_router *router, const struct route_attrs *attrs);

/* Whether an IPv6 route merges with its peers into one of many paths. */
bool fib__attrs_can_join(const struct route_attrs *attrs);

/*
 * Some attributes that prefer @source, or NULL. For IPv4 @domain is their table. For IPv6 it is the
 * table of their link's VRF or else main, and @ifindex is that link. 0 stands for all in both.
 */
struct route_attrs *fib__attrs_with_source(const struct fib_router *router,
					   const struct fib_prefix *source, uint32_t domain,
					   uint32_t ifindex);

/* The attributes that expire first, or NULL. */
struct route_attrs *fib__attrs_first_to_expire(const struct fib_router *router);

static inline const struct route_extras *extras_of(const struct route_attrs *attrs)
{
	static const struct route_extras none;
	return attrs->extras ? attrs->extras : &none;
}

/* Have the routes of @attrs prefer no source any more. */
void fib__attrs_forget_source(struct fib_router *router, struct route_attrs *attrs);

/* The next in use from *@position, which starts at 0; NULL at the end. */
struct route_attrs *fib__attrs_next(const struct fib_router *router, size_t *position);

/* Set @has_peer. */
void fib__attrs_note_peer(struct fib_router *router, struct route_attrs *attrs);

/* Free all, whatever their references. */
void fib__attrs_destroy(struct fib_router *router);

#endif
