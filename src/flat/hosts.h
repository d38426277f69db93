/* SPDX-License-Identifier: MIT */
/*
 * A hash of the host routes in lone keyed nodes, which a lookup tries before those nodes. A host
 * route is the longest match there is, so a hit is the answer. The nodes stay complete, so a host
 * whose bucket is full is only slower.
 *
 * An entry keeps its key for as long as its view lasts, so no reader pairs it with another's value.
 */
#ifndef FIB_FLAT_HOSTS_H
#define FIB_FLAT_HOSTS_H

#include "flat/node.h"

enum { HOST_BUCKET_WORDS = KEY_BITS == 32 ? FIB_INDEX_BUCKET4 : FIB_INDEX_BUCKET6 };

ALWAYS_INLINE bool is_host(const struct node *node)
{
	return node->start == KEY_BITS;
}

/* How many buckets a view of @nodes should have, which may be none. */
#define hosts_buckets_for FAMILY(hosts_buckets_for)
uint32_t hosts_buckets_for(const struct extent *nodes);

/* Enter the host route of the finished lone @node, if there is room. */
#define hosts_enter FAMILY(hosts_enter)
void hosts_enter(const struct flat *flat, const struct node *node);

#define hosts_prefetch FAMILY(hosts_prefetch)
void hosts_prefetch(const struct flat *flat, struct key key);

/* Follow a change of the host route to @key, if the hash has it. */
#define hosts_update FAMILY(hosts_update)
void hosts_update(const struct flat *flat, struct key key, uint64_t value);

/* Return: NULL, or the broken invariant. */
#define hosts_verify FAMILY(hosts_verify)
const char *hosts_verify(const struct flat *flat);

#endif
