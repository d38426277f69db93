/* SPDX-License-Identifier: MIT */
/* What add, append, prepend, replace, change and delete do to the routes of a prefix. */
#ifndef FIB_ROUTER_ROUTE_VERBS_H
#define FIB_ROUTER_ROUTE_VERBS_H

#include "router/route/list.h"

/* One change to the routes of a prefix. */
struct route_change {
	struct fib_router *router;
	struct route_list list;
	bool is_report; /* it is what a feed's source has done, not what a user asks for */
};

void fib__change_open(struct route_change *change, struct fib_router *router,
		      const struct prefix_ref *prefix, bool is_report);

/* Add a route like @model as @verb says. @model gets its age. Return: as fib_router_route(). */
int fib__route_add(struct route_change *change, enum fib_verb verb, struct route_attrs *model);

/* Replace with @model, and delete what a delete of @old would, so that no lookup falls between. */
int fib__route_swap(struct route_change *change, const struct fib_rt *old,
		    struct route_attrs *model);

/* Return: as fib_router_route(). */
int fib__route_delete(struct fib_router *router, const struct fib_rt *route, bool is_report);

#endif
