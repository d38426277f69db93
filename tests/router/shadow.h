/* SPDX-License-Identifier: MIT */
/*
 * What a dataplane keeps of a router from its hooks alone. A callback that names something absent,
 * or a word that is released twice, fails the test.
 */
#ifndef ROUTER_SHADOW_H
#define ROUTER_SHADOW_H

#include <libfib/router.h>

#define SHADOW_ROOM 4096

/* A multiset of digests. */
struct shadow_set {
	size_t count;
	uint64_t at[SHADOW_ROOM];
};

struct shadow {
	struct shadow_set things; /* routes, objects and links */
	struct shadow_set words;
	uint64_t last_word;
	size_t calls; /* of the callbacks for changes */
};

/* Start @shadow as a new router is, and add its hooks to @opts. */
struct fib_router_opts shadow_start(struct shadow *shadow, struct fib_router_opts opts);

/* Fail unless @shadow has just what @router lists. */
void shadow_check(const struct shadow *shadow, const struct fib_router *router);

#endif
