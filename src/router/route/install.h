/* SPDX-License-Identifier: MIT */
/* Putting one route into its table, and taking one out, with all that refers to it. */
#ifndef FIB_ROUTER_ROUTE_INSTALL_H
#define FIB_ROUTER_ROUTE_INSTALL_H

#include "router/route/list.h"

/*
 * Add a route like @model, in place of @old if that is a route. @end is as for fib__rank_choose().
 * Return: as fib_add().
 */
int fib__route_install(struct fib_router *router, struct route_list *list,
		       const struct route_attrs *model, struct ranked_route old, uint32_t end);

/* It needs no memory. */
void fib__route_uninstall(struct fib_router *router, struct route_list *list,
			  struct ranked_route route);

/* Remove every route that has @attrs, which go with the last. Return: their number. */
size_t fib__routes_uninstall(struct fib_router *router, struct route_attrs *attrs);

/* The same for all attributes on @users, a list of struct route_attrs. */
void fib__routes_uninstall_users(struct fib_router *router, struct cds_list_head *users);

/* Remove the routes of the next hops that the change under way has orphaned. */
void fib__routes_uninstall_orphans(struct fib_router *router);

/*
 * Count a route, and give it its references and room in the bag of @attrs, but no entry there or in
 * the store. Return: 0, -ENOMEM or -ENOSPC.
 */
int fib__route_count_in(struct fib_router *router, const struct prefix_ref *prefix,
			const struct route_attrs *model, bool replaces, struct route_attrs **attrs);

/* The reverse, once its prefix is in the bag. */
void fib__route_count_out(struct fib_router *router, const struct prefix_ref *prefix,
			  struct route_attrs *attrs);

#endif
