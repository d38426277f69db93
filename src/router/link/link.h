/* SPDX-License-Identifier: MIT */
/* Links, and what follows when one changes state or goes away. */
#ifndef FIB_ROUTER_LINK_LINK_H
#define FIB_ROUTER_LINK_LINK_H

#include "router/lookup/types.h"

/* All that a caller says of a link. */
struct link_spec {
	struct fib_link link;
	struct fib_link_config config;
};

/* @config may be NULL. */
bool fib__link_is_valid(const struct fib_link *link, const struct fib_link_config *config);

/* What the link is to be. For a NULL @config, it keeps what it has. */
struct link_spec fib__link_spec(const struct fib_router *router, const struct fib_link *link,
				const struct fib_link_config *config);

struct link_spec fib__link_read(const struct link *link);

/* Return: whether the link is as @spec says already. It is then no longer stale. */
bool fib__link_refresh(const struct fib_router *router, const struct link_spec *spec);

/* @brings_rule is for a router's first VRF. Return: as fib_router_configure_link(). */
int fib__link_set(struct fib_router *router, const struct link_spec *spec, bool brings_rule);

/* Call the callback, if there is one. Either link may be NULL. */
void fib__link_notify(const struct fib_router *router, const struct fib_link *old,
		      const struct link *now);

/* Return: 0, or for a VRF why its members cannot leave it. */
int fib__link_remove(struct fib_router *router, struct link *link);

/* The next link from *@position, which starts at 0; NULL at the end. */
struct link *fib__link_next(const struct fib_router *router, size_t *position);

#endif
