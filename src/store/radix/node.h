/* SPDX-License-Identifier: MIT */
/*
 * The fib6 radix tree: binary and path-compressed. It has a node for each prefix in use, and a glue
 * node wherever two branches part at one that is not, so its shape depends on the prefixes alone.
 *
 *   2001:db8::/48                      2001:db8::/47 (glue)
 *   2001:db8:1::/48                     0 /         \ 1
 *   2001:db8:1:2::/64          2001:db8::/48     2001:db8:1::/48
 *                                                 0 /
 *                                        2001:db8:1:2::/64
 *
 * Linux also keeps a root for /0 at all times. Here it exists only where these rules call for it,
 * and inspection shows it regardless.
 */
#ifndef FIB_STORE_RADIX_NODE_H
#define FIB_STORE_RADIX_NODE_H

#include "store/tree.h"

struct radix_node {
	void *children[2];
	struct record *run; /* NULL in a glue node */
	struct key key;
	uint8_t len;
};

ALWAYS_INLINE bool node_covers(const struct radix_node *node, struct key key, unsigned int len)
{
	return node->len <= len && key_shared(node->key, key) >= node->len;
}

/* The node is shorter than a whole address. */
ALWAYS_INLINE uint32_t node_side(const struct radix_node *node, struct key key)
{
	return key_bits(key, node->len, 1);
}

ALWAYS_INLINE struct radix_node *node_child(const struct radix_node *node, struct key key)
{
	return node->len < KEY_BITS ? FOLLOW(node->children[node_side(node, key)]) : NULL;
}

#define radix_visit FAMILY(radix_visit)
int radix_visit(const struct tree *tree, tree_vertex_fn *visit, void *ctx);

#define radix_trace FAMILY(radix_trace)
int radix_trace(const struct tree *tree, struct key key, unsigned int max_len,
		tree_vertex_fn *visit, void *ctx);

#define radix_verify FAMILY(radix_verify)
const char *radix_verify(const struct tree *tree);

#endif
