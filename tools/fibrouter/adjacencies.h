/* SPDX-License-Identifier: MIT */
/*
 * What sending needs to know of each adjacency, by the index that the router gives it.
 *
 * Threads: one writer, and any number of readers, each inside a read section of the router.
 */
#ifndef FORWARD_ADJACENCIES_H
#define FORWARD_ADJACENCIES_H

#include <stdatomic.h>

#include <libfib/router_types.h>

/* The array is this long from the start, so it never moves. Untouched pages cost nothing. */
enum { ADJACENCY_LIMIT = 1 << 22 };

struct adjacency {
	union fib_address gateway; /* unused bytes are zero */
	uint32_t gateway_family;   /* 0: each destination is on the link */
	uint32_t ifindex;	   /* 0 while the index is free */
	_Atomic uint32_t mtu4, mtu6;
};

/* To be freed with free(). */
struct adjacency *adjacencies_create(void);

/* What the router's adjacency_changed hook is told. */
void adjacencies_follow(struct adjacency *adjacencies, uint32_t index,
			const struct fib_adjacency *now);

#endif
