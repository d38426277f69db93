/* SPDX-License-Identifier: MIT */
/* Applying a file's events to its list of routes. */
#ifndef TOOLS_ROUTEFILE_STORE_H
#define TOOLS_ROUTEFILE_STORE_H

#include "routefile/routefile.h"
#include "routefile/span.h"

#define STORE_MAX_ROUTES 50000000

/*
 * Apply @op as a table would, and log it if @log. A withdrawn route keeps its place until
 * store_finish(). @route->nexthop is set to the label that the key now has.
 * Return: 0, -EEXIST, -ENOSPC or -ENOMEM.
 */
int store_apply(struct routefile *file, enum fib_op op, struct fib_route *route, struct span label,
		bool log);

/*
 * Add @route without a label, and without a search for its key, which takes much of the time of
 * a plain list. Return: false if it must go to store_apply(), which first drops any repeats.
 */
bool store_append(struct routefile *file, const struct fib_route *route);

/* A hint that store_apply() will soon get @route, whose lookup would miss the cache. */
void store_expect(const struct routefile *file, const struct fib_route *route);

/* Drop the withdrawn routes, and what only store_apply() needs. */
void store_finish(struct routefile *file);

#endif
