/* SPDX-License-Identifier: MIT */
/* Prefix arithmetic for tests and their models. It shares no code with the library. */
#ifndef SUPPORT_PREFIX_H
#define SUPPORT_PREFIX_H

#include <libfib/fib.h>

#include "support/random.h"

/* "192.0.2.0/24", or an address as a host prefix. It keeps host bits, and aborts on bad text. */
struct fib_prefix prefix_of(const char *text);

/* For messages, as prefix_text(&p).text. */
struct prefix_text {
	char text[INET6_ADDRSTRLEN + 4];
};
struct prefix_text prefix_text(const struct fib_prefix *p);

/* 32 or 128. */
unsigned int family_width(int family);

/* Bit 0 is the most significant. */
bool prefix_bit(const struct fib_prefix *p, unsigned int bit);
void prefix_flip_bit(struct fib_prefix *p, unsigned int bit);

/* The first @len bits of the address of @p. */
struct fib_prefix prefix_cut(const struct fib_prefix *p, unsigned int len);

/* Whether @inner equals @outer or lies inside it. */
bool prefix_covers(const struct fib_prefix *outer, const struct fib_prefix *inner);

/* By address, then length. */
int prefix_compare(const struct fib_prefix *a, const struct fib_prefix *b);

/* Addresses: the one before @p, its first, its last, and the one after. They wrap around. */
#define PREFIX_EDGES 4
void prefix_edges(const struct fib_prefix *p, struct fib_prefix edges[PREFIX_EDGES]);

/* A random prefix of length @len that shares the leading bits of @outer. */
struct fib_prefix prefix_random_in(struct rng *rng, const struct fib_prefix *outer,
				   unsigned int len);

#endif
