/* SPDX-License-Identifier: MIT */
/* Making prefixes, and keeping sets of them. */
#ifndef BENCH_PREFIX_H
#define BENCH_PREFIX_H

#include "common/range.h"
#include "workload/random.h"

#include <libfib/fib.h>

static inline const char *family_name(int family)
{
	return family == AF_INET ? "IPv4" : "IPv6";
}

/* The prefix of length @len, at most 64, whose address starts with the bits of @top. */
struct fib_prefix prefix_from_top(int family, uint64_t top, unsigned int len);

/* All of IPv4, or 2000::/3. */
struct fib_prefix prefix_of_internet(int family);

/* @prefix cut to at most @len bits. */
struct fib_prefix prefix_shortened(const struct fib_prefix *prefix, unsigned int len);

/* A prefix of length @len that has the bits of @outer, and random ones after them. */
struct fib_prefix prefix_inside(const struct fib_prefix *outer, unsigned int len,
				struct random *random);

uint64_t prefix_hash(const struct fib_prefix *prefix);

struct prefix_set {
	struct prefix_slot *slots;
	size_t mask;
};

/* @capacity bounds the number of different prefixes that are ever added. */
struct prefix_set prefix_set_new(size_t capacity);
void prefix_set_free(struct prefix_set *set);

/* The next hop that the set keeps with @prefix, or NULL if it lacks @prefix. */
uint32_t *prefix_set_find(const struct prefix_set *set, const struct fib_prefix *prefix);

/* Both return whether the set changed. */
bool prefix_set_add(struct prefix_set *set, const struct fib_prefix *prefix, uint32_t nexthop);
bool prefix_set_remove(struct prefix_set *set, const struct fib_prefix *prefix);

#endif
