/* SPDX-License-Identifier: MIT */
/*
 * The hardware addresses of neighbours, in libfib tables of host routes. A route's next hop is the
 * index of an entry, which is reused only when the tables' release hook says that no reader has it.
 *
 * Threads: one writer, and any number of readers.
 */
#ifndef FORWARD_NEIGHBOURS_H
#define FORWARD_NEIGHBOURS_H

#include <libfib/router_types.h>

#include "fibrouter/wire.h"

enum { MAX_NEIGHBOURS = 1 << 18 };

struct neighbour_key {
	union fib_address address; /* unused bytes are zero */
	uint32_t family;
	uint32_t port; /* a place in struct ports */
};

struct neighbour {
	uint8_t mac[MAC_SIZE];
	bool stale; /* usable, but the kernel should check it if it is used */
};

struct neighbours;

struct neighbours *neighbours_create(size_t port_count);
void neighbours_destroy(struct neighbours *neighbours);

/* Call it in a read section. Return: NULL, or an entry that stays as it is until that ends. */
const struct neighbour *neighbours_find(const struct neighbours *neighbours,
					const struct neighbour_key *key);

/* Return: 0 or a negative errno, in which case the old entry is gone too. */
int neighbours_set(struct neighbours *neighbours, const struct neighbour_key *key,
		   const struct neighbour *value);
void neighbours_remove(struct neighbours *neighbours, const struct neighbour_key *key);

/* For the writer: whether the neighbour is missing or stale. */
bool neighbours_need(const struct neighbours *neighbours, const struct neighbour_key *key);

/* Around a fresh listing: the sweep removes what has not been set since the mark. */
void neighbours_mark(struct neighbours *neighbours);
void neighbours_sweep(struct neighbours *neighbours);

#endif
