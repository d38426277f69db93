/* SPDX-License-Identifier: MIT */
/* One gateway on one link, with the state that it takes from the link. */
#ifndef FIB_ROUTER_NEXTHOP_ADJACENCY_H
#define FIB_ROUTER_NEXTHOP_ADJACENCY_H

#include "router/lookup/types.h"

static inline bool adjacency_is_live(const struct adjacency *adjacency)
{
	return adjacency && !(adjacency->state & FIB_PATH_DEAD);
}

static inline uint64_t adjacency_word(const struct adjacency *adjacency)
{
	return adjacency->is_attached ? adjacency->decision.user : adjacency->spec.user;
}

/* Check the form of a path for @family, and clear what it does not use. Return: 0 or -EINVAL. */
int fib__path_normalise(struct fib_path *path, uint8_t family);

static inline bool encap_is_valid(const struct fib_encap *encap)
{
	return !encap->size || (encap->type && encap->data);
}

static inline bool encap_equal(const struct fib_encap *a, const struct fib_encap *b)
{
	return a->type == b->type && bytes_equal(a->data, a->size, b->data, b->size);
}

/* Whether @adjacency was made from a path like the normalised @spec. */
bool fib__adjacency_is_of(const struct adjacency *adjacency, const struct fib_path *spec);

/* An adjacency of @owner, as yet without a path or a state. Return: 0, -ENOMEM or -ENOSPC. */
int fib__adjacency_new(struct fib_router *router, struct nexthop *owner,
		       const struct fib_path *spec, struct adjacency **out);

/* Retire an adjacency that no path uses any more. */
void fib__adjacency_retire(struct fib_router *router, struct adjacency *adjacency);

/* Take the link's carrier and MTU. The next hops that use it then need balancing. */
void fib__adjacency_follow_link(struct adjacency *adjacency, bool is_down);

/* The same for that of an object, which is down only under FIB_ROUTER_KEEP_NEXTHOPS. */
void fib__adjacency_follow_as_object(const struct fib_router *router, struct adjacency *adjacency);

/* Whether the link has a carrier as far as this adjacency goes. */
bool fib__adjacency_has_carrier(const struct adjacency *adjacency);

/* Whether loss of carrier makes it dead. */
bool fib__adjacency_needs_carrier(const struct adjacency *adjacency);

#endif
